#include "ui/notice_bar.h"

#include "ui/launch.h"
#include "ui/notification.h"

#define NOTICE_SECONDS 20
#define MAX_LINES 4
#define BRIEF_LINES 3

struct _PmonNoticeBar {
    GtkGrid parent;
    GtkLabel *label;
    GtkWidget *open_button;
    PmonScene *scene;
    char *recording; /* the one that the notice is about, or NULL */
    gboolean shows_error, was_recording;
    guint timer;
};

G_DEFINE_FINAL_TYPE(PmonNoticeBar, pmon_notice_bar, GTK_TYPE_GRID)

static void hide(gpointer data)
{
    PmonNoticeBar *self = data;
    g_clear_handle_id(&self->timer, g_source_remove);
    self->shows_error = FALSE;
    gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
    gtk_widget_remove_css_class(GTK_WIDGET(self), "failure");
}

/* An error stays until it is closed, and later notices line up under it. */
static void show(PmonNoticeBar *self, const PmonNotice *notice)
{
    gboolean follows_error = self->shows_error;
    g_auto(GStrv) lines =
        g_strsplit(follows_error ? gtk_label_get_text(self->label) : "", "\n", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int count = g_strv_length(lines), i = MAX(0, count - MAX_LINES + 1); i < count; i++) {
        if (!g_str_equal(lines[i], notice->text))
            g_string_append_printf(text, "%s\n", lines[i]);
    }
    hide(self);
    gtk_label_set_text(self->label, g_string_append(text, notice->text)->str);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->label), text->str);
    g_free(self->recording);
    self->recording = g_strdup(notice->recording);
    gtk_widget_set_visible(self->open_button, notice->recording != NULL);
    gtk_widget_set_visible(GTK_WIDGET(self), TRUE);
    self->shows_error = notice->is_error || follows_error;
    /* The tooltip has the rest. A file's name is at the end of its path. */
    gtk_label_set_ellipsize(self->label, self->shows_error  ? PANGO_ELLIPSIZE_NONE
                                         : notice->is_catch ? PANGO_ELLIPSIZE_END
                                                            : PANGO_ELLIPSIZE_MIDDLE);
    gtk_label_set_lines(self->label, self->shows_error ? -1 : BRIEF_LINES);
    if (self->shows_error)
        gtk_widget_add_css_class(GTK_WIDGET(self), "failure");
    else
        self->timer = g_timeout_add_once(NOTICE_SECONDS * 1000, hide, self);
}

static void refresh(PmonNoticeBar *self)
{
    PmonSession *session = pmon_scene_session(self->scene);
    /* Word of the last recording would seem to be of the new one. */
    if (pmon_session_is_recording(session) && !self->was_recording && !self->shows_error)
        hide(self);
    self->was_recording = pmon_session_is_recording(session);
    for (PmonNotice *notice; (notice = pmon_session_take_notice(session));
         pmon_notice_free(notice)) {
        show(self, notice);
        if (notice->is_catch)
            pmon_notify_of_catch(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))), self->scene,
                                 notice);
    }
}

static void on_dismiss(GtkWidget *widget, const char *action, GVariant *parameter)
{
    hide(widget);
}

static void on_open(GtkWidget *widget, const char *action, GVariant *parameter)
{
    PmonNoticeBar *self = PMON_NOTICE_BAR(widget);
    if (self->recording)
        pmon_launch_recording(self->scene, self->recording);
}

static void pmon_notice_bar_dispose(GObject *object)
{
    PmonNoticeBar *self = PMON_NOTICE_BAR(object);
    g_clear_handle_id(&self->timer, g_source_remove);
    g_clear_pointer(&self->recording, g_free);
    G_OBJECT_CLASS(pmon_notice_bar_parent_class)->dispose(object);
}

static void pmon_notice_bar_class_init(PmonNoticeBarClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/perfmonitor/PerfMonitor/notice_bar.ui");
    gtk_widget_class_bind_template_child(widget_class, PmonNoticeBar, label);
    gtk_widget_class_bind_template_child(widget_class, PmonNoticeBar, open_button);
    gtk_widget_class_install_action(widget_class, "bar.dismiss", NULL, on_dismiss);
    gtk_widget_class_install_action(widget_class, "bar.open", NULL, on_open);
    G_OBJECT_CLASS(klass)->dispose = pmon_notice_bar_dispose;
}

static void pmon_notice_bar_init(PmonNoticeBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *pmon_notice_bar_new(PmonScene *scene)
{
    PmonNoticeBar *self = g_object_new(PMON_TYPE_NOTICE_BAR, NULL);
    self->scene = scene;
    pmon_scene_follow(scene, "changed", G_CALLBACK(refresh), self);
    return GTK_WIDGET(self);
}
