#include "ui/ranking_panel.h"

#include <glib/gi18n-lib.h>

#define MAX_PROCESSES 10
#define MAX_FUNCTIONS 12
/* A tail of stray samples would push the next process out of sight. */
#define MIN_FUNCTIONS 3
#define MIN_SHARE 0.5
#define MAX_CHOICE_CHARACTERS 28

struct _PmonRankingPanel {
    GtkBox parent;
    GtkDropDown *chooser;
    GtkStringList *choices;
    GtkLabel *summary;
    GtkListBox *rows;
    PmonScene *scene;
    gboolean is_updating;
    GCancellable *ranking;
    gint64 from_ns, to_ns, sampling_ns; /* what the rows are for; the last is when sampling began */
};

G_DEFINE_FINAL_TYPE(PmonRankingPanel, pmon_ranking_panel, GTK_TYPE_BOX)

static GtkWidget *add_cell(GtkWidget *row, const char *text, int characters, float align,
                           const char *css_class)
{
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", align, "width-chars", characters,
                     "hexpand", characters < 0, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    gtk_widget_add_css_class(label, css_class);
    gtk_box_append(GTK_BOX(row), label);
    return label;
}

static void add_row(PmonRankingPanel *self, double share, guint64 samples, const char *name,
                    const char *place, gboolean is_process)
{
    g_autofree char *share_text = g_strdup_printf("%.1f %%", share);
    g_autofree char *samples_text = g_strdup_printf("%" G_GUINT64_FORMAT, samples);
    GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8);
    add_cell(row, share_text, 7, 1, is_process ? "process" : "numeric");
    gtk_widget_set_tooltip_text(add_cell(row, samples_text, 6, 1, "dim-label"), _("Samples"));
    GtkWidget *label = add_cell(row, name, -1, 0, is_process ? "process" : "function");
    gtk_widget_set_tooltip_text(label, name);
    add_cell(row, place, 0, 1, "dim-label");
    gtk_list_box_append(self->rows, row);
}

static PmonChannel *channel_of(PmonRankingPanel *self)
{
    return pmon_session_shown(pmon_scene_session(self->scene));
}

static void show_ranking(PmonRankingPanel *self, const PmonRanking *ranking)
{
    PmonSampling sampling = pmon_channel_sampling(channel_of(self));
    g_autofree char *heading = pmon_ranking_heading(ranking);
    /* The figures above may be of the one CPU under the pointer. */
    const char *scope =
        pmon_schema_is_split(pmon_scene_schema(self->scene)) ? _("Of all CPUs.") : "";
    g_autofree char *summary =
        g_strjoin(" ", heading, scope, sampling.fallback ? pmon_reason_text(sampling.fallback) : "",
                  sampling.slowed ? pmon_reason_text(sampling.slowed) : "", ranking->caveat, NULL);
    gtk_label_set_text(self->summary, summary);
    for (guint i = 0; i < MIN(ranking->processes->len, MAX_PROCESSES); i++) {
        const PmonRankedProcess *process = ranking->processes->pdata[i];
        g_autofree char *pid = g_strdup_printf(_("process %d"), process->pid);
        add_row(self, process->share, process->samples, process->name, pid, TRUE);
        for (guint f = 0; f < MIN(process->functions->len, MAX_FUNCTIONS); f++) {
            const PmonRankedFunction *function = process->functions->pdata[f];
            if (f >= MIN_FUNCTIONS && function->share < MIN_SHARE)
                break;
            add_row(self, function->share, function->samples, function->name, function->module,
                    FALSE);
        }
    }
}

static void on_ranked(GObject *source, GAsyncResult *result, gpointer data)
{
    g_autoptr(PmonRankingPanel) self = data;
    g_autoptr(PmonRanking) ranking = pmon_samples_rank_finish(result, NULL);
    if (ranking)
        show_ranking(self, ranking);
}

static void show_choices(PmonRankingPanel *self)
{
    const PmonSchema *schema = pmon_scene_schema(self->scene);
    self->is_updating = TRUE;
    for (guint i = 0; i <= schema->n_columns; i++) {
        const char *title = i ? schema->columns[i - 1].title : _("CPU time");
        const char *shown = gtk_string_list_get_string(self->choices, i);
        g_autofree char *short_title =
            g_utf8_substring(title, 0, MIN(g_utf8_strlen(title, -1), MAX_CHOICE_CHARACTERS));
        if (g_strcmp0(shown, short_title))
            gtk_string_list_splice(self->choices, i, shown != NULL,
                                   (const char *[]){short_title, NULL});
    }
    while (gtk_string_list_get_string(self->choices, schema->n_columns + 1))
        gtk_string_list_remove(self->choices, schema->n_columns + 1);
    gtk_drop_down_set_selected(self->chooser, pmon_channel_sampled(channel_of(self)) + 1);
    gtk_widget_set_sensitive(GTK_WIDGET(self->chooser),
                             pmon_dataset_flow(pmon_scene_dataset(self->scene)) != PMON_FLOW_ENDED);
    self->is_updating = FALSE;
}

