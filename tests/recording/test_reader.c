#include "recording/cells.h"
#include "recording/reader.h"
#include "rig.h"

enum { FRAMES = 3, CPUS = 2, EVENTS = 2 };

static double value_at(int frame, int cpu, int event)
{
    static const double values[] = {1.84213, 0.0123456, NAN, 12345678, 0, -419.95, 1.23456e-7};
    return values[(frame * 4 + cpu * 2 + event) % G_N_ELEMENTS(values)];
}

static char *write_recording(PmonFormat format, gboolean share)
{
    g_autoptr(PmonSchema) schema =
        rig_schema(PMON_ENTITY_CPU, "2,5", COLUMNS("=a,\"b\"", "1/s", "l2-success", "%"));
    schema->share = share;
    PmonCell cells[FRAMES][CPUS * EVENTS];
    PmonFrame frames[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        for (int cell = 0; cell < CPUS * EVENTS; cell++) {
            double value = value_at(i, cell / EVENTS, cell % EVENTS);
            cells[i][cell] =
                isnan(value) ? pmon_cell_gap(PMON_REASON_NO_TURN) : (PmonCell){value, 0.25};
        }
        frames[i] = rig_frame(schema, i * G_GINT64_CONSTANT(100), cells[i]);
    }
    return rig_write(format, schema, frames, FRAMES);
}

/* Returns the number of values. */
static int assert_nothing_wrong(const PmonDataset *dataset, gboolean share)
{
    const PmonHistory *history = pmon_dataset_history(dataset);
    int count = 0;
    for (gint64 row = 0; row < pmon_history_end_row(history); row++) {
        PmonRowTime time = pmon_history_row_time(history, row);
        g_assert_cmpint(time.end_ns, ==, (row + 1) * 100 * PMON_NS_PER_MS);
        g_assert_cmpint(time.wall_us, ==, FIRST_WALL_US + row * 100000);
        for (guint series = 0; series < pmon_history_n_series(history); series++) {
            PmonCell cell = pmon_history_cell(history, row, series);
            if (isnan(cell.value)) {
                g_assert_nonnull(cell.verdict.reason);
                continue;
            }
            g_assert_cmpfloat(cell.value, ==, value_at(row, series / EVENTS, series % EVENTS));
            g_assert_cmpfloat(cell.counted, ==, share ? 0.25 : 1);
            count++;
        }
    }
    return count;
}

static void test_cut_anywhere(void)
{
    for (int round = 0; round < 6; round++) {
        gboolean share = round % 2;
        g_autofree char *text = write_recording(round / 2, share);
        g_autofree char *warnings = NULL;
        g_autoptr(PmonDataset) whole = rig_parse(text, -1, &warnings, NULL);
        g_assert_null(warnings);
        g_assert_cmpint(assert_nothing_wrong(whole, share), ==, 10);
        for (gssize length = strlen(text); length > strchr(text, '\n') - text; length--) {
            g_autoptr(GError) error = NULL;
            g_autoptr(PmonDataset) cut = rig_parse(text, length, NULL, &error);
            g_assert_no_error(error);
            assert_nothing_wrong(cut, share);
        }
    }
}

/* Returns the rows. */
static const char *read_bytewise(const char *text, gsize length, PmonMore more)
{
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(FALSE);
    g_autoptr(PmonReader) reader = pmon_reader_new("recording", pmon_dataset_sink(dataset));
    for (gsize i = 0; i < length; i++)
        g_assert_true(pmon_reader_add(reader, text + i, 1, more, NULL));
    g_assert_true(pmon_reader_add(reader, "", 0, PMON_MORE_NEVER, NULL));
    g_assert_null(pmon_reader_take_warnings(reader));
    return rig_rows(dataset);
}

static void test_pieces_change_nothing(void)
{
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
    for (int round = 0; round < 9; round++) {
        g_autofree char *plain = write_recording(round / 3, TRUE);
        g_autoptr(PmonDataset) whole = rig_parse(plain, -1, NULL, NULL);
        g_autoptr(GString) text = g_string_append(g_string_new("\ufeff"), plain);
        g_string_replace(text, "\n", "\r\n", 0);
        g_string_replace(text, "l2", "𝄞", 0);
        gsize length;
        g_autofree char *bytes =
            g_convert(text->str, -1, encodings[round % 3], "UTF-8", NULL, &length, NULL);
        g_assert_cmpstr(read_bytewise(bytes, length, PMON_MORE_NOW), ==, rig_rows(whole));
        g_assert_cmpstr(read_bytewise(bytes, length, PMON_MORE_LATER), ==, rig_rows(whole));
    }
}

static void test_look_ahead_spans_pieces(void)
{
    const char *text = "elapsed_s;a\n1;1,234\n2;2,5\n3;3\n";
    g_assert_cmpstr(read_bytewise(text, strlen(text), PMON_MORE_NOW), ==,
                    "1000:1.234 2000:2.5 3000:3");
}

static void test_late_start_in_a_stream(void)
{
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(FALSE);
    g_autoptr(PmonReader) reader = pmon_reader_new("recording", pmon_dataset_sink(dataset));
    for (const char *at = "elapsed_s,a\n101,1\n102,2\n103,6\n"; *at; at++)
        g_assert_true(pmon_reader_add(reader, at, 1, PMON_MORE_LATER, NULL));
    g_assert_cmpint(pmon_history_first_ns(pmon_dataset_history(dataset)), ==, 100 * PMON_NS_PER_S);
    g_autofree char *warnings = pmon_reader_take_warnings(reader);
    g_assert_nonnull(strstr(warnings, "start late"));
}

