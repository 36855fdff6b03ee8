#include "dataset/ranking_notes.h"

#include <glib/gi18n-lib.h>

/* In per cent: a program with less of the ranking is not worth a note. */
#define ADVICE_SHARE 2

static void add_note(PmonRanking *ranking, const char *sentence)
{
    if (sentence && !g_ptr_array_find_with_equal_func(ranking->notes, sentence, g_str_equal, NULL))
        g_ptr_array_add(ranking->notes, (char *)sentence);
}

static void add_caveat(PmonRanking *ranking, const char *sentence)
{
    g_autofree char *before = ranking->caveat;
    ranking->caveat = before ? g_strjoin(" ", before, sentence, NULL) : g_strdup(sentence);
    ranking->incomplete = TRUE;
}

static void add_caveats(PmonRanking *ranking, const PmonCoverage *coverage)
{
    /* A replay tells of these as losses. */
    const PmonReason *old_samples = pmon_verdict(PMON_REASON_SAMPLES_FORGOTTEN).reason;
    const PmonReason *old_waits = pmon_verdict(PMON_REASON_WAITS_FORGOTTEN).reason;
    const PmonReason *forgotten = ranking->of_waits ? old_waits : old_samples;
    if (coverage->partial)
        add_caveat(ranking, _("Sampling was off for some or all of this period."));
    if (coverage->mixed && coverage->by_cpu_time)
        add_caveat(ranking,
                   _("The part of this period that was sampled by the event is left out."));
    else if (coverage->mixed)
        add_caveat(ranking, _("The part of this period that was sampled by CPU time is left out."));
    if (coverage->forgotten || g_ptr_array_find(coverage->loss_reasons, forgotten, NULL))
        add_caveat(ranking, pmon_reason_text(forgotten));
    for (guint i = 0; i < coverage->loss_reasons->len; i++) {
        const PmonReason *reason = coverage->loss_reasons->pdata[i];
        if (reason && reason != old_samples && reason != old_waits)
            add_caveat(ranking, pmon_reason_text(reason));
    }
}

static void add_advice(PmonRanking *ranking, const GArray *threads)
{
    g_autoptr(GHashTable) weights = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < threads->len; i++) {
        const PmonThreadTally *tally = &g_array_index(threads, PmonThreadTally, i);
        const PmonReason *advice = tally->thread->advice;
        if (!advice || !tally->passes_filter)
            continue;
        double *weight = g_hash_table_lookup(weights, advice);
        if (!weight)
            g_hash_table_insert(weights, (gpointer)advice, weight = g_new0(double, 1));
        *weight += tally->amount.weight;
        if (pmon_ranking_share(ranking, *weight) >= ADVICE_SHARE)
            add_note(ranking, pmon_reason_text(advice));
    }
}

void pmon_ranking_add_notes(PmonRanking *ranking, const PmonCoverage *coverage,
                            const GArray *threads)
{
    const PmonSampling *sampling = &ranking->sampling;
    ranking->event = sampling->event;
    ranking->by_cpu_time = coverage->by_cpu_time;
    ranking->user_only = coverage->user_only;
    ranking->lost = coverage->lost;
    add_caveats(ranking, coverage);

    ranking->notes = g_ptr_array_new();
    if (!ranking->of_waits) {
        add_note(ranking, pmon_reason_text(sampling->fallback));
        add_note(ranking, pmon_reason_text(sampling->slowed));
        add_note(ranking, pmon_reason_text(sampling->imprecise));
    } else if (sampling->has_waits) {
        add_note(ranking, pmon_reason_text(sampling->no_wait_stacks.reason));
    } else {
        add_note(ranking, sampling->no_waits.reason ? pmon_reason_text(sampling->no_waits.reason)
                                                    : _("Waits were not sampled."));
    }
    add_note(ranking, pmon_reason_text(sampling->no_stacks.reason));
    add_note(ranking, ranking->caveat);
    add_advice(ranking, threads);
}
