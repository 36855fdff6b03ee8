#include "feed/offer.h"

#include "feed/offer_kind.h"

void pmon_offer_free(PmonOffer *offer)
{
    offer->ops->free(offer);
}

GPtrArray *pmon_offer_list(PmonOffer *offer, gboolean featured_only)
{
    return offer->ops->list(offer, featured_only);
}

GPtrArray *pmon_offer_list_qualified(PmonOffer *offer, const char *pattern)
{
    return offer->ops->list_qualified(offer, pattern);
}

PmonVerdict pmon_offer_check(PmonOffer *offer, const char *spec)
{
    return offer->ops->check(offer, spec);
}

PmonVerdict pmon_offer_check_entry(PmonOffer *offer, const PmonEntry *entry)
{
    return offer->ops->check_entry(offer, entry);
}

void pmon_offer_describe(PmonOffer *offer, const char *spec, PmonColumn *column)
{
    offer->ops->describe(offer, spec, column);
}

GPtrArray *pmon_offer_presets(PmonOffer *offer)
{
    return offer->ops->presets(offer);
}

PmonTree *pmon_offer_tree(PmonOffer *offer)
{
    return offer->ops->tree(offer);
}

PmonPresetFit pmon_offer_fit_preset(PmonOffer *offer, const PmonPreset *preset, gboolean share)
{
    return offer->ops->fit_preset(offer, preset, share);
}

GStrv pmon_offer_first_run(PmonOffer *offer, PmonVerdict *hardware)
{
    return offer->ops->first_run(offer, hardware);
}
