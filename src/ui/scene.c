#include "ui/scene.h"

#include <glib/gi18n-lib.h>

#include "catalog/metric_tree.h"

/* Figures that change much faster cannot be read, and each change takes one of GTK's frames. */
#define FIGURES_PERIOD_US (650 * G_TIME_SPAN_MILLISECOND)
/* For when no later row comes to bring them along. */
#define FIGURES_OVERDUE_MS 900

#define DIAGNOSED_NS PMON_NS_PER_S

enum { ROWS, MOVED, CHANGED, RESTARTED, N_SIGNALS };
static guint signals[N_SIGNALS];

struct _PmonScene {
    GObject parent;
    PmonSession *session;
    PmonControls *controls;
    char *const *options;
    PmonTimeline timeline;
    gint64 selected_ns[2]; /* as the views last heard; equal for none */
    gint64 figures_us;
    guint figures_timer;
    PmonTree *recorded_tree; /* while a recording is shown as one */
    int recorded_pin;
    PmonBaseline *baseline;
    gboolean is_unseen, is_closed, shows_what_ran;
    gboolean hides_what_ran; /* until the comparison ends */
};

G_DEFINE_FINAL_TYPE(PmonScene, pmon_scene, G_TYPE_OBJECT)

/* The figures are about to be brought up to date. */
static void note_figures(PmonScene *self)
{
    self->figures_us = g_get_monotonic_time();
    g_clear_handle_id(&self->figures_timer, g_source_remove);
}

/* A run that took longer is seen to its end. */
static void follow_dataset(PmonScene *self)
{
    const PmonDataset *dataset = pmon_scene_dataset(self);
    const PmonBaseline *baseline = self->baseline;
    PmonTimeline *timeline = &self->timeline;
    if (!baseline || baseline->kind != PMON_BASELINE_RUN ||
        pmon_dataset_flow(dataset) == PMON_FLOW_RUNNING) {
        timeline->reach_ns[0] = timeline->reach_ns[1] = 0;
    } else if (!timeline->is_dragging) {
        const PmonHistory *history = pmon_dataset_history(baseline->dataset);
        gint64 offset_ns = pmon_baseline_offset(baseline, timeline, dataset);
        timeline->reach_ns[0] = pmon_history_first_ns(history) + offset_ns;
        timeline->reach_ns[1] = pmon_history_last_ns(history) + offset_ns;
    }
    pmon_timeline_follow(timeline, dataset);
}

void pmon_scene_moved(PmonScene *self)
{
    if (self->is_closed)
        return;
    note_figures(self);
    follow_dataset(self);
    if (!pmon_scene_selection(self, &self->selected_ns[0], &self->selected_ns[1]))
        self->selected_ns[0] = self->selected_ns[1] = 0;
    g_signal_emit(self, signals[MOVED], 0);
}

static void on_figures_overdue(gpointer self)
{
    note_figures(self);
    g_signal_emit(self, signals[ROWS], 0, TRUE);
}

/* As when the selected rows are dropped, or come only now. */
static gboolean selects_other_rows(PmonScene *self)
{
    gint64 now_ns[2];
    if (!pmon_scene_selection(self, &now_ns[0], &now_ns[1]))
        now_ns[0] = now_ns[1] = 0;
    return now_ns[0] != self->selected_ns[0] || now_ns[1] != self->selected_ns[1];
}

static void show_rows(PmonScene *self)
{
    if (selects_other_rows(self)) {
        pmon_scene_moved(self);
        return;
    }
    gboolean with_figures = g_get_monotonic_time() - self->figures_us >= FIGURES_PERIOD_US;
    if (with_figures)
        note_figures(self);
    else if (!self->figures_timer)
        self->figures_timer = g_timeout_add_once(FIGURES_OVERDUE_MS, on_figures_overdue, self);
    follow_dataset(self);
    g_signal_emit(self, signals[ROWS], 0, with_figures);
}

