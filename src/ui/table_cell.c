#include "ui/table_cell.h"

#include "ui/paint.h"

#define PADDING 6
#define BAR_OPACITY 0.3

static const struct {
    int digits; /* how many would fit */
    gboolean is_right;
    PmonLabelStyle style;
} looks[] = {
    [PMON_TABLE_NAME] = {10, FALSE, {1, .opacity = 1}},
    [PMON_TABLE_CODE] = {10, FALSE, {1, .opacity = 1}},
    [PMON_TABLE_ASIDE] = {13, FALSE, {1, .opacity = 0.7}},
    [PMON_TABLE_PLACE] = {15, FALSE, {1, .keeps_end = TRUE, .opacity = 0.7}},
    [PMON_TABLE_SHARE] = {7, TRUE, {1, .opacity = 1}},
    [PMON_TABLE_COUNT] = {9, TRUE, {1, .opacity = 0.7}},
    [PMON_TABLE_ID] = {8, TRUE, {1, .opacity = 0.7}},
    [PMON_TABLE_FIGURE] = {10, TRUE, {1, .opacity = 1}},
};

/* A list keeps some two hundred rows, so a cell lays out no text in order to be measured. */
struct _PmonTableCell {
    GtkWidget parent;
    PmonTableKind kind;
    PmonLabel label;
    double share;
};

G_DEFINE_FINAL_TYPE(PmonTableCell, pmon_table_cell, GTK_TYPE_WIDGET)

void pmon_table_cell_set(PmonTableCell *self, char *text, double number)
{
    if (!pmon_label_set(&self->label, text))
        return;
    self->share = self->kind == PMON_TABLE_SHARE ? number : 0;
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

int pmon_table_cell_width(GtkWidget *widget, PmonTableKind kind, const char *title)
{
    /* With room for the arrow of sorting. */
    int heading = kind > PMON_TABLE_CODE ? g_utf8_strlen(title, -1) + 2 : 0;
    return MAX(looks[kind].digits, heading) * pmon_widget_letter(widget).width + 2 * PADDING;
}

static void pmon_table_cell_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    PmonTableCell *self = PMON_TABLE_CELL(widget);
    int width = gtk_widget_get_width(widget), height = gtk_widget_get_height(widget);
    if (self->share > 0) {
        PmonStyle style = pmon_widget_style(widget, 0);
        pmon_paint_box(snapshot, pmon_style_rgba(&style, PMON_INK_LINE), BAR_OPACITY, 2, 2,
                       round((width - 4) * MIN(self->share, 100) / 100), height - 4);
    }
    pmon_label_prepare(&self->label, widget, &looks[self->kind].style, width - 2 * PADDING);
    pmon_paint_node(snapshot, self->label.node,
                    looks[self->kind].is_right ? width - PADDING - self->label.width : PADDING,
                    floor((height - self->label.height) / 2.0));
}

static void pmon_table_cell_measure(GtkWidget *widget, GtkOrientation orientation, int for_size,
                                    int *minimum, int *natural, int *minimum_baseline,
                                    int *natural_baseline)
{
    *minimum = *natural =
        orientation == GTK_ORIENTATION_VERTICAL ? pmon_widget_letter(widget).height + 4 : 0;
}

static gboolean pmon_table_cell_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                              GtkTooltip *tooltip)
{
    const PmonLabel *label = &PMON_TABLE_CELL(widget)->label;
    gtk_tooltip_set_text(tooltip, label->text);
    return label->node && !label->is_whole;
}

static void pmon_table_cell_css_changed(GtkWidget *widget, GtkCssStyleChange *change)
{
    GTK_WIDGET_CLASS(pmon_table_cell_parent_class)->css_changed(widget, change);
    pmon_label_forget_layout(&PMON_TABLE_CELL(widget)->label);
}

static void pmon_table_cell_finalize(GObject *object)
{
    pmon_label_clear(&PMON_TABLE_CELL(object)->label);
    G_OBJECT_CLASS(pmon_table_cell_parent_class)->finalize(object);
}

static void pmon_table_cell_class_init(PmonTableCellClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = pmon_table_cell_finalize;
    widget_class->snapshot = pmon_table_cell_snapshot;
    widget_class->measure = pmon_table_cell_measure;
    widget_class->query_tooltip = pmon_table_cell_query_tooltip;
    widget_class->css_changed = pmon_table_cell_css_changed;
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_LABEL);
}

static void pmon_table_cell_init(PmonTableCell *self)
{
}

GtkWidget *pmon_table_cell_new(PmonTableKind kind)
{
    PmonTableCell *self = g_object_new(PMON_TYPE_TABLE_CELL, "has-tooltip", TRUE, NULL);
    self->kind = kind;
    if (kind == PMON_TABLE_CODE)
        gtk_widget_add_css_class(GTK_WIDGET(self), "monospace");
    return GTK_WIDGET(self);
}
