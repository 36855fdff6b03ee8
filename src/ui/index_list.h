/* A list model with a blank object for each of its indexes. Other indexes change what the rows show
 * and keep their widgets, which are slow to make. */
#pragma once

#include <gio/gio.h>

#define PMON_TYPE_INDEX_LIST (pmon_index_list_get_type())
G_DECLARE_DERIVABLE_TYPE(PmonIndexList, pmon_index_list, PMON, INDEX_LIST, GObject)

struct _PmonIndexListClass {
    GObjectClass parent;
};

/* Of guint; borrowed. Whoever changes it calls pmon_index_list_changed(). */
GArray *pmon_index_list_indexes(PmonIndexList *self);
/* @before is how many there were. */
void pmon_index_list_changed(PmonIndexList *self, guint before);
