#include "feed/local_offer.h"

#include <sched.h>

#include "feed/offer_kind.h"

typedef struct {
    PmonOffer offer;
    PmonCatalog *catalog;
    PmonTarget target;
    const PmonCoreType *type; /* whose events are listed: that of the first CPU */
    PmonProber *prober;
} Local;

static void offer_free(PmonOffer *offer)
{
    Local *local = (Local *)offer;
    pmon_target_clear(&local->target);
    pmon_prober_free(local->prober);
    g_free(local);
}

static GPtrArray *list(PmonOffer *offer, gboolean featured_only)
{
    Local *local = (Local *)offer;
    return pmon_catalog_list(local->catalog, local->type, featured_only);
}

static GPtrArray *list_qualified(PmonOffer *offer, const char *pattern)
{
    Local *local = (Local *)offer;
    return pmon_catalog_list_qualified(local->catalog, local->type, pattern);
}

static PmonVerdict check(PmonOffer *offer, const char *spec)
{
    return pmon_prober_spec(((Local *)offer)->prober, spec);
}

static PmonVerdict check_entry(PmonOffer *offer, const PmonEntry *entry)
{
    return pmon_prober_entry(((Local *)offer)->prober, entry);
}

static void describe(PmonOffer *offer, const char *spec, PmonColumn *column)
{
    Local *local = (Local *)offer;
    g_autoptr(PmonMeasure) measure = pmon_catalog_resolve(local->catalog, local->type, spec);
    pmon_column_copy(column, &measure->column);
    column->verdict =
        measure->verdict.status == PMON_STATUS_OK ? check(offer, spec) : measure->verdict;
    if (measure->verdict.status != PMON_STATUS_INVALID)
        column->codes = pmon_measure_format_codes(measure);
}

static GPtrArray *presets(PmonOffer *offer)
{
    Local *local = (Local *)offer;
    GPtrArray *all = pmon_presets_load(local->catalog);
    for (guint i = all->len; i-- > 0;) {
        const PmonPreset *preset = all->pdata[i];
        PmonVerdict verdict =
            preset->is_users ? PMON_VERDICT_OK : pmon_prober_preset(local->prober, preset);
        if (verdict.status != PMON_STATUS_OK && !verdict.unlockable)
            g_ptr_array_remove_index(all, i);
    }
    return all;
}

static gboolean may_run_on(const PmonTarget *target, int cpu)
{
    cpu_set_t allowed;
    if (target->kind == PMON_TARGET_CPUS)
        return pmon_cpus_has(target->cpus, cpu);
    return sched_getaffinity(target->pid, sizeof allowed, &allowed) || CPU_ISSET(cpu, &allowed);
}

/* A vendor's formulas are for one type of core, and cannot be pooled with another's. */
static PmonTree *tree(PmonOffer *offer)
{
    Local *local = (Local *)offer;
    const PmonCpus *online = pmon_catalog_machine(local->catalog)->online;
    gboolean is_one_type = TRUE;
    for (guint i = 0; i < online->len; i++) {
        int cpu = pmon_cpus_at(online, i);
        is_one_type &= pmon_cpus_has(local->type->cpus, cpu) || !may_run_on(&local->target, cpu);
    }
    return pmon_catalog_tree(local->catalog, local->type, is_one_type);
}

static PmonPresetFit fit_preset(PmonOffer *offer, const PmonPreset *preset, gboolean share)
{
    Local *local = (Local *)offer;
    return pmon_probe_preset(local->catalog, &local->target, preset,
                             share ? PMON_FIT_SHARED : PMON_FIT_PINNED);
}

static GStrv first_run(PmonOffer *offer, PmonVerdict *hardware)
{
    Local *local = (Local *)offer;
    return pmon_probe_first_run(local->catalog, &local->target, hardware);
}

PmonOffer *pmon_local_offer_new(PmonCatalog *catalog, const PmonTarget *target)
{
    static const PmonOfferOps ops = {
        .free = offer_free,
        .list = list,
        .list_qualified = list_qualified,
        .check = check,
        .check_entry = check_entry,
        .describe = describe,
        .presets = presets,
        .tree = tree,
        .fit_preset = fit_preset,
        .first_run = first_run,
    };
    const PmonMachine *machine = pmon_catalog_machine(catalog);
    Local *local = g_new(Local, 1);
    *local = (Local){
        .offer = {&ops},
        .catalog = catalog,
        .target = pmon_target_copy(target),
        .type = target->kind == PMON_TARGET_CPUS
                    ? pmon_machine_core_of(machine, pmon_cpus_at(target->cpus, 0))->type
                    : machine->types->pdata[0],
        .prober = pmon_prober_new(catalog, target),
    };
    return &local->offer;
}
