/* A feed with a column for each node of the top-down tree. It has another feed count one branch at
 * a time, and moves on to the largest node by itself. The specs of a request do not matter. */
#pragma once

#include "feed/feed.h"
#include "model/tree.h"

#define PMON_TOPDOWN_INTERVAL_MS 100

typedef struct {
    guint level; /* count every node down to this one, and follow none; or 0 */
    /* Called from the main loop, once after each start, when counters are short. May be NULL, and
     * may start the feed anew. */
    GSourceOnceFunc on_shortage;
    gpointer data;
} PmonTopdownOptions;

/* Takes @counting, which takes requests. */
PmonFeed *pmon_topdown_feed_new(PmonFeed *counting, const PmonTopdownOptions *options);

/* NULL until it is first started. */
const PmonTree *pmon_topdown_feed_tree(const PmonFeed *feed);
/* Has the next start ask for the tree again, as after an import. */
void pmon_topdown_feed_forget_tree(PmonFeed *feed);
/* Stays with the branch to @node; or with PMON_NO_NODE, follows the largest again. */
void pmon_topdown_feed_pin(PmonFeed *feed, int node);
int pmon_topdown_feed_pinned(const PmonFeed *feed);
