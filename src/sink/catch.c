#include "sink/catch.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "dataset/ranking.h"
#include "model/error.h"
#include "model/unit.h"
#include "recording/pieces.h"
#include "recording/save.h"

#define SECONDS "([0-9]{1,7}\\.[0-9]{3})"

/* A hidden one inside @folder, in which files grow unseen. */
static char *make_draft_folder(const char *folder, GError **error)
{
    g_autofree char *draft = g_build_filename(folder, ".saving-XXXXXX", NULL);
    if (g_mkdir_with_parents(folder, 0777) == 0 && g_mkdtemp(draft))
        return g_steal_pointer(&draft);
    pmon_fail(error, _("Cannot save catches in the folder %s: %s."), folder, g_strerror(errno));
    return NULL;
}

gboolean pmon_catch_prepare_folder(const char *folder, GError **error)
{
    g_autofree char *draft = make_draft_folder(folder, error);
    if (draft)
        g_rmdir(draft);
    return draft != NULL;
}

static char *format_time(const PmonSpike *spike, const char *format)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(spike->wall_us / G_USEC_PER_SEC);
    return time ? g_date_time_format(time, format) : g_strdup("");
}

static char *name_stem(const PmonSpike *spike, gint64 origin_ns)
{
    g_autofree char *time = format_time(spike, "%Y-%m-%d_%H-%M-%S");
    char from[G_ASCII_DTOSTR_BUF_SIZE], to[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup_printf(
        "catch_%s_at_%s-%ss", time,
        g_ascii_formatd(from, sizeof from, "%.3f", MAX(spike->from_ns - origin_ns, 0) / 1e9),
        g_ascii_formatd(to, sizeof to, "%.3f", MAX(spike->to_ns - origin_ns, 0) / 1e9));
}

gboolean pmon_catch_parse_name(const char *path, PmonSpike *spike)
{
    g_autofree char *name = g_filename_display_basename(path);
    g_auto(GStrv) parts = g_regex_split_simple("_at_" SECONDS "-" SECONDS "s", name, 0, 0);
    if (g_strv_length(parts) < 3)
        return FALSE;
    /* They were rounded, and must not reach into the rows beside them. */
    gint64 from_ns = llround(g_ascii_strtod(parts[1], NULL) * 1e9) + PMON_NS_PER_MS / 2,
           to_ns = llround(g_ascii_strtod(parts[2], NULL) * 1e9) - PMON_NS_PER_MS / 2;
    *spike = (PmonSpike){.from_ns = from_ns, .to_ns = MAX(to_ns, from_ns + 1), .peak = NAN};
    return TRUE;
}

static gboolean exists(const char *path, const char *suffix)
{
    g_autofree char *whole = g_strconcat(path, suffix, NULL);
    return g_lstat(whole, &(GStatBuf){0}) == 0;
}

static char *unused_path(const char *folder, const char *stem, PmonFormat format)
{
    static const char *const endings[] = {
        [PMON_FORMAT_TSV] = "txt", [PMON_FORMAT_CSV] = "csv", [PMON_FORMAT_JSONL] = "jsonl"};
    for (guint number = 1;; number++) {
        g_autofree char *name = number > 1
                                    ? g_strdup_printf("%s_%u.%s", stem, number, endings[format])
                                    : g_strdup_printf("%s.%s", stem, endings[format]);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!exists(path, "") && !exists(path, PMON_SAMPLES_ENDING))
            return g_steal_pointer(&path);
    }
}

static gboolean move(const char *from, const char *to, const char *suffix, GError **error)
{
    g_autofree char *source = g_strconcat(from, suffix, NULL);
    g_autofree char *destination = g_strconcat(to, suffix, NULL);
    return g_rename(source, destination) == 0 ||
           pmon_fail(error, _("Cannot write to %s: %s."), destination, g_strerror(errno));
}

static void remove_draft(const char *folder, const char *path)
{
    g_autofree char *samples = g_strconcat(path, PMON_SAMPLES_ENDING, NULL);
    g_unlink(samples);
    g_unlink(path);
    g_rmdir(folder);
}

