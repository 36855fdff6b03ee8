/* "Follow a Process…": the user's processes, newest first. */
#include <glib/gi18n-lib.h>
#include <signal.h>
#include <unistd.h>

#include "ui/search_list.h"
#include "ui/window.h"

#define MAX_COMMAND_LENGTH 300

typedef struct {
    pid_t pid;
    char *name, *command;
} Process;

typedef struct {
    PmonWindow *window;
    GtkWindow *dialog;
    PmonSearchList *list;
    GArray *processes;
} Chooser;

static void process_clear(gpointer data)
{
    g_free(((Process *)data)->name);
    g_free(((Process *)data)->command);
}

/* NULL for a kernel thread, and for a process that has ended. */
static char *read_command(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", pid);
    g_autofree char *words = NULL;
    gsize length;
    if (!g_file_get_contents(path, &words, &length, NULL) || !length)
        return NULL;
    length = MIN(length, MAX_COMMAND_LENGTH);
    for (gsize i = 0; i < length; i++)
        words[i] = g_ascii_iscntrl(words[i]) ? ' ' : words[i];
    return g_utf8_make_valid(words, length);
}

static GArray *list_processes(void)
{
    GArray *processes = g_array_new(FALSE, FALSE, sizeof(Process));
    g_array_set_clear_func(processes, process_clear);
    g_autoptr(PmonHost) host = pmon_host_new(NULL, NULL);
    g_auto(GStrv) names = pmon_host_list(host, "/proc");
    for (guint i = g_strv_length(names); i-- > 0;) {
        pid_t pid = g_ascii_strtoll(names[i], NULL, 10);
        /* Whom we may not signal, we may not count either. */
        g_autofree char *name = pid > 0 && pid != getpid() && kill(pid, 0) == 0
                                    ? pmon_host_read(host, "/proc/%d/comm", pid)
                                    : NULL;
        char *command = name ? read_command(pid) : NULL;
        if (command)
            g_array_append_vals(processes, &(Process){pid, g_utf8_make_valid(name, -1), command},
                                1);
    }
    return processes;
}

static const Process *process_at(gpointer chooser, guint item)
{
    return &g_array_index(((Chooser *)chooser)->processes, Process, item);
}

static const char *process_name(guint item, gpointer chooser)
{
    return process_at(chooser, item)->name;
}

static char *process_haystack(guint item, gpointer chooser)
{
    const Process *process = process_at(chooser, item);
    g_autofree char *text =
        g_strdup_printf("%s %d %s", process->name, process->pid, process->command);
    return g_utf8_strdown(text, -1);
}

static PmonRowText describe_process(guint item, gpointer chooser)
{
    const Process *process = process_at(chooser, item);
    return (PmonRowText){g_strdup(process->name), g_strdup_printf("%d", process->pid),
                         g_strdup(process->command)};
}

static void follow(int item, gpointer data)
{
    Chooser *chooser = data;
    if (item < 0)
        return;
    PmonWindow *window = chooser->window;
    GError *error = NULL;
    PmonProgram *program = pmon_program_attach(process_at(chooser, item)->pid, &error);
    gtk_window_close(chooser->dialog);
    if (program && window->shows_heat)
        pmon_window_show_heat(window, FALSE);
    if (program)
        pmon_session_watch_program(window->session, program, &error);
    pmon_window_tell_error(window, error);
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

void pmon_window_show_process_chooser(PmonWindow *self)
{
    static const PmonSearchSource source = {process_name, process_haystack, describe_process,
                                            .activated = follow};
    Chooser *chooser = g_new(Chooser, 1);
    *chooser = (Chooser){
        self, .list = pmon_search_list_new(_("Search by name or number"), &source, chooser),
        .processes = list_processes()};
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", _("_Follow"), "use-underline", TRUE,
                                     "halign", GTK_ALIGN_END, NULL);
    gtk_widget_add_css_class(button, "suggested-action");
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(on_follow_clicked), chooser);
    gtk_box_append(GTK_BOX(chooser->list), button);
    chooser->dialog =
        pmon_window_new_dialog(self, _("Follow a Process"), GTK_WIDGET(chooser->list));
    g_object_set_data_full(G_OBJECT(chooser->dialog), "chooser", chooser, chooser_free);
    gtk_window_set_default_size(chooser->dialog, 480, 480);
    pmon_search_list_reset(chooser->list, chooser->processes->len);
    gtk_window_present(chooser->dialog);
}
