#include "dataset/function_changes.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

#include "model/unit.h"

#define SURE_DEVIATIONS 2

static const char *event_of(const PmonRanking *ranking)
{
    return ranking->by_cpu_time || !ranking->event ? _("CPU time") : ranking->event;
}

char *pmon_rankings_describe_clash(const PmonRanking *before, const PmonRanking *after)
{
    if (!g_str_equal(event_of(before), event_of(after)))
        return g_strdup_printf(_("The samples before are by %s, and those after by %s."),
                               event_of(before), event_of(after));
    return before->user_only == after->user_only
               ? NULL
               : g_strdup(_("Only one side has samples in kernel mode."));
}

static gboolean has_module(const PmonRanking *ranking, const char *module)
{
    for (guint i = 0; i < ranking->modules->len; i++) {
        if (g_str_equal(((const PmonRankedGroup *)ranking->modules->pdata[i])->name, module))
            return TRUE;
    }
    return FALSE;
}

/* Two builds of a program often have two names, so a module that the other side lacks is none. */
static void add_side(GArray *changes, GHashTable *places, const PmonRanking *ranking,
                     const PmonRanking *other, gboolean is_after, double scale)
{
    for (guint i = 0; i < ranking->functions->len; i++) {
        const PmonRankedFunction *function = ranking->functions->pdata[i];
        char *key = g_strjoin("\t", function->name,
                              has_module(other, function->module) ? function->module : "", NULL);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));
        if (!place)
            place = g_array_set_size(changes, changes->len + 1)->len;
        g_hash_table_insert(places, key, GUINT_TO_POINTER(place));
        PmonFunctionChange *change = &g_array_index(changes, PmonFunctionChange, place - 1);
        change->name = function->name;
        change->module = function->module;
        pmon_amount_add(
            is_after ? &change->after : &change->before,
            (PmonAmount){scale * ranking->weight * function->share / 100, function->samples});
    }
}

static int by_size(gconstpointer left, gconstpointer right)
{
    const PmonFunctionChange *a = left, *b = right;
    double first = fabs(a->after.weight - a->before.weight),
           second = fabs(b->after.weight - b->before.weight);
    return (first < second) - (first > second);
}

GArray *pmon_function_changes(const PmonRanking *before, const PmonRanking *after, double scale)
{
    GArray *changes = g_array_new(FALSE, TRUE, sizeof(PmonFunctionChange));
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_side(changes, places, before, after, FALSE, scale);
    add_side(changes, places, after, before, TRUE, 1);
    g_array_sort(changes, by_size);
    return changes;
}

/* As if samples fell at random, which overstates the error of evenly spaced ones. */
static double variance_of(PmonAmount amount)
{
    return amount.samples ? amount.weight * amount.weight / (double)amount.samples : 0;
}

gboolean pmon_amounts_differ(PmonAmount before, PmonAmount after)
{
    return fabs(after.weight - before.weight) >
           SURE_DEVIATIONS * sqrt(variance_of(before) + variance_of(after)) * (1 + 1e-9);
}

/* Children are in the order of their names. Of several by one name, it prefers that of the same
 * module. */
static const PmonCallNode *child_named(const PmonCallNode *node, const PmonFunction *function)
{
    guint first = 0, end = pmon_call_node_n_children(node), count = end;
    while (first < end) {
        guint middle = first + (end - first) / 2;
        if (strcmp(pmon_call_node_child(node, middle)->function->name, function->name) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    const PmonCallNode *found = NULL;
    for (; first < count; first++) {
        const PmonCallNode *child = pmon_call_node_child(node, first);
        if (!g_str_equal(child->function->name, function->name))
            break;
        if (!found || !pmon_function_compare(child->function, function))
            found = child;
    }
    return found;
}

/* The program that has most of @node, if @other lacks it; else NULL. */
static const PmonCallNode *lone_program(const PmonCallNode *node, const PmonCallNode *other)
{
    const PmonCallNode *widest = NULL;
    for (guint i = 0; i < pmon_call_node_n_children(node); i++) {
        const PmonCallNode *child = pmon_call_node_child(node, i);
        if (child->function->kind == PMON_FUNCTION_PROGRAM &&
            child->amount.weight > node->amount.weight / 2 && !child_named(other, child->function))
            widest = child;
    }
    return widest;
}

const PmonCallNode *pmon_call_node_counterpart(const PmonCallNode *node, const PmonRanking *other,
                                               gboolean is_inverted)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    for (; node->parent; node = node->parent)
        g_ptr_array_add(path, (gpointer)node);
    const PmonCallNode *found = pmon_call_graph_root(other->graph, is_inverted);
    for (guint i = path->len; found && i-- > 0;) {
        node = path->pdata[i];
        const PmonCallNode *child = child_named(found, node->function);
        gboolean is_renamed = !child && node->function->kind == PMON_FUNCTION_PROGRAM &&
                              lone_program(node->parent, found) == node;
        found = is_renamed ? lone_program(found, node->parent) : child;
    }
    return found;
}

char *pmon_ranking_format_weight(const PmonRanking *ranking, double weight, gboolean is_signed)
{
    double size = fabs(weight);
    gboolean is_time = ranking->of_waits || ranking->by_cpu_time;
    g_autofree char *text = is_time && size >= 1e9 ? g_strdup_printf("%.2f s", size / 1e9)
                            : is_time && size      ? pmon_format_value(size, "ns")
                            : size < 1000          ? g_strdup_printf("%.0f", size)
                                                   : pmon_format_value(size, "");
    return g_strconcat(!is_signed || !size ? "" : weight < 0 ? "-" : "+", text, NULL);
}
