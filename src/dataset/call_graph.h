/* A ranking's stacks: its functions, who calls whom, and on which lines.
 *
 * All that is given out lasts as long as the ranking. Most of it is worked out when it is first
 * asked for, so only one thread at a time may call. */
#pragma once

#include <glib.h>

#define PMON_CUT_NAME "[cut]"

typedef struct PmonCallGraph PmonCallGraph;

typedef struct {
    double weight;   /* nanoseconds, or events; see pmon_ranking_share() */
    guint64 samples; /* or waits */
} PmonAmount;

static inline void pmon_amount_add(PmonAmount *sum, PmonAmount part)
{
    sum->weight += part.weight;
    sum->samples += part.samples;
}

typedef enum {
    PMON_FUNCTION_CALLED,
    PMON_FUNCTION_INLINED,
    /* The rest are frames that stand for no code, and have no module. */
    PMON_FUNCTION_PROGRAM,
    PMON_FUNCTION_CUT,       /* "[cut]", between a program and the stacks that lack their end */
    PMON_FUNCTION_BLOCKED,   /* "[blocked]", the innermost frame of a wait */
    PMON_FUNCTION_PREEMPTED, /* "[preempted]", likewise */
} PmonFunctionKind;

/* One for each name, module and kind, so their addresses tell them apart. */
typedef struct {
    const char *name;   /* or "MODULE+0xOFFSET", "[kernel]" or "[unknown]" */
    const char *module; /* a file's base name, "[kernel]", "[vdso]", "[jit]" or "[unknown]" */
    PmonFunctionKind kind;
    guint index;      /* in pmon_call_graph_functions() */
    PmonAmount self;  /* as the innermost code; what is inlined into it has its own */
    PmonAmount total; /* anywhere in a stack, once for each stack */
} PmonFunction;

static inline gboolean pmon_function_is_code(const PmonFunction *function)
{
    return function->kind <= PMON_FUNCTION_INLINED;
}

/* By name, and then by what else differs. */
int pmon_function_compare(const PmonFunction *left, const PmonFunction *right);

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
