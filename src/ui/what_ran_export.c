#include "ui/what_ran_export.h"

#include <glib/gi18n-lib.h>

#include "chart/flame_export.h"
#include "chart/flame_words.h"
#include "dataset/sample_export.h"
#include "model/printable.h"
#include "ui/dialogs.h"
#include "ui/files.h"
#include "ui/paint.h"
#include "ui/what_ran_words.h"

/* Both keep what was on show when the user asked, though the panel has run on since. */
typedef struct {
    PmonSession *session;
    PmonFlamePicture picture;
    char *heading, *notes;
} Drawing;

typedef struct {
    PmonSession *session;
    PmonSamples *samples;
    PmonSampleQuery *query;
    PmonStackFormat format;
} Writing;

static void drawing_free(gpointer data)
{
    g_autofree Drawing *drawing = data;
    pmon_flame_free(drawing->picture.flame);
    g_free(drawing->heading);
    g_free(drawing->notes);
}

static void draw(const char *path, gpointer data)
{
    const Drawing *drawing = data;
    GError *error = NULL;
    if (pmon_flame_export(&drawing->picture, pmon_picture_format_of(path), path, &error))
        pmon_session_tell(drawing->session, pmon_picture_describe_saved(path), FALSE);
    pmon_session_tell_error(drawing->session, error);
}

static void append_period(GString *text, PmonInquiry *inquiry)
{
    PmonScene *scene = pmon_inquiry_scene(inquiry);
    const PmonDataset *dataset = pmon_scene_dataset(scene);
    const PmonHistory *history = pmon_dataset_history(dataset);
    const PmonSampleQuery *query = pmon_inquiry_query(inquiry);
    gint64 from_ns = query->from_ns == PMON_SAMPLES_START
                         ? pmon_inquiry_ranking(inquiry)->sampling.started_ns
                         : query->from_ns;
    from_ns = MAX(from_ns, pmon_history_first_ns(history));
    gint64 to_ns = MIN(query->to_ns, pmon_history_last_ns(history));
    if (to_ns <= from_ns)
        return;
    /* "Ago" would mean nothing later. */
    PmonTimeline still = *pmon_scene_timeline(scene);
    still.view.live = FALSE;
    g_autofree char *from =
        pmon_time_format(pmon_timeline_base(&still, dataset), from_ns, PMON_NS_PER_MS);
    /* Translators: a length of time, and when it began. */
    g_string_append_printf(g_string_append_c(text, ' '), _("%.3f s from %s."),
                           (double)(to_ns - from_ns) / PMON_NS_PER_S, from);
}

/* A picture travels alone, so it says all that the panel says around it. */
static char *describe_picture(PmonInquiry *inquiry, const PmonFlame *flame)
{
    g_autofree char *summary = pmon_what_ran_summary(inquiry);
    g_auto(PmonRemark) notes = pmon_what_ran_notes(inquiry);
    GString *text = g_string_new(summary);
    append_period(text, inquiry);
    if (pmon_inquiry_threads_name(inquiry))
        g_string_append_printf(g_string_append_c(text, ' '), _("Only %s."),
                               pmon_inquiry_threads_name(inquiry));
    if (pmon_flame_is_inverted(flame))
        g_string_append_printf(text, " %s", _("Inverted: callers are below."));
    g_autofree char *share = pmon_format_share(pmon_flame_matched_share(flame));
    if (pmon_flame_searched(flame))
        g_string_append_printf(g_string_append_c(text, ' '), _("“%s” matches %s."),
                               pmon_flame_searched(flame), share);
    if (notes.text)
        g_string_append_printf(text, "\n%s", notes.text);
    g_string_replace(text, "\n\n", " ", 0);
    g_autofree char *whole = g_string_free(text, FALSE);
    return pmon_printable_lines(whole);
}

void pmon_export_flame(GtkWidget *view, PmonInquiry *inquiry, const PmonFlame *flame)
{
    Drawing *drawing = g_new(Drawing, 1);
    drawing->session = pmon_scene_session(pmon_inquiry_scene(inquiry));
    drawing->heading = g_strdup_printf(
        pmon_inquiry_ranking(inquiry)->of_waits ? _("What waited: %s") : _("What ran: %s"),
        pmon_session_name(drawing->session));
    drawing->notes = describe_picture(inquiry, flame);
    drawing->picture = (PmonFlamePicture){.flame = pmon_flame_copy(flame),
                                          .heading = drawing->heading,
                                          .notes = drawing->notes,
                                          .width = gtk_widget_get_width(view),
                                          .scale = PMON_EXPORT_SCALE};
    PmonStyle style = pmon_widget_style(view, 0);
    pmon_style_copy(&drawing->picture.style, &style);
    pmon_flame_set_ranking(drawing->picture.flame, pmon_inquiry_ranking(inquiry));
    g_autofree char *name = pmon_suggest_file_name("svg");
    pmon_ask_for_file(GTK_WINDOW(gtk_widget_get_root(view)), drawing->session,
                      &(PmonFileQuestion){.title = _("Export the Flame Graph as SVG or PNG"),
                                          .suggested_name = name,
                                          .patterns = (const char *[]){"*.svg", "*.png", NULL},
                                          .chosen = draw,
                                          .data = drawing,
                                          .free_data = drawing_free});
}

static void writing_free(gpointer data)
{
    g_autofree Writing *writing = data;
    pmon_samples_free(writing->samples);
    pmon_sample_query_free(writing->query);
}

static void write_stacks(const char *path, gpointer data)
{
    const Writing *writing = data;
    g_autoptr(GBytes) bytes = writing->format == PMON_EXPORT_FOLDED
                                  ? pmon_samples_to_folded(writing->samples, writing->query)
                                  : pmon_samples_to_pprof(writing->samples, writing->query);
    GError *error = NULL;
    if (pmon_export_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &error))
        pmon_session_tell(writing->session, g_strdup_printf(_("The stacks are saved as %s"), path),
                          FALSE);
    pmon_session_tell_error(writing->session, error);
}

void pmon_export_stacks(GtkWidget *view, PmonInquiry *inquiry, PmonStackFormat format)
{
    PmonScene *scene = pmon_inquiry_scene(inquiry);
    const PmonDataset *dataset = pmon_scene_dataset(scene);
    Writing writing = {.session = pmon_scene_session(scene),
                       .samples = pmon_samples_ref(pmon_dataset_samples(dataset)),
                       .query = pmon_sample_query_copy(pmon_inquiry_query(inquiry)),
                       .format = format};
    if (pmon_dataset_flow(dataset) == PMON_FLOW_RUNNING)
        writing.query->to_ns =
            MIN(writing.query->to_ns, pmon_history_last_ns(pmon_dataset_history(dataset)));
    gboolean is_folded = format == PMON_EXPORT_FOLDED;
    g_autofree char *name = pmon_suggest_file_name(is_folded ? "folded" : "pb.gz");
    pmon_ask_for_file(
        GTK_WINDOW(gtk_widget_get_root(view)), writing.session,
        &(PmonFileQuestion){.title = is_folded ? _("Export Folded Stacks") : _("Export for pprof"),
                            .suggested_name = name,
                            .patterns = (const char *[]){is_folded ? "*.folded" : "*.pb.gz", NULL},
                            .chosen = write_stacks,
                            .data = g_memdup2(&writing, sizeof writing),
                            .free_data = writing_free});
}
