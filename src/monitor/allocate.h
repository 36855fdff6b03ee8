/* Hands out counters, first column first. Only the kernel knows what fits: open, verify by reading,
 * and take back what does not. */
#pragma once

#include "monitor/plan.h"

/* Gives counters to the columns that lack them, first column first, until @max_columns count. New
 * streams go to the end of plan->streams; those that run are not touched. */
void pmon_plan_allocate(PmonPlan *plan, guint max_columns);
/* The same for every column, but a probe that evicts nobody goes first. */
void pmon_plan_retry(PmonPlan *plan);
/* Closes a stream, and gives its cells @verdict. */
void pmon_plan_refuse(PmonPlan *plan, PmonStream *stream, PmonVerdict verdict);
/* The same for one whose reading had @state. */
void pmon_plan_drop(PmonPlan *plan, PmonStream *stream, PmonReadingState state);
