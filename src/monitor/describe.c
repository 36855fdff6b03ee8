#include "monitor/describe.h"

#include "model/printable.h"

static PmonAveraging averaging_of(const PmonMeasure *measure)
{
    if (measure->verdict.status != PMON_STATUS_OK)
        return PMON_AVERAGE_OVER_TIME;
    PmonPooling pooling = pmon_measure_pooling(measure);
    if (pooling.kind == PMON_POOL_BY_ADDING)
        return PMON_AVERAGE_OVER_TIME;
    return pooling.kind == PMON_POOL_BY_DIVISOR && !pooling.is_inexact && !measure->column.is_count
               ? PMON_AVERAGE_BY_WEIGHT
               : PMON_AVERAGE_OF_ROWS;
}

static void describe_column(const PmonPlan *plan, guint index, PmonColumn *column)
{
    const PmonMeasure *measure = pmon_plan_measure(plan, index);
    pmon_column_copy(column, &plan->columns[index]);
    column->averaging = averaging_of(measure);
    column->codes = pmon_measure_format_codes(measure);
    column->verdict = pmon_plan_verdict(plan, index);
    column->left_out = pmon_plan_left_out(plan, index);
    column->unit_may_come =
        measure->events->len == 1 &&
        ((const PmonEvent *)measure->events->pdata[0])->source == PMON_SOURCE_PUBLISHED;
}

static PmonEntity describe_entity(const PmonPlan *plan, PmonCpus *cpus)
{
    int cpu = pmon_cpus_at(cpus, 0), core = pmon_machine_core_of(plan->machine, cpu)->index;
    PmonEntity entity = {.cpus = pmon_plan_follows_program(plan) ? NULL : g_array_ref(cpus)};
    entity.kind = plan->split == PMON_SPLIT_PER_CPU    ? PMON_ENTITY_CPU
                  : plan->split == PMON_SPLIT_PER_CORE ? PMON_ENTITY_CORE
                                                       : PMON_ENTITY_WHOLE;
    entity.id = entity.kind == PMON_ENTITY_CPU ? cpu : entity.kind == PMON_ENTITY_CORE ? core : 0;
    entity.core = entity.kind == PMON_ENTITY_WHOLE ? PMON_NO_CORE : core;
    return entity;
}

PmonSchema *pmon_plan_describe(const PmonPlan *plan)
{
    PmonSchema *schema = pmon_schema_new(plan->n_entities, plan->n_columns);
    for (guint i = 0; i < plan->n_columns; i++)
        describe_column(plan, i, &schema->columns[i]);
    for (guint i = 0; i < plan->n_entities; i++)
        schema->entities[i] = describe_entity(plan, plan->entity_cpus->pdata[i]);
    for (guint i = 0; i < plan->n_entities * plan->n_columns; i++)
        schema->verdicts[i] = plan->bindings[i].verdict;
    schema->processor = g_strdup(plan->machine->name);
    schema->cpus = pmon_plan_follows_program(plan) ? NULL : g_array_ref(plan->target.cpus);
    schema->cgroup = pmon_printable(plan->target.cgroup);
    schema->share = plan->was_asked_to_share;
    schema->has_wall_time = TRUE;
    return schema;
}

gboolean pmon_plan_is_described(const PmonPlan *plan, const PmonSchema *schema)
{
    for (guint i = 0; i < plan->n_entities * plan->n_columns; i++) {
        if (!pmon_verdict_equal(schema->verdicts[i], plan->bindings[i].verdict))
            return FALSE;
    }
    for (guint i = 0; i < plan->n_columns; i++) {
        if (schema->columns[i].user_only != plan->columns[i].user_only ||
            schema->columns[i].may_lack_threads != plan->columns[i].may_lack_threads ||
            schema->columns[i].core_types != plan->columns[i].core_types)
            return FALSE;
    }
    return TRUE;
}
