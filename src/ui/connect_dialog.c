#include "ui/connect_dialog.h"

#include <glib/gi18n-lib.h>

#include "remote/ssh_failure.h"
#include "ui/dialogs.h"
#include "ui/launch.h"

#define WAIT_WIDTH 320

static PmonComputer *computer_of(PmonScene *scene)
{
    return pmon_scene_controls(scene) ? pmon_controls_computer(pmon_scene_controls(scene)) : NULL;
}

static gboolean connect_to(const char *text, gpointer scene, GError **error)
{
    g_autofree char *host = g_strstrip(g_strdup(text));
    if (!pmon_ssh_check_host(host, error))
        return FALSE;
    PmonComputer *computer = computer_of(scene);
    gboolean is_own = computer && !g_strcmp0(computer->host, host);
    if (!is_own || !pmon_remote_computer_try_again(computer))
        pmon_launch_host(scene, host);
    return TRUE;
}

void pmon_connect_dialog_show(GtkWindow *parent, PmonScene *scene)
{
    pmon_ask_for_text(parent,
                      &(PmonTextQuestion){
                          .title = _("Connect"),
                          .prompt = _("The machine, as you would name it to ssh: HOST or "
                                      "USER@HOST. It needs the package perfmonitor-cli."),
                          .verb = _("_Connect"),
                          .suggestion = computer_of(scene) ? computer_of(scene)->host : NULL,
                          .given = connect_to,
                          .data = scene,
                      });
}

static gboolean give_up(GtkWindow *window)
{
    exit(EXIT_FAILURE);
}

PmonComputer *pmon_connect_visibly(const PmonRemoteOptions *options, GError **error)
{
    g_autofree char *text = g_strdup_printf(_("Connecting to %s…"), options->host);
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 10);
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", _("_Cancel"), "use-underline", TRUE,
                                     "halign", GTK_ALIGN_END, "action-name", "window.close", NULL);
    gtk_box_append(GTK_BOX(box), gtk_label_new(text));
    gtk_box_append(GTK_BOX(box), button);
    GtkWindow *window = pmon_dialog_new(NULL, _("Connecting"), box);
    g_signal_connect(window, "close-request", G_CALLBACK(give_up), NULL);
    gtk_window_set_default_size(window, WAIT_WIDTH, -1);
    /* At once: later it would take the keyboard from a prompt for the password. */
    gtk_window_present(window);
    PmonComputer *computer = pmon_remote_computer_new(options, error);
    gtk_window_destroy(window);
    return computer;
}