char *pmon_catch_save(const PmonCatch *caught, const PmonDataset *dataset, const char *folder,
                      PmonFormat format, GError **error)
{
    g_autofree char *draft_folder = make_draft_folder(folder, error);
    if (!draft_folder)
        return NULL;
    gint64 from_ns = caught->from_ns, to_ns = caught->to_ns;
    pmon_history_snap(pmon_dataset_history(dataset), &from_ns, &to_ns);
    g_autofree char *stem = name_stem(&caught->spike, from_ns);
    g_autofree char *path = unused_path(folder, stem, format);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *draft = g_build_filename(draft_folder, name, NULL);
    gboolean is_saved =
        pmon_recording_save(dataset, from_ns, to_ns, draft, error) &&
        (!exists(draft, PMON_SAMPLES_ENDING) || move(draft, path, PMON_SAMPLES_ENDING, error)) &&
        move(draft, path, "", error);
    remove_draft(draft_folder, draft);
    return is_saved ? g_steal_pointer(&path) : NULL;
}

static gboolean is_in_kernel(const PmonFunction *function)
{
    return !g_strcmp0(function->module, PMON_KERNEL_MODULE);
}

/* What most often entered the kernel on the way to @function, or NULL. */
static const PmonFunction *find_user_caller(PmonCallGraph *graph, const PmonFunction *function)
{
    const PmonCallNode *node = pmon_call_graph_root(graph, TRUE);
    while (node && (!node->function || is_in_kernel(node->function))) {
        const PmonCallNode *widest = NULL;
        for (guint i = 0; i < pmon_call_node_n_children(node); i++) {
            const PmonCallNode *child = pmon_call_node_child(node, i);
            if ((node->function || child->function == function) &&
                (!widest || child->amount.weight > widest->amount.weight))
                widest = child;
        }
        node = widest;
    }
    return node && pmon_function_is_code(node->function) ? node->function : NULL;
}

static void append_top_function(GString *text, const PmonCatch *caught, PmonSamples *samples)
{
    if (!pmon_samples_sampling(samples).started_ns)
        return;
    /* A hand is too slow to be on the spike. */
    gboolean by_hand = isnan(caught->spike.peak);
    g_autoptr(PmonRanking) ranking = pmon_samples_query(
        samples, &(PmonSampleQuery){.from_ns = by_hand ? caught->from_ns : caught->spike.from_ns,
                                    .to_ns = caught->spike.to_ns});
    g_string_append(text, "; ");
    if (!ranking->functions->len) {
        g_string_append(text, _("no samples fell in it"));
        return;
    }
    const PmonRankedFunction *top = ranking->functions->pdata[0];
    const PmonFunction *caller = top->function && is_in_kernel(top->function)
                                     ? find_user_caller(ranking->graph, top->function)
                                     : NULL;
    if (caller)
        g_string_append_printf(text, _("top function: %s (%.0f%%), in the kernel under %s"),
                               top->name, top->share, caller->name);
    else
        g_string_append_printf(text, _("top function: %s (%.0f%%)"), top->name, top->share);
    /* Samples do not know their CPU or, by CPU time, who made the events: a neighbour may lead. */
    if (ranking->programs->len > 1)
        g_string_append_printf(text, _(", of all that was sampled in %u programs"),
                               ranking->programs->len);
}

static void append_peak(GString *text, const PmonSpike *spike, const PmonCondition *condition,
                        const PmonSchema *schema)
{
    const PmonColumn *column = &schema->columns[condition->column];
    g_autofree char *peak = pmon_format_value(spike->peak, column->unit);
    g_string_append_printf(text, condition->is_below ? _("%s fell to %s") : _("%s reached %s"),
                           column->name, peak);
    if (pmon_schema_is_split(schema) && spike->entity < schema->n_entities)
        g_string_append_printf(
            text, pmon_schema_has_threads(schema) ? _(" in thread %d") : _(" on CPU %d"),
            schema->entities[spike->entity].id);
}

char *pmon_catch_describe(const PmonCatch *caught, const PmonCondition *condition,
                          const PmonDataset *dataset)
{
    const PmonSchema *schema = pmon_dataset_schema(dataset);
    g_autofree char *time = format_time(&caught->spike, "%H:%M:%S: ");
    GString *text = g_string_new(schema->has_wall_time ? time : NULL);
    if (isnan(caught->spike.peak))
        g_string_append(text, _("fired by hand"));
    else
        append_peak(text, &caught->spike, condition, schema);
    if (caught->spike.is_too_long)
        g_string_append(text, _(", and went on for too long to keep its end"));
    append_top_function(text, caught, pmon_dataset_samples(dataset));
    return g_string_free(text, FALSE);
}
