/* Hands out counters, first column first. Only the kernel knows what fits: open, verify by reading,
 * and take back what does not. */
#include <errno.h>
#include <glib/gi18n-lib.h>

#include "host/perf.h"
#include "monitor/plan.h"
#include "source/perf_group.h"

/* A stream that is still growing. */
typedef struct {
    PmonStream *stream;
    PmonPerfGroup *group;            /* NULL for a polled source */
    guint kept_slots, kept_counters; /* what earlier columns hold */
    gboolean is_touched, gained_hardware;
} Draft;

typedef struct {
    PmonPlan *plan;
    gboolean is_retry;
    GHashTable *by_key;
    GPtrArray *drafts, *touched;
} Round;

static gboolean is_scarce(const PmonCounter *counter)
{
    return counter->code.pmu_class != PMON_PMU_SOFTWARE;
}

static Draft *draft_for(Round *round, const PmonCounter *counter)
{
    const PmonPlan *plan = round->plan;
    Draft *draft = g_hash_table_lookup(round->by_key, counter->group_key);
    if (!draft) {
        draft = g_new0(Draft, 1);
        PmonStream *stream = draft->stream = g_new(PmonStream, 1);
        *stream = (PmonStream){.cpu = -1, .counters = g_ptr_array_new()};
        if (counter->event->source == PMON_SOURCE_PERF) {
            stream->cpu = counter->code.domains ? -1 : counter->cpu;
            stream->is_unpinned = counter->cpu < 0 || (plan->share && is_scarce(counter));
            draft->group =
                pmon_perf_group_new(plan->machine->host, counter->cpu, !stream->is_unpinned);
            stream->source = pmon_perf_group_source(draft->group);
        } else {
            stream->source = pmon_polled_source_new(counter->event->source, plan->machine);
        }
        g_hash_table_insert(round->by_key, counter->group_key, draft);
        g_ptr_array_add(round->drafts, draft);
    }
    if (!draft->is_touched)
        g_ptr_array_add(round->touched, draft);
    draft->is_touched = TRUE;
    return draft;
}

static gboolean holds_same_pmu(const PmonStream *stream, guint count, const PmonCounter *wanted)
{
    for (guint i = 0; i < count; i++) {
        const PmonCounter *counter = stream->counters->pdata[i];
        if (counter->code.pmu == wanted->code.pmu && counter->cpu == wanted->cpu)
            return TRUE;
    }
    return FALSE;
}

static PmonVerdict taken_by_others(const PmonPlan *plan)
{
    if (pmon_perf_watchdog(plan->machine->host) > 0)
        return pmon_verdict(
            PMON_STATUS_NO_COUNTER,
            _("No counter is free: another program or the NMI watchdog holds them."));
    return pmon_verdict(PMON_STATUS_NO_COUNTER,
                        _("No counter is free: another program holds them."));
}

static PmonVerdict explain_shortage(const Round *round, const Draft *draft,
                                    const PmonCounter *wanted, gboolean never_fits)
{
    gboolean follows_others = holds_same_pmu(draft->stream, draft->kept_counters, wanted);
    if (follows_others && !never_fits)
        return pmon_verdict(PMON_STATUS_NO_COUNTER,
                            _("No counter is free: another program or the kernel holds some, and "
                              "the events before this one take the rest."));
    if (follows_others)
        return pmon_verdict(PMON_STATUS_NO_COUNTER,
                            _("No counter is free: the events before this one take them. Change "
                              "one of those, or share counters."));
    if (never_fits)
        return pmon_verdict(PMON_STATUS_NO_COUNTER,
                            _("This needs more counters at once than the processor has."));
    return taken_by_others(round->plan);
}

static gboolean counts_any_mode(const PmonCode *code)
{
    return code->type == PERF_TYPE_SOFTWARE && (code->config[0] == PERF_COUNT_SW_CPU_CLOCK ||
                                                code->config[0] == PERF_COUNT_SW_TASK_CLOCK);
}

/* On a program, settles for user mode where kernel mode is forbidden. */
static int add_to_group(PmonPerfGroup *group, PmonCounter *counter)
{
    PmonCode *code = &counter->code;
    int slot = pmon_perf_group_add(group, code);
    if (slot != -EACCES || counter->cpu >= 0 || code->kernel_only || code->exclude_user ||
        code->exclude_kernel)
        return slot;
    code->exclude_kernel = TRUE;
    counter->is_narrowed = !counts_any_mode(code);
    return pmon_perf_group_add(group, code);
}

