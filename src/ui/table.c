#include "ui/table.h"

#include <glib/gi18n-lib.h>

#include "ui/table_cell.h"

typedef struct {
    PmonTable *table;
    guint number;
    GtkColumnViewColumn *view;
    GHashTable *items; /* the GtkListItems that are bound */
} Column;

struct _PmonTable {
    GtkWidget parent;
    const PmonTableColumn *kinds;
    Column *columns;
    guint n_columns, sorted_column;
    gboolean is_reversed, is_listing;
    GtkWidget *scroller, *view, *placeholder;
    PmonTableModel *rows;
    GtkSelectionModel *selection;
    GHashTable *chosen;
    char *search, *if_empty;
    int fitted_width;
    guint fitting;
};

static guint chosen_signal, activated_signal;

G_DEFINE_FINAL_TYPE(PmonTable, pmon_table, GTK_TYPE_WIDGET)

static guint count(PmonTable *self)
{
    return g_list_model_get_n_items(G_LIST_MODEL(self->rows));
}

static void fill_cell(GtkListItem *item, gpointer unused, Column *column)
{
    PmonTableModel *rows = column->table->rows;
    guint position = gtk_list_item_get_position(item);
    if (position < count(column->table))
        pmon_table_cell_set(PMON_TABLE_CELL(gtk_list_item_get_child(item)),
                            pmon_table_model_text(rows, position, column->number),
                            pmon_table_model_number(rows, position, column->number));
}

static void mark_chosen(PmonTable *self)
{
    g_autoptr(GtkBitset) marked = gtk_bitset_new_empty();
    g_autoptr(GtkBitset) all = gtk_bitset_new_range(0, count(self));
    for (guint i = 0; g_hash_table_size(self->chosen) && i < count(self); i++) {
        if (g_hash_table_contains(self->chosen, pmon_table_model_key(self->rows, i)))
            gtk_bitset_add(marked, i);
    }
    self->is_listing = TRUE;
    gtk_selection_model_set_selection(self->selection, marked, all);
    self->is_listing = FALSE;
}

static void list(PmonTable *self)
{
    self->is_listing = TRUE;
    pmon_table_model_list(self->rows, self->search, self->sorted_column, self->is_reversed);
    mark_chosen(self);
    for (guint i = 0; i < self->n_columns; i++)
        g_hash_table_foreach(self->columns[i].items, (GHFunc)fill_cell, &self->columns[i]);
    gtk_label_set_text(GTK_LABEL(self->placeholder),
                       *self->search ? _("Nothing matches the search.") : self->if_empty);
    gtk_widget_set_visible(self->placeholder, !count(self));
}

static GtkWidget *list_view(PmonTable *self)
{
    return gtk_widget_get_last_child(self->view);
}

static void scroll_to(PmonTable *self, guint position)
{
    if (position < count(self))
        gtk_widget_activate_action(list_view(self), "list.scroll-to-item", "u", position);
}

/* GTK_INVALID_LIST_POSITION if none is listed. */
static guint first_chosen(PmonTable *self)
{
    g_autoptr(GtkBitset) marked = gtk_selection_model_get_selection(self->selection);
    return gtk_bitset_get_minimum(marked);
}

PmonTableModel *pmon_table_refill(PmonTable *self)
{
    pmon_table_model_clear(self->rows);
    return self->rows;
}

void pmon_table_show(PmonTable *self, const char *if_empty)
{
    g_free(self->if_empty);
    self->if_empty = g_strdup(if_empty);
    list(self);
}

static void fit_column(PmonTable *self, guint number)
{
    GtkColumnViewColumn *column = self->columns[number].view;
    const char *title = pmon_table_model_title(self->rows, number);
    gboolean is_shown = title && self->fitted_width >= self->kinds[number].needs_width;
    gtk_column_view_column_set_visible(column, is_shown);
    /* GTK 4.8 keeps room for a hidden column too. */
    gtk_column_view_column_set_fixed_width(
        column, is_shown ? pmon_table_cell_width(self->view, self->kinds[number].kind, title) : 0);
}

