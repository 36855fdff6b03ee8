#include "ui/plot.h"

#include <glib/gi18n-lib.h>

#include "chart/readout.h"
#include "ui/paint.h"
#include "ui/pane.h"

#define PADDING 4
#define SWATCH_LEFT 12
#define TITLE_LEFT 26
#define GAP 8

enum { TITLE, ARROW, VALUE, VALUE_SCOPE, DETAIL, BRIEF, DETAIL_SCOPE, REASON, N_LABELS };

static const PmonLabelStyle label_styles[N_LABELS] = {
    /* A title ends with its scope, which must not get lost. */
    [TITLE] = {1, .bold = TRUE, .keeps_end = TRUE, .opacity = 1},
    [ARROW] = {0.9, .opacity = 0.6},
    [VALUE] = {1.6, .opacity = 1},
    [VALUE_SCOPE] = {0.8, .opacity = 0.7},
    [DETAIL] = {0.8, .opacity = 0.7},
    [BRIEF] = {0.8, .opacity = 0.7},
    [DETAIL_SCOPE] = {0.8, .opacity = 0.7},
    [REASON] = {0.9, .wraps = TRUE, .opacity = 0.8},
};

typedef struct {
    PmonScene *scene;
    guint number, column;
    PmonSchema *schema; /* the one that the picture was described for */
    guint described_column;
    PmonLabel labels[N_LABELS];
    GdkRectangle area;
    PmonStyle style;
    gboolean is_drawn; /* with that area and style */
    PmonRedraw due;
    cairo_surface_t *picture; /* borrowed, while that is due */
    PmonPane *pane;           /* may be NULL */
} PmonPlotPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(PmonPlot, pmon_plot, GTK_TYPE_WIDGET)

static PmonPlotPrivate *own(gpointer self)
{
    return pmon_plot_get_instance_private(self);
}

static PmonLabel *prepared(PmonPlot *self, guint label, int room)
{
    pmon_label_prepare(&own(self)->labels[label], GTK_WIDGET(self), &label_styles[label], room);
    return &own(self)->labels[label];
}

/* The title with the period's figures under it, and the value to their right. Returns its height.
 */
static int paint_header(PmonPlot *self, GtkSnapshot *snapshot, const PmonStyle *style)
{
    int right = gtk_widget_get_width(GTK_WIDGET(self)) - PMON_PLOT_RIGHT;
    const PmonLabel *value = prepared(self, VALUE, right / 2),
                    *scope = prepared(self, VALUE_SCOPE, right / 3),
                    *arrow = prepared(self, ARROW, right);
    int scope_left = right - value->width - PADDING - scope->width;
    const PmonLabel *title =
        prepared(self, TITLE, scope_left - GAP - TITLE_LEFT - arrow->width - PADDING);
    int baseline = MAX(value->baseline, title->baseline + PADDING);
    if (!PMON_PLOT_GET_CLASS(self)->is_opaque)
        pmon_paint_box(snapshot, pmon_style_rgba(style, PMON_INK_LINE), 1, SWATCH_LEFT,
                       baseline - 9, 8, 8);
    pmon_paint_node(snapshot, title->node, TITLE_LEFT, baseline - title->baseline);
    pmon_paint_node(snapshot, arrow->node, TITLE_LEFT + title->width + PADDING,
                    baseline - arrow->baseline);
    pmon_paint_node(snapshot, scope->node, scope_left, baseline - scope->baseline);
    pmon_paint_node(snapshot, value->node, right - value->width, baseline - value->baseline);

    const PmonLabel *period = prepared(self, DETAIL_SCOPE, right / 2);
    int lead = period->text ? period->width + GAP : 0;
    const PmonLabel *detail = prepared(self, DETAIL, right - SWATCH_LEFT - lead);
    /* A number that is cut short would be another number. */
    if (!detail->is_whole && own(self)->labels[BRIEF].text)
        detail = prepared(self, BRIEF, right - SWATCH_LEFT - lead);
    pmon_paint_node(snapshot, period->node, right - detail->width - lead, baseline + PADDING);
    pmon_paint_node(snapshot, detail->node, right - detail->width, baseline + PADDING);
    return baseline + PADDING + detail->height + 1;
}

