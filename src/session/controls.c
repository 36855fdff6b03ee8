#include "session/controls.h"

#include <glib/gi18n-lib.h>

#include "feed/questions.h"
#include "feed/topdown.h"
#include "model/error.h"
#include "session/graph_events.h"

#define MIN_FRAME_MS 34 /* rows are delivered no more than 30 times a second */
#define MIN_HEAT_INTERVAL_MS 100
#define DOZE_MS 1000

#define N_VIEWS (PMON_VIEW_THREADS + 1)

struct PmonControls {
    PmonSession *session;
    PmonComputer *computer;
    char *settings_dir;
    PmonCores *cores;
    PmonPermission *permission;
    PmonWatched *watched;

    PmonGraphEvents events;
    char *map_specs[N_VIEWS];
    guint interval_ms;
    PmonFeed *topdown; /* its channel's; NULL without one */
    gboolean is_paused, is_dozing, lends_counters;
};

static PmonChannel *graphs_of(const PmonControls *controls)
{
    return pmon_session_channel(controls->session, PMON_VIEW_GRAPHS);
}

static PmonChannel *tree_of(const PmonControls *controls)
{
    return pmon_session_channel(controls->session, PMON_VIEW_BOTTLENECK);
}

static gboolean is_over(const PmonChannel *channel)
{
    return pmon_dataset_flow(pmon_channel_dataset(channel)) == PMON_FLOW_ENDED;
}

static gboolean has_ended(const PmonControls *controls)
{
    return is_over(graphs_of(controls));
}

static PmonRequest request_at(const PmonControls *controls, guint interval_ms)
{
    return (PmonRequest){
        .share = pmon_settings_share(controls->watched->settings),
        .interval_ms = interval_ms,
        .latency_ms = controls->is_dozing
                          ? DOZE_MS
                          : (MIN_FRAME_MS + interval_ms - 1) / interval_ms * interval_ms,
        .os_interval_ms = controls->is_dozing ? DOZE_MS : 0,
        .is_paused = controls->is_paused,
    };
}

static void update_map_request(PmonControls *controls, PmonViewKind view, PmonTarget target)
{
    PmonChannel *map = pmon_session_channel(controls->session, view);
    PmonRequest request = request_at(controls, MAX(controls->interval_ms, MIN_HEAT_INTERVAL_MS));
    request.specs = (const char *[]){controls->map_specs[view], NULL};
    request.target = target;
    request.split = view == PMON_VIEW_CPUS ? PMON_SPLIT_PER_CPU : PMON_SPLIT_PER_THREAD;
    if (map)
        pmon_channel_set_request(map, &request);
}

static void update_requests(PmonControls *controls)
{
    const PmonWatched *watched = controls->watched;
    g_auto(GStrv) specs = pmon_graph_events_specs(&controls->events, watched->settings);
    PmonRequest request = request_at(controls, controls->interval_ms);
    request.specs = (const char **)specs;
    request.target = pmon_watched_target(watched);
    request.command = watched->program ? watched->program->name : NULL;
    if (controls->topdown) {
        PmonRequest tree = request_at(controls, PMON_TOPDOWN_INTERVAL_MS);
        tree.specs = request.specs;
        tree.target = request.target;
        tree.command = request.command;
        pmon_channel_set_request(tree_of(controls), &tree);
    }
    request.lends_counters = controls->lends_counters;
    pmon_channel_set_request(graphs_of(controls), &request);
    update_map_request(controls, PMON_VIEW_CPUS,
                       (PmonTarget){.kind = PMON_TARGET_CPUS, .cpus = controls->computer->online});
    update_map_request(controls, PMON_VIEW_THREADS, request.target);
}

void pmon_controls_tell_problems(PmonControls *controls)
{
    for (char *problem; (problem = controls->computer->ops->take_problem(controls->computer));)
        pmon_session_tell(controls->session, problem, TRUE);
    for (char *problem; (problem = pmon_settings_take_problem(controls->watched->settings));)
        pmon_session_tell(controls->session, problem, TRUE);
}

/* Every change lies between these two, while no counter is open. */
static void begin_change(PmonControls *controls)
{
    pmon_session_begin(controls->session);
    pmon_session_stop(controls->session);
}

/* Takes @remark, which may be NULL. */
static void finish_change(PmonControls *controls, char *remark)
{
    if (remark)
        pmon_session_tell(controls->session, remark, FALSE);
    update_requests(controls);
    pmon_session_resume(controls->session);
    pmon_controls_tell_problems(controls);
    pmon_session_commit(controls->session);
}

