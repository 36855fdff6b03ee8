#include "ui/title.h"

#include "session/titles.h"

/* Of the window. Below this the product's name would be cut off. */
#define ROOMY_WIDTH 480

struct _PmonTitle {
    GtkBox parent;
    GtkLabel *name, *description, *pace;
    PmonScene *scene;
};

G_DEFINE_FINAL_TYPE(PmonTitle, pmon_title, GTK_TYPE_BOX)

/* A label lays itself out again even for the same text. Returns whether it is another. */
static gboolean set_text(GtkLabel *label, const char *text)
{
    gboolean differs = !g_str_equal(gtk_label_get_text(label), text);
    if (differs)
        gtk_label_set_text(label, text);
    return differs;
}

/* So short that the narrowest window has room for all of it. */
static void show_pace(PmonTitle *self)
{
    g_autofree char *pace = pmon_session_pace(pmon_scene_session(self->scene));
    g_autofree char *interval =
        pmon_format_interval(pmon_dataset_interval_ms(pmon_scene_dataset(self->scene)));
    g_autofree char *text = pace ? g_strconcat(" · ", interval, NULL) : g_strdup("");
    if (!set_text(self->pace, text) || !pace)
        return;
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->pace), pace);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->pace), GTK_ACCESSIBLE_PROPERTY_LABEL, pace,
                                   -1);
}

static void refresh(PmonTitle *self)
{
    PmonSession *session = pmon_scene_session(self->scene);
    PmonControls *controls = pmon_scene_controls(self->scene);
    g_autofree char *title = pmon_session_title(session);
    g_autofree char *whole = g_strconcat("PerfMonitor – ", title, NULL);
    g_autofree char *description = pmon_session_subtitle(session);
    /* The header has room for the product's name only beside a short one. */
    int width = 0;
    if (gtk_widget_get_root(GTK_WIDGET(self)))
        g_object_get(gtk_widget_get_root(GTK_WIDGET(self)), "default-width", &width, NULL);
    gboolean is_plain = width >= ROOMY_WIDTH && controls && pmon_controls_watched(controls)->cpus &&
                        !pmon_controls_watched(controls)->cgroup &&
                        !pmon_controls_computer(controls)->host &&
                        g_str_equal(title, pmon_session_name(session));
    set_text(self->name, is_plain ? whole : title);
    gtk_label_set_ellipsize(self->name, is_plain ? PANGO_ELLIPSIZE_START : PANGO_ELLIPSIZE_END);
    set_text(self->description, description);
    show_pace(self);
}

static void on_rows(PmonTitle *self, gboolean with_figures)
{
    if (with_figures)
        refresh(self);
}

static void pmon_title_root(GtkWidget *widget)
{
    GTK_WIDGET_CLASS(pmon_title_parent_class)->root(widget);
    g_signal_connect_object(gtk_widget_get_root(widget), "notify::default-width",
                            G_CALLBACK(refresh), widget, G_CONNECT_SWAPPED);
    refresh(PMON_TITLE(widget));
}

static void pmon_title_class_init(PmonTitleClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    widget_class->root = pmon_title_root;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/perfmonitor/PerfMonitor/title.ui");
    gtk_widget_class_bind_template_child(widget_class, PmonTitle, name);
    gtk_widget_class_bind_template_child(widget_class, PmonTitle, description);
    gtk_widget_class_bind_template_child(widget_class, PmonTitle, pace);
}

static void pmon_title_init(PmonTitle *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *pmon_title_new(PmonScene *scene)
{
    PmonTitle *self = g_object_new(PMON_TYPE_TITLE, NULL);
    self->scene = scene;
    pmon_scene_follow(scene, "changed", G_CALLBACK(refresh), self);
    g_signal_connect_object(scene, "rows", G_CALLBACK(on_rows), self, G_CONNECT_SWAPPED);
    return GTK_WIDGET(self);
}
