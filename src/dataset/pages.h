/* An endless array that takes memory page by page where it is written, and drops its start. */
#pragma once

#include <glib.h>

#define PMON_PAGE_ITEMS 256

/* Starts as all zero. Every call on one array gives the same @item_size. */
typedef struct {
    GPtrArray *pages;
    gint64 first_page;
    gsize bytes; /* that its pages take */
} PmonPages;

/* Items start as zero. Writes never go before the first page that is kept. */
gpointer pmon_pages_write(PmonPages *array, gint64 index, gsize item_size);
void pmon_pages_drop_before(PmonPages *array, gint64 index, gsize item_size);
void pmon_pages_clear(PmonPages *array);

/* Large items get short pages, as hundreds of arrays may each have a nearly empty one. */
static inline guint pmon_page_items(gsize item_size)
{
    return item_size > 16 ? PMON_PAGE_ITEMS / 4 : PMON_PAGE_ITEMS;
}

/* NULL where no page was written. */
static inline gconstpointer pmon_pages_read(const PmonPages *array, gint64 index, gsize item_size)
{
    guint items = pmon_page_items(item_size);
    guint64 page = (guint64)index / items - array->first_page;
    if (!array->pages || page >= array->pages->len || !array->pages->pdata[page])
        return NULL;
    return (const char *)array->pages->pdata[page] + (guint64)index % items * item_size;
}
