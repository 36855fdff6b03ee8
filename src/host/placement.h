/* Where our own threads run, so that the monitor does not show in its own graphs. */
#pragma once

#include "host/attach.h"

/* Moves the calling thread off the cores of @watched, within the CPUs that the program was started
 * with. If that leaves none, it may run on any of them. NULL watches nothing. */
void pmon_placement_avoid(const PmonMachine *machine, const PmonCpus *watched);
/* The same for a thread that reads the counters at @at. If they are a CPU's and no other is left,
 * it goes there, and so disturbs no second one. */
void pmon_placement_for_reading(const PmonMachine *machine, const PmonCpus *watched,
                                PmonAttachPoint at);

/* Lets a thread move to the CPUs on which it tries counters. Call it before there are threads. */
void pmon_placement_allow_moving(void);

/* Gives the calling thread back the CPUs and the descriptor limit that the program was started
 * with. Safe between fork and exec. */
void pmon_placement_restore(void);
