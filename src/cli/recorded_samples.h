/* What --profile adds to a recording. */
#pragma once

#include "feed/feed.h"

typedef struct PmonRecordedSamples PmonRecordedSamples;

/* Has @feed, which is started, sample CPU time with stacks and waits, and says what of that is not
 * allowed. Sinks that are to have every sample are added before. NULL if nothing can be sampled. */
PmonRecordedSamples *pmon_recorded_samples_start(PmonFeed *feed, PmonTarget target,
                                                 gboolean is_kept_briefly, GError **error);
/* Before the feed is freed. */
void pmon_recorded_samples_free(PmonRecordedSamples *samples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonRecordedSamples, pmon_recorded_samples_free)