void pmon_table_set_title(PmonTable *self, guint column, const char *title)
{
    pmon_table_model_set_title(self->rows, column, title);
    gtk_column_view_column_set_title(self->columns[column].view, title);
    fit_column(self, column);
}

void pmon_table_search(PmonTable *self, const char *text)
{
    if (g_str_equal(text, self->search))
        return;
    g_free(self->search);
    self->search = g_strdup(text);
    list(self);
    scroll_to(self, 0);
}

GHashTable *pmon_table_chosen(PmonTable *self)
{
    return self->chosen;
}

void pmon_table_choose(PmonTable *self, const char *key)
{
    g_hash_table_remove_all(self->chosen);
    if (key)
        g_hash_table_add(self->chosen, g_strdup(key));
    mark_chosen(self);
    scroll_to(self, first_chosen(self));
}

int pmon_table_current(PmonTable *self)
{
    guint position = first_chosen(self);
    return count(self)
               ? (int)pmon_table_model_index(self->rows, position < count(self) ? position : 0)
               : -1;
}

void pmon_table_copy(PmonTable *self, gboolean only_chosen)
{
    g_autoptr(GString) text = g_string_new(NULL);
    only_chosen &= first_chosen(self) < count(self);
    pmon_table_model_append_titles(self->rows, text);
    for (guint i = 0; i < count(self); i++) {
        if (!only_chosen || gtk_selection_model_is_selected(self->selection, i))
            pmon_table_model_append_row(self->rows, i, text);
    }
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), text->str);
}

static void on_selection_changed(PmonTable *self)
{
    if (self->is_listing)
        return;
    g_autoptr(GtkBitset) marked = gtk_selection_model_get_selection(self->selection);
    g_hash_table_remove_all(self->chosen);
    GtkBitsetIter iter;
    guint position;
    for (gboolean more = gtk_bitset_iter_init_first(&iter, marked, &position); more;
         more = gtk_bitset_iter_next(&iter, &position))
        g_hash_table_add(self->chosen, g_strdup(pmon_table_model_key(self->rows, position)));
    g_signal_emit(self, chosen_signal, 0);
}

static void on_activated(PmonTable *self, guint position)
{
    if (first_chosen(self) >= count(self))
        gtk_selection_model_select_item(self->selection, position, TRUE);
    g_signal_emit(self, activated_signal, 0);
}

/* GTK 4.8 does not tell which heading was clicked, but it asks that column's sorter first. */
static int note_sorted_column(gconstpointer left, gconstpointer right, gpointer data)
{
    const Column *column = data;
    column->table->sorted_column = column->number;
    return GTK_ORDERING_SMALLER;
}

static void on_sorter_changed(PmonTable *self, GtkSorterChange change, GtkSorter *sorter)
{
    self->is_reversed = gtk_sorter_compare(sorter, self, self->rows) == GTK_ORDERING_LARGER;
    list(self);
    scroll_to(self, 0);
}

static void sort(PmonTable *self, guint column, GtkSortType direction)
{
    /* Else GTK 4.8 leaves the arrow on the last heading. */
    gtk_column_view_sort_by_column(GTK_COLUMN_VIEW(self->view), NULL, direction);
    gtk_column_view_sort_by_column(GTK_COLUMN_VIEW(self->view), self->columns[column].view,
                                   direction);
}

void pmon_table_sort(PmonTable *self, guint column)
{
    sort(self, column, GTK_SORT_ASCENDING);
}

static gboolean copy_chosen(GtkWidget *widget, GVariant *argument, gpointer data)
{
    pmon_table_copy(PMON_TABLE(widget), TRUE);
    return TRUE;
}

/* The headings take no focus, so a digit stands for one of those on show. */
static gboolean sort_by_key(GtkWidget *widget, GVariant *argument, gpointer data)
{
    PmonTable *self = PMON_TABLE(widget);
    guint number = 0;
    for (guint skipped = g_variant_get_uint32(argument); number < self->n_columns; number++) {
        if (gtk_column_view_column_get_visible(self->columns[number].view) && !skipped--)
            break;
    }
    if (number < self->n_columns)
        sort(self, number,
             number == self->sorted_column && !self->is_reversed ? GTK_SORT_DESCENDING
                                                                 : GTK_SORT_ASCENDING);
    return TRUE;
}

