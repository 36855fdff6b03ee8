/* An unpinned group that no longer fits does not fail: it only stops running, with every column in
 * it. This finds such groups, so that they can be planned again and keep the columns that do fit.
 */
#pragma once

#include "monitor/plan.h"

typedef struct PmonCrowding PmonCrowding;

PmonCrowding *pmon_crowding_new(const PmonPlan *plan);
void pmon_crowding_free(PmonCrowding *crowding);
void pmon_crowding_note(PmonCrowding *crowding, const PmonFrame *frame);
/* The streams to give up, going by the frames since the last call. */
GPtrArray *pmon_crowding_take_streams(PmonCrowding *crowding);
