#include "ui/session.h"

#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>

#include "host/placement.h"
#include "model/error.h"
#include "recording/reader.h"

#define MIN_FRAME_MS 34
#define DOZE_MS 1000

void pmon_session_notify(PmonSession *session, PmonSessionChange change)
{
    if (session->listener)
        session->listener(change, session->listener_data);
}

void pmon_notice_free(PmonNotice *notice)
{
    g_free(notice->text);
    g_free(notice->recording);
    g_free(notice);
}

void pmon_session_tell(PmonSession *session, char *text, gboolean is_error, const char *recording)
{
    PmonNotice notice = {g_utf8_make_valid(text, -1), g_strdup(recording), is_error};
    if (is_error)
        fprintf(stderr, "perfmonitor: %s\n", text);
    g_free(text);
    g_queue_push_tail(&session->notices, g_memdup2(&notice, sizeof notice));
    pmon_session_notify(session, PMON_SESSION_STATE);
}

void pmon_session_tell_problems(PmonSession *session)
{
    for (char *problem; (problem = pmon_catalog_take_problem(session->catalog));)
        pmon_session_tell(session, problem, TRUE, NULL);
    for (char *problem; (problem = pmon_settings_take_problem(session->settings));)
        pmon_session_tell(session, problem, TRUE, NULL);
}

PmonTarget pmon_session_target(const PmonSession *session)
{
    return session->program ? pmon_program_target(session->program)
                            : (PmonTarget){PMON_TARGET_CPUS, session->cpus};
}

const PmonCoreType *pmon_session_core_type(const PmonSession *session)
{
    return session->core ? session->core->type : session->machine->types->pdata[0];
}

int pmon_session_unit(const PmonSession *session)
{
    int unit = pmon_settings_sibling(session->settings);
    return session->core && session->core->cpus->len > 1 && unit < (int)session->core->cpus->len
               ? unit
               : PMON_ALL_SIBLINGS;
}

guint pmon_session_latency(guint interval_ms)
{
    return (MIN_FRAME_MS + interval_ms - 1) / interval_ms * interval_ms;
}

static void set_column(PmonGraphState *graph, const PmonColumn *column)
{
    pmon_column_clear(&graph->column);
    pmon_column_copy(&graph->column, column);
    graph->revision++;
}

static void on_frame(const PmonFrame *frame, gpointer data)
{
    PmonSession *session = data;
    /* The sliver that a change cuts off would draw one event as a towering rate. */
    gboolean is_sliver =
        frame->end_ns - frame->start_ns < session->interval_ms * PMON_NS_PER_MS / 4;
    if (session->is_closing_monitor && is_sliver && !session->has_ended)
        return;
    pmon_history_append(session->history, frame);
    if (session->recorder)
        pmon_sink_frame(pmon_recorder_sink(session->recorder), frame);
    const PmonColumn *columns = pmon_monitor_plan(session->monitor)->columns;
    for (guint i = 0; i < PMON_GRAPHS; i++) {
        PmonGraphState *graph = &session->graphs[i];
        graph->latest = frame->cells[i];
        /* A published counter's unit is known only while its program runs. */
        if (!isnan(graph->latest.value) && g_strcmp0(graph->column.unit, columns[i].unit))
            set_column(graph, &columns[i]);
    }
    session->has_new_rows = TRUE;
}

/* At a long interval, a graph should not wait for the next frame to turn grey or live. */
static gboolean follow_verdicts(PmonSession *session)
{
    gboolean changed = FALSE;
    for (guint i = 0; i < PMON_GRAPHS; i++) {
        PmonVerdict verdict = pmon_plan_verdict(pmon_monitor_plan(session->monitor), i);
        PmonGraphState *graph = &session->graphs[i];
        if (verdict.reason == graph->plan_reason)
            continue;
        graph->plan_reason = verdict.reason;
        graph->latest =
            verdict.reason ? pmon_cell_absent(verdict) : pmon_cell_gap(PMON_REASON_STARTING);
        changed = TRUE;
    }
    return changed;
}

