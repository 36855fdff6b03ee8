/* The running totals of one source at one moment. */
#pragma once

#include <glib.h>

typedef enum {
    PMON_READING_OK,
    PMON_READING_EVICTED, /* the group lost its counters */
    PMON_READING_OFFLINE,
    PMON_READING_REMOVED, /* its cgroup was */
} PmonReadingState;

/* From n_read on, this is the layout of a perf group read, which lands here without a copy. */
typedef struct {
    gint64 time_ns;   /* CLOCK_MONOTONIC */
    gint64 asleep_ns; /* time spent suspended before it */
    guint32 state;    /* a PmonReadingState; any but OK is a source's last */
    guint32 epoch;    /* changes when counts were lost: totals of two epochs do not subtract */
    guint64 n_read;
    guint64 enabled_ns, running_ns;
    guint64 words[];
} PmonReading;

/* The slot of a polled source: two words. */
typedef struct {
    guint64 value; /* a total, or the bits of a gint64 level */
    guint64 epoch; /* 0 while there is no value; otherwise as PmonReading's */
} PmonPolledSlot;