static PmonVerdict explain(const PmonPlan *plan, const PmonCounter *counter, int error)
{
    return pmon_perf_explain(plan->machine, &counter->code,
                             counter->cpu < 0 ? plan->target.pid : -1, counter->cpu, error);
}

static PmonVerdict explain_refusal(const Round *round, const Draft *draft, PmonCounter *counter,
                                   int error)
{
    const PmonMachine *machine = round->plan->machine;
    /* A group too large for its PMU gives the same error as a wrong event. */
    if (error == EINVAL && is_scarce(counter) && pmon_perf_group_size(draft->group)) {
        g_autoptr(PmonPerfGroup) alone = pmon_perf_group_new(machine->host, counter->cpu, FALSE);
        if (pmon_perf_group_add(alone, &counter->code) >= 0)
            return explain_shortage(round, draft, counter, TRUE);
    }
    return explain(round->plan, counter, error);
}

static PmonVerdict open_counter(Round *round, PmonCounter *counter)
{
    Draft *draft = draft_for(round, counter);
    PmonSource *source = draft->stream->source;
    PmonVerdict verdict = PMON_VERDICT_OK;
    int slot = draft->group ? add_to_group(draft->group, counter)
                            : source->ops->add(source, counter->event, counter->cpu, &verdict);
    if (slot < 0)
        return draft->group ? explain_refusal(round, draft, counter, -slot) : verdict;
    counter->stream = draft->stream;
    counter->slot = slot;
    g_ptr_array_add(draft->stream->counters, counter);
    draft->gained_hardware |= is_scarce(counter);
    draft->stream->has_coarse |= counter->event->os && counter->event->os->flags & PMON_OS_COARSE;
    return PMON_VERDICT_OK;
}

static PmonVerdict verify(const Round *round)
{
    const PmonPlan *plan = round->plan;
    for (guint i = 0; i < round->touched->len && !plan->share; i++) {
        const Draft *draft = round->touched->pdata[i];
        if (!draft->gained_hardware)
            continue;
        const PmonCounter *wanted = draft->stream->counters->pdata[draft->kept_counters];
        for (guint c = draft->kept_counters; !is_scarce(wanted); c++)
            wanted = draft->stream->counters->pdata[c];
        /* This thread runs on one type of core, and cannot try out the other's counters. */
        if (wanted->cpu < 0 && plan->machine->types->len > 1)
            continue;
        if (!pmon_perf_group_runs(draft->group))
            return explain_shortage(round, draft, wanted,
                                    pmon_perf_group_is_too_large(draft->group));
    }
    return PMON_VERDICT_OK;
}

static void release_counters(PmonStream *stream, guint first, PmonVerdict verdict)
{
    for (guint i = first; i < stream->counters->len; i++) {
        PmonCounter *counter = stream->counters->pdata[i];
        counter->stream = NULL;
        counter->verdict = verdict;
    }
    g_ptr_array_set_size(stream->counters, first);
}

/* Keeps what the column added, or takes it back. */
static void settle_drafts(Round *round, PmonVerdict verdict)
{
    for (guint i = 0; i < round->touched->len; i++) {
        Draft *draft = round->touched->pdata[i];
        if (verdict.status != PMON_STATUS_OK && draft->group) {
            release_counters(draft->stream, draft->kept_counters, verdict);
            pmon_perf_group_truncate(draft->group, draft->kept_slots);
        }
        draft->kept_slots = draft->stream->source->n_slots;
        draft->kept_counters = draft->stream->counters->len;
        draft->is_touched = draft->gained_hardware = FALSE;
    }
    g_ptr_array_set_size(round->touched, 0);
}

/* An unpinned group runs only on counters that nobody else wants. */
static gboolean probe_finds_room(const PmonPlan *plan, const PmonBinding *binding)
{
    g_autoptr(GHashTable) probes =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)pmon_perf_group_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < binding->inputs->len; i++) {
        PmonCounter *counter = pmon_binding_input(binding, i)->counter;
        if (counter->stream || !is_scarce(counter) || counter->cpu < 0 ||
            !g_hash_table_add(seen, counter))
            continue;
        PmonPerfGroup *probe = g_hash_table_lookup(probes, counter->group_key);
        if (!probe)
            g_hash_table_insert(probes, counter->group_key,
                                probe =
                                    pmon_perf_group_new(plan->machine->host, counter->cpu, FALSE));
        int slot = pmon_perf_group_add(probe, &counter->code);
        /* Any other failure has a cause of its own, which the real attempt will report. */
        if (slot < 0)
            return slot != -EINVAL;
        if (!pmon_perf_group_runs(probe))
            return FALSE;
    }
    return TRUE;
}

