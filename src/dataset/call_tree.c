/* The nodes of a flame graph, each of which joins the steps that have one path of functions. */
#include <stdlib.h>

#include "dataset/call_graph_private.h"
#include "dataset/numbering.h"

/* Sorting one place takes as long as looking at so many. */
#define SORTING_COST 64

typedef struct {
    guint32 step;
    guint32 leaf; /* in an inverted tree: the one from which the path has come up */
} Part;

typedef struct Node Node;
struct Node {
    PmonCallNode shown;
    PmonCallGraph *graph;
    Part *parts;
    guint n_parts, n_children;
    Node *children;
    const PmonHotLine *line;
    guint8 is_inverted, knows_children, knows_line;
};

static gpointer keep(PmonCallGraph *graph, gpointer memory)
{
    g_ptr_array_add(graph->node_memory, memory);
    return memory;
}

const PmonCallNode *pmon_call_graph_root(PmonCallGraph *graph, gboolean inverted)
{
    static Part root_part = {.step = PMON_ROOT_STEP};
    if (!graph->roots[!!inverted]) {
        Node root = {
            .shown = {.amount = pmon_step_total(&graph->steps, PMON_ROOT_STEP)},
            .graph = graph,
            .parts = &root_part,
            .n_parts = 1,
            .is_inverted = !!inverted,
        };
        graph->roots[!!inverted] = keep(graph, g_memdup2(&root, sizeof root));
    }
    return graph->roots[!!inverted];
}

static PmonAmount amount_of(const Node *node, Part part)
{
    return node->is_inverted ? pmon_leaf_amount(&node->graph->steps, part.leaf)
                             : pmon_step_total(&node->graph->steps, part.step);
}

static Part *parts_of_children(const Node *node, guint *count)
{
    const PmonCallSteps *all = &node->graph->steps;
    gboolean starts_at_leaves = node->is_inverted && !node->shown.parent;
    guint room = starts_at_leaves ? all->n_leaves : node->n_parts, n = 0;
    Part *parts = g_new(Part, room + 1);
    for (; starts_at_leaves && n < all->n_leaves; n++)
        parts[n] = (Part){.step = all->leaves[n], .leaf = n};
    for (guint i = 0; i < node->n_parts; i++) {
        Part part = node->parts[i];
        const PmonStep *step = &all->steps[part.step];
        if (node->is_inverted && step->parent != PMON_ROOT_STEP)
            parts[n++] = (Part){.step = step->parent, .leaf = part.leaf};
        for (part.step++; !node->is_inverted && part.step < step->end;
             part.step = all->steps[part.step].end) {
            if (n == room)
                parts = g_renew(Part, parts, room *= 2);
            parts[n++] = part;
        }
    }
    *count = n;
    return parts;
}

static int compare_functions(gconstpointer left, gconstpointer right)
{
    return pmon_function_compare(*(PmonFunction *const *)left, *(PmonFunction *const *)right);
}

/* Names are compared once, and not for each node. */
static void order_functions(PmonCallGraph *graph)
{
    const PmonCallSites *code = &graph->steps.code;
    guint count = code->functions->len;
    graph->by_name = g_ptr_array_new();
    g_ptr_array_extend(graph->by_name, code->functions, NULL, NULL);
    g_ptr_array_sort(graph->by_name, compare_functions);
    g_autofree guint32 *place_of = g_new0(guint32, count);
    for (guint i = 0; i < count; i++)
        place_of[((const PmonFunction *)graph->by_name->pdata[i])->index] = i;
    graph->place_of_site = g_new0(guint32, code->sites->len);
    for (guint site = 1; site < code->sites->len; site++)
        graph->place_of_site[site] = place_of[pmon_site_at(code, site)->function];
    graph->at_place = g_new0(guint32, count);
}

static int compare_places(const void *left, const void *right)
{
    return (*(const guint32 *)left > *(const guint32 *)right) -
           (*(const guint32 *)left < *(const guint32 *)right);
}

