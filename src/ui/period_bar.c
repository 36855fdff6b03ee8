#include "ui/period_bar.h"

#include <glib/gi18n-lib.h>

struct _PmonPeriodBar {
    GtkBox parent;
    GtkLabel *label;
    GtkWidget *live_button, *keep_button, *save_button, *clear_button;
    PmonScene *scene;
};

G_DEFINE_FINAL_TYPE(PmonPeriodBar, pmon_period_bar, GTK_TYPE_BOX)

static char *describe_selection(const PmonHistory *history, gint64 from_ns, gint64 to_ns)
{
    double seconds = (double)(to_ns - from_ns) / PMON_NS_PER_S;
    gulong n_rows = pmon_history_seek_end(history, to_ns) - pmon_history_seek(history, from_ns);
    int decimals = seconds < 1 ? 3 : seconds < 100 ? 2 : 0;
    return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%.*f s selected, %lu row",
                                       "%.*f s selected, %lu rows", n_rows),
                           decimals, seconds, n_rows);
}

static void refresh(PmonPeriodBar *self)
{
    const PmonTimeline *timeline = pmon_scene_timeline(self->scene);
    const PmonDataset *dataset = pmon_scene_dataset(self->scene);
    /* A bar that came up in mid-drag would move the plots under the pointer. */
    if (timeline->is_dragging && !gtk_widget_get_visible(GTK_WIDGET(self)))
        return;
    gint64 from_ns, to_ns;
    gboolean is_selected = pmon_scene_selection(self->scene, &from_ns, &to_ns),
             looks_back = !timeline->view.live && pmon_dataset_flow(dataset) == PMON_FLOW_RUNNING;
    g_autofree char *text = is_selected
                                ? describe_selection(pmon_dataset_history(dataset), from_ns, to_ns)
                                : g_strdup(looks_back ? _("Looking back") : "");
    gtk_label_set_text(self->label, text);
    gtk_widget_set_visible(self->live_button, looks_back);
    gtk_widget_set_visible(self->keep_button, is_selected);
    gtk_widget_set_visible(self->save_button, is_selected);
    gtk_widget_set_visible(self->clear_button, is_selected);
    gtk_widget_set_visible(GTK_WIDGET(self), is_selected || looks_back || timeline->is_dragging);
}

static void pmon_period_bar_class_init(PmonPeriodBarClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/perfmonitor/PerfMonitor/period_bar.ui");
    gtk_widget_class_bind_template_child(widget_class, PmonPeriodBar, label);
    gtk_widget_class_bind_template_child(widget_class, PmonPeriodBar, live_button);
    gtk_widget_class_bind_template_child(widget_class, PmonPeriodBar, keep_button);
    gtk_widget_class_bind_template_child(widget_class, PmonPeriodBar, save_button);
    gtk_widget_class_bind_template_child(widget_class, PmonPeriodBar, clear_button);
}

static void pmon_period_bar_init(PmonPeriodBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *pmon_period_bar_new(PmonScene *scene)
{
    PmonPeriodBar *self = g_object_new(PMON_TYPE_PERIOD_BAR, NULL);
    self->scene = scene;
    pmon_scene_follow(scene, "moved", G_CALLBACK(refresh), self);
    return GTK_WIDGET(self);
}
