#include "ui/inquiry.h"

/* A ranking that runs along is renewed often while each second adds much, and then more rarely. It
 * never takes more than a small part of the time. */
#define FIRST_REFRESH_MS 500
#define REFRESH_MS 2000
#define SLOWEST_REFRESH_MS 10000
#define REST_FOR_EACH_MS 25
#define LATE_MS 150
/* Samples, their names and the pieces of a long wait may come this long after their rows. */
#define STRAGGLING_NS (3 * PMON_NS_PER_S)

typedef struct {
    gint64 from_ns, to_ns;
    gint64 span_ns; /* of a view that runs along, whose ends do not tell it from the last */
    gboolean is_selection, waits;
    gboolean begins_unsampled; /* the view reaches back well before the sampling */
    guint filter;              /* counts the changes of the threads */
} Question;

struct _PmonInquiry {
    GObject parent;
    PmonScene *scene;
    gboolean waits;
    GArray *threads;
    char *threads_name;
    guint filter;

    const PmonSamples *samples; /* with the next, whose threads and ranking these are */
    gint64 started_ns;
    Question asked, answered;
    PmonSampleQuery *pending_query, *query;
    PmonRanking *ranking;
    GCancellable *pending;
    gint64 asked_us;
    gboolean is_due, is_late;
    guint rest_ms, refresh_timer, late_timer;
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE(PmonInquiry, pmon_inquiry, G_TYPE_OBJECT)

static PmonChannel *channel_of(PmonInquiry *self)
{
    return pmon_session_shown(pmon_scene_session(self->scene));
}

/* Counting begins a moment before sampling does, and a program's last row ends after the program.
 */
static void fit_to_sampling(PmonInquiry *self, const PmonDataset *dataset, Question *question)
{
    const PmonHistory *history = pmon_dataset_history(dataset);
    gint64 first_ns = pmon_history_first_ns(history);
    if (question->from_ns <= self->started_ns && self->started_ns < question->to_ns &&
        self->started_ns - first_ns < PMON_SAMPLING_LAG_NS)
        question->from_ns = self->started_ns;
    if (pmon_dataset_flow(dataset) == PMON_FLOW_ENDED &&
        question->to_ns >= pmon_history_last_ns(history))
        question->to_ns = PMON_SAMPLES_END;
}

static Question present_question(PmonInquiry *self)
{
    Question question = {.waits = self->waits, .filter = self->filter};
    question.is_selection = pmon_scene_selection(self->scene, &question.from_ns, &question.to_ns);
    const PmonDataset *dataset = pmon_scene_dataset(self->scene);
    if (question.is_selection) {
        fit_to_sampling(self, dataset, &question);
        return question;
    }
    const PmonView *view = &pmon_scene_timeline(self->scene)->view;
    gint64 from_ns =
        MAX(view->end_ns - view->span_ns, pmon_history_first_ns(pmon_dataset_history(dataset)));
    gboolean is_to_end = view->live && pmon_dataset_flow(dataset) != PMON_FLOW_STILL;
    question.to_ns = is_to_end ? PMON_SAMPLES_END : view->end_ns;
    /* That a view reaches back before the sampling is no flaw to be told of. */
    question.from_ns = from_ns <= self->started_ns && self->started_ns < question.to_ns
                           ? PMON_SAMPLES_START
                           : from_ns;
    question.begins_unsampled = question.from_ns == PMON_SAMPLES_START &&
                                self->started_ns - from_ns >= PMON_SAMPLING_LAG_NS;
    question.span_ns = is_to_end ? view->span_ns : 0;
    return question;
}

static gboolean is_same(const Question *left, const Question *right)
{
    return left->is_selection == right->is_selection && left->waits == right->waits &&
           left->filter == right->filter && left->span_ns == right->span_ns &&
           left->to_ns == right->to_ns && (left->span_ns || left->from_ns == right->from_ns);
}

static void cancel(PmonInquiry *self)
{
    g_cancellable_cancel(self->pending);
    g_clear_object(&self->pending);
    g_clear_pointer(&self->pending_query, pmon_sample_query_free);
    g_clear_handle_id(&self->refresh_timer, g_source_remove);
    g_clear_handle_id(&self->late_timer, g_source_remove);
    self->is_late = FALSE;
}

static void follow(PmonInquiry *self);

static void on_refresh_due(gpointer data)
{
    PmonInquiry *self = data;
    self->refresh_timer = 0;
    self->is_due = TRUE;
    follow(self);
}

static void on_late(gpointer data)
{
    PmonInquiry *self = data;
    self->late_timer = 0;
    self->is_late = TRUE;
    g_signal_emit(self, changed_signal, 0);
}

static void plan_refresh(PmonInquiry *self)
{
    const PmonDataset *dataset = pmon_scene_dataset(self->scene);
    gint64 last_ns = pmon_history_last_ns(pmon_dataset_history(dataset));
    if (pmon_dataset_flow(dataset) != PMON_FLOW_RUNNING ||
        self->answered.to_ns < last_ns - STRAGGLING_NS)
        return;
    gint64 took_ms = (g_get_monotonic_time() - self->asked_us) / G_TIME_SPAN_MILLISECOND;
    self->rest_ms = CLAMP(self->rest_ms * 3 / 2, FIRST_REFRESH_MS, REFRESH_MS);
    /* The first ones wait for symbols, which is no sign of what later ones cost. */
    guint rest_ms = self->rest_ms < REFRESH_MS
                        ? self->rest_ms
                        : CLAMP(took_ms * REST_FOR_EACH_MS, REFRESH_MS, SLOWEST_REFRESH_MS);
    self->refresh_timer = g_timeout_add_once(rest_ms, on_refresh_due, self);
}

static void on_answer(GObject *source, GAsyncResult *result, gpointer data)
{
    /* Also NULL once the inquiry is gone. */
    PmonRanking *ranking = pmon_samples_rank_finish(result, NULL);
    if (!ranking)
        return;
    PmonInquiry *self = data;
    g_autoptr(PmonRanking) before G_GNUC_UNUSED = self->ranking;
    self->ranking = ranking;
    g_clear_pointer(&self->query, pmon_sample_query_free);
    self->query = g_steal_pointer(&self->pending_query);
    self->answered = self->asked;
    cancel(self);
    plan_refresh(self);
    g_signal_emit(self, changed_signal, 0);
    follow(self);
}

static void ask(PmonInquiry *self, const Question *question)
{
    cancel(self);
    if (!self->ranking || !is_same(question, &self->answered))
        self->late_timer = g_timeout_add_once(LATE_MS, on_late, self);
    self->is_due = FALSE;
    self->asked = *question;
    self->asked_us = g_get_monotonic_time();
    self->pending = g_cancellable_new();
    self->pending_query = pmon_sample_query_copy(&(PmonSampleQuery){
        .from_ns = question->from_ns,
        .to_ns = question->to_ns,
        .waits = question->waits,
        .threads = (PmonThreadKey *)self->threads->data,
        .n_threads = self->threads->len,
    });
    pmon_channel_query_async(channel_of(self), self->pending_query, self->pending, on_answer, self);
}

/* One question at a time, so that a held key does not pile up work. */
static void follow(PmonInquiry *self)
{
    if (self->pending || !self->started_ns || pmon_scene_timeline(self->scene)->is_dragging ||
        pmon_scene_is_unseen(self->scene))
        return;
    Question question = present_question(self);
    if (self->is_due || !is_same(&question, &self->answered))
        ask(self, &question);
}

static void on_scene_changed(PmonInquiry *self)
{
    const PmonSamples *samples = pmon_dataset_samples(pmon_scene_dataset(self->scene));
    gint64 started_ns = pmon_channel_sampling(channel_of(self)).started_ns;
    if (samples != self->samples || started_ns != self->started_ns) {
        cancel(self);
        g_clear_pointer(&self->ranking, pmon_ranking_free);
        g_array_set_size(self->threads, 0);
        g_clear_pointer(&self->threads_name, g_free);
        self->rest_ms = 0;
    }
    self->samples = samples;
    self->started_ns = started_ns;
    self->is_due = TRUE;
    g_signal_emit(self, changed_signal, 0);
}

PmonScene *pmon_inquiry_scene(PmonInquiry *self)
{
    return self->scene;
}

void pmon_inquiry_set_waits(PmonInquiry *self, gboolean waits)
{
    self->waits = waits;
    follow(self);
    g_signal_emit(self, changed_signal, 0);
}

gboolean pmon_inquiry_is_of_waits(PmonInquiry *self)
{
    return self->waits;
}

void pmon_inquiry_set_threads(PmonInquiry *self, const GArray *threads, const char *name)
{
    g_array_set_size(self->threads, 0);
    if (threads)
        g_array_append_vals(self->threads, threads->data, threads->len);
    g_free(self->threads_name);
    self->threads_name = self->threads->len ? g_strdup(name) : NULL;
    self->filter++;
    follow(self);
    g_signal_emit(self, changed_signal, 0);
}

const char *pmon_inquiry_threads_name(PmonInquiry *self)
{
    return self->threads_name;
}

PmonRanking *pmon_inquiry_ranking(PmonInquiry *self)
{
    return self->ranking;
}

const PmonSampleQuery *pmon_inquiry_query(PmonInquiry *self)
{
    return self->query;
}

gboolean pmon_inquiry_is_of_selection(PmonInquiry *self)
{
    return self->answered.is_selection;
}

gboolean pmon_inquiry_begins_unsampled(PmonInquiry *self)
{
    return self->answered.begins_unsampled;
}

gboolean pmon_inquiry_is_late(PmonInquiry *self)
{
    return self->is_late;
}

static void pmon_inquiry_finalize(GObject *object)
{
    PmonInquiry *self = PMON_INQUIRY(object);
    cancel(self);
    g_clear_pointer(&self->ranking, pmon_ranking_free);
    g_clear_pointer(&self->query, pmon_sample_query_free);
    g_array_unref(self->threads);
    g_free(self->threads_name);
    G_OBJECT_CLASS(pmon_inquiry_parent_class)->finalize(object);
}

static void pmon_inquiry_class_init(PmonInquiryClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = pmon_inquiry_finalize;
    changed_signal = g_signal_new("changed", PMON_TYPE_INQUIRY, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
}

static void pmon_inquiry_init(PmonInquiry *self)
{
    self->threads = g_array_new(FALSE, FALSE, sizeof(PmonThreadKey));
}

PmonInquiry *pmon_inquiry_new(PmonScene *scene)
{
    PmonInquiry *self = g_object_new(PMON_TYPE_INQUIRY, NULL);
    self->scene = scene;
    pmon_scene_follow(scene, "changed", G_CALLBACK(on_scene_changed), self);
    pmon_scene_follow(scene, "moved", G_CALLBACK(follow), self);
    return self;
}
