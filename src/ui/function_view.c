#include "ui/function_view.h"

#include <glib/gi18n-lib.h>

#include "chart/flame_words.h"
#include "ui/function_details.h"
#include "ui/keys.h"

/* From here on the details lie beside the table, and from that height on all three at once. */
#define WIDE_WIDTH 760
#define TALL_HEIGHT 230

enum { SELF, TOTAL, COUNT, NAME, MODULE };

static const PmonTableColumn columns[] = {
    [SELF] = {N_("Self"), PMON_TABLE_SHARE},
    [TOTAL] = {N_("Total"), PMON_TABLE_SHARE},
    [COUNT] = {N_("Samples"), PMON_TABLE_COUNT, .needs_width = 620},
    [NAME] = {N_("Function"), PMON_TABLE_NAME},
    [MODULE] = {N_("Module"), PMON_TABLE_ASIDE, .needs_width = 460},
    {NULL},
};

struct _PmonFunctionView {
    GtkWidget parent;
    GtkBox *halves, *list_side, *detail_side;
    GtkWidget *opener, *back, *switcher, *field;
    GtkLabel *name, *opener_name;
    GtkToggleButton *callees, *lines;
    PmonTable *table, *last_focused;
    PmonFunctionDetails *details;

    PmonRanking *ranking; /* the one on show */
    GPtrArray *listed;    /* its functions, in the order of adding */
    gboolean is_open, is_wide, is_tall;
    guint arranging;
};

static guint followed_signal;

G_DEFINE_FINAL_TYPE(PmonFunctionView, pmon_function_view, GTK_TYPE_WIDGET)

static PmonDetail chosen_detail(PmonFunctionView *self)
{
    return gtk_toggle_button_get_active(self->callees) ? PMON_DETAIL_CALLEES
           : gtk_toggle_button_get_active(self->lines) ? PMON_DETAIL_LINES
                                                       : PMON_DETAIL_CALLERS;
}

/* With none chosen, the first. A chosen one that this period lacks has no stand-in. */
static const PmonFunction *current_function(PmonFunctionView *self)
{
    int index = pmon_table_current(self->table);
    const PmonFunction *function = index < 0 ? NULL : self->listed->pdata[index];
    GHashTable *chosen = pmon_table_chosen(self->table);
    g_autofree char *key = function ? pmon_function_key(function) : NULL;
    return key && g_hash_table_size(chosen) && !g_hash_table_contains(chosen, key) && !self->is_wide
               ? NULL
               : function;
}

static void arrange(PmonFunctionView *self)
{
    if (!self->ranking)
        return;
    const PmonFunction *function = current_function(self);
    gboolean shows_details = self->is_wide || self->is_open,
             shows_all = self->is_wide && self->is_tall;
    const char *name = function ? function->name : _("The chosen function is not listed.");
    gtk_label_set_text(self->name, name);
    gtk_label_set_text(self->opener_name, name);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->name), name);
    if (shows_details)
        pmon_function_details_show(self->details, self->ranking, function);
    pmon_function_details_keep_to(self->details, shows_all ? PMON_N_DETAILS : chosen_detail(self));
    gtk_widget_set_visible(GTK_WIDGET(self->list_side), self->is_wide || !self->is_open);
    gtk_widget_set_visible(GTK_WIDGET(self->detail_side), shows_details);
    gtk_widget_set_visible(self->opener, !self->is_wide && function &&
                                             g_hash_table_size(pmon_table_chosen(self->table)));
    gtk_widget_set_visible(self->back, !self->is_wide);
    gtk_widget_set_visible(self->switcher, !shows_all);
}

static int compare_totals(gconstpointer left, gconstpointer right)
{
    const PmonFunction *a = *(PmonFunction *const *)left, *b = *(PmonFunction *const *)right;
    return a->total.weight == b->total.weight  ? strcmp(a->name, b->name)
           : a->total.weight < b->total.weight ? 1
                                               : -1;
}

