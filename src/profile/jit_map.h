/* A runtime's perf-PID.map, read as it grows.
 *
 * A runtime lists code before it runs it, and uses the addresses of dead code again. The list has
 * no times, but what has been read was written by then. So a reused address is certain but for the
 * time between the two readings around its new line. */
#pragma once

#include "profile/jit_names.h"

typedef struct PmonJitMap PmonJitMap;

/* The time on the frames' clock, as all times here. */
gint64 pmon_jit_map_now(void);

PmonJitMap *pmon_jit_map_new(void);
void pmon_jit_map_free(PmonJitMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonJitMap, pmon_jit_map_free)

typedef enum { PMON_JIT_MAP_SAME, PMON_JIT_MAP_GROWN, PMON_JIT_MAP_REWRITTEN } PmonJitMapChange;

/* Reads about @max_read bytes of what is new. A map that comes to take more than @max_kept bytes
 * names nothing from then on. */
PmonJitMapChange pmon_jit_map_read(PmonJitMap *map, int fd, gint64 max_read, gsize max_kept);
/* Whether all has been read that was written before @time_ns. */
gboolean pmon_jit_map_has_reached(const PmonJitMap *map, gint64 time_ns);
gsize pmon_jit_map_bytes(const PmonJitMap *map);

/* What was at @address at @time_ns, or for 0 at all times; NULL unless that is certain. It lasts as
 * long as @map, and is the same pointer for all code of one function. */
const PmonJitFunction *pmon_jit_map_find(const PmonJitMap *map, guint64 address, gint64 time_ns);
/* The same, as the map was last read. */
const PmonJitFunction *pmon_jit_map_latest(const PmonJitMap *map, guint64 address);
