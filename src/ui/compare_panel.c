#include "ui/compare_panel.h"

#include <glib/gi18n-lib.h>

#include "ui/change_tables.h"
#include "ui/flame_input.h"
#include "ui/folding_bar.h"

struct _PmonComparePanel {
    GtkBox parent;
    GtkToggleButton *flame_button, *functions_button, *before_button;
    GtkEditable *field;
    GtkWidget *flame_page;
    GtkBox *pages;
    GtkLabel *placeholder, *warnings, *status;
    PmonFlameView *flame;
    PmonTable *figures, *functions;
    PmonScene *scene;
    PmonRankingPair *pair; /* NULL while the figures are shown */
    char *summary;
};

G_DEFINE_FINAL_TYPE(PmonComparePanel, pmon_compare_panel, GTK_TYPE_BOX)

static void show_status(PmonComparePanel *self)
{
    g_autofree char *readout =
        gtk_widget_get_visible(self->flame_page) ? pmon_flame_view_readout(self->flame) : NULL;
    gtk_label_set_text(self->status, readout ? readout : self->summary);
}

/* Takes @summary. */
static void show_page(PmonComparePanel *self, gpointer page, char *summary, const char *warnings)
{
    for (GtkWidget *each = gtk_widget_get_first_child(GTK_WIDGET(self->pages)); each;
         each = gtk_widget_get_next_sibling(each))
        gtk_widget_set_visible(each, each == page);
    g_free(self->summary);
    self->summary = summary;
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->status), summary);
    gtk_label_set_text(self->warnings, warnings ? warnings : "");
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->warnings), warnings);
    gtk_widget_set_visible(GTK_WIDGET(self->warnings), warnings && *warnings);
    show_status(self);
}

static void show_placeholder(PmonComparePanel *self, const char *text)
{
    gtk_label_set_text(self->placeholder, text);
    show_page(self, self->placeholder, g_strdup(""), NULL);
}

static const char *describe_period(PmonComparePanel *self)
{
    return pmon_scene_selection(self->scene, NULL, NULL) ? _("The selection.") : _("In view.");
}

static void show_figures(PmonComparePanel *self)
{
    const PmonBaseline *baseline = pmon_scene_baseline(self->scene);
    const PmonDataset *dataset = pmon_scene_dataset(self->scene);
    PmonComparedPeriods periods;
    if (!baseline || self->pair)
        return;
    if (!pmon_dataset_schema(dataset)) {
        show_placeholder(self, _("No rows have come yet."));
        return;
    }
    if (!pmon_baseline_periods(baseline, pmon_scene_timeline(self->scene), dataset, &periods)) {
        show_placeholder(self, _("Drag across another period, to compare it with the baseline."));
        return;
    }
    g_autoptr(PmonSide) before =
        pmon_side_of_period(baseline->dataset, periods.before_from_ns, periods.before_to_ns);
    g_autoptr(PmonSide) after = pmon_side_of_period(dataset, periods.from_ns, periods.to_ns);
    /* The totals of periods that were chosen by hand say only how long those are. */
    if (baseline->kind != PMON_BASELINE_RUN) {
        pmon_side_keep_only_values(before);
        pmon_side_keep_only_values(after);
    }
    g_auto(PmonComparison) comparison = pmon_compare(before, after);
    pmon_figure_changes_show(self->figures, &comparison);
    g_ptr_array_add(comparison.warnings, NULL);
    g_autofree char *warnings = g_strjoinv(" ", (char **)comparison.warnings->pdata);
    show_page(self, self->figures,
              g_strjoin(" ", describe_period(self),
                        _("One run of each cannot tell a change from noise."), NULL),
              warnings);
}

static char *describe_rankings(PmonComparePanel *self, const PmonRankings *rankings)
{
    const char *key =
        gtk_toggle_button_get_active(self->flame_button)
            ? _("Red is more than before, blue less, and grey within the sampling error.")
            : _("Each function's own part; in brackets if within the sampling error.");
    return g_strjoin(
        " ", describe_period(self), key,
        rankings->scale == 1 ? NULL : _("The baseline is scaled to this period's length."), NULL);
}

static void show_rankings(PmonComparePanel *self)
{
    const PmonRankings *rankings = pmon_ranking_pair_get(self->pair);
    gboolean is_flame = gtk_toggle_button_get_active(self->flame_button),
             shows_before = gtk_toggle_button_get_active(self->before_button);
    PmonRanking *own = shows_before ? rankings->before : rankings->after;
    if (rankings->obstacle || (is_flame && own->weight <= 0)) {
        show_placeholder(self, rankings->obstacle ? rankings->obstacle
                                                  : _("Nothing ran in this period."));
        return;
    }
    if (is_flame) {
        pmon_flame_view_set_ranking(self->flame, own);
        pmon_flame_view_set_other(self->flame, shows_before ? rankings->after : rankings->before,
                                  shows_before, rankings->scale);
    } else {
        pmon_function_changes_show(self->functions, rankings);
    }
    show_page(self, is_flame ? self->flame_page : GTK_WIDGET(self->functions),
              describe_rankings(self, rankings),
              rankings->after->caveat ? rankings->after->caveat : rankings->before->caveat);
}

