/* Samples in the formats of other tools. Any thread may call. */
#pragma once

#include "dataset/samples.h"

/* A line for each stack, as flamegraph.pl reads it. */
GBytes *pmon_samples_to_folded(PmonSamples *samples, const PmonSampleQuery *query);
/* A gzipped profile.proto, as pprof reads it. */
GBytes *pmon_samples_to_pprof(PmonSamples *samples, const PmonSampleQuery *query);
