#include "dataset/ranking.h"

#include <glib/gi18n-lib.h>

#include "dataset/call_graph_private.h"

PmonRanking *pmon_ranking_ref(PmonRanking *ranking)
{
    return g_atomic_rc_box_acquire(ranking);
}

static void clear(gpointer data)
{
    PmonRanking *ranking = data;
    g_ptr_array_unref(ranking->programs);
    g_ptr_array_unref(ranking->processes);
    g_ptr_array_unref(ranking->threads);
    g_ptr_array_unref(ranking->modules);
    g_ptr_array_unref(ranking->functions);
    g_ptr_array_unref(ranking->notes);
    pmon_call_graph_free(ranking->graph);
    g_string_chunk_free(ranking->text);
    g_free(ranking->caveat);
}

void pmon_ranking_free(PmonRanking *ranking)
{
    g_atomic_rc_box_release_full(ranking, clear);
}

const GPtrArray *pmon_ranking_groups(const PmonRanking *ranking, PmonGrouping by)
{
    const GPtrArray *const groups[] = {[PMON_BY_PROGRAM] = ranking->programs,
                                       [PMON_BY_PROCESS] = ranking->processes,
                                       [PMON_BY_THREAD] = ranking->threads,
                                       [PMON_BY_MODULE] = ranking->modules};
    return groups[by];
}

char *pmon_ranking_heading(const PmonRanking *ranking)
{
    if (ranking->of_waits && !ranking->sampling.has_waits)
        return g_strdup(_("Ranked by time off the CPU."));
    if (ranking->of_waits)
        return g_strdup_printf(_("Ranked by time off the CPU: %.3f s blocked, %.3f s preempted. "
                                 "Waits: %lu, lost: %lu."),
                               (ranking->weight - ranking->preempted) / 1e9,
                               ranking->preempted / 1e9, (gulong)ranking->samples,
                               (gulong)ranking->lost);
    return g_strdup_printf(ranking->user_only
                               ? _("Ranked by %s, in user mode only. Samples: %lu, lost: %lu.")
                               : _("Ranked by %s. Samples: %lu, lost: %lu."),
                           ranking->by_cpu_time ? _("CPU time") : ranking->event,
                           (gulong)ranking->samples, (gulong)ranking->lost);
}

/* What is there at all does not read as 0.0%. */
static void append_share(GString *text, double share)
{
    if (share > 0 && share < 0.05)
        g_string_append_printf(text, "<%.1f%%", 0.1);
    else
        g_string_append_printf(text, "%.1f%%", share);
}

char *pmon_ranking_describe_cuts(const PmonRanking *ranking)
{
    if (!ranking->weight || (ranking->sampling.stacks == PMON_STACKS_NONE && !ranking->cut_share))
        return NULL;
    g_autoptr(GString) share = g_string_new(NULL);
    append_share(share, ranking->cut_share);
    GString *text = g_string_new(NULL);
    g_string_printf(text, _("Cut stacks: %s."), share->str);
    for (PmonStackEnd end = 0; end < PMON_N_STACK_ENDS; end++) {
        if (!ranking->cut_shares[end])
            continue;
        g_string_append_printf(text, " %s", pmon_cut_text(end));
        if (ranking->cut_shares[end] != ranking->cut_share) {
            append_share(g_string_append(text, " ("), ranking->cut_shares[end]);
            g_string_append_c(text, ')');
        }
    }
    return g_string_free(text, FALSE);
}
