/* What is written comes back: entities, columns and reasons. */
#include <fcntl.h>
#include <unistd.h>

#include "recording/writer.h"
#include "rig.h"

static PmonDataset *round_trip(PmonFormat format, const PmonSchema *schema, const PmonCell *cells,
                               guint n_frames)
{
    g_autofree PmonFrame *frames = g_new(PmonFrame, n_frames);
    for (gsize i = 0; i < n_frames; i++)
        frames[i] = rig_frame(schema, i * 100, cells + i * schema->n_entities * schema->n_columns);
    g_autofree char *text = rig_write(format, schema, frames, n_frames);
    g_autoptr(GError) error = NULL;
    PmonDataset *dataset = rig_parse(text, -1, NULL, &error);
    g_assert_no_error(error);
    return dataset;
}

static PmonVerdict verdict_at(const PmonDataset *dataset, gint64 row, guint series)
{
    return pmon_history_cell(pmon_dataset_history(dataset), row, series).verdict;
}

static void assert_same_cpus(const PmonCpus *read, const PmonCpus *written)
{
    g_assert_nonnull(read);
    g_assert_cmpmem(read->data, read->len * sizeof(int), written->data, written->len * sizeof(int));
}

static void assert_entities_return(PmonFormat format, PmonEntityKind kind)
{
    enum { FRAMES = 4, CELLS = 512 * 2 };
    g_autoptr(PmonSchema) schema = rig_schema(kind, "0-99,101-512", COLUMNS("a", "", "b", "1/s"));
    g_autofree PmonCell *cells = g_new(PmonCell, (gsize)FRAMES * CELLS);
    for (guint i = 0; i < FRAMES * CELLS; i++)
        cells[i] = (PmonCell){i, 1};
    g_autoptr(PmonDataset) dataset = round_trip(format, schema, cells, FRAMES);
    const PmonSchema *read = pmon_dataset_schema(dataset);
    g_assert_true(pmon_schema_continues(read, schema));
    g_assert_true(read->has_wall_time);
    g_assert_cmpuint(read->interval_ms, ==, 100);
    gboolean knows_cpus = format == PMON_FORMAT_JSONL || kind == PMON_ENTITY_CPU;
    gboolean knows_cores = format == PMON_FORMAT_JSONL || kind == PMON_ENTITY_CORE;
    if (knows_cpus)
        assert_same_cpus(read->cpus, schema->cpus);
    for (guint i = 0; i < read->n_entities; i++) {
        g_assert_cmpint(read->entities[i].core, ==,
                        knows_cores ? schema->entities[i].core : PMON_NO_CORE);
        if (knows_cpus)
            assert_same_cpus(read->entities[i].cpus, schema->entities[i].cpus);
        else
            g_assert_null(read->entities[i].cpus);
    }
    for (guint i = 0; i < FRAMES * CELLS; i++)
        g_assert_cmpfloat(
            pmon_history_cell(pmon_dataset_history(dataset), i / CELLS, i % CELLS).value, ==, i);
}

static void test_entities(void)
{
    for (PmonFormat format = PMON_FORMAT_TSV; format <= PMON_FORMAT_JSONL; format++) {
        assert_entities_return(format, PMON_ENTITY_CPU);
        assert_entities_return(format, PMON_ENTITY_CORE);
    }
}

