/* The threads and locations that stored samples refer to. Each goes with the last use of it. Equal
 * texts are one, so their addresses can be compared. Not thread-safe. */
#pragma once

#include "model/sample.h"

typedef struct PmonSampleNames PmonSampleNames;

PmonSampleNames *pmon_sample_names_new(void);
void pmon_sample_names_free(PmonSampleNames *names);
/* With an estimate of the allocator's share. */
gsize pmon_sample_names_bytes(const PmonSampleNames *names);

/* Takes in @batch's definitions. They count as used until the batch is closed. */
void pmon_sample_names_open(PmonSampleNames *names, const PmonSampleBatch *batch);
void pmon_sample_names_close(PmonSampleNames *names, const PmonSampleBatch *batch);

/* FALSE for an ID that is not defined. */
gboolean pmon_sample_names_hold_thread(PmonSampleNames *names, guint32 id);
void pmon_sample_names_release_thread(PmonSampleNames *names, guint32 id);
/* NULL for an ID that is not defined. It and its program always have a name. */
const PmonSampledThread *pmon_sample_names_thread(const PmonSampleNames *names, guint32 id);

/* Locations are kept in slots, whose numbers stay low however high their IDs get. That of
 * PMON_NO_LOCATION is 0, and is always there. FALSE for an ID that is not defined. */
gboolean pmon_sample_names_find_slot(const PmonSampleNames *names, guint32 id, guint32 *slot);
guint32 pmon_sample_names_n_slots(const PmonSampleNames *names);
void pmon_sample_names_hold_slot(PmonSampleNames *names, guint32 slot);
void pmon_sample_names_release_slot(PmonSampleNames *names, guint32 slot);
/* Lasts until the next batch. It always has a module. */
const PmonLocation *pmon_sample_names_location(const PmonSampleNames *names, guint32 slot);

/* The name of the function on @location's line @index; without lines, 0 serves. The result is made
 * in @room where it is only an address. */
const char *pmon_location_function(const PmonLocation *location, guint index, GString *room);
