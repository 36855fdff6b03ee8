#include "profile/generated.h"

#include "model/request.h"
#include "profile/jit_map.h"
#include "profile/symbol_lines.h"
#include "profile/symbols.h"

/* What a sample may wait for: a few milliseconds' reading. */
#define MAP_BYTES_AT_ONCE (256 << 10)
#define REVIEW_NS PMON_NS_PER_S

struct PmonGenerated {
    PmonLocations *locations;
    gsize *map_bytes;
    PmonNameFunc name;
    gpointer data;
    PmonJitMap *map;
    PmonJitMapChange unreviewed;
    gint64 read_ns, reviewed_ns;
};

PmonGenerated *pmon_generated_new(PmonLocations *locations, gsize *map_bytes, PmonNameFunc name,
                                  gpointer data)
{
    PmonGenerated *generated = g_new(PmonGenerated, 1);
    *generated = (PmonGenerated){locations, map_bytes, name, data, pmon_jit_map_new()};
    return generated;
}

void pmon_generated_free(PmonGenerated *generated)
{
    *generated->map_bytes -= pmon_jit_map_bytes(generated->map);
    pmon_jit_map_free(generated->map);
    g_free(generated);
}

static void name_location(PmonGenerated *generated, PmonKnownLocation *location)
{
    const PmonJitFunction *function = location->generated;
    if (function && function->file)
        pmon_locations_name(generated->locations, location, function->name,
                            &(PmonSourceLine){.file = function->file, .number = function->line}, 1);
    else
        generated->name(location, function ? function->name : NULL, generated->data);
}

static void review_location(PmonKnownLocation *location, gpointer data)
{
    PmonGenerated *generated = data;
    const PmonJitFunction *function =
        location->generated ? NULL : pmon_jit_map_find(generated->map, location->offset, 0);
    /* Two snapshots that differ do not tell when the code changed. */
    gboolean is_doubted =
        generated->unreviewed == PMON_JIT_MAP_REWRITTEN && location->generated &&
        !location->is_awaited &&
        location->generated != pmon_jit_map_latest(generated->map, location->offset);
    if (!function && !is_doubted)
        return;
    pmon_locations_retire(generated->locations, location, function);
    name_location(generated, location);
}

static void read_map(PmonGenerated *generated, int fd, gint64 max_bytes, gint64 review_ns)
{
    PmonJitMap *map = generated->map;
    gsize others = *generated->map_bytes - pmon_jit_map_bytes(map);
    gsize room = PMON_MAX_MAP_BYTES - MIN(others, PMON_MAX_MAP_BYTES);
    generated->read_ns = pmon_jit_map_now();
    PmonJitMapChange change =
        pmon_jit_map_read(map, fd, max_bytes, MIN(room, PMON_MAX_TABLE_BYTES));
    *generated->map_bytes = others + pmon_jit_map_bytes(map);
    generated->unreviewed = MAX(generated->unreviewed, change);
    if (generated->unreviewed == PMON_JIT_MAP_SAME || !pmon_jit_map_has_reached(map, 0) ||
        generated->read_ns - generated->reviewed_ns < review_ns)
        return;
    pmon_locations_foreach(generated->locations, review_location, generated);
    generated->unreviewed = PMON_JIT_MAP_SAME;
    generated->reviewed_ns = generated->read_ns;
}

PmonOutboxLocation *pmon_generated_locate(PmonGenerated *generated, int fd, guint64 address,
                                          gint64 time_ns)
{
    if (fd >= 0 && time_ns > generated->read_ns)
        read_map(generated, fd, MAP_BYTES_AT_ONCE, REVIEW_NS);
    PmonKnownLocation *location;
    if (pmon_locations_obtain(generated->locations, address,
                              pmon_jit_map_find(generated->map, address, time_ns), &location))
        name_location(generated, location);
    return &location->named;
}

void pmon_generated_read_map(PmonGenerated *generated, int fd)
{
    read_map(generated, fd, PMON_MAX_LIST_BYTES, 0);
}
