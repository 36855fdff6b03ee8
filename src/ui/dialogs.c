#include "ui/dialogs.h"

#include <glib/gi18n-lib.h>

#include "config.h"
#include "model/printable.h"
#include "ui/keys.h"

/* Without @keys, a heading. */
static void add_shortcut(GtkGrid *grid, int row, const char *keys, const char *meaning)
{
    if (!keys) {
        GtkWidget *heading =
            g_object_new(GTK_TYPE_LABEL, "label", meaning, "xalign", 0.0, "margin-top", 12, NULL);
        gtk_widget_add_css_class(heading, "heading");
        gtk_grid_attach(grid, heading, 1, row, 1, 1);
        return;
    }
    gtk_grid_attach(
        grid,
        g_object_new(GTK_TYPE_SHORTCUT_LABEL, "accelerator", keys, "halign", GTK_ALIGN_END, NULL),
        0, row, 1, 1);
    gtk_grid_attach(grid, g_object_new(GTK_TYPE_LABEL, "label", meaning, "xalign", 0.0, NULL), 1,
                    row, 1, 1);
}

GtkWindow *pmon_dialog_new(GtkWindow *parent, const char *title, GtkWidget *content)
{
    GtkWidget *dialog =
        g_object_new(GTK_TYPE_WINDOW, "title", title, "transient-for", parent, "modal", TRUE,
                     "destroy-with-parent", TRUE, "child", content, NULL);
    pmon_capture_key(dialog, GDK_KEY_Escape, "window.close");
    gtk_widget_add_css_class(content, "dialog-content");
    return GTK_WINDOW(dialog);
}

GtkWidget *pmon_dialog_button(const char *verb, GCallback clicked, gpointer data)
{
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", verb, "use-underline", TRUE,
                                     "halign", GTK_ALIGN_END, NULL);
    gtk_widget_add_css_class(button, "suggested-action");
    g_signal_connect_swapped(button, "clicked", clicked, data);
    return button;
}

void pmon_show_shortcuts(GtkWindow *parent)
{
    static const char *const shortcuts[][2] = {
        {"F5", N_("Start or stop recording")},
        {"<Control>p", N_("Pause, and release the counters")},
        {"Up Down", N_("Go to another graph or CPU")},
        {"Return", N_("Event menu of this graph")},
        {"<Alt>1...4", N_("Event menu of graph 1 to 4")},
        {"F10 Menu", N_("Settings menu")},
        {"<Control>f", N_("Search all events")},
        {"plus minus", N_("Zoom, as the wheel does")},
        {"Left Right", N_("Look back or ahead")},
        {"Home", N_("Show the whole history")},
        {"End", N_("Return to live")},
        {"<Shift>Left <Shift>Right", N_("Select a period, as a drag does")},
        {"<Control>Left <Control>Right", N_("Move the selection")},
        {"<Control>a", N_("Select all that is in view")},
        {"Escape", N_("Clear the selection")},
        {"n p", N_("Next or previous peak or catch")},
        {"<Shift>n <Shift>p", N_("Next or previous catch")},
        {"<Control>t", N_("Catch when this graph crosses a threshold")},
        {"<Alt>Up <Alt>Down", N_("Move the threshold")},
        {"<Control><Shift>t", N_("Stop catching")},
        {"<Control>l", N_("Lock this graph's axis")},
        {"<Control>r", N_("What ran")},
        {"<Control>b", N_("Bottleneck")},
        {"<Control>g", N_("All CPUs")},
        {"<Control>h", N_("Each thread of a followed program")},
        {"<Control>o", N_("Open a recording")},
        {"<Control><Shift>o", N_("Compare with a recording")},
        {"<Control>m", N_("Keep the selection as the baseline")},
        {"<Alt>Left <Alt>Right", N_("Shift the baseline")},
        {"<Control><Shift>m", N_("End the comparison")},
        {"<Control>s", N_("Save the selection or the history")},
        {"<Control>e", N_("Export a picture")},
        {"<Control>n", N_("New window")},
        {"<Control>k", N_("Connect to another machine")},
        {"F1", N_("Shortcuts")},
        {"<Control>q", N_("Close")},
        {NULL, N_("In What Ran")},
        {"<Alt>f", N_("Flame graph")},
        {"<Alt>c", N_("Functions")},
        {"<Alt>t", N_("Threads")},
        {"<Alt>r <Alt>w", N_("Running or waiting")},
        {"<Alt>i", N_("Invert the flame graph")},
        {"F6", N_("Go to the graphs, and back")},
        {"<Control>f slash", N_("Search")},
        {"F3", N_("Next frame that matches")},
        {"Left Right Up Down", N_("Go to another frame or row")},
        {"Return", N_("Zoom in on the frame, or open the row")},
        {"BackSpace", N_("Zoom out, or back to all functions")},
        {"Home", N_("Show the whole flame graph")},
        {"<Control>d", N_("This frame's callers and lines")},
        {"1...7", N_("Sort by that column")},
        {"<Control>u", N_("Show all threads")},
        {"<Control>c", N_("Copy the stack or the rows")},
        {"<Control>e", N_("Export the flame graph")},
        {"Menu", N_("Copy and export")},
    };
    GtkWidget *grid =
        g_object_new(GTK_TYPE_GRID, "row-spacing", 6, "column-spacing", 14, "margin-end", 12, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(shortcuts); i++)
        add_shortcut(GTK_GRID(grid), i, shortcuts[i][0], _(shortcuts[i][1]));
    GtkWidget *scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", grid, "hscrollbar-policy",
                                       GTK_POLICY_NEVER, "propagate-natural-height", TRUE,
                                       "max-content-height", 600, "focusable", TRUE, NULL);
    gtk_window_present(pmon_dialog_new(parent, _("Shortcuts"), scroller));
}

