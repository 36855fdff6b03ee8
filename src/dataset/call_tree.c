/* The nodes of a flame graph, each of which joins the steps that have one path of functions. */
#include <stdlib.h>

#include "dataset/call_graph_private.h"
#include "dataset/numbering.h"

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

static void add_part(GArray *parts, guint32 step, guint32 leaf)
{
    g_array_append_vals(parts, &(Part){.step = step, .leaf = leaf}, 1);
}

static GArray *parts_of_children(const Node *node)
{
    const PmonCallSteps *all = &node->graph->steps;
    GArray *parts = g_array_sized_new(FALSE, FALSE, sizeof(Part), node->n_parts);
    for (guint32 i = 0; node->is_inverted && !node->shown.parent && i < all->n_leaves; i++)
        add_part(parts, all->leaves[i], i);
    for (guint i = 0; i < node->n_parts; i++) {
        Part part = node->parts[i];
        const PmonStep *step = &all->steps[part.step];
        if (node->is_inverted && step->parent != PMON_ROOT_STEP)
            add_part(parts, step->parent, part.leaf);
        for (part.step++; !node->is_inverted && part.step < step->end;
             part.step = all->steps[part.step].end)
            g_array_append_val(parts, part);
    }
    return parts;
}

static int compare_nodes(const void *left, const void *right)
{
    return pmon_function_compare(((const Node *)left)->shown.function,
                                 ((const Node *)right)->shown.function);
}

/* One for each function of @parts, with the number of its parts, but not yet the parts. */
static GArray *count_children(const Node *node, const GArray *parts)
{
    PmonCallGraph *graph = node->graph;
    GArray *children = g_array_new(FALSE, FALSE, sizeof(Node));
    for (guint i = 0; i < parts->len; i++) {
        Part part = g_array_index(parts, Part, i);
        guint32 function = pmon_step_site(&graph->steps, part.step)->function;
        if (!graph->child_of_function[function]) {
            Node child = {
                .shown = {.parent = &node->shown,
                          .function = graph->steps.code.functions->pdata[function],
                          .depth = node->shown.depth + 1},
                .graph = graph,
                .is_inverted = node->is_inverted,
            };
            graph->child_of_function[function] = g_array_append_val(children, child)->len;
        }
        Node *child = &g_array_index(children, Node, graph->child_of_function[function] - 1);
        child->n_parts++;
        pmon_amount_add(&child->shown.amount, amount_of(node, part));
    }
    return children;
}

static void share_out_parts(Node *node, const GArray *parts)
{
    PmonCallGraph *graph = node->graph;
    Part *room = keep(graph, g_new(Part, parts->len));
    for (guint i = 0; i < node->n_children; i++) {
        node->children[i].parts = room;
        room += node->children[i].n_parts;
        node->children[i].n_parts = 0;
    }
    for (guint i = 0; i < parts->len; i++) {
        Part part = g_array_index(parts, Part, i);
        guint32 function = pmon_step_site(&graph->steps, part.step)->function;
        Node *child = &node->children[graph->child_of_function[function] - 1];
        child->parts[child->n_parts++] = part;
    }
}

static void make_children(Node *node)
{
    PmonCallGraph *graph = node->graph;
    node->knows_children = TRUE;
    g_autoptr(GArray) parts = parts_of_children(node);
    if (!parts->len)
        return;
    if (!graph->child_of_function)
        graph->child_of_function = g_new0(guint32, graph->steps.code.functions->len);
    GArray *children = count_children(node, parts);
    node->n_children = children->len;
    node->children = keep(graph, g_array_free(children, FALSE));
    share_out_parts(node, parts);

    qsort(node->children, node->n_children, sizeof(Node), compare_nodes);
    double start = node->shown.start;
    for (guint i = 0; i < node->n_children; i++) {
        PmonCallNode *child = &node->children[i].shown;
        graph->child_of_function[child->function->index] = 0;
        child->start = start;
        start += child->amount.weight;
    }
}

guint pmon_call_node_n_children(const PmonCallNode *shown)
{
    Node *node = (Node *)shown;
    if (!node->knows_children)
        make_children(node);
    return node->n_children;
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

const PmonHotLine *pmon_call_node_line(const PmonCallNode *shown)
{
    Node *node = (Node *)shown;
    if (!node->knows_line)
        node->line = find_line(node);
    node->knows_line = TRUE;
    return node->line;
}
