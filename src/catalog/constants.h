/* What a formula can know of the machine: #smt_on and the like, as perf names them. */
#pragma once

#include "host/machine.h"

/* @name has its "#", and any letter case. */
gboolean pmon_constant_exists(const char *name);
/* NAN if the machine does not tell. @splits_cores: some thread of a counted core is left out. */
double pmon_constant_value(const char *name, const PmonMachine *machine, const PmonCoreType *type,
                           gboolean splits_cores);
/* All of them, for a message. */
char *pmon_constant_names(void);
