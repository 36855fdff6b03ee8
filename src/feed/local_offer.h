/* What this machine could count. */
#pragma once

#include "feed/offer.h"

/* Borrows @catalog. */
PmonOffer *pmon_local_offer_new(PmonCatalog *catalog, const PmonTarget *target);
