#include "ui/login_prompt.h"

#include <glib/gi18n-lib.h>
#include <sys/prctl.h>

#include "model/flag.h"
#include "model/printable.h"
#include "ui/dialogs.h"

#define MAX_PROMPT_BYTES 2000

typedef struct {
    gboolean is_closed;
    char *answer; /* NULL for none */
} Asking;

static gboolean take_secret(const char *text, gpointer asking, GError **error)
{
    ((Asking *)asking)->answer = g_strdup(text);
    return TRUE;
}

static void on_response(GtkWindow *dialog, int response, Asking *asking)
{
    asking->answer = response == GTK_RESPONSE_YES ? g_strdup("yes") : NULL;
    gtk_window_destroy(dialog);
}

/* Enter says no. Without @verb it only tells. */
static GtkWindow *ask_yes_or_no(const char *title, const char *prompt, const char *verb,
                                Asking *asking)
{
    GtkWidget *dialog =
        gtk_message_dialog_new(NULL, 0, GTK_MESSAGE_QUESTION, GTK_BUTTONS_CANCEL, "%s", prompt);
    if (verb)
        gtk_dialog_add_button(GTK_DIALOG(dialog), verb, GTK_RESPONSE_YES);
    gtk_dialog_set_default_response(GTK_DIALOG(dialog), GTK_RESPONSE_CANCEL);
    gtk_window_set_title(GTK_WINDOW(dialog), title);
    g_signal_connect(dialog, "response", G_CALLBACK(on_response), asking);
    gtk_widget_show(dialog);
    return GTK_WINDOW(dialog);
}

static GtkWindow *ask(const char *host, const char *prompt, const char *kind, Asking *asking)
{
    g_autofree char *title = g_strdup_printf(_("Log In to %s"), host);
    pmon_make_printable(&title);
    if (!g_strcmp0(kind, "none"))
        return ask_yes_or_no(title, prompt, NULL, asking);
    if (kind || strstr(prompt, "(yes/no"))
        return ask_yes_or_no(title, prompt, _("_Yes"), asking);
    return pmon_ask_for_text(NULL, &(PmonTextQuestion){.title = title,
                                                       .prompt = prompt,
                                                       .verb = _("_Log In"),
                                                       .is_secret = TRUE,
                                                       .given = take_secret,
                                                       .data = asking});
}

char *pmon_login_prompt(const char *host, const char *prompt)
{
    pid_t ssh = getppid();
    prctl(PR_SET_PDEATHSIG, (long)SIGTERM);
    g_autofree char *bounded = g_strndup(prompt, MAX_PROMPT_BYTES);
    g_autofree char *printable = g_strstrip(pmon_printable_lines(g_strdelimit(bounded, "\r", ' ')));
    const char *kind = g_getenv("SSH_ASKPASS_PROMPT");
    Asking asking = {0};
    g_signal_connect_swapped(ask(host, printable, kind, &asking), "unrealize",
                             G_CALLBACK(pmon_set_flag), &asking.is_closed);
    while (!asking.is_closed)
        g_main_context_iteration(NULL, TRUE);
    /* Left to itself, ssh would try an empty password and ask again. */
    if (!asking.answer && g_strcmp0(kind, "confirm") && getppid() == ssh && ssh > 1)
        kill(ssh, SIGTERM);
    return asking.answer;
}
