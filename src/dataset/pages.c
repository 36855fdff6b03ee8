#include "dataset/pages.h"

gpointer pmon_pages_write(PmonPages *array, gint64 index, gsize item_size)
{
    if (!array->pages) {
        array->pages = g_ptr_array_new_with_free_func(g_free);
        array->first_page = index / PMON_PAGE_ITEMS;
    }
    guint page = index / PMON_PAGE_ITEMS - array->first_page;
    if (page >= array->pages->len)
        g_ptr_array_set_size(array->pages, page + 1);
    if (!array->pages->pdata[page])
        array->pages->pdata[page] = g_malloc0_n(PMON_PAGE_ITEMS, item_size);
    return (char *)array->pages->pdata[page] + index % PMON_PAGE_ITEMS * item_size;
}

void pmon_pages_drop_before(PmonPages *array, gint64 index)
{
    gint64 count = index / PMON_PAGE_ITEMS - array->first_page;
    if (!array->pages || count <= 0)
        return;
    g_ptr_array_remove_range(array->pages, 0, MIN(count, array->pages->len));
    array->first_page += count;
}

void pmon_pages_clear(PmonPages *array)
{
    g_clear_pointer(&array->pages, g_ptr_array_unref);
}
