#include "profile/subject.h"

#include <glib/gi18n-lib.h>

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
    if (measure->verdict.status != PMON_STATUS_OK || !measure->sample_spec)
        return g_steal_pointer(&measure);
    return pmon_catalog_resolve(catalog, type, measure->sample_spec);
}

char *pmon_sampled_spec(PmonCatalog *catalog, const PmonTarget *target, const char *spec,
                        PmonVerdict *refusal)
{
    const GPtrArray *types = pmon_catalog_machine(catalog)->types;
    g_autofree char *name = NULL;
    for (guint i = 0; i < types->len; i++) {
        if (!is_watched(target, types->pdata[i]))
            continue;
        g_autoptr(PmonMeasure) measure = resolve_sampled(catalog, types->pdata[i], spec);
        if (!only_code(measure)) {
            *refusal = measure->verdict.status != PMON_STATUS_OK
                           ? measure->verdict
                           : pmon_verdict(PMON_REASON_SAMPLE_NO_SINGLE_EVENT, measure->column.name);
            return NULL;
        }
        name = name ? name : g_strdup(measure->column.name);
    }
    return g_steal_pointer(&name);
}

PmonProfiler *pmon_profiler_for_spec(PmonCatalog *catalog, const PmonTarget *target,
                                     const char *spec, PmonVerdict *refusal)
{
    const PmonMachine *machine = pmon_catalog_machine(catalog);
    g_autoptr(GPtrArray) measures =
        g_ptr_array_new_with_free_func((GDestroyNotify)pmon_measure_free);
    g_autofree const PmonCode **codes = g_new0(const PmonCode *, machine->types->len);
    const PmonCode *any = NULL;
    for (guint i = 0; spec && i < machine->types->len; i++) {
        g_ptr_array_add(measures, resolve_sampled(catalog, machine->types->pdata[i], spec));
        codes[i] = only_code(measures->pdata[i]);
        any = any ? any : codes[i];
    }
    /* A type that lacks the event is not watched, but its entry must be filled. */
    for (guint i = 0; i < machine->types->len; i++)
        codes[i] = codes[i] ? codes[i] : any;
    return pmon_profiler_new(machine, target, any ? codes : NULL, refusal);
}

char *pmon_ranking_heading(const PmonRanking *ranking, const char *event)
{
    return g_strdup_printf(ranking->user_only
                               ? _("Ranked by %s, in user mode only. Samples: %lu, lost: %lu.")
                               : _("Ranked by %s. Samples: %lu, lost: %lu."),
                           ranking->by_cpu_time ? _("CPU time") : event, (gulong)ranking->samples,
                           (gulong)ranking->lost);
}
