#include "ui/search_list.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "catalog/entry.h"
#include "model/text.h"
#include "ui/index_list.h"
#include "ui/keys.h"

#define SMALL_TEXT 0.85
#define DIM_TEXT 0.65
#define FIRST_RENEWAL_MS 400
#define RENEWAL_MS 1000

struct _PmonSearchList {
    GtkBox parent;
    const PmonSearchSource *source;
    gpointer data;
    GtkWidget *field, *view, *remark;
    GtkWidget *button; /* may be NULL */
    PmonIndexList *model;
    GArray *matches; /* the model's */
    GtkSingleSelection *selection;
    GHashTable *rows;     /* the GtkListItems that are bound */
    GPtrArray *haystacks; /* filled by the first search */
    gboolean is_searching;
    guint n_renewals, timer;
};

G_DEFINE_FINAL_TYPE(PmonSearchList, pmon_search_list, GTK_TYPE_BOX)

char *pmon_describe_load(double load)
{
    return isnan(load) ? g_strdup(_("load unknown")) : g_strdup_printf(_("%.0f %% of a CPU"), load);
}

static int marked_item(PmonSearchList *self)
{
    guint position = gtk_single_selection_get_selected(self->selection);
    return position < self->matches->len ? (int)g_array_index(self->matches, guint, position) : -1;
}

static void on_marked(PmonSearchList *self)
{
    if (self->is_searching)
        return;
    if (self->button)
        gtk_widget_set_sensitive(self->button, marked_item(self) >= 0);
    if (self->source->marked)
        self->source->marked(marked_item(self), self->data);
}

static void mark(PmonSearchList *self, guint position)
{
    if (position >= self->matches->len)
        return;
    gtk_single_selection_set_selected(self->selection, position);
    gtk_widget_activate_action(self->view, "list.scroll-to-item", "u", position);
}

static void find_matches(PmonSearchList *self, const char *text, GArray *items)
{
    g_auto(GStrv) words = pmon_search_words(text);
    g_autoptr(GArray) lesser = g_array_new(FALSE, FALSE, sizeof(guint));
    gboolean has_exact = FALSE;
    for (guint item = 0; item < self->haystacks->len; item++) {
        if (*text && !self->haystacks->pdata[item])
            self->haystacks->pdata[item] = self->source->haystack(item, self->data);
        if (*text && !pmon_search_matches(words, self->haystacks->pdata[item]))
            continue;
        const char *name = self->source->name(item, self->data);
        /* Two devices may differ in letter case alone. */
        if (pmon_text_equal(name, text)) {
            g_array_insert_val(items, has_exact, item);
            has_exact |= g_str_equal(name, text);
        } else {
            g_array_append_vals(!*text || strcasestr(name, words[0]) ? items : lesser, &item, 1);
        }
    }
    g_array_append_vals(items, lesser->data, lesser->len);
}

static void insert_from(PangoAttrList *attributes, guint start, PangoAttribute *attribute)
{
    attribute->start_index = start;
    pango_attr_list_insert(attributes, attribute);
}

static void fill_row(PmonSearchList *self, GtkListItem *row)
{
    guint position = gtk_list_item_get_position(row);
    if (position >= self->matches->len)
        return;
    guint item = g_array_index(self->matches, guint, position);
    PmonRowText parts = self->source->describe(item, self->data);
    g_autofree char *name = parts.name, *aside = parts.aside, *detail = parts.detail;
    g_autofree char *text =
        g_strconcat(name, "    ", aside, "\n", g_strdelimit(detail, "\n", ' '), NULL);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    insert_from(attributes, strlen(name), pango_attr_scale_new(SMALL_TEXT));
    insert_from(attributes, parts.is_dim ? 0 : strlen(name),
                pango_attr_foreground_alpha_new(DIM_TEXT * G_MAXUINT16));
    GtkInscription *inscription = GTK_INSCRIPTION(gtk_list_item_get_child(row));
    gtk_inscription_set_text(inscription, text);
    gtk_accessible_update_property(GTK_ACCESSIBLE(inscription), GTK_ACCESSIBLE_PROPERTY_LABEL, text,
                                   -1);
    gtk_inscription_set_attributes(inscription, attributes);
}