/* Each once, in order. Leaves in at_place how often each came. */
static guint32 *distinct_places(PmonCallGraph *graph, const guint32 *places, guint n_places,
                                guint *count)
{
    guint32 *distinct = g_new(guint32, n_places);
    guint n = 0;
    for (guint i = 0; i < n_places; i++) {
        if (!graph->at_place[places[i]]++)
            distinct[n++] = places[i];
    }
    *count = n;
    if (n < graph->by_name->len / SORTING_COST) {
        qsort(distinct, n, sizeof *distinct, compare_places);
        return distinct;
    }
    for (guint32 place = 0, i = 0; i < n; place++) {
        distinct[i] = place;
        i += graph->at_place[place] > 0;
    }
    return distinct;
}

static void make_children(Node *node)
{
    PmonCallGraph *graph = node->graph;
    node->knows_children = TRUE;
    guint n_parts;
    g_autofree Part *parts = parts_of_children(node, &n_parts);
    if (!n_parts)
        return;
    if (!graph->by_name)
        order_functions(graph);
    g_autofree guint32 *places = g_new(guint32, n_parts);
    for (guint i = 0; i < n_parts; i++)
        places[i] = graph->place_of_site[graph->steps.steps[parts[i].step].site];
    g_autofree guint32 *distinct = distinct_places(graph, places, n_parts, &node->n_children);

    node->children = keep(graph, g_new(Node, node->n_children));
    Part *room = keep(graph, g_new(Part, n_parts));
    for (guint i = 0; i < node->n_children; i++) {
        node->children[i] = (Node){
            .shown = {.parent = &node->shown,
                      .function = graph->by_name->pdata[distinct[i]],
                      .depth = node->shown.depth + 1},
            .graph = graph,
            .parts = room,
            .is_inverted = node->is_inverted,
        };
        room += graph->at_place[distinct[i]];
        graph->at_place[distinct[i]] = i;
    }
    for (guint i = 0; i < n_parts; i++) {
        Node *child = &node->children[graph->at_place[places[i]]];
        child->parts[child->n_parts++] = parts[i];
        pmon_amount_add(&child->shown.amount, amount_of(node, parts[i]));
    }
    double start = node->shown.start;
    for (guint i = 0; i < node->n_children; i++) {
        graph->at_place[distinct[i]] = 0;
        node->children[i].shown.start = start;
        start += node->children[i].shown.amount.weight;
    }
}

guint pmon_call_node_n_children(const PmonCallNode *node)
{
    Node *whole = (Node *)node;
    if (!whole->knows_children)
        make_children(whole);
    return whole->n_children;
}

const PmonCallNode *pmon_call_node_child(const PmonCallNode *node, guint index)
{
    guint n_children = pmon_call_node_n_children(node);
    g_assert(index < n_children);
    return &((const Node *)node)->children[index].shown;
}

static const PmonHotLine *find_line(const Node *node)
{
    PmonCallGraph *graph = node->graph;
    pmon_call_graph_find_lines(graph);
    g_auto(PmonNumbering) lines = {0};
    g_autoptr(GArray) weights = g_array_new(FALSE, TRUE, sizeof(double));
    const PmonHotLine *hottest = NULL;
    double most = 0;
    for (guint i = 0; i < node->n_parts; i++) {
        guint32 line = graph->line_of_site[graph->steps.steps[node->parts[i].step].site];
        double *weight = pmon_numbering_element(&lines, line, weights);
        *weight += amount_of(node, node->parts[i]).weight;
        if (line && *weight > most) {
            most = *weight;
            hottest = &g_array_index(graph->all_lines, PmonHotLine, line);
        }
    }
    return hottest;
}

const PmonHotLine *pmon_call_node_line(const PmonCallNode *node)
{
    Node *whole = (Node *)node;
    if (!whole->knows_line)
        whole->line = find_line(whole);
    whole->knows_line = TRUE;
    return whole->line;
}
