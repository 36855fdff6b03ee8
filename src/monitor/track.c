#include "monitor/track.h"

#include <glib/gi18n-lib.h>

#include "monitor/arithmetic.h"

/* How long the main loop may stall before rows merge. */
#define RING_SPAN_NS (2 * PMON_NS_PER_S)
#define MIN_RING_READINGS 32
/* Coarse counters: half a second, less some jitter; at the start, as little as eight ticks. */
#define COARSE_WINDOW_NS (495 * PMON_NS_PER_MS)
#define COARSE_MIN_WINDOW_NS (80 * PMON_NS_PER_MS)

PmonTrack *pmon_track_new(PmonStream *stream, const PmonHost *host, gint64 interval_ns, guint batch)
{
    PmonTrack *track = stream->reader = g_new0(PmonTrack, 1);
    gint64 rows_per_reading =
        MAX(1, (stream->source->min_period_ns + interval_ns - 1) / interval_ns);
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
    return track;
}

void pmon_track_free(PmonTrack *track)
{
    pmon_ring_free(track->ring);
    g_queue_clear_full(&track->trail, g_free);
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

static void remember(PmonTrack *track, const PmonReading *reading)
{
    if (!track->stream->has_coarse)
        return;
    g_queue_push_tail(&track->trail, g_memdup2(reading, track->reading_size));
    while (track->trail.length > 1 &&
           reading->time_ns - ((PmonReading *)track->trail.head->next->data)->time_ns >=
               COARSE_WINDOW_NS)
        g_free(g_queue_pop_head(&track->trail));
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
    track->newest_ns = track->to->time_ns;
    memcpy(track->from, track->to, track->reading_size);
    remember(track, track->to);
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
    remember(track, front);
    pmon_ring_pop(track->ring);
}

PmonCell pmon_track_cell(const PmonCounter *counter, gconstpointer unused)
{
    const PmonTrack *track = counter->stream->reader;
    if (track->seconds <= 0)
        return pmon_cell_gap(PMON_REASON_STARTING);
    if (!counter->event->os || !(counter->event->os->flags & PMON_OS_COARSE))
        return pmon_counter_between(counter, track->from, track->to, track->seconds);
    const PmonReading *from = track->trail.head->data, *to = track->trail.tail->data;
    if (to->time_ns - from->time_ns < COARSE_MIN_WINDOW_NS)
        return pmon_cell_gap(PMON_REASON_STARTING);
    return pmon_counter_between(counter, from, to,
                                (double)(to->time_ns - from->time_ns) / PMON_NS_PER_S);
}