void pmon_search_list_redraw(PmonSearchList *self)
{
    GHashTableIter rows;
    g_hash_table_iter_init(&rows, self->rows);
    for (gpointer row; g_hash_table_iter_next(&rows, &row, NULL);)
        fill_row(self, row);
}

static void search(PmonSearchList *self)
{
    if (self->is_searching)
        return;
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->field))));
    self->is_searching = TRUE;
    if (self->source->searching)
        self->source->searching(text, self->data);
    guint before = self->matches->len;
    g_array_set_size(self->matches, 0);
    find_matches(self, text, self->matches);
    pmon_search_list_redraw(self);
    pmon_index_list_changed(self->model, before);
    if (self->matches->len)
        gtk_widget_activate_action(self->view, "list.scroll-to-item", "u", 0);
    gtk_single_selection_set_selected(self->selection, GTK_INVALID_LIST_POSITION);
    if (*text)
        mark(self, 0);
    self->is_searching = FALSE;
    on_marked(self);
}

void pmon_search_list_reset(PmonSearchList *self, guint count)
{
    g_ptr_array_set_size(self->haystacks, 0);
    g_ptr_array_set_size(self->haystacks, count);
    search(self);
}

void pmon_search_list_add_beside_field(PmonSearchList *self, GtkWidget *widget)
{
    gtk_box_append(GTK_BOX(gtk_widget_get_parent(self->field)), widget);
}

void pmon_search_list_add_button(PmonSearchList *self, GtkWidget *button)
{
    self->button = button;
    gtk_box_append(GTK_BOX(self), button);
    on_marked(self);
}

void pmon_search_list_set_remark(PmonSearchList *self, const char *text)
{
    g_object_set(self->remark, "label", text, "visible", text != NULL, NULL);
}

GtkEditable *pmon_search_list_field(PmonSearchList *self)
{
    return GTK_EDITABLE(self->field);
}

void pmon_search_list_activate(PmonSearchList *self)
{
    self->source->activated(marked_item(self), self->data);
}

void pmon_search_list_step(PmonSearchList *self, int rows)
{
    mark(self, gtk_single_selection_get_selected(self->selection) + rows);
}

/* A load takes two listings. After that, rows stay put while the user may be choosing one. */
static void renew(gpointer data)
{
    PmonSearchList *self = data;
    gboolean is_in_use =
        gtk_widget_get_state_flags(self->view) & GTK_STATE_FLAG_PRELIGHT ||
        gtk_adjustment_get_value(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view))) > 0;
    self->source->renew(marked_item(self) < 0 && (self->n_renewals < 2 || !is_in_use), self->data);
    self->timer =
        g_timeout_add_once(self->n_renewals++ ? RENEWAL_MS : FIRST_RENEWAL_MS, renew, self);
}

static void stop_renewing(PmonSearchList *self)
{
    g_clear_handle_id(&self->timer, g_source_remove);
    self->n_renewals = 0;
}

/* The arrows move through the list while the user stays in the field. */
static gboolean on_field_key(PmonSearchList *self, guint key)
{
    if (key != GDK_KEY_Up && key != GDK_KEY_Down)
        return GDK_EVENT_PROPAGATE;
    pmon_search_list_step(self, key == GDK_KEY_Up ? -1 : 1);
    return GDK_EVENT_STOP;
}

/* A list view keeps some two hundred rows, so each is one widget, and one that lays out no text in
 * order to be measured. */