static void on_rows(PmonComparePanel *self, gboolean with_figures)
{
    if (with_figures)
        show_figures(self);
}

static void on_search(PmonComparePanel *self)
{
    const char *text = gtk_editable_get_text(self->field);
    pmon_flame_view_search(self->flame, text);
    pmon_table_search(self->figures, text);
    pmon_table_search(self->functions, text);
}

static void on_toggled(PmonComparePanel *self)
{
    gboolean is_flame = gtk_toggle_button_get_active(self->flame_button);
    gtk_widget_set_sensitive(GTK_WIDGET(self->before_button), is_flame);
    if (!is_flame && !gtk_toggle_button_get_active(self->functions_button)) {
        g_clear_object(&self->pair);
        show_figures(self);
        return;
    }
    if (!self->pair) {
        self->pair = pmon_ranking_pair_new(self->scene);
        g_signal_connect_object(self->pair, "changed", G_CALLBACK(show_rankings), self,
                                G_CONNECT_SWAPPED);
    }
    show_rankings(self);
}

static void copy(GtkWidget *widget, const char *action, GVariant *value)
{
    PmonComparePanel *self = PMON_COMPARE_PANEL(widget);
    PmonTable *table = self->pair ? self->functions : self->figures;
    if (gtk_widget_get_visible(self->flame_page))
        pmon_flame_input_copy(self->flame);
    else if (gtk_widget_get_visible(GTK_WIDGET(table)))
        pmon_table_copy(table, g_hash_table_size(pmon_table_chosen(table)) > 0);
}

static void pmon_compare_panel_dispose(GObject *object)
{
    g_clear_object(&PMON_COMPARE_PANEL(object)->pair);
    G_OBJECT_CLASS(pmon_compare_panel_parent_class)->dispose(object);
}

static void pmon_compare_panel_finalize(GObject *object)
{
    g_free(PMON_COMPARE_PANEL(object)->summary);
    G_OBJECT_CLASS(pmon_compare_panel_parent_class)->finalize(object);
}

static void pmon_compare_panel_class_init(PmonComparePanelClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = pmon_compare_panel_dispose;
    G_OBJECT_CLASS(klass)->finalize = pmon_compare_panel_finalize;
    g_type_ensure(PMON_TYPE_FOLDING_BAR);
    g_type_ensure(PMON_TYPE_FLAME_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/perfmonitor/PerfMonitor/compare_panel.ui");
    gtk_widget_class_bind_template_child(widget_class, PmonComparePanel, flame_button);
    gtk_widget_class_bind_template_child(widget_class, PmonComparePanel, functions_button);
    gtk_widget_class_bind_template_child(widget_class, PmonComparePanel, before_button);
    gtk_widget_class_bind_template_child(widget_class, PmonComparePanel, field);
    gtk_widget_class_bind_template_child(widget_class, PmonComparePanel, flame_page);
    gtk_widget_class_bind_template_child(widget_class, PmonComparePanel, pages);
    gtk_widget_class_bind_template_child(widget_class, PmonComparePanel, placeholder);
    gtk_widget_class_bind_template_child(widget_class, PmonComparePanel, warnings);
    gtk_widget_class_bind_template_child(widget_class, PmonComparePanel, status);
    gtk_widget_class_bind_template_child(widget_class, PmonComparePanel, flame);
    gtk_widget_class_bind_template_callback(widget_class, on_toggled);
    gtk_widget_class_bind_template_callback(widget_class, on_search);
    gtk_widget_class_install_action(widget_class, "compare.copy", NULL, copy);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "compare.copy",
                                        NULL);
}

static void pmon_compare_panel_init(PmonComparePanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->figures = pmon_figure_changes_new();
    self->functions = pmon_function_changes_new();
    self->summary = g_strdup("");
    GtkWidget *tables[] = {GTK_WIDGET(self->figures), GTK_WIDGET(self->functions)};
    for (guint i = 0; i < G_N_ELEMENTS(tables); i++) {
        gtk_widget_set_vexpand(tables[i], TRUE);
        gtk_box_append(self->pages, tables[i]);
    }
    pmon_flame_input_add(self->flame);
    g_signal_connect_object(self->flame, "changed", G_CALLBACK(show_status), self,
                            G_CONNECT_SWAPPED);
}

GtkWidget *pmon_compare_panel_new(PmonScene *scene)
{
    PmonComparePanel *self = g_object_new(PMON_TYPE_COMPARE_PANEL, NULL);
    self->scene = scene;
    g_signal_connect_object(scene, "rows", G_CALLBACK(on_rows), self, G_CONNECT_SWAPPED);
    pmon_scene_follow(scene, "moved", G_CALLBACK(show_figures), self);
    return GTK_WIDGET(self);
}
