/* What another machine could count. */
#pragma once

#include "feed/offer.h"
#include "remote/link.h"

/* Borrows @link. */
PmonOffer *pmon_remote_offer_new(PmonLink *link, const PmonTarget *target);
