#include "sink/spikes.h"

/* Shorter lulls are part of a spike, however little is kept after it. */
#define MIN_REST_NS (250 * PMON_NS_PER_MS)
/* Rows are a little longer or shorter than the interval: by up to one part in this many. */
#define JITTER 10

/* Rows of one entity that all meet the condition. */
typedef struct {
    gboolean goes_on;
    gint64 from_ns;
    double peak;
} Run;

struct PmonSpikes {
    PmonCondition condition;
    gint64 after_ns;
    PmonSpikeListener listener;
    GArray *runs;
    PmonFrame last; /* without its cells */
    gboolean has_frame, owes_firing;

    PmonSpike spike;
    gboolean is_open;
    gint64 fired_ns;
    gboolean is_spent; /* a spike goes on that has had its catch */
    gint64 met_ns;     /* when the condition last held */
};

PmonSpikes *pmon_spikes_new(const PmonCondition *condition, gint64 after_ns,
                            const PmonSpikeListener *listener)
{
    PmonSpikes *spikes = g_new(PmonSpikes, 1);
    *spikes = (PmonSpikes){.condition = *condition,
                           .after_ns = after_ns,
                           .listener = *listener,
                           .runs = g_array_new(FALSE, TRUE, sizeof(Run))};
    return spikes;
}

void pmon_spikes_free(PmonSpikes *spikes)
{
    g_array_unref(spikes->runs);
    g_free(spikes);
}

static double further(const PmonSpikes *spikes, double left, double right)
{
    return spikes->condition.is_below ? fmin(left, right) : fmax(left, right);
}

/* Begins a spike, or draws out the one in progress, up to the last frame's end. */
static void include(PmonSpikes *spikes, gint64 from_ns, double peak, guint entity)
{
    PmonSpike *spike = &spikes->spike;
    gboolean is_new = !spikes->is_open;
    if (is_new) {
        *spike = (PmonSpike){
            .from_ns = from_ns,
            .wall_us = spikes->last.wall_us - (spikes->last.end_ns - from_ns) / 1000,
            .peak = NAN,
        };
        spikes->is_open = TRUE;
        spikes->fired_ns = spikes->last.end_ns;
    }
    spike->to_ns = spikes->last.end_ns;
    if (further(spikes, spike->peak, peak) == peak) {
        spike->peak = peak;
        spike->entity = entity;
    }
    if (is_new)
        spikes->listener.began(spikes->listener.data);
}

static void end_spike(PmonSpikes *spikes)
{
    if (!spikes->is_open)
        return;
    spikes->is_open = FALSE;
    spikes->listener.ended(&spikes->spike, spikes->listener.data);
}

/* A run that began in time, and is still too short, may turn out to be more of the same spike. */
static gboolean has_rested(const PmonSpikes *spikes, gint64 since_ns, gint64 now_ns)
{
    gint64 due_ns = since_ns + MAX(spikes->after_ns, MIN_REST_NS);
    for (guint i = 0; i < spikes->runs->len; i++) {
        const Run *run = &g_array_index(spikes->runs, Run, i);
        if (run->goes_on && run->from_ns < due_ns)
            return FALSE;
    }
    return now_ns >= due_ns;
}

static void note_rest(PmonSpikes *spikes, gint64 now_ns)
{
    if (spikes->is_spent && has_rested(spikes, spikes->met_ns, now_ns))
        spikes->is_spent = FALSE;
    /* One that is fired by hand within a spent spike does not wait for that. */
    gint64 since_ns = spikes->spike.to_ns;
    if (spikes->is_open && (spikes->is_spent ? now_ns - since_ns >= spikes->after_ns
                                             : has_rested(spikes, since_ns, now_ns)))
        end_spike(spikes);
}

/* In the sliver that a stop cuts off, one event is a towering rate and none is no lull. So that
 * only counts if its events would have been enough for a whole row. */
static void judge_cell(PmonSpikes *spikes, const PmonSchema *schema, guint entity, double value)
{
    const PmonCondition *condition = &spikes->condition;
    const PmonFrame *frame = &spikes->last;
    Run *run = &g_array_index(spikes->runs, Run, entity);
    gint64 interval_ns = schema->interval_ms * PMON_NS_PER_MS,
           length_ns = frame->end_ns - frame->start_ns;
    if (length_ns < interval_ns / 2) {
        value *= (double)length_ns / (double)interval_ns;
        if (condition->is_below || !schema->columns[condition->column].is_count ||
            !pmon_condition_is_met(condition, value))
            return;
    }
    if (!pmon_condition_is_met(condition, value)) {
        run->goes_on = FALSE;
        return;
    }
    if (!run->goes_on)
        *run = (Run){.goes_on = TRUE, .from_ns = frame->start_ns, .peak = value};
    run->peak = further(spikes, run->peak, value);
    if (frame->end_ns - run->from_ns + MIN(interval_ns, condition->hold_ns) / JITTER <
        condition->hold_ns)
        return;
    spikes->met_ns = frame->end_ns;
    if (!spikes->is_spent)
        include(spikes, run->from_ns, run->peak, entity);
}

void pmon_spikes_judge(PmonSpikes *spikes, const PmonSchema *schema, const PmonFrame *frame)
{
    if (frame->start_ns - spikes->last.end_ns > PMON_NS_PER_MS) {
        g_array_set_size(spikes->runs, 0);
        note_rest(spikes, frame->start_ns);
    }
    spikes->last = *frame;
    spikes->last.cells = NULL;
    spikes->has_frame = TRUE;
    g_array_set_size(spikes->runs, frame->n_entities);
    for (guint entity = 0; entity < frame->n_entities; entity++)
        judge_cell(spikes, schema, entity,
                   frame->cells[entity * frame->n_columns + spikes->condition.column].value);
    if (spikes->owes_firing)
        pmon_spikes_fire(spikes);
    note_rest(spikes, frame->end_ns);
    gint64 limit_ns = spikes->fired_ns + PMON_MAX_SPIKE_NS;
    if (spikes->is_open && frame->end_ns >= limit_ns + spikes->after_ns) {
        spikes->spike.is_too_long = spikes->spike.to_ns >= limit_ns;
        pmon_spikes_cut(spikes);
    }
}

void pmon_spikes_fire(PmonSpikes *spikes)
{
    spikes->owes_firing = !spikes->has_frame;
    if (spikes->has_frame)
        include(spikes, spikes->last.start_ns, NAN, 0);
}

void pmon_spikes_cut(PmonSpikes *spikes)
{
    spikes->is_spent |= spikes->is_open && !isnan(spikes->spike.peak);
    end_spike(spikes);
}

void pmon_spikes_set_threshold(PmonSpikes *spikes, double threshold)
{
    spikes->condition.threshold = threshold;
    g_array_set_size(spikes->runs, 0);
}

const PmonSpike *pmon_spikes_current(const PmonSpikes *spikes)
{
    return spikes->is_open ? &spikes->spike : NULL;
}
