#include "ui/process_list.h"

#include <glib/gi18n-lib.h>

#include "ui/launch.h"

typedef struct {
    PmonScene *scene;
    PmonSearchList *list;
    GArray *processes;
} Chooser;

static const PmonListedProcess *process_at(gpointer chooser, guint item)
{
    return &g_array_index(((Chooser *)chooser)->processes, PmonListedProcess, item);
}

static const char *process_name(guint item, gpointer chooser)
{
    return process_at(chooser, item)->name;
}

static char *process_haystack(guint item, gpointer chooser)
{
    const PmonListedProcess *process = process_at(chooser, item);
    g_autofree char *text =
        g_strdup_printf("%s %d %s", process->name, process->pid, process->command);
    return g_utf8_strdown(text, -1);
}

static PmonRowText describe_process(guint item, gpointer chooser)
{
    const PmonListedProcess *process = process_at(chooser, item);
    return (PmonRowText){g_strdup(process->name), g_strdup_printf("%d", process->pid),
                         g_strdup(process->command)};
}

static void follow(int item, gpointer data)
{
    Chooser *chooser = data;
    if (item < 0)
        return;
    pmon_launch_process(chooser->scene, process_at(chooser, item)->pid, FALSE);
    gtk_widget_activate_action(GTK_WIDGET(chooser->list), "window.close", NULL);
}

static void chooser_free(gpointer chooser)
{
    g_array_unref(((Chooser *)chooser)->processes);
    g_free(chooser);
}

PmonSearchList *pmon_process_list_new(PmonScene *scene, GError **error)
{
    static const PmonSearchSource source = {process_name, process_haystack, describe_process,
                                            .activated = follow};
    PmonComputer *computer = pmon_controls_computer(pmon_scene_controls(scene));
    GArray *processes = computer->ops->list_processes(computer, error);
    if (!processes)
        return NULL;
    Chooser *chooser = g_new(Chooser, 1);
    *chooser =
        (Chooser){.scene = scene,
                  .list = pmon_search_list_new(_("Search by name or number"), &source, chooser),
                  .processes = processes};
    g_object_set_data_full(G_OBJECT(chooser->list), "chooser", chooser, chooser_free);
    pmon_search_list_reset(chooser->list, processes->len);
    return chooser->list;
}
