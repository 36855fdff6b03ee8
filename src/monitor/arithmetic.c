#include "monitor/arithmetic.h"

/* A program's counters pause for a moment as it moves between CPUs. */
#define ALWAYS_COUNTED 0.995
/* The core types' groups are read up to this far apart, which shows when a program changes type. */
#define READING_SKEW_S 100e-6

typedef struct {
    const PmonPlan *plan;
    const PmonBinding *binding;
    PmonCounterFunc func;
    gconstpointer data;
    /* For each part, the share of a program's time that was on its type; else NULL. */
    const double *presence;
    double with_turns; /* with sharing: of the types' time, the share of those that had a turn */
} Evaluation;

static PmonCell present(double value, double counted)
{
    return (PmonCell){.value = value, .counted = counted};
}

PmonCell pmon_counter_between(const PmonCounter *counter, const PmonReading *from,
                              const PmonReading *to, double seconds)
{
    const PmonSource *source = counter->stream->source;
    if (pmon_source_is_polled(source))
        return source->ops->between(source, counter->slot, pmon_polled_slot(from, counter->slot),
                                    pmon_polled_slot(to, counter->slot), seconds);
    PmonReadingState state = MAX(from->state, to->state);
    if (state == PMON_READING_REMOVED)
        return pmon_cell_absent(pmon_verdict(PMON_REASON_CGROUP_REMOVED, counter->at.cgroup));
    if (state == PMON_READING_OFFLINE)
        return pmon_cell_absent(pmon_verdict(PMON_REASON_CPU_WENT_OFFLINE));
    if (state == PMON_READING_EVICTED)
        return pmon_cell_absent(pmon_verdict(PMON_REASON_COUNTERS_TAKEN));
    guint64 before = from->words[counter->slot], after = to->words[counter->slot];
    if (counter->event->is_level)
        return present(after, 1);
    if (from->epoch != to->epoch || after < before)
        return pmon_cell_gap(PMON_REASON_COUNTS_LOST);
    double enabled = to->enabled_ns - from->enabled_ns, running = to->running_ns - from->running_ns;
    gboolean may_pause = counter->stream->may_pause && enabled > 0;
    return present((after - before) / seconds, may_pause ? MIN(running / enabled, 1) : 1);
}

PmonCell pmon_counter_unless_coarse(const PmonCounter *counter, PmonCell cell, double seconds,
                                    guint min_ticks)
{
    guint tick_ms = counter->event->tick_ms;
    if (isnan(cell.value) || 1000 * seconds >= min_ticks * tick_ms)
        return cell;
    return pmon_cell_absent(pmon_verdict(PMON_REASON_TOO_COARSE, PMON_DECIMAL(tick_ms)));
}

static PmonCell counters_were_taken(const PmonPlan *plan)
{
    return pmon_cell_gap(plan->share ? PMON_REASON_COUNTERS_TAKEN
                                     : PMON_REASON_COUNTERS_TAKEN_IN_PART);
}

/* Makes up for the time that was not counted, where the user allows estimates. */
static PmonCell scale(const PmonPlan *plan, PmonCell cell)
{
    if (!plan->share)
        return cell.counted >= ALWAYS_COUNTED ? present(cell.value, 1) : counters_were_taken(plan);
    if (cell.counted <= 0)
        return pmon_cell_gap(PMON_REASON_NO_TURN);
    return present(cell.value / MIN(cell.counted, 1), MIN(cell.counted, 1));
}

static PmonCell input_value(const Evaluation *evaluation, guint part, const PmonInput *input)
{
    PmonCell cell = evaluation->func(input->counter, evaluation->data);
    if (isnan(cell.value))
        return cell;
    /* Without sharing, the parts' times have been seen to add up. */
    if (evaluation->presence && !input->is_common)
        cell.counted = evaluation->plan->share ? MIN(cell.counted / evaluation->presence[part], 1) *
                                                     evaluation->with_turns
                                               : 1;
    return scale(evaluation->plan, cell);
}

static gboolean contributes(const Evaluation *evaluation, guint part)
{
    return !evaluation->binding->parts[part].verdict.reason &&
           (!evaluation->presence || evaluation->presence[part] > 0);
}

