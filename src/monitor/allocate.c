#include "monitor/allocate.h"

#include <errno.h>

#include "host/perf.h"
#include "monitor/binding.h"
#include "monitor/draft.h"
#include "monitor/shortage.h"
#include "monitor/trial.h"

/* With sharing, a column looks for room in this many of the latest groups. */
#define TURNS_TRIED 4

typedef struct {
    PmonPlan *plan;
    gboolean is_retry;
    PmonDrafts drafts;
    PmonTrial *trial;
    guint first_turn; /* earlier ones have started, and cannot grow */
    gboolean is_alone_in_turn;
} Round;

/* Parts that get their counters together or not at all. */
typedef struct {
    PmonPart *first, *end;
    guint event; /* of each one's measure, or PMON_ALL_EVENTS */
} Parts;

static PmonCounter *counter_among(Parts parts, const PmonInput *input)
{
    return parts.event == PMON_ALL_EVENTS || parts.event == input->event ? input->counter : NULL;
}

#define FOR_EACH_COUNTER(counter, parts)                                                           \
    for (PmonPart *part_ = (parts).first; part_ < (parts).end; part_++)                            \
        for (guint input_ = 0; input_ < part_->inputs->len; input_++)                              \
            for (PmonCounter *counter = counter_among(parts, pmon_part_input(part_, input_));      \
                 counter; counter = NULL)

static gboolean compete(const PmonCounter *left, const PmonCounter *right)
{
    return left->code.pmu == right->code.pmu && pmon_attach_same_place(left->at, right->at) &&
           left->code.needs_slots == right->code.needs_slots;
}

static guint append_rivals(GArray *codes, const PmonStream *stream, guint first, guint end,
                           const PmonCounter *wanted)
{
    guint before = codes->len;
    for (guint i = first; i < end; i++) {
        const PmonCounter *counter = stream->counters->pdata[i];
        if (compete(counter, wanted))
            g_array_append_val(codes, counter->code);
    }
    return codes->len - before;
}

/* Those in other groups than @own, whether these run yet or not. */
static guint append_rival_groups(GArray *codes, const Round *round, const PmonDraft *own,
                                 const PmonCounter *wanted)
{
    guint count = 0;
    for (guint i = 0; i < round->plan->streams->len; i++) {
        const PmonStream *stream = round->plan->streams->pdata[i];
        count += append_rivals(codes, stream, 0, stream->counters->len, wanted);
    }
    for (guint i = 0; i < round->drafts.all->len; i++) {
        const PmonDraft *draft = round->drafts.all->pdata[i];
        if (draft != own)
            count += append_rivals(codes, draft->stream, 0, draft->kept_counters, wanted);
    }
    return count;
}

static PmonRoom room_for(const PmonPlan *plan, const GArray *codes, const PmonCounter *wanted)
{
    /* Any number of top-down events fit one group. */
    return wanted->code.needs_slots ? PMON_ROOM_ENOUGH
                                    : pmon_room_for(plan->machine->host, codes, wanted->at);
}

/* Why what the draft has gained, and @wanted with it, does not get counters. */
static PmonVerdict explain_shortage(const Round *round, const PmonDraft *draft,
                                    const PmonCounter *wanted)
{
    const PmonPlan *plan = round->plan;
    const PmonStream *stream = draft->stream;
    g_autoptr(GArray) codes = g_array_new(FALSE, FALSE, sizeof(PmonCode));
    append_rivals(codes, stream, draft->kept_counters, stream->counters->len, wanted);
    if (!wanted->stream)
        g_array_append_val(codes, wanted->code);
    PmonRoom alone = room_for(plan, codes, wanted);
    guint n_others = append_rivals(codes, stream, 0, draft->kept_counters, wanted);
    guint n_apart = plan->share ? 0 : append_rival_groups(codes, round, draft, wanted);
    /* Top-down has one register, for one group with one choice of modes. */
    if (wanted->code.needs_slots && n_apart)
        return pmon_shortage_explain(plan->machine, PMON_ROOM_NEVER, TRUE);
    if (alone == PMON_ROOM_NEVER || n_others + n_apart == 0)
        return pmon_shortage_explain(plan->machine, alone, FALSE);
    return pmon_shortage_explain(plan->machine, room_for(plan, codes, wanted), TRUE);
}

