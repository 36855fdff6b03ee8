#include "monitor/track.h"

#include "monitor/arithmetic.h"

/* How long the main loop may stall before rows merge. */
#define RING_SPAN_NS (2 * PMON_NS_PER_S)
#define MIN_RING_READINGS 32
/* A run's last row is cut short. It has no figure only where it can hold next to nothing. */
#define TICKS_IN_LAST_ROW 2

PmonTrack *pmon_track_new(PmonStream *stream, const PmonHost *host, gint64 interval_ns, guint batch)
{
    PmonTrack *track = stream->reader = g_new0(PmonTrack, 1);
    for (guint i = 0; i < stream->counters->len; i++) {
        const PmonCounter *counter = stream->counters->pdata[i];
        track->tick_ns = MAX(track->tick_ns, counter->event->tick_ms * PMON_NS_PER_MS);
    }
    gint64 block_ns = MAX(stream->source->min_period_ns, PMON_TICKS_IN_BLOCK * track->tick_ns);
    gint64 rows_per_reading = MAX(1, (block_ns + interval_ns - 1) / interval_ns);
    track->stream = stream;
    track->host = host;
    track->period_ns = rows_per_reading * interval_ns;
    track->is_held = rows_per_reading > 1;
    track->batch = batch;
    track->reading_size = pmon_source_reading_size(stream->source);
    gint64 span_ns = MAX(RING_SPAN_NS, 3 * interval_ns * batch);
    track->ring =
        pmon_ring_new(track->reading_size, MAX(span_ns / track->period_ns, MIN_RING_READINGS));
    track->scratch = g_malloc0(track->reading_size);
    track->from = g_malloc0(track->reading_size);
    track->to = g_malloc0(track->reading_size);
    track->cells = g_new(PmonCell, stream->source->n_slots);
    for (guint slot = 0; slot < stream->source->n_slots; slot++)
        track->cells[slot] = pmon_cell_gap(PMON_REASON_STARTING);
    return track;
}

void pmon_track_free(PmonTrack *track)
{
    pmon_ring_free(track->ring);
    g_free(track->cells);
    g_free(track->scratch);
    g_free(track->from);
    g_free(track->to);
    g_free(track);
}

static void read_now(PmonTrack *track, PmonReading *reading)
{
    PmonSource *source = track->stream->source;
    if (source->ops->read_timed) {
        source->ops->read_timed(source, reading);
    } else {
        source->ops->read(source, reading);
        reading->time_ns = pmon_host_now(track->host);
    }
    track->accept_after_ns = reading->time_ns + track->period_ns / 4;
}

void pmon_track_start(PmonTrack *track, gboolean may_use_timer)
{
    PmonSource *source = track->stream->source;
    guint batch = may_use_timer && track->batch > 1 && source->ops->start_timer
                      ? source->ops->start_timer(source, track->period_ns, track->batch)
                      : 0;
    track->batch = MAX(batch, 1);
    track->asleep_ns = track->host->kernel->asleep_ns(track->host->kernel);
    read_now(track, track->to);
    track->to->asleep_ns = track->asleep_ns;
    track->first_ns = track->newest_ns = track->to->time_ns;
    memcpy(track->from, track->to, track->reading_size);
}

static void push(PmonTrack *track, PmonReading *reading)
{
    reading->asleep_ns = track->asleep_ns;
    if (reading->time_ns <= track->newest_ns && reading->state == PMON_READING_OK)
        return;
    track->newest_ns = reading->time_ns;
    if (pmon_ring_push(track->ring, reading))
        track->has_ended = reading->state != PMON_READING_OK;
    else
        g_atomic_int_inc(&track->drops);
}

/* A sample taken around one of our own reads could lie on either side of it. */
static void push_sample(PmonReading *reading, gpointer data)
{
    PmonTrack *track = data;
    if (reading->time_ns > track->accept_after_ns)
        push(track, reading);
}

void pmon_track_collect(PmonTrack *track, gboolean is_last)
{
    PmonSource *source = track->stream->source;
    if (track->has_ended)
        return;
    gint64 asleep_ns = track->host->kernel->asleep_ns(track->host->kernel);
    gboolean slept = asleep_ns - track->asleep_ns > PMON_SHORTEST_SUSPEND_NS;
    track->asleep_ns = MAX(track->asleep_ns, asleep_ns);
    if (track->batch > 1) {
        gint64 now_ns = pmon_host_now(track->host);
        /* Nothing tells between which two samples the machine slept, so the batch is one gap. */
        if (slept)
            track->accept_after_ns = G_MAXINT64;
        PmonTimerState state = source->ops->drain(source, track->scratch, push_sample, track);
        if (state == PMON_TIMER_STOPPED)
            track->batch = 1;
        /* Samples that do not come mean a group that no longer runs; a read says why. */
        gint64 patience_ns =
            state == PMON_TIMER_RUNNING ? track->period_ns * 3 / 2 : track->period_ns / 2;
        if (!is_last && !slept && now_ns - track->newest_ns < patience_ns)
            return;
    }
    read_now(track, track->scratch);
    push(track, track->scratch);
}

