/* The trigger on made-up rows of 100 ms, with the files that it writes read back. */
#include <glib/gstdio.h>

#include "feed/file.h"
#include "feed/provider.h"
#include "sink/trigger.h"
#include "support/datasets.h"

#define ROW_NS (100 * MS)
#define HIGH 1000

typedef struct {
    PmonFeed feed;
    gboolean is_slow; /* to settle */
    GSourceOnceFunc settled;
    gpointer settled_data;

    char *folder;
    PmonDataset *dataset;
    PmonTrigger *trigger;
    gint64 now_ns;
    GPtrArray *paths;
    GString *told;
} Rig;

static void stop_feed(PmonFeed *feed)
{
}

static void settle(PmonFeed *feed, GSourceOnceFunc done, gpointer data)
{
    Rig *rig = (Rig *)feed;
    rig->settled = done;
    rig->settled_data = data;
    if (!rig->is_slow)
        done(data);
}

static void on_saved(const PmonSpike *spike, const char *path, const char *summary, gpointer data)
{
    Rig *rig = data;
    g_ptr_array_add(rig->paths, g_strdup(path));
    g_string_append(rig->told, summary);
}

static void on_stopped(const char *why, gboolean is_error, gpointer rig)
{
    g_string_append(((Rig *)rig)->told, why);
}

static void send_schema(Rig *rig, const char *cpus, const char *specs)
{
    g_autoptr(PmonSchema) schema = make_schema(cpus, specs);
    schema->interval_ms = ROW_NS / MS;
    pmon_sink_schema(pmon_trigger_sink(rig->trigger), schema);
    pmon_sink_schema(pmon_dataset_sink(rig->dataset), schema);
}

static gboolean arm(Rig *rig, const char *when, int before_rows, int after_rows, guint count,
                    GError **error)
{
    PmonTriggerSettings settings = {
        .before_ns = before_rows * ROW_NS, .after_ns = after_rows * ROW_NS, .count = count};
    return pmon_condition_parse(when, pmon_dataset_schema(rig->dataset), &settings.condition,
                                error) &&
           pmon_trigger_arm(rig->trigger, &settings, rig->folder, error);
}

static Rig *rig_new(const char *cpus, const char *when, int before_rows, int after_rows)
{
    static const PmonFeedOps ops = {
        .abilities = PMON_FEED_SAMPLES, .stop = stop_feed, .settle = settle};
    Rig *rig = pmon_feed_alloc(sizeof *rig, &ops);
    rig->folder = g_dir_make_tmp("pmon-trigger-XXXXXX", NULL);
    rig->dataset = pmon_dataset_new(FALSE);
    rig->trigger = pmon_trigger_new(
        rig->dataset, &rig->feed,
        &(PmonTriggerListener){.saved = on_saved, .stopped = on_stopped, .data = rig});
    rig->now_ns = 1000 * PMON_NS_PER_S;
    rig->paths = g_ptr_array_new_with_free_func(g_free);
    rig->told = g_string_new(NULL);
    send_schema(rig, cpus, "x");
    g_assert_true(arm(rig, when, before_rows, after_rows, PMON_DEFAULT_CATCHES, NULL));
    return rig;
}

