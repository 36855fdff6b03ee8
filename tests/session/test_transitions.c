/* What each choice of the user's does to counters, histories, recordings and samples. */
#include <stdio.h>
#include <sys/wait.h>

#include "session/playback.h"
#include "session/rig.h"
#include "session/titles.h"

#define MILLION 1e6
#define FOUR SPECS("cycles", "instructions", "branches", "page-faults")
#define assert_near(value, expected)                                                               \
    g_assert_cmpfloat_with_epsilon(value, expected, (expected) / 10)
#define assert_has(text, part) g_assert_cmpstr(strstr(text, part) ? (part) : (text), ==, part)

static const char *title_of(const Rig *rig)
{
    g_autofree char *title = pmon_session_title(rig->session);
    g_autofree char *subtitle = pmon_session_subtitle(rig->session);
    g_autofree char *pace = pmon_session_pace(rig->session);
    g_autofree char *all = g_strjoin("|", title, subtitle, pace, NULL);
    return g_intern_string(all);
}

/* Core 1 has the logical CPUs 1 and 5. */
static Rig *watch_core(char *const *specs)
{
    Rig *rig = rig_new("skylake", specs);
    g_assert_true(pmon_controls_watch_core(rig->controls, 1, NULL));
    rig_wait_rows(rig, 5);
    return rig;
}

static PmonSession *open_recording(const Rig *rig)
{
    PmonSession *session = pmon_session_new(NULL);
    g_assert_true(pmon_session_play(session, rig->recording, NULL));
    return session;
}

static const PmonDataset *dataset_of(const PmonSession *session)
{
    return pmon_channel_dataset(pmon_session_shown(session));
}

static void test_an_event_clears_its_graph_alone(void)
{
    g_autoptr(Rig) rig = watch_core(FOUR);
    g_assert_cmpstr(title_of(rig), ==, "CPU 1|logical CPUs 1, 5|every 10 ms");
    assert_near(rig_stats(rig, 0, 1).mean, 8 * MILLION);
    pmon_session_set_recording(rig->session, TRUE);
    pmon_controls_set_event(rig->controls, 1, "branch-misses");
    g_assert_cmpuint(rig_stats(rig, 0, 0).rows, >=, 5);
    g_assert_cmpuint(rig_stats(rig, 0, 1).rows, ==, 0);
    g_assert_false(pmon_session_is_recording(rig->session));
    assert_has(rig_notices(rig), "The graphs changed");
    g_assert_cmpuint(rig->heard[PMON_SESSION_RESTART], ==, 1);
}

static void test_a_recording_outlasts_pause_and_interval(void)
{
    g_autoptr(Rig) rig = watch_core(FOUR);
    pmon_session_set_recording(rig->session, TRUE);
    gint64 first = pmon_history_end_row(rig_history(rig));
    rig_wait_rows(rig, 3);
    pmon_controls_set_paused(rig->controls, TRUE);
    g_assert_cmpuint(fake_kernel_count_open(rig->kernel, -1), ==, 0);
    assert_has(title_of(rig), "CPU 1 – Recording – Paused");
    pmon_controls_set_interval(rig->controls, 20);
    g_assert_cmpuint(fake_kernel_count_open(rig->kernel, -1), ==, 0);
    pmon_controls_set_paused(rig->controls, FALSE);
    rig_wait_rows(rig, 3);
    g_assert_cmpstr(title_of(rig), ==, "CPU 1 – Recording|logical CPUs 1, 5|every 20 ms");
    pmon_session_set_recording(rig->session, FALSE);
    assert_has(rig_notices(rig), "/pmon_cpu1_");

    g_autoptr(PmonSession) played = open_recording(rig);
    PmonStats live = pmon_history_row_stats(rig_history(rig), 0, first, G_MAXINT64),
              kept = pmon_history_stats(pmon_dataset_history(dataset_of(played)), 0, 0, G_MAXINT64);
    /* Only the file has the sliver before the pause, if there was one. */
    g_assert_cmpuint(kept.rows - live.rows, <=, 1);
    g_assert_cmpfloat_with_epsilon(kept.total, live.total, 8 * MILLION * 0.003);
}

static void end_by_key(Rig *rig)
{
    pmon_session_set_recording(rig->session, FALSE);
}

static void end_by_event(Rig *rig)
{
    pmon_controls_set_event(rig->controls, 3, "minor-faults");
}

