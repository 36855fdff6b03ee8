/* The machine's cores as a window sees them: which have a window, and how busy each has been. */
#pragma once

#include "feed/computer.h"

#define PMON_LOWEST_FREE_CORE (-1)

typedef struct PmonCores PmonCores;

/* Borrows @computer. */
PmonCores *pmon_cores_new(PmonComputer *computer);
void pmon_cores_free(PmonCores *cores);

/* An array of PmonCore. */
const GPtrArray *pmon_cores_all(const PmonCores *cores);
/* A percentage for each core, over the last few seconds; NAN where it is not known. */
double *pmon_cores_read_loads(PmonCores *cores);

/* Claims a core for this process, in place of the one that it had. */
const PmonCore *pmon_cores_claim(PmonCores *cores, int index, GError **error);
void pmon_cores_release(PmonCores *cores);
/* As pmon_claims_is_taken(). */
gboolean pmon_cores_is_taken(PmonCores *cores, guint index, pid_t *pid);
