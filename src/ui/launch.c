#include "ui/launch.h"

#include <glib/gi18n-lib.h>

#include "host/install.h"

/* @argument is an option or an absolute path, or NULL; and so is the next. */
static void launch(PmonScene *scene, const char *argument, const char *next)
{
    GError *error = NULL;
    g_autofree char *own = pmon_own_executable();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, own ? own : "perfmonitor");
    if (pmon_scene_options(scene))
        g_strv_builder_addv(builder, (const char **)pmon_scene_options(scene));
    g_strv_builder_add_many(builder, argument, next, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autoptr(PmonProgram) program = pmon_program_prepare(argv, &error);
    if (program)
        pmon_program_release(program, &error);
    pmon_session_tell_error(pmon_scene_session(scene), error);
}

void pmon_launch_recording(PmonScene *scene, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    launch(scene, absolute, NULL);
}

void pmon_launch_core(PmonScene *scene, int core)
{
    PmonControls *controls = pmon_scene_controls(scene);
    gboolean is_any = core == PMON_LOWEST_FREE_CORE;
    pid_t holder;
    if (!is_any && controls && pmon_cores_is_taken(pmon_controls_cores(controls), core, &holder) &&
        holder) {
        kill(holder, PMON_RAISE_SIGNAL);
        return;
    }
    g_autofree char *option = is_any ? NULL : g_strdup_printf("--core=%d", core);
    launch(scene, option, NULL);
}

void pmon_launch_process(PmonScene *scene, pid_t pid, gboolean samples)
{
    GError *error = NULL;
    /* The new program would say what is wrong only on standard error. */
    g_autoptr(PmonProgram) program = pmon_program_attach(pid, FALSE, &error);
    g_autofree char *option = g_strdup_printf("--pid=%d", pid);
    if (program)
        launch(scene, option, samples ? "--profile" : NULL);
    pmon_session_tell_error(pmon_scene_session(scene), error);
}

static gboolean on_drop(PmonScene *scene, const GValue *value)
{
    g_autofree char *path = g_file_get_path(g_value_get_object(value));
    if (path)
        pmon_launch_recording(scene, path);
    else
        pmon_session_tell(pmon_scene_session(scene),
                          g_strdup(_("Only a local file can be opened.")), TRUE);
    return path != NULL;
}

void pmon_launch_accept_drops(PmonScene *scene, GtkWidget *widget)
{
    GtkDropTarget *target = gtk_drop_target_new(G_TYPE_FILE, GDK_ACTION_COPY);
    g_signal_connect_swapped(target, "drop", G_CALLBACK(on_drop), scene);
    gtk_widget_add_controller(widget, GTK_EVENT_CONTROLLER(target));
}