static void end_by_core(Rig *rig)
{
    pmon_controls_watch_machine(rig->controls);
}

static void end_by_closing(Rig *rig)
{
    pmon_session_close(rig->session);
}

static void test_every_end_keeps_the_row_in_progress(void)
{
    void (*ends[])(Rig *) = {end_by_key, end_by_event, end_by_core, end_by_closing};
    for (guint i = 0; i < G_N_ELEMENTS(ends); i++) {
        g_autoptr(Rig) rig = rig_new("skylake", FOUR);
        g_assert_true(pmon_controls_watch_core(rig->controls, 1, NULL));
        pmon_controls_set_interval(rig->controls, PMON_MAX_INTERVAL_MS);
        pmon_session_set_recording(rig->session, TRUE);
        g_usleep(50000);
        ends[i](rig);
        assert_has(rig_notices(rig), "saved as");
        g_autoptr(PmonSession) played = open_recording(rig);
        PmonStats kept =
            pmon_history_stats(pmon_dataset_history(dataset_of(played)), 1, 0, G_MAXINT64);
        g_assert_cmpfloat(kept.total, >=, 0.05 * 8 * MILLION);
    }
}

static void test_counting_goes_on_unbroken_after_a_recording(void)
{
    g_autoptr(Rig) rig = watch_core(FOUR);
    guint n_open = fake_kernel_count_open(rig->kernel, -1);
    for (int i = 0; i < 3; i++) {
        pmon_session_set_recording(rig->session, TRUE);
        pmon_session_set_recording(rig->session, FALSE);
        rig_wait_rows(rig, 5);
    }
    g_assert_cmpuint(fake_kernel_count_open(rig->kernel, -1), ==, n_open);
    PmonStats stats = rig_stats(rig, 0, 1);
    g_assert_cmpuint(stats.rows, ==, pmon_history_end_row(rig_history(rig)));
    assert_near(stats.mean, 8 * MILLION);
}

static void test_a_periods_ratio_is_that_of_its_totals(void)
{
    g_autoptr(Rig) rig = rig_new(
        NULL, SPECS("task-clock", "page-faults", "cpu-clock", "x=3+2*{task-clock}/{page-faults}"));
    /* Some rows have neither, and some only the dividend. */
    if (!rig_follow(rig, "ls / >/dev/null; sleep 0.05; i=0; while [ $i -lt 30000 ]; do i=$((i+1)); "
                         "done; ls / >/dev/null"))
        return;
    rig_wait_until(pmon_dataset_flow(rig_dataset(rig)) == PMON_FLOW_ENDED);
    PmonStats time = rig_stats(rig, 0, 0), ratio = rig_stats(rig, 0, 3);
    g_assert_cmpuint(ratio.rows, <, time.rows);
    double expected = 3 + 2 * time.total / rig_stats(rig, 0, 1).total;
    g_assert_cmpfloat_with_epsilon(ratio.mean, expected, expected * 1e-5);
}

static void test_other_cpus_start_afresh(void)
{
    g_autoptr(Rig) rig = watch_core(FOUR);
    pmon_session_set_recording(rig->session, TRUE);
    pmon_controls_set_sibling(rig->controls, 1);
    g_assert_true(pmon_history_is_empty(rig_history(rig)));
    g_assert_cmpstr(title_of(rig), ==, "CPU 1|logical CPU 5 of 1, 5|every 10 ms");
    g_assert_cmpuint(fake_kernel_count_open(rig->kernel, 1), ==, 0);
    assert_has(rig_notices(rig), "The recording is saved");
    rig_wait_rows(rig, 5);
    assert_near(rig_stats(rig, 0, 1).mean, 6 * MILLION);

    g_assert_true(pmon_controls_watch_core(rig->controls, 1, NULL));
    g_assert_false(pmon_controls_watch_core(rig->controls, 99, NULL));
    g_assert_cmpuint(rig->heard[PMON_SESSION_RESTART], ==, 2);
    g_assert_true(pmon_controls_watch_core(rig->controls, 2, NULL));
    g_assert_cmpstr(title_of(rig), ==, "CPU 2|logical CPUs 2, 6|every 100 ms");
    g_assert_cmpuint(fake_kernel_count_open(rig->kernel, 5), ==, 0);
    g_assert_true(pmon_controls_watch_core(rig->controls, 1, NULL));
    assert_has(title_of(rig), "logical CPU 5 of");
}