static void paint_marks(PmonPlot *self, GtkSnapshot *snapshot, const GdkRectangle *area)
{
    const PmonTimeline *timeline = pmon_scene_timeline(own(self)->scene);
    gboolean is_opaque = PMON_PLOT_GET_CLASS(self)->is_opaque;
    GdkRGBA ink = is_opaque ? (GdkRGBA){1, 1, 1, 1} : pmon_widget_colour(GTK_WIDGET(self));
    double strength = is_opaque ? 1.8 : 1;
    gint64 from_ns, to_ns;
    if (pmon_scene_selection(own(self)->scene, &from_ns, &to_ns)) {
        double left = floor(pmon_view_x(&timeline->view, from_ns, area->width)),
               right = ceil(pmon_view_x(&timeline->view, to_ns, area->width));
        pmon_paint_box(snapshot, ink, 0.12 * strength, area->x + MAX(left, 0), area->y,
                       MIN(right, area->width) - MAX(left, 0), area->height);
        double edges[] = {left, right - 1};
        for (guint i = 0; i < G_N_ELEMENTS(edges); i++)
            pmon_paint_box(snapshot, ink, 0.35 * strength, area->x + edges[i], area->y,
                           edges[i] >= 0 && edges[i] < area->width, area->height);
    }
    if (timeline->hover >= 0)
        pmon_paint_box(snapshot, ink, 0.55 * strength,
                       area->x + MIN(floor(timeline->hover * area->width), area->width - 1),
                       area->y, 1, area->height);
}

/* A recording may have hundreds of graphs, of which a few are seen. */
static gboolean is_scrolled_away(GtkWidget *widget)
{
    GtkWidget *viewport = gtk_widget_get_ancestor(widget, GTK_TYPE_VIEWPORT);
    graphene_rect_t bounds;
    return viewport && gtk_widget_compute_bounds(widget, viewport, &bounds) &&
           (bounds.origin.y + bounds.size.height < 0 ||
            bounds.origin.y > gtk_widget_get_height(viewport));
}

static void pmon_plot_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    PmonPlot *self = PMON_PLOT(widget);
    PmonPlotPrivate *plot = own(self);
    plot->is_drawn = plot->schema == pmon_scene_schema(plot->scene) && !is_scrolled_away(widget);
    if (!plot->is_drawn) {
        if (plot->pane)
            pmon_pane_place(plot->pane, &(GdkRectangle){0});
        return;
    }
    PmonStyle style = pmon_widget_style(widget, plot->number);
    style.grey = plot->labels[REASON].text != NULL;
    style.ground = pmon_widget_ground(widget);
    pmon_style_copy(&plot->style, &style);
    int top = paint_header(self, snapshot, &style) + PMON_PLOT_GET_CLASS(self)->legend_height;
    GdkRectangle *area = &plot->area;
    *area = (GdkRectangle){.x = PMON_PLOT_LEFT,
                           .y = top,
                           .width = pmon_plot_width(widget),
                           .height = MAX(1, gtk_widget_get_height(widget) - top - 2)};
    if (plot->pane)
        pmon_pane_place(plot->pane, area);
    PMON_PLOT_GET_CLASS(self)->paint(self, snapshot, area, &style);
    paint_marks(self, snapshot, area);
    if (style.grey) {
        const PmonLabel *reason = prepared(self, REASON, area->width - 2 * GAP);
        int spare = area->height - reason->height;
        pmon_paint_node(snapshot, reason->node, area->x + GAP, top + MIN(spare / 2, spare));
    }
}

static gboolean follow_schema(PmonPlot *self)
{
    PmonPlotPrivate *plot = own(self);
    const PmonSchema *schema = pmon_scene_schema(plot->scene);
    if (schema == plot->schema && plot->column == plot->described_column)
        return FALSE;
    gboolean is_new_scale =
        !plot->schema || !pmon_column_has_scale_of(&schema->columns[plot->column],
                                                   &plot->schema->columns[plot->described_column]);
    pmon_schema_set(&plot->schema, schema);
    plot->described_column = plot->column;
    PMON_PLOT_GET_CLASS(self)->describe(self, is_new_scale);
    return TRUE;
}