static char *reconsider_events(PmonControls *controls)
{
    return pmon_graph_events_reconsider(&controls->events, controls->watched->settings,
                                        pmon_channel_offer(graphs_of(controls)));
}

static void on_granted(gpointer data)
{
    PmonControls *controls = data;
    begin_change(controls);
    /* Samples that lack kernel mode or stacks do not belong in one ranking with whole ones. */
    for (guint rank = 0; rank < N_VIEWS; rank++) {
        PmonChannel *channel = pmon_session_channel(controls->session, rank);
        if (channel && !is_over(channel) && pmon_channel_samples_in_part(channel))
            pmon_channel_sample(channel, FALSE);
    }
    /* Better defaults are not worth ending a recording for. */
    gboolean may_change = !pmon_channel_is_recording(graphs_of(controls)) && !has_ended(controls);
    finish_change(controls, may_change ? reconsider_events(controls) : NULL);
}

static void on_told(const char *text, gboolean is_error, gpointer session)
{
    pmon_session_tell(session, g_strdup(text), is_error);
}

/* The tree stops when it is neither shown nor recorded. */
static void on_session_change(PmonSessionChange change, gpointer data)
{
    PmonControls *controls = data;
    if (!controls->lends_counters || has_ended(controls) ||
        (controls->topdown && pmon_channel_is_started(tree_of(controls))))
        return;
    begin_change(controls);
    controls->lends_counters = FALSE;
    finish_change(controls, NULL);
}

PmonControls *pmon_controls_new(PmonSession *session, PmonComputer *computer,
                                const char *settings_dir)
{
    PmonControls *controls = g_new(PmonControls, 1);
    *controls = (PmonControls){
        .session = session,
        .computer = computer,
        .settings_dir = g_strdup(settings_dir),
        .cores = pmon_cores_new(computer),
        .permission = pmon_permission_new(session, computer, on_granted, controls),
        .map_specs =
            {[PMON_VIEW_CPUS] = g_strdup("cpu-busy"), [PMON_VIEW_THREADS] = g_strdup("task-clock")},
    };
    computer->told = on_told;
    computer->data = session;
    pmon_session_add_listener(session, on_session_change, controls);
    return controls;
}

void pmon_controls_free(PmonControls *controls)
{
    pmon_session_remove_listener(controls->session, on_session_change, controls);
    pmon_session_close(controls->session);
    g_clear_pointer(&controls->watched, pmon_watched_free);
    pmon_cores_free(controls->cores);
    pmon_permission_free(controls->permission);
    pmon_computer_free(controls->computer);
    pmon_graph_events_clear(&controls->events);
    for (guint i = 0; i < N_VIEWS; i++)
        g_free(controls->map_specs[i]);
    g_free(controls->settings_dir);
    g_free(controls);
}

PmonComputer *pmon_controls_computer(const PmonControls *controls)
{
    return controls->computer;
}

PmonCores *pmon_controls_cores(const PmonControls *controls)
{
    return controls->cores;
}

PmonPermission *pmon_controls_permission(const PmonControls *controls)
{
    return controls->permission;
}

const PmonWatched *pmon_controls_watched(const PmonControls *controls)
{
    return controls->watched;
}

gboolean pmon_controls_override(PmonControls *controls, char *const *specs, guint interval_ms,
                                GError **error)
{
    controls->interval_ms = interval_ms;
    if (!specs)
        return TRUE;
    if (g_strv_length((char **)specs) > PMON_GRAPHS)
        return pmon_fail_usage(error, _("The window has four graphs: give -e at most four times."));
    PmonRequest request = {
        .specs = (const char **)specs,
        .target = {.kind = PMON_TARGET_CPUS, .cpus = controls->computer->online},
    };
    g_autoptr(PmonSchema) schema = pmon_computer_preview(controls->computer, &request);
    for (guint i = 0; specs[i]; i++) {
        PmonVerdict verdict = schema->columns[i].verdict;
        if (verdict.status == PMON_STATUS_INVALID)
            return pmon_fail_usage(error, "%.80s: %s", specs[i], pmon_reason_text(verdict.reason));
        controls->events.one_run[i] = g_strdup(specs[i]);
    }
    return TRUE;
}

/* With the heat map of threads, which comes after it. Neither may be shown. */
static void drop_tree(PmonControls *controls)
{
    pmon_session_drop_feeds_from(controls->session, PMON_VIEW_BOTTLENECK);
    controls->topdown = NULL;
}

