#include "monitor/assembler.h"

#include "monitor/arithmetic.h"

#define NOT_YET G_MININT64
#define STALL_NS PMON_NS_PER_S
/* Readings within this part of an interval count as taken at the same moment. */
#define SAME_MOMENT 100

void pmon_assembler_init(PmonAssembler *assembler, const PmonPlan *plan, gint64 interval_ns,
                         gint64 start_ns)
{
    PmonKernel *kernel = plan->machine->host->kernel;
    gint64 first_ns = kernel->asleep_ns(kernel), second_ns = kernel->asleep_ns(kernel);
    *assembler = (PmonAssembler){plan, interval_ns, start_ns, MAX(first_ns, second_ns),
                                 g_new(PmonCell, plan->n_entities * plan->n_columns)};
}

void pmon_assembler_clear(PmonAssembler *assembler)
{
    g_free(assembler->cells);
}

static guint n_tracks(const PmonAssembler *assembler)
{
    return assembler->plan->streams->len;
}

static PmonTrack *track_at(const PmonAssembler *assembler, guint index)
{
    return ((PmonStream *)assembler->plan->streams->pdata[index])->reader;
}

static gboolean sets_pace(const PmonTrack *track)
{
    return track->has_joined && !track->is_held;
}

static const PmonReading *good_reading(const PmonTrack *track, guint index)
{
    const PmonReading *reading = pmon_track_peek(track, index);
    return reading && reading->state == PMON_READING_OK ? reading : NULL;
}

/* Totals only grow, so passing over a reading loses no counts. */
static void skip_to_nearest(PmonTrack *track, gint64 time_ns)
{
    for (const PmonReading *next; (next = good_reading(track, 1));) {
        if (next->time_ns - time_ns >= time_ns - pmon_track_peek(track, 0)->time_ns)
            break;
        pmon_ring_pop(track->ring);
    }
}

static gint64 end_by_readings(PmonAssembler *assembler)
{
    gint64 latest_ns = NOT_YET, end_ns = G_MAXINT64;
    for (guint i = 0; i < n_tracks(assembler); i++) {
        const PmonTrack *track = track_at(assembler, i);
        if (!sets_pace(track))
            continue;
        if (!good_reading(track, 0))
            return NOT_YET;
        latest_ns = MAX(latest_ns, pmon_track_peek(track, 0)->time_ns);
    }
    for (guint i = 0; i < n_tracks(assembler); i++) {
        PmonTrack *track = track_at(assembler, i);
        if (!sets_pace(track))
            continue;
        skip_to_nearest(track, latest_ns);
        gint64 time_ns = pmon_track_peek(track, 0)->time_ns;
        gboolean nearer_may_come =
            time_ns < latest_ns - assembler->interval_ns / 2 && !pmon_track_peek(track, 1);
        end_ns = MIN(end_ns, nearer_may_come ? NOT_YET : time_ns);
    }
    return end_ns;
}

/* With nothing that is read for every row, the clock ends frames; a stall gives one long one. */
static gint64 end_by_clock(const PmonAssembler *assembler)
{
    gint64 end_ns = assembler->end_ns + assembler->interval_ns;
    gint64 late_ns = pmon_host_now(assembler->plan->machine->host) - end_ns;
    for (guint i = 0; i < n_tracks(assembler); i++) {
        const PmonTrack *track = track_at(assembler, i);
        const PmonReading *next =
            track->has_joined && track->to->time_ns < end_ns ? pmon_track_peek(track, 0) : NULL;
        if (next && next->time_ns - track->to->time_ns > 5 * track->period_ns)
            return MAX(end_ns, next->time_ns);
    }
    if (!n_tracks(assembler) && late_ns > STALL_NS)
        return end_ns + late_ns - late_ns % assembler->interval_ns;
    return late_ns >= 0 ? end_ns : NOT_YET;
}

/* A frame waits for the end of the block that it lies in. */
static gboolean held_tracks_reach(const PmonAssembler *assembler, gint64 end_ns)
{
    for (guint i = 0; i < n_tracks(assembler); i++) {
        PmonTrack *track = track_at(assembler, i);
        if (track->has_joined && track->is_held && !pmon_track_reaches(track, end_ns))
            return FALSE;
    }
    return TRUE;
}

static gint64 find_end(PmonAssembler *assembler, gboolean is_closing)
{
    gboolean has_pace = FALSE;
    for (guint i = 0; i < n_tracks(assembler); i++) {
        PmonTrack *track = track_at(assembler, i);
        track->has_joined |=
            track->to->time_ns <= assembler->end_ns + assembler->interval_ns * 9 / 10;
        has_pace |= sets_pace(track);
        if (is_closing && sets_pace(track) && !pmon_track_peek(track, 1))
            return NOT_YET;
    }
    gint64 end_ns = has_pace ? end_by_readings(assembler) : end_by_clock(assembler);
    return end_ns != NOT_YET && held_tracks_reach(assembler, end_ns) ? end_ns : NOT_YET;
}

