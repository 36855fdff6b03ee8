/* The sampled locations in one module, and the text of their names. Not thread-safe. */
#pragma once

#include "profile/jit_names.h"
#include "profile/outbox.h"

/* What the locations of all modules have in common. */
typedef struct {
    PmonOutbox *outbox;
    guint32 last_id;
    gsize bytes;
} PmonLocationPool;

typedef struct {
    /* These two are its key. */
    guint64 offset;
    const PmonJitFunction *generated; /* an address may hold several in turn */
    gboolean is_retired;
    gboolean is_awaited; /* the namer has it */
    PmonOutboxLocation named;
} PmonKnownLocation;

typedef struct PmonLocations PmonLocations;
typedef void (*PmonLocationFunc)(PmonKnownLocation *location, gpointer data);

/* Both are borrowed. */
PmonLocations *pmon_locations_new(PmonLocationPool *pool, const char *module);
void pmon_locations_free(PmonLocations *locations);

/* TRUE if @location had to be made. It then has no names. */
gboolean pmon_locations_obtain(PmonLocations *locations, guint64 offset,
                               const PmonJitFunction *generated, PmonKnownLocation **location);
/* Copies the text, which may be untrusted, and tells the outbox of a change. */
void pmon_locations_name(PmonLocations *locations, PmonKnownLocation *location,
                         const char *function, const PmonSourceLine *lines, guint n_lines);
/* @location has turned out to be in @generated. It keeps the samples that it has, and gets no more.
 */
void pmon_locations_retire(PmonLocations *locations, PmonKnownLocation *location,
                           const PmonJitFunction *generated);
gboolean pmon_locations_are_empty(const PmonLocations *locations);
/* @func may name and retire. */
void pmon_locations_foreach(PmonLocations *locations, PmonLocationFunc func, gpointer data);
/* All but those that are awaited. */
void pmon_locations_forget(PmonLocations *locations);
