#include "ui/launch.h"

#include <glib/gi18n-lib.h>

#include "host/install.h"
#include "ui/keys.h"

typedef enum { ON_SAME_COMPUTER, ON_ANY_COMPUTER } Place;

static void add_inherited(GStrvBuilder *builder, char *const *options, Place place)
{
    static const char *const of_computer[] = {"--host", "--sysroot", "--event-list", NULL};
    for (; options && *options; options += 2) {
        if (place == ON_SAME_COMPUTER || !g_strv_contains(of_computer, options[0]))
            g_strv_builder_add_many(builder, options[0], options[1], NULL);
    }
}

/* @argument is an option or an absolute path, or NULL; and so is the next. */
static void launch(PmonScene *scene, Place place, const char *argument, const char *next)
{
    GError *error = NULL;
    g_autofree char *own = pmon_own_executable();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, own ? own : "perfmonitor");
    add_inherited(builder, pmon_scene_options(scene), place);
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
    launch(scene, ON_ANY_COMPUTER, absolute, NULL);
}

void pmon_launch_host(PmonScene *scene, const char *host)
{
    launch(scene, ON_ANY_COMPUTER, "--host", host);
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
    launch(scene, ON_SAME_COMPUTER, option, NULL);
}

/* These check first: the new program would say what is wrong only on standard error. */
static void launch_task(PmonScene *scene, pid_t id, gboolean is_thread, gboolean samples)
{
    GError *error = NULL;
    PmonComputer *computer = pmon_controls_computer(pmon_scene_controls(scene));
    g_autofree char *option = g_strdup_printf("--%s=%d", is_thread ? "tid" : "pid", id);
    if (computer->ops->check_task(computer, id, is_thread, &error))
        launch(scene, ON_SAME_COMPUTER, option, samples ? "--profile" : NULL);
    pmon_session_tell_error(pmon_scene_session(scene), error);
}

void pmon_launch_process(PmonScene *scene, pid_t pid, gboolean samples)
{
    launch_task(scene, pid, FALSE, samples);
}

void pmon_launch_thread(PmonScene *scene, pid_t tid)
{
    launch_task(scene, tid, TRUE, FALSE);
}

void pmon_launch_cgroup(PmonScene *scene, const char *cgroup)
{
    GError *error = NULL;
    PmonComputer *computer = pmon_controls_computer(pmon_scene_controls(scene));
    if (computer->ops->find_cgroup(computer, cgroup, &error))
        launch(scene, ON_SAME_COMPUTER, "--cgroup", cgroup);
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
    pmon_add_controller(widget, gtk_drop_target_new(G_TYPE_FILE, GDK_ACTION_COPY), "drop",
                        G_CALLBACK(on_drop), scene);
}
