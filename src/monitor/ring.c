#include "monitor/ring.h"

#include <stdatomic.h>
#include <string.h>

struct PmonRing {
    gsize item_size;
    guint capacity; /* a power of two, so the positions may wrap */
    atomic_uint written, read;
    guint8 *items;
};

PmonRing *pmon_ring_new(gsize item_size, guint min_capacity)
{
    PmonRing *ring = g_new0(PmonRing, 1);
    ring->item_size = item_size;
    ring->capacity = 1U << g_bit_storage(min_capacity - 1);
    ring->items = g_malloc_n(ring->capacity, item_size);
    return ring;
}

void pmon_ring_free(PmonRing *ring)
{
    g_free(ring->items);
    g_free(ring);
}

static guint8 *item_at(const PmonRing *ring, guint position)
{
    return ring->items + (position & (ring->capacity - 1)) * ring->item_size;
}

gboolean pmon_ring_push(PmonRing *ring, gconstpointer item)
{
    guint written = ring->written;
    if (written - ring->read == ring->capacity)
        return FALSE;
    memcpy(item_at(ring, written), item, ring->item_size);
    ring->written = written + 1;
    return TRUE;
}

gconstpointer pmon_ring_peek(const PmonRing *ring, guint index)
{
    guint read = ring->read;
    return index < ring->written - read ? item_at(ring, read + index) : NULL;
}

void pmon_ring_pop(PmonRing *ring)
{
    ring->read++;
}