static void rig_free(Rig *rig)
{
    g_clear_pointer(&rig->trigger, pmon_trigger_free);
    for (guint i = 0; i < rig->paths->len; i++) {
        g_autofree char *samples = g_strconcat(rig->paths->pdata[i], ".samples", NULL);
        g_unlink(samples);
        g_assert_no_errno(g_unlink(rig->paths->pdata[i]));
    }
    /* Nothing else was left there. */
    g_assert_no_errno(g_rmdir(rig->folder));
    g_ptr_array_unref(rig->paths);
    g_string_free(rig->told, TRUE);
    pmon_dataset_free(rig->dataset);
    g_free(rig->folder);
    pmon_feed_free(&rig->feed);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

/* The value is the last entity's, and the others have 0. All that is not needed is forgotten. */
static void send_row(Rig *rig, gint64 length_ns, double value)
{
    PmonCell cells[2] = {{.counted = 1}};
    guint n_entities = pmon_dataset_schema(rig->dataset)->n_entities;
    cells[n_entities - 1] = isnan(value) ? pmon_cell_gap(PMON_REASON_CPU_WENT_OFFLINE)
                                         : (PmonCell){.value = value, .counted = 1};
    PmonFrame frame = {.start_ns = rig->now_ns,
                       .end_ns = rig->now_ns + length_ns,
                       .n_entities = n_entities,
                       .n_columns = 1,
                       .cells = cells};
    rig->now_ns = frame.end_ns;
    pmon_sink_frame(pmon_trigger_sink(rig->trigger), &frame);
    pmon_sink_frame(pmon_dataset_sink(rig->dataset), &frame);
    pmon_sink_flush(pmon_trigger_sink(rig->trigger), FALSE, NULL);
    pmon_dataset_forget_before(rig->dataset, pmon_trigger_needs_from(rig->trigger));
}

/* '#' is HIGH, '.' is 0, '?' has no value, and '_' is a time without a row. */
static void play(Rig *rig, const char *rows, int times)
{
    for (; times > 0; times--) {
        for (const char *row = rows; *row; row++) {
            if (*row == '_')
                rig->now_ns += ROW_NS;
            else
                send_row(rig, ROW_NS, *row == '#' ? HIGH : *row == '.' ? 0 : NAN);
        }
    }
}

static void end_run(Rig *rig)
{
    pmon_sink_flush(pmon_trigger_sink(rig->trigger), TRUE, NULL);
}

/* Each file's rows as play() takes them, with the spike that its name tells in brackets. Interned.
 */
static const char *files(const Rig *rig)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < rig->paths->len; i++) {
        g_autoptr(PmonDataset) dataset = pmon_dataset_new(FALSE);
        g_autoptr(PmonFeed) feed = pmon_file_feed_new(rig->paths->pdata[i]);
        pmon_feed_add_sink(feed, pmon_dataset_sink(dataset));
        g_assert_true(pmon_feed_start(feed, NULL, NULL));
        pmon_feed_stop(feed);
        const PmonHistory *history = pmon_dataset_history(dataset);
        PmonSpike spike;
        g_assert_true(pmon_catch_parse_name(rig->paths->pdata[i], &spike));
        g_string_append(text, i ? " " : "");
        for (gint64 row = 0; row < pmon_history_end_row(history); row++) {
            double value =
                pmon_history_cell(history, row, pmon_history_n_series(history) - 1).value;
            g_string_append_printf(
                text, "%s%c%s", row == pmon_history_seek(history, spike.from_ns) ? "[" : "",
                isnan(value) ? '?'
                : value      ? '#'
                             : '.',
                row + 1 == pmon_history_seek_end(history, spike.to_ns) ? "]" : "");
        }
    }
    return g_intern_string(text->str);
}

static void test_shapes(void)
{
    static const struct {
        const char *when;
        int before, after;
        const char *rows, *files;
    } cases[] = {
        {"x>1", 2, 4, ".....##.......", "..[##]...."},
        {"x>1", 2, 4, "#.......", "[#]...."},
        {"x>1", 2, 4, "....#.", "..[#]."},
        {"x>1", 1, 4, "..#.#..#...#......", ".[#.#..#...#]...."},
        {"x>1", 1, 4, "..#....#.....", ".[#].... .[#]...."},
        {"x>1", 0, 0, "..#.#..#...#...", "[#.#..#] [#]"},
        {"x>1", 1, 1, "..##?##.....", ".[##?##]."},
        {"x>1", 1, 3, ".#_____#...", ".[#]? ?[#]..."},
        {"x<1", 1, 1, "##???____##", ""},
        {"x<1", 1, 1, "##?.#####", "?[.]#"},
        {"x>1 for 200ms", 1, 3, ".#.#.#?#_#.", ""},
        {"x>1 for 200ms", 1, 4, ".#.##.#.#.#.#.", ".[##].#.#"},
        {"x>1 for 300ms", 1, 3, ".###..###.....", ".[###..###]..."},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Rig) rig = rig_new(NULL, cases[i].when, cases[i].before, cases[i].after);
        play(rig, cases[i].rows, 1);
        end_run(rig);
        g_assert_cmpstr(files(rig), ==, cases[i].files);
    }
}

static void test_too_long(void)
{
    g_autoptr(Rig) rig = rig_new(NULL, "x>1", 0, 10);
    play(rig, "###.", 1000);
    g_assert_cmpuint(rig->paths->len, ==, 1);
    g_assert_cmpuint(strlen(files(rig)), ==, strlen("[]") + 1 + 300 + 10);
    g_assert_nonnull(strstr(rig->told->str, "x reached 1.00 k/s, and went on for too long"));
    play(rig, "#", 1);
    pmon_trigger_fire(rig->trigger);
    play(rig, "#", 10);
    g_assert_cmpuint(rig->paths->len, ==, 2);
    play(rig, "..........#..........", 1);
    g_assert_cmpuint(rig->paths->len, ==, 3);
}