static gboolean lacks_counters(const PmonBinding *binding)
{
    for (guint i = 0; i < binding->inputs->len; i++) {
        if (!pmon_binding_input(binding, i)->counter->stream)
            return TRUE;
    }
    return FALSE;
}

static void set_verdict(PmonBinding *binding, PmonVerdict verdict)
{
    binding->verdict = verdict;
    binding->is_settled =
        verdict.status == PMON_STATUS_UNSUPPORTED || verdict.status == PMON_STATUS_DENIED;
}

static void allocate_binding(Round *round, PmonBinding *binding)
{
    if (binding->is_settled)
        return;
    if (round->is_retry && !round->plan->share && lacks_counters(binding) &&
        !probe_finds_room(round->plan, binding)) {
        if (binding->verdict.status != PMON_STATUS_NO_COUNTER)
            binding->verdict = taken_by_others(round->plan);
        return;
    }
    PmonVerdict verdict = PMON_VERDICT_OK;
    for (guint i = 0; i < binding->inputs->len && verdict.status == PMON_STATUS_OK; i++) {
        PmonCounter *counter = pmon_binding_input(binding, i)->counter;
        if (!counter->stream)
            verdict = open_counter(round, counter);
    }
    if (verdict.status == PMON_STATUS_OK)
        verdict = verify(round);
    settle_drafts(round, verdict);
    set_verdict(binding, verdict);
}

/* Passes the verdicts of counters that stopped on to the cells that need them. */
static void update_cells(PmonPlan *plan)
{
    for (guint cell = 0; cell < plan->n_rows * plan->n_columns; cell++) {
        PmonBinding *binding = &plan->bindings[cell];
        for (guint i = 0; !binding->verdict.reason && i < binding->inputs->len; i++) {
            const PmonCounter *counter = pmon_binding_input(binding, i)->counter;
            if (!counter->stream && counter->verdict.reason)
                set_verdict(binding, counter->verdict);
            else
                plan->columns[cell % plan->n_columns].user_only |=
                    counter->stream && counter->is_narrowed;
        }
    }
}

static void start_draft(PmonPlan *plan, const Draft *draft)
{
    PmonStream *stream = draft->stream;
    int error = draft->group && stream->counters->len
                    ? pmon_perf_group_start(draft->group, &plan->target)
                    : 0;
    if (error)
        release_counters(stream, 0, explain(plan, stream->counters->pdata[0], -error));
    g_ptr_array_add(plan->streams, stream);
    if (!stream->counters->len)
        g_ptr_array_set_size(plan->streams, plan->streams->len - 1);
}

static void run_round(PmonPlan *plan, gboolean is_retry, guint max_columns)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) drafts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) touched = g_ptr_array_new();
    Round round = {plan, is_retry, by_key, drafts, touched};
    for (guint column = 0, counting = 0; column < plan->n_columns && counting < max_columns;
         column++) {
        for (guint row = 0; row < plan->n_rows; row++)
            allocate_binding(&round, pmon_plan_binding(plan, row, column));
        counting += pmon_plan_verdict(plan, column).status == PMON_STATUS_OK;
    }
    for (guint i = 0; i < drafts->len; i++)
        start_draft(plan, drafts->pdata[i]);
    if (drafts->len)
        update_cells(plan);
    /* Whatever opens later finds the command already running. */
    if (plan->target.kind == PMON_TARGET_COMMAND)
        plan->target.kind = PMON_TARGET_PROCESS;
}

void pmon_plan_allocate(PmonPlan *plan, guint max_columns)
{
    run_round(plan, FALSE, max_columns);
}

void pmon_plan_retry(PmonPlan *plan)
{
    for (guint cell = 0; cell < plan->n_rows * plan->n_columns; cell++) {
        if (plan->bindings[cell].verdict.reason && !plan->bindings[cell].is_settled) {
            run_round(plan, TRUE, G_MAXUINT);
            return;
        }
    }
}

void pmon_plan_drop(PmonPlan *plan, PmonStream *stream, PmonReadingState state)
{
    const PmonCounter *counter = stream->counters->pdata[0];
    release_counters(
        stream, 0,
        state == PMON_READING_OFFLINE
            ? pmon_verdict(PMON_STATUS_OFFLINE, _("Logical CPU %d is offline."), counter->cpu)
            : taken_by_others(plan));
    g_ptr_array_remove(plan->streams, stream);
    update_cells(plan);
}