static void fit_columns(gpointer data)
{
    PmonTable *self = data;
    self->fitting = 0;
    for (guint i = 0; i < self->n_columns; i++)
        fit_column(self, i);
}

static void pmon_table_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    PmonTable *self = PMON_TABLE(widget);
    gtk_widget_allocate(self->scroller, width, height, baseline, NULL);
    /* Columns may not come and go while they are being laid out. */
    if (width != self->fitted_width && !self->fitting)
        self->fitting = g_idle_add_once(fit_columns, self);
    self->fitted_width = width;
}

static void pmon_table_measure(GtkWidget *widget, GtkOrientation orientation, int for_size,
                               int *minimum, int *natural, int *minimum_baseline,
                               int *natural_baseline)
{
    gtk_widget_measure(PMON_TABLE(widget)->scroller, orientation, -1, minimum, natural, NULL, NULL);
}

static gboolean pmon_table_grab_focus(GtkWidget *widget)
{
    PmonTable *self = PMON_TABLE(widget);
    guint wanted = first_chosen(self) < count(self) ? first_chosen(self) : 0;
    GHashTableIter items;
    g_hash_table_iter_init(&items, self->columns[0].items);
    for (gpointer item; g_hash_table_iter_next(&items, &item, NULL);) {
        GtkWidget *cell = gtk_widget_get_parent(gtk_list_item_get_child(item));
        if (gtk_list_item_get_position(item) == wanted)
            return gtk_widget_grab_focus(gtk_widget_get_parent(cell));
    }
    return gtk_widget_child_focus(self->view, GTK_DIR_TAB_FORWARD);
}

/* Tab leaves the table, and does not walk through thousands of rows. */
static gboolean pmon_table_focus(GtkWidget *widget, GtkDirectionType direction)
{
    if (!gtk_widget_get_focus_child(widget))
        return pmon_table_grab_focus(widget);
    return direction != GTK_DIR_TAB_FORWARD && direction != GTK_DIR_TAB_BACKWARD &&
           GTK_WIDGET_CLASS(pmon_table_parent_class)->focus(widget, direction);
}

static void on_cell_setup(Column *column, GtkListItem *item)
{
    gtk_list_item_set_child(item, pmon_table_cell_new(column->table->kinds[column->number].kind));
}

static void on_cell_bind(Column *column, GtkListItem *item)
{
    g_hash_table_add(column->items, item);
    fill_cell(item, NULL, column);
}

static void add_column(PmonTable *self, guint number)
{
    Column *column = &self->columns[number];
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_autoptr(GtkColumnViewColumn) view =
        gtk_column_view_column_new(_(self->kinds[number].title), factory);
    *column = (Column){
        .table = self, .number = number, .view = view, .items = g_hash_table_new(NULL, NULL)};
    g_signal_connect_swapped(factory, "setup", G_CALLBACK(on_cell_setup), column);
    g_signal_connect_swapped(factory, "bind", G_CALLBACK(on_cell_bind), column);
    g_signal_connect_swapped(factory, "unbind", G_CALLBACK(g_hash_table_remove), column->items);
    g_autoptr(GtkCustomSorter) sorter = gtk_custom_sorter_new(note_sorted_column, column, NULL);
    g_object_set(view, "sorter", sorter, "expand", self->kinds[number].kind <= PMON_TABLE_CODE,
                 "visible", !self->kinds[number].needs_width, NULL);
    gtk_column_view_append_column(GTK_COLUMN_VIEW(self->view), view);
    /* What GTK calls ascending is the order of a first click. */
    GtkWidget *heading = gtk_widget_get_last_child(gtk_widget_get_first_child(self->view));
    if (heading && pmon_table_kind_falls(self->kinds[number].kind))
        gtk_widget_add_css_class(heading, "falls");
}