static void test_rows_of_odd_lengths(void)
{
    g_autoptr(Rig) jittery = rig_new(NULL, "x>1 for 200ms", 0, 0);
    send_row(jittery, ROW_NS - MS, HIGH);
    send_row(jittery, ROW_NS - MS, HIGH);
    g_assert_true(pmon_trigger_is_busy(jittery->trigger));

    g_autoptr(Rig) above = rig_new(NULL, "x>500", 0, 0);
    send_row(above, MS, HIGH);
    g_assert_false(pmon_trigger_is_busy(above->trigger));
    send_row(above, MS, 100 * HIGH);
    g_assert_true(pmon_trigger_is_busy(above->trigger));

    g_autoptr(Rig) below = rig_new(NULL, "x<500", 0, 0);
    send_row(below, MS, 0);
    g_assert_false(pmon_trigger_is_busy(below->trigger));
}

static void test_any_cpu(void)
{
    g_autoptr(Rig) rig = rig_new("2,5", "x>1", 1, 1);
    play(rig, "...#....", 1);
    g_assert_cmpstr(files(rig), ==, ".[#].");
    g_assert_cmpstr(rig->told->str, ==, "x reached 1.00 k/s on CPU 5");
}

static void count_spike(const PmonSpike *spike, gpointer count)
{
    ++*(guint *)count;
}

static void ignore(gpointer data)
{
}

static void test_short_runs_on_other_cpus_keep_nothing_open(void)
{
    g_autoptr(PmonSchema) schema = make_schema("0-1", "x");
    guint count = 0;
    PmonSpikes *spikes = pmon_spikes_new(
        &(PmonCondition){.threshold = 0.5, .hold_ns = 2 * ROW_NS}, 0,
        &(PmonSpikeListener){.began = ignore, .ended = count_spike, .data = &count});
    for (int row = 0; row < 60; row++) {
        PmonCell cells[] = {{.value = row % 2 || row % 20 == 2}, {.value = !(row % 2)}};
        pmon_spikes_judge(spikes, schema,
                          &(PmonFrame){.start_ns = row * ROW_NS,
                                       .end_ns = (row + 1) * ROW_NS,
                                       .n_entities = 2,
                                       .n_columns = 1,
                                       .cells = cells});
    }
    g_assert_cmpuint(count, ==, 3);
    pmon_spikes_free(spikes);
}

static void test_by_hand(void)
{
    g_autoptr(Rig) rig = rig_new(NULL, "x>1", 2, 3);
    pmon_trigger_fire(rig->trigger);
    play(rig, "........", 1);
    g_assert_cmpstr(rig->told->str, ==, "fired by hand");
    pmon_trigger_fire(rig->trigger);
    play(rig, ".#....", 1);
    g_assert_cmpstr(files(rig), ==, "[.]... ..[..#]...");
}

static void test_count_and_names(void)
{
    g_autoptr(Rig) rig = rig_new(NULL, "x>1", 0, 0);
    g_assert_true(arm(rig, "x>1", 0, 0, 3, NULL));
    play(rig, "#....", 5);
    /* The rows have no time of day, so all three want one name. */
    g_assert_cmpstr(files(rig), ==, "[#] [#] [#]");
    g_assert_true(g_str_has_suffix(rig->paths->pdata[2], "_at_0.000-0.100s_3.txt"));
    g_assert_null(pmon_trigger_settings(rig->trigger));
    g_assert_nonnull(pmon_trigger_spike(rig->trigger, 2));
    g_assert_null(pmon_trigger_spike(rig->trigger, 3));
}

static void test_bounded_past(void)
{
    g_autoptr(Rig) rig = rig_new(NULL, "x>1 for 300ms", 5, 1);
    const PmonHistory *history = pmon_dataset_history(rig->dataset);
    play(rig, ".", 5000);
    gsize early = pmon_history_bytes(history);
    play(rig, ".", 100000);
    g_assert_cmpuint(pmon_history_bytes(history), <=, 2 * early);
    /* Some of these have a page's end within them. */
    play(rig, "......###....", 100);
    g_auto(GStrv) each = g_strsplit(files(rig), " ", -1);
    g_assert_cmpuint(g_strv_length(each), ==, 100);
    for (char **file = each; *file; file++)
        g_assert_cmpstr(*file, ==, ".....[###].");
}

