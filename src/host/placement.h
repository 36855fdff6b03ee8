/* Where our own threads run, so that the monitor does not show in its own graphs. */
#pragma once

#include "host/machine.h"

/* Moves the calling thread off the cores of @watched, within the CPUs that the program was started
 * with. If that leaves none, it goes to @fallback_cpu, or with -1 anywhere. NULL watches nothing.
 */
void pmon_placement_avoid(const PmonMachine *machine, const PmonCpus *watched, int fallback_cpu);

/* Gives the calling thread back the CPUs and the descriptor limit that the program was started
 * with. Safe between fork and exec. */
void pmon_placement_restore(void);
