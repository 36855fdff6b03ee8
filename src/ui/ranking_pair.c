#include "ui/ranking_pair.h"

#include <glib/gi18n-lib.h>

#include "dataset/function_changes.h"

/* A period that runs along is asked about no more often. */
#define REST_MS 1000

struct _PmonRankingPair {
    GObject parent;
    PmonScene *scene;
    PmonRankings shown, coming;
    PmonComparedPeriods asked;
    GCancellable *pending;
    guint rest_timer;
    gboolean is_due;
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE(PmonRankingPair, pmon_ranking_pair, G_TYPE_OBJECT)

static void clear_rankings(PmonRankings *rankings)
{
    g_clear_pointer(&rankings->before, pmon_ranking_free);
    g_clear_pointer(&rankings->after, pmon_ranking_free);
    g_clear_pointer(&rankings->obstacle, g_free);
}

static void cancel(PmonRankingPair *self)
{
    g_cancellable_cancel(self->pending);
    g_clear_object(&self->pending);
    g_clear_handle_id(&self->rest_timer, g_source_remove);
    clear_rankings(&self->coming);
}

static void show_obstacle(PmonRankingPair *self, const char *text)
{
    cancel(self);
    if (!g_strcmp0(text, self->shown.obstacle))
        return;
    clear_rankings(&self->shown);
    self->shown.obstacle = g_strdup(text);
    g_signal_emit(self, changed_signal, 0);
}

static void follow(PmonRankingPair *self);

static void on_rested(gpointer data)
{
    PmonRankingPair *self = data;
    self->rest_timer = 0;
    follow(self);
}

static void take_both(PmonRankingPair *self)
{
    g_autofree char *clash = pmon_rankings_describe_clash(self->coming.before, self->coming.after);
    if (clash) {
        show_obstacle(self, clash);
        return;
    }
    PmonRankings old = self->shown;
    self->shown = self->coming;
    self->coming = old;
    g_signal_emit(self, changed_signal, 0);
    cancel(self);
    if (pmon_dataset_flow(pmon_scene_dataset(self->scene)) == PMON_FLOW_RUNNING &&
        !pmon_scene_selection(self->scene, NULL, NULL))
        self->rest_timer = g_timeout_add_once(REST_MS, on_rested, self);
    follow(self);
}

/* A cancelled answer is NULL, and then the pair may be gone. */
static void on_before(GObject *source, GAsyncResult *result, gpointer data)
{
    PmonRanking *ranking = pmon_samples_rank_finish(result, NULL);
    if (!ranking)
        return;
    ((PmonRankingPair *)data)->coming.before = ranking;
    take_both(data);
}

static void on_after(GObject *source, GAsyncResult *result, gpointer data)
{
    PmonRanking *ranking = pmon_samples_rank_finish(result, NULL);
    if (!ranking)
        return;
    PmonRankingPair *self = data;
    self->coming.after = ranking;
    PmonSampleQuery query = {.from_ns = self->asked.before_from_ns,
                             .to_ns = self->asked.before_to_ns};
    pmon_samples_query_async(pmon_dataset_samples(pmon_scene_baseline(self->scene)->dataset),
                             &query, self->pending, on_before, self);
}

static gint64 sampled_since(const PmonDataset *dataset)
{
    return pmon_samples_sampling(pmon_dataset_samples(dataset)).started_ns;
}

/* What was not sampled on one side must not look like a change. */
static const char *fit_to_samples(PmonRankingPair *self, const PmonBaseline *baseline,
                                  PmonComparedPeriods *periods)
{
    gint64 before_ns = sampled_since(baseline->dataset),
           after_ns = sampled_since(pmon_scene_dataset(self->scene));
    if (!before_ns)
        return _(
            "The baseline has no samples. Turn on What Ran before the period that you keep, or "
            "record with “pmon record --profile”.");
    if (!after_ns)
        return _("This side has no samples. Turn on What Ran, or record with “pmon record "
                 "--profile”.");
    gint64 lost_before_ns = MAX(before_ns - periods->before_from_ns, 0),
           lost_after_ns = MAX(after_ns - periods->from_ns, 0);
    if (baseline->kind == PMON_BASELINE_RUN &&
        MAX(lost_before_ns, lost_after_ns) > PMON_SAMPLING_LAG_NS)
        lost_before_ns = lost_after_ns = MAX(lost_before_ns, lost_after_ns);
    periods->before_from_ns += lost_before_ns;
    periods->from_ns += lost_after_ns;
    return periods->from_ns < periods->to_ns && periods->before_from_ns < periods->before_to_ns
               ? NULL
               : _("One side was not sampled in this period.");
}

/* One question at a time, and none in mid-drag. */
static void follow(PmonRankingPair *self)
{
    const PmonBaseline *baseline = pmon_scene_baseline(self->scene);
    const PmonTimeline *timeline = pmon_scene_timeline(self->scene);
    gboolean rests = self->rest_timer && !pmon_scene_selection(self->scene, NULL, NULL);
    if (!baseline || self->pending || rests || timeline->is_dragging)
        return;
    PmonComparedPeriods periods;
    const char *obstacle =
        pmon_baseline_periods(baseline, timeline, pmon_scene_dataset(self->scene), &periods)
            ? fit_to_samples(self, baseline, &periods)
            : _("Drag across another period, to compare it with the baseline.");
    if (obstacle) {
        self->is_due = TRUE;
        show_obstacle(self, obstacle);
    }
    if (obstacle || (!self->is_due && !memcmp(&periods, &self->asked, sizeof periods)))
        return;
    cancel(self);
    self->is_due = FALSE;
    self->asked = periods;
    self->pending = g_cancellable_new();
    self->coming.scale = baseline->kind == PMON_BASELINE_RUN
                             ? 1
                             : (double)(periods.to_ns - periods.from_ns) /
                                   (double)(periods.before_to_ns - periods.before_from_ns);
    pmon_channel_query_async(pmon_session_shown(pmon_scene_session(self->scene)),
                             &(PmonSampleQuery){.from_ns = periods.from_ns, .to_ns = periods.to_ns},
                             self->pending, on_after, self);
}

/* The baseline may be another, or gone. */
static void on_scene_changed(PmonRankingPair *self)
{
    cancel(self);
    self->is_due = TRUE;
}

static void pmon_ranking_pair_finalize(GObject *object)
{
    cancel(PMON_RANKING_PAIR(object));
    clear_rankings(&PMON_RANKING_PAIR(object)->shown);
    G_OBJECT_CLASS(pmon_ranking_pair_parent_class)->finalize(object);
}

static void pmon_ranking_pair_class_init(PmonRankingPairClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = pmon_ranking_pair_finalize;
    changed_signal = g_signal_new("changed", PMON_TYPE_RANKING_PAIR, G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 0);
}

static void pmon_ranking_pair_init(PmonRankingPair *self)
{
    self->shown.obstacle = g_strdup(_("Looking up names…"));
}

PmonRankingPair *pmon_ranking_pair_new(PmonScene *scene)
{
    PmonRankingPair *self = g_object_new(PMON_TYPE_RANKING_PAIR, NULL);
    self->scene = scene;
    pmon_scene_follow(scene, "changed", G_CALLBACK(on_scene_changed), self);
    pmon_scene_follow(scene, "rows", G_CALLBACK(follow), self);
    pmon_scene_follow(scene, "moved", G_CALLBACK(follow), self);
    return self;
}

const PmonRankings *pmon_ranking_pair_get(PmonRankingPair *self)
{
    return &self->shown;
}
