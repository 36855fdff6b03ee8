/* The local feed's sampling: a profiler whose samples go to the feed's sinks. */
#pragma once

#include "feed/context.h"
#include "feed/provider.h"

typedef struct PmonLocalSamples PmonLocalSamples;

/* Both must outlive it. */
PmonLocalSamples *pmon_local_samples_new(PmonFeed *feed, PmonContext *context);
void pmon_local_samples_free(PmonLocalSamples *samples);

/* Unless the feed flows, sampling is paused at the most. */
void pmon_local_samples_request(PmonLocalSamples *samples, const PmonSampleRequest *request);
void pmon_local_samples_pause(PmonLocalSamples *samples);
void pmon_local_samples_settle(PmonLocalSamples *samples, GSourceOnceFunc done, gpointer data);
void pmon_local_samples_settle_now(PmonLocalSamples *samples);
