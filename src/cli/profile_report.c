#include "cli/profile_report.h"

#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "cli/profile_json.h"
#include "cli/profile_table.h"
#include "dataset/sample_export.h"
#include "model/error.h"
#include "model/printable.h"

PmonProfileReport *pmon_profile_report_new(void)
{
    PmonProfileReport *report = g_new(PmonProfileReport, 1);
    *report = (PmonProfileReport){{
        {"call-graph", 'g', 0, G_OPTION_ARG_NONE, &report->stacks,
         N_("Collect call stacks, and show callers and lines")},
        {"waits", 0, 0, G_OPTION_ARG_NONE, &report->waits,
         N_("Rank time off the CPU, blocked or preempted; implies -g")},
        {"by", 0, 0, G_OPTION_ARG_STRING, &report->by_name,
         N_("Group by program (the default), process, thread or module"), N_("WHAT")},
        {"format", 0, 0, G_OPTION_ARG_STRING, &report->format_name,
         N_("table (the default), json, folded (implies -g) or pprof"), N_("FORMAT")},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &report->path, N_("Write to FILE"), N_("FILE")},
    }};
    return report;
}

void pmon_profile_report_free(PmonProfileReport *report)
{
    g_clear_pointer(&report->output, pmon_output_free);
    g_free(report->path);
    g_free(report->by_name);
    g_free(report->format_name);
    g_free(report);
}

/* The first without a @word, and -1 for one that is not among @words. */
static int find_word(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++) {
        if (!word || !g_ascii_strcasecmp(words[i], word))
            return i;
    }
    return -1;
}

gboolean pmon_profile_report_prepare(PmonProfileReport *report, const PmonCli *cli, GError **error)
{
    static const char *const groupings[] = {"program", "process", "thread", "module", NULL};
    static const char *const formats[] = {"table", "json", "folded", "pprof", NULL};
    int by = find_word(groupings, report->by_name);
    int format = find_word(formats, report->format_name);
    if (by < 0)
        return pmon_fail_usage(error, _("--by takes program, process, thread or module, not “%s”."),
                               report->by_name);
    if (format < 0)
        return pmon_fail_usage(error, _("--format takes table, json, folded or pprof, not “%s”."),
                               report->format_name);
    if (cli->json && report->format_name && format != PMON_PROFILE_JSON)
        return pmon_fail_usage(error, _("Give --json or --format, not both."));
    report->by = by;
    report->format = cli->json ? PMON_PROFILE_JSON : format;
    report->stacks |= report->waits || report->format == PMON_PROFILE_FOLDED;
    if (by != PMON_BY_PROGRAM && pmon_profile_is_export(format))
        pmon_say(_("--by has no effect on the %s format."), formats[format]);
    return TRUE;
}

gboolean pmon_profile_report_open(PmonProfileReport *report, GError **error)
{
    report->output = pmon_output_open(report->path, error);
    if (!report->output)
        return FALSE;
    if (report->format == PMON_PROFILE_PPROF && isatty(pmon_output_fd(report->output)))
        return pmon_fail_usage(error,
                               _("The pprof format is not for a terminal. Add -o profile.pb.gz."));
    return TRUE;
}

static void say_notes(const PmonProfileReport *report, const PmonRanking *ranking)
{
    for (guint i = 0; i < ranking->notes->len; i++) {
        const char *note = ranking->notes->pdata[i];
        if (g_strcmp0(note, pmon_reason_text(ranking->sampling.no_stacks.reason)))
            pmon_say("%s", note);
    }
    if (!ranking->weight && ranking->by_cpu_time && !ranking->of_waits && !ranking->incomplete)
        pmon_say(_("Nothing ran for long enough to be sampled. --waits shows what waited."));
    if (!pmon_profile_is_export(report->format))
        return;
    g_autofree char *cuts = ranking->cut_share > 0 ? pmon_ranking_describe_cuts(ranking) : NULL;
    if (cuts)
        pmon_say("%s", cuts);
    if (report->format == PMON_PROFILE_FOLDED && !ranking->weight)
        pmon_say(_("There are no samples, so nothing is written."));
}

gboolean pmon_profile_report_write(PmonProfileReport *report, PmonSamples *samples, gint64 from_ns,
                                   gint64 to_ns, GError **error)
{
    gboolean is_export = pmon_profile_is_export(report->format);
    PmonSampleQuery query = {
        .from_ns = from_ns, .to_ns = to_ns, .waits = report->waits, .lists_functions = !is_export};
    g_autoptr(PmonRanking) ranking = pmon_samples_query(samples, &query);
    say_notes(report, ranking);
    if (!is_export) {
        g_autoptr(GString) text =
            report->format == PMON_PROFILE_JSON
                ? pmon_profile_json(ranking, report->by)
                : pmon_profile_table(ranking, report->by, report->stacks, samples, &query);
        return pmon_output_write(report->output, text, error);
    }
    g_clear_pointer(&ranking, pmon_ranking_free);
    g_autoptr(GBytes) bytes = report->format == PMON_PROFILE_FOLDED
                                  ? pmon_samples_to_folded(samples, &query)
                                  : pmon_samples_to_pprof(samples, &query);
    return pmon_output_write_bytes(report->output, g_bytes_get_data(bytes, NULL),
                                   g_bytes_get_size(bytes), error);
}
