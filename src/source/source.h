/* Something that gives readings: a perf group, or one of the polled sources. */
#pragma once

#include "catalog/measure.h"
#include "host/attach.h"
#include "model/frame.h"
#include "model/reading.h"

/* The most members that a timer adds to the end of a perf group. */
#define PMON_TIMER_MEMBERS 2
/* For sources that read the kernel's text files. */
#define PMON_FILE_PERIOD_NS (10 * PMON_NS_PER_MS)

typedef struct PmonSource PmonSource;
typedef void (*PmonReadingFunc)(PmonReading *reading, gpointer data);

typedef enum {
    PMON_TIMER_RUNNING,
    PMON_TIMER_RESTARTED, /* its next reading is one interval from now */
    PMON_TIMER_STOPPED,   /* for good: go on with read() */
} PmonTimerState;

/* One thread at a time uses a source; only between() and describe() may be called beside it. */
typedef struct {
    /* Fills in all but the times. Once it has run, it allocates only when devices change. */
    void (*read)(PmonSource *source, PmonReading *reading);
    void (*free)(PmonSource *source);

    /* Polled sources: a slot for @event on a CPU or the system; or -1 and the reason. */
    int (*add)(PmonSource *source, const PmonEvent *event, PmonAttachPoint at,
               PmonVerdict *refusal);
    /* Polled sources: a slot's rate over @seconds, or its level, or why there is none. */
    PmonCell (*between)(const PmonSource *source, guint slot, const PmonPolledSlot *before,
                        const PmonPolledSlot *after, double seconds);

    /* Optional: as read(), with the time too, where the source knows it better than the caller. */
    void (*read_timed)(PmonSource *source, PmonReading *reading);
    /* Optional: has the kernel take a reading every interval. Returns how many may pile up between
     * drains, at most @batch; 0 if it cannot be done. */
    guint (*start_timer)(PmonSource *source, gint64 interval_ns, guint batch);
    PmonTimerState (*drain)(PmonSource *source, PmonReading *scratch, PmonReadingFunc func,
                            gpointer data);

    /* Optional, for polled sources that learn only by reading what a slot is. Returns whether
     * @column changed. */
    gboolean (*describe)(PmonSource *source, guint slot, PmonColumn *column);
} PmonSourceOps;

struct PmonSource {
    const PmonSourceOps *ops;
    guint n_slots;
    gint64 min_period_ns; /* it is not worth reading more often */
};

static inline gboolean pmon_source_is_polled(const PmonSource *source)
{
    return source->ops->add != NULL;
}

static inline PmonPolledSlot *pmon_polled_slot(const PmonReading *reading, guint slot)
{
    return (PmonPolledSlot *)reading->words + slot;
}

static inline PmonCell pmon_polled_level(const PmonPolledSlot *slot)
{
    return (PmonCell){.value = (double)(gint64)slot->value, .counted = 1};
}

/* A gap with @break_reason unless the two are totals of one epoch. */
static inline PmonCell pmon_polled_rate(const PmonPolledSlot *before, const PmonPolledSlot *after,
                                        double seconds, PmonReasonCode break_reason)
{
    if (before->epoch != after->epoch || after->value < before->value)
        return pmon_cell_gap(break_reason);
    return (PmonCell){.value = (double)(after->value - before->value) / seconds, .counted = 1};
}

/* The size of a PmonReading of this source. */
static inline gsize pmon_source_reading_size(const PmonSource *source)
{
    if (pmon_source_is_polled(source))
        return sizeof(PmonReading) + source->n_slots * sizeof(PmonPolledSlot);
    return sizeof(PmonReading) + (source->n_slots + PMON_TIMER_MEMBERS) * sizeof(guint64);
}