static void test_header_of_json_lines(void)
{
    g_autoptr(PmonSchema) schema =
        rig_schema(PMON_ENTITY_WHOLE, NULL, COLUMNS("mine", "B/s", "cycles:u", "1/s"));
    PmonColumn *column = &schema->columns[0];
    g_free(column->explanation);
    column->explanation = g_strdup("Why \"so\"");
    column->formula = g_strdup("{a}/{b}");
    column->codes = g_strdup("0x3c");
    column->core_types = g_intern_string("cpu_core");
    column->left_out = pmon_verdict(PMON_REASON_ONLY_OTHER_TYPE);
    column->scope = PMON_SCOPE_PACKAGE;
    column->axis = PMON_AXIS_SHARE;
    column->is_count = FALSE;
    column->user_only = column->not_own = column->takes_turns = TRUE;
    schema->columns[1].takes_turns = schema->share = TRUE;
    schema->columns[1].verdict = pmon_verdict(PMON_REASON_PARANOID, "3");
    schema->command = g_strdup("redis-server");
    schema->interval_ms = 250;

    g_autoptr(PmonDataset) dataset = round_trip(PMON_FORMAT_JSONL, schema, NULL, 0);
    const PmonSchema *read = pmon_dataset_schema(dataset);
    g_assert_true(pmon_schema_continues(read, schema));
    g_assert_cmpstr(read->command, ==, "redis-server");
    g_assert_cmpstr(read->processor, ==, schema->processor);
    g_assert_cmpuint(read->interval_ms, ==, 250);
    g_assert_null(read->cpus);
    for (guint i = 0; i < 2; i++) {
        const PmonColumn *got = &read->columns[i], *given = &schema->columns[i];
        g_assert_cmpstr(got->name, ==, given->name);
        g_assert_cmpstr(got->title, ==, given->title);
        g_assert_cmpstr(got->unit, ==, given->unit);
        g_assert_cmpstr(got->explanation, ==, given->explanation);
        g_assert_cmpstr(got->formula, ==, given->formula);
        g_assert_cmpstr(got->codes, ==, given->codes);
        g_assert_cmpint(got->scope, ==, given->scope);
        g_assert_cmpint(got->axis, ==, given->axis);
        g_assert_cmpint(got->is_count, ==, given->is_count);
        g_assert_cmpint(got->not_own, ==, given->not_own);
        g_assert_cmpint(got->takes_turns, ==, given->takes_turns);
        g_assert_true(pmon_verdict_equal(got->left_out, given->left_out));
        g_assert_true(pmon_verdict_equal(got->verdict, given->verdict));
        g_assert_true(pmon_verdict_equal(pmon_schema_verdict(read, 0, i), given->verdict));
        /* No file can be unlocked. */
        g_assert_false(got->verdict.unlockable);
    }
}

static void test_column_that_gets_a_counter(void)
{
    g_autoptr(PmonSchema) schema = rig_schema(PMON_ENTITY_WHOLE, NULL, COLUMNS("a", ""));
    PmonVerdict taken = schema->columns[0].verdict = pmon_verdict(PMON_REASON_COUNTERS_TAKEN);
    PmonCell none = pmon_cell_absent(taken), cells[] = {none, none, none, none, {7, 1}};
    g_autoptr(PmonDataset) dataset = round_trip(PMON_FORMAT_JSONL, schema, cells, 5);
    g_assert_cmpstr(rig_rows(dataset), ==, "100:- 200:- 300:- 400:- 500:7");
    g_assert_null(pmon_dataset_schema(dataset)->columns[0].verdict.reason);
}

static void test_reasons(void)
{
    PmonVerdict verdicts[] = {
        pmon_verdict(PMON_REASON_ZERO_DIVISOR),
        pmon_verdict(PMON_REASON_CANNOT_READ, "a \"b\", ]} \\ é\n", "c"),
        pmon_verdict_within(PMON_REASON_ON_CORE_TYPE, "cpu_atom",
                            pmon_verdict(PMON_REASON_NO_SUCH_EVENT, "x")),
        {PMON_STATUS_OFFLINE, .reason = pmon_reason_restore("from-the-future", COLUMNS("1"), NULL,
                                                            "It has not happened yet.")},
    };
    enum { FRAMES = 2 * G_N_ELEMENTS(verdicts) };
    g_autoptr(PmonSchema) schema = rig_schema(PMON_ENTITY_CPU, "0,1", COLUMNS("a", "", "b", ""));
    PmonCell cells[FRAMES][4];
    for (guint i = 0; i < FRAMES; i++) {
        cells[i][0] = cells[i][3] = (PmonCell){1, 1};
        cells[i][1] = pmon_cell_absent(verdicts[i % G_N_ELEMENTS(verdicts)]);
        cells[i][2] = pmon_cell_absent(verdicts[i / 2]);
    }
    for (PmonFormat format = PMON_FORMAT_TSV; format <= PMON_FORMAT_JSONL; format++) {
        g_autoptr(PmonDataset) dataset = round_trip(format, schema, cells[0], FRAMES);
        for (guint i = 0; i < FRAMES * 2; i++) {
            PmonVerdict expected = format == PMON_FORMAT_JSONL
                                       ? cells[i / 2][1 + i % 2].verdict
                                       : pmon_verdict(PMON_REASON_NOT_RECORDED);
            g_assert_true(pmon_verdict_equal(verdict_at(dataset, i / 2, 1 + i % 2), expected));
        }
    }
}

