/* Lets the kernel time a group's readings: a cpu-clock member samples the whole group into a ring,
 * so nothing of ours runs on the watched CPU. */
#pragma once

#include "source/source.h"

typedef struct PmonPerfTimer PmonPerfTimer;

/* Lowers @batch to what is safe. NULL where the kernel does not allow it. */
PmonPerfTimer *pmon_perf_timer_new(const PmonHost *host, int leader, const PmonCode *leader_code,
                                   PmonAttachPoint at, guint n_slots, gint64 interval_ns,
                                   guint *batch);
void pmon_perf_timer_free(PmonPerfTimer *timer);
/* Bumps @epoch where the kernel stopped the group and counts were lost. */
PmonTimerState pmon_perf_timer_drain(PmonPerfTimer *timer, guint32 *epoch, PmonReading *scratch,
                                     PmonReadingFunc func, gpointer data);
