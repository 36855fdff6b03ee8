#include "catalog/metric_tree.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "catalog/models.h"
#include "catalog/vendor_metrics.h"
#include "model/quantity.h"
#include "model/text.h"

#define USUAL_THRESHOLD 10
#define LAST_OWN_LEVEL 2 /* below it, a vendor's nodes take the place of ours */

typedef struct {
    const PmonResolver *resolver;
    PmonTree *tree;
    PmonKeyFile *names; /* what the vendors call our nodes */
    GArray *listed;     /* of PmonListedMetric */
} Builder;

/* "Top-down: memory bound" is "Memory bound" within the tree. */
static char *label_of_title(const char *title)
{
    const char *colon = strstr(title, ": "), *rest = colon ? colon + 2 : title;
    if (!*rest)
        return g_strdup(title);
    g_autofree char *first = g_utf8_strup(rest, g_utf8_next_char(rest) - rest);
    return g_strconcat(first, g_utf8_next_char(rest), NULL);
}

static char *label_of_name(const char *name)
{
    g_autofree char *words =
        g_strdelimit(g_strdup(name + (g_str_has_prefix(name, "tma_") ? 4 : 0)), "_", ' ');
    return label_of_title(words);
}

static const char *translated(const char *text)
{
    return text && *text ? _(text) : NULL;
}

static int add_node(PmonTree *tree, int parent, const char *name, char *const *values)
{
    const char *title = translated(values[PMON_METRIC_TITLE]);
    g_autofree char *label = label_of_title(title ? title : name);
    PmonNode node = {.spec = (char *)name,
                     .label = label,
                     .explanation = (char *)translated(values[PMON_METRIC_EXPLANATION]),
                     .advice = (char *)translated(values[PMON_METRIC_ADVICE]),
                     .parent = parent,
                     .threshold = USUAL_THRESHOLD};
    if (values[PMON_METRIC_THRESHOLD])
        pmon_parse_value(values[PMON_METRIC_THRESHOLD], "%", &node.threshold, NULL);
    return pmon_tree_add(tree, &node);
}

/* The built-in metric that a vendor calls @name, or NULL. */
static const PmonMetric *equivalent_of(const Builder *builder, const char *name)
{
    g_autofree char *own = g_key_file_get_value(builder->names->keys, "Nodes", name, NULL);
    const PmonResolver *resolver = builder->resolver;
    const PmonMetric *metric =
        own ? pmon_metric_files_find(resolver->metrics, resolver->type, own) : NULL;
    /* A user's metric that only shares the name has none of the node's keys. */
    return metric && metric->values[PMON_METRIC_PARENT] && metric->values[PMON_METRIC_TITLE] &&
                   metric->values[PMON_METRIC_THRESHOLD]
               ? metric
               : NULL;
}

static gboolean is_child(const PmonMetric *metric, const char *parent)
{
    const char *named = metric ? metric->values[PMON_METRIC_PARENT] : NULL;
    return named && pmon_text_equal(named, parent);
}

static gboolean is_usable(const Builder *builder, const char *spec)
{
    g_autoptr(PmonMeasure) measure = pmon_resolve(builder->resolver, spec);
    return measure->verdict.status == PMON_STATUS_OK;
}

static gboolean is_vendors_child(const Builder *builder, const PmonVendorMetric *metric,
                                 const char *parent)
{
    if (g_str_equal(parent, PMON_TREE_TOP))
        return is_child(equivalent_of(builder, metric->name), parent);
    for (char **name = metric->parents; *name; name++) {
        const PmonMetric *own = equivalent_of(builder, *name);
        if (pmon_text_equal(*name, parent) || (own && pmon_text_equal(own->name, parent)))
            return TRUE;
    }
    return FALSE;
}

