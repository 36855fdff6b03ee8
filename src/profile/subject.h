/* From an event spec to a running profiler. */
#pragma once

#include "catalog/catalog.h"
#include "profile/profiler.h"

/* The name of the event that explains @spec: itself, or the one that its metric file names. NULL,
 * with the reason, for what cannot be sampled, such as an OS counter or a formula over several
 * events. */
char *pmon_sampled_spec(PmonCatalog *catalog, const PmonTarget *target, const char *spec,
                        PmonVerdict *refusal);

/* Samples the event that explains @spec, or CPU time for NULL. */
PmonProfiler *pmon_profiler_for_spec(PmonCatalog *catalog, const PmonTarget *target,
                                     const char *spec, PmonVerdict *refusal);

/* What the ranking is by, and how many samples it rests on. @event names what was asked for. */
char *pmon_ranking_heading(const PmonRanking *ranking, const char *event);
