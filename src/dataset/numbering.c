#include "dataset/numbering.h"

#define MIN_SIZE 16

void pmon_numbering_clear(PmonNumbering *numbering)
{
    g_free(numbering->slots);
    *numbering = (PmonNumbering){0};
}

void pmon_numbering_grow(PmonNumbering *numbering)
{
    g_autofree PmonNumberedKey *old = numbering->slots;
    guint32 old_size = numbering->size;
    numbering->size = MAX(MIN_SIZE, 2 * old_size);
    numbering->slots = pmon_new_table(numbering->size, sizeof *numbering->slots);
    for (guint32 i = 0; i < old_size; i++) {
        if (old[i].number_plus_one)
            *pmon_numbering_slot(numbering, old[i].key) = old[i];
    }
}
