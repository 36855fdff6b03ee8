/* The same selection, statistics, save and export on a live feed and on its recording. */
#include "chart/export.h"
#include "chart/readout.h"
#include "session/playback.h"
#include "session/rig.h"

#define ROWS 12

/* What a user gets from a session by dragging from the middle of one row to that of another. */
typedef struct {
    gint64 selected_us;
    GArray *stats;   /* of every cell */
    GString *titles; /* and units */
    GStrv saved;     /* line by line */
    cairo_surface_t *picture;
} Outcome;

static void outcome_clear(Outcome *outcome)
{
    g_array_unref(outcome->stats);
    g_string_free(outcome->titles, TRUE);
    g_strfreev(outcome->saved);
    cairo_surface_destroy(outcome->picture);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

static gint64 middle_of(const PmonHistory *history, gint64 row)
{
    PmonRowTime time = pmon_history_row_time(history, row);
    return (time.start_ns + time.end_ns) / 2;
}

static Outcome use(PmonSession *session, const char *folder)
{
    const PmonDataset *dataset = pmon_channel_dataset(pmon_session_shown(session));
    const PmonSchema *schema = pmon_dataset_schema(dataset);
    const PmonHistory *history = pmon_dataset_history(dataset);
    PmonTimeline timeline = PMON_TIMELINE_INIT;
    pmon_timeline_show_all(&timeline, dataset);
    pmon_timeline_select(&timeline, middle_of(history, 2), middle_of(history, ROWS - 3));
    gint64 from_ns, to_ns;
    g_assert_true(pmon_timeline_selection(&timeline, dataset, &from_ns, &to_ns));

    Outcome outcome = {.selected_us = (to_ns - from_ns) / 1000,
                       .stats = g_array_new(FALSE, FALSE, sizeof(PmonStats)),
                       .titles = g_string_new(NULL)};
    for (guint i = 0; i < schema->n_entities * schema->n_columns; i++) {
        PmonStats stats = pmon_history_stats(history, i, from_ns, to_ns);
        g_array_append_val(outcome.stats, stats);
    }
    PmonPicturePlot plots[PMON_GRAPHS] = {
        {.column = 0}, {.column = 1}, {.column = 2}, {.column = 3}};
    for (guint i = 0; i < schema->n_columns; i++) {
        g_autofree char *title = pmon_column_long_title(&schema->columns[i]);
        g_string_append_printf(outcome.titles, "%s [%s] %d\n", title, schema->columns[i].unit,
                               schema->columns[i].is_count);
    }

    g_autofree char *part = g_build_filename(folder, "part.txt", NULL), *text = NULL;
    pmon_session_save(session, part, from_ns, to_ns);
    g_assert_true(g_file_get_contents(part, &text, NULL, NULL));
    outcome.saved = g_strsplit(text, "\n", -1);

    g_autofree char *png = g_build_filename(folder, "part.png", NULL);
    PmonPicture picture = {.heading = "",
                           .dataset = dataset,
                           .plots = plots,
                           .n_plots = schema->n_columns,
                           .timeline = timeline,
                           .width = 520,
                           .height = 640,
                           .scale = 1};
    g_assert_true(pmon_picture_export(&picture, PMON_PICTURE_PNG, png, NULL));
    outcome.picture = cairo_image_surface_create_from_png(png);
    return outcome;
}

/* A file has microseconds and six digits. */
static void assert_same_number(double live, double played)
{
    if (!isnan(live) || !isnan(played))
        g_assert_cmpfloat_with_epsilon(played, live, fabs(live) * 1e-3 + 1e-9);
}

static GTimeSpan microseconds_between(const char *one, const char *other)
{
    g_autoptr(GDateTime) from = g_date_time_new_from_iso8601(one, NULL),
                         to = g_date_time_new_from_iso8601(other, NULL);
    return g_date_time_difference(to, from);
}

static void assert_same_lines(char **live, char **played)
{
    g_assert_cmpuint(g_strv_length(played), ==, g_strv_length(live));
    g_assert_cmpstr(played[0], ==, live[0]);
    for (guint line = 1; live[line]; line++) {
        g_auto(GStrv) one = g_strsplit(live[line], "\t", -1),
                      other = g_strsplit(played[line], "\t", -1);
        g_assert_cmpuint(g_strv_length(other), ==, g_strv_length(one));
        for (guint i = 0; one[i]; i++) {
            if (i == 0)
                g_assert_cmpint(ABS(microseconds_between(one[i], other[i])), <, 2000);
            else if (i == 1)
                assert_same_number(g_ascii_strtod(one[i], NULL), g_ascii_strtod(other[i], NULL));
            else
                g_assert_cmpstr(other[i], ==, one[i]);
        }
    }
}

/* Edges may fall into the next pixel, and a last digit be rounded the other way. */
static double differing_share(cairo_surface_t *one, cairo_surface_t *other)
{
    int size = cairo_image_surface_get_stride(one) * cairo_image_surface_get_height(one), count = 0;
    g_assert_cmpint(cairo_image_surface_get_height(other), ==, cairo_image_surface_get_height(one));
    const guchar *left = cairo_image_surface_get_data(one),
                 *right = cairo_image_surface_get_data(other);
    for (int i = 0; i < size; i++)
        count += ABS(left[i] - right[i]) > 16;
    return (double)count / size;
}

static void compare_with_recording(Rig *rig)
{
    rig_wait_rows(rig, ROWS);
    pmon_session_set_recording(rig->session, FALSE);
    rig_notices(rig);
    g_autoptr(PmonSession) session = pmon_session_new(NULL);
    g_assert_true(pmon_session_play(session, rig->recording, NULL));

    g_auto(Outcome) live = use(rig->session, rig->folder), played = use(session, rig->folder);
    g_assert_cmpint(ABS(played.selected_us - live.selected_us), <=, 2);
    g_assert_cmpstr(played.titles->str, ==, live.titles->str);
    g_assert_cmpuint(played.stats->len, ==, live.stats->len);
    for (guint i = 0; i < live.stats->len; i++) {
        PmonStats one = g_array_index(live.stats, PmonStats, i),
                  other = g_array_index(played.stats, PmonStats, i);
        g_assert_cmpuint(other.rows, ==, one.rows);
        assert_same_number(one.min, other.min);
        assert_same_number(one.mean, other.mean);
        assert_same_number(one.max, other.max);
        assert_same_number(one.total, other.total);
    }
    g_assert_cmpuint(g_strv_length(live.saved), >, ROWS - 4);
    assert_same_lines(live.saved, played.saved);
    g_assert_cmpfloat(differing_share(live.picture, played.picture), <, 0.01);
}

static void test_graphs_of_a_real_program(void)
{
    g_autoptr(Rig) rig =
        rig_new(NULL, SPECS("task-clock", "page-faults", "minor-faults", "major-faults"));
    if (!rig_follow(rig, "while kill -0 $PPID; do ls / >/dev/null; sleep 0.02; done"))
        return;
    pmon_session_set_recording(rig->session, TRUE);
    compare_with_recording(rig);
    kill(pmon_watched_target(pmon_controls_watched(rig->controls)).pid, SIGKILL);
}

static void test_heat_map(void)
{
    g_autoptr(Rig) rig = rig_new("vm", NULL);
    g_assert_true(pmon_controls_watch_core(rig->controls, 0, NULL));
    pmon_controls_show(rig->controls, PMON_VIEW_CPUS);
    pmon_controls_set_event(rig->controls, 0, "page-faults");
    pmon_controls_set_paused(rig->controls, TRUE);
    pmon_session_set_recording(rig->session, TRUE);
    pmon_controls_set_paused(rig->controls, FALSE);
    compare_with_recording(rig);
}

/* Fontconfig keeps its configuration until exit, behind offsets that LeakSanitizer cannot follow.
 */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libfontconfig";
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    g_test_add_func("/replay/graphs", test_graphs_of_a_real_program);
    g_test_add_func("/replay/heat-map", test_heat_map);
    return rig_run_tests();
}
