/* What the files that make and walk a call graph share. */
#pragma once

#include "dataset/call_graph.h"
#include "dataset/call_steps.h"

struct PmonCallGraph {
    PmonCallSteps steps;
    /* Each is NULL until it is needed. The first three have a GArray or NULL for each function. */
    GPtrArray *callers, *callees, *lines;
    GArray *all_lines; /* of PmonHotLine; the first stands for none */
    guint32 *line_of_site;
    PmonCallNode *roots[2];
    GPtrArray *by_name; /* the functions; an index here is a place */
    guint32 *place_of_site;
    guint32 *at_place; /* all zero, but while a node's children are made */

    GArray *nothing;
    GPtrArray *node_memory;
};

/* Takes what @steps holds. */
PmonCallGraph *pmon_call_graph_new(PmonCallSteps steps);
void pmon_call_graph_free(PmonCallGraph *graph);
/* Makes all_lines and line_of_site. */
void pmon_call_graph_find_lines(PmonCallGraph *graph);