static gint64 find_last_end(const PmonAssembler *assembler)
{
    gint64 end_ns = NOT_YET;
    for (guint i = 0; i < n_tracks(assembler); i++) {
        PmonTrack *track = track_at(assembler, i);
        while (pmon_track_peek(track, 1))
            pmon_ring_pop(track->ring);
        if (pmon_track_peek(track, 0))
            end_ns = MAX(end_ns, pmon_track_peek(track, 0)->time_ns);
        track->has_joined = TRUE;
    }
    return end_ns;
}

/* Returns the suspended time up to the frame's end. */
static gint64 advance_tracks(const PmonAssembler *assembler, gint64 end_ns)
{
    PmonKernel *kernel = assembler->plan->machine->host->kernel;
    gint64 step_ns = end_ns - assembler->end_ns,
           slack_ns = MIN(assembler->interval_ns, step_ns) / SAME_MOMENT;
    gint64 asleep_ns = n_tracks(assembler) ? 0 : kernel->asleep_ns(kernel), by_blocks_ns = 0;
    gboolean has_pace = FALSE;
    for (guint i = 0; i < n_tracks(assembler); i++) {
        PmonTrack *track = track_at(assembler, i);
        if (!track->has_joined)
            continue;
        if (track->is_held) {
            pmon_track_cover(track, assembler->end_ns, end_ns);
            by_blocks_ns = MAX(by_blocks_ns, track->to->asleep_ns);
            continue;
        }
        const PmonReading *front = pmon_track_peek(track, 0);
        if (!front) {
            track->seconds = 0;
            continue;
        }
        has_pace = TRUE;
        asleep_ns = MAX(asleep_ns, front->asleep_ns);
        pmon_track_advance(track, front->time_ns - end_ns <= slack_ns ? G_MAXINT64 : end_ns);
        /* So that a rate times the frame's length is the count. */
        if (ABS(track->to->time_ns - track->from->time_ns - step_ns) <= 2 * slack_ns)
            track->seconds = (double)step_ns / PMON_NS_PER_S;
    }
    /* A block reaches beyond the frame, and so may its suspend. */
    return has_pace ? asleep_ns : MAX(asleep_ns, by_blocks_ns);
}

static void blank_escaped_cells(PmonAssembler *assembler, gint64 end_ns, gboolean is_closing)
{
    const PmonPlan *plan = assembler->plan;
    pmon_exec_watch_look(plan->exec_watch, is_closing);
    for (guint i = 0; i < plan->n_entities * plan->n_columns; i++)
        assembler->cells[i] = pmon_plan_unless_escaped(
            plan, &plan->bindings[i], assembler->cells[i], assembler->end_ns, end_ns);
}

gboolean pmon_assembler_next(PmonAssembler *assembler, gboolean is_closing, PmonFrame *frame)
{
    const PmonPlan *plan = assembler->plan;
    gint64 end_ns = find_end(assembler, is_closing);
    if (end_ns == NOT_YET && is_closing)
        end_ns = find_last_end(assembler);
    if (end_ns == NOT_YET)
        return FALSE;
    end_ns = MAX(end_ns, assembler->end_ns + 1000);

    gint64 start_ns = assembler->end_ns + assembler->asleep_ns,
           asleep_ns = advance_tracks(assembler, end_ns);
    gboolean slept = asleep_ns - assembler->asleep_ns > PMON_SHORTEST_SUSPEND_NS;
    double seconds = (double)(end_ns - assembler->end_ns) / PMON_NS_PER_S;
    for (guint i = 0; i < plan->n_entities * plan->n_columns; i++)
        assembler->cells[i] =
            slept ? pmon_cell_gap(PMON_REASON_SUSPENDED)
                  : pmon_binding_evaluate(plan, &plan->bindings[i], seconds, pmon_track_cell, NULL);
    if (plan->exec_watch)
        blank_escaped_cells(assembler, end_ns, is_closing);
    if (slept)
        assembler->asleep_ns = asleep_ns;
    assembler->end_ns = end_ns;
    *frame = (PmonFrame){
        .start_ns = start_ns,
        .end_ns = end_ns + assembler->asleep_ns,
        .wall_us = g_get_real_time() - (pmon_host_now(plan->machine->host) - end_ns) / 1000,
        .n_entities = plan->n_entities,
        .n_columns = plan->n_columns,
        .cells = assembler->cells,
    };
    return TRUE;
}
