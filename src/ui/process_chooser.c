#include "ui/process_chooser.h"

#include <glib/gi18n-lib.h>

#include "host/proc_ids.h"
#include "host/process.h"
#include "ui/dialogs.h"
#include "ui/launch.h"
#include "ui/search_list.h"

typedef struct {
    PmonScene *scene;
    GtkWindow *dialog;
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
    gtk_window_close(chooser->dialog);
}

static void on_follow_clicked(Chooser *chooser)
{
    follow(pmon_search_list_marked(chooser->list), chooser);
}

static void chooser_free(gpointer chooser)
{
    g_array_unref(((Chooser *)chooser)->processes);
    g_free(chooser);
}

void pmon_process_chooser_show(GtkWindow *parent, PmonScene *scene)
{
    static const PmonSearchSource source = {process_name, process_haystack, describe_process,
                                            .activated = follow};
    if (!pmon_proc_shows_us()) {
        pmon_session_tell(pmon_scene_session(scene),
                          g_strdup(_("Processes cannot be listed: /proc is missing, or is that of "
                                     "another PID namespace.")),
                          TRUE);
        return;
    }
    Chooser *chooser = g_new(Chooser, 1);
    *chooser =
        (Chooser){.scene = scene,
                  .list = pmon_search_list_new(_("Search by name or number"), &source, chooser),
                  .processes = pmon_list_processes()};
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", _("_Follow"), "use-underline", TRUE,
                                     "halign", GTK_ALIGN_END, NULL);
    gtk_widget_add_css_class(button, "suggested-action");
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_follow_clicked), chooser);
    gtk_box_append(GTK_BOX(chooser->list), button);
    chooser->dialog = pmon_dialog_new(parent, _("Follow a Process"), GTK_WIDGET(chooser->list));
    g_object_set_data_full(G_OBJECT(chooser->dialog), "chooser", chooser, chooser_free);
    gtk_window_set_default_size(chooser->dialog, 480, 480);
    pmon_search_list_reset(chooser->list, chooser->processes->len);
    gtk_window_present(chooser->dialog);
}