/* Adds up one event over the parts from @first to before @end. Each one's inputs go on at @next. */
static PmonCell sum_event(const Evaluation *evaluation, guint first, guint end, guint event,
                          guint *next)
{
    PmonCell sum = present(0, 1);
    for (guint i = first; i < end; i++) {
        const PmonPart *part = &evaluation->binding->parts[i];
        for (; contributes(evaluation, i) && next[i] < part->inputs->len &&
               pmon_part_input(part, next[i])->event == event;
             next[i]++) {
            const PmonInput *input = pmon_part_input(part, next[i]);
            if (input->is_common && i != first)
                continue;
            PmonCell cell = input_value(evaluation, i, input);
            if (isnan(cell.value))
                return cell;
            sum.value += cell.value * input->weight;
            sum.counted = MIN(sum.counted, cell.counted);
        }
    }
    return sum;
}

/* The division by which a result pools. */
typedef struct {
    double dividend, divisor;
    gboolean is_reached, was_held; /* the second: at a bound, afterwards or before */
    const double *imposed;         /* a quotient to go on with, and then no bound holds; or NULL */
} Division;

/* The top of the stack stays in a variable. A gap is NAN, which a condition may yet pass over. */
typedef struct {
    double below[PMON_MAX_STACK + 1], top;
    guint depth;
    PmonReasonCode gap; /* what the last NAN came of */
} Stack;

static void hold_in_range(Stack *stack, PmonStepKind kind, Division *division)
{
    if (division->imposed || isnan(stack->top))
        return;
    if (kind == PMON_STEP_CHECK_PERCENT && !pmon_share_is_possible(stack->top)) {
        stack->top = NAN;
        stack->gap = PMON_REASON_OUT_OF_RANGE;
        return;
    }
    division->was_held |= stack->top < 0 || stack->top > 100;
    stack->top = CLAMP(stack->top, 0, 100);
}

static void run_operator(Stack *stack, PmonStepKind kind, Division *division, gboolean pools)
{
    guint arity = pmon_step_arity(kind);
    if (stack->depth < arity)
        return;
    if (kind == PMON_STEP_NEGATE) {
        stack->top = -stack->top;
    } else if (arity < 2) {
        hold_in_range(stack, kind, division);
    } else if (arity > 2) {
        double condition = stack->below[--stack->depth], chosen = stack->below[--stack->depth];
        stack->top = isnan(condition) ? NAN : condition != 0 ? chosen : stack->top;
    } else {
        double left = stack->below[--stack->depth];
        if (pools) {
            division->dividend = left;
            division->divisor = stack->top;
            division->is_reached = TRUE;
        }
        stack->top = pools && division->imposed ? *division->imposed
                                                : pmon_step_combine(kind, left, stack->top);
    }
}

/* Applies the formula of the part @first to the events of those up to before @end. */
static PmonCell run_steps(const Evaluation *evaluation, guint first, guint end, Division *division)
{
    const PmonPart *part = &evaluation->binding->parts[first];
    const PmonMeasure *measure = part->measure;
    double *events = g_newa(double, measure->events->len + 1), counted = 1;
    guint *next_inputs = g_newa0(guint, end);
    for (guint i = 0; i < measure->events->len; i++) {
        PmonCell cell = sum_event(evaluation, first, end, i, next_inputs);
        if (isnan(cell.value))
            return cell;
        events[i] = cell.value;
        counted = MIN(counted, cell.counted);
    }
    Stack stack;
    stack.top = stack.depth = 0;
    stack.gap = PMON_REASON_ZERO_DIVISOR;
    for (guint i = 0; i < measure->steps->len; i++) {
        const PmonStep *step = &g_array_index(measure->steps, PmonStep, i);
        if (pmon_step_arity(step->kind)) {
            run_operator(&stack, step->kind, division, i == part->pooling.division);
        } else {
            stack.below[stack.depth++] = stack.top;
            stack.top = step->kind == PMON_STEP_NUMBER ? step->number : events[step->event];
        }
        if (isinf(stack.top)) {
            stack.top = NAN;
            stack.gap = PMON_REASON_OVERFLOW;
        }
    }
    return isnan(stack.top) ? pmon_cell_gap(stack.gap) : present(stack.top, counted);
}

