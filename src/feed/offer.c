#include "feed/offer.h"

struct PmonOffer {
    PmonCatalog *catalog;
    PmonTarget target;
    const PmonCoreType *type; /* whose events are listed: that of the first CPU */
    PmonProber *prober;
};

PmonOffer *pmon_offer_new(PmonCatalog *catalog, const PmonTarget *target)
{
    const PmonMachine *machine = pmon_catalog_machine(catalog);
    gboolean has_cpus = target->kind == PMON_TARGET_CPUS;
    PmonOffer *offer = g_new(PmonOffer, 1);
    *offer = (PmonOffer){
        .catalog = catalog,
        .target = *target,
        .type = has_cpus ? pmon_machine_core_of(machine, pmon_cpus_at(target->cpus, 0))->type
                         : machine->types->pdata[0],
        .prober = pmon_prober_new(catalog, target),
    };
    offer->target.cpus = has_cpus ? g_array_ref(target->cpus) : NULL;
    return offer;
}

void pmon_offer_free(PmonOffer *offer)
{
    g_clear_pointer(&offer->target.cpus, g_array_unref);
    pmon_prober_free(offer->prober);
    g_free(offer);
}

GPtrArray *pmon_offer_list(PmonOffer *offer, gboolean featured_only)
{
    return pmon_catalog_list(offer->catalog, offer->type, featured_only);
}

GPtrArray *pmon_offer_list_qualified(PmonOffer *offer, const char *pattern)
{
    return pmon_catalog_list_qualified(offer->catalog, offer->type, pattern);
}

PmonVerdict pmon_offer_check(PmonOffer *offer, const char *spec)
{
    return pmon_prober_spec(offer->prober, spec);
}

PmonVerdict pmon_offer_check_entry(PmonOffer *offer, const PmonEntry *entry)
{
    return pmon_prober_entry(offer->prober, entry);
}

void pmon_offer_describe(PmonOffer *offer, const char *spec, PmonColumn *column)
{
    g_autoptr(PmonMeasure) measure = pmon_catalog_resolve(offer->catalog, offer->type, spec);
    pmon_column_copy(column, &measure->column);
    column->verdict = measure->verdict.status == PMON_STATUS_OK ? pmon_offer_check(offer, spec)
                                                                : measure->verdict;
    if (measure->verdict.status != PMON_STATUS_INVALID)
        column->codes = pmon_measure_format_codes(measure);
}

GPtrArray *pmon_offer_presets(PmonOffer *offer)
{
    GPtrArray *presets = pmon_presets_load(offer->catalog);
    for (guint i = presets->len; i-- > 0;) {
        const PmonPreset *preset = presets->pdata[i];
        PmonVerdict verdict =
            preset->is_users ? PMON_VERDICT_OK : pmon_prober_preset(offer->prober, preset);
        if (verdict.status != PMON_STATUS_OK && !verdict.unlockable)
            g_ptr_array_remove_index(presets, i);
    }
    return presets;
}

PmonPresetFit pmon_offer_fit_preset(PmonOffer *offer, const PmonPreset *preset, gboolean share)
{
    return pmon_probe_preset(offer->catalog, &offer->target, preset,
                             share ? PMON_FIT_SHARED : PMON_FIT_PINNED);
}

GStrv pmon_offer_first_run(PmonOffer *offer)
{
    return pmon_probe_first_run(offer->catalog, &offer->target, NULL);
}