static void after_poll(gpointer data)
{
    PmonSession *session = data;
    if (session->profiler)
        pmon_profiler_take(session->profiler, pmon_samples_sink(session->samples));
    pmon_session_tend_recording(session, FALSE);
    if (follow_verdicts(session))
        pmon_session_notify(session, PMON_SESSION_STATE);
    else if (session->has_new_rows)
        pmon_session_notify(session, PMON_SESSION_FRAMES);
    session->has_new_rows = FALSE;
}

static void stop_counting(PmonSession *session)
{
    if (session->profiler)
        pmon_profiler_pause(session->profiler);
    if (!session->monitor)
        return;
    pmon_monitor_poll(session->monitor);
    session->is_closing_monitor = TRUE;
    pmon_monitor_finish(session->monitor);
    session->is_closing_monitor = FALSE;
    g_clear_pointer(&session->monitor, pmon_monitor_free);
}

static char *spec_of(const PmonSession *session, guint graph)
{
    if (session->graphs[graph].one_run)
        return g_strdup(session->graphs[graph].one_run);
    char *saved = pmon_settings_event(session->settings, graph);
    return saved ? saved : g_strdup(session->automatic[graph]);
}

/* Returns a bit for each graph that shows something else now. */
static guint adopt_columns(PmonSession *session, const PmonPlan *plan)
{
    guint changed = 0;
    for (guint i = 0; i < PMON_GRAPHS; i++) {
        PmonGraphState *graph = &session->graphs[i];
        const PmonColumn *column = &plan->columns[i];
        gboolean is_same = g_strcmp0(graph->column.spec, column->spec) == 0;
        /* Nothing is open, so whether it will be narrowed is not known. */
        if (is_same && !session->monitor)
            continue;
        if (!is_same || graph->column.user_only != column->user_only ||
            graph->column.core_types != column->core_types) {
            pmon_history_clear_column(session->history, i);
            set_column(graph, column);
            changed |= 1 << i;
        }
        graph->column.takes_turns |= column->takes_turns;
        g_free(graph->codes);
        graph->codes = pmon_measure_format_codes(pmon_plan_measure(plan, i));
        graph->history_column = i;
        graph->plan_reason = NULL;
        graph->latest = pmon_cell_gap(PMON_REASON_STARTING);
    }
    return changed;
}

static void choose_cpus(PmonSession *session)
{
    g_clear_pointer(&session->cpus, g_array_unref);
    int unit = pmon_session_unit(session);
    if (session->core && unit == PMON_ALL_SIBLINGS) {
        session->cpus = g_array_ref(session->core->cpus);
    } else if (session->core) {
        session->cpus = pmon_cpus_new();
        pmon_cpus_add(session->cpus, pmon_cpus_at(session->core->cpus, unit));
    }
    pmon_placement_avoid(session->machine, session->cpus);
}

static void choose_events(PmonSession *session, const char *const specs[PMON_GRAPHS])
{
    for (guint i = 0; i < PMON_GRAPHS; i++) {
        if (!specs[i])
            continue;
        g_clear_pointer(&session->graphs[i].one_run, g_free);
        pmon_settings_set_event(session->settings, i, *specs[i] ? specs[i] : NULL);
    }
    pmon_settings_save(session->settings);
}

/* With the graphs' own counters released, so that the kernel can tell what fits. */
static void fit_preset(PmonSession *session)
{
    g_autoptr(GPtrArray) presets = pmon_presets_load(session->catalog);
    for (guint i = 0; i < presets->len; i++) {
        const PmonPreset *preset = presets->pdata[i];
        if (preset->is_users || !g_str_equal(preset->name, session->preset))
            continue;
        PmonTarget target = pmon_session_target(session);
        g_auto(PmonPresetFit) fit = pmon_probe_preset(
            session->catalog, &target, preset,
            pmon_settings_share(session->settings) ? PMON_FIT_SHARED : PMON_FIT_PINNED);
        choose_events(session, (const char **)fit.specs);
        if (fit.shortage)
            pmon_session_tell(session, g_strdup(fit.shortage), FALSE, NULL);
    }
}

