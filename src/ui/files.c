/* Opening, saving and exporting. */
#include <glib/gi18n-lib.h>

#include "chart/export.h"
#include "model/text.h"
#include "ui/paint.h"
#include "ui/readout.h"
#include "ui/window.h"

#define EXPORT_SCALE 2

typedef struct {
    PmonWindow *window;
    PmonFileFunc func;
} Question;

static void on_answer(GtkNativeDialog *dialog, int response, const Question *question)
{
    g_autoptr(GFile) file = response == GTK_RESPONSE_ACCEPT
                                ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog))
                                : NULL;
    g_autofree char *path = file ? g_file_get_path(file) : NULL;
    if (path)
        question->func(question->window, path);
    else if (file)
        pmon_session_tell(question->window->session,
                          g_strdup(_("Only a local file can be opened.")), TRUE, NULL);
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

void pmon_window_ask_for_file(PmonWindow *self, GtkWindow *parent, const char *title,
                              const char *suggested_name, const char *const *patterns,
                              PmonFileFunc func)
{
    GtkFileChooserNative *dialog = gtk_file_chooser_native_new(
        title, parent, suggested_name ? GTK_FILE_CHOOSER_ACTION_SAVE : GTK_FILE_CHOOSER_ACTION_OPEN,
        NULL, NULL);
    g_autofree char *name = g_strjoinv(", ", (char **)patterns);
    add_filter(GTK_FILE_CHOOSER(dialog), name, patterns);
    add_filter(GTK_FILE_CHOOSER(dialog), _("All files"), (const char *[]){"*", NULL});
    if (suggested_name)
        gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(dialog), suggested_name);
    Question *question = g_memdup2(&(Question){self, func}, sizeof(Question));
    g_object_set_data_full(G_OBJECT(dialog), "question", question, g_free);
    g_signal_connect(dialog, "response", G_CALLBACK(on_answer), question);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog));
}

static const char *const recording_patterns[] = {"*.txt", "*.tsv", "*.csv", "*.jsonl", NULL};

void pmon_window_open(PmonWindow *self)
{
    pmon_window_ask_for_file(self, GTK_WINDOW(self), _("Open Recording"), NULL, recording_patterns,
                             pmon_window_launch_recording);
}

static char *suggest_name(const char *extension)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *stamp = g_date_time_format(now, "%m_%d_%H_%M_%S");
    return g_strdup_printf("pmon_%s.%s", stamp, extension);
}

static void save_period(PmonWindow *self, const char *path, gint64 from_ns, gint64 to_ns)
{
    GError *error = NULL;
    if (pmon_session_save_period(self->session, path, from_ns, to_ns, &error))
        pmon_session_tell(self->session, g_strdup_printf(_("The recording is saved as %s"), path),
                          FALSE, path);
    pmon_window_tell_error(self, error);
}

static void save_selection(PmonWindow *self, const char *path)
{
    gint64 from_ns, to_ns;
    pmon_timeline_period(&self->timeline, &from_ns, &to_ns);
    save_period(self, path, from_ns, to_ns);
}

static void save_history(PmonWindow *self, const char *path)
{
    save_period(self, path, pmon_history_first_ns(self->session->history),
                pmon_history_last_ns(self->session->history));
}

void pmon_window_save(PmonWindow *self, gboolean selection_only)
{
    g_autofree char *name = suggest_name("txt");
    pmon_window_ask_for_file(self, GTK_WINDOW(self),
                             selection_only ? _("Save Selection") : _("Save History"), name,
                             recording_patterns, selection_only ? save_selection : save_history);
}

static void export_to(PmonWindow *self, const char *path)
{
    PmonSession *session = self->session;
    g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
    PmonPictureGraph graphs[PMON_GRAPHS];
    for (guint i = 0; i < session->n_graphs; i++) {
        g_ptr_array_add(reasons, pmon_readout_reason(session, i));
        graphs[i] = (PmonPictureGraph){&session->graphs[i].column,
                                       session->graphs[i].history_column, reasons->pdata[i],
                                       pmon_strip_axis(pmon_graph_strip(self->graphs[i]))};
    }
    /* What was on show when the user asked, though the graphs have run on since. */
    const PmonView *view = &self->exported_view;
    PmonPicture picture = {
        .heading = gtk_window_get_title(GTK_WINDOW(self)),
        .subheading = gtk_label_get_text(self->subtitle),
        .history = session->history,
        .graphs = graphs,
        .n_graphs = session->n_graphs,
        .view = *view,
        .time_base = pmon_time_base(view, session->history, session->file != NULL),
        .style = pmon_widget_style(GTK_WIDGET(self->graphs[0]), 0),
        .width = gtk_widget_get_width(GTK_WIDGET(self)),
        .height = gtk_widget_get_height(GTK_WIDGET(self)),
        .scale = EXPORT_SCALE,
    };
    GError *error = NULL;
    if (pmon_picture_export(&picture,
                            pmon_text_ends(path, ".svg") ? PMON_PICTURE_SVG : PMON_PICTURE_PNG,
                            path, &error))
        pmon_session_tell(session, g_strdup_printf(_("The picture is saved as %s"), path), FALSE,
                          NULL);
    pmon_window_tell_error(self, error);
}

void pmon_window_export(PmonWindow *self)
{
    g_autofree char *name = suggest_name("png");
    self->exported_view = self->timeline.view;
    self->exported_view.live = FALSE;
    pmon_window_ask_for_file(self, GTK_WINDOW(self), _("Export as PNG or SVG"), name,
                             (const char *[]){"*.png", "*.svg", NULL}, export_to);
}
