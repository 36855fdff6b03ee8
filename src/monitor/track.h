/* A stream over time. A backend's thread collects its readings; the main thread turns them to
 * values.
 */
#pragma once

#include "monitor/plan.h"
#include "monitor/ring.h"

typedef struct {
    PmonStream *stream;
    const PmonHost *host;
    PmonRing *ring;
    gsize reading_size;
    gint64 period_ns;
    gint64 tick_ns;   /* of its coarsest counter */
    gboolean is_held; /* read less often than rows are made, which then share a block's value */

    /* The collecting side. */
    guint batch; /* readings for each visit; above 1 while the kernel times them */
    gint64 due_ns, newest_ns, accept_after_ns, asleep_ns;
    gboolean has_ended;
    PmonReading *scratch;
    gint drops; /* readings that found the ring full; their counts arrive with the next */

    /* The main thread's side: the present row covers from..to, or ends in that block. */
    gboolean has_joined;
    PmonReading *from, *to;
    double seconds;
    gint64 first_ns; /* when it was first read */
    PmonCell *cells; /* of a held track: the present row's, by slot */
} PmonTrack;

PmonTrack *pmon_track_new(PmonStream *stream, const PmonHost *host, gint64 interval_ns,
                          guint batch);
void pmon_track_free(PmonTrack *track);
/* Takes the first reading, from which the others count. */
void pmon_track_start(PmonTrack *track, gboolean may_use_timer);
/* With @is_last, reads the source even if the kernel has just done so. */
void pmon_track_collect(PmonTrack *track, gboolean is_last);

static inline const PmonReading *pmon_track_peek(const PmonTrack *track, guint index)
{
    return pmon_ring_peek(track->ring, index);
}

/* Moves the present row on to the front reading. If that is later than @until_ns, the rest of its
 * counts is left for the next row. */
void pmon_track_advance(PmonTrack *track, gint64 until_ns);
/* For a held track: whether it has been read at @end_ns or later, or never will be. */
gboolean pmon_track_reaches(PmonTrack *track, gint64 end_ns);
/* For a held track: gives the present row its share of each block that it overlaps. */
void pmon_track_cover(PmonTrack *track, gint64 start_ns, gint64 end_ns);
/* A PmonCounterFunc for the present row. */
PmonCell pmon_track_cell(const PmonCounter *counter, gconstpointer unused);