/* Other CPUs' counts do not belong on the same line, nor their samples in one ranking. */
static void renew_graphs(PmonControls *controls)
{
    const PmonWatched *watched = controls->watched;
    g_autofree char *description = pmon_watched_describe(watched);
    pmon_computer_avoid(controls->computer, watched->cpus);
    pmon_session_set_name(controls->session, watched->name);
    pmon_session_set_feed(controls->session, PMON_VIEW_GRAPHS,
                          pmon_computer_new_feed(controls->computer), watched->label, description);
    drop_tree(controls);
    controls->lends_counters = FALSE;
    update_requests(controls);
}

/* Takes @watched. */
static void watch(PmonControls *controls, PmonWatched *watched)
{
    begin_change(controls);
    if (controls->watched)
        pmon_graph_events_clear(&controls->events);
    if (controls->watched || !controls->interval_ms)
        controls->interval_ms = pmon_settings_interval(watched->settings);
    if (!watched->core)
        pmon_cores_release(controls->cores);
    g_clear_pointer(&controls->watched, pmon_watched_free);
    controls->watched = watched;
    controls->is_paused = FALSE;
    renew_graphs(controls);
    finish_change(controls, reconsider_events(controls));
}

/* Takes @watched, which is NULL to go on with the same. */
static void show_graphs_of(PmonControls *controls, PmonWatched *watched)
{
    pmon_session_begin(controls->session);
    if (pmon_controls_view(controls) != PMON_VIEW_GRAPHS)
        pmon_session_show(controls->session, PMON_VIEW_GRAPHS);
    if (watched)
        watch(controls, watched);
    pmon_session_commit(controls->session);
}

gboolean pmon_controls_watch_core(PmonControls *controls, int index, GError **error)
{
    const PmonCore *core = pmon_cores_claim(controls->cores, index, error);
    gboolean is_same = controls->watched && controls->watched->core == core;
    if (core)
        show_graphs_of(
            controls,
            is_same ? NULL : pmon_watched_core(controls->computer, core, controls->settings_dir));
    return core != NULL;
}

void pmon_controls_watch_machine(PmonControls *controls)
{
    gboolean is_same = controls->watched && pmon_watched_is_machine(controls->watched);
    show_graphs_of(controls,
                   is_same ? NULL
                           : pmon_watched_machine(controls->computer, controls->settings_dir));
}

gboolean pmon_controls_watch_cgroup(PmonControls *controls, const char *name, GError **error)
{
    const char *cgroup = controls->computer->ops->find_cgroup(controls->computer, name, error);
    if (cgroup)
        show_graphs_of(controls, pmon_watched_cgroup(controls->computer, cgroup));
    return cgroup != NULL;
}

static void on_program_end(gpointer data)
{
    PmonControls *controls = data;
    pmon_session_begin(controls->session);
    for (guint rank = 0; pmon_session_channel(controls->session, rank); rank++) {
        if (rank != PMON_VIEW_CPUS)
            pmon_channel_end(pmon_session_channel(controls->session, rank));
    }
    pmon_followed_wait(controls->watched->program);
    pmon_session_announce(controls->session, PMON_SESSION_STATE);
    pmon_session_commit(controls->session);
}

gboolean pmon_controls_watch_program(PmonControls *controls, const PmonProgramChoice *choice,
                                     GError **error)
{
    PmonFollowed *program = controls->computer->ops->follow(controls->computer, choice, error);
    if (!program)
        return FALSE;
    program->on_end = on_program_end;
    program->data = controls;
    show_graphs_of(controls, pmon_watched_program(controls->computer, program));
    if (program->left_out)
        pmon_session_tell(controls->session, g_strdup(program->left_out), FALSE);
    gboolean runs = pmon_followed_release(program, error);
    /* What is opened from now on must not wait for an exec. */
    update_requests(controls);
    return runs;
}

int pmon_controls_exit_status(const PmonControls *controls)
{
    return has_ended(controls) ? pmon_followed_wait(controls->watched->program) : 0;
}

gboolean pmon_controls_has_threads(const PmonControls *controls)
{
    return controls->watched->program &&
           (!has_ended(controls) || pmon_session_channel(controls->session, PMON_VIEW_THREADS));
}

gboolean pmon_controls_has_bottleneck(const PmonControls *controls)
{
    return !has_ended(controls) || (controls->topdown && pmon_topdown_feed_tree(controls->topdown));
}

const PmonTree *pmon_controls_tree(const PmonControls *controls)
{
    return pmon_controls_view(controls) == PMON_VIEW_BOTTLENECK
               ? pmon_topdown_feed_tree(controls->topdown)
               : NULL;
}

