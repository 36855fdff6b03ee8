#include "ui/flame_view.h"

#include <glib/gi18n-lib.h>

#include "chart/flame_paint.h"
#include "chart/flame_words.h"
#include "ui/paint.h"

struct _PmonFlameView {
    GtkWidget parent;
    PmonFlame *flame;
    PmonFlameArea area;
    GtkAdjustment *adjustments[2]; /* by orientation */
    GskRenderNode *picture;        /* NULL where it must be drawn anew */
    PmonLabel hidden_rows[2];      /* below and above */
    GStrv cursor_path;
    gboolean shows_cursor;
    gboolean is_scrolled; /* by the user, so the rows in view are no longer chosen for them */
    gboolean is_placing;
    double x, y;
    const PmonCallNode *pointed; /* only to be compared */
};

enum { HADJUSTMENT = 1, VADJUSTMENT, HSCROLL_POLICY, VSCROLL_POLICY };
static guint changed_signal;

G_DEFINE_FINAL_TYPE_WITH_CODE(PmonFlameView, pmon_flame_view, GTK_TYPE_WIDGET,
                              G_IMPLEMENT_INTERFACE(GTK_TYPE_SCROLLABLE, NULL))

static const PmonFlameBox *pointed_box(PmonFlameView *self)
{
    return pmon_flame_hit(self->flame, &self->area, self->x, self->y);
}

const PmonCallNode *pmon_flame_view_cursor(PmonFlameView *self)
{
    const PmonFlameArea *area = &self->area;
    const PmonCallNode *node = pmon_flame_follow(self->flame, self->cursor_path);
    /* It stays with the rows in view, so that no key acts on what cannot be seen. */
    guint first = ceil(area->scroll / area->row_height),
          end = MAX(floor((area->scroll + area->height) / area->row_height), first + 1);
    while (node && (!pmon_flame_box_of(self->flame, node) || node->depth >= end))
        node = node->parent;
    for (guint row = node ? node->depth : first; row < first; row++)
        node = pmon_flame_step(self->flame, node, PMON_FLAME_TO_CHILD);
    return node;
}

static const PmonFlameBox *cursor_box(PmonFlameView *self)
{
    return self->shows_cursor && gtk_widget_has_focus(GTK_WIDGET(self))
               ? pmon_flame_box_of(self->flame, pmon_flame_view_cursor(self))
               : NULL;
}

static char *describe(PmonFlameView *self, const PmonFlameBox *box, const char *separator)
{
    if (box->is_crowd)
        return g_strdup(_("Frames that are too narrow to show. Click to zoom in on their parent."));
    const PmonRanking *ranking = pmon_flame_ranking(self->flame);
    PmonAmount before, after;
    g_autofree char *figures = pmon_flame_change_of(self->flame, box->node, &before, &after)
                                   ? pmon_change_describe(ranking, before, after)
                                   : pmon_frame_describe(ranking, box->node, separator);
    return g_strjoin(separator, pmon_frame_name(box->node), figures, NULL);
}

char *pmon_flame_view_readout(PmonFlameView *self)
{
    const PmonFlameBox *box = pointed_box(self) ? pointed_box(self) : cursor_box(self);
    return box ? describe(self, box, " · ") : NULL;
}

static void announce(PmonFlameView *self)
{
    const PmonFlameBox *box = pmon_flame_box_of(self->flame, pmon_flame_view_cursor(self));
    g_autofree char *frame = box ? describe(self, box, ", ") : g_strdup("");
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, frame,
                                   -1);
    gtk_widget_queue_draw(GTK_WIDGET(self));
    g_signal_emit(self, changed_signal, 0);
}

/* The adjustment runs from the top, and the area's scroll from the root. It is its own inverse. */
static double from_other_end(PmonFlameView *self, double upper, double offset)
{
    return pmon_flame_is_inverted(self->flame) ? offset : upper - self->area.height - offset;
}