static void test_the_whole_machine(void)
{
    g_autoptr(Rig) rig = watch_core(FOUR);
    pmon_controls_watch_machine(rig->controls);
    pmon_controls_set_event(rig->controls, 0, "instructions");
    pmon_controls_set_interval(rig->controls, RIG_INTERVAL_MS);
    pmon_session_set_recording(rig->session, TRUE);
    rig_wait_rows(rig, 5);
    g_assert_cmpstr(title_of(rig), ==, "All Cores – Recording|logical CPUs 0-7|every 10 ms");
    assert_near(rig_stats(rig, 0, 0).mean, 36 * MILLION);
    g_assert_true(pmon_controls_watch_core(rig->controls, 0, NULL));
    assert_has(rig_notices(rig), "/pmon_all_");
    pmon_controls_watch_machine(rig->controls);
    g_assert_cmpstr(pmon_dataset_schema(rig_dataset(rig))->columns[0].spec, ==, "instructions");
}

static PmonStatus status_of(const Rig *rig, guint rank, guint entity, guint column)
{
    const PmonDataset *dataset = pmon_channel_dataset(pmon_session_channel(rig->session, rank));
    return pmon_schema_verdict(pmon_dataset_schema(dataset), entity, column).status;
}

static void test_the_graphs_choose_before_the_heat_map(void)
{
    g_autoptr(Rig) rig = watch_core(FOUR);
    pmon_controls_show(rig->controls, PMON_VIEW_CPUS);
    pmon_controls_set_event(rig->controls, 0, "cache-misses");
    g_assert_cmpint(status_of(rig, 1, 5, 0), ==, PMON_STATUS_OK);
    pmon_controls_set_events(rig->controls, (const char *[]){NULL, NULL, NULL, "branch-misses"});
    for (int round = 0; round < 3; round++) {
        g_assert_cmpint(status_of(rig, 0, 0, 3), ==, PMON_STATUS_OK);
        g_assert_cmpint(status_of(rig, 1, 5, 0), ==, PMON_STATUS_NO_COUNTER);
        g_assert_cmpint(status_of(rig, 1, 6, 0), ==, PMON_STATUS_OK);
        pmon_controls_set_paused(rig->controls, TRUE);
        g_assert_cmpuint(fake_kernel_count_open(rig->kernel, -1), ==, 0);
        pmon_controls_set_paused(rig->controls, FALSE);
        pmon_controls_set_unseen(rig->controls, round == 0);
    }
    rig_wait_rows(rig, 2);
    g_assert_cmpstr(title_of(rig), ==, "CPU 1|all CPUs|every 100 ms");
    assert_near(rig_stats(rig, 6, 0).mean, 7 * MILLION);
    PmonCell refused =
        pmon_history_cell(rig_history(rig), pmon_history_end_row(rig_history(rig)) - 1, 5);
    g_assert_cmpint(refused.verdict.status, ==, PMON_STATUS_NO_COUNTER);
}

static void test_an_armed_trigger_does_not_doze(void)
{
    g_autoptr(Rig) rig = watch_core(FOUR);
    PmonTriggerSettings settings = PMON_TRIGGER_DEFAULTS;
    g_assert_true(pmon_session_catch(rig->session, &settings, NULL));
    PmonTrigger *trigger = pmon_session_trigger(rig->session);
    rig_wait_until(pmon_trigger_is_busy(trigger));
    gint64 origin_ns = pmon_dataset_schema(rig_dataset(rig))->origin_ns;
    pmon_controls_set_unseen(rig->controls, TRUE);
    g_assert_cmpint(pmon_dataset_schema(rig_dataset(rig))->origin_ns, ==, origin_ns);
    pmon_controls_set_paused(rig->controls, TRUE);
    g_assert_nonnull(strstr(rig_notices(rig), "Caught at"));
    g_assert_true(g_file_test(rig->recording, G_FILE_TEST_IS_REGULAR));
    g_assert_nonnull(pmon_trigger_settings(trigger));
    pmon_controls_watch_machine(rig->controls);
    assert_has(rig_notices(rig), "Catching has stopped");
}

