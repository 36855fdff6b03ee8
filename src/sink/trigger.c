#include "sink/trigger.h"

#include <glib/gi18n-lib.h>

#include "model/error.h"

/* Rows times cells in the longest catch. They take from 11 to about 30 bytes each. */
#define MAX_VALUES 8000000
#define MAX_SPIKES_KEPT 10000

struct PmonTrigger {
    PmonSink sink;
    const PmonDataset *dataset;
    PmonFeed *feed;
    PmonTriggerListener listener;
    GArray *history; /* of PmonSpike */

    PmonSpikes *spikes; /* NULL unless it is armed */
    PmonTriggerSettings settings;
    char *folder;
    guint n_ended, n_saved;
    GArray *unsaved;      /* of PmonCatch */
    guint n_settling;     /* the first of those, for which the feed was asked */
    PmonTrigger **ticket; /* of that question; it holds NULL once nobody waits for the answer */
};

static void announce(gpointer data)
{
    PmonTrigger *trigger = data;
    if (trigger->listener.changed)
        trigger->listener.changed(trigger->listener.data);
}

static gboolean wants_spikes(const PmonTrigger *trigger)
{
    return trigger->spikes && trigger->n_ended < trigger->settings.count;
}

static void remember(PmonTrigger *trigger, const PmonSpike *spike)
{
    if (trigger->history->len == MAX_SPIKES_KEPT)
        g_array_remove_index(trigger->history, 0);
    g_array_append_vals(trigger->history, spike, 1);
}

static void on_spike_ended(const PmonSpike *spike, gpointer data)
{
    PmonTrigger *trigger = data;
    if (trigger->n_ended == trigger->settings.count)
        return;
    trigger->n_ended++;
    PmonCatch caught = {.spike = *spike,
                        .from_ns = spike->from_ns - trigger->settings.before_ns,
                        .to_ns = spike->to_ns + trigger->settings.after_ns};
    g_array_append_val(trigger->unsaved, caught);
    remember(trigger, spike);
}

static void stop_waiting(PmonTrigger *trigger)
{
    if (trigger->ticket)
        *trigger->ticket = NULL;
    trigger->ticket = NULL;
}

/* Takes @why, which is NULL if the user asked for it. */
static void stop(PmonTrigger *trigger, char *why, gboolean is_error)
{
    stop_waiting(trigger);
    g_array_set_size(trigger->unsaved, 0);
    g_clear_pointer(&trigger->spikes, pmon_spikes_free);
    g_clear_pointer(&trigger->folder, g_free);
    if (why)
        trigger->listener.stopped(why, is_error, trigger->listener.data);
    g_free(why);
    announce(trigger);
}

static void save_oldest(PmonTrigger *trigger)
{
    PmonCatch caught = g_array_index(trigger->unsaved, PmonCatch, 0);
    g_array_remove_index(trigger->unsaved, 0);
    g_autoptr(GError) error = NULL;
    g_autofree char *path = pmon_catch_save(&caught, trigger->dataset, trigger->folder,
                                            trigger->settings.format, &error);
    if (!path) {
        stop(trigger,
             g_strdup_printf(_("A catch could not be saved, so catching has stopped. %s"),
                             error->message),
             TRUE);
        return;
    }
    g_autofree char *summary =
        pmon_catch_describe(&caught, &trigger->settings.condition, trigger->dataset);
    trigger->listener.saved(&caught.spike, path, summary, trigger->listener.data);
    if (++trigger->n_saved == trigger->settings.count)
        stop(trigger,
             g_strdup_printf(_("Catching has stopped at its limit of %u."), trigger->n_saved),
             FALSE);
}

/* For when the dataset is about to lose what the catches need. */
static void save_at_once(PmonTrigger *trigger)
{
    stop_waiting(trigger);
    if (trigger->spikes)
        pmon_spikes_cut(trigger->spikes);
    while (trigger->unsaved->len)
        save_oldest(trigger);
}

static void save_when_settled(PmonTrigger *trigger);

static void on_settled(gpointer data)
{
    g_autofree PmonTrigger **ticket = data;
    PmonTrigger *trigger = *ticket;
    if (!trigger)
        return;
    trigger->ticket = NULL;
    for (guint left = trigger->n_settling; left && trigger->unsaved->len; left--)
        save_oldest(trigger);
    save_when_settled(trigger);
}

static void save_when_settled(PmonTrigger *trigger)
{
    if (trigger->ticket || !trigger->unsaved->len)
        return;
    trigger->n_settling = trigger->unsaved->len;
    trigger->ticket = g_new(PmonTrigger *, 1);
    *trigger->ticket = trigger;
    pmon_feed_settle(trigger->feed, on_settled, trigger->ticket);
}

static void take_schema(PmonSink *sink, const PmonSchema *schema)
{
    PmonTrigger *trigger = (PmonTrigger *)sink;
    const PmonSchema *earlier = pmon_dataset_schema(trigger->dataset);
    if (!trigger->spikes || pmon_schema_continues(schema, earlier))
        return;
    save_at_once(trigger);
    guint column = trigger->settings.condition.column;
    if (trigger->spikes &&
        (column >= schema->n_columns ||
         !g_str_equal(schema->columns[column].spec, earlier->columns[column].spec)))
        stop(trigger,
             g_strdup_printf(_("Catching has stopped, since %s is no longer counted."),
                             earlier->columns[column].name),
             FALSE);
}

static void take_frame(PmonSink *sink, const PmonFrame *frame)
{
    PmonTrigger *trigger = (PmonTrigger *)sink;
    if (wants_spikes(trigger))
        pmon_spikes_judge(trigger->spikes, pmon_dataset_schema(trigger->dataset), frame);
}

