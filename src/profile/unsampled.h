/* What a program's event counted and no sample stands for. Each task has its own way to go to the
 * next sample, and what it has gone is lost when it ends: all of a task that is short. */
#pragma once

#include "profile/records.h"

#define PMON_MAX_END_MOMENTS 128

/* Starts as all zero. */
typedef struct {
    gboolean counts_other_modes; /* a clock counts in the modes that it does not sample */
    guint64 accounted;           /* for by samples, or by earlier answers */
    guint64 period;              /* the longest so far */
    /* When tasks ended and samples were lost, since the last answer. Close ones share an entry. */
    struct {
        gint64 time_ns;
        double count;
    } moments[PMON_MAX_END_MOMENTS];
    guint n_moments;
    gint64 last_end_ns;
    gint64 looked_ns; /* for the owner: last_end_ns when it last read the count */
} PmonUnsampled;

/* Takes any record but a sample of another event. */
void pmon_unsampled_note(PmonUnsampled *unsampled, const PmonRecord *record);
/* Appends the weight that is newly known to be missing, shared out over the moments at which it
 * went missing. All samples up to the moment of @count must have been noted. */
void pmon_unsampled_take(PmonUnsampled *unsampled, guint64 count, guint n_cpus,
                         gboolean by_cpu_time, GArray *records);
