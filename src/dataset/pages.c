#include "dataset/pages.h"

/* The allocator's header, and the page's pointer in an array that doubles. */
#define PAGE_OVERHEAD (4 * sizeof(gpointer))

static gsize page_bytes(gsize item_size)
{
    return pmon_page_items(item_size) * item_size + PAGE_OVERHEAD;
}

gpointer pmon_pages_write(PmonPages *array, gint64 index, gsize item_size)
{
    guint items = pmon_page_items(item_size);
    if (!array->pages) {
        array->pages = g_ptr_array_new_with_free_func(g_free);
        array->first_page = index / items;
    }
    guint page = index / items - array->first_page;
    if (page >= array->pages->len)
        g_ptr_array_set_size(array->pages, page + 1);
    if (!array->pages->pdata[page]) {
        array->pages->pdata[page] = g_malloc0_n(items, item_size);
        array->bytes += page_bytes(item_size);
    }
    return (char *)array->pages->pdata[page] + index % items * item_size;
}

void pmon_pages_drop_before(PmonPages *array, gint64 index, gsize item_size)
{
    gint64 count = index / pmon_page_items(item_size) - array->first_page;
    if (!array->pages || count <= 0)
        return;
    guint present = MIN(count, array->pages->len);
    for (guint page = 0; page < present; page++)
        array->bytes -= array->pages->pdata[page] ? page_bytes(item_size) : 0;
    g_ptr_array_remove_range(array->pages, 0, present);
    array->first_page += count;
}

void pmon_pages_clear(PmonPages *array)
{
    g_clear_pointer(&array->pages, g_ptr_array_unref);
    array->bytes = 0;
}