void pmon_controls_pin(PmonControls *controls, int node)
{
    if (controls->topdown)
        pmon_topdown_feed_pin(controls->topdown, node);
}

int pmon_controls_pinned(const PmonControls *controls)
{
    return controls->topdown ? pmon_topdown_feed_pinned(controls->topdown) : PMON_NO_NODE;
}

void pmon_controls_lend_counters(PmonControls *controls)
{
    if (controls->lends_counters || has_ended(controls))
        return;
    if (pmon_channel_is_recording(graphs_of(controls)) ||
        pmon_trigger_settings(pmon_session_trigger(controls->session))) {
        pmon_session_tell(controls->session,
                          g_strdup(_("The graphs keep their counters while they are recorded or "
                                     "catch, so the Bottleneck view has fewer.")),
                          FALSE);
        return;
    }
    begin_change(controls);
    controls->lends_counters = TRUE;
    finish_change(controls, NULL);
}

static void add_tree(PmonControls *controls)
{
    PmonTopdownOptions options = {.on_shortage = (GSourceOnceFunc)pmon_controls_lend_counters,
                                  .data = controls};
    g_autofree char *label = g_strconcat(controls->watched->label, "_topdown", NULL);
    controls->topdown = pmon_topdown_feed_new(pmon_computer_new_feed(controls->computer), &options);
    pmon_session_set_feed(controls->session, PMON_VIEW_BOTTLENECK, controls->topdown, label,
                          _("bottleneck"));
}

static void add_channel(PmonControls *controls, PmonViewKind view)
{
    if (pmon_session_channel(controls->session, view))
        return;
    if (view == PMON_VIEW_BOTTLENECK) {
        add_tree(controls);
        return;
    }
    g_autofree char *label = view == PMON_VIEW_CPUS
                                 ? pmon_label_on(controls->computer, "percpu")
                                 : g_strconcat(controls->watched->label, "_threads", NULL);
    pmon_session_set_feed(controls->session, view, pmon_computer_new_feed(controls->computer),
                          label, view == PMON_VIEW_CPUS ? _("all CPUs") : _("each thread"));
}

void pmon_controls_show(PmonControls *controls, PmonViewKind view)
{
    if ((view == PMON_VIEW_THREADS && !pmon_controls_has_threads(controls)) ||
        (view == PMON_VIEW_BOTTLENECK && !pmon_controls_has_bottleneck(controls)))
        return;
    pmon_session_begin(controls->session);
    for (PmonViewKind map = PMON_VIEW_CPUS; map <= view; map++)
        add_channel(controls, map);
    /* A map that has never run would have nothing to show. */
    const PmonDataset *dataset =
        pmon_channel_dataset(pmon_session_channel(controls->session, view));
    if (view != PMON_VIEW_GRAPHS && controls->is_paused &&
        pmon_history_is_empty(pmon_dataset_history(dataset)))
        pmon_controls_set_paused(controls, FALSE);
    update_requests(controls);
    pmon_session_show(controls->session, view);
    pmon_session_commit(controls->session);
}

PmonViewKind pmon_controls_view(const PmonControls *controls)
{
    PmonViewKind view = PMON_VIEW_THREADS;
    const PmonChannel *shown = pmon_session_shown(controls->session);
    while (view != PMON_VIEW_GRAPHS &&
           (!shown || pmon_session_channel(controls->session, view) != shown))
        view--;
    return view;
}

void pmon_controls_set_event(PmonControls *controls, guint column, const char *spec)
{
    g_autofree char *chosen = g_strdup(spec);
    PmonChannel *shown = pmon_session_shown(controls->session);
    PmonViewKind view = pmon_controls_view(controls);
    if (view == PMON_VIEW_BOTTLENECK)
        return;
    /* It would erase what can never be counted again. */
    if (is_over(shown)) {
        pmon_session_tell(controls->session,
                          g_strdup(_("The program has ended, so its graphs stay as they are.")),
                          FALSE);
        return;
    }
    /* What is replaced is the likeliest next choice. */
    pmon_settings_add_recent(
        controls->watched->settings,
        pmon_dataset_schema(pmon_channel_dataset(shown))->columns[column].spec);
    if (view == PMON_VIEW_GRAPHS) {
        const char *specs[PMON_GRAPHS] = {NULL};
        specs[column] = chosen;
        pmon_controls_set_events(controls, specs);
        return;
    }
    /* It comes last, so the graphs need not be touched. */
    pmon_session_begin(controls->session);
    pmon_channel_stop(shown);
    g_free(controls->map_specs[view]);
    controls->map_specs[view] = g_steal_pointer(&chosen);
    finish_change(controls, NULL);
}

