/* A plan as those outside the monitor see it. */
#pragma once

#include "model/schema.h"
#include "monitor/plan.h"

PmonSchema *pmon_plan_describe(const PmonPlan *plan);
/* Whether @schema, which was made of @plan, still has its verdicts. */
gboolean pmon_plan_is_described(const PmonPlan *plan, const PmonSchema *schema);