/* Lays the frames out for the widget's size, and tells the scroll bar. */
static void place(PmonFlameView *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    PmonFlameArea *area = &self->area;
    int line = pmon_widget_letter(widget).height;
    area->width = MAX(gtk_widget_get_width(widget), 1);
    area->height = gtk_widget_get_height(widget);
    area->text_size = round(line * 0.8);
    guint n_rows = pmon_flame_lay_out(self->flame, area->width);
    int row_height = CLAMP(area->height / (int)MAX(n_rows, 1), line + 1, line * 3 / 2);
    area->scroll *= (double)row_height / MAX(area->row_height, 1);
    area->row_height = row_height;
    if (!self->is_scrolled)
        area->scroll = pmon_flame_first_row(self->flame, area->height / row_height) * row_height;
    double upper = MAX((int)n_rows * row_height, area->height);
    area->scroll = CLAMP(area->scroll, 0, upper - area->height);
    self->is_placing = TRUE;
    if (self->adjustments[GTK_ORIENTATION_VERTICAL])
        gtk_adjustment_configure(self->adjustments[GTK_ORIENTATION_VERTICAL],
                                 from_other_end(self, upper, area->scroll), 0, upper, row_height,
                                 area->height, area->height);
    self->is_placing = FALSE;
    g_clear_pointer(&self->picture, gsk_render_node_unref);
}

static void renew(PmonFlameView *self)
{
    place(self);
    announce(self);
    if (self->y >= 0)
        gtk_widget_trigger_tooltip_query(GTK_WIDGET(self));
}

static void on_scrolled(PmonFlameView *self, GtkAdjustment *adjustment)
{
    if (self->is_placing)
        return;
    self->is_scrolled = TRUE;
    self->area.scroll = from_other_end(self, gtk_adjustment_get_upper(adjustment),
                                       gtk_adjustment_get_value(adjustment));
    g_clear_pointer(&self->picture, gsk_render_node_unref);
    announce(self);
}

const PmonFlame *pmon_flame_view_flame(PmonFlameView *self)
{
    return self->flame;
}

void pmon_flame_view_set_ranking(PmonFlameView *self, PmonRanking *ranking)
{
    if (ranking == pmon_flame_ranking(self->flame))
        return;
    pmon_flame_set_ranking(self->flame, ranking);
    renew(self);
}

void pmon_flame_view_set_other(PmonFlameView *self, PmonRanking *other, gboolean other_is_after,
                               double scale)
{
    pmon_flame_set_other(self->flame, other, other_is_after, scale);
    renew(self);
}

void pmon_flame_view_set_inverted(PmonFlameView *self, gboolean inverted)
{
    pmon_flame_set_inverted(self->flame, inverted);
    pmon_flame_view_zoom(self, NULL);
}

void pmon_flame_view_search(PmonFlameView *self, const char *text)
{
    pmon_flame_search(self->flame, text);
    renew(self);
}

static void move_cursor(PmonFlameView *self, const PmonCallNode *node)
{
    g_strfreev(self->cursor_path);
    self->cursor_path = node ? pmon_flame_path(node) : NULL;
}

void pmon_flame_view_zoom(PmonFlameView *self, const PmonCallNode *node)
{
    pmon_flame_zoom(self->flame, node);
    move_cursor(self, node);
    self->is_scrolled = FALSE;
    renew(self);
}

void pmon_flame_view_set_cursor(PmonFlameView *self, const PmonCallNode *node, gboolean is_shown)
{
    PmonFlameArea *area = &self->area;
    move_cursor(self, node);
    self->shows_cursor = is_shown;
    if (node && is_shown) {
        double edge = (double)node->depth * area->row_height,
               scroll = CLAMP(area->scroll, edge + area->row_height - area->height, edge);
        self->y = -1;
        if (scroll != area->scroll) {
            self->is_scrolled = TRUE;
            area->scroll = scroll;
            place(self);
        }
    }
    announce(self);
}

const PmonFlameBox *pmon_flame_view_point(PmonFlameView *self, double x, double y)
{
    self->x = x;
    self->y = y;
    const PmonFlameBox *box = pointed_box(self);
    if ((box ? box->node : NULL) != self->pointed)
        announce(self);
    self->pointed = box ? box->node : NULL;
    return box;
}

