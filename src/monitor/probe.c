#include "monitor/probe.h"

#include "catalog/presets.h"
#include "host/perf.h"
#include "monitor/plan.h"
#include "source/perf_group.h"

#define MAX_COUNTERS 64

struct PmonProber {
    PmonCatalog *catalog;
    PmonTarget target;
    GHashTable *verdicts;
};

/* What can be counted on our own thread can be counted on any program of the user's. */
static PmonTarget stand_in(const PmonTarget *target)
{
    return target->kind == PMON_TARGET_CPUS ? *target : (PmonTarget){PMON_TARGET_THREAD};
}

PmonProber *pmon_prober_new(PmonCatalog *catalog, const PmonTarget *target)
{
    PmonProber *prober = g_new(PmonProber, 1);
    *prober = (PmonProber){catalog, stand_in(target),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    prober->target.cpus = pmon_cpus_new();
    if (target->kind == PMON_TARGET_CPUS)
        pmon_cpus_add(prober->target.cpus, pmon_cpus_at(target->cpus, 0));
    return prober;
}

void pmon_prober_free(PmonProber *prober)
{
    g_array_unref(prober->target.cpus);
    g_hash_table_unref(prober->verdicts);
    g_free(prober);
}

PmonVerdict pmon_prober_spec(PmonProber *prober, const char *spec)
{
    const PmonVerdict *known = g_hash_table_lookup(prober->verdicts, spec);
    if (known)
        return *known;
    const char *specs[] = {spec, NULL};
    g_autoptr(PmonPlan) plan =
        pmon_plan_new(prober->catalog, &(PmonRequest){specs, prober->target, .share = TRUE});
    pmon_plan_allocate(plan, 1);
    PmonVerdict verdict = pmon_plan_verdict(plan, 0);
    g_hash_table_insert(prober->verdicts, g_strdup(spec), g_memdup2(&verdict, sizeof verdict));
    return verdict;
}

PmonVerdict pmon_prober_entry(PmonProber *prober, const PmonEntry *entry)
{
    if (entry->verdict.status != PMON_STATUS_OK)
        return entry->verdict;
    g_autofree char *masked =
        entry->masks && !entry->probe
            ? g_strconcat(entry->spec, ":", g_array_index(entry->masks, PmonChoice, 0).name, NULL)
            : NULL;
    return pmon_prober_spec(prober, entry->probe ? entry->probe : masked ? masked : entry->spec);
}

GStrv pmon_prober_pick_four(PmonProber *prober, char *const *specs)
{
    g_auto(GStrv) picked = g_new0(char *, PMON_GRAPHS + 1);
    guint count = 0;
    for (; *specs && count < PMON_GRAPHS; specs++) {
        PmonVerdict verdict = pmon_prober_spec(prober, *specs);
        if (verdict.status == PMON_STATUS_OK || verdict.unlockable)
            picked[count++] = g_strdup(*specs);
    }
    return count == PMON_GRAPHS ? g_steal_pointer(&picked) : NULL;
}

GStrv pmon_probe_first_run(PmonCatalog *catalog, const PmonTarget *target, PmonVerdict *hardware)
{
    g_auto(GStrv) preferred = pmon_first_run_specs(target->kind != PMON_TARGET_CPUS);
    g_autoptr(PmonPlan) plan =
        pmon_plan_new(catalog, &(PmonRequest){(const char **)preferred, stand_in(target)});
    pmon_plan_allocate(plan, PMON_GRAPHS);
    if (hardware)
        *hardware = pmon_plan_verdict(plan, 0);
    GStrv picked = g_new0(char *, PMON_GRAPHS + 1);
    guint count = 0;
    /* If too few count, those that unlocking would start come next, and then any. */
    for (guint pass = 0; pass < 3; pass++) {
        for (guint i = 0; i < plan->n_columns && count < PMON_GRAPHS; i++) {
            PmonVerdict verdict = pmon_plan_verdict(plan, i);
            if (pass == (verdict.status == PMON_STATUS_OK ? 0 : verdict.unlockable ? 1 : 2))
                picked[count++] = g_strdup(preferred[i]);
        }
    }
    return picked;
}

int pmon_probe_free_counters(PmonCatalog *catalog, int cpu, PmonVerdict *refusal)
{
    /* No x86 fixed counter takes the first; the second is for PMUs that lack it. */
    static const char *const general_events[] = {"branch-misses", "instructions"};
    const PmonMachine *machine = pmon_catalog_machine(catalog);
    for (guint i = 0; i < G_N_ELEMENTS(general_events); i++) {
        g_autoptr(PmonMeasure) measure = pmon_catalog_resolve(
            catalog, pmon_machine_core_of(machine, cpu)->type, general_events[i]);
        if (measure->events->len != 1 || !((PmonEvent *)measure->events->pdata[0])->codes->len)
            continue;
        const PmonCode *code = pmon_event_code(measure->events->pdata[0], 0);
        g_autoptr(PmonPerfGroup) probe = pmon_perf_group_new(machine->host, cpu, FALSE);
        int slot = pmon_perf_group_add(probe, code), count = 0;
        if (slot < 0) {
            *refusal = pmon_perf_explain(machine, code, -1, cpu, -slot);
            continue;
        }
        while (slot >= 0 && count < MAX_COUNTERS && pmon_perf_group_runs(probe)) {
            count++;
            slot = pmon_perf_group_add(probe, code);
        }
        *refusal = PMON_VERDICT_OK;
        return count;
    }
    return -1;
}
