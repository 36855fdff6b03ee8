#include "ui/ranking_panel.h"

#include <glib/gi18n-lib.h>

#define MAX_PROCESSES 10
#define MAX_FUNCTIONS 12
/* A tail of stray samples would push the next process out of sight. */
#define MIN_FUNCTIONS 3
#define MIN_SHARE 0.5

struct _PmonRankingPanel {
    GtkBox parent;
    GtkDropDown *subject;
    GtkStringList *subjects;
    GtkLabel *summary;
    GtkListBox *rows;
    PmonSession *session;
    gboolean is_updating;
    GCancellable *ranking;
    /* What the rows are for. */
    gint64 from_ns, to_ns;
    int sampled;
    const PmonProfiler *profiler;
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

static void show_ranking(PmonRankingPanel *self, const PmonRanking *ranking)
{
    PmonSampling sampling = pmon_samples_sampling(self->session->samples);
    g_autofree char *heading = pmon_ranking_heading(ranking);
    g_autofree char *summary =
        g_strjoin(" ", heading, sampling.fallback ? pmon_reason_text(sampling.fallback) : "",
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
    if (ranking && self->session->profiler)
        show_ranking(self, ranking);
}

static void on_settled(GObject *source, GAsyncResult *result, gpointer data)
{
    g_autoptr(PmonRankingPanel) self = data;
    if (!pmon_profiler_settle_finish(result, NULL) || !self->session->profiler)
        return;
    pmon_profiler_take(self->session->profiler, pmon_samples_sink(self->session->samples));
    pmon_samples_rank_async(self->session->samples, self->from_ns, self->to_ns, self->ranking,
                            on_ranked, g_object_ref(self));
}

static void show_subjects(PmonRankingPanel *self)
{
    const PmonSession *session = self->session;
    self->is_updating = TRUE;
    for (guint i = 0; i <= PMON_GRAPHS; i++) {
        const char *titles[] = {i ? session->graphs[i - 1].column.title : _("CPU time"), NULL};
        const char *shown = gtk_string_list_get_string(self->subjects, i);
        g_autofree char *short_title =
            g_utf8_substring(titles[0], 0, MIN(g_utf8_strlen(titles[0], -1), 28));
        titles[0] = short_title;
        if (g_strcmp0(shown, short_title))
            gtk_string_list_splice(self->subjects, i, shown != NULL, titles);
    }
    gtk_drop_down_set_selected(self->subject, MAX(session->sampled, PMON_SAMPLE_CPU_TIME) + 1);
    gtk_widget_set_sensitive(GTK_WIDGET(self->subject), !session->has_ended);
    self->is_updating = FALSE;
}

static void cancel_ranking(PmonRankingPanel *self)
{
    g_cancellable_cancel(self->ranking);
    g_clear_object(&self->ranking);
}

void pmon_ranking_panel_update(PmonRankingPanel *self, PmonSession *session,
                               const PmonTimeline *timeline)
{
    self->session = session;
    show_subjects(self);
    gint64 from_ns = 0, to_ns = 0;
    if (session->profiler && pmon_timeline_has_selection(timeline))
        pmon_timeline_period(timeline, &from_ns, &to_ns);
    if (to_ns && from_ns == self->from_ns && to_ns == self->to_ns &&
        session->sampled == self->sampled && session->profiler == self->profiler)
        return;
    self->from_ns = from_ns;
    self->to_ns = to_ns;
    self->sampled = session->sampled;
    self->profiler = session->profiler;
    cancel_ranking(self);
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->rows, 0));)
        gtk_list_box_remove(self->rows, GTK_WIDGET(row));

    if (!session->profiler) {
        gtk_label_set_text(self->summary,
                           session->sampling_refusal.reason
                               ? pmon_reason_text(session->sampling_refusal.reason)
                               : _("Nothing is sampled while the counters are released."));
    } else if (!to_ns) {
        g_autofree char *hint =
            g_strjoin(" ", _("Sampling. Drag across a graph to see what ran in that period."),
                      pmon_reason_text(pmon_samples_sampling(session->samples).fallback), NULL);
        gtk_label_set_text(self->summary, hint);
    } else {
        gtk_label_set_text(self->summary, _("Looking up names…"));
        self->ranking = g_cancellable_new();
        pmon_profiler_settle_async(session->profiler, self->ranking, on_settled,
                                   g_object_ref(self));
    }
}

static void on_subject_chosen(PmonRankingPanel *self)
{
    if (!self->is_updating && self->session)
        pmon_session_set_sampled(self->session, (int)gtk_drop_down_get_selected(self->subject) - 1);
}

static void pmon_ranking_panel_dispose(GObject *object)
{
    PmonRankingPanel *self = PMON_RANKING_PANEL(object);
    self->is_updating = TRUE;
    cancel_ranking(self);
    G_OBJECT_CLASS(pmon_ranking_panel_parent_class)->dispose(object);
}

static void pmon_ranking_panel_class_init(PmonRankingPanelClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = pmon_ranking_panel_dispose;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/perfmonitor/PerfMonitor/ranking_panel.ui");
    gtk_widget_class_bind_template_child(widget_class, PmonRankingPanel, subject);
    gtk_widget_class_bind_template_child(widget_class, PmonRankingPanel, subjects);
    gtk_widget_class_bind_template_child(widget_class, PmonRankingPanel, summary);
    gtk_widget_class_bind_template_child(widget_class, PmonRankingPanel, rows);
    gtk_widget_class_bind_template_callback(widget_class, on_subject_chosen);
}

static void pmon_ranking_panel_init(PmonRankingPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