void pmon_show_about(GtkWindow *parent)
{
    gtk_show_about_dialog(parent, "program-name", "PerfMonitor", "version", PMON_VERSION,
                          "logo-icon-name", PMON_APP_ID, "comments",
                          _("Live graphs of what a CPU core is doing"), "license-type",
                          GTK_LICENSE_MIT_X11, NULL);
}

static void on_text_given(GtkEntry *entry)
{
    GtkWindow *dialog = GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(entry)));
    const PmonTextQuestion *question = g_object_get_data(G_OBJECT(entry), "question");
    g_autoptr(GError) error = NULL;
    if (question->given(gtk_editable_get_text(GTK_EDITABLE(entry)), question->data, &error))
        gtk_window_destroy(dialog);
    g_autofree char *message = pmon_printable(error ? error->message : NULL);
    if (message)
        gtk_label_set_text(GTK_LABEL(gtk_widget_get_prev_sibling(GTK_WIDGET(entry))), message);
}

GtkWindow *pmon_ask_for_text(GtkWindow *parent, const PmonTextQuestion *question)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 10);
    GtkWidget *entry = g_object_new(
        GTK_TYPE_ENTRY, "text", question->suggestion ? question->suggestion : "", "visibility",
        !question->is_secret, "input-purpose",
        question->is_secret ? GTK_INPUT_PURPOSE_PASSWORD : GTK_INPUT_PURPOSE_FREE_FORM, NULL);
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", question->prompt, "xalign", 0.0, "wrap", TRUE,
                     "max-width-chars", 40, "mnemonic-widget", entry, NULL);
    GtkWidget *button = pmon_dialog_button(question->verb, G_CALLBACK(on_text_given), entry);
    g_object_set_data_full(G_OBJECT(entry), "question", g_memdup2(question, sizeof *question),
                           g_free);
    g_signal_connect(entry, "activate", G_CALLBACK(on_text_given), NULL);
    gtk_box_append(GTK_BOX(box), label);
    gtk_box_append(GTK_BOX(box), entry);
    gtk_box_append(GTK_BOX(box), button);
    GtkWindow *dialog = pmon_dialog_new(parent, question->title, box);
    gtk_window_present(dialog);
    return dialog;
}

static gboolean save_preset(const char *name, gpointer controls, GError **error)
{
    return pmon_controls_save_preset(controls, name, error);
}

void pmon_ask_preset_name(GtkWindow *parent, PmonControls *controls)
{
    pmon_ask_for_text(parent, &(PmonTextQuestion){.title = _("Save as Preset"),
                                                  .prompt = _("A name for these four events:"),
                                                  .verb = _("_Save"),
                                                  .given = save_preset,
                                                  .data = controls});
}

typedef struct {
    PmonFileQuestion question;
    PmonSession *session;
} Asking;

static void on_answer(GtkNativeDialog *dialog, int response, gpointer data)
{
    g_autofree Asking *asking = data;
    g_autoptr(GFile) file = response == GTK_RESPONSE_ACCEPT
                                ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog))
                                : NULL;
    g_autofree char *path = file ? g_file_get_path(file) : NULL;
    if (path)
        asking->question.chosen(path, asking->question.data);
    else if (file)
        pmon_session_tell(asking->session, g_strdup(_("Only a local file can be opened.")), TRUE);
    if (asking->question.free_data)
        asking->question.free_data(asking->question.data);
    g_object_unref(dialog);
}

static void add_filter(GtkFileChooser *chooser, const char *name, const char *const *patterns)
{
    g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
    gtk_file_filter_set_name(filter, name);
    for (; *patterns; patterns++)
        gtk_file_filter_add_pattern(filter, *patterns);
    gtk_file_chooser_add_filter(chooser, filter);
}

void pmon_ask_for_file(GtkWindow *parent, PmonSession *session, const PmonFileQuestion *question)
{
    GtkFileChooserNative *dialog = gtk_file_chooser_native_new(
        question->title, parent,
        question->suggested_name ? GTK_FILE_CHOOSER_ACTION_SAVE : GTK_FILE_CHOOSER_ACTION_OPEN,
        NULL, NULL);
    g_autofree char *name = g_strjoinv(", ", (char **)question->patterns);
    add_filter(GTK_FILE_CHOOSER(dialog), name, question->patterns);
    add_filter(GTK_FILE_CHOOSER(dialog), _("All files"), (const char *[]){"*", NULL});
    if (question->suggested_name)
        gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(dialog), question->suggested_name);
    Asking asking = {.question = *question, .session = session};
    g_signal_connect(dialog, "response", G_CALLBACK(on_answer), g_memdup2(&asking, sizeof asking));
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}