static void on_row_setup(PmonSearchList *self, GtkListItem *row)
{
    GtkWidget *text = g_object_new(GTK_TYPE_INSCRIPTION, "min-lines", 2, "text-overflow",
                                   GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, NULL);
    gtk_widget_add_css_class(text, "search-row");
    gtk_list_item_set_child(row, text);
}

static void on_row_bind(PmonSearchList *self, GtkListItem *row)
{
    g_hash_table_add(self->rows, row);
    fill_row(self, row);
}

static void pmon_search_list_dispose(GObject *object)
{
    PmonSearchList *self = PMON_SEARCH_LIST(object);
    self->is_searching = TRUE;
    G_OBJECT_CLASS(pmon_search_list_parent_class)->dispose(object);
    g_clear_pointer(&self->haystacks, g_ptr_array_unref);
    g_clear_pointer(&self->rows, g_hash_table_unref);
}

static void pmon_search_list_class_init(PmonSearchListClass *klass)
{
    G_OBJECT_CLASS(klass)->dispose = pmon_search_list_dispose;
}

static void pmon_search_list_init(PmonSearchList *self)
{
    self->haystacks = g_ptr_array_new_with_free_func(g_free);
    self->rows = g_hash_table_new(NULL, NULL);
    self->model = g_object_new(PMON_TYPE_INDEX_LIST, NULL);
    self->matches = pmon_index_list_indexes(self->model);
    self->selection = gtk_single_selection_new(G_LIST_MODEL(self->model));
    g_object_set(self->selection, "autoselect", FALSE, "can-unselect", TRUE, NULL);
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_signal_connect_swapped(factory, "setup", G_CALLBACK(on_row_setup), self);
    g_signal_connect_swapped(factory, "bind", G_CALLBACK(on_row_bind), self);
    g_signal_connect_swapped(factory, "unbind", G_CALLBACK(g_hash_table_remove), self->rows);
    self->view = gtk_list_view_new(GTK_SELECTION_MODEL(self->selection), factory);
    self->field = gtk_search_entry_new();
    gtk_event_controller_set_propagation_phase(
        pmon_add_controller(self->field, gtk_event_controller_key_new(), "key-pressed",
                            G_CALLBACK(on_field_key), self),
        GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(self->field, "changed", G_CALLBACK(search), self);
    g_signal_connect_swapped(self->field, "activate", G_CALLBACK(pmon_search_list_activate), self);
    g_signal_connect_swapped(self->view, "activate", G_CALLBACK(pmon_search_list_activate), self);
    g_signal_connect_swapped(self->selection, "notify::selected", G_CALLBACK(on_marked), self);
    GtkWidget *top = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8);
    gtk_widget_set_hexpand(self->field, TRUE);
    gtk_box_append(GTK_BOX(top), self->field);
    gtk_box_append(GTK_BOX(self), top);
    gtk_box_append(GTK_BOX(self),
                   g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view, "vexpand", TRUE,
                                "has-frame", TRUE, "hscrollbar-policy", GTK_POLICY_NEVER,
                                "min-content-height", 120, NULL));
    self->remark =
        g_object_new(GTK_TYPE_LABEL, "wrap", TRUE, "xalign", 0.0, "visible", FALSE, NULL);
    gtk_widget_add_css_class(self->remark, "quiet");
    gtk_box_append(GTK_BOX(self), self->remark);
}

PmonSearchList *pmon_search_list_new(const char *placeholder, const PmonSearchSource *source,
                                     gpointer data)
{
    PmonSearchList *self = g_object_new(PMON_TYPE_SEARCH_LIST, "orientation",
                                        GTK_ORIENTATION_VERTICAL, "spacing", 8, NULL);
    self->source = source;
    self->data = data;
    if (source->renew) {
        g_signal_connect(self, "map", G_CALLBACK(renew), NULL);
        g_signal_connect(self, "unmap", G_CALLBACK(stop_renewing), NULL);
    }
    g_object_set(self->field, "placeholder-text", placeholder, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->field), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   placeholder, -1);
    return self;
}