static PmonVerdict open_counter(Round *round, PmonCounter *counter)
{
    PmonDraft *draft = pmon_drafts_find(&round->drafts, counter);
    PmonVerdict refusal = PMON_VERDICT_OK;
    int error = pmon_draft_add(draft, counter, &refusal);
    if (error <= 0)
        return refusal;
    /* A group too large for its PMU gives the same error as a wrong event. */
    if (error == EINVAL && pmon_counter_is_scarce(counter) && draft->stream->counters->len &&
        pmon_perf_validate(round->plan->machine->host, &counter->code, 1, counter->at) == 0)
        return explain_shortage(round, draft, counter);
    return pmon_counter_explain(round->plan, counter, error);
}

static gboolean runs(const Round *round, const PmonDraft *draft, const PmonCounter *wanted)
{
    PmonPerfGroup *group = draft->stream->group;
    gboolean follows_program = pmon_attach_follows_program(wanted->at);
    /* Where there can be no room, a program is left in peace. A cgroup's stand-in would find room
     * while the cgroup sleeps. */
    if (round->is_retry && (follows_program || wanted->at.cgroup) &&
        !explain_shortage(round, draft, wanted).is_contended)
        return FALSE;
    return follows_program ? pmon_trial_runs(round->trial, wanted->code.pmu, group)
                           : pmon_perf_group_runs(group);
}

static PmonVerdict verify(const Round *round)
{
    const GPtrArray *touched = round->drafts.touched;
    for (guint i = 0; i < touched->len; i++) {
        const PmonDraft *draft = touched->pdata[i];
        const PmonCounter *wanted = pmon_draft_new_hardware(draft);
        if (!wanted || runs(round, draft, wanted))
            continue;
        PmonVerdict shortage = explain_shortage(round, draft, wanted);
        /* Others' counters may be taking turns too, so that its own will come. */
        if (!(shortage.is_contended && round->is_alone_in_turn))
            return shortage;
    }
    return PMON_VERDICT_OK;
}

static PmonVerdict open_parts(Round *round, Parts parts)
{
    PmonVerdict verdict = PMON_VERDICT_OK;
    FOR_EACH_COUNTER (counter, parts) {
        if (!counter->stream && verdict.status == PMON_STATUS_OK)
            verdict = open_counter(round, counter);
    }
    if (verdict.status == PMON_STATUS_OK)
        verdict = verify(round);
    pmon_drafts_settle(&round->drafts, verdict);
    return verdict;
}

static gboolean lacks_hardware(Parts parts)
{
    FOR_EACH_COUNTER (counter, parts) {
        if (pmon_counter_is_scarce(counter) && !counter->stream)
            return TRUE;
    }
    return FALSE;
}

static void take_turn(PmonPlan *plan, Parts parts, guint turn)
{
    for (PmonPart *part = parts.first; part < parts.end; part++)
        pmon_part_take_turn(plan, part, parts.event, turn);
}

/* Whether one of this round's groups counts all of it already. */
static gboolean joins_as_it_is(const Round *round, Parts parts)
{
    for (guint turn = round->first_turn; turn < round->plan->n_turns; turn++) {
        take_turn(round->plan, parts, turn);
        if (!lacks_hardware(parts))
            return TRUE;
    }
    return FALSE;
}

/* Joins a group that has room, so that fewer take turns; or else starts one. */
static PmonVerdict open_parts_in_turn(Round *round, Parts parts)
{
    PmonPlan *plan = round->plan;
    PmonVerdict verdict = PMON_VERDICT_OK;
    if (joins_as_it_is(round, parts))
        return open_parts(round, parts);
    guint turn = MAX(round->first_turn, plan->n_turns - MIN(plan->n_turns, TURNS_TRIED));
    for (; turn <= plan->n_turns; turn++) {
        take_turn(plan, parts, turn);
        round->is_alone_in_turn = turn == plan->n_turns;
        verdict = open_parts(round, parts);
        if (verdict.status != PMON_STATUS_NO_COUNTER || verdict.is_exhausted)
            break;
    }
    plan->n_turns += round->is_alone_in_turn && verdict.status == PMON_STATUS_OK;
    round->is_alone_in_turn = FALSE;
    return verdict;
}

/* A formula that no one group can hold is spread over several, event by event. */
static PmonVerdict open_parts_in_turns(Round *round, Parts parts)
{
    PmonVerdict verdict = open_parts_in_turn(round, parts);
    guint n_events = 0;
    for (const PmonPart *part = parts.first; part < parts.end; part++)
        n_events = MAX(n_events, part->measure->events->len);
    if (verdict.status != PMON_STATUS_NO_COUNTER || verdict.is_exhausted || verdict.is_contended ||
        n_events < 2)
        return verdict;
    verdict = PMON_VERDICT_OK;
    for (parts.event = 0; parts.event < n_events && verdict.status == PMON_STATUS_OK; parts.event++)
        verdict =
            lacks_hardware(parts) ? open_parts_in_turn(round, parts) : open_parts(round, parts);
    return verdict;
}