void pmon_function_view_set_ranking(PmonFunctionView *self, PmonRanking *ranking)
{
    if (ranking == self->ranking)
        return;
    const GPtrArray *functions = pmon_call_graph_functions(ranking->graph);
    /* Every wait ends in the scheduler, so Self says little, and nor does the system's code. */
    if (ranking->of_waits != (self->ranking && self->ranking->of_waits))
        pmon_table_sort(self->table, ranking->of_waits ? TOTAL : SELF);
    g_clear_pointer(&self->ranking, pmon_ranking_free);
    self->ranking = pmon_ranking_ref(ranking);
    g_ptr_array_set_size(self->listed, 0);
    for (guint i = 0; i < functions->len; i++) {
        if (pmon_function_is_code(functions->pdata[i]))
            g_ptr_array_add(self->listed, functions->pdata[i]);
    }
    g_ptr_array_sort(self->listed, compare_totals);
    PmonTableModel *rows = pmon_table_refill(self->table);
    for (guint i = 0; i < self->listed->len; i++) {
        const PmonFunction *function = self->listed->pdata[i];
        g_autofree char *key = pmon_function_key(function);
        g_autofree char *origin = pmon_function_origin(function);
        pmon_table_model_add(
            rows, key,
            (PmonTableValue[]){
                [SELF].number = pmon_ranking_share(ranking, function->self.weight),
                [TOTAL].number = pmon_ranking_share(ranking, function->total.weight),
                [TOTAL].is_last =
                    ranking->of_waits && (g_str_equal(function->module, PMON_KERNEL_MODULE) ||
                                          pmon_module_is_c_library(function->module)),
                [COUNT].number = function->self.samples,
                [NAME].text = function->name,
                [MODULE].text = origin,
            });
    }
    pmon_table_show(self->table, _("No function is known. The flame graph shows the programs."));
    pmon_table_set_title(self->table, COUNT, ranking->of_waits ? _("Waits") : _("Samples"));
    arrange(self);
}

void pmon_function_view_search(PmonFunctionView *self, const char *text)
{
    self->is_open &= !*text;
    pmon_table_search(self->table, text);
    arrange(self);
}

PmonTable *pmon_function_view_table(PmonFunctionView *self)
{
    if (gtk_widget_is_visible(GTK_WIDGET(self->last_focused)))
        return self->last_focused;
    return gtk_widget_is_visible(GTK_WIDGET(self->table))
               ? self->table
               : pmon_function_details_table(self->details, chosen_detail(self));
}

GtkWidget *pmon_function_view_search_field(PmonFunctionView *self)
{
    return pmon_function_view_table(self) == self->table ? NULL : self->field;
}

static void focus_details(PmonFunctionView *self)
{
    if (!gtk_widget_grab_focus(
            GTK_WIDGET(pmon_function_details_table(self->details, chosen_detail(self)))))
        gtk_widget_grab_focus(self->field);
}

static void open_details(PmonFunctionView *self)
{
    self->is_open = TRUE;
    arrange(self);
    focus_details(self);
}

static void close_details(PmonFunctionView *self)
{
    self->is_open = FALSE;
    arrange(self);
    gtk_widget_grab_focus(GTK_WIDGET(self->table));
}

void pmon_function_view_open(PmonFunctionView *self, const PmonFunction *function)
{
    g_autofree char *key = pmon_function_key(function);
    g_signal_emit(self, followed_signal, 0);
    gtk_editable_set_text(GTK_EDITABLE(self->field), "");
    pmon_table_choose(self->table, key);
    open_details(self);
}

static void on_detail_toggled(PmonFunctionView *self, GtkToggleButton *button)
{
    if (!gtk_toggle_button_get_active(button))
        return;
    gboolean has_focus = gtk_widget_has_focus(GTK_WIDGET(button));
    arrange(self);
    if (!has_focus)
        focus_details(self);
}

static void on_search(PmonFunctionView *self)
{
    for (PmonDetail detail = 0; detail < PMON_N_DETAILS; detail++)
        pmon_table_search(pmon_function_details_table(self->details, detail),
                          gtk_editable_get_text(GTK_EDITABLE(self->field)));
}

static void stop_search(PmonFunctionView *self)
{
    gtk_editable_set_text(GTK_EDITABLE(self->field), "");
    focus_details(self);
}

static gboolean on_back_key(GtkWidget *widget, GVariant *argument, gpointer data)
{
    close_details(PMON_FUNCTION_VIEW(widget));
    return TRUE;
}

static void on_table_focus(PmonFunctionView *self, GtkEventController *focus)
{
    self->last_focused = PMON_TABLE(gtk_event_controller_get_widget(focus));
}

static void on_resized(gpointer data)
{
    PmonFunctionView *self = data;
    self->arranging = 0;
    arrange(self);
}

