/* What can be asked of any computer by way of its feeds. */
#pragma once

#include "feed/computer.h"

/* The schema of a request that is not counted, as pmon_monitor_preview(). */
PmonSchema *pmon_computer_preview(PmonComputer *computer, const PmonRequest *request);
PmonOffer *pmon_computer_new_offer(PmonComputer *computer, const PmonTarget *target);
/* The specs in the arguments of -e, as pmon_split_spec_list(). What stands before a formula and is
 * no event is a part of its label, and a message says so. */
GStrv pmon_computer_split_specs(PmonComputer *computer, const PmonHost *host, char *const *lists,
                                gboolean *has_group);
/* As pmon_placement_avoid(). An agent sees to that itself. */
void pmon_computer_avoid(const PmonComputer *computer, const PmonCpus *watched);
/* What to do about a lack of permission on @host, which cannot ask for a password. */
char *pmon_advise_on_permission(const char *host);