static void outline(PmonFlameView *self, GtkSnapshot *snapshot, const PmonFlameBox *box,
                    float thickness)
{
    if (!box)
        return;
    cairo_rectangle_t at = pmon_flame_bounds(self->flame, &self->area, box);
    GdkRGBA ink = pmon_widget_colour(GTK_WIDGET(self));
    GskRoundedRect edge = GSK_ROUNDED_RECT_INIT(at.x, at.y, MAX(at.width, 2), at.height);
    gtk_snapshot_append_border(snapshot, &edge,
                               (float[]){thickness, thickness, thickness, thickness},
                               (GdkRGBA[]){ink, ink, ink, ink});
}

/* The scroll bar shows only under the pointer. */
static void mark_hidden_rows(PmonFlameView *self, GtkSnapshot *snapshot, gboolean is_above)
{
    static const PmonLabelStyle lettering = {0.8, .opacity = 1};
    const PmonFlameArea *area = &self->area;
    double whole = (double)pmon_flame_lay_out(self->flame, area->width) * area->row_height;
    double hidden = is_above == pmon_flame_is_inverted(self->flame)
                        ? area->scroll
                        : whole - area->scroll - area->height;
    int n_rows = lround(hidden / area->row_height);
    if (n_rows <= 0)
        return;
    PmonLabel *label = &self->hidden_rows[is_above];
    pmon_label_set(label, g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s %d more row",
                                                      "%s %d more rows", n_rows),
                                          is_above ? "▴" : "▾", n_rows));
    pmon_label_prepare(label, GTK_WIDGET(self), &lettering, area->width / 2);
    int width = label->width + 2 * PMON_FLAME_TEXT_INSET,
        top = is_above ? 0 : area->height - label->height;
    float shade = pmon_widget_style(GTK_WIDGET(self), 0).dark ? 0.1f : 1;
    pmon_paint_box(snapshot, (GdkRGBA){shade, shade, shade, 1}, 0.85, area->width - width, top,
                   width, label->height);
    pmon_paint_node(snapshot, label->node, area->width - width + PMON_FLAME_TEXT_INSET, top);
}

static void pmon_flame_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    PmonFlameView *self = PMON_FLAME_VIEW(widget);
    const PmonFlameArea *area = &self->area;
    if (area->height <= 0)
        return;
    if (!self->picture) {
        PmonStyle style = pmon_widget_style(widget, 0);
        cairo_t *cr = pmon_sketch_begin(widget, area->width, area->height);
        pmon_flame_draw(self->flame, cr, area, &style);
        self->picture = pmon_sketch_end(cr, area->width, area->height);
    }
    gtk_snapshot_append_node(snapshot, self->picture);
    mark_hidden_rows(self, snapshot, TRUE);
    mark_hidden_rows(self, snapshot, FALSE);
    outline(self, snapshot, pointed_box(self), 1);
    outline(self, snapshot, cursor_box(self), 2);
}

static void pmon_flame_view_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    PmonFlameView *self = PMON_FLAME_VIEW(widget);
    if (width != self->area.width || height != self->area.height || !self->picture)
        place(self);
}

static gboolean pmon_flame_view_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                              GtkTooltip *tooltip)
{
    PmonFlameView *self = PMON_FLAME_VIEW(widget);
    const PmonFlameBox *box = pointed_box(self);
    if (!box)
        return FALSE;
    cairo_rectangle_t at = pmon_flame_bounds(self->flame, &self->area, box);
    g_autofree char *text = describe(self, box, "\n");
    gtk_tooltip_set_text(tooltip, text);
    gtk_tooltip_set_tip_area(tooltip, &(GdkRectangle){at.x, at.y, at.width + 1, at.height + 1});
    return TRUE;
}

static void on_focus_changed(PmonFlameView *self)
{
    if (self->shows_cursor && gtk_widget_get_mapped(GTK_WIDGET(self)))
        announce(self);
    self->shows_cursor &= gtk_widget_has_focus(GTK_WIDGET(self));
}

