/* Further windows. Each is a process of its own, so this one goes on counting. */
#include <glib/gi18n-lib.h>
#include <signal.h>

#include "host/install.h"
#include "ui/window.h"

static void add_option(GStrvBuilder *argv, const char *option, const char *value)
{
    if (value)
        g_strv_builder_add_many(argv, option, value, NULL);
}

/* @argument is an option or an absolute path, or NULL. */
static void launch(PmonWindow *self, const char *argument)
{
    const PmonSessionPaths *paths = &self->session->paths;
    GError *error = NULL;
    g_autofree char *own = pmon_own_executable();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, own ? own : "perfmonitor");
    add_option(builder, "--record-dir", paths->record_dir);
    add_option(builder, "--settings-dir", paths->settings_dir);
    add_option(builder, "--sysroot", paths->sysroot);
    for (char **list = paths->event_lists; list && *list; list++)
        add_option(builder, "--event-list", *list);
    g_strv_builder_add_many(builder, argument, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autoptr(PmonProgram) program = pmon_program_prepare(argv, &error);
    if (program)
        pmon_program_release(program, &error);
    pmon_window_tell_error(self, error);
}

void pmon_window_launch_recording(PmonWindow *self, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    launch(self, absolute);
}

void pmon_window_launch_core(PmonWindow *self, int core)
{
    pid_t holder;
    if (core >= 0 && self->session->claims &&
        pmon_claims_is_taken(self->session->claims, core, &holder) && holder) {
        kill(holder, PMON_RAISE_SIGNAL);
        return;
    }
    g_autofree char *option = core >= 0 ? g_strdup_printf("--core=%d", core) : NULL;
    launch(self, option);
}

static gboolean on_drop(PmonWindow *self, const GValue *value)
{
    g_autofree char *path = g_file_get_path(g_value_get_object(value));
    if (path)
        pmon_window_launch_recording(self, path);
    else
        pmon_session_tell(self->session, g_strdup(_("Only a local file can be opened.")), TRUE,
                          NULL);
    return path != NULL;
}

void pmon_window_accept_drops(PmonWindow *self)
{
    GtkDropTarget *target = gtk_drop_target_new(G_TYPE_FILE, GDK_ACTION_COPY);
    g_signal_connect_swapped(target, "drop", G_CALLBACK(on_drop), self);
    gtk_widget_add_controller(GTK_WIDGET(self->content), GTK_EVENT_CONTROLLER(target));
}
