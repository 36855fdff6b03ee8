/* The foot of the What Ran panel: the notes, what is sampled, the filter, and a line on the ranking
 * or on the frame that is pointed at. */
#pragma once

#include "ui/flame_view.h"
#include "ui/inquiry.h"

#define PMON_TYPE_WHAT_RAN_FOOTER (pmon_what_ran_footer_get_type())
G_DECLARE_FINAL_TYPE(PmonWhatRanFooter, pmon_what_ran_footer, PMON, WHAT_RAN_FOOTER, GtkBox)

GtkWidget *pmon_what_ran_footer_new(PmonInquiry *inquiry, PmonFlameView *flame);
