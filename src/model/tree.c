#include "model/tree.h"

#include "model/printable.h"
#include "model/text.h"

void pmon_node_clear(PmonNode *node)
{
    g_free(node->spec);
    g_free(node->label);
    g_free(node->explanation);
    g_free(node->advice);
}

PmonTree *pmon_tree_new(void)
{
    PmonTree *tree = g_new0(PmonTree, 1);
    tree->nodes = g_array_new(FALSE, FALSE, sizeof(PmonNode));
    g_array_set_clear_func(tree->nodes, (GDestroyNotify)pmon_node_clear);
    return tree;
}

void pmon_tree_free(PmonTree *tree)
{
    g_array_unref(tree->nodes);
    g_free(tree);
}

int pmon_tree_add(PmonTree *tree, const PmonNode *node)
{
    const PmonNode *parent =
        node->parent == PMON_NO_NODE ? NULL : pmon_tree_node(tree, node->parent);
    if (tree->nodes->len == PMON_MAX_NODES || (parent && parent->level == PMON_MAX_LEVEL))
        return PMON_NO_NODE;
    gboolean has_advice = node->advice && *node->advice;
    PmonNode copy = {
        .spec = pmon_printable(node->spec),
        .label = pmon_printable(node->label),
        .explanation = pmon_printable(node->explanation ? node->explanation : ""),
        .advice = pmon_printable(has_advice ? node->advice
                                 : parent   ? parent->advice
                                            : ""),
        .parent = node->parent,
        .level = parent ? parent->level + 1 : 1,
        .threshold = node->threshold,
    };
    g_array_append_val(tree->nodes, copy);
    return pmon_tree_size(tree) - 1;
}

int pmon_tree_find(const PmonTree *tree, const char *spec)
{
    int index = pmon_tree_size(tree) - 1;
    while (index >= 0 && !pmon_text_equal(pmon_tree_node(tree, index)->spec, spec))
        index--;
    return index;
}

gboolean pmon_tree_leads_to(const PmonTree *tree, int node, int end)
{
    while (end != node && end != PMON_NO_NODE)
        end = pmon_tree_node(tree, end)->parent;
    return end == node;
}