static double result_for(const Evaluation *evaluation, guint first, guint end, double quotient)
{
    return run_steps(evaluation, first, end, &(Division){.imposed = &quotient}).value;
}

/* Sets @divisor for a ratio. */
static PmonCell apply_formula(const Evaluation *evaluation, guint first, guint end, double *divisor)
{
    Division division = {0};
    PmonCell cell = run_steps(evaluation, first, end, &division);
    if (!division.is_reached)
        return cell;
    *divisor = division.divisor;
    cell.weight = isnan(cell.value) ? 0 : division.divisor;
    if (division.divisor == 0 ? division.dividend == 0 : !division.was_held)
        return cell;
    /* The result is a straight line in the quotient, which two points give. */
    double base = result_for(evaluation, first, end, 0),
           slope = result_for(evaluation, first, end, 1) - base;
    double excess = slope * division.dividend +
                    (division.divisor == 0 ? 0 : (base - cell.value) * division.divisor);
    cell.excess = isfinite(excess) ? excess : 0;
    return cell;
}

/* Counts add up. Ratios weigh as much as their divisors, which gives the ratio of the totals. */
static PmonCell pool_results(const Evaluation *evaluation, guint first)
{
    const PmonBinding *binding = evaluation->binding;
    gboolean is_ratio = binding->parts[first].pooling.kind == PMON_POOL_BY_DIVISOR;
    PmonCell sum = present(0, 1);
    double weights = 0;
    for (guint i = first; i < binding->n_parts; i++) {
        if (!contributes(evaluation, i))
            continue;
        double weight = 1;
        PmonCell cell = apply_formula(evaluation, i, i + 1, &weight);
        if (weight == 0)
            continue;
        if (isnan(cell.value))
            return cell;
        sum.value += cell.value * weight;
        sum.excess += cell.excess;
        sum.counted = MIN(sum.counted, cell.counted);
        weights += weight;
    }
    if (!is_ratio)
        return sum;
    sum.value /= weights;
    sum.weight = weights;
    return weights ? sum : pmon_cell_gap(PMON_REASON_ZERO_DIVISOR);
}

static PmonCell evaluate_parts(const Evaluation *evaluation)
{
    guint first = 0, n_parts = evaluation->binding->n_parts;
    while (first < n_parts - 1 && !contributes(evaluation, first))
        first++;
    return evaluation->binding->parts_differ
               ? pool_results(evaluation, first)
               : apply_formula(evaluation, first, n_parts, &(double){0});
}

/* The share of the time in which all of the part's own counters ran. */
static PmonCell time_counted(const Evaluation *evaluation, const PmonPart *part)
{
    PmonCell least = present(0, 1);
    for (guint i = 0; i < part->inputs->len && !isnan(least.value); i++) {
        const PmonInput *input = pmon_part_input(part, i);
        PmonCell cell =
            input->is_common ? least : evaluation->func(input->counter, evaluation->data);
        least = cell.counted >= least.counted ? least : cell;
    }
    return least;
}

static gboolean is_unseen(const PmonPart *part)
{
    return part->witness ? !part->witness->stream : part->verdict.reason != NULL;
}

static PmonCell time_on_type(const Evaluation *evaluation, const PmonPart *part)
{
    if (is_unseen(part))
        return present(0, 0);
    return part->witness ? evaluation->func(part->witness, evaluation->data)
                         : time_counted(evaluation, part);
}

/* A short visit to a type may fall between a group's turns. The other types then stand in. Returns
 * the time on the types that had one. */
static double leave_out_missed_turns(const Evaluation *evaluation, double *presence)
{
    double rest = 0;
    for (guint i = 0; i < evaluation->binding->n_parts; i++) {
        const PmonPart *part = &evaluation->binding->parts[i];
        if (part->verdict.reason)
            continue;
        if (time_counted(evaluation, part).counted <= 0)
            presence[i] = 0;
        rest += presence[i];
    }
    return rest;
}

