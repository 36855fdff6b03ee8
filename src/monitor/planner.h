/* From a request to a plan whose counters are yet to be opened. */
#pragma once

#include "monitor/plan.h"

/* Resolves the request's specs. Opens nothing. */
PmonPlan *pmon_plan_new(PmonCatalog *catalog, const PmonRequest *request);
void pmon_plan_free(PmonPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonPlan, pmon_plan_free)