/* Ours stay where they say the same, so that the upper levels have one name everywhere. */
static gboolean prefers_vendors(const Builder *builder, const GPtrArray *vendors,
                                const GPtrArray *own, guint level)
{
    gboolean any_usable = FALSE, says_more = level > LAST_OWN_LEVEL;
    for (guint i = 0; i < vendors->len; i++) {
        const PmonVendorMetric *metric = vendors->pdata[i];
        g_autofree char *spec = pmon_vendor_metric_spec(builder->resolver, metric);
        any_usable = any_usable || is_usable(builder, spec);
        says_more |=
            !g_ptr_array_find((GPtrArray *)own, equivalent_of(builder, metric->name), NULL);
    }
    return says_more && (any_usable || !own->len);
}

static void add_children(Builder *builder, int parent, const char *name);

static void add_vendors(Builder *builder, int parent, const PmonVendorMetric *metric)
{
    g_autofree char *spec = pmon_vendor_metric_spec(builder->resolver, metric);
    const PmonMetric *own = equivalent_of(builder, metric->name);
    g_autofree char *label =
        own ? label_of_title(_(own->values[PMON_METRIC_TITLE])) : label_of_name(metric->name);
    PmonNode node = {.spec = spec,
                     .label = label,
                     .explanation = metric->description,
                     .advice = own ? (char *)translated(own->values[PMON_METRIC_ADVICE]) : NULL,
                     .parent = parent,
                     .threshold = isnan(metric->threshold) ? USUAL_THRESHOLD : metric->threshold};
    if (isnan(metric->threshold) && own)
        pmon_parse_value(own->values[PMON_METRIC_THRESHOLD], "%", &node.threshold, NULL);
    int index = pmon_tree_find(builder->tree, spec) < 0 ? pmon_tree_add(builder->tree, &node)
                                                        : PMON_NO_NODE;
    if (index != PMON_NO_NODE)
        add_children(builder, index, metric->name);
}

static void add_children(Builder *builder, int parent, const char *name)
{
    const GPtrArray *metrics =
        pmon_metric_files_for(builder->resolver->metrics, builder->resolver->type);
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    g_autoptr(GPtrArray) vendors = g_ptr_array_new();
    for (guint i = 0; i < metrics->len; i++) {
        PmonMetric *metric = metrics->pdata[i];
        /* The user's is shown with its reason; but without all of level 1 there is no verdict. */
        if (is_child(metric, name) &&
            ((metric->place && parent != PMON_NO_NODE) || is_usable(builder, metric->name)))
            g_ptr_array_add(own, metric);
    }
    for (guint i = 0; i < builder->listed->len; i++) {
        const PmonVendorMetric *metric = g_array_index(builder->listed, PmonListedMetric, i).metric;
        if (is_vendors_child(builder, metric, name))
            g_ptr_array_add(vendors, (gpointer)metric);
    }
    guint level = parent == PMON_NO_NODE ? 1 : pmon_tree_node(builder->tree, parent)->level + 1;
    gboolean takes_vendors = prefers_vendors(builder, vendors, own, level);
    for (guint i = 0; takes_vendors && i < vendors->len; i++)
        add_vendors(builder, parent, vendors->pdata[i]);
    for (guint i = 0; i < own->len; i++) {
        const PmonMetric *metric = own->pdata[i];
        if ((takes_vendors && !metric->place) || pmon_tree_find(builder->tree, metric->name) >= 0)
            continue;
        int index = add_node(builder->tree, parent, metric->name, metric->values);
        if (index != PMON_NO_NODE)
            add_children(builder, index, metric->name);
    }
}

static PmonVerdict explain_absence(const PmonResolver *resolver)
{
    g_autoptr(PmonMeasure) measure = pmon_resolve(resolver, "topdown-retiring");
    gboolean is_kernels_lack = measure->verdict.reason &&
                               measure->verdict.reason->code == PMON_REASON_METRIC_LACKS_EVENT &&
                               g_strcmp0(pmon_model_lookup("Metrics", resolver->type), "intel");
    return pmon_verdict(is_kernels_lack ? PMON_REASON_NO_TOPDOWN_EVENTS : PMON_REASON_NO_TOPDOWN);
}