void pmon_session_apply(PmonSession *session, gboolean reconsider)
{
    stop_counting(session);
    choose_cpus(session);
    PmonTarget target = pmon_session_target(session);
    if (reconsider) {
        g_clear_pointer(&session->prober, pmon_prober_free);
        session->prober = pmon_prober_new(session->catalog, &target);
    }
    /* Better defaults are not worth ending a recording for. */
    if (reconsider && !session->recorder) {
        g_strfreev(session->automatic);
        session->automatic = pmon_probe_first_run(session->catalog, &target, NULL);
    }
    if (reconsider && !session->recorder && session->preset)
        fit_preset(session);
    g_auto(GStrv) specs = g_new0(char *, PMON_GRAPHS + 1);
    for (guint i = 0; i < PMON_GRAPHS; i++)
        specs[i] = spec_of(session, i);
    PmonRequest request = {
        .specs = (const char **)specs,
        .target = target,
        .share = pmon_settings_share(session->settings),
        .interval_ms = session->interval_ms,
        .latency_ms = session->is_dozing ? DOZE_MS : pmon_session_latency(session->interval_ms),
        .os_interval_ms = session->is_dozing ? DOZE_MS : 0,
    };
    if (session->is_paused || session->has_ended) {
        g_autoptr(PmonPlan) plan = pmon_plan_new(session->catalog, &request);
        session->stale_samples |= adopt_columns(session, plan);
    } else {
        session->monitor = pmon_monitor_new(session->catalog, &request, on_frame, session);
        pmon_monitor_attach(session->monitor, after_poll);
        session->stale_samples |= adopt_columns(session, pmon_monitor_plan(session->monitor));
        follow_verdicts(session);
        pmon_session_resume_sampling(session, session->sampled >= 0 &&
                                                  session->stale_samples >> session->sampled & 1);
    }
    pmon_session_tend_recording(session, TRUE);
    pmon_session_tell_problems(session);
    pmon_session_notify(session, PMON_SESSION_STATE);
}

static void save_and_apply(PmonSession *session)
{
    pmon_settings_save(session->settings);
    pmon_session_apply(session, FALSE);
}

void pmon_session_set_events(PmonSession *session, const char *const specs[PMON_GRAPHS])
{
    g_clear_pointer(&session->preset, g_free);
    choose_events(session, specs);
    pmon_session_apply(session, FALSE);
}

void pmon_session_set_preset(PmonSession *session, const char *name)
{
    stop_counting(session);
    g_free(session->preset);
    session->preset = g_strdup(name);
    fit_preset(session);
    pmon_session_apply(session, FALSE);
}

/* Other CPUs' counts do not belong on the same line, nor their samples in one ranking. */
static void start_afresh(PmonSession *session)
{
    stop_counting(session);
    pmon_session_set_recording(session, FALSE);
    g_clear_pointer(&session->profiler, pmon_profiler_free);
    g_clear_pointer(&session->history, pmon_history_free);
    session->history = pmon_history_new(PMON_GRAPHS, TRUE);
    /* The same spec may be described otherwise there, so every graph counts as changed. */
    for (guint i = 0; i < PMON_GRAPHS; i++)
        g_clear_pointer(&session->graphs[i].column.spec, g_free);
}

void pmon_session_set_unit(PmonSession *session, int unit)
{
    gboolean differs = unit != pmon_session_unit(session);
    if (differs)
        start_afresh(session);
    pmon_settings_set_sibling(session->settings, unit);
    save_and_apply(session);
    if (differs)
        pmon_session_notify(session, PMON_SESSION_RESTART);
}

void pmon_session_set_interval(PmonSession *session, guint interval_ms)
{
    stop_counting(session);
    session->interval_ms = interval_ms;
    pmon_settings_set_interval(session->settings, interval_ms);
    save_and_apply(session);
}

void pmon_session_set_share(PmonSession *session, gboolean share)
{
    pmon_settings_set_share(session->settings, share);
    save_and_apply(session);
}

void pmon_session_set_paused(PmonSession *session, gboolean paused)
{
    session->is_paused = paused;
    pmon_session_apply(session, FALSE);
}

void pmon_session_set_unseen(PmonSession *session, gboolean unseen)
{
    /* Opening the counters anew would leave a hole in a recording, a ranking or a program's family.
     */
    gboolean dozes = unseen && session->core && !session->recorder && !session->profiler &&
                     session->interval_ms < DOZE_MS;
    if (dozes != session->is_dozing) {
        session->is_dozing = dozes;
        pmon_session_apply(session, FALSE);
    }
}

