/* A backend thread, which collects its tracks' readings at absolute deadlines. */
#pragma once

#include "monitor/track.h"

typedef struct PmonLane PmonLane;

/* For the tracks of one CPU, or of the system for all others. Deadlines are whole periods after
 * @epoch_ns. */
PmonLane *pmon_lane_new(const PmonPlan *plan, PmonAttachPoint at, gint64 epoch_ns);
/* Stops the thread. The tracks are the caller's. */
void pmon_lane_free(PmonLane *lane);
void pmon_lane_add(PmonLane *lane, PmonTrack *track);
void pmon_lane_remove(PmonLane *lane, PmonTrack *track);