/* An unpinned group runs only on counters that nobody else wants. */
static gboolean probe_finds_room(const PmonPlan *plan, Parts parts)
{
    g_autoptr(GHashTable) probes =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)pmon_perf_group_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH_COUNTER (counter, parts) {
        if (counter->stream || !pmon_counter_is_scarce(counter) ||
            pmon_attach_follows_program(counter->at) || !g_hash_table_add(seen, counter))
            continue;
        PmonPerfGroup *probe = g_hash_table_lookup(probes, counter->group_key);
        if (!probe) {
            probe = pmon_perf_group_new(plan->machine->host, counter->at, FALSE);
            g_hash_table_insert(probes, counter->group_key, probe);
        }
        int slot = pmon_perf_group_add(probe, &counter->code);
        /* Any other failure has a cause of its own, which the real attempt will report. */
        if (slot < 0)
            return slot != -EINVAL;
        if (!pmon_perf_group_runs(probe))
            return FALSE;
    }
    return TRUE;
}

static void set_verdict(PmonPart *part, PmonVerdict verdict)
{
    part->verdict = verdict;
    part->is_settled = verdict.status == PMON_STATUS_UNSUPPORTED ||
                       verdict.status == PMON_STATUS_DENIED || verdict.is_exhausted;
}

static void allocate_parts(Round *round, Parts parts)
{
    const PmonPlan *plan = round->plan;
    for (const PmonPart *part = parts.first; part < parts.end; part++) {
        if (part->is_settled)
            return;
    }
    PmonVerdict before = parts.first->verdict, verdict;
    if (plan->share && lacks_hardware(parts))
        verdict = open_parts_in_turns(round, parts);
    else if (round->is_retry && !probe_finds_room(plan, parts))
        verdict = before.status == PMON_STATUS_NO_COUNTER
                      ? before
                      : pmon_verdict(PMON_REASON_COUNTERS_TAKEN);
    else
        verdict = open_parts(round, parts);
    for (PmonPart *part = parts.first; part < parts.end; part++)
        set_verdict(part, verdict);
}

static PmonVerdict call_witness(Round *round, PmonPart *part)
{
    PmonCounter *witness = part->witness = pmon_plan_witness(round->plan, part->type);
    if (witness->stream)
        return PMON_VERDICT_OK;
    PmonVerdict verdict = open_counter(round, witness);
    if (verdict.status == PMON_STATUS_OK)
        verdict = verify(round);
    pmon_drafts_settle(&round->drafts, verdict);
    return verdict;
}

static gboolean is_lacking_for_good(const PmonPart *part)
{
    return part->verdict.reason && !part->verdict.is_contended;
}

/* A column that starts without some types of core stays so, and says so. */
static void name_core_types(PmonBinding *binding, PmonColumn *column)
{
    g_autoptr(GString) names = g_string_new(NULL);
    guint count = 0;
    for (const PmonPart *part = binding->parts; part < binding->parts + binding->n_parts; part++) {
        if (!is_lacking_for_good(part))
            g_string_append_printf(names, "%s%s", count++ ? "+" : "",
                                   pmon_core_pmu_name(part->type));
    }
    if (!count || count == binding->n_parts)
        return;
    column->core_types = g_intern_string(names->str);
    for (PmonPart *part = binding->parts; part < binding->parts + binding->n_parts; part++)
        part->is_settled = part->is_left_out = is_lacking_for_good(part);
}

/* A program is counted on each type of core that can. A witness on the others tells the time that
 * it spends there from time in which somebody took its counters. */
static void allocate_for_hybrid(Round *round, PmonBinding *binding, PmonColumn *column)
{
    PmonPart *end = binding->parts + binding->n_parts;
    gboolean any_may_count = FALSE, any_counts = FALSE;
    for (PmonPart *part = binding->parts; part < end; part++)
        any_may_count |= !part->is_settled;
    /* Groups that take turns say nothing of where the program is, so every type needs one. */
    for (PmonPart *part = binding->parts; round->plan->share && any_may_count && part < end; part++)
        call_witness(round, part);
    for (PmonPart *part = binding->parts; part < end; part++) {
        allocate_parts(round, (Parts){part, part + 1, PMON_ALL_EVENTS});
        any_counts |= !part->verdict.reason;
    }
    if (!round->is_retry)
        name_core_types(binding, column);
    for (PmonPart *part = binding->parts; !round->plan->share && part < end; part++) {
        part->witness = NULL;
        if (any_counts && part->verdict.reason)
            call_witness(round, part);
    }
}

