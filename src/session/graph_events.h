/* Which event each of the four graphs has: the command line's, else the saved one, else an
 * automatic one. */
#pragma once

#include "feed/offer.h"
#include "settings/settings.h"

/* Starts as all zero. */
typedef struct {
    char *one_run[PMON_GRAPHS]; /* from the command line */
    GStrv automatic;
    char *preset; /* the built-in one that is shown, which unlocking fits anew */
} PmonGraphEvents;

void pmon_graph_events_clear(PmonGraphEvents *events);
GStrv pmon_graph_events_specs(const PmonGraphEvents *events, const PmonSettings *settings);

/* Saves the user's choice. NULL in @specs keeps a graph's event, and "" makes it automatic. */
void pmon_graph_events_choose(PmonGraphEvents *events, PmonSettings *settings,
                              const char *const specs[PMON_GRAPHS]);
/* These two need the counters to be free. They return a sentence on what a preset had to leave
 * out, or NULL. */
char *pmon_graph_events_choose_preset(PmonGraphEvents *events, PmonSettings *settings,
                                      PmonOffer *offer, const char *name);
/* Picks the automatic events, and fits the preset, anew. */
char *pmon_graph_events_reconsider(PmonGraphEvents *events, PmonSettings *settings,
                                   PmonOffer *offer);