/* Takes @settings. What the command line asked for holds for the first subject only. */
static void change_subject(PmonSession *session, const PmonCore *core, PmonProgram *program,
                           PmonSettings *settings)
{
    gboolean is_first = !session->core && !session->program;
    start_afresh(session);
    g_clear_handle_id(&session->program_watch, g_source_remove);
    g_clear_pointer(&session->program, pmon_program_free);
    pmon_settings_free(session->settings);
    session->settings = settings;
    g_clear_pointer(&session->preset, g_free);
    session->core = core;
    session->program = program;
    session->has_ended = session->is_paused = FALSE;
    session->n_graphs = PMON_GRAPHS;
    if (!is_first || !session->interval_ms)
        session->interval_ms = pmon_settings_interval(settings);
    for (guint i = 0; !is_first && i < PMON_GRAPHS; i++)
        g_clear_pointer(&session->graphs[i].one_run, g_free);
    pmon_session_apply(session, TRUE);
    pmon_session_notify(session, PMON_SESSION_RESTART);
}

gboolean pmon_session_watch_core(PmonSession *session, int index, GError **error)
{
    const GPtrArray *cores = session->machine->cores;
    if (index >= 0 && !pmon_machine_core(session->machine, index, error))
        return FALSE;
    if (!session->claims && !(session->claims = pmon_claims_open(error)))
        return FALSE;
    guint core = MAX(index, 0), last = index < 0 ? cores->len - 1 : core;
    while (core <= last && !pmon_claims_take(session->claims, core))
        core++;
    if (core > last && index >= 0)
        return pmon_fail(error, _("CPU %d has a PerfMonitor window already."), index);
    if (core > last)
        return pmon_fail(
            error,
            _("Every core has a PerfMonitor window already. Use one of those, or close one."));
    if (cores->pdata[core] != session->core)
        change_subject(session, cores->pdata[core], NULL,
                       pmon_settings_load(session->paths.settings_dir, core));
    return TRUE;
}

static gboolean on_program_end(int fd, GIOCondition condition, gpointer data)
{
    PmonSession *session = data;
    session->program_watch = 0;
    session->has_ended = TRUE;
    stop_counting(session);
    pmon_program_wait(session->program);
    pmon_session_set_recording(session, FALSE);
    pmon_session_notify(session, PMON_SESSION_STATE);
    return G_SOURCE_REMOVE;
}

gboolean pmon_session_watch_program(PmonSession *session, PmonProgram *program, GError **error)
{
    if (session->claims)
        pmon_claims_release(session->claims);
    change_subject(session, NULL, program, pmon_settings_new_unsaved());
    session->program_watch =
        g_unix_fd_add(pmon_program_fd(program), G_IO_IN, on_program_end, session);
    return pmon_program_release(program, error);
}

void pmon_session_show_column(PmonSession *session, guint graph, guint column)
{
    PmonGraphState *state = &session->graphs[graph];
    set_column(state, &session->file->columns[column]);
    state->history_column = column;
    state->latest = pmon_cell_gap(PMON_REASON_NOT_WATCHED);
    pmon_session_notify(session, PMON_SESSION_STATE);
}

static PmonRecording *flatten(PmonDataset *dataset, guint64 n_rows)
{
    const PmonSchema *schema = pmon_dataset_schema(dataset);
    guint count = schema->n_entities * schema->n_columns;
    PmonRecording *file = g_new(PmonRecording, 1);
    *file =
        (PmonRecording){dataset, g_new(PmonColumn, count), count, n_rows, schema->has_wall_time};
    for (guint i = 0; i < count; i++) {
        PmonColumn column = schema->columns[i % schema->n_columns];
        int cpu = schema->entities[i / schema->n_columns].id;
        g_autofree char *name = g_strdup_printf("%s (cpu %d)", column.name, cpu);
        if (pmon_schema_is_split(schema))
            column.name = column.title = name;
        pmon_column_copy(&file->columns[i], &column);
    }
    return file;
}

static void file_free(PmonRecording *file)
{
    for (guint i = 0; i < file->n_columns; i++)
        pmon_column_clear(&file->columns[i]);
    pmon_dataset_free(file->dataset);
    g_free(file->columns);
    g_free(file);
}