static void test_unit_that_comes_late(void)
{
    g_autoptr(PmonSchema) early = rig_schema(PMON_ENTITY_WHOLE, NULL, COLUMNS("a", "", "b", "%"));
    g_autoptr(PmonSchema) late =
        rig_schema(PMON_ENTITY_WHOLE, NULL, COLUMNS("a", "\"],/s", "b", "%"));
    int fd = open(rig_path("file"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    g_autoptr(PmonWriter) writer = pmon_writer_new(fd, "file", PMON_FORMAT_JSONL);
    PmonSink *sink = pmon_writer_sink(writer);
    for (gint64 row = 0; row < 6; row++) {
        PmonCell cells[] = {{.value = 5, .counted = 1}, {.value = 7, .counted = 1}};
        PmonFrame frame = rig_frame(early, row * 100, cells);
        pmon_sink_schema(sink, row < 4 ? early : late);
        pmon_sink_frame(sink, &frame);
    }
    g_assert_true(pmon_sink_flush(sink, TRUE, NULL));
    close(fd);
    g_autofree char *text = rig_read(rig_path("file"));
    g_autoptr(PmonDataset) dataset = rig_parse(text, -1, NULL, NULL);
    const PmonColumn *columns = pmon_dataset_schema(dataset)->columns;
    g_assert_cmpstr(columns[0].unit, ==, "\"],/s");
    g_assert_true(columns[0].is_count);
    g_assert_cmpstr(columns[1].unit, ==, "%");
    g_assert_cmpstr(rig_rows(dataset), ==, "100:5,7 200:5,7 300:5,7 400:5,7 500:5,7 600:5,7");
}

static void test_most_and_longest_specs(void)
{
    g_autofree char *spec = g_strnfill(1024, '"');
    const char *columns[2 * PMON_MAX_COLUMNS + 1] = {NULL};
    PmonCell cells[PMON_MAX_COLUMNS];
    for (gsize i = 0; i < PMON_MAX_COLUMNS; i++) {
        columns[2 * i] = spec;
        columns[2 * i + 1] = "1/s";
        cells[i] = (PmonCell){.value = i ? 1 : INFINITY, .counted = i == 1 ? NAN : 1};
    }
    g_autoptr(PmonSchema) schema = rig_schema(PMON_ENTITY_WHOLE, NULL, columns);
    schema->share = TRUE;
    for (PmonFormat format = PMON_FORMAT_TSV; format <= PMON_FORMAT_JSONL; format++) {
        g_autoptr(PmonDataset) dataset = round_trip(format, schema, cells, 1);
        g_assert_true(pmon_schema_continues(pmon_dataset_schema(dataset), schema));
        g_assert_true(g_str_has_prefix(rig_rows(dataset), "100:-,1,1,"));
    }
}

static void test_json_lines_of_others(void)
{
    g_autoptr(PmonDataset) dataset = rig_parse(
        "{\"columns\":[{\"name\":\"a\"},{\"name\":\"b\"}]}\n"
        "{\"elapsed_s\":1,\"values\":[null,null],\"statuses\":[\"ok\",\"denied\"]}\n"
        "{\"reasons\": [ null, {\"arguments\": [\"7\"], \"code\": \"cpu-offline\"} ], "
        "\"statuses\": [ \"new\", \"offline\" ], \"elapsed_s\": 2, \"values\": [null, null]}\n"
        "{\"elapsed_s\":3,\"values\":[1,null],\"statuses\":7,\"reasons\":[{}]}\n",
        -1, NULL, NULL);
    static const char *const expected[][2] = {
        {"gap", "not-recorded"},
        {"denied", "not-recorded"},
        {"gap", "not-recorded"},
        {"offline", "cpu-offline"},
        {"ok", NULL},
        {"gap", "not-recorded"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(expected); i++) {
        PmonVerdict verdict = verdict_at(dataset, i / 2, i % 2);
        g_assert_cmpstr(pmon_verdict_status_name(verdict), ==, expected[i][0]);
        g_assert_cmpstr(verdict.reason ? verdict.reason->name : NULL, ==, expected[i][1]);
    }
    g_assert_cmpstr(pmon_reason_text(verdict_at(dataset, 1, 1).reason), ==,
                    "Logical CPU 7 is offline.");
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    g_test_add_func("/round-trip/entities", test_entities);
    g_test_add_func("/round-trip/header", test_header_of_json_lines);
    g_test_add_func("/round-trip/late-counter", test_column_that_gets_a_counter);
    g_test_add_func("/round-trip/reasons", test_reasons);
    g_test_add_func("/round-trip/json-of-others", test_json_lines_of_others);
    g_test_add_func("/round-trip/late-unit", test_unit_that_comes_late);
    g_test_add_func("/round-trip/longest", test_most_and_longest_specs);
    return g_test_run();
}
