/* Whatever is recorded, by any route and in any format, reading it gives the same figures. */
#include <unistd.h>

#include "invent.h"
#include "recording/save.h"
#include "rig.h"
#include "sink/recorder.h"

#define QUICK_CASES 300
#define SLOW_CASES 3000
/* Values have six digits, and a step of time is right to one part in 8000, twice over. */
#define TOLERANCE 3e-4

static void assert_near(double read, double written, double size)
{
    if (isnan(written))
        g_assert_true(isnan(read));
    else
        g_assert_cmpfloat(fabs(read - written), <=, TOLERANCE * size);
}

static PmonStats stats_of(const PmonDataset *dataset, guint series, gint64 from_ns, gint64 to_ns)
{
    return pmon_history_stats(pmon_dataset_history(dataset), series, from_ns, to_ns);
}

static void compare_columns(const PmonSchema *read, const PmonSchema *written, PmonFormat format)
{
    g_assert_cmpuint(read->n_columns, ==, written->n_columns);
    g_assert_cmpuint(read->n_entities, ==, written->n_entities);
    g_assert_cmpint(read->has_wall_time, ==, written->has_wall_time);
    for (guint i = 0; i < read->n_entities; i++)
        g_assert_true(pmon_entity_equal(&read->entities[i], &written->entities[i]));
    for (guint i = 0; i < read->n_columns; i++) {
        const PmonColumn *got = &read->columns[i], *given = &written->columns[i];
        g_autofree char *got_name = g_strconcat(got->name, got->user_only ? ":u" : "", NULL);
        g_autofree char *name = g_strconcat(given->name, given->user_only ? ":u" : "", NULL);
        g_assert_cmpstr(got_name, ==, name);
        g_assert_cmpstr(got->unit, ==, given->unit);
        g_assert_cmpint(got->is_count, ==, given->is_count);
        PmonAveraging in_table = given->is_count ? PMON_AVERAGE_OVER_TIME : PMON_AVERAGE_OF_ROWS;
        g_assert_cmpint(got->averaging, ==,
                        format == PMON_FORMAT_JSONL ? given->averaging : in_table);
    }
}

static void compare_figures(const PmonDataset *read, const PmonDataset *written, gint64 from_ns,
                            gint64 to_ns, PmonFormat format)
{
    const PmonSchema *schema = pmon_dataset_schema(written);
    for (guint series = 0; series < schema->n_entities * schema->n_columns; series++) {
        PmonStats got = stats_of(read, series, G_MININT64, G_MAXINT64);
        PmonStats given = stats_of(written, series, from_ns, to_ns);
        double size = fmax(fabs(given.min), fabs(given.max));
        g_assert_cmpuint(got.rows, ==, given.rows);
        assert_near(got.seconds, given.seconds, given.seconds);
        assert_near(got.min, given.min, fabs(given.min));
        assert_near(got.max, given.max, fabs(given.max));
        if (schema->columns[series % schema->n_columns].averaging != PMON_AVERAGE_BY_WEIGHT)
            assert_near(got.total, given.total, given.min < 0 ? size * given.seconds : given.total);
        else if (format == PMON_FORMAT_JSONL)
            assert_near(got.mean, given.mean, given.mean);
    }
}

static void compare_cell(PmonCell got, PmonCell given, PmonFormat format)
{
    assert_near(got.value, given.value, fabs(given.value));
    if (format != PMON_FORMAT_JSONL)
        return;
    if (isnan(given.value))
        g_assert_true(pmon_verdict_equal(got.verdict, given.verdict));
    else
        assert_near(got.counted, given.counted, given.counted);
}

