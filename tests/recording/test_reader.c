#include <glib/gstdio.h>
#include <unistd.h>

#include "recording/cells.h"
#include "recording/reader.h"
#include "recording/writer.h"
#include "rig.h"

enum { FRAMES = 3, CPUS = 2, EVENTS = 2 };

static double value_at(int frame, int cpu, int event)
{
    static const double values[] = {1.84213, 0.0123456, NAN, 12345678, 0, -419.95, 1.23456e-7};
    return values[(frame * 4 + cpu * 2 + event) % G_N_ELEMENTS(values)];
}

static char *write_recording(PmonFormat format, gboolean share)
{
    char *path = NULL;
    g_autoptr(PmonSchema) schema =
        rig_schema(PMON_ENTITY_CPU, "2,5", COLUMNS("=a,\"b\"", "1/s", "l2-success", "%"));
    schema->share = share;
    int fd = g_file_open_tmp("pmon-recording-XXXXXX", &path, NULL);
    g_autoptr(PmonWriter) writer = pmon_writer_new(fd, path, format);
    pmon_sink_schema(pmon_writer_sink(writer), schema);
    for (gint64 i = 0; i < FRAMES; i++) {
        PmonCell cells[CPUS * EVENTS];
        for (int cell = 0; cell < CPUS * EVENTS; cell++)
            cells[cell] = (PmonCell){value_at(i, cell / EVENTS, cell % EVENTS), 0.25};
        pmon_sink_frame(pmon_writer_sink(writer),
                        &(PmonFrame){i * 1000000, (i + 1) * 1000000, 1700000000000000 + i * 1000,
                                     CPUS, EVENTS, cells});
    }
    g_assert_true(pmon_sink_flush(pmon_writer_sink(writer), TRUE, NULL));
    close(fd);
    return path;
}

/* Returns the number of values. */
static int assert_nothing_wrong(const PmonRecording *recording, gboolean share)
{
    int count = 0;
    for (gint64 row = 0; row < pmon_history_end_row(recording->history); row++) {
        PmonRowTime time = pmon_history_row_time(recording->history, row);
        g_assert_cmpint(time.end_ns, ==, (row + 1) * 1000000);
        g_assert_cmpint(time.wall_us, ==, 1700000000000000 + row * 1000);
        for (guint column = 0; column < recording->n_columns; column++) {
            PmonCell cell = pmon_history_cell(recording->history, row, column);
            if (isnan(cell.value))
                continue;
            g_assert_cmpfloat(cell.value, ==, value_at(row, column / EVENTS, column % EVENTS));
            g_assert_cmpfloat(cell.counted, ==, share ? 0.25 : 1);
            count++;
        }
    }
    return count;
}

static void test_round_trip_cut_anywhere(void)
{
    for (int round = 0; round < 6; round++) {
        gboolean share = round % 2;
        g_autofree char *path = write_recording(round / 2, share);
        g_autoptr(PmonRecording) whole = pmon_recording_open(path, NULL);
        g_assert_nonnull(whole);
        g_assert_null(whole->warning);
        g_assert_cmpint(assert_nothing_wrong(whole, share), ==, 10);
        g_assert_cmpstr(whole->columns[2].name, ==, "=a,\"b\" (cpu 5)");
        g_assert_true(whole->columns[2].is_count);
        g_assert_cmpint(whole->columns[1].axis, ==, PMON_AXIS_SUCCESS);

        g_autofree char *text = NULL;
        g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
        for (gssize length = strlen(text); length > strchr(text, '\n') - text; length--) {
            g_assert_cmpint(truncate(path, length), ==, 0);
            g_autoptr(GError) error = NULL;
            g_autoptr(PmonRecording) cut = pmon_recording_open(path, &error);
            g_assert_no_error(error);
            assert_nothing_wrong(cut, share);
        }
        g_unlink(path);
    }
}

static void test_damage_gives_a_recording_or_an_error(void)
{
    static const char bytes[] = "\t\n\r,;\"\\[]{}-e.09 \xff";
    for (int format = 0; format < 3; format++) {
        g_autofree char *path = write_recording(format, TRUE);
        g_autofree char *text = NULL;
        gsize length;
        g_assert_true(g_file_get_contents(path, &text, &length, NULL));
        for (int round = 0; round < 300; round++) {
            g_autofree char *copy = g_memdup2(text, length);
            for (int i = 0; i < 2; i++)
                copy[g_test_rand_int_range(0, length)] =
                    bytes[g_test_rand_int_range(0, sizeof bytes)];
            g_assert_true(g_file_set_contents_full(path, copy, length, 0, 0600, NULL));
            g_autoptr(GError) error = NULL;
            g_autoptr(PmonRecording) recording = pmon_recording_open(path, &error);
            g_assert_true(recording || strstr(error->message, ", line "));
        }
        g_unlink(path);
    }
}

static void test_dates(void)
{
    static const char *const same[] = {"2026-12-25T14:43:07+01:00", "2026-12-25 13:43:07",
                                       "25.12.2026 13:43:07,0",     "12/25/2026 1:43:07 PM",
                                       "2026/12/25 13:43:07",       "25/12/2026 13:43:07"};
    gint64 wall_us;
    for (guint i = 0; i < G_N_ELEMENTS(same); i++) {
        g_assert_true(pmon_cell_time(same[i], &wall_us));
        g_assert_cmpint(wall_us, ==, 1798206187000000);
    }
    g_assert_false(pmon_cell_time("01/02/2026 13:43:07", &wall_us));
}

int main(int argc, char **argv)
{
    g_setenv("TZ", "UTC", TRUE);
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/reader/round-trip-cut-anywhere", test_round_trip_cut_anywhere);
    g_test_add_func("/reader/damage", test_damage_gives_a_recording_or_an_error);
    g_test_add_func("/reader/dates", test_dates);
    return g_test_run();
}