static void on_session_change(PmonSessionChange change, gpointer data)
{
    PmonScene *self = data;
    if (change == PMON_SESSION_ROWS) {
        if (!self->is_unseen)
            show_rows(self);
        return;
    }
    if (change == PMON_SESSION_RESTART) {
        self->timeline = PMON_TIMELINE_INIT;
        g_signal_emit(self, signals[RESTARTED], 0);
    }
    follow_dataset(self);
    g_signal_emit(self, signals[CHANGED], 0);
    pmon_scene_moved(self);
}

static void pmon_scene_finalize(GObject *object)
{
    g_clear_pointer(&PMON_SCENE(object)->recorded_tree, pmon_tree_free);
    g_clear_pointer(&PMON_SCENE(object)->baseline, pmon_baseline_free);
    G_OBJECT_CLASS(pmon_scene_parent_class)->finalize(object);
}

static void pmon_scene_class_init(PmonSceneClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = pmon_scene_finalize;
    static const char *const names[] = {
        [ROWS] = "rows", [MOVED] = "moved", [CHANGED] = "changed", [RESTARTED] = "restarted"};
    for (guint i = 0; i < N_SIGNALS; i++)
        signals[i] = g_signal_new(names[i], PMON_TYPE_SCENE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, i == ROWS, G_TYPE_BOOLEAN);
}

static void pmon_scene_init(PmonScene *self)
{
    self->timeline = PMON_TIMELINE_INIT;
}

PmonScene *pmon_scene_new(PmonSession *session, PmonControls *controls, char *const *options)
{
    PmonScene *self = g_object_new(PMON_TYPE_SCENE, NULL);
    self->session = session;
    self->controls = controls;
    self->options = options;
    follow_dataset(self);
    pmon_session_add_listener(session, on_session_change, self);
    return self;
}

void pmon_scene_close(PmonScene *self)
{
    if (!self->is_closed)
        pmon_session_remove_listener(self->session, on_session_change, self);
    g_clear_handle_id(&self->figures_timer, g_source_remove);
    self->is_closed = TRUE;
}

PmonSession *pmon_scene_session(PmonScene *self)
{
    return self->session;
}

PmonControls *pmon_scene_controls(PmonScene *self)
{
    return self->controls;
}

char *const *pmon_scene_options(PmonScene *self)
{
    return self->options;
}

const PmonDataset *pmon_scene_dataset(PmonScene *self)
{
    return pmon_channel_dataset(pmon_session_shown(self->session));
}

const PmonSchema *pmon_scene_schema(PmonScene *self)
{
    return pmon_dataset_schema(pmon_scene_dataset(self));
}

PmonOffer *pmon_scene_offer(PmonScene *self)
{
    return pmon_channel_offer(pmon_session_shown(self->session));
}

PmonTimeline *pmon_scene_timeline(PmonScene *self)
{
    return &self->timeline;
}

gboolean pmon_scene_selection(PmonScene *self, gint64 *from_ns, gint64 *to_ns)
{
    gint64 unwanted[2];
    return pmon_timeline_selection(&self->timeline, pmon_scene_dataset(self),
                                   from_ns ? from_ns : &unwanted[0], to_ns ? to_ns : &unwanted[1]);
}

void pmon_scene_set_unseen(PmonScene *self, gboolean unseen)
{
    if (unseen == self->is_unseen || self->is_closed)
        return;
    self->is_unseen = unseen;
    if (self->controls)
        pmon_controls_set_unseen(self->controls, unseen);
    pmon_scene_moved(self);
}

gboolean pmon_scene_is_unseen(PmonScene *self)
{
    return self->is_unseen;
}

gboolean pmon_scene_can_sample_on(PmonScene *self)
{
    return pmon_channel_can(pmon_session_shown(self->session), PMON_FEED_SAMPLES) &&
           pmon_dataset_flow(pmon_scene_dataset(self)) != PMON_FLOW_ENDED;
}

gboolean pmon_scene_samples_for_what_ran(PmonScene *self)
{
    return pmon_scene_can_sample_on(self) && !pmon_session_keeps_sampling(self->session) &&
           !self->baseline;
}

