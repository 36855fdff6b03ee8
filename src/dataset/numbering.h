/* Numbers keys from 0 on, in the order in which they first come. It is asked for each sample of a
 * ranking, for which GHashTable is too slow. */
#pragma once

#include <glib.h>
#include <string.h>

typedef struct {
    guint64 key;
    guint32 number_plus_one;
} PmonNumberedKey;

/* Starts as all zero. */
typedef struct {
    PmonNumberedKey *slots;
    guint32 size, count;
} PmonNumbering;

void pmon_numbering_clear(PmonNumbering *numbering);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonNumbering, pmon_numbering_clear)
void pmon_numbering_grow(PmonNumbering *numbering);

/* Zeroed memory that is read before it is written. From calloc, each page would fault twice. */
static inline gpointer pmon_new_table(gsize count, gsize size)
{
    return memset(g_malloc_n(count + 1, size), 0, count * size);
}

static inline guint64 pmon_pair(guint32 high, guint32 low)
{
    return (guint64)high << 32 | low;
}

static inline guint32 pmon_hash_key(guint64 key)
{
    key *= G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
    return (key ^ key >> 32) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> 32;
}

static inline PmonNumberedKey *pmon_numbering_slot(const PmonNumbering *numbering, guint64 key)
{
    for (guint32 place = pmon_hash_key(key);; place++) {
        PmonNumberedKey *slot = &numbering->slots[place & (numbering->size - 1)];
        if (!slot->number_plus_one || slot->key == key)
            return slot;
    }
}

/* TRUE if @key is new. */
static inline gboolean pmon_numbering_add(PmonNumbering *numbering, guint64 key, guint32 *number)
{
    if (2 * numbering->count >= numbering->size)
        pmon_numbering_grow(numbering);
    PmonNumberedKey *slot = pmon_numbering_slot(numbering, key);
    gboolean is_new = !slot->number_plus_one;
    if (is_new)
        *slot = (PmonNumberedKey){.key = key, .number_plus_one = ++numbering->count};
    *number = slot->number_plus_one - 1;
    return is_new;
}

/* The element of @array that has @key's number. The array grows with the numbering, and must clear
 * its new elements. */
static inline gpointer pmon_numbering_element(PmonNumbering *numbering, guint64 key, GArray *array)
{
    guint32 number;
    if (pmon_numbering_add(numbering, key, &number))
        g_array_set_size(array, number + 1);
    return array->data + (gsize)number * g_array_get_element_size(array);
}
