#include "catalog/titles.h"

#include <glib/gi18n-lib.h>

#include "catalog/kernel_events.h"
#include "catalog/os_counters.h"
#include "host/built_in.h"
#include "model/text.h"

#define COMMON_FILE "common.metrics"

typedef struct {
    GKeyFile *common;
    GPtrArray *processors; /* the other metric files; NULL until a metric needs them */
} Metrics;

static GKeyFile *load_metrics(const char *name)
{
    g_autofree char *path = g_strconcat("metrics/", name, NULL);
    return pmon_built_in_keys(path);
}

/* Whether some processor counts the metric in a way that has other words for @key. */
static gboolean varies(Metrics *metrics, const char *metric, const char *key)
{
    if (!metrics->processors) {
        metrics->processors = g_ptr_array_new_with_free_func((GDestroyNotify)g_key_file_unref);
        g_auto(GStrv) names = pmon_built_in_names("metrics");
        for (char **name = names; *name; name++) {
            if (!g_str_equal(*name, COMMON_FILE))
                g_ptr_array_add(metrics->processors, load_metrics(*name));
        }
    }
    for (guint i = 0; i < metrics->processors->len; i++) {
        GKeyFile *file = metrics->processors->pdata[i];
        if (g_key_file_has_group(file, metric) && g_key_file_has_key(file, metric, key, NULL))
            return TRUE;
    }
    return FALSE;
}

static void explain(PmonColumn *column, char *explanation)
{
    g_free(column->explanation);
    column->explanation = explanation;
}

/* One event as it is, or a share of the time that has passed. */
static gboolean is_averaged_over_time(const char *formula)
{
    return formula && (g_pattern_match_simple("*/{os.cpu.total-time}", formula) ||
                       (strrchr(formula, '{') == formula && g_str_has_suffix(formula, "}")));
}

static char *metric_title(Metrics *metrics, const char *name, PmonColumn *column)
{
    g_autofree char *title = g_key_file_get_value(metrics->common, name, "Title", NULL);
    g_autofree char *unit = g_key_file_get_value(metrics->common, name, "Unit", NULL);
    if (!title || !pmon_text_equal(column->unit, unit ? unit : ""))
        return NULL;
    g_autofree char *axis = g_key_file_get_value(metrics->common, name, "Axis", NULL);
    column->axis = !g_strcmp0(axis, "success") ? PMON_AXIS_SUCCESS
                   : !g_strcmp0(axis, "share") ? PMON_AXIS_SHARE
                                               : PMON_AXIS_RATE;
    g_autofree char *formula = g_key_file_get_value(metrics->common, name, "Formula", NULL);
    if (is_averaged_over_time(formula) && !varies(metrics, name, "Formula"))
        column->averaging = PMON_AVERAGE_OVER_TIME;
    g_autofree char *explanation = g_key_file_get_value(metrics->common, name, "Explanation", NULL);
    if (explanation && !varies(metrics, name, "Explanation"))
        explain(column, g_strdup(_(explanation)));
    /* What follows a comma is the way of counting: "L2 cache success, loads". */
    return g_strndup(_(title), strcspn(_(title), varies(metrics, name, "Title") ? "," : ""));
}

static char *kernel_event_title(const char *name, PmonColumn *column)
{
    const char *title, *explanation;
    if (!column->is_count || !pmon_kernel_event_describe(name, &title, &explanation))
        return NULL;
    explain(column, g_strdup(explanation));
    return g_strdup(title);
}

static char *os_counter_title(const char *spec, PmonColumn *column)
{
    const char *at = strchr(spec, '@');
    const PmonOsCounter *counter = pmon_os_counter_find(spec);
    if (!counter || !pmon_text_equal(column->unit, counter->unit))
        return NULL;
    column->averaging = PMON_AVERAGE_OVER_TIME;
    column->scope = pmon_os_counter_scope(counter);
    explain(column, pmon_os_counter_explanation(counter));
    return pmon_os_counter_title(counter, at ? at + 1 : NULL);
}

static void fill_in(Metrics *metrics, PmonColumn *column)
{
    gboolean is_user = pmon_text_ends(column->name, ":u");
    gboolean has_mode = is_user || pmon_text_ends(column->name, ":k");
    g_autofree char *name = g_strndup(column->name, strlen(column->name) - (has_mode ? 2 : 0));
    g_autofree char *lower = g_ascii_strdown(name, -1);
    /* A published counter and a PMU's event are no formulas. */
    if (g_str_has_prefix(lower, "app.") || g_pattern_match_simple("*/*/", lower))
        column->averaging = PMON_AVERAGE_OVER_TIME;
    g_autofree char *title = metric_title(metrics, lower, column);
    title = title ? title : kernel_event_title(name, column);
    title = title ? title : os_counter_title(name, column);
    if (!title)
        return;
    g_free(column->title);
    column->title =
        has_mode ? g_strdup_printf(is_user ? _("%s, user mode") : _("%s, kernel mode"), title)
                 : g_steal_pointer(&title);
}

void pmon_titles_fill_in(PmonColumn *columns, guint n_columns)
{
    Metrics metrics = {.common = load_metrics(COMMON_FILE)};
    for (guint i = 0; i < n_columns; i++)
        fill_in(&metrics, &columns[i]);
    g_key_file_unref(metrics.common);
    g_clear_pointer(&metrics.processors, g_ptr_array_unref);
}