void pmon_scene_show_what_ran(PmonScene *self, gboolean shown)
{
    self->shows_what_ran = shown;
    self->hides_what_ran = !shown && self->baseline && pmon_session_is_sampling(self->session);
    if (shown ? pmon_scene_can_sample_on(self)
              : !self->baseline && pmon_session_is_sampling(self->session))
        pmon_session_set_sampling(self->session, shown);
    else
        pmon_session_announce(self->session, PMON_SESSION_STATE);
}

gboolean pmon_scene_shows_what_ran(PmonScene *self)
{
    return self->shows_what_ran;
}

/* NULL if it has none. */
static PmonTree *tree_of_recording(PmonScene *self)
{
    const PmonSchema *schema = pmon_scene_schema(self);
    g_autoptr(PmonTree) tree = schema ? pmon_tree_of_columns(schema) : NULL;
    return tree && pmon_tree_size(tree) ? g_steal_pointer(&tree) : NULL;
}

void pmon_scene_show_bottleneck(PmonScene *self, gboolean shown)
{
    if (self->controls) {
        pmon_controls_show(self->controls, shown ? PMON_VIEW_BOTTLENECK : PMON_VIEW_GRAPHS);
        return;
    }
    g_clear_pointer(&self->recorded_tree, pmon_tree_free);
    self->recorded_tree = shown ? tree_of_recording(self) : NULL;
    self->recorded_pin = PMON_NO_NODE;
    pmon_session_begin(self->session);
    if (shown && !self->recorded_tree)
        pmon_session_tell(self->session,
                          g_strdup(_("This recording lacks the four top-down metrics of level 1.")),
                          FALSE);
    pmon_session_announce(self->session, PMON_SESSION_STATE);
    pmon_session_commit(self->session);
}

gboolean pmon_scene_has_bottleneck(PmonScene *self)
{
    if (self->controls)
        return pmon_controls_has_bottleneck(self->controls);
    g_autoptr(PmonTree) tree = tree_of_recording(self);
    return tree != NULL;
}

const PmonTree *pmon_scene_tree(PmonScene *self)
{
    return self->controls ? pmon_controls_tree(self->controls) : self->recorded_tree;
}

PmonDiagnosis pmon_scene_diagnose(PmonScene *self)
{
    const PmonDataset *dataset = pmon_scene_dataset(self);
    const PmonView *view = &self->timeline.view;
    gboolean runs_along = view->live && pmon_dataset_flow(dataset) == PMON_FLOW_RUNNING;
    gint64 from_ns, to_ns;
    if (!pmon_scene_selection(self, &from_ns, &to_ns)) {
        to_ns = view->end_ns;
        from_ns = to_ns - (runs_along ? DIAGNOSED_NS : view->span_ns);
    }
    return pmon_diagnose(pmon_scene_tree(self), dataset, from_ns, to_ns);
}

void pmon_scene_pin(PmonScene *self, int node)
{
    if (self->controls)
        pmon_controls_pin(self->controls, node);
    self->recorded_pin = node;
    pmon_scene_moved(self);
}

int pmon_scene_pinned(PmonScene *self)
{
    return self->controls ? pmon_controls_pinned(self->controls) : self->recorded_pin;
}

PmonBaseline *pmon_scene_baseline(PmonScene *self)
{
    return self->baseline;
}

void pmon_scene_set_baseline(PmonScene *self, PmonBaseline *baseline)
{
    g_clear_pointer(&self->baseline, pmon_baseline_free);
    self->baseline = baseline;
    gboolean wants_what_ran = self->shows_what_ran || self->hides_what_ran;
    self->shows_what_ran = wants_what_ran && !baseline;
    self->hides_what_ran = wants_what_ran && baseline;
    pmon_session_announce(self->session, PMON_SESSION_STATE);
}

void pmon_scene_follow(PmonScene *self, const char *signal, GCallback func, gpointer view)
{
    g_signal_connect_object(self, signal, func, view, G_CONNECT_SWAPPED);
    ((GSourceOnceFunc)func)(view);
}