gboolean pmon_session_open_file(PmonSession *session, const char *path, GError **error)
{
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(FALSE);
    g_autoptr(PmonReader) reader = pmon_reader_new(path, pmon_dataset_sink(dataset));
    if (!pmon_reader_read_all(reader, error))
        return FALSE;
    session->history = (PmonHistory *)pmon_dataset_history(dataset);
    session->file = flatten(g_steal_pointer(&dataset), pmon_reader_n_rows(reader));
    session->file_name = g_filename_display_basename(path);
    session->n_graphs = MIN(session->file->n_columns, PMON_GRAPHS);
    for (guint i = 0; i < session->n_graphs; i++)
        pmon_session_show_column(session, i, i);
    char *warnings = pmon_reader_take_warnings(reader);
    if (warnings)
        pmon_session_tell(session, warnings, FALSE, NULL);
    return TRUE;
}

gboolean pmon_session_preset(PmonSession *session, char *const *specs, guint interval_ms,
                             GError **error)
{
    session->interval_ms = interval_ms;
    if (specs && g_strv_length((char **)specs) > PMON_GRAPHS)
        return pmon_fail_usage(error, _("The window has four graphs: give -e at most four times."));
    PmonTarget everywhere = {PMON_TARGET_CPUS, session->machine->online};
    g_autoptr(PmonPlan) plan =
        specs ? pmon_plan_new(session->catalog, &(PmonRequest){(const char **)specs, everywhere})
              : NULL;
    for (guint i = 0; specs && specs[i]; i++) {
        PmonVerdict verdict = pmon_plan_verdict(plan, i);
        if (verdict.status == PMON_STATUS_INVALID)
            return pmon_fail_usage(error, "%.80s: %s", specs[i], pmon_reason_text(verdict.reason));
        session->graphs[i].one_run = g_strdup(specs[i]);
    }
    return TRUE;
}

PmonSession *pmon_session_new(const PmonSessionPaths *paths, GError **error)
{
    g_autoptr(PmonSession) session = g_new(PmonSession, 1);
    *session = (PmonSession){
        .paths = *paths,
        .host = pmon_host_new(paths->sysroot, NULL),
        .settings = pmon_settings_new_unsaved(),
        .sampled = PMON_SAMPLE_NOTHING,
        .samples = pmon_samples_new(),
        .unlocks = g_ptr_array_new_with_free_func((GDestroyNotify)pmon_unlock_free),
        .lifetime = g_cancellable_new(),
    };
    session->machine = pmon_machine_read(session->host, error);
    if (!session->machine)
        return NULL;
    session->catalog = pmon_catalog_new(session->machine, NULL);
    for (char **list = paths->event_lists; list && *list; list++) {
        if (!pmon_catalog_add_list(session->catalog, *list, error))
            return NULL;
    }
    return g_steal_pointer(&session);
}

void pmon_session_free(PmonSession *session)
{
    session->listener = NULL;
    g_cancellable_cancel(session->lifetime);
    g_object_unref(session->lifetime);
    stop_counting(session);
    pmon_session_set_recording(session, FALSE);
    g_clear_pointer(&session->profiler, pmon_profiler_free);
    g_clear_pointer(&session->prober, pmon_prober_free);
    g_clear_handle_id(&session->program_watch, g_source_remove);
    g_clear_pointer(&session->program, pmon_program_free);
    if (session->file)
        file_free(session->file);
    else
        g_clear_pointer(&session->history, pmon_history_free);
    for (guint i = 0; i < PMON_GRAPHS; i++) {
        pmon_column_clear(&session->graphs[i].column);
        g_free(session->graphs[i].codes);
        g_free(session->graphs[i].one_run);
    }
    g_queue_clear_full(&session->notices, (GDestroyNotify)pmon_notice_free);
    g_clear_pointer(&session->cpus, g_array_unref);
    g_clear_pointer(&session->claims, pmon_claims_free);
    g_clear_pointer(&session->catalog, pmon_catalog_free);
    g_clear_pointer(&session->machine, pmon_machine_free);
    g_ptr_array_unref(session->unlocks);
    pmon_settings_free(session->settings);
    pmon_host_free(session->host);
    g_strfreev(session->automatic);
    g_free(session->preset);
    pmon_samples_free(session->samples);
    g_free(session->file_name);
    g_free(session);
}
