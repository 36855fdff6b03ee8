/* Saving a period, and the recorder behind F5. */
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "recording/save.h"
#include "rig.h"
#include "sink/recorder.h"

static PmonSchema *one_column(const char *name)
{
    return rig_schema(PMON_ENTITY_WHOLE, NULL, COLUMNS(name, ""));
}

/* Row N has the value N. */
static void send_rows(PmonSink *sink, const PmonSchema *schema, int first, int end)
{
    pmon_sink_schema(sink, schema);
    for (gint64 row = first; row < end; row++) {
        PmonFrame frame = rig_frame(schema, row * 100, &(PmonCell){row, 1});
        pmon_sink_frame(sink, &frame);
    }
}

static PmonDataset *dataset_of(int n_rows)
{
    g_autoptr(PmonSchema) schema = one_column("a");
    PmonDataset *dataset = pmon_dataset_new(FALSE);
    send_rows(pmon_dataset_sink(dataset), schema, 0, n_rows);
    return dataset;
}

/* Returns the limit that held before. */
static rlim_t limit_file_size(rlim_t bytes)
{
    struct rlimit limit;
    g_assert_no_errno(getrlimit(RLIMIT_FSIZE, &limit));
    g_assert_no_errno(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, limit.rlim_max}));
    return limit.rlim_cur;
}

static guint count_files(void)
{
    g_autoptr(GDir) folder = g_dir_open(rig_path(""), 0, NULL);
    guint count = 0;
    while (g_dir_read_name(folder))
        count++;
    return count;
}

static void test_period_and_format(void)
{
    static const char *const cases[][2] = {
        {"a.txt", "time\telapsed_s\ta\n2026-01-01T01:00:00.320+01:00\t0.100000\t2.00000\n"},
        {"a.CSV", "time,elapsed_s,a\n2026-01-01T01:00:00.320+01:00,0.100000,2.00000\n"},
    };
    g_autoptr(PmonDataset) dataset = dataset_of(5);
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        rig_append(rig_path(cases[i][0]), "older");
        g_assert_true(pmon_recording_save(dataset, 5210 * PMON_NS_PER_MS, 5290 * PMON_NS_PER_MS,
                                          rig_path(cases[i][0]), NULL));
        g_autofree char *text = rig_read(rig_path(cases[i][0]));
        g_assert_cmpstr(text, ==, cases[i][1]);
    }
    g_assert_cmpuint(count_files(), ==, 2);
}

static void test_merged_rows_keep_their_totals(void)
{
    enum { ROWS = 6000 };
    g_autoptr(PmonSchema) schema =
        rig_schema(PMON_ENTITY_WHOLE, NULL, COLUMNS("a", "1/s", "b", "1/s"));
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(TRUE);
    pmon_sink_schema(pmon_dataset_sink(dataset), schema);
    pmon_dataset_limit_growth(dataset, 150000);
    PmonCell gap = pmon_cell_gap(PMON_REASON_NO_TURN), value = {.value = 10, .counted = 1};
    for (gint64 row = 0; row < ROWS; row++) {
        PmonCell cells[] = {row % 2 ? gap : value, row % 3 ? value : gap};
        PmonFrame frame = rig_frame(schema, row * 100, cells);
        pmon_sink_frame(pmon_dataset_sink(dataset), &frame);
    }
    const PmonHistory *history = pmon_dataset_history(dataset);
    g_assert_cmpuint(pmon_history_block_rows(history, pmon_history_first_row(history)), >, 1);
    g_assert_true(pmon_recording_save(dataset, G_MININT64, G_MAXINT64, rig_path("a.txt"), NULL));
    g_autofree char *text = rig_read(rig_path("a.txt"));
    g_autoptr(PmonDataset) read = rig_parse(text, -1, NULL, NULL);
    for (guint i = 0; i < schema->n_columns; i++) {
        PmonStats got = pmon_history_stats(pmon_dataset_history(read), i, G_MININT64, G_MAXINT64);
        PmonStats kept = pmon_history_stats(history, i, G_MININT64, G_MAXINT64);
        g_assert_cmpfloat_with_epsilon(got.total, kept.total, 1e-6);
        g_assert_cmpfloat_with_epsilon(got.mean, 10, 1e-6);
    }
}

