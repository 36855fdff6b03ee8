/* A backend thread, which collects its tracks' readings at absolute deadlines. */
#pragma once

#include "monitor/track.h"

typedef struct PmonBackend PmonBackend;

/* For the tracks of one CPU, or of the system for all others. Deadlines are whole periods after
 * @origin_ns. NULL if there is no thread to be had. */
PmonBackend *pmon_backend_new(const PmonPlan *plan, PmonAttachPoint at, gint64 origin_ns,
                              PmonVerdict *refusal);
/* Stops the thread. The tracks are the caller's. */
void pmon_backend_free(PmonBackend *backend);
void pmon_backend_add(PmonBackend *backend, PmonTrack *track);
void pmon_backend_remove(PmonBackend *backend, PmonTrack *track);
