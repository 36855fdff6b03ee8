/* A ranking's stacks: its functions, who calls whom, and on which lines.
 *
 * All that is given out lasts as long as the ranking. Most of it is worked out when it is first
 * asked for, so only one thread at a time may call. */
#pragma once

#include "dataset/function.h"

typedef struct PmonCallGraph PmonCallGraph;

/* A caller or a callee, with the stacks that have this call, each once. */
typedef struct {
    const PmonFunction *function;
    PmonAmount amount;
} PmonRelative;

typedef struct {
    const PmonFunction *function;
    const char *file; /* as the compiler saw it */
    guint32 number;
    PmonAmount self, total; /* the total has the calls made on the line */
} PmonHotLine;

/* Of PmonFunction, of every kind and in no order. A table shows those that are code. */
const GPtrArray *pmon_call_graph_functions(const PmonCallGraph *graph);
/* Of PmonRelative, largest first. A program or "[cut]" can be a caller, and "[blocked]" a callee.
 */
const GArray *pmon_call_graph_callers(PmonCallGraph *graph, const PmonFunction *function);
const GArray *pmon_call_graph_callees(PmonCallGraph *graph, const PmonFunction *function);
/* Each of those two goes through all stacks. This does so once for all functions. */
void pmon_call_graph_find_all_relatives(PmonCallGraph *graph);
/* Of PmonHotLine, largest total first. Empty without debug information. */
const GArray *pmon_call_graph_lines(PmonCallGraph *graph, const PmonFunction *function);
/* For a search: the stacks that have any function for whose index @matches is set, each once. */
PmonAmount pmon_call_graph_matched(const PmonCallGraph *graph, const gboolean *matches);

/* A frame of a flame graph. */
typedef struct PmonCallNode PmonCallNode;
struct PmonCallNode {
    const PmonCallNode *parent;   /* NULL for the root */
    const PmonFunction *function; /* NULL for the root, which is everything */
    guint depth;                  /* 0 for the root */
    PmonAmount amount;            /* with its children's */
    double start;                 /* the weight to its left, from the root's left edge on */
};

/* The root's children are programs; or, @inverted, the innermost frames, with their callers as
 * their children. */
const PmonCallNode *pmon_call_graph_root(PmonCallGraph *graph, gboolean inverted);
/* By name, so that frames keep their places while samples come. A whole tree can have millions of
 * nodes, which are made here: descend only into those that are wide enough to show. */
guint pmon_call_node_n_children(const PmonCallNode *node);
const PmonCallNode *pmon_call_node_child(const PmonCallNode *node, guint index);
/* The line of its function that has most of @node's weight, or NULL. The line's own amounts are
 * those of the whole ranking. */
const PmonHotLine *pmon_call_node_line(const PmonCallNode *node);