static void send_sample(Rig *rig, gint64 time_ns, const char *function)
{
    g_autoptr(PmonSampleBatch) batch = pmon_sample_batch_new();
    batch->sampling = (PmonSampling){.started_ns = 1, .by_cpu_time = TRUE};
    PmonSampledSpan span = {.from_ns = 1, .to_ns = rig->now_ns, .by_cpu_time = TRUE};
    g_array_append_val(batch->spans, span);
    pmon_sample_batch_define_thread(
        batch, (PmonSampledThread){
                   .id = 1, .run = 1, .pid = 7, .tid = 7, .program = "app", .name = "app"});
    pmon_sample_batch_define_location(
        batch, (PmonLocation){.id = 1, .module = "app", .function = function});
    pmon_sample_batch_add(batch, &(PmonSample){.time_ns = time_ns,
                                               .thread = 1,
                                               .location = 1,
                                               .weight = MS,
                                               .count = 1,
                                               .by_cpu_time = TRUE});
    pmon_sink_samples(pmon_trigger_sink(rig->trigger), batch);
    pmon_sink_samples(pmon_dataset_sink(rig->dataset), batch);
}

static void test_late_samples(void)
{
    g_autoptr(Rig) rig = rig_new(NULL, "x>1", 1, 1);
    rig->is_slow = TRUE;
    play(rig, "..#", 1);
    gint64 spike_ns = rig->now_ns - MS;
    send_sample(rig, spike_ns, NULL);
    play(rig, ".", 3000);
    g_assert_cmpuint(rig->paths->len, ==, 0);
    send_sample(rig, spike_ns, "culprit");
    rig->settled(rig->settled_data);
    g_assert_cmpstr(files(rig), ==, ".[#].");
    g_assert_nonnull(strstr(rig->told->str, "top function: culprit (100%)"));
    g_autofree char *samples = g_strconcat(rig->paths->pdata[0], ".samples", NULL);
    g_assert_true(g_file_test(samples, G_FILE_TEST_IS_REGULAR));

    play(rig, "#....", 1);
    g_clear_pointer(&rig->trigger, pmon_trigger_free);
    rig->settled(rig->settled_data);
    g_assert_cmpuint(rig->paths->len, ==, 2);
}

static void test_other_column(void)
{
    g_autoptr(Rig) rig = rig_new(NULL, "x>1", 1, 5);
    play(rig, "..#.", 1);
    send_schema(rig, NULL, "y");
    g_assert_cmpstr(files(rig), ==, ".[#].");
    g_assert_nonnull(strstr(rig->told->str, "x is no longer counted"));
    g_assert_null(pmon_trigger_settings(rig->trigger));
}

static void test_refusals(void)
{
    g_autoptr(Rig) rig = rig_new(NULL, "x>1", 1, 1);
    g_autoptr(GError) too_much = NULL;
    send_schema(rig, "0-255", "x");
    g_assert_false(arm(rig, "x>1", 36000, 0, 1, &too_much));
    g_assert_nonnull(strstr(too_much->message, "more than 8000000 values"));

    g_autoptr(PmonSchema) grey = make_schema(NULL, "x");
    grey->columns[0].verdict = pmon_verdict(PMON_REASON_NO_HARDWARE);
    pmon_sink_schema(pmon_dataset_sink(rig->dataset), grey);
    g_autoptr(GError) never = NULL;
    g_assert_false(arm(rig, "x>1", 1, 1, 1, &never));
    g_assert_nonnull(strstr(never->message, "can never be met"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/trigger/shapes", test_shapes);
    g_test_add_func("/trigger/too-long", test_too_long);
    g_test_add_func("/trigger/rows-of-odd-lengths", test_rows_of_odd_lengths);
    g_test_add_func("/trigger/any-cpu", test_any_cpu);
    g_test_add_func("/trigger/short-runs-on-other-cpus",
                    test_short_runs_on_other_cpus_keep_nothing_open);
    g_test_add_func("/trigger/by-hand", test_by_hand);
    g_test_add_func("/trigger/count-and-names", test_count_and_names);
    g_test_add_func("/trigger/bounded-past", test_bounded_past);
    g_test_add_func("/trigger/late-samples", test_late_samples);
    g_test_add_func("/trigger/other-column", test_other_column);
    g_test_add_func("/trigger/refusals", test_refusals);
    return g_test_run();
}
