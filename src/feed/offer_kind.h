/* For those who write a kind of offer. */
#pragma once

#include "feed/offer.h"

/* An offer's own struct begins with a PmonOffer. */
typedef struct {
    typeof(pmon_offer_free) *free;
    typeof(pmon_offer_list) *list;
    typeof(pmon_offer_list_qualified) *list_qualified;
    typeof(pmon_offer_check) *check;
    typeof(pmon_offer_check_entry) *check_entry;
    typeof(pmon_offer_describe) *describe;
    typeof(pmon_offer_presets) *presets;
    typeof(pmon_offer_tree) *tree;
    typeof(pmon_offer_fit_preset) *fit_preset;
    typeof(pmon_offer_first_run) *first_run;
} PmonOfferOps;

struct PmonOffer {
    const PmonOfferOps *ops;
};