static void report_orphans(const Builder *builder, PmonUserFiles *user)
{
    const GPtrArray *metrics =
        pmon_metric_files_for(builder->resolver->metrics, builder->resolver->type);
    for (guint i = 0; i < metrics->len; i++) {
        const PmonMetric *metric = metrics->pdata[i];
        if (!metric->place || !metric->values[PMON_METRIC_PARENT] ||
            pmon_tree_find(builder->tree, metric->name) >= 0)
            continue;
        if (is_child(metric, PMON_TREE_TOP))
            pmon_user_files_report(
                user, _("%s: %s is left out of the top-down tree, as it cannot be counted here."),
                metric->place, metric->name);
        else
            pmon_user_files_report(
                user, _("%s: %s is not in the top-down tree, which has no node “%s” here."),
                metric->place, metric->name, metric->values[PMON_METRIC_PARENT]);
    }
}

PmonTree *pmon_tree_of_metrics(const PmonResolver *resolver, gboolean with_vendors,
                               PmonUserFiles *user)
{
    PmonTree *tree = pmon_tree_new();
    if (!resolver->type->pmu) {
        tree->verdict = pmon_verdict(PMON_REASON_NO_HARDWARE);
        return tree;
    }
    g_autoptr(PmonKeyFile) names = pmon_built_in_file("vendor_nodes.ini");
    g_autoptr(GArray) listed = with_vendors ? pmon_vendor_metrics_all(resolver)
                                            : g_array_new(FALSE, FALSE, sizeof(PmonListedMetric));
    Builder builder = {.resolver = resolver, .tree = tree, .names = names, .listed = listed};
    add_children(&builder, PMON_NO_NODE, PMON_TREE_TOP);
    if (pmon_tree_size(tree))
        report_orphans(&builder, user);
    else
        tree->verdict = explain_absence(resolver);
    return tree;
}

static void add_recorded(PmonTree *tree, const PmonSchema *schema, const PmonKeyFile *file,
                         int parent)
{
    for (guint i = 0; i < schema->n_columns; i++) {
        const char *name = schema->columns[i].name;
        g_autofree char *own_parent = pmon_key_file_get(file, name, "Parent");
        if (g_strcmp0(own_parent, parent == PMON_NO_NODE ? PMON_TREE_TOP
                                                         : pmon_tree_node(tree, parent)->spec) ||
            pmon_tree_find(tree, name) >= 0)
            continue;
        g_autofree char *title = pmon_key_file_get(file, name, "Title");
        g_autofree char *explanation = pmon_key_file_get(file, name, "Explanation");
        g_autofree char *advice = pmon_key_file_get(file, name, "Advice");
        g_autofree char *threshold = pmon_key_file_get(file, name, "Threshold");
        char *values[PMON_METRIC_N_KEYS] = {[PMON_METRIC_TITLE] = title,
                                            [PMON_METRIC_EXPLANATION] = explanation,
                                            [PMON_METRIC_ADVICE] = advice,
                                            [PMON_METRIC_THRESHOLD] = threshold};
        add_recorded(tree, schema, file, add_node(tree, parent, name, values));
    }
}

PmonTree *pmon_tree_of_columns(const PmonSchema *schema)
{
    static const char *const needed[] = {"topdown-frontend", "topdown-bad-speculation",
                                         "topdown-backend", "topdown-retiring"};
    PmonTree *tree = pmon_tree_new();
    g_autoptr(PmonKeyFile) file = pmon_built_in_file("metrics/common.metrics");
    if (!pmon_schema_is_split(schema))
        add_recorded(tree, schema, file, PMON_NO_NODE);
    for (guint i = 0; i < G_N_ELEMENTS(needed); i++) {
        if (pmon_tree_find(tree, needed[i]) < 0)
            g_array_set_size(tree->nodes, 0);
    }
    return tree;
}