static void forget_picture(PmonFlameView *self)
{
    for (guint i = 0; i < G_N_ELEMENTS(self->hidden_rows); i++)
        pmon_label_forget_layout(&self->hidden_rows[i]);
    g_clear_pointer(&self->picture, gsk_render_node_unref);
    gtk_widget_queue_allocate(GTK_WIDGET(self));
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void pmon_flame_view_css_changed(GtkWidget *widget, GtkCssStyleChange *change)
{
    GTK_WIDGET_CLASS(pmon_flame_view_parent_class)->css_changed(widget, change);
    forget_picture(PMON_FLAME_VIEW(widget));
}

static void pmon_flame_view_set_property(GObject *object, guint id, const GValue *value,
                                         GParamSpec *property)
{
    PmonFlameView *self = PMON_FLAME_VIEW(object);
    if (id > VADJUSTMENT)
        return;
    GtkAdjustment **adjustment = &self->adjustments[id - HADJUSTMENT];
    if (*adjustment)
        g_signal_handlers_disconnect_by_data(*adjustment, self);
    g_set_object(adjustment, g_value_get_object(value));
    if (*adjustment && id == VADJUSTMENT)
        g_signal_connect_object(*adjustment, "value-changed", G_CALLBACK(on_scrolled), self,
                                G_CONNECT_SWAPPED);
}

static void pmon_flame_view_get_property(GObject *object, guint id, GValue *value,
                                         GParamSpec *property)
{
    if (id > VADJUSTMENT)
        g_value_set_enum(value, GTK_SCROLL_MINIMUM);
    else
        g_value_set_object(value, PMON_FLAME_VIEW(object)->adjustments[id - HADJUSTMENT]);
}

static void pmon_flame_view_finalize(GObject *object)
{
    PmonFlameView *self = PMON_FLAME_VIEW(object);
    pmon_flame_free(self->flame);
    for (guint i = 0; i < G_N_ELEMENTS(self->hidden_rows); i++)
        pmon_label_clear(&self->hidden_rows[i]);
    g_clear_object(&self->adjustments[GTK_ORIENTATION_HORIZONTAL]);
    g_clear_object(&self->adjustments[GTK_ORIENTATION_VERTICAL]);
    g_clear_pointer(&self->picture, gsk_render_node_unref);
    g_strfreev(self->cursor_path);
    G_OBJECT_CLASS(pmon_flame_view_parent_class)->finalize(object);
}

static void pmon_flame_view_class_init(PmonFlameViewClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    object_class->set_property = pmon_flame_view_set_property;
    object_class->get_property = pmon_flame_view_get_property;
    object_class->finalize = pmon_flame_view_finalize;
    g_object_class_override_property(object_class, HADJUSTMENT, "hadjustment");
    g_object_class_override_property(object_class, VADJUSTMENT, "vadjustment");
    g_object_class_override_property(object_class, HSCROLL_POLICY, "hscroll-policy");
    g_object_class_override_property(object_class, VSCROLL_POLICY, "vscroll-policy");
    widget_class->snapshot = pmon_flame_view_snapshot;
    widget_class->size_allocate = pmon_flame_view_size_allocate;
    widget_class->query_tooltip = pmon_flame_view_query_tooltip;
    widget_class->css_changed = pmon_flame_view_css_changed;
    gtk_widget_class_set_css_name(widget_class, "flame");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
    changed_signal = g_signal_new("changed", PMON_TYPE_FLAME_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
}

static void pmon_flame_view_init(PmonFlameView *self)
{
    self->flame = pmon_flame_new();
    self->area.row_height = 1;
    self->y = -1;
    g_object_set(self, "focusable", TRUE, "has-tooltip", TRUE, "overflow", GTK_OVERFLOW_HIDDEN,
                 NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Flame graph"), -1);
    g_signal_connect(self, "notify::has-focus", G_CALLBACK(on_focus_changed), NULL);
    g_signal_connect(self, "notify::scale-factor", G_CALLBACK(forget_picture), NULL);
}
