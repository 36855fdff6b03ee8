#include "profile/sampled_event.h"

static const PmonCode *only_code(const PmonMeasure *measure)
{
    const PmonEvent *event = measure->verdict.status == PMON_STATUS_OK && measure->events->len == 1
                                 ? measure->events->pdata[0]
                                 : NULL;
    const PmonCode *code = event && event->codes->len == 1 ? pmon_event_code(event, 0) : NULL;
    return code && code->pmu_class != PMON_PMU_OTHER && !code->needs_slots ? code : NULL;
}

static gboolean is_watched(const PmonTarget *target, const PmonCoreType *type)
{
    for (guint i = 0; target->kind == PMON_TARGET_CPUS && i < target->cpus->len; i++) {
        if (pmon_cpus_has(type->cpus, pmon_cpus_at(target->cpus, i)))
            return TRUE;
    }
    return target->kind != PMON_TARGET_CPUS;
}

/* What is sampled for @spec on one type of core. */
static PmonMeasure *resolve_sampled(PmonCatalog *catalog, const PmonCoreType *type,
                                    const char *spec)
{
    g_autoptr(PmonMeasure) measure = pmon_catalog_resolve(catalog, type, spec);
    /* A node's samples are to end at the line of code. */
    guint precise = measure->is_node ? PMON_MOST_PRECISE : measure->precise;
    PmonMeasure *sampled = measure->verdict.status == PMON_STATUS_OK && measure->sample_spec
                               ? pmon_catalog_resolve(catalog, type, measure->sample_spec)
                               : g_steal_pointer(&measure);
    if (only_code(sampled)) {
        PmonCode *code = pmon_event_code(sampled->events->pdata[0], 0);
        code->precise = MAX(precise, sampled->precise);
        code->period = sampled->period;
    }
    return sampled;
}

PmonSampledEvent *pmon_sampled_event_new(PmonCatalog *catalog, const PmonTarget *target,
                                         const char *spec)
{
    const GPtrArray *types = pmon_catalog_machine(catalog)->types;
    PmonSampledEvent *event = g_new(PmonSampledEvent, 1);
    *event = (PmonSampledEvent){
        .codes = g_new0(const PmonCode *, types->len),
        .measures = g_ptr_array_new_with_free_func((GDestroyNotify)pmon_measure_free),
    };
    for (guint i = 0; i < types->len && event->verdict.status == PMON_STATUS_OK; i++) {
        if (!is_watched(target, types->pdata[i]))
            continue;
        PmonMeasure *measure = resolve_sampled(catalog, types->pdata[i], spec);
        g_ptr_array_add(event->measures, measure);
        event->name = event->name ? event->name : g_strdup(measure->column.name);
        event->codes[i] = only_code(measure);
        if (measure->verdict.status != PMON_STATUS_OK)
            event->verdict = measure->verdict;
        else if (!event->codes[i])
            event->verdict = pmon_verdict(PMON_REASON_SAMPLE_NO_SINGLE_EVENT, measure->column.name);
    }
    return event;
}

void pmon_sampled_event_free(PmonSampledEvent *event)
{
    g_free(event->name);
    g_free(event->codes);
    g_ptr_array_unref(event->measures);
    g_free(event);
}
