/* What a feed could count on one target. Answers that take the kernel are remembered, so make a new
 * one when permission changes. */
#pragma once

#include "model/tree.h"
#include "monitor/probe.h"

typedef struct PmonOffer PmonOffer;

void pmon_offer_free(PmonOffer *offer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonOffer, pmon_offer_free)

/* Arrays of PmonEntry, as pmon_catalog_list() and pmon_catalog_list_qualified() give them. */
GPtrArray *pmon_offer_list(PmonOffer *offer, gboolean featured_only);
GPtrArray *pmon_offer_list_qualified(PmonOffer *offer, const char *pattern);

/* Whether it could be counted, given a free counter. */
PmonVerdict pmon_offer_check(PmonOffer *offer, const char *spec);
PmonVerdict pmon_offer_check_entry(PmonOffer *offer, const PmonEntry *entry);
/* Fills in @column as a schema would have it, with that verdict. */
void pmon_offer_describe(PmonOffer *offer, const char *spec, PmonColumn *column);

/* An array of PmonPreset: the user's, and the built-in ones that are of use here. */
GPtrArray *pmon_offer_presets(PmonOffer *offer);
/* The top-down tree, for the type of the target's first CPU. */
PmonTree *pmon_offer_tree(PmonOffer *offer);

/* These two need the counters to be free: only then can the kernel tell what fits. */
PmonPresetFit pmon_offer_fit_preset(PmonOffer *offer, const PmonPreset *preset, gboolean share);
/* As pmon_probe_first_run(). */
GStrv pmon_offer_first_run(PmonOffer *offer, PmonVerdict *hardware);
