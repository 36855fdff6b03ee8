#include "catalog/vendor_metric.h"

#include <math.h>

#include "catalog/json_fields.h"
#include "catalog/listed_event.h"
#include "model/printable.h"
#include "model/text.h"

#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_."
#define MAX_NAME_LENGTH 200
#define GROUP_SUFFIX "_group"

static char *as_name(const char *text, gboolean is_tma)
{
    g_autofree char *name = g_strstrip(g_strndup(text, MAX_NAME_LENGTH));
    g_strcanon(name, WORD_CHARACTERS "-", '_');
    if (!is_tma || !*name)
        return g_steal_pointer(&name);
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_strconcat("tma_", lower, NULL);
}

static char *as_unit(const char *text)
{
    gboolean is_percent = *text == '%' || pmon_text_starts(text, "percent");
    return is_percent ? g_strdup("%") : g_strstrip(pmon_printable(text));
}

/* The number in "@own > number". The rest of a threshold tests the node's ancestors. */
static double own_threshold(const char *formula, const char *own)
{
    for (const char *at = formula; *at;) {
        gsize length = strspn(at, WORD_CHARACTERS);
        const char *next = at + length + strspn(at + length, " ");
        if (length && length == strlen(own) && !strncmp(at, own, length) && *next == '>') {
            char *end;
            double number = g_ascii_strtod(next + 1, &end);
            return end > next + 1 && isfinite(number) ? number : NAN;
        }
        at += MAX(length, 1);
    }
    return NAN;
}

static GHashTable *read_aliases(JsonObject *object, const char *key)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) aliases = pmon_json_objects(pmon_json_member(object, key));
    for (guint i = 0; i < aliases->len; i++)
        g_hash_table_insert(names, g_ascii_strdown(pmon_json_text(aliases->pdata[i], "Alias"), -1),
                            g_strstrip(pmon_printable(pmon_json_text(aliases->pdata[i], "Name"))));
    return names;
}

static double read_intels_threshold(JsonObject *object)
{
    JsonObject *threshold = pmon_json_object(object, "Threshold");
    g_autoptr(GPtrArray) aliases =
        pmon_json_objects(threshold ? pmon_json_member(threshold, "ThresholdMetrics") : NULL);
    for (guint i = 0; i < aliases->len; i++) {
        if (g_str_equal(pmon_json_text(aliases->pdata[i], "Value"),
                        pmon_json_text(object, "LegacyName")))
            return own_threshold(pmon_json_text(threshold, "Formula"),
                                 pmon_json_text(aliases->pdata[i], "Alias"));
    }
    return NAN;
}

static void read_intels(JsonObject *object, PmonVendorMetric *metric)
{
    gboolean is_tma = pmon_text_equal(pmon_json_text(object, "Category"), "TMA");
    metric->name = as_name(pmon_json_text(object, "MetricName"), is_tma);
    metric->formula = pmon_printable(pmon_json_text(object, "Formula"));
    metric->unit = as_unit(pmon_json_text(object, "UnitOfMeasure"));
    metric->threshold = read_intels_threshold(object);
    metric->events = read_aliases(object, "Events");
    metric->constants = read_aliases(object, "Constants");
    const char *parent = pmon_json_text(object, "ParentCategory"),
               *samples = pmon_json_text(object, "LocateWith");
    metric->parents = g_new0(char *, 2);
    metric->parents[0] = *parent ? as_name(parent, is_tma) : NULL;
    g_autofree char *sample = g_strstrip(g_strndup(samples, strcspn(samples, ";")));
    metric->sample = *sample && *sample != '#' ? pmon_printable(sample) : NULL;
}

static GStrv parents_in(const char *group_list)
{
    g_auto(GStrv) groups = g_strsplit(group_list, ";", -1);
    g_autoptr(GStrvBuilder) parents = g_strv_builder_new();
    for (char **group = groups; *group; group++) {
        if (!pmon_text_ends(g_strstrip(*group), GROUP_SUFFIX))
            continue;
        (*group)[strlen(*group) - strlen(GROUP_SUFFIX)] = '\0';
        g_strv_builder_add(parents, *group);
    }
    return g_strv_builder_end(parents);
}

/* Intel's are at the end of the long description: "Sample with: A.B_PS;C.D. Related metrics: …" */
static char *sample_in(const char *description)
{
    const char *at = strstr(description, "Sample with: ");
    if (!at)
        return NULL;
    at += strlen("Sample with: ");
    char *name = g_strndup(at, strspn(at, WORD_CHARACTERS));
    if (g_str_has_suffix(name, "."))
        name[strlen(name) - 1] = '\0';
    if (g_str_has_suffix(name, "_PS"))
        name[strlen(name) - strlen("_PS")] = '\0';
    return name;
}

static void read_kernels(JsonObject *object, PmonVendorMetric *metric)
{
    const char *scale_unit = pmon_json_text(object, "ScaleUnit");
    char *unit;
    double scale = g_ascii_strtod(scale_unit, &unit);
    metric->scale = unit > scale_unit && isfinite(scale) ? scale : 1;
    metric->unit = as_unit(unit);
    metric->name = as_name(pmon_json_text(object, "MetricName"), FALSE);
    metric->formula = pmon_printable(pmon_json_text(object, "MetricExpr"));
    metric->core_pmu = pmon_listed_core_pmu(object);
    metric->parents = parents_in(pmon_json_text(object, "MetricGroup"));
    metric->threshold =
        metric->scale * own_threshold(pmon_json_text(object, "MetricThreshold"), metric->name);
    metric->sample = sample_in(pmon_json_text(object, "PublicDescription"));
}

PmonVendorMetric *pmon_vendor_metric_read(JsonObject *object)
{
    const char *name = pmon_json_text(object, "MetricName");
    if (!name[strspn(name, " \t\n\v\f\r")])
        return NULL;
    PmonVendorMetric *metric = g_new0(PmonVendorMetric, 1);
    metric->scale = 1;
    metric->description = pmon_printable(pmon_json_text(object, "BriefDescription"));
    (pmon_json_member(object, "MetricExpr") ? read_kernels : read_intels)(object, metric);
    return metric;
}

void pmon_vendor_metric_free(PmonVendorMetric *metric)
{
    g_free(metric->name);
    g_free(metric->description);
    g_free(metric->formula);
    g_free(metric->unit);
    g_free(metric->sample);
    g_strfreev(metric->parents);
    g_clear_pointer(&metric->events, g_hash_table_unref);
    g_clear_pointer(&metric->constants, g_hash_table_unref);
    g_free(metric);
}