static void test_the_heat_map_runs_while_shown_or_recorded(void)
{
    g_autoptr(Rig) rig = watch_core(FOUR);
    pmon_controls_show(rig->controls, PMON_VIEW_CPUS);
    pmon_controls_set_event(rig->controls, 0, "page-faults");
    pmon_session_set_recording(rig->session, TRUE);
    rig_wait_rows(rig, 2);
    pmon_controls_show(rig->controls, PMON_VIEW_GRAPHS);
    g_assert_cmpuint(rig_stats(rig, 0, 0).rows, >, 5);
    assert_has(title_of(rig), "CPU 1 – Recording (all CPUs)");
    g_assert_cmpuint(fake_kernel_count_open(rig->kernel, 7), >, 0);
    pmon_session_set_recording(rig->session, FALSE);
    g_assert_cmpuint(fake_kernel_count_open(rig->kernel, 7), ==, 0);
    assert_has(rig_notices(rig), "/pmon_percpu_");
    g_autoptr(PmonSession) played = open_recording(rig);
    g_assert_cmpuint(pmon_dataset_schema(dataset_of(played))->n_entities, ==, 8);
    pmon_controls_set_paused(rig->controls, TRUE);
    pmon_controls_show(rig->controls, PMON_VIEW_CPUS);
    g_assert_cmpuint(rig_stats(rig, 0, 0).rows, >=, 2);
    g_assert_cmpuint(fake_kernel_count_open(rig->kernel, -1), ==, 0);
}

static void test_a_preset_is_fitted_with_the_counters_free(void)
{
    g_autoptr(Rig) rig = watch_core(SPECS("cycles", "instructions", "branches", "branch-misses"));
    pmon_controls_set_preset(rig->controls, "Caches");
    const PmonSchema *schema = pmon_dataset_schema(rig_dataset(rig));
    assert_has(schema->columns[0].spec, "success");
    for (guint i = 0; i < PMON_GRAPHS; i++)
        g_assert_cmpint(schema->columns[i].verdict.status, ==, PMON_STATUS_OK);
}

static void test_a_failed_recording_says_why(void)
{
    g_autoptr(Rig) rig = watch_core(FOUR);
    g_autofree char *aside = g_strconcat(rig->folder, "-aside", NULL);
    g_assert_cmpint(rename(rig->folder, aside), ==, 0);
    g_assert_true(g_file_set_contents(rig->folder, "", 0, NULL));
    pmon_session_set_recording(rig->session, TRUE);
    g_assert_false(pmon_session_is_recording(rig->session));
    assert_has(rig_notices(rig), "Cannot record in");
    rig_wait_rows(rig, 2);
}

static void keep_ranking(GObject *source, GAsyncResult *result, gpointer slot)
{
    *(PmonRanking **)slot = pmon_samples_rank_finish(result, NULL);
}

static guint64 count_samples(const Rig *rig)
{
    g_autoptr(PmonRanking) ranking = NULL;
    pmon_channel_query_async(pmon_session_shown(rig->session),
                             &(PmonSampleQuery){.to_ns = PMON_SAMPLES_END}, NULL, keep_ranking,
                             &ranking);
    rig_wait_until(ranking);
    return ranking->samples;
}

static void test_children_that_are_left_out_are_told_of(void)
{
    const char *argv[] = {"sh", "-c", "(sleep 0.03; echo; exec cat); :", NULL};
    int input, output;
    GPid pid;
    g_assert_true(g_spawn_async_with_pipes(NULL, (char **)argv, NULL,
                                           G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL,
                                           NULL, &pid, &input, &output, NULL, NULL));
    g_assert_cmpint(read(output, &(char){0}, 1), ==, 1);
    for (gboolean with_children = FALSE; with_children <= TRUE; with_children++) {
        g_autoptr(Rig) rig = rig_new(NULL, SPECS("task-clock"));
        g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof pid);
        PmonProgramChoice choice = {.ids = g_array_append_val(ids, pid),
                                    .with_children = with_children};
        g_assert_true(pmon_controls_watch_program(rig->controls, &choice, NULL));
        g_assert_cmpint(strstr(rig_notices(rig), "1 child process") == NULL, ==, with_children);
        assert_has(title_of(rig), with_children ? "and children" : "and later children");
    }
    close(input);
    close(output);
    waitpid(pid, NULL, 0);
}

static void end_program(const Rig *rig)
{
    kill(pmon_watched_target(pmon_controls_watched(rig->controls)).pid, SIGTERM);
    rig_wait_until(pmon_dataset_flow(rig_dataset(rig)) == PMON_FLOW_ENDED);
}