static void allocate_cell(Round *round, guint entity, guint column)
{
    PmonPlan *plan = round->plan;
    PmonBinding *binding = pmon_plan_binding(plan, entity, column);
    if (pmon_parts_alternate(plan, binding) && !plan->wants_every_type)
        allocate_for_hybrid(round, binding, &plan->columns[column]);
    else
        allocate_parts(round,
                       (Parts){binding->parts, binding->parts + binding->n_parts, PMON_ALL_EVENTS});
    pmon_binding_judge(plan, binding);
}

static void qualify_column(PmonColumn *column, const PmonCounter *counter)
{
    const PmonPerfGroup *group = counter->stream->group;
    column->user_only |= counter->is_narrowed;
    column->may_lack_threads |= group && pmon_perf_group_may_lack_threads(group);
}

/* Passes the verdicts of counters that stopped on to the cells that need them. */
static void update_cells(PmonPlan *plan)
{
    for (guint cell = 0; cell < plan->n_entities * plan->n_columns; cell++) {
        PmonBinding *binding = &plan->bindings[cell];
        for (PmonPart *part = binding->parts; part < binding->parts + binding->n_parts; part++) {
            for (guint i = 0; !part->verdict.reason && i < part->inputs->len; i++) {
                const PmonCounter *counter = pmon_part_input(part, i)->counter;
                if (!counter->stream && counter->verdict.reason)
                    set_verdict(part, counter->verdict);
                else if (counter->stream)
                    qualify_column(&plan->columns[cell % plan->n_columns], counter);
            }
        }
        pmon_binding_judge(plan, binding);
    }
}

static void run_round(PmonPlan *plan, gboolean is_retry, guint max_columns)
{
    Round round = {
        .plan = plan,
        .is_retry = is_retry,
        .trial = pmon_trial_new(plan, is_retry),
        .first_turn = plan->n_turns,
    };
    pmon_drafts_init(&round.drafts, plan);
    for (guint column = 0, counting = 0; column < plan->n_columns && counting < max_columns;
         column++) {
        for (guint entity = 0; entity < plan->n_entities; entity++)
            allocate_cell(&round, entity, column);
        counting += pmon_plan_verdict(plan, column).status == PMON_STATUS_OK;
    }
    pmon_trial_free(round.trial);
    gboolean has_drafts = round.drafts.all->len > 0;
    pmon_drafts_start(&round.drafts);
    if (has_drafts)
        update_cells(plan);
    /* Whatever opens later finds the command already running. */
    if (plan->target.kind == PMON_TARGET_COMMAND)
        plan->target.kind = PMON_TARGET_PROCESS;
}

void pmon_plan_allocate(PmonPlan *plan, guint max_columns)
{
    run_round(plan, FALSE, max_columns);
}

static gboolean is_worth_retrying(const PmonBinding *binding)
{
    gboolean any_waits = FALSE;
    for (const PmonPart *part = binding->parts; part < binding->parts + binding->n_parts; part++)
        any_waits |= (part->verdict.reason && !part->is_settled) ||
                     (part->witness && !part->witness->stream && !binding->verdict.reason);
    return any_waits;
}

void pmon_plan_retry(PmonPlan *plan)
{
    for (guint cell = 0; cell < plan->n_entities * plan->n_columns; cell++) {
        if (is_worth_retrying(&plan->bindings[cell])) {
            run_round(plan, TRUE, G_MAXUINT);
            return;
        }
    }
}

void pmon_plan_refuse(PmonPlan *plan, PmonStream *stream, PmonVerdict verdict)
{
    pmon_stream_release(stream, 0, verdict);
    g_ptr_array_remove(plan->streams, stream);
    update_cells(plan);
}

void pmon_plan_drop(PmonPlan *plan, PmonStream *stream, PmonReadingState state)
{
    const PmonCounter *counter = stream->counters->pdata[0];
    pmon_plan_refuse(plan, stream,
                     state == PMON_READING_OFFLINE
                         ? pmon_verdict(PMON_REASON_CPU_OFFLINE, PMON_DECIMAL(counter->at.cpu))
                     : state == PMON_READING_REMOVED
                         ? pmon_verdict(PMON_REASON_CGROUP_REMOVED, counter->at.cgroup)
                         : pmon_verdict(PMON_REASON_COUNTERS_TAKEN));
}