void pmon_controls_set_events(PmonControls *controls, const char *const specs[PMON_GRAPHS])
{
    begin_change(controls);
    pmon_graph_events_choose(&controls->events, controls->watched->settings, specs);
    finish_change(controls, NULL);
}

void pmon_controls_set_preset(PmonControls *controls, const char *name)
{
    begin_change(controls);
    finish_change(controls,
                  pmon_graph_events_choose_preset(&controls->events, controls->watched->settings,
                                                  pmon_channel_offer(graphs_of(controls)), name));
}

static void finish_saved_change(PmonControls *controls)
{
    pmon_settings_save(controls->watched->settings);
    finish_change(controls, NULL);
}

void pmon_controls_set_sibling(PmonControls *controls, int sibling)
{
    int before = pmon_watched_sibling(controls->watched);
    PmonViewKind view = pmon_controls_view(controls);
    pmon_session_begin(controls->session);
    if (view == PMON_VIEW_BOTTLENECK)
        pmon_session_show(controls->session, PMON_VIEW_GRAPHS);
    begin_change(controls);
    pmon_watched_set_sibling(controls->watched, sibling);
    if (pmon_watched_sibling(controls->watched) != before)
        renew_graphs(controls);
    finish_saved_change(controls);
    if (view == PMON_VIEW_BOTTLENECK)
        pmon_controls_show(controls, view);
    pmon_session_commit(controls->session);
}

void pmon_controls_set_interval(PmonControls *controls, guint interval_ms)
{
    begin_change(controls);
    controls->interval_ms = CLAMP(interval_ms, PMON_MIN_INTERVAL_MS, PMON_MAX_INTERVAL_MS);
    pmon_settings_set_interval(controls->watched->settings, controls->interval_ms);
    finish_saved_change(controls);
}

guint pmon_controls_interval(const PmonControls *controls)
{
    return controls->interval_ms;
}

void pmon_controls_set_share(PmonControls *controls, gboolean share)
{
    begin_change(controls);
    pmon_settings_set_share(controls->watched->settings, share);
    finish_saved_change(controls);
}

void pmon_controls_set_paused(PmonControls *controls, gboolean paused)
{
    begin_change(controls);
    controls->is_paused = paused;
    finish_change(controls, NULL);
}

gboolean pmon_controls_is_paused(const PmonControls *controls)
{
    return controls->is_paused;
}

void pmon_controls_set_unseen(PmonControls *controls, gboolean unseen)
{
    /* Opening counters anew would leave a hole in a recording, a ranking or a program's family,
     * and a trigger would miss what is shorter than a second. */
    gboolean dozes = unseen && !controls->watched->program && controls->interval_ms < DOZE_MS &&
                     !pmon_session_is_recording(controls->session) &&
                     !pmon_session_is_sampling(controls->session) &&
                     !pmon_trigger_settings(pmon_session_trigger(controls->session));
    if (dozes == controls->is_dozing)
        return;
    begin_change(controls);
    controls->is_dozing = dozes;
    finish_change(controls, NULL);
}

gboolean pmon_controls_save_preset(PmonControls *controls, const char *name, GError **error)
{
    g_auto(GStrv) specs = pmon_graph_events_specs(&controls->events, controls->watched->settings);
    return controls->computer->ops->save_preset(controls->computer, name, (const char **)specs,
                                                error);
}

void pmon_controls_remove_preset(PmonControls *controls, const char *name)
{
    GError *error = NULL;
    controls->computer->ops->save_preset(controls->computer, name, NULL, &error);
    pmon_session_tell_error(controls->session, error);
}

gboolean pmon_controls_import_list(PmonControls *controls, const char *path)
{
    GError *error = NULL;
    g_autofree char *folder =
        controls->computer->ops->import_list(controls->computer, path, &error);
    if (!folder) {
        pmon_session_tell_error(controls->session, error);
        return FALSE;
    }
    if (controls->topdown)
        pmon_topdown_feed_forget_tree(controls->topdown);
    pmon_session_tell(controls->session,
                      g_strdup_printf(_("The list is imported, and kept in %s"), folder), FALSE);
    return TRUE;
}

void pmon_controls_preload_lists(PmonControls *controls)
{
    if (controls->computer->context)
        pmon_catalog_preload_lists(controls->computer->context->catalog);
    pmon_controls_tell_problems(controls);
}
