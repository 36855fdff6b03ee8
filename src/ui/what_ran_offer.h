/* From a selection to the What Ran panel: opens it where there are samples, and else is a slim bar
 * that offers to. */
#pragma once

#include "ui/scene.h"

#define PMON_TYPE_WHAT_RAN_OFFER (pmon_what_ran_offer_get_type())
G_DECLARE_FINAL_TYPE(PmonWhatRanOffer, pmon_what_ran_offer, PMON, WHAT_RAN_OFFER, GtkBox)

GtkWidget *pmon_what_ran_offer_new(PmonScene *scene);
