#include "ui/formula_preview.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define MAX_OPERANDS 8
#define INTERVAL_MS 500
#define TYPING_MS 250

typedef struct {
    PmonSink sink;
    PmonFormulaPreview *owner;
} Sink;

struct _PmonFormulaPreview {
    GtkBox parent;
    GtkLabel *label;
    PmonScene *scene;
    PmonFeed *feed; /* NULL until needed */
    Sink sink;
    GRegex *operand;
    GStrv specs; /* the operands, and then the formula if it is valid */
    guint n_operands, timer;
};

G_DEFINE_FINAL_TYPE(PmonFormulaPreview, pmon_formula_preview, GTK_TYPE_BOX)

/* Numbers are as the formula gets them, without the prefixes of the graphs. */
static void show_frame(PmonSink *sink, const PmonFrame *frame)
{
    PmonFormulaPreview *self = ((Sink *)sink)->owner;
    const PmonSchema *schema = pmon_feed_schema(self->feed);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; schema && self->specs[i] && i < schema->n_columns; i++) {
        const PmonColumn *column = &schema->columns[i];
        double value = frame ? frame->cells[i].value : NAN;
        const char *unit = g_str_equal(column->unit, "1/s") ? "/s" : column->unit;
        if (i >= self->n_operands && !isnan(value))
            g_string_append_printf(text, "\n%s = %.6g", column->name, value);
        else if (i < self->n_operands && !isnan(value))
            g_string_append_printf(text, "{%s} = %.*f %s    ", column->name,
                                   fabs(value) < 100 ? 2 : 0, value, unit);
        else if (i < self->n_operands && *unit)
            g_string_append_printf(text, _("{%s} is in %s    "), column->name, column->unit);
    }
    gtk_label_set_text(self->label, text->str);
}

/* It takes turns on counters that are free. A program's graphs would have to give way for that. */
static void start(gpointer data)
{
    PmonFormulaPreview *self = data;
    PmonControls *controls = pmon_scene_controls(self->scene);
    const PmonWatched *watched = pmon_controls_watched(controls);
    self->timer = 0;
    if (!self->feed) {
        self->feed = pmon_computer_new_feed(pmon_controls_computer(controls));
        pmon_feed_add_sink(self->feed, &self->sink.sink);
    }
    PmonRequest request = {.specs = (const char **)self->specs,
                           .target = pmon_watched_target(watched),
                           .share = TRUE,
                           .lends_counters = watched->program != NULL,
                           .interval_ms = INTERVAL_MS,
                           .latency_ms = INTERVAL_MS,
                           .is_paused = pmon_controls_is_paused(controls)};
    if (pmon_feed_start(self->feed, &request, NULL))
        show_frame(&self->sink.sink, NULL);
}

static void stop(PmonFormulaPreview *self)
{
    g_clear_handle_id(&self->timer, g_source_remove);
    if (self->feed)
        pmon_feed_stop(self->feed);
    gtk_label_set_text(self->label, "");
}

void pmon_formula_preview_show(PmonFormulaPreview *self, const char *text, gboolean is_valid)
{
    stop(self);
    g_autoptr(GPtrArray) specs = g_ptr_array_new();
    g_auto(GStrv) pieces = g_regex_split(self->operand, text, 0);
    guint n_pieces = g_strv_length(pieces);
    for (guint i = 1; i < n_pieces && specs->len < MAX_OPERANDS; i += 2) {
        if (!g_ptr_array_find_with_equal_func(specs, pieces[i], g_str_equal, NULL))
            g_ptr_array_add(specs, pieces[i]);
    }
    self->n_operands = specs->len;
    g_ptr_array_add(specs, is_valid ? (char *)text : NULL);
    g_ptr_array_add(specs, NULL);
    g_strfreev(self->specs);
    self->specs = g_strdupv((char **)specs->pdata);
    gtk_widget_set_visible(GTK_WIDGET(self), self->n_operands > 0);
    if (self->n_operands)
        self->timer = g_timeout_add_once(TYPING_MS, start, self);
}

/* The window may outlive its computer. */
static void pmon_formula_preview_unroot(GtkWidget *widget)
{
    PmonFormulaPreview *self = PMON_FORMULA_PREVIEW(widget);
    stop(self);
    g_clear_pointer(&self->feed, pmon_feed_free);
    g_clear_pointer(&self->specs, g_strfreev);
    GTK_WIDGET_CLASS(pmon_formula_preview_parent_class)->unroot(widget);
}

static void pmon_formula_preview_finalize(GObject *object)
{
    g_regex_unref(PMON_FORMULA_PREVIEW(object)->operand);
    G_OBJECT_CLASS(pmon_formula_preview_parent_class)->finalize(object);
}

static void pmon_formula_preview_class_init(PmonFormulaPreviewClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = pmon_formula_preview_finalize;
    GTK_WIDGET_CLASS(klass)->unroot = pmon_formula_preview_unroot;
}

static void pmon_formula_preview_init(PmonFormulaPreview *self)
{
    static const PmonSinkOps ops = {.frame = show_frame};
    self->sink = (Sink){.sink = {&ops}, .owner = self};
    self->operand = g_regex_new("\\{\\s*([^{}]+?)\\s*\\}", 0, 0, NULL);
    self->label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "yalign", 0.0, "wrap", TRUE, "lines",
                               2, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(self->label), "preview");
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->label));
}

PmonFormulaPreview *pmon_formula_preview_new(PmonScene *scene)
{
    PmonFormulaPreview *self = g_object_new(PMON_TYPE_FORMULA_PREVIEW, "visible", FALSE, NULL);
    self->scene = scene;
    return self;
}
