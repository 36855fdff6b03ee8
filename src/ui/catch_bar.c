#include "ui/catch_bar.h"

#include <glib/gi18n-lib.h>

#include "ui/catch_dialog.h"
#include "ui/threshold.h"

struct _PmonCatchBar {
    GtkBox parent;
    GtkLabel *label;
    GtkWindow *window;
    PmonScene *scene;
    PmonPlots *plots;
};

G_DEFINE_FINAL_TYPE(PmonCatchBar, pmon_catch_bar, GTK_TYPE_BOX)

static PmonTrigger *trigger_of(PmonCatchBar *self)
{
    return pmon_session_trigger(pmon_scene_session(self->scene));
}

static void catch_when(GSimpleAction *action, GVariant *value, gpointer data)
{
    PmonCatchBar *self = data;
    pmon_catch_dialog_show(self->window, self->scene,
                           pmon_plot_column(pmon_plots_current(self->plots)));
}

static void stop_catching(GSimpleAction *action, GVariant *value, gpointer self)
{
    pmon_trigger_disarm(trigger_of(self));
}

static void move_threshold(GSimpleAction *action, GVariant *direction, gpointer data)
{
    PmonCatchBar *self = data;
    PmonPlot *plot;
    for (guint i = 0; (plot = pmon_plots_at(self->plots, i)); i++) {
        if (!isnan(pmon_threshold_of(plot)))
            pmon_threshold_nudge(plot, g_variant_get_int32(direction));
    }
}

static void enable(PmonCatchBar *self, const char *name, gboolean is_enabled)
{
    g_simple_action_set_enabled(
        G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self->window), name)), is_enabled);
}

static void refresh(PmonCatchBar *self)
{
    PmonSession *session = pmon_scene_session(self->scene);
    const PmonDataset *dataset = pmon_channel_dataset(pmon_session_channel(session, 0));
    const PmonTriggerSettings *armed = pmon_trigger_settings(trigger_of(self));
    gboolean can_catch = pmon_session_can_catch(session) && pmon_plots_current(self->plots);
    enable(self, "catch-when", can_catch);
    enable(self, "move-threshold", can_catch && armed);
    enable(self, "stop-catching", armed != NULL);
    gtk_widget_set_visible(GTK_WIDGET(self), armed != NULL);
    if (!armed)
        return;
    g_autofree char *condition =
        pmon_condition_text(&armed->condition, pmon_dataset_schema(dataset));
    g_autofree char *text = g_strdup_printf(
        pmon_dataset_flow(dataset) == PMON_FLOW_PAUSED ? _("Paused, so not catching %s")
        : pmon_trigger_is_busy(trigger_of(self))       ? _("Catching now: %s")
                                                       : _("Waiting to catch %s"),
        condition);
    gtk_label_set_text(self->label, text);
}

static void pmon_catch_bar_class_init(PmonCatchBarClass *klass)
{
}

static void pmon_catch_bar_init(PmonCatchBar *self)
{
    self->label = g_object_new(GTK_TYPE_LABEL, "hexpand", TRUE, "xalign", 0.0, "ellipsize",
                               PANGO_ELLIPSIZE_MIDDLE, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(self), "bar");
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->label));
    gtk_box_append(GTK_BOX(self),
                   g_object_new(GTK_TYPE_BUTTON, "label", _("Stop Catching"), "action-name",
                                "win.stop-catching", "focus-on-click", FALSE, NULL));
}

GtkWidget *pmon_catch_bar_new(GtkWindow *window, PmonScene *scene, PmonPlots *plots)
{
    static const GActionEntry entries[] = {
        {"catch-when", catch_when},
        {"stop-catching", stop_catching},
        {"move-threshold", move_threshold, "i"},
    };
    static const char *const keys[][3] = {
        {"win.catch-when", "<Control>t"},
        {"win.stop-catching", "<Control><Shift>t"},
        {"win.move-threshold(1)", "<Alt>Up"},
        {"win.move-threshold(-1)", "<Alt>Down"},
    };
    PmonCatchBar *self = g_object_new(PMON_TYPE_CATCH_BAR, "spacing", 6, NULL);
    self->window = window;
    self->scene = scene;
    self->plots = plots;
    g_action_map_add_action_entries(G_ACTION_MAP(window), entries, G_N_ELEMENTS(entries), self);
    for (guint i = 0; i < G_N_ELEMENTS(keys); i++)
        gtk_application_set_accels_for_action(gtk_window_get_application(window), keys[i][0],
                                              &keys[i][1]);
    pmon_scene_follow(scene, "changed", G_CALLBACK(refresh), self);
    return GTK_WIDGET(self);
}