static void cancel_ranking(PmonRankingPanel *self)
{
    g_cancellable_cancel(self->ranking);
    g_clear_object(&self->ranking);
}

static const char *why_no_samples(PmonRankingPanel *self)
{
    PmonControls *controls = pmon_scene_controls(self->scene);
    PmonVerdict refusal = controls
                              ? pmon_permission_sampling_refusal(pmon_controls_permission(controls))
                              : pmon_channel_sampling(channel_of(self)).verdict;
    return refusal.reason ? pmon_reason_text(refusal.reason)
                          : _("Nothing is sampled while the counters are released.");
}

static void refresh(PmonRankingPanel *self)
{
    if (pmon_scene_timeline(self->scene)->is_dragging)
        return;
    PmonSampling sampling = pmon_channel_sampling(channel_of(self));
    gint64 from_ns, to_ns;
    gboolean can_rank = pmon_scene_selection(self->scene, &from_ns, &to_ns) && sampling.started_ns;
    if (can_rank && self->ranking && from_ns == self->from_ns && to_ns == self->to_ns &&
        sampling.started_ns == self->sampling_ns)
        return;
    self->from_ns = from_ns;
    self->to_ns = to_ns;
    self->sampling_ns = sampling.started_ns;
    cancel_ranking(self);
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->rows, 0));)
        gtk_list_box_remove(self->rows, GTK_WIDGET(row));

    if (!sampling.started_ns) {
        gtk_label_set_text(self->summary, why_no_samples(self));
    } else if (!can_rank) {
        g_autofree char *hint =
            g_strjoin(" ", _("Sampling. Drag across a graph to see what ran in that period."),
                      pmon_reason_text(sampling.fallback), NULL);
        gtk_label_set_text(self->summary, hint);
    } else {
        gtk_label_set_text(self->summary, _("Looking up names…"));
        self->ranking = g_cancellable_new();
        pmon_channel_rank_async(channel_of(self), from_ns, to_ns, self->ranking, on_ranked,
                                g_object_ref(self));
    }
}

static void on_sampled_chosen(PmonRankingPanel *self)
{
    if (!self->is_updating && self->scene)
        pmon_session_set_sampled(pmon_scene_session(self->scene),
                                 (int)gtk_drop_down_get_selected(self->chooser) - 1);
}

/* A ranking under way keeps the panel alive after the window has let go of it. */
static void pmon_ranking_panel_unroot(GtkWidget *widget)
{
    PmonRankingPanel *self = PMON_RANKING_PANEL(widget);
    self->is_updating = TRUE;
    cancel_ranking(self);
    g_signal_handlers_disconnect_by_data(self->scene, self);
    GTK_WIDGET_CLASS(pmon_ranking_panel_parent_class)->unroot(widget);
}

static void pmon_ranking_panel_class_init(PmonRankingPanelClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/perfmonitor/PerfMonitor/ranking_panel.ui");
    gtk_widget_class_bind_template_child(widget_class, PmonRankingPanel, chooser);
    gtk_widget_class_bind_template_child(widget_class, PmonRankingPanel, choices);
    gtk_widget_class_bind_template_child(widget_class, PmonRankingPanel, summary);
    gtk_widget_class_bind_template_child(widget_class, PmonRankingPanel, rows);
    gtk_widget_class_bind_template_callback(widget_class, on_sampled_chosen);
    widget_class->unroot = pmon_ranking_panel_unroot;
}

static void pmon_ranking_panel_init(PmonRankingPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *pmon_ranking_panel_new(PmonScene *scene)
{
    PmonRankingPanel *self = g_object_new(PMON_TYPE_RANKING_PANEL, NULL);
    self->scene = scene;
    pmon_scene_follow(scene, "changed", G_CALLBACK(show_choices), self);
    pmon_scene_follow(scene, "moved", G_CALLBACK(refresh), self);
    return GTK_WIDGET(self);
}
