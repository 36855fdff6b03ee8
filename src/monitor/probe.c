#include "monitor/probe.h"

#include <glib/gi18n-lib.h>

#include "host/refusal.h"
#include "monitor/allocate.h"
#include "monitor/planner.h"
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
    plan->evicts_nobody = TRUE;
    pmon_plan_allocate(plan, 1);
    PmonVerdict verdict = pmon_plan_verdict(plan, 0);
    if (!prober->target.cgroup || verdict.status != PMON_STATUS_OFFLINE)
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

PmonVerdict pmon_prober_preset(PmonProber *prober, const PmonPreset *preset)
{
    for (guint i = 0; i < preset->n_own; i++) {
        PmonVerdict verdict = pmon_prober_spec(prober, preset->specs[i]);
        if (verdict.status == PMON_STATUS_OK || verdict.unlockable)
            return verdict;
    }
    return pmon_prober_spec(prober, preset->specs[0]);
}

static PmonPlan *rehearse(PmonCatalog *catalog, const PmonTarget *target, char *const *specs,
                          PmonFitting fitting)
{
    PmonPlan *plan = pmon_plan_new(catalog, &(PmonRequest){(const char **)specs, stand_in(target),
                                                           .share = fitting == PMON_FIT_SHARED});
    plan->wants_every_type = TRUE;
    plan->evicts_nobody = fitting == PMON_FIT_AS_BYSTANDER;
    pmon_plan_allocate(plan, PMON_GRAPHS);
    return plan;
}

/* If too few count, those that unlocking would start come next, and then any. */
static guint rank_of(PmonVerdict verdict)
{
    return verdict.status == PMON_STATUS_OK ? 0 : verdict.unlockable ? 1 : 2;
}

/* With @waits_for_unlock, what is locked is as good as what counts. */
static GStrv pick_four(const PmonPlan *plan, gboolean waits_for_unlock)
{
    GStrv picked = g_new0(char *, PMON_GRAPHS + 1);
    guint count = 0;
    for (guint rank = waits_for_unlock; rank < 3; rank++) {
        for (guint i = 0; i < plan->n_columns && count < PMON_GRAPHS; i++) {
            if (MAX(rank_of(pmon_plan_verdict(plan, i)), (guint)waits_for_unlock) == rank)
                picked[count++] = g_strdup(plan->columns[i].spec);
        }
    }
    return picked;
}

void pmon_preset_fit_clear(PmonPresetFit *fit)
{
    g_strfreev(fit->specs);
    g_free(fit->shortage);
}

static char *describe_shortage(const PmonPlan *plan, guint n_wanted)
{
    g_autoptr(GString) names = g_string_new(NULL);
    const char *reason = NULL;
    for (guint i = 0; i < n_wanted; i++) {
        PmonVerdict verdict = pmon_plan_verdict(plan, i);
        if (verdict.status != PMON_STATUS_NO_COUNTER)
            continue;
        g_string_append_printf(names, "%s%s", reason ? ", " : "", plan->columns[i].spec);
        reason = reason ? reason : pmon_reason_text(verdict.reason);
    }
    /* Translators: a list of events, and a sentence that gives the cause. */
    return reason ? g_strdup_printf(_("Left out: %s. %s"), names->str, reason) : NULL;
}

PmonPresetFit pmon_probe_preset(PmonCatalog *catalog, const PmonTarget *target,
                                const PmonPreset *preset, PmonFitting fitting)
{
    if (preset->is_users)
        return (PmonPresetFit){.specs = g_strdupv(preset->specs)};
    g_autoptr(PmonPlan) plan = rehearse(catalog, target, preset->specs, fitting);
    return (PmonPresetFit){.specs = pick_four(plan, TRUE),
                           .shortage = describe_shortage(plan, MIN(preset->n_own, PMON_GRAPHS))};
}

GStrv pmon_probe_first_run(PmonCatalog *catalog, const PmonTarget *target, PmonVerdict *hardware)
{
    g_auto(GStrv) preferred = pmon_first_run_specs(target);
    g_autoptr(PmonPlan) plan = rehearse(catalog, target, preferred, PMON_FIT_PINNED);
    if (hardware)
        *hardware = pmon_plan_verdict(plan, 0);
    return pick_four(plan, FALSE);
}

int pmon_probe_free_counters(PmonCatalog *catalog, int cpu, PmonVerdict *refusal)
{
    /* No x86 fixed counter takes the first; the second is for PMUs that lack it. */
    static const char *const general_events[] = {"branch-misses", "instructions"};
    const PmonMachine *machine = pmon_catalog_machine(catalog);
    for (guint i = 0; i < G_N_ELEMENTS(general_events); i++) {
        g_autoptr(PmonMeasure) measure = pmon_catalog_resolve_kernel_event(
            catalog, pmon_machine_core_of(machine, cpu)->type, general_events[i]);
        const PmonCode *code = pmon_event_code(measure->events->pdata[0], 0);
        g_autoptr(PmonPerfGroup) probe =
            pmon_perf_group_new(machine->host, PMON_AT_CPU(cpu), FALSE);
        int slot = pmon_perf_group_add(probe, code), count = 0;
        if (slot < 0) {
            *refusal = pmon_perf_explain(machine, code, PMON_AT_CPU(cpu), -slot);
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