static guint64 count_recorded_samples(const Rig *rig)
{
    PmonSession *session = open_recording(rig);
    PmonNotice *notice = pmon_session_take_notice(session);
    g_assert_cmpstr(notice ? notice->text : NULL, ==, NULL);
    g_autoptr(PmonRanking) ranking = pmon_samples_rank(pmon_dataset_samples(dataset_of(session)),
                                                       PMON_SAMPLES_START, PMON_SAMPLES_END);
    pmon_session_free(session);
    return ranking->samples;
}

static void test_samples_are_recorded_and_saved(void)
{
    g_autoptr(Rig) rig = rig_new(NULL, SPECS("task-clock"));
    if (!rig_follow(rig, "while kill -0 $PPID; do :; done"))
        return;
    pmon_session_set_recording(rig->session, TRUE);
    guint64 live = 0;
    for (guint start = 0; start < 2; start++) {
        pmon_channel_sample(pmon_session_shown(rig->session), FALSE);
        rig_wait_rows(rig, 2);
        pmon_session_set_sampling(rig->session, TRUE);
        rig_wait_until(count_samples(rig) >= 20);
        live += count_samples(rig);
    }
    pmon_session_set_recording(rig->session, FALSE);
    assert_has(rig_notices(rig), "saved as");
    /* The recording asked for its names before this does. */
    guint64 last = count_samples(rig);
    g_assert_cmpuint(count_recorded_samples(rig), >=, live);

    g_autofree char *path = g_build_filename(rig->folder, "saved.csv", NULL);
    rig_wait_rows(rig, 5);
    pmon_session_save(rig->session, path, G_MININT64, G_MAXINT64);
    assert_has(rig_notices(rig), "saved.csv");
    g_assert_cmpuint(count_recorded_samples(rig), >=, last / 2);
    end_program(rig);
}

static void test_the_first_row_has_its_samples(void)
{
    g_autoptr(Rig) rig = rig_new(NULL, SPECS("task-clock"));
    if (!rig_follow(rig, "while kill -0 $PPID; do :; done"))
        return;
    pmon_controls_set_interval(rig->controls, PMON_MAX_INTERVAL_MS);
    pmon_session_set_sampling(rig->session, TRUE);
    rig_wait_until(count_samples(rig) >= 200);
    pmon_session_set_recording(rig->session, TRUE);
    pmon_session_set_recording(rig->session, FALSE);
    assert_has(rig_notices(rig), "saved as");
    count_samples(rig);
    g_assert_cmpuint(count_recorded_samples(rig), >=, 200);
    end_program(rig);
}

static void test_a_program_is_sampled_and_ends(void)
{
    g_autoptr(Rig) rig = rig_new(NULL, SPECS("task-clock"));
    if (!rig_follow(rig, "trap 'exit 7' TERM; while kill -0 $PPID; do :; done"))
        return;
    pmon_session_set_sampling(rig->session, TRUE);
    pmon_session_set_recording(rig->session, TRUE);
    rig_wait_until(count_samples(rig) >= 20);
    pmon_controls_set_event(rig->controls, 1, "minor-faults");
    pmon_controls_set_paused(rig->controls, TRUE);
    g_assert_true(pmon_channel_sampling(pmon_session_shown(rig->session)).paused);
    guint64 before = count_samples(rig);
    g_assert_cmpuint(before, >=, 20);
    pmon_controls_show(rig->controls, PMON_VIEW_CPUS);
    g_assert_false(pmon_channel_sampling(pmon_session_channel(rig->session, 0)).paused);
    pmon_controls_show(rig->controls, PMON_VIEW_GRAPHS);
    rig_wait_until(count_samples(rig) > before);

    pmon_session_set_recording(rig->session, TRUE);
    kill(pmon_watched_target(pmon_controls_watched(rig->controls)).pid, SIGTERM);
    rig_wait_until(pmon_dataset_flow(rig_dataset(rig)) == PMON_FLOW_ENDED);
    assert_has(rig_notices(rig), "The recording is saved");
    g_assert_cmpint(pmon_controls_exit_status(rig->controls), ==, 7);
    g_assert_false(pmon_session_can_record(rig->session));
    pmon_controls_show(rig->controls, PMON_VIEW_CPUS);
    pmon_controls_show(rig->controls, PMON_VIEW_GRAPHS);
    pmon_controls_set_event(rig->controls, 0, "page-faults");
    assert_has(title_of(rig), " – Ended");
    g_assert_cmpuint(rig_stats(rig, 0, 0).rows, >, 0);
    g_assert_cmpuint(count_samples(rig), >, before);
    pmon_session_set_sampling(rig->session, FALSE);
    g_assert_cmpuint(count_samples(rig), >, before);
}

