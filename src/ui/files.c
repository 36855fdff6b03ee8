#include "ui/files.h"

#include <glib/gi18n-lib.h>

#include "chart/export.h"
#include "session/titles.h"
#include "ui/baselines.h"
#include "ui/dialogs.h"
#include "ui/launch.h"
#include "ui/paint.h"
#include "ui/stack_view.h"

static const char *const recording_patterns[] = {"*.txt",   "*.tsv",  "*.csv",
                                                 "*.jsonl", "*.json", NULL};

static void open_file(const char *path, gpointer scene)
{
    pmon_launch_recording(scene, path);
}

void pmon_open_recording(GtkWindow *window, PmonScene *scene)
{
    pmon_ask_for_file(window, pmon_scene_session(scene),
                      &(PmonFileQuestion){.title = _("Open Recording"),
                                          .patterns = recording_patterns,
                                          .chosen = open_file,
                                          .data = scene});
}

static void compare_with(const char *path, gpointer scene)
{
    GError *error = NULL;
    pmon_scene_compare_with(scene, path, &error);
    pmon_session_tell_error(pmon_scene_session(scene), error);
}

void pmon_choose_baseline(GtkWindow *window, PmonScene *scene)
{
    pmon_ask_for_file(window, pmon_scene_session(scene),
                      &(PmonFileQuestion){.title = _("Compare With"),
                                          .patterns = recording_patterns,
                                          .chosen = compare_with,
                                          .data = scene});
}

char *pmon_suggest_file_name(const char *extension)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *stamp = g_date_time_format(now, "%m_%d_%H_%M_%S");
    return g_strdup_printf("pmon_%s.%s", stamp, extension);
}

typedef struct {
    PmonSession *session;
    gint64 from_ns, to_ns;
} Saving;

static void save(const char *path, gpointer data)
{
    const Saving *saving = data;
    pmon_session_save(saving->session, path, saving->from_ns, saving->to_ns);
}

void pmon_save_recording(GtkWindow *window, PmonScene *scene, gboolean selection_only)
{
    g_autofree char *name = pmon_suggest_file_name("txt");
    Saving saving = {
        .session = pmon_scene_session(scene), .from_ns = G_MININT64, .to_ns = G_MAXINT64};
    if (selection_only)
        pmon_scene_selection(scene, &saving.from_ns, &saving.to_ns);
    pmon_ask_for_file(
        window, saving.session,
        &(PmonFileQuestion){.title = selection_only ? _("Save Selection") : _("Save History"),
                            .suggested_name = name,
                            .patterns = recording_patterns,
                            .chosen = save,
                            .data = g_memdup2(&saving, sizeof saving),
                            .free_data = g_free});
}

typedef struct {
    GtkWindow *window;
    PmonScene *scene;
    PmonPlots *plots;
    PmonTimeline timeline; /* when the user asked, though the plots have run on since */
} Exporting;

/* A picture has a graph for each layer, with its title and figures. */
static void unstack(PmonStackView *stack, GArray *plots)
{
    const GArray *columns = pmon_stack_view_columns(stack);
    for (guint i = 0; i < columns->len; i++) {
        g_array_set_size(plots, i + 1);
        g_array_index(plots, PmonPicturePlot, i) =
            (PmonPicturePlot){.column = g_array_index(columns, guint, i)};
    }
}

static void export(const char *path, gpointer data)
{
    const Exporting *exporting = data;
    PmonSession *session = pmon_scene_session(exporting->scene);
    g_autoptr(GArray) plots = g_array_new(FALSE, FALSE, sizeof(PmonPicturePlot));
    for (PmonPlot *plot; (plot = pmon_plots_at(exporting->plots, plots->len));) {
        PmonPicturePlot shown = {.column = pmon_plot_column(plot), .axis = *pmon_plot_axis(plot)};
        g_array_append_val(plots, shown);
    }
    PmonPlot *first = pmon_plots_at(exporting->plots, 0);
    if (first && PMON_IS_STACK_VIEW(first))
        unstack(PMON_STACK_VIEW(first), plots);
    g_autofree char *subtitle = pmon_session_subtitle(session);
    g_autofree char *pace = pmon_session_pace(session);
    const PmonBaseline *baseline = pmon_scene_baseline(exporting->scene);
    g_autofree char *legend = baseline ? g_strdup_printf(_("thin line: %s"), baseline->name) : NULL;
    g_autofree char *setting = g_strjoin(" · ", subtitle, pace, NULL);
    g_autofree char *subheading = g_strjoin(" · ", setting, legend, NULL);
    PmonPicture picture = {
        .heading = gtk_window_get_title(exporting->window),
        .subheading = subheading,
        .dataset = pmon_scene_dataset(exporting->scene),
        .plots = (PmonPicturePlot *)plots->data,
        .n_plots = plots->len,
        .baseline = baseline,
        .timeline = exporting->timeline,
        .style = pmon_widget_style(GTK_WIDGET(exporting->plots), 0),
        .width = gtk_widget_get_width(GTK_WIDGET(exporting->window)),
        .height = gtk_widget_get_height(GTK_WIDGET(exporting->window)),
        .scale = PMON_EXPORT_SCALE,
    };
    GError *error = NULL;
    if (pmon_picture_export(&picture, pmon_picture_format_of(path), path, &error))
        pmon_session_tell(session, pmon_picture_describe_saved(path), FALSE);
    pmon_session_tell_error(session, error);
}

void pmon_export_picture(GtkWindow *window, PmonScene *scene, PmonPlots *plots)
{
    g_autofree char *name = pmon_suggest_file_name("png");
    Exporting exporting = {
        .window = window, .scene = scene, .plots = plots, .timeline = *pmon_scene_timeline(scene)};
    pmon_ask_for_file(window, pmon_scene_session(scene),
                      &(PmonFileQuestion){.title = _("Export as PNG or SVG"),
                                          .suggested_name = name,
                                          .patterns = (const char *[]){"*.png", "*.svg", NULL},
                                          .chosen = export,
                                          .data = g_memdup2(&exporting, sizeof exporting),
                                          .free_data = g_free});
}