/* Such an input covers all of the time, and so does not go with those that cover a part of it. */
static gboolean has_common_input(const PmonBinding *binding)
{
    for (const PmonPart *part = binding->parts; part < binding->parts + binding->n_parts; part++) {
        for (guint i = 0; i < part->inputs->len; i++) {
            if (pmon_part_input(part, i)->is_common)
                return TRUE;
        }
    }
    return FALSE;
}

/* A program is on one type of core at a time, so the types' times add up to all of its own. */
static PmonCell evaluate_for_hybrid(Evaluation *evaluation, double seconds)
{
    const PmonBinding *binding = evaluation->binding;
    double *presence = g_newa(double, binding->n_parts), seen = 0, covered = 0, longest = 0;
    const PmonPart *elsewhere = NULL, *unseen = NULL;
    for (guint i = 0; i < binding->n_parts; i++) {
        const PmonPart *part = &binding->parts[i];
        PmonCell time = time_on_type(evaluation, part);
        if (isnan(time.value))
            return time;
        seen += presence[i] = time.counted;
        longest = MAX(longest, presence[i]);
        covered += part->verdict.reason ? 0 : presence[i];
        if (part->verdict.reason && presence[i] > 0 && (!elsewhere || elsewhere->is_left_out))
            elsewhere = part;
        unseen = part->verdict.reason && is_unseen(part) ? part : unseen;
    }
    if (seen < ALWAYS_COUNTED - (seen > longest ? READING_SKEW_S / seconds : 0))
        return unseen ? pmon_cell_absent(unseen->absence) : counters_were_taken(evaluation->plan);
    /* Only a column that says so may leave a type out. A program that slept is on every type. */
    gboolean is_whole = !elsewhere || covered >= 1;
    if (!is_whole && (covered <= 0 || !elsewhere->is_left_out || has_common_input(binding)))
        return pmon_cell_absent(elsewhere->absence);
    if (evaluation->plan->share) {
        evaluation->with_turns = leave_out_missed_turns(evaluation, presence) / covered;
        if (!(evaluation->with_turns > 0))
            return pmon_cell_gap(PMON_REASON_NO_TURN);
    }
    evaluation->presence = presence;
    PmonCell cell = evaluate_parts(evaluation);
    cell.counted *= is_whole ? 1 : covered / seen;
    return cell;
}

PmonCell pmon_binding_evaluate(const PmonPlan *plan, const PmonBinding *binding, double seconds,
                               PmonCounterFunc func, gconstpointer data)
{
    if (binding->verdict.reason)
        return pmon_cell_absent(binding->verdict);
    Evaluation evaluation = {.plan = plan, .binding = binding, .func = func, .data = data};
    return pmon_parts_alternate(plan, binding) ? evaluate_for_hybrid(&evaluation, seconds)
                                               : evaluate_parts(&evaluation);
}

static guint64 between(guint64 from, guint64 to, double fraction)
{
    return to < from ? to : from + (guint64)((to - from) * fraction + 0.5);
}

void pmon_reading_interpolate(const PmonStream *stream, PmonReading *part, const PmonReading *from,
                              const PmonReading *to, gint64 time_ns)
{
    memcpy(part, to, pmon_source_reading_size(stream->source));
    double fraction = (double)(time_ns - from->time_ns) / (to->time_ns - from->time_ns);
    /* Across a loss there is nothing to share out. */
    if (from->epoch != to->epoch)
        return;
    part->time_ns = time_ns;
    part->enabled_ns = between(from->enabled_ns, to->enabled_ns, fraction);
    part->running_ns = between(from->running_ns, to->running_ns, fraction);
    for (guint i = 0; i < stream->counters->len; i++) {
        const PmonCounter *counter = stream->counters->pdata[i];
        guint slot = counter->slot;
        if (counter->event->is_level)
            continue;
        if (!pmon_source_is_polled(stream->source))
            part->words[slot] = between(from->words[slot], to->words[slot], fraction);
        else if (pmon_polled_slot(to, slot)->epoch &&
                 pmon_polled_slot(from, slot)->epoch == pmon_polled_slot(to, slot)->epoch)
            pmon_polled_slot(part, slot)->value = between(
                pmon_polled_slot(from, slot)->value, pmon_polled_slot(to, slot)->value, fraction);
    }
}
