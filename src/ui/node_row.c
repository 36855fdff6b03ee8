#include "ui/node_row.h"

#include <glib/gi18n-lib.h>

#include "chart/stack.h"
#include "ui/paint.h"

#define INDENT 12
#define NAME_WIDTH 176
#define BAR_HEIGHT 9
#define WHOLE 0.95 /* a move to another branch takes a moment, which is not worth a note */

struct _PmonNodeRow {
    GtkListBoxRow parent;
    GtkLabel *name, *figure, *note;
    GtkWidget *bar;
    double share, threshold;
    guint layer;
};

G_DEFINE_FINAL_TYPE(PmonNodeRow, pmon_node_row, GTK_TYPE_LIST_BOX_ROW)

static void draw_bar(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    PmonNodeRow *self = data;
    PmonStyle style = pmon_widget_style(GTK_WIDGET(area), 0);
    PmonColour colour = pmon_stack_colour(&style, self->layer);
    int top = (height - BAR_HEIGHT) / 2;
    pmon_style_use(&style, PMON_INK_GRID, cr);
    cairo_rectangle(cr, 0, top, width, BAR_HEIGHT);
    cairo_fill(cr);
    cairo_set_source_rgb(cr, colour.red, colour.green, colour.blue);
    cairo_rectangle(cr, 0, top, width * self->share / 100, BAR_HEIGHT);
    cairo_fill(cr);
    pmon_style_use(&style, PMON_INK_LABEL, cr);
    cairo_rectangle(cr, floor(width * self->threshold / 100), top - 1, 1, BAR_HEIGHT + 2);
    cairo_fill(cr);
}

/* Which of the stacked areas it is a part of. */
static guint layer_of(const PmonTree *tree, int index)
{
    guint count = 0;
    for (int i = 0; i <= index; i++)
        count += pmon_tree_node(tree, i)->level == 1;
    return count - 1;
}

static const char *sign_of(const PmonTree *tree, int index, int end)
{
    if (index + 1 == pmon_tree_size(tree) || pmon_tree_node(tree, index + 1)->parent != index)
        return "\u2007";
    return pmon_tree_leads_to(tree, index, end) ? "▾" : "▸";
}

static char *note_on(const PmonNodeFigure *figure)
{
    if (figure->verdict.reason)
        return g_strdup(pmon_reason_text(figure->verdict.reason));
    return figure->is_estimate || figure->counted < WHOLE
               ? g_strdup_printf(_("%.0f%% counted"), 100 * figure->counted)
               : g_strdup("");
}

void pmon_node_row_show(PmonNodeRow *self, const PmonDiagnosis *diagnosis, int index, int end)
{
    const PmonTree *tree = diagnosis->tree;
    const PmonNode *node = pmon_tree_node(tree, index);
    const PmonNodeFigure *figure = &diagnosis->figures[index];
    g_autofree char *name = g_strjoin(" ", sign_of(tree, index, end), node->label, NULL);
    g_autofree char *share = pmon_node_figure_text(figure);
    g_autofree char *note = note_on(figure);
    int indent = INDENT * (int)(node->level - 1);
    gtk_label_set_text(self->name, name);
    gtk_widget_set_margin_start(GTK_WIDGET(self->name), indent);
    gtk_widget_set_size_request(GTK_WIDGET(self->name), NAME_WIDTH - indent, -1);
    gtk_label_set_text(self->figure, share);
    gtk_label_set_text(self->note, note);
    /* A reason takes the room of the bar. */
    gtk_widget_set_visible(self->bar, !isnan(figure->share));
    gtk_widget_set_hexpand(GTK_WIDGET(self->note), isnan(figure->share));
    gboolean stands_out =
        pmon_tree_leads_to(tree, index, diagnosis->leader) || index == diagnosis->rival;
    (stands_out ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(GTK_WIDGET(self),
                                                                          "stands-out");
    self->share = figure->share;
    self->threshold = node->threshold;
    self->layer = layer_of(tree, index);
    gtk_widget_queue_draw(self->bar);

    g_autofree char *tip = g_strdup_printf(_("%s\nIt stands out above %.0f%%. Its metric is %s."),
                                           node->explanation, node->threshold, node->spec);
    g_autofree char *whole_tip = g_strjoin("\n", tip, figure->verdict.reason ? note : NULL, NULL);
    if (g_strcmp0(whole_tip, gtk_widget_get_tooltip_text(GTK_WIDGET(self))))
        gtk_widget_set_tooltip_text(GTK_WIDGET(self), whole_tip);
    g_autofree char *speech =
        g_strdup_printf("%s: %s%s%s", node->label, share, *note ? ", " : "", note);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, speech, -1);
}

static void pmon_node_row_class_init(PmonNodeRowClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/perfmonitor/PerfMonitor/node_row.ui");
    gtk_widget_class_bind_template_child(widget_class, PmonNodeRow, name);
    gtk_widget_class_bind_template_child(widget_class, PmonNodeRow, figure);
    gtk_widget_class_bind_template_child(widget_class, PmonNodeRow, bar);
    gtk_widget_class_bind_template_child(widget_class, PmonNodeRow, note);
}

static void pmon_node_row_init(PmonNodeRow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->bar), draw_bar, self, NULL);
}

GtkWidget *pmon_node_row_new(void)
{
    return g_object_new(PMON_TYPE_NODE_ROW, NULL);
}