/* Rows with a value are paired in order. A gap too short to matter may have joined the next row. */
static void compare_rows(const PmonDataset *read, const PmonDataset *written, gint64 from_ns,
                         gint64 to_ns, PmonFormat format)
{
    const PmonHistory *got = pmon_dataset_history(read), *given = pmon_dataset_history(written);
    gint64 end = pmon_history_seek_end(given, to_ns), got_row = 0;
    for (gint64 row = pmon_history_seek(given, from_ns); row < end; row++) {
        PmonRowTime time = pmon_history_row_time(given, row);
        PmonRowTime got_time = pmon_history_row_time(got, got_row);
        if (time.end_ns - time.start_ns <= 1000 && got_time.end_ns - got_time.start_ns > 8000)
            continue;
        g_assert_cmpint(ABS(got_time.end_ns - (time.end_ns - from_ns)), <=, 500);
        if (pmon_dataset_schema(written)->has_wall_time)
            g_assert_cmpint(ABS(got_time.wall_us - time.wall_us), <=, 3000);
        for (guint series = 0; series < pmon_history_n_series(given); series++)
            compare_cell(pmon_history_cell(got, got_row, series),
                         pmon_history_cell(given, row, series), format);
        got_row++;
    }
    g_assert_cmpint(got_row, ==, pmon_history_end_row(got));
}

static void assert_reads_back(const char *text, const PmonDataset *written, gint64 from_ns,
                              gint64 to_ns, PmonFormat format)
{
    g_autofree char *warnings = NULL;
    g_autoptr(GError) error = NULL;
    if (g_test_verbose())
        g_test_message("%s", text);
    g_autoptr(PmonDataset) read = rig_parse(text, -1, &warnings, &error);
    g_assert_no_error(error);
    g_assert_cmpstr(warnings, ==, NULL);
    g_assert_true(pmon_history_snap(pmon_dataset_history(written), &from_ns, &to_ns));
    compare_columns(pmon_dataset_schema(read), pmon_dataset_schema(written), format);
    compare_figures(read, written, from_ns, to_ns, format);
    compare_rows(read, written, from_ns, to_ns, format);
}

static void send_all(const Invention *invention, PmonSink *sink)
{
    pmon_sink_schema(sink, invention->schema);
    for (guint i = 0; i < invention->n_frames; i++)
        pmon_sink_frame(sink, &invention->frames[i]);
    g_assert_true(pmon_sink_flush(sink, TRUE, NULL));
}

static void check_recorder(const Invention *invention, const PmonDataset *dataset)
{
    g_autoptr(PmonRecorder) recorder =
        pmon_recorder_start(rig_path(""), "any", invention->schema, NULL);
    send_all(invention, pmon_recorder_sink(recorder));
    g_autofree char *text = rig_read(pmon_recorder_path(recorder));
    g_assert_no_errno(unlink(pmon_recorder_path(recorder)));
    assert_reads_back(text, dataset, G_MININT64, G_MAXINT64, PMON_FORMAT_TSV);
}

static void check_saving(GRand *random, const PmonDataset *dataset, PmonFormat format)
{
    static const char *const names[] = {"a.tsv", "a.csv", "a.jsonl"};
    const PmonHistory *history = pmon_dataset_history(dataset);
    int end = (int)pmon_history_end_row(history), first = g_rand_int_range(random, 0, end);
    gint64 from_ns = pmon_history_row_time(history, first).start_ns;
    gint64 to_ns = pmon_history_row_time(history, g_rand_int_range(random, first, end)).end_ns;
    g_assert_true(pmon_recording_save(dataset, from_ns, to_ns, rig_path(names[format]), NULL));
    g_autofree char *text = rig_read(rig_path(names[format]));
    g_assert_no_errno(unlink(rig_path(names[format])));
    assert_reads_back(text, dataset, from_ns, to_ns, format);
}

static void test_any_recording(void)
{
    for (guint seed = 0; seed < (g_test_slow() ? SLOW_CASES : QUICK_CASES); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(Invention) invention = invent_recording(random);
        g_autoptr(PmonDataset) dataset = pmon_dataset_new(FALSE);
        send_all(invention, pmon_dataset_sink(dataset));
        /* As pmon record and the library do. */
        for (PmonFormat format = PMON_FORMAT_TSV; format <= PMON_FORMAT_JSONL; format++) {
            g_autofree char *text =
                rig_write(format, invention->schema, invention->frames, invention->n_frames);
            assert_reads_back(text, dataset, G_MININT64, G_MAXINT64, format);
        }
        check_recorder(invention, dataset);
        check_saving(random, dataset, seed % 3);
    }
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    g_setenv("TZ", INVENTED_ZONE, TRUE);
    g_test_add_func("/any-recording/reads-back", test_any_recording);
    return g_test_run();
}
