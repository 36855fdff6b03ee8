#include "monitor/arithmetic.h"

#include <glib/gi18n-lib.h>

/* A program's counters pause for a moment as it moves between CPUs. */
#define ALWAYS_COUNTED 0.995

static PmonCell present(double value, double counted)
{
    return (PmonCell){.value = value, .counted = counted};
}

static PmonCell polled_between(const PmonCounter *counter, const PmonReading *from,
                               const PmonReading *to, double seconds)
{
    const PmonSource *source = counter->stream->source;
    const PmonPolledSlot *before = pmon_polled_slot(from, counter->slot),
                         *after = pmon_polled_slot(to, counter->slot);
    if (source->ops->between)
        return source->ops->between(source, counter->slot, before, after, seconds);
    if (!after->epoch)
        return pmon_cell_absent(source->ops->explain(source, counter->slot));
    if (counter->event->is_level)
        return present((double)(gint64)after->value, 1);
    if (before->epoch != after->epoch || after->value < before->value)
        return pmon_cell_gap(_("The counter was reset."));
    return present((after->value - before->value) / seconds, 1);
}

PmonCell pmon_counter_between(const PmonCounter *counter, const PmonReading *from,
                              const PmonReading *to, double seconds)
{
    if (pmon_source_is_polled(counter->stream->source))
        return polled_between(counter, from, to, seconds);
    PmonReadingState state = MAX(from->state, to->state);
    if (state == PMON_READING_OFFLINE)
        return pmon_cell_absent(
            (PmonVerdict){PMON_STATUS_OFFLINE, .reason = _("The CPU went offline.")});
    if (state == PMON_READING_EVICTED)
        return pmon_cell_absent(
            (PmonVerdict){PMON_STATUS_NO_COUNTER,
                          .reason = _("No counter is free: another program holds them.")});
    guint64 before = from->words[counter->slot], after = to->words[counter->slot];
    if (counter->event->is_level)
        return present(after, 1);
    if (from->epoch != to->epoch || after < before)
        return pmon_cell_gap(_("The kernel stopped counting for a moment."));
    double enabled = to->enabled_ns - from->enabled_ns, running = to->running_ns - from->running_ns;
    gboolean may_pause = counter->stream->is_unpinned && enabled > 0;
    return present((after - before) / seconds, may_pause ? MIN(running / enabled, 1) : 1);
}

/* Makes up for the time that was not counted, where the user allows estimates. */
static PmonCell scale(const PmonPlan *plan, PmonCell cell)
{
    if (cell.counted >= ALWAYS_COUNTED && !plan->share)
        return present(cell.value, 1);
    if (!plan->share)
        return pmon_cell_absent((PmonVerdict){
            PMON_STATUS_NO_COUNTER, .reason = _("Another program held the counters for part of the "
                                                "time. Share counters for an estimate.")});
    if (cell.counted <= 0)
        return pmon_cell_gap(_("Its turn on the shared counters did not come in this interval."));
    return present(cell.value / MIN(cell.counted, 1), MIN(cell.counted, 1));
}

/* Adds up the inputs of one event, which start at @next. */
static PmonCell sum_event(const PmonPlan *plan, const PmonBinding *binding, guint *next,
                          PmonCounterFunc func, gconstpointer data)
{
    const PmonInput *first = pmon_binding_input(binding, *next);
    /* A program's counters on the core types take turns, so their times add up as well. */
    gboolean take_turns = first->counter->cpu < 0;
    PmonCell sum = present(0, take_turns ? 0 : 1);
    for (;
         *next < binding->inputs->len && pmon_binding_input(binding, *next)->event == first->event;
         ++*next) {
        const PmonInput *input = pmon_binding_input(binding, *next);
        PmonCell cell = func(input->counter, data);
        if (!take_turns && !isnan(cell.value))
            cell = scale(plan, cell);
        if (isnan(cell.value))
            return cell;
        sum.value += cell.value * input->weight;
        sum.counted = take_turns ? sum.counted + cell.counted : MIN(sum.counted, cell.counted);
    }
    return take_turns ? scale(plan, sum) : sum;
}

static double combine(PmonStepKind kind, double left, double right)
{
    switch (kind) {
    case PMON_STEP_ADD:
        return left + right;
    case PMON_STEP_SUBTRACT:
        return left - right;
    case PMON_STEP_MULTIPLY:
        return left * right;
    default:
        return right == 0 ? NAN : left / right;
    }
}

PmonCell pmon_binding_evaluate(const PmonPlan *plan, const PmonBinding *binding,
                               PmonCounterFunc func, gconstpointer data)
{
    if (binding->verdict.reason)
        return pmon_cell_absent(binding->verdict);
    /* The top of the stack stays in a variable. Steps use the events in their order, each once. */
    double below[PMON_MAX_STEPS + 1], top = 0, counted = 1;
    guint depth = 0, next_input = 0;
    const GArray *steps = binding->measure->steps;
    for (const PmonStep *step = (PmonStep *)steps->data;
         step < (PmonStep *)steps->data + steps->len; step++) {
        if (step->kind == PMON_STEP_NUMBER || step->kind == PMON_STEP_EVENT) {
            PmonCell cell = step->kind == PMON_STEP_NUMBER
                                ? present(step->number, 1)
                                : sum_event(plan, binding, &next_input, func, data);
            if (isnan(cell.value))
                return cell;
            below[depth++] = top;
            top = cell.value;
            counted = MIN(counted, cell.counted);
        } else if (step->kind == PMON_STEP_NEGATE) {
            top = -top;
        } else if (step->kind == PMON_STEP_CLAMP_PERCENT) {
            top = CLAMP(top, 0, 100);
        } else if (depth) {
            top = combine(step->kind, below[--depth], top);
        }
        if (!isfinite(top))
            return pmon_cell_gap(isnan(top) ? _("Nothing to divide by in this interval.")
                                            : _("The result is too large for a number."));
    }
    return present(top, counted);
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
        else if (pmon_polled_slot(from, slot)->epoch == pmon_polled_slot(to, slot)->epoch)
            pmon_polled_slot(part, slot)->value = between(
                pmon_polled_slot(from, slot)->value, pmon_polled_slot(to, slot)->value, fraction);
    }
}
