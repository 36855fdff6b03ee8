#include "ui/search_row.h"

#include "ui/paint.h"

#define PADDING 6

enum { NAME, ASIDE, DETAIL, N_LABELS };

#define PMON_TYPE_SEARCH_ROW (pmon_search_row_get_type())
G_DECLARE_FINAL_TYPE(PmonSearchRow, pmon_search_row, PMON, SEARCH_ROW, GtkWidget)

struct _PmonSearchRow {
    GtkWidget parent;
    PmonLabel labels[N_LABELS];
    gboolean is_dim;
};

G_DEFINE_FINAL_TYPE(PmonSearchRow, pmon_search_row, GTK_TYPE_WIDGET)

static void pmon_search_row_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    PmonSearchRow *self = PMON_SEARCH_ROW(widget);
    PmonLabel *name = &self->labels[NAME], *aside = &self->labels[ASIDE],
              *detail = &self->labels[DETAIL];
    int room = gtk_widget_get_width(widget) - 2 * PADDING;
    pmon_label_prepare(aside, widget, &(PmonLabelStyle){0.85, .opacity = 0.7}, room / 2);
    pmon_label_prepare(name, widget, &(PmonLabelStyle){1, .opacity = self->is_dim ? 0.6 : 1},
                       room - aside->width - PADDING);
    pmon_label_prepare(detail, widget, &(PmonLabelStyle){0.85, .opacity = 0.7}, room);
    int top = (gtk_widget_get_height(widget) - name->height - detail->height) / 2;
    pmon_paint_node(snapshot, name->node, PADDING, top);
    pmon_paint_node(snapshot, aside->node, PADDING + room - aside->width,
                    top + name->baseline - aside->baseline);
    pmon_paint_node(snapshot, detail->node, PADDING, top + name->height);
}

static void pmon_search_row_css_changed(GtkWidget *widget, GtkCssStyleChange *change)
{
    GTK_WIDGET_CLASS(pmon_search_row_parent_class)->css_changed(widget, change);
    for (guint i = 0; i < N_LABELS; i++)
        pmon_label_forget_layout(&PMON_SEARCH_ROW(widget)->labels[i]);
}

static void pmon_search_row_finalize(GObject *object)
{
    for (guint i = 0; i < N_LABELS; i++)
        pmon_label_clear(&PMON_SEARCH_ROW(object)->labels[i]);
    G_OBJECT_CLASS(pmon_search_row_parent_class)->finalize(object);
}

static void pmon_search_row_class_init(PmonSearchRowClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = pmon_search_row_finalize;
    widget_class->snapshot = pmon_search_row_snapshot;
    widget_class->css_changed = pmon_search_row_css_changed;
    gtk_widget_class_set_css_name(widget_class, "searchrow");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_LABEL);
}

static void pmon_search_row_init(PmonSearchRow *self)
{
}

GtkWidget *pmon_search_row_new(void)
{
    return g_object_new(PMON_TYPE_SEARCH_ROW, NULL);
}

void pmon_search_row_set(GtkWidget *row, PmonRowText text)
{
    PmonSearchRow *self = PMON_SEARCH_ROW(row);
    g_autofree char *description = g_strjoin("; ", text.aside, text.detail, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(row), GTK_ACCESSIBLE_PROPERTY_LABEL, text.name,
                                   GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
    pmon_label_set(&self->labels[NAME], text.name);
    pmon_label_set(&self->labels[ASIDE], text.aside);
    pmon_label_set(&self->labels[DETAIL], g_strdelimit(text.detail, "\n", ' '));
    pmon_label_forget_layout(&self->labels[NAME]);
    self->is_dim = text.is_dim;
    gtk_widget_queue_draw(row);
}
