#include "monitor/planner.h"

#include "catalog/models.h"
#include "monitor/binding.h"

static void find_entities(PmonPlan *plan)
{
    for (guint i = 0; i < plan->points->len; i++) {
        PmonAttachPoint point = pmon_plan_point(plan, i);
        gboolean has_cpu = pmon_attach_has_cpu(point);
        if (point.entity == plan->entity_cpus->len)
            g_ptr_array_add(plan->entity_cpus,
                            has_cpu ? pmon_cpus_new() : g_array_copy(plan->machine->online));
        if (has_cpu)
            pmon_cpus_add(plan->entity_cpus->pdata[point.entity], point.cpu);
    }
    plan->n_entities = plan->entity_cpus->len;
}

/* Whether each entity has all the threads of its cores, whatever runs there. */
static gboolean counts_whole_cores(const PmonPlan *plan)
{
    if (pmon_plan_follows_program(plan) || plan->target.cgroup || plan->split == PMON_SPLIT_PER_CPU)
        return FALSE;
    const PmonCpus *cpus = plan->target.cpus;
    for (guint i = 0; i < cpus->len; i++) {
        const PmonCpus *siblings = pmon_machine_core_of(plan->machine, pmon_cpus_at(cpus, i))->cpus;
        for (guint s = 0; s < siblings->len; s++) {
            if (!pmon_cpus_has(cpus, pmon_cpus_at(siblings, s)))
                return FALSE;
        }
    }
    return TRUE;
}

static void resolve_column(PmonPlan *plan, PmonCatalog *catalog, guint column, const char *spec)
{
    for (guint i = 0; i < plan->target.cpus->len; i++) {
        const PmonCoreType *type =
            pmon_machine_core_of(plan->machine, pmon_cpus_at(plan->target.cpus, i))->type;
        gpointer *measure =
            &plan->measures->pdata[column * plan->machine->types->len + type->index];
        if (!*measure)
            *measure = counts_whole_cores(plan)
                           ? pmon_catalog_resolve(catalog, type, spec)
                           : pmon_catalog_resolve_for_part_of_core(catalog, type, spec);
    }
    for (guint entity = 0; entity < plan->n_entities; entity++)
        pmon_binding_init(plan, entity, column);
    const PmonMeasure *measure = pmon_plan_measure(plan, column);
    pmon_column_copy(&plan->columns[column], &measure->column);
    plan->columns[column].takes_turns = plan->was_asked_to_share;
    plan->columns[column].of_cgroup = plan->target.cgroup != NULL;
    gboolean is_part_of_machine = pmon_plan_follows_program(plan) || plan->target.cgroup;
    for (guint i = 0; is_part_of_machine && i < measure->events->len; i++) {
        const PmonEvent *event = measure->events->pdata[i];
        plan->columns[column].not_own |=
            !pmon_event_follows_programs(event) && event->source != PMON_SOURCE_PUBLISHED &&
            event->source != PMON_SOURCE_CLOCK && event->source != PMON_SOURCE_PROCESS &&
            !event->needs_whole_cpus && !pmon_event_is_cgroups_own(event);
    }
}

/* The event with a counter of its own, which the watchdog does not want on Intel. */
static void resolve_witnesses(PmonPlan *plan, PmonCatalog *catalog)
{
    for (guint i = 0; i < plan->machine->types->len; i++) {
        const PmonCoreType *type = plan->machine->types->pdata[i];
        g_ptr_array_add(plan->witnesses,
                        pmon_catalog_resolve_kernel_event(
                            catalog, type, pmon_model_is_intel(type) ? "instructions" : "cycles"));
    }
}

static void measure_free(gpointer measure)
{
    if (measure)
        pmon_measure_free(measure);
}

static void counter_free(gpointer counter)
{
    g_free(((PmonCounter *)counter)->group_key);
    g_free(counter);
}

static void stream_free(gpointer data)
{
    PmonStream *stream = data;
    stream->source->ops->free(stream->source);
    g_ptr_array_unref(stream->counters);
    g_free(stream);
}

PmonPlan *pmon_plan_new(PmonCatalog *catalog, const PmonRequest *request)
{
    PmonPlan *plan = g_new(PmonPlan, 1);
    *plan = (PmonPlan){
        .machine = pmon_catalog_machine(catalog),
        .target = pmon_target_copy(&request->target),
        .was_asked_to_share = request->share,
        .share = request->share && pmon_machine_can_share_counters(pmon_catalog_machine(catalog)),
        .lends_counters = request->lends_counters,
        .interval_ms = request->interval_ms,
        .n_columns = g_strv_length((char **)request->specs),
        .entity_cpus = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .measures = g_ptr_array_new_with_free_func(measure_free),
        .witnesses = g_ptr_array_new_with_free_func(measure_free),
        .counters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, counter_free),
        .streams = g_ptr_array_new_with_free_func(stream_free),
    };
    gboolean follows_program = pmon_plan_follows_program(plan);
    g_clear_pointer(&plan->target.cpus, g_array_unref);
    plan->target.cpus =
        g_array_copy(follows_program ? plan->machine->online : request->target.cpus);
    plan->split = follows_program ? PMON_SPLIT_NONE : request->split;
    plan->points = pmon_target_attach_points(&plan->target, plan->machine, plan->split);
    if (follows_program && plan->machine->types->len > 1)
        resolve_witnesses(plan, catalog);
    find_entities(plan);
    plan->columns = g_new0(PmonColumn, plan->n_columns);
    plan->bindings = g_new0(PmonBinding, plan->n_entities * plan->n_columns);
    g_ptr_array_set_size(plan->measures, plan->n_columns * plan->machine->types->len);
    for (guint column = 0; column < plan->n_columns; column++)
        resolve_column(plan, catalog, column, request->specs[column]);
    return plan;
}

void pmon_plan_free(PmonPlan *plan)
{
    g_clear_pointer(&plan->exec_watch, pmon_exec_watch_free);
    g_ptr_array_unref(plan->streams);
    g_hash_table_unref(plan->counters);
    for (guint i = 0; i < plan->n_entities * plan->n_columns; i++)
        pmon_binding_clear(&plan->bindings[i]);
    for (guint i = 0; i < plan->n_columns; i++)
        pmon_column_clear(&plan->columns[i]);
    g_ptr_array_unref(plan->measures);
    g_ptr_array_unref(plan->witnesses);
    g_ptr_array_unref(plan->entity_cpus);
    g_array_unref(plan->points);
    pmon_target_clear(&plan->target);
    g_free(plan->bindings);
    g_free(plan->columns);
    g_free(plan);
}