static void pmon_function_view_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    PmonFunctionView *self = PMON_FUNCTION_VIEW(widget);
    gboolean is_wide = width >= WIDE_WIDTH, is_tall = height >= TALL_HEIGHT;
    GtkRequisition least;
    gtk_widget_get_preferred_size(GTK_WIDGET(self->halves), &least, NULL);
    gtk_widget_allocate(GTK_WIDGET(self->halves), MAX(width, least.width),
                        MAX(height, least.height), baseline, NULL);
    /* Widgets may not come and go while they are being laid out. */
    if ((is_wide != self->is_wide || is_tall != self->is_tall) && !self->arranging)
        self->arranging = g_idle_add_once(on_resized, self);
    self->is_wide = is_wide;
    self->is_tall = is_tall;
}

static gboolean pmon_function_view_grab_focus(GtkWidget *widget)
{
    return gtk_widget_grab_focus(GTK_WIDGET(pmon_function_view_table(PMON_FUNCTION_VIEW(widget))));
}

static void pmon_function_view_dispose(GObject *object)
{
    PmonFunctionView *self = PMON_FUNCTION_VIEW(object);
    g_clear_pointer(&self->ranking, pmon_ranking_free);
    g_clear_handle_id(&self->arranging, g_source_remove);
    gtk_widget_dispose_template(GTK_WIDGET(self), PMON_TYPE_FUNCTION_VIEW);
    g_clear_pointer(&self->listed, g_ptr_array_unref);
    G_OBJECT_CLASS(pmon_function_view_parent_class)->dispose(object);
}

static void pmon_function_view_class_init(PmonFunctionViewClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = pmon_function_view_dispose;
    widget_class->size_allocate = pmon_function_view_size_allocate;
    widget_class->grab_focus = pmon_function_view_grab_focus;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/perfmonitor/PerfMonitor/function_view.ui");
    gtk_widget_class_bind_template_child(widget_class, PmonFunctionView, halves);
    gtk_widget_class_bind_template_child(widget_class, PmonFunctionView, list_side);
    gtk_widget_class_bind_template_child(widget_class, PmonFunctionView, detail_side);
    gtk_widget_class_bind_template_child(widget_class, PmonFunctionView, opener);
    gtk_widget_class_bind_template_child(widget_class, PmonFunctionView, back);
    gtk_widget_class_bind_template_child(widget_class, PmonFunctionView, switcher);
    gtk_widget_class_bind_template_child(widget_class, PmonFunctionView, field);
    gtk_widget_class_bind_template_child(widget_class, PmonFunctionView, name);
    gtk_widget_class_bind_template_child(widget_class, PmonFunctionView, opener_name);
    gtk_widget_class_bind_template_child(widget_class, PmonFunctionView, callees);
    gtk_widget_class_bind_template_child(widget_class, PmonFunctionView, lines);
    gtk_widget_class_bind_template_callback(widget_class, open_details);
    gtk_widget_class_bind_template_callback(widget_class, close_details);
    gtk_widget_class_bind_template_callback(widget_class, focus_details);
    gtk_widget_class_bind_template_callback(widget_class, on_detail_toggled);
    gtk_widget_class_bind_template_callback(widget_class, on_search);
    gtk_widget_class_bind_template_callback(widget_class, stop_search);
    gtk_widget_class_add_binding(widget_class, GDK_KEY_BackSpace, 0, on_back_key, NULL);
    followed_signal = g_signal_new("followed", PMON_TYPE_FUNCTION_VIEW, G_SIGNAL_RUN_LAST, 0, NULL,
                                   NULL, NULL, G_TYPE_NONE, 0);
}

static void pmon_function_view_init(PmonFunctionView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->listed = g_ptr_array_new();
}

PmonFunctionView *pmon_function_view_new(PmonScene *scene)
{
    PmonFunctionView *self = g_object_new(PMON_TYPE_FUNCTION_VIEW, NULL);
    self->table = self->last_focused = pmon_table_new(_("Functions"), columns);
    self->details = pmon_function_details_new(scene);
    gtk_box_prepend(self->list_side, GTK_WIDGET(self->table));
    gtk_box_append(self->detail_side, GTK_WIDGET(self->details));
    for (PmonDetail detail = 0; detail <= PMON_N_DETAILS; detail++)
        pmon_add_controller(
            detail < PMON_N_DETAILS ? pmon_function_details_table(self->details, detail)
                                    : self->table,
            gtk_event_controller_focus_new(), "enter", G_CALLBACK(on_table_focus), self);
    g_signal_connect_swapped(self->table, "chosen", G_CALLBACK(arrange), self);
    g_signal_connect_swapped(self->table, "activated", G_CALLBACK(open_details), self);
    g_signal_connect_swapped(self->details, "followed", G_CALLBACK(pmon_function_view_open), self);
    return self;
}