static void take_samples(PmonSink *sink, const PmonSampleBatch *batch)
{
    PmonTrigger *trigger = (PmonTrigger *)sink;
    if (!pmon_trigger_is_busy(trigger))
        return;
    gint64 started_ns = pmon_samples_sampling(pmon_dataset_samples(trigger->dataset)).started_ns;
    if (started_ns && started_ns != batch->sampling.started_ns)
        save_at_once(trigger);
}

static gboolean flush(PmonSink *sink, gboolean is_urgent, GError **error)
{
    PmonTrigger *trigger = (PmonTrigger *)sink;
    if (is_urgent && trigger->spikes)
        pmon_spikes_cut(trigger->spikes);
    save_when_settled(trigger);
    return TRUE;
}

PmonTrigger *pmon_trigger_new(const PmonDataset *dataset, PmonFeed *feed,
                              const PmonTriggerListener *listener)
{
    static const PmonSinkOps ops = {
        .schema = take_schema, .frame = take_frame, .samples = take_samples, .flush = flush};
    PmonTrigger *trigger = g_new(PmonTrigger, 1);
    *trigger = (PmonTrigger){
        .sink = {&ops},
        .dataset = dataset,
        .feed = feed,
        .listener = *listener,
        .history = g_array_new(FALSE, FALSE, sizeof(PmonSpike)),
        .unsaved = g_array_new(FALSE, FALSE, sizeof(PmonCatch)),
    };
    return trigger;
}

void pmon_trigger_free(PmonTrigger *trigger)
{
    pmon_trigger_disarm(trigger);
    g_array_unref(trigger->history);
    g_array_unref(trigger->unsaved);
    g_free(trigger);
}

PmonSink *pmon_trigger_sink(PmonTrigger *trigger)
{
    return &trigger->sink;
}

static gboolean check(const PmonTriggerSettings *settings, const PmonSchema *schema, GError **error)
{
    PmonVerdict obstacle = pmon_condition_obstacle(&settings->condition, schema);
    if (obstacle.status != PMON_STATUS_OK)
        return pmon_fail(error, _("The condition can never be met, since %s is not counted. %s"),
                         schema->columns[settings->condition.column].name,
                         pmon_reason_text(obstacle.reason));
    gint64 longest_ns =
        settings->before_ns + settings->condition.hold_ns + PMON_MAX_SPIKE_NS + settings->after_ns;
    gint64 rows = longest_ns / PMON_NS_PER_MS / MAX(schema->interval_ms, 1);
    if (schema->interval_ms && rows * schema->n_entities * schema->n_columns > MAX_VALUES)
        return pmon_fail_usage(error,
                               _("One catch could hold more than %d values. Keep less time before "
                                 "and after it, or take a longer interval or fewer events."),
                               MAX_VALUES);
    return TRUE;
}

gboolean pmon_trigger_arm(PmonTrigger *trigger, const PmonTriggerSettings *settings,
                          const char *folder, GError **error)
{
    if (!check(settings, pmon_dataset_schema(trigger->dataset), error) ||
        !pmon_catch_prepare_folder(folder, error))
        return FALSE;
    pmon_trigger_disarm(trigger);
    trigger->settings = *settings;
    trigger->folder = g_strdup(folder);
    trigger->n_ended = trigger->n_saved = 0;
    trigger->spikes = pmon_spikes_new(
        &settings->condition, settings->after_ns,
        &(PmonSpikeListener){.began = announce, .ended = on_spike_ended, .data = trigger});
    announce(trigger);
    return TRUE;
}

void pmon_trigger_disarm(PmonTrigger *trigger)
{
    if (pmon_trigger_is_busy(trigger))
        pmon_feed_settle_now(trigger->feed);
    save_at_once(trigger);
    if (trigger->spikes)
        stop(trigger, NULL, FALSE);
}

const PmonTriggerSettings *pmon_trigger_settings(const PmonTrigger *trigger)
{
    return trigger->spikes ? &trigger->settings : NULL;
}

void pmon_trigger_set_threshold(PmonTrigger *trigger, double threshold)
{
    if (!trigger->spikes)
        return;
    trigger->settings.condition.threshold = threshold;
    pmon_spikes_set_threshold(trigger->spikes, threshold);
    announce(trigger);
}

void pmon_trigger_fire(PmonTrigger *trigger)
{
    if (wants_spikes(trigger))
        pmon_spikes_fire(trigger->spikes);
}

static const PmonSpike *current_spike(const PmonTrigger *trigger)
{
    return wants_spikes(trigger) ? pmon_spikes_current(trigger->spikes) : NULL;
}

gboolean pmon_trigger_is_busy(const PmonTrigger *trigger)
{
    return trigger->unsaved->len || current_spike(trigger);
}

gint64 pmon_trigger_needs_from(const PmonTrigger *trigger)
{
    if (trigger->unsaved->len)
        return g_array_index(trigger->unsaved, PmonCatch, 0).from_ns;
    if (current_spike(trigger))
        return current_spike(trigger)->from_ns - trigger->settings.before_ns;
    /* Firing by hand takes in the last row. */
    const PmonHistory *history = pmon_dataset_history(trigger->dataset);
    gint64 last_ns =
        pmon_history_is_empty(history)
            ? 0
            : pmon_history_row_time(history, pmon_history_end_row(history) - 1).start_ns;
    return last_ns - trigger->settings.condition.hold_ns - trigger->settings.before_ns;
}

const PmonSpike *pmon_trigger_spike(const PmonTrigger *trigger, guint index)
{
    if (index < trigger->history->len)
        return &g_array_index(trigger->history, PmonSpike, index);
    return index == trigger->history->len ? current_spike(trigger) : NULL;
}

void pmon_trigger_add_spike(PmonTrigger *trigger, const PmonSpike *spike)
{
    remember(trigger, spike);
    announce(trigger);
}
