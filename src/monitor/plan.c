#include "monitor/plan.h"

const PmonMeasure *pmon_plan_measure(const PmonPlan *plan, guint column)
{
    const PmonMeasure *best = NULL;
    for (guint entity = 0; entity < plan->n_entities; entity++) {
        const PmonBinding *binding = pmon_plan_binding(plan, entity, column);
        for (guint i = 0; i < binding->n_parts; i++) {
            const PmonMeasure *measure = binding->parts[i].measure;
            if (!best || measure->verdict.status < best->verdict.status)
                best = measure;
        }
    }
    return best;
}

PmonVerdict pmon_plan_left_out(const PmonPlan *plan, guint column)
{
    const PmonBinding *binding = pmon_plan_binding(plan, 0, column);
    for (guint i = 0; i < binding->n_parts; i++) {
        if (binding->parts[i].is_left_out)
            return binding->parts[i].absence;
    }
    return PMON_VERDICT_OK;
}

gboolean pmon_plan_learn_columns(PmonPlan *plan)
{
    gboolean changed = FALSE;
    for (guint i = 0; i < plan->n_columns; i++) {
        const PmonPart *part = pmon_plan_binding(plan, 0, i)->parts;
        if (plan->columns[i].formula || !part->inputs->len)
            continue;
        const PmonCounter *counter = pmon_part_input(part, 0)->counter;
        PmonSource *source = counter->stream ? counter->stream->source : NULL;
        if (source && source->ops->describe)
            changed |= source->ops->describe(source, counter->slot, &plan->columns[i]);
    }
    return changed;
}

PmonVerdict pmon_plan_verdict(const PmonPlan *plan, guint column)
{
    PmonVerdict verdict = pmon_plan_binding(plan, 0, column)->verdict;
    for (guint entity = 0; entity < plan->n_entities; entity++) {
        PmonVerdict own = pmon_plan_binding(plan, entity, column)->verdict;
        if (!own.reason)
            return own;
        /* A name that one core type lacks is no mistake if another knows it. */
        if (verdict.status == PMON_STATUS_INVALID && own.status != PMON_STATUS_OK)
            verdict = own;
    }
    if (verdict.status == PMON_STATUS_INVALID &&
        pmon_plan_measure(plan, column)->verdict.status != PMON_STATUS_INVALID)
        return pmon_verdict(PMON_REASON_ONLY_OTHER_TYPE);
    return verdict;
}

static gboolean counts_process(const PmonBinding *binding)
{
    for (const PmonPart *part = binding->parts; part < binding->parts + binding->n_parts; part++) {
        for (guint i = 0; i < part->inputs->len; i++) {
            if (pmon_part_input(part, i)->counter->at.kind == PMON_ATTACH_PROCESS)
                return TRUE;
        }
    }
    return FALSE;
}

void pmon_plan_watch_execs(PmonPlan *plan, const PmonTarget *target)
{
    for (guint i = 0; i < plan->n_entities * plan->n_columns && !plan->exec_watch; i++) {
        PmonStatus status = plan->bindings[i].verdict.status;
        gboolean may_count = status == PMON_STATUS_OK || status == PMON_STATUS_NO_COUNTER;
        if (may_count && counts_process(&plan->bindings[i]))
            plan->exec_watch = pmon_exec_watch_new(plan->machine->host, target);
    }
}

PmonCell pmon_plan_unless_escaped(const PmonPlan *plan, const PmonBinding *binding, PmonCell cell,
                                  gint64 from_ns, gint64 to_ns)
{
    if (!plan->exec_watch || binding->verdict.reason)
        return cell;
    PmonVerdict verdict = pmon_exec_watch_verdict(plan->exec_watch, from_ns, to_ns);
    return verdict.reason && counts_process(binding) ? pmon_cell_absent(verdict) : cell;
}