static void test_damage_gives_a_recording_or_an_error(void)
{
    static const char bytes[] = "\t\n\r,;\"\\[]{}-e.09 \xff";
    for (int format = 0; format < 3; format++) {
        g_autofree char *text = write_recording(format, TRUE);
        gssize length = strlen(text);
        for (int round = 0; round < 300; round++) {
            g_autofree char *copy = g_memdup2(text, length);
            for (int i = 0; i < 2; i++)
                copy[g_test_rand_int_range(0, length)] =
                    bytes[g_test_rand_int_range(0, sizeof bytes)];
            g_autoptr(GError) error = NULL;
            g_autoptr(PmonDataset) dataset = rig_parse(copy, length, NULL, &error);
            g_assert_true(dataset || strstr(error->message, ", line "));
        }
    }
}

static void test_damage_keeps_only_the_rows_before(void)
{
    static const char *const cases[][2] = {
        {"elapsed_s,cpu,a\n1,0.5,1\n", ""},
        {"elapsed_s,cpu,a\n1,0,1\n2,7,2\n", "1000:1"},
        {"elapsed_s,a\n1,1\n2,2\n3,x\n", "1000:1 2000:2"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PmonDataset) dataset = pmon_dataset_new(FALSE);
        g_autoptr(PmonReader) reader = pmon_reader_new("recording", pmon_dataset_sink(dataset));
        g_assert_false(
            pmon_reader_add(reader, cases[i][0], strlen(cases[i][0]), PMON_MORE_LATER, NULL));
        g_assert_cmpstr(rig_rows(dataset), ==, cases[i][1]);
    }
}

static void test_counted_share_before_its_event(void)
{
    g_autoptr(PmonDataset) dataset =
        rig_parse("elapsed_s,a counted [%],a,gone counted [%]\n1,25,7,50\n", -1, NULL, NULL);
    g_assert_cmpstr(rig_rows(dataset), ==, "1000:7,50");
    g_assert_true(pmon_dataset_schema(dataset)->share);
    g_assert_cmpfloat(pmon_dataset_latest(dataset, 0, 0).counted, ==, 0.25);
}

static void test_titles_of_a_table(void)
{
    static const char *const cases[][2] = {
        {"ipc", "Instructions per cycle"},
        {"IPC:u", "Instructions per cycle, user mode"},
        {"l2-success [%]", "L2 cache success"},
        {"flops-single [FLOP/s]", "Floating-point operations, single precision"},
        {"faults:k [1/s]", "Page faults, kernel mode"},
        {"os.net.rx-bytes@eth0 [B/s]", "Received from the network (eth0)"},
        {"cycles", "cycles"},
        {"ipc [%]", "ipc"},
        {"Processor", "Processor"},
        {"r01c2:u [1/s]", "r01c2:u"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("elapsed_s\t%s\n", cases[i][0]);
        g_autoptr(PmonDataset) dataset = rig_parse(text, -1, NULL, NULL);
        g_assert_cmpstr(pmon_dataset_schema(dataset)->columns[0].title, ==, cases[i][1]);
    }
}

static void test_interval_of_a_table(void)
{
    static const struct {
        const char *ends;
        guint interval_ms;
    } cases[] = {
        {"0.1009 0.2001 0.3012 0.4002 0.43", 100},
        {"0.125 0.25 5 5.125 5.25", 125},
        {"0.1", 0},
        {"1 4 9", 0},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, "elapsed_s,a\n%s ", cases[i].ends);
        g_string_replace(text, " ", ",1\n", 0);
        g_autoptr(PmonDataset) dataset = rig_parse(text->str, -1, NULL, NULL);
        g_assert_cmpuint(pmon_dataset_schema(dataset)->interval_ms, ==, cases[i].interval_ms);
        g_assert_false(pmon_dataset_schema(dataset)->has_wall_time);
    }
}

static void test_dates(void)
{
    static const char *const same[] = {"2026-12-25T14:43:07+01:00", "2026-12-25 14:43:07",
                                       "25.12.2026 14:43:07,0",     "12/25/2026 2:43:07 PM",
                                       "2026/12/25 14:43:07",       "25/12/2026 14:43:07"};
    gint64 wall_us;
    for (guint i = 0; i < G_N_ELEMENTS(same); i++) {
        g_assert_true(pmon_cell_time(same[i], &wall_us));
        g_assert_cmpint(wall_us, ==, 1798206187000000);
    }
    g_assert_false(pmon_cell_time("01/02/2026 14:43:07", &wall_us));
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    g_test_add_func("/reader/cut-anywhere", test_cut_anywhere);
    g_test_add_func("/reader/pieces", test_pieces_change_nothing);
    g_test_add_func("/reader/look-ahead", test_look_ahead_spans_pieces);
    g_test_add_func("/reader/late-start", test_late_start_in_a_stream);
    g_test_add_func("/reader/damage", test_damage_gives_a_recording_or_an_error);
    g_test_add_func("/reader/rows-before-damage", test_damage_keeps_only_the_rows_before);
    g_test_add_func("/reader/moved-share", test_counted_share_before_its_event);
    g_test_add_func("/reader/titles", test_titles_of_a_table);
    g_test_add_func("/reader/interval", test_interval_of_a_table);
    g_test_add_func("/reader/dates", test_dates);
    return g_test_run();
}
