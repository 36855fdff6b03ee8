/* From an event spec to the event that is sampled for it. */
#pragma once

#include "catalog/catalog.h"
#include "model/request.h"

typedef struct {
    char *name;
    const PmonCode **codes; /* by core type, with NULL for one that is not watched */
    PmonVerdict verdict;    /* why it cannot be sampled; the codes then mean nothing */
    GPtrArray *measures;    /* they own the codes */
} PmonSampledEvent;

/* The event that explains @spec: itself, or the one that its metric file names. The verdict refuses
 * such things as an OS counter or a formula over several events. */
PmonSampledEvent *pmon_sampled_event_new(PmonCatalog *catalog, const PmonTarget *target,
                                         const char *spec);
void pmon_sampled_event_free(PmonSampledEvent *event);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonSampledEvent, pmon_sampled_event_free)
