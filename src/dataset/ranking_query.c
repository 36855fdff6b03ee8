/* Makes a ranking from the stored samples. */
#include "dataset/call_graph_private.h"
#include "dataset/numbering.h"
#include "dataset/ranking_groups.h"
#include "dataset/ranking_notes.h"

typedef struct {
    const PmonSampleQuery *query;
    const PmonSampleStacks *stacks;
    PmonCallSteps steps;
    PmonStepMaker *maker;
    PmonNumbering thread_numbers, symbol_numbers;
    GArray *threads, *symbols;
    PmonThreadTally *last_thread;
    guint64 weight_by_end[PMON_N_STACK_ENDS];
} Tally;

static PmonThreadTally *tally_of_thread(Tally *tally, guint32 id)
{
    if (tally->last_thread && tally->last_thread->thread->id == id)
        return tally->last_thread;
    PmonThreadTally *found = pmon_numbering_element(&tally->thread_numbers, id, tally->threads);
    if (!found->thread) {
        found->thread = pmon_sample_names_thread(tally->stacks->names, id);
        found->passes_filter = pmon_sample_query_admits(tally->query, found->thread);
        found->last_ns = G_MININT64;
    }
    return tally->last_thread = found;
}

static void add_symbol(Tally *tally, const PmonThreadTally *thread, guint32 stack,
                       PmonAmount amount)
{
    guint32 index = thread - (const PmonThreadTally *)tally->threads->data;
    guint32 slot = pmon_sample_stacks_own_slot(tally->stacks, stack, tally->query->waits);
    PmonSymbolTally *sum =
        pmon_numbering_element(&tally->symbol_numbers, pmon_pair(index, slot), tally->symbols);
    sum->thread = index;
    sum->slot = slot;
    pmon_amount_add(&sum->amount, amount);
}

static void name_symbols(const Tally *tally)
{
    for (guint i = 0; i < tally->symbols->len; i++) {
        PmonSymbolTally *sum = &g_array_index(tally->symbols, PmonSymbolTally, i);
        const guint32 *tops = g_array_index(tally->threads, PmonThreadTally, sum->thread).tops;
        sum->symbol = pmon_step_maker_symbol(tally->maker, MAX(tops[0], tops[1]), sum->slot);
    }
}

static void add_sample(const PmonStoredSample *sample, gpointer data)
{
    Tally *tally = data;
    PmonAmount amount = {.weight = sample->weight, .samples = sample->count};
    PmonThreadTally *thread = tally_of_thread(tally, sample->thread);
    pmon_amount_add(&thread->amount, amount);
    if (sample->state == PMON_PREEMPTED)
        thread->preempted += amount.weight;
    thread->last_ns = MAX(thread->last_ns, sample->time_ns);
    if (!thread->passes_filter)
        return;

    gboolean is_cut = pmon_stack_is_cut(sample->stack_end);
    if (!thread->tops[is_cut])
        thread->tops[is_cut] = pmon_step_maker_top(tally->maker, thread->thread, is_cut);
    pmon_step_maker_add(tally->maker, thread->tops[is_cut], sample);
    tally->weight_by_end[sample->stack_end] += sample->weight;
    if (tally->query->lists_functions)
        add_symbol(tally, thread, sample->stack, amount);
}

static void add_totals(PmonRanking *ranking, const Tally *tally)
{
    PmonAmount total = pmon_step_total(&tally->steps, PMON_ROOT_STEP);
    ranking->weight = total.weight;
    ranking->samples = total.samples;
    for (guint i = 0; i < tally->threads->len; i++) {
        const PmonThreadTally *thread = &g_array_index(tally->threads, PmonThreadTally, i);
        ranking->preempted += thread->passes_filter ? thread->preempted : 0;
    }
    double cut = 0;
    for (PmonStackEnd end = 0; end < PMON_N_STACK_ENDS; end++) {
        double weight = pmon_stack_is_cut(end) ? tally->weight_by_end[end] : 0;
        ranking->cut_shares[end] = pmon_ranking_share(ranking, weight);
        cut += weight;
    }
    ranking->cut_share = pmon_ranking_share(ranking, cut);
}

PmonRanking *pmon_samples_query(PmonSamples *samples, const PmonSampleQuery *query)
{
    PmonRanking *ranking = g_atomic_rc_box_new0(PmonRanking);
    ranking->text = g_string_chunk_new(1 << 12);
    ranking->of_waits = query->waits;
    g_autoptr(GArray) threads = g_array_new(FALSE, TRUE, sizeof(PmonThreadTally));
    g_autoptr(GArray) symbols = g_array_new(FALSE, TRUE, sizeof(PmonSymbolTally));

    const PmonSampleContents *contents = pmon_samples_borrow(samples);
    const PmonSampleStacks *stacks = pmon_sample_store_stacks(contents->store);
    Tally tally = {.query = query, .stacks = stacks, .threads = threads, .symbols = symbols};
    tally.maker = pmon_step_maker_new(&tally.steps, stacks);
    g_auto(PmonCoverage) coverage = pmon_sample_contents_scan(contents, query, add_sample, &tally);
    g_autofree PmonOwnAmount *sums = pmon_step_maker_finish(tally.maker);
    name_symbols(&tally);
    pmon_step_maker_free(tally.maker);
    ranking->sampling = contents->sampling;
    add_totals(ranking, &tally);
    pmon_ranking_add_threads(ranking, threads, symbols);
    pmon_ranking_add_notes(ranking, &coverage, threads);
    pmon_samples_return(samples);

    pmon_ranking_add_code(ranking, tally.steps.code.functions, sums, query->lists_functions);
    ranking->graph = pmon_call_graph_new(tally.steps);
    pmon_numbering_clear(&tally.thread_numbers);
    pmon_numbering_clear(&tally.symbol_numbers);
    return ranking;
}

PmonRanking *pmon_samples_rank(PmonSamples *samples, gint64 from_ns, gint64 to_ns)
{
    return pmon_samples_query(
        samples, &(PmonSampleQuery){.from_ns = from_ns, .to_ns = to_ns, .lists_functions = TRUE});
}