static void test_failed_save_changes_nothing(void)
{
    static const char *const names[] = {"plain", "linked", "symbolic", "new", "no/folder"};
    g_autoptr(PmonDataset) dataset = dataset_of(1000);
    rig_append(rig_path("plain"), "older");
    rig_append(rig_path("target"), "older");
    g_assert_no_errno(link(rig_path("target"), rig_path("linked")));
    g_assert_no_errno(symlink("target", rig_path("symbolic")));
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(GError) error = NULL;
        rlim_t before = limit_file_size(4096);
        gboolean is_saved =
            pmon_recording_save(dataset, G_MININT64, G_MAXINT64, rig_path(names[i]), &error);
        limit_file_size(before);
        g_assert_false(is_saved);
        g_assert_nonnull(strstr(error->message, names[i]));
        g_assert_cmpuint(count_files(), ==, 4);
        g_autofree char *text = rig_read(rig_path(i < 3 ? names[i] : "target"));
        g_assert_cmpstr(text, ==, "older");
    }
}

static void test_recorder_ends_with_its_schema(void)
{
    g_autoptr(PmonSchema) schema = one_column("a");
    g_autoptr(PmonSchema) slower = pmon_schema_copy(schema);
    g_autoptr(PmonSchema) other = one_column("b");
    slower->interval_ms = 1000;
    g_autoptr(PmonRecorder) recorder = pmon_recorder_start(rig_path("new"), "all", schema, NULL);
    g_assert_true(g_regex_match_simple("/new/pmon_all(_\\d\\d){4}\\.txt$",
                                       pmon_recorder_path(recorder), 0, 0));
    PmonSink *sink = pmon_recorder_sink(recorder);
    send_rows(sink, slower, 0, 1);
    g_assert_false(pmon_recorder_is_outdated(recorder));
    send_rows(sink, other, 1, 2);
    send_rows(sink, schema, 2, 3);
    g_assert_true(pmon_recorder_is_outdated(recorder));
    g_assert_true(pmon_sink_flush(sink, TRUE, NULL));
    g_autofree char *text = rig_read(pmon_recorder_path(recorder));
    g_assert_cmpstr(text, ==, "time\telapsed_s\ta\n" FIRST_TIME "\t0.100000\t0\n");
}

static void test_recorder_fails_on_a_whole_row(void)
{
    g_autoptr(PmonSchema) schema = one_column("a");
    g_autoptr(PmonRecorder) recorder = pmon_recorder_start(rig_path(""), "cpu0", schema, NULL);
    send_rows(pmon_recorder_sink(recorder), schema, 0, 10);
    g_autoptr(GError) error = NULL;
    rlim_t before = limit_file_size(80);
    gboolean is_written = pmon_sink_flush(pmon_recorder_sink(recorder), TRUE, &error);
    limit_file_size(before);
    g_assert_false(is_written);
    g_assert_nonnull(strstr(error->message, pmon_recorder_path(recorder)));
    g_autofree char *text = rig_read(pmon_recorder_path(recorder));
    g_assert_cmpstr(text, ==, "time\telapsed_s\ta\n" FIRST_TIME "\t0.100000\t0\n");
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    signal(SIGXFSZ, SIG_IGN);
    g_test_add_func("/save/period-and-format", test_period_and_format);
    g_test_add_func("/save/failure", test_failed_save_changes_nothing);
    g_test_add_func("/recorder/outdated", test_recorder_ends_with_its_schema);
    g_test_add_func("/recorder/failure", test_recorder_fails_on_a_whole_row);
    g_test_add_func("/save/merged-rows", test_merged_rows_keep_their_totals);
    return g_test_run();
}