static void pmon_table_dispose(GObject *object)
{
    PmonTable *self = PMON_TABLE(object);
    self->is_listing = TRUE;
    g_clear_handle_id(&self->fitting, g_source_remove);
    if (self->scroller)
        g_signal_handlers_disconnect_by_data(
            gtk_column_view_get_sorter(GTK_COLUMN_VIEW(self->view)), self);
    g_clear_pointer(&self->scroller, gtk_widget_unparent);
    G_OBJECT_CLASS(pmon_table_parent_class)->dispose(object);
}

static void pmon_table_finalize(GObject *object)
{
    PmonTable *self = PMON_TABLE(object);
    for (guint i = 0; i < self->n_columns; i++)
        g_hash_table_unref(self->columns[i].items);
    g_free(self->columns);
    g_hash_table_unref(self->chosen);
    g_free(self->search);
    g_free(self->if_empty);
    G_OBJECT_CLASS(pmon_table_parent_class)->finalize(object);
}

static void pmon_table_class_init(PmonTableClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = pmon_table_dispose;
    G_OBJECT_CLASS(klass)->finalize = pmon_table_finalize;
    widget_class->size_allocate = pmon_table_size_allocate;
    widget_class->measure = pmon_table_measure;
    widget_class->grab_focus = pmon_table_grab_focus;
    widget_class->focus = pmon_table_focus;
    gtk_widget_class_set_css_name(widget_class, "sharetable");
    gtk_widget_class_add_binding(widget_class, GDK_KEY_c, GDK_CONTROL_MASK, copy_chosen, NULL);
    for (guint i = 0; i < 9; i++)
        gtk_widget_class_add_binding(widget_class, GDK_KEY_1 + i, 0, sort_by_key, "u", i);
    chosen_signal = g_signal_new("chosen", PMON_TYPE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
    activated_signal = g_signal_new("activated", PMON_TYPE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                    NULL, G_TYPE_NONE, 0);
}

static void pmon_table_init(PmonTable *self)
{
    self->chosen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->search = g_strdup("");
    self->view = g_object_new(GTK_TYPE_COLUMN_VIEW, "reorderable", FALSE, NULL);
    self->placeholder = g_object_new(GTK_TYPE_LABEL, "wrap", TRUE, "justify", GTK_JUSTIFY_CENTER,
                                     "can-target", FALSE, "visible", FALSE, NULL);
    gtk_widget_add_css_class(self->placeholder, "placeholder");
    self->scroller =
        g_object_new(GTK_TYPE_OVERLAY, "overflow", GTK_OVERFLOW_HIDDEN, "child",
                     g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view, NULL), NULL);
    gtk_overlay_add_overlay(GTK_OVERLAY(self->scroller), self->placeholder);
    gtk_widget_set_parent(self->scroller, GTK_WIDGET(self));
}

PmonTable *pmon_table_new(const char *name, const PmonTableColumn *columns)
{
    PmonTable *self = g_object_new(PMON_TYPE_TABLE, "hexpand", TRUE, "vexpand", TRUE, NULL);
    GtkColumnView *view = GTK_COLUMN_VIEW(self->view);
    self->kinds = columns;
    while (columns[self->n_columns].title)
        self->n_columns++;
    self->columns = g_new(Column, self->n_columns);
    for (guint i = 0; i < self->n_columns; i++)
        add_column(self, i);
    self->rows = pmon_table_model_new(columns);
    g_autoptr(GtkMultiSelection) selection = gtk_multi_selection_new(G_LIST_MODEL(self->rows));
    self->selection = GTK_SELECTION_MODEL(selection);
    gtk_column_view_set_model(view, self->selection);
    gtk_column_view_sort_by_column(view, self->columns[0].view, GTK_SORT_ASCENDING);
    gtk_accessible_update_property(GTK_ACCESSIBLE(view), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
    g_signal_connect_swapped(gtk_column_view_get_sorter(view), "changed",
                             G_CALLBACK(on_sorter_changed), self);
    g_signal_connect_swapped(selection, "selection-changed", G_CALLBACK(on_selection_changed),
                             self);
    g_signal_connect_swapped(view, "activate", G_CALLBACK(on_activated), self);
    return self;
}
