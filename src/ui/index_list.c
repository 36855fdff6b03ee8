#include "ui/index_list.h"

typedef struct {
    GArray *indexes;
} PmonIndexListPrivate;

static GType item_type(GListModel *model)
{
    return G_TYPE_OBJECT;
}

static guint count_items(GListModel *model)
{
    return pmon_index_list_indexes(PMON_INDEX_LIST(model))->len;
}

static gpointer make_item(GListModel *model, guint position)
{
    return position < count_items(model) ? g_object_new(G_TYPE_OBJECT, NULL) : NULL;
}

static void model_init(GListModelInterface *model)
{
    model->get_item_type = item_type;
    model->get_n_items = count_items;
    model->get_item = make_item;
}

G_DEFINE_TYPE_WITH_CODE(PmonIndexList, pmon_index_list, G_TYPE_OBJECT,
                        G_ADD_PRIVATE(PmonIndexList)
                            G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, model_init))

GArray *pmon_index_list_indexes(PmonIndexList *self)
{
    PmonIndexListPrivate *own = pmon_index_list_get_instance_private(self);
    return own->indexes;
}

void pmon_index_list_changed(PmonIndexList *self, guint before)
{
    guint after = pmon_index_list_indexes(self)->len, kept = MIN(before, after);
    if (before != after)
        g_list_model_items_changed(G_LIST_MODEL(self), kept, before - kept, after - kept);
}

static void pmon_index_list_finalize(GObject *object)
{
    g_array_unref(pmon_index_list_indexes(PMON_INDEX_LIST(object)));
    G_OBJECT_CLASS(pmon_index_list_parent_class)->finalize(object);
}

static void pmon_index_list_class_init(PmonIndexListClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = pmon_index_list_finalize;
}

static void pmon_index_list_init(PmonIndexList *self)
{
    PmonIndexListPrivate *own = pmon_index_list_get_instance_private(self);
    own->indexes = g_array_new(FALSE, FALSE, sizeof(guint));
}