/* @entity is the title of the one that the figures are about, or NULL. */
static void tell_screen_reader(PmonPlot *self, const PmonReadout *readout, const char *entity)
{
    const PmonColumn *column = &own(self)->schema->columns[own(self)->column];
    g_autofree char *title = pmon_column_long_title(column);
    g_autoptr(GString) name = g_string_new(title);
    if (!g_str_equal(column->title, column->name))
        g_string_append_printf(name, " (%s)", column->name);
    if (pmon_schema_is_split(own(self)->schema)) {
        g_autofree char *plain = g_strdup(name->str);
        g_string_printf(name,
                        pmon_schema_has_threads(own(self)->schema) ? _("Each thread: %s")
                                                                   : _("All CPUs: %s"),
                        plain);
    }
    g_autofree char *speech = pmon_readout_speech(readout);
    g_autofree char *description =
        entity ? g_strjoin(": ", entity, speech, NULL) : g_strdup(speech);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, name->str,
                                   GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
}

/* TRUE if any changed. */
static gboolean update_labels(PmonPlot *self, gboolean with_figures)
{
    PmonPlotPrivate *plot = own(self);
    guint (*choose_column)(PmonPlot *) = PMON_PLOT_GET_CLASS(self)->choose_column;
    if (choose_column && (with_figures || plot->schema != pmon_scene_schema(plot->scene)))
        plot->column = choose_column(self);
    gboolean changed = follow_schema(self);
    if (!with_figures && !changed)
        return FALSE;
    guint (*entity_of)(PmonPlot *) = PMON_PLOT_GET_CLASS(self)->entity;
    guint entity = entity_of ? entity_of(self) : 0;
    g_auto(PmonReadout) readout = pmon_readout(
        pmon_scene_dataset(plot->scene), pmon_scene_timeline(plot->scene), entity, plot->column);
    g_autofree char *entity_title = entity_of && entity != PMON_ALL_ENTITIES
                                        ? pmon_entity_title(&plot->schema->entities[entity])
                                        : NULL;
    g_autofree char *title = pmon_column_long_title(&plot->schema->columns[plot->column]);
    char *texts[N_LABELS] = {
        [TITLE] = g_strjoin(" · ", title, entity_title, NULL),
        [ARROW] = choose_column ? NULL : g_strdup("▾"),
        [VALUE] = g_strdup(readout.value),
        [VALUE_SCOPE] = g_strdup(readout.value_scope),
        [DETAIL] = g_strdup(readout.detail),
        [BRIEF] = g_strdup(readout.brief),
        [DETAIL_SCOPE] =
            readout.detail_scope ? g_strdup_printf(_("%s:"), readout.detail_scope) : NULL,
        [REASON] = g_strdup(readout.reason),
    };
    for (guint i = 0; i < N_LABELS; i++)
        changed |= pmon_label_set(&plot->labels[i], texts[i]);
    if (changed)
        tell_screen_reader(self, &readout, entity_title);
    return changed;
}

void pmon_plot_refresh(PmonPlot *self, gboolean with_figures)
{
    gtk_widget_queue_draw(GTK_WIDGET(self));
    update_labels(self, with_figures);
}

PmonRedraw pmon_plot_take_rows(PmonPlot *self, gboolean with_figures)
{
    PmonPlotPrivate *plot = own(self);
    const PmonPlotClass *kind = PMON_PLOT_GET_CLASS(self);
    if (update_labels(self, with_figures) || !kind->advance || !plot->is_drawn ||
        pmon_scene_selection(plot->scene, NULL, NULL))
        return plot->due = PMON_REDRAW_ALL;
    plot->due = kind->advance(self, &plot->area, &plot->style, &plot->picture);
    /* A pane would hide what is drawn over the picture. */
    if (plot->due && (plot->style.grey || !plot->style.ground || !plot->pane ||
                      pmon_scene_timeline(plot->scene)->hover >= 0))
        plot->due = PMON_REDRAW_ALL;
    return plot->due;
}

gboolean pmon_plot_show_rows(PmonPlot *self, gboolean in_frame)
{
    PmonPlotPrivate *plot = own(self);
    if (!plot->due || (!in_frame && plot->due == PMON_REDRAW_PICTURE &&
                       pmon_pane_show(plot->pane, plot->picture)))
        return TRUE;
    gtk_widget_queue_draw(GTK_WIDGET(self));
    return FALSE;
}