void pmon_track_advance(PmonTrack *track, gint64 until_ns)
{
    const PmonReading *front = pmon_track_peek(track, 0);
    PmonReading *spare = track->from;
    track->from = track->to;
    track->to = spare;
    if (front->time_ns > until_ns && until_ns > track->from->time_ns)
        pmon_reading_interpolate(track->stream, track->to, track->from, front, until_ns);
    else
        memcpy(track->to, front, track->reading_size);
    track->seconds = (double)(track->to->time_ns - track->from->time_ns) / PMON_NS_PER_S;
    pmon_ring_pop(track->ring);
}

gboolean pmon_track_reaches(PmonTrack *track, gint64 end_ns)
{
    if (track->to->time_ns >= end_ns)
        return TRUE;
    /* Blocks that lie wholly within the row become one, which keeps room in the ring. */
    const PmonReading *next;
    while ((next = pmon_track_peek(track, 1)) && next->state == PMON_READING_OK &&
           next->time_ns < end_ns)
        pmon_ring_pop(track->ring);
    const PmonReading *front = pmon_track_peek(track, 0);
    return next || (front && (front->time_ns >= end_ns || front->state != PMON_READING_OK));
}

static PmonCell cell_between(const PmonTrack *track, const PmonCounter *counter)
{
    PmonCell cell = pmon_counter_between(counter, track->from, track->to, track->seconds);
    return pmon_counter_unless_coarse(counter, cell, track->seconds,
                                      track->from->time_ns == track->first_ns ? PMON_TICKS_IN_RUN
                                                                              : TICKS_IN_LAST_ROW);
}

/* Takes the present block into the row, of which it is @share so far. */
static void blend_block(PmonTrack *track, double share, gboolean sets_levels)
{
    gboolean slept = track->to->asleep_ns - track->from->asleep_ns > PMON_SHORTEST_SUSPEND_NS;
    for (guint i = 0; i < track->stream->counters->len; i++) {
        const PmonCounter *counter = track->stream->counters->pdata[i];
        PmonCell *row = &track->cells[counter->slot];
        PmonCell block =
            slept ? pmon_cell_gap(PMON_REASON_SUSPENDED) : cell_between(track, counter);
        if (counter->event->is_level) {
            *row = sets_levels ? block : *row;
        } else if (share >= 1 || isnan(block.value)) {
            *row = block;
        } else {
            row->value += (block.value - row->value) * share;
            row->counted += (block.counted - row->counted) * share;
        }
    }
}

void pmon_track_cover(PmonTrack *track, gint64 start_ns, gint64 end_ns)
{
    for (gint64 covered_ns = 0;; pmon_track_advance(track, G_MAXINT64)) {
        gint64 overlap_ns = MIN(track->to->time_ns, end_ns) - MAX(track->from->time_ns, start_ns);
        if (overlap_ns > 0) {
            /* Rows and blocks end a moment apart, and a level is not taken from such a sliver. */
            gboolean sets_levels = overlap_ns > MIN(covered_ns, track->period_ns / 2);
            covered_ns += overlap_ns;
            blend_block(track, (double)overlap_ns / covered_ns, sets_levels);
        }
        const PmonReading *front = pmon_track_peek(track, 0);
        if (track->to->time_ns >= end_ns || !front)
            return;
        /* The reading that tells of the source's end stays for the monitor to find. */
        if (front->state != PMON_READING_OK) {
            for (guint i = 0; i < track->stream->counters->len; i++) {
                const PmonCounter *counter = track->stream->counters->pdata[i];
                track->cells[counter->slot] = pmon_counter_between(counter, track->to, front, 1);
            }
            return;
        }
    }
}

PmonCell pmon_track_cell(const PmonCounter *counter, gconstpointer unused)
{
    const PmonTrack *track = counter->stream->reader;
    if (track->is_held)
        return track->cells[counter->slot];
    return track->seconds > 0 ? cell_between(track, counter) : pmon_cell_gap(PMON_REASON_STARTING);
}
