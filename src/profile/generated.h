/* The locations in one process's generated code, named from its map. Not thread-safe. */
#pragma once

#include "profile/locations.h"

/* Of the maps of all processes. */
#define PMON_MAX_MAP_BYTES (128 << 20)

typedef struct PmonGenerated PmonGenerated;

/* Names @location after @symbol, which is untrusted and may be mangled or NULL. */
typedef void (*PmonNameFunc)(PmonKnownLocation *location, const char *symbol, gpointer data);

/* All is borrowed. @map_bytes counts the maps of all processes. */
PmonGenerated *pmon_generated_new(PmonLocations *locations, gsize *map_bytes, PmonNameFunc name,
                                  gpointer data);
void pmon_generated_free(PmonGenerated *generated);

/* What was at @address at @time_ns, on the frames' clock. Reads some of what is new in the map @fd,
 * unless that is -1. Borrowed as its module's other locations would be. */
PmonOutboxLocation *pmon_generated_locate(PmonGenerated *generated, int fd, guint64 address,
                                          gint64 time_ns);
/* Reads all that is new in the map @fd, and names what was sampled before it was listed. */
void pmon_generated_read_map(PmonGenerated *generated, int fd);