void pmon_plot_join_frame(PmonPlot *self)
{
    if (pmon_pane_is_shown(own(self)->pane))
        gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void pmon_plot_map(GtkWidget *widget)
{
    GTK_WIDGET_CLASS(pmon_plot_parent_class)->map(widget);
    if (PMON_PLOT_GET_CLASS(widget)->advance && own(widget)->number < PMON_GRAPHS)
        own(widget)->pane = pmon_pane_new(widget);
}

static void pmon_plot_unmap(GtkWidget *widget)
{
    own(widget)->is_drawn = FALSE;
    g_clear_pointer(&own(widget)->pane, pmon_pane_free);
    GTK_WIDGET_CLASS(pmon_plot_parent_class)->unmap(widget);
}

static gboolean pmon_plot_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                        GtkTooltip *tooltip)
{
    PmonPlotPrivate *plot = own(widget);
    /* Over a running plot it would hide what the pointer is there to read. */
    if (!plot->schema || (!by_keyboard && y > plot->area.y && !plot->labels[REASON].text))
        return FALSE;
    const char *(*hint_of)(PmonPlot *) = PMON_PLOT_GET_CLASS(widget)->hint;
    const char *hint =
        hint_of && pmon_scene_controls(plot->scene) ? hint_of(PMON_PLOT(widget)) : NULL;
    g_autofree char *column = pmon_column_tooltip(&plot->schema->columns[plot->column]);
    g_autofree char *text = g_strjoin("\n\n", column, hint, NULL);
    gtk_tooltip_set_text(tooltip, text);
    return TRUE;
}

static void pmon_plot_css_changed(GtkWidget *widget, GtkCssStyleChange *change)
{
    GTK_WIDGET_CLASS(pmon_plot_parent_class)->css_changed(widget, change);
    for (guint i = 0; i < N_LABELS; i++)
        pmon_label_forget_layout(&own(widget)->labels[i]);
}

static void pmon_plot_measure(GtkWidget *widget, GtkOrientation orientation, int for_size,
                              int *minimum, int *natural, int *minimum_baseline,
                              int *natural_baseline)
{
    *minimum = *natural = orientation == GTK_ORIENTATION_HORIZONTAL
                              ? 240
                              : 64 + 2 * PMON_PLOT_GET_CLASS(widget)->legend_height;
}

static void pmon_plot_finalize(GObject *object)
{
    PmonPlotPrivate *plot = own(object);
    for (guint i = 0; i < N_LABELS; i++)
        pmon_label_clear(&plot->labels[i]);
    g_clear_pointer(&plot->schema, pmon_schema_unref);
    G_OBJECT_CLASS(pmon_plot_parent_class)->finalize(object);
}

static void pmon_plot_class_init(PmonPlotClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = pmon_plot_finalize;
    widget_class->snapshot = pmon_plot_snapshot;
    widget_class->map = pmon_plot_map;
    widget_class->unmap = pmon_plot_unmap;
    widget_class->measure = pmon_plot_measure;
    widget_class->query_tooltip = pmon_plot_query_tooltip;
    widget_class->css_changed = pmon_plot_css_changed;
    gtk_widget_class_set_css_name(widget_class, "graph");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void pmon_plot_init(PmonPlot *self)
{
}

PmonPlot *pmon_plot_new(GType type, PmonScene *scene, guint number)
{
    PmonPlot *self =
        g_object_new(type, "focusable", TRUE, "has-tooltip", TRUE, "vexpand", TRUE, NULL);
    own(self)->scene = scene;
    own(self)->number = own(self)->column = number;
    return self;
}

PmonScene *pmon_plot_scene(PmonPlot *self)
{
    return own(self)->scene;
}

guint pmon_plot_column(PmonPlot *self)
{
    return own(self)->column;
}

void pmon_plot_set_column(PmonPlot *self, guint column)
{
    own(self)->column = column;
    pmon_plot_refresh(self, TRUE);
}

GdkRectangle pmon_plot_area(PmonPlot *self)
{
    return own(self)->area;
}

PmonValueAxis *pmon_plot_axis(PmonPlot *self)
{
    return PMON_PLOT_GET_CLASS(self)->axis(self);
}

gboolean pmon_plot_point(PmonPlot *self, double y)
{
    gboolean is_on_picture = y >= own(self)->area.y;
    if (PMON_PLOT_GET_CLASS(self)->point)
        PMON_PLOT_GET_CLASS(self)->point(self, is_on_picture ? y - own(self)->area.y : -1);
    return is_on_picture;
}

gboolean pmon_plot_activate(PmonPlot *self)
{
    return PMON_PLOT_GET_CLASS(self)->activate && PMON_PLOT_GET_CLASS(self)->activate(self);
}
