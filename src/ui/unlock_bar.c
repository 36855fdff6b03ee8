#include "ui/unlock_bar.h"

#include <glib/gi18n-lib.h>

struct _PmonUnlockBar {
    GtkGrid parent;
    GtkLabel *label;
    PmonScene *scene;
    guint dismissed_for; /* what was wanted when the user said "Not now"; or 0 */
    gboolean samples_lack_permission;
};

G_DEFINE_FINAL_TYPE(PmonUnlockBar, pmon_unlock_bar, GTK_TYPE_GRID)

static PmonPermission *permission_of(PmonScene *scene)
{
    return pmon_controls_permission(pmon_scene_controls(scene));
}

/* Another event, or sampling, is a reason to ask again. */
static guint hash_wishes(PmonScene *scene)
{
    const PmonSchema *schema = pmon_scene_schema(scene);
    guint hash = pmon_session_is_sampling(pmon_scene_session(scene));
    for (guint i = 0; i < schema->n_columns; i++)
        hash = hash * 31 + g_str_hash(schema->columns[i].spec);
    return hash;
}

static const char *question(PmonScene *scene)
{
    if (pmon_permission_is_pending(permission_of(scene)))
        return _("Waiting for permission…");
    if (pmon_permission_sampling_refusal(permission_of(scene)).unlockable)
        return _("Seeing what ran needs permission.");
    if (pmon_permission_limits_samples(permission_of(scene)))
        return pmon_channel_sampling(pmon_session_shown(pmon_scene_session(scene))).user_only
                   ? _("Seeing what ran in the kernel needs permission.")
                   : _("Call stacks and waits need permission.");
    return pmon_scene_schema(scene)->cpus ? _("The kernel's performance counters need permission.")
                                          : _("Counting in kernel mode needs permission.");
}

/* However sampling was started, it takes what polkit gives without a password. */
static void ask_silently_for_samples(PmonUnlockBar *self)
{
    PmonPermission *permission = permission_of(self->scene);
    gboolean lacked = self->samples_lack_permission;
    self->samples_lack_permission = pmon_permission_sampling_refusal(permission).unlockable ||
                                    pmon_permission_limits_samples(permission);
    if (self->samples_lack_permission && !lacked)
        pmon_permission_ask_if_silent(permission);
}

static void refresh(PmonUnlockBar *self)
{
    ask_silently_for_samples(self);
    gtk_label_set_text(self->label, question(self->scene));
    gtk_widget_set_visible(GTK_WIDGET(self),
                           hash_wishes(self->scene) != self->dismissed_for &&
                               pmon_permission_would_help(permission_of(self->scene)));
}

static void dismiss(GtkWidget *widget, const char *action, GVariant *parameter)
{
    PmonUnlockBar *self = PMON_UNLOCK_BAR(widget);
    self->dismissed_for = hash_wishes(self->scene);
    refresh(self);
}

static void pmon_unlock_bar_class_init(PmonUnlockBarClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/perfmonitor/PerfMonitor/unlock_bar.ui");
    gtk_widget_class_bind_template_child(widget_class, PmonUnlockBar, label);
    gtk_widget_class_install_action(widget_class, "bar.dismiss", NULL, dismiss);
}

static void pmon_unlock_bar_init(PmonUnlockBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *pmon_unlock_bar_new(PmonScene *scene)
{
    PmonUnlockBar *self = g_object_new(PMON_TYPE_UNLOCK_BAR, NULL);
    self->scene = scene;
    pmon_scene_follow(scene, "changed", G_CALLBACK(refresh), self);
    return GTK_WIDGET(self);
}

static void show_obstacle(GtkLabel *line, PmonScene *scene)
{
    g_autofree char *text = pmon_permission_obstacle(permission_of(scene));
    gtk_label_set_text(line, text ? text : "");
    gtk_widget_set_tooltip_text(GTK_WIDGET(line), text);
    gtk_widget_set_visible(GTK_WIDGET(line), text != NULL);
}

GtkWidget *pmon_obstacle_line_new(PmonScene *scene)
{
    GtkWidget *line =
        g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_END, "xalign", 0.0, NULL);
    gtk_widget_add_css_class(line, "quiet");
    g_signal_connect_object(scene, "changed", G_CALLBACK(show_obstacle), line, G_CONNECT_SWAPPED);
    show_obstacle(GTK_LABEL(line), scene);
    return line;
}