static void test_sampling_lasts_while_it_is_needed(void)
{
    g_autoptr(Rig) rig = rig_new(NULL, SPECS("task-clock"));
    if (!rig_follow(rig, "while kill -0 $PPID; do :; done"))
        return;
    PmonSession *session = rig->session;
    pmon_session_set_sampling(session, TRUE);
    pmon_session_set_recording(session, TRUE);
    pmon_session_set_sampling(session, FALSE);
    rig_wait_until(count_samples(rig) >= 20);
    pmon_session_set_recording(session, FALSE);
    g_assert_false(pmon_session_is_sampling(session));
    assert_has(rig_notices(rig), "saved as");
    g_assert_cmpuint(count_recorded_samples(rig), >, 0);

    PmonTriggerSettings settings = PMON_TRIGGER_DEFAULTS;
    settings.condition.threshold = 1e15;
    g_assert_true(pmon_session_catch(session, &settings, NULL));
    pmon_session_set_catch_sampling(session, TRUE);
    pmon_session_set_sampling(session, FALSE);
    g_assert_true(pmon_session_is_sampling(session));
    pmon_trigger_disarm(pmon_session_trigger(session));
    rig_wait_until(!pmon_session_is_sampling(session));

    g_assert_true(pmon_session_catch(session, &settings, NULL));
    end_program(rig);
    rig_wait_until(!pmon_trigger_settings(pmon_session_trigger(session)));
}

static void test_a_ranking_outlives_its_session(void)
{
    Rig *rig = rig_new(NULL, SPECS("task-clock"));
    g_autoptr(PmonRanking) ranking = NULL;
    if (rig_follow(rig, "while kill -0 $PPID; do :; done")) {
        pmon_session_set_sampling(rig->session, TRUE);
        rig_wait_until(count_samples(rig) > 0);
        pmon_channel_query_async(pmon_session_shown(rig->session),
                                 &(PmonSampleQuery){.to_ns = PMON_SAMPLES_END}, NULL, keep_ranking,
                                 &ranking);
        kill(pmon_watched_target(pmon_controls_watched(rig->controls)).pid, SIGKILL);
    }
    rig_free(rig);
    if (g_test_failed())
        return;
    rig_wait_until(ranking);
    g_assert_cmpuint(ranking->samples, >, 0);
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    g_test_add_func("/session/event", test_an_event_clears_its_graph_alone);
    g_test_add_func("/session/pause", test_a_recording_outlasts_pause_and_interval);
    g_test_add_func("/session/last-row", test_every_end_keeps_the_row_in_progress);
    g_test_add_func("/session/unbroken", test_counting_goes_on_unbroken_after_a_recording);
    g_test_add_func("/session/ratio", test_a_periods_ratio_is_that_of_its_totals);
    g_test_add_func("/session/other-cpus", test_other_cpus_start_afresh);
    g_test_add_func("/session/machine", test_the_whole_machine);
    g_test_add_func("/session/priority", test_the_graphs_choose_before_the_heat_map);
    g_test_add_func("/session/trigger", test_an_armed_trigger_does_not_doze);
    g_test_add_func("/session/heat", test_the_heat_map_runs_while_shown_or_recorded);
    g_test_add_func("/session/preset", test_a_preset_is_fitted_with_the_counters_free);
    g_test_add_func("/session/failed-recording", test_a_failed_recording_says_why);
    g_test_add_func("/session/children", test_children_that_are_left_out_are_told_of);
    g_test_add_func("/session/recorded-samples", test_samples_are_recorded_and_saved);
    g_test_add_func("/session/first-row-samples", test_the_first_row_has_its_samples);
    g_test_add_func("/session/program", test_a_program_is_sampled_and_ends);
    g_test_add_func("/session/needed-samples", test_sampling_lasts_while_it_is_needed);
    g_test_add_func("/session/late-ranking", test_a_ranking_outlives_its_session);
    return rig_run_tests();
}
