/* A queue of equal-sized items from one thread to one other. Neither ever blocks. */
#pragma once

#include <glib.h>

typedef struct PmonRing PmonRing;

PmonRing *pmon_ring_new(gsize item_size, guint min_capacity);
void pmon_ring_free(PmonRing *ring);
/* FALSE when the ring is full. */
gboolean pmon_ring_push(PmonRing *ring, gconstpointer item);
/* The item @index places from the front, or NULL. */
gconstpointer pmon_ring_peek(const PmonRing *ring, guint index);
void pmon_ring_pop(PmonRing *ring);
