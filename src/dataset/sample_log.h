/* Samples, or waits, in the order in which they came. The oldest give up their times to make room,
 * and are folded into totals by thread and stack. Not thread-safe. */
#pragma once

#include "dataset/sample_stacks.h"

/* What one entry holds: 18 minutes, in nanoseconds. */
#define PMON_MAX_ENTRY_WEIGHT ((G_GUINT64_CONSTANT(1) << 40) - 1)
#define PMON_MAX_ENTRY_COUNT ((1 << 24) - 1)

/* A PmonSample whose stack includes its location, and whose weight is whole. */
typedef struct {
    gint64 time_ns;
    guint64 weight, count;
    guint32 thread, stack;
    guint8 state, stack_end, by_cpu_time;
} PmonStoredSample;

/* What @sample points at lasts for the call. */
typedef void (*PmonStoredSampleFunc)(const PmonStoredSample *sample, gpointer data);

typedef struct {
    gint64 from_ns, to_ns; /* @to_ns is not in the period */
    gboolean waits;
    gboolean by_cpu_time; /* which of the two ways of sampling counts */
    gboolean is_replay;   /* then both do, but no folded totals, which have no times */
} PmonSampleScan;

/* From the start of the first to the end of the last. Where there are none, it is the wrong way
 * round. */
typedef struct {
    gint64 first_ns, last_ns;
} PmonSampleRange;

#define PMON_NO_SAMPLE_RANGE ((PmonSampleRange){.first_ns = G_MAXINT64, .last_ns = G_MININT64})

static inline gboolean pmon_sample_range_is_empty(PmonSampleRange range)
{
    return range.first_ns > range.last_ns;
}

static inline gboolean pmon_stored_sample_same_place(const PmonStoredSample *left,
                                                     const PmonStoredSample *right)
{
    return left->stack == right->stack && left->thread == right->thread &&
           left->state == right->state && left->stack_end == right->stack_end &&
           left->by_cpu_time == right->by_cpu_time;
}

/* Cuts a wait down to what lies in @scan's period. FALSE if @sample is not in it at all. */
gboolean pmon_stored_sample_clip(PmonStoredSample *sample, const PmonSampleScan *scan);

typedef struct PmonSampleLog PmonSampleLog;

/* @stacks must outlive it. No period starts before @from_ns. */
PmonSampleLog *pmon_sample_log_new(PmonSampleStacks *stacks, gint64 from_ns);
void pmon_sample_log_free(PmonSampleLog *log);

/* Takes over a hold on @sample's thread and one on its stack. */
void pmon_sample_log_append(PmonSampleLog *log, const PmonStoredSample *sample);
/* Folds the oldest until @length are left. Once there are @max_totals, it drops them instead. */
void pmon_sample_log_fold(PmonSampleLog *log, guint length, guint max_totals);
/* G_MAXINT64 if no entry has a time. */
gint64 pmon_sample_log_oldest_ns(const PmonSampleLog *log);
void pmon_sample_log_drop_oldest(PmonSampleLog *log);
/* Drops the totals, if all that is in them ended before @time_ns. */
void pmon_sample_log_drop_totals(PmonSampleLog *log, gint64 time_ns);

/* Totals come first, and only for a period that holds them all. Gives the part of the period from
 * which samples are missing. */
PmonSampleRange pmon_sample_log_scan(const PmonSampleLog *log, const PmonSampleScan *scan,
                                     PmonStoredSampleFunc func, gpointer data);
