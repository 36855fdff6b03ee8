/* The top-down tree: which metrics divide a core's slots, and how. */
#pragma once

#include "model/reason.h"

#define PMON_TREE_TOP "topdown" /* the Parent of a metric at level 1 */
#define PMON_NO_NODE (-1)
#define PMON_MAX_NODES 250
#define PMON_MAX_LEVEL 8

typedef struct {
    char *spec;
    char *label; /* "Memory bound" */
    char *explanation;
    char *advice; /* its own, or its nearest ancestor's; may be empty */
    int parent;   /* the index of an earlier node, or PMON_NO_NODE */
    guint level;  /* from 1 */
    double threshold;
} PmonNode;

void pmon_node_clear(PmonNode *node);

typedef struct {
    GArray *nodes;       /* each is followed by its descendants */
    PmonVerdict verdict; /* why there are none */
} PmonTree;

PmonTree *pmon_tree_new(void);
void pmon_tree_free(PmonTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonTree, pmon_tree_free)

/* Copies the texts, and sets the level. Returns its index, or PMON_NO_NODE past the limits. */
int pmon_tree_add(PmonTree *tree, const PmonNode *node);
/* In any letter case. */
int pmon_tree_find(const PmonTree *tree, const char *spec);
/* Whether @node is @end or an ancestor of it. PMON_NO_NODE is everybody's. */
gboolean pmon_tree_leads_to(const PmonTree *tree, int node, int end);

static inline PmonNode *pmon_tree_node(const PmonTree *tree, int index)
{
    return &g_array_index(tree->nodes, PmonNode, index);
}

static inline int pmon_tree_size(const PmonTree *tree)
{
    return (int)tree->nodes->len;
}

/* Whether @node is counted and shown while the branch to @end is followed: it is at level 1, or a
 * child of a node on that branch. */
static inline gboolean pmon_tree_opens(const PmonTree *tree, int node, int end)
{
    return pmon_tree_leads_to(tree, pmon_tree_node(tree, node)->parent, end);
}
