#include "catalog/vendor_metrics.h"

#include <glib/gi18n-lib.h>

#include "catalog/kinds.h"
#include "catalog/vendor_formula.h"
#include "model/text.h"

#define PREFIX "vendor."
#define BYTES_IN_A_CALL 2048 /* a longer formula counts as several uses */
#define SHOWN_BYTES 1000     /* of a formula; Intel's run to 30,000 */

/* libpfm4's names are not quite the vendors', and the user's metrics must not change theirs. */
static const PmonSpecKind *const kinds_in_formula[] = {&pmon_kind_vendor_metric, &pmon_kind_listed,
                                                       &pmon_kind_kernel, &pmon_kind_sysfs, NULL};

static const PmonVendorMetric *metric_in(const PmonResolver *resolver, const PmonVendorList *list,
                                         const char *name)
{
    return pmon_vendor_list_metric(list, pmon_core_pmu_name(resolver->type), name);
}

/* A file for this core is preferred. If there is only another's, sets @misfit. */
static PmonListedMetric find(const PmonResolver *resolver, const char *name, PmonVerdict *misfit)
{
    const GArray *lists = pmon_vendor_lists_all(resolver->vendor_lists);
    for (guint i = 0; i < lists->len; i++) {
        const PmonLoadedList *loaded = &g_array_index(lists, PmonLoadedList, i);
        const PmonVendorMetric *metric = metric_in(resolver, loaded->list, name);
        if (metric)
            *misfit = pmon_loaded_list_fits(loaded, resolver->type);
        if (metric && !misfit->reason)
            return (PmonListedMetric){.list = loaded->list, .metric = metric};
    }
    return (PmonListedMetric){0};
}

/* The vendors add up the threads of a core, and divide by the packages of the whole machine. */
static void take_vendors_scopes(PmonMeasure *measure)
{
    for (guint i = 0; i < measure->events->len; i++) {
        PmonEvent *event = measure->events->pdata[i];
        if (event->codes->len && pmon_event_code(event, 0)->pmu_class == PMON_PMU_CORE)
            event->scope = PMON_SCOPE_THREAD;
        else if (event->scope == PMON_SCOPE_PACKAGE)
            event->scope = PMON_SCOPE_SYSTEM;
    }
}

static char *sample_of(const PmonResolver *inner, const PmonVendorMetric *metric)
{
    g_autofree char *spec = metric->sample ? pmon_vendor_formula_spec(metric->sample) : NULL;
    g_autoptr(PmonMeasure) sample = spec ? pmon_resolve(inner, spec) : NULL;
    return sample && sample->verdict.status == PMON_STATUS_OK && !sample->column.formula
               ? g_steal_pointer(&spec)
               : NULL;
}

/* What only the metric that the user named has. Those that it uses stay unscaled. */
static void finish(const PmonResolver *inner, const PmonVendorMetric *metric, PmonMeasure *measure)
{
    if (measure->verdict.status == PMON_STATUS_INVALID)
        measure->verdict = pmon_verdict(PMON_REASON_BAD_VENDOR_FORMULA, inner->list->file_name,
                                        pmon_reason_text(measure->verdict.reason));
    if (!measure->events->len)
        pmon_measure_refuse(measure, pmon_verdict(PMON_REASON_NO_EVENT_IN_METRIC));
    if (measure->verdict.status != PMON_STATUS_OK)
        return;
    if (metric->scale != 1) {
        pmon_measure_add_step(measure, (PmonStep){PMON_STEP_NUMBER, .number = metric->scale});
        pmon_measure_add_step(measure, (PmonStep){PMON_STEP_MULTIPLY});
    }
    take_vendors_scopes(measure);
    gboolean is_sum = pmon_measure_pooling(measure).kind == PMON_POOL_BY_ADDING;
    /* A sum that its file divides by the duration is a rate already, in a unit of its own. */
    if (is_sum && !strpbrk(metric->unit, "%/") && !strcasestr(metric->formula, "duration")) {
        g_autofree char *unit = g_strconcat(*metric->unit ? metric->unit : "1", "/s", NULL);
        pmon_measure_describe(measure, NULL, unit, NULL);
    }
    measure->column.is_count = is_sum && g_str_has_suffix(measure->column.unit, "/s");
    measure->n_written = 1;
    measure->is_node = g_str_equal(metric->unit, "%");
    measure->sample_spec = sample_of(inner, metric);
    if (!measure->sample_spec && measure->is_node)
        measure->sample_spec = g_strdup("cycles");
}

static void resolve_metric(const PmonResolver *resolver, PmonListedMetric found,
                           PmonMeasure *measure)
{
    guint n_calls = 0;
    PmonMetricCall call = {.metric = found.metric,
                           .name = found.metric->name,
                           .outer = resolver->call,
                           .n_calls = resolver->call ? resolver->call->n_calls : &n_calls};
    PmonResolver inner = *resolver;
    inner.kinds = kinds_in_formula;
    inner.list = found.list;
    inner.call = &call;
    inner.offset = 0;
    inner.is_quiet = TRUE;
    pmon_measure_describe(measure, NULL, found.metric->unit, found.metric->description);
    *call.n_calls += call.outer ? strlen(found.metric->formula) / BYTES_IN_A_CALL : 0;
    PmonVerdict verdict = pmon_metric_call_check(&call);
    g_autofree char *formula =
        verdict.reason ? NULL : pmon_vendor_formula_translate(&inner, found.metric);
    if (formula) {
        gsize shown = pmon_text_length_within(formula, SHOWN_BYTES);
        measure->column.formula =
            g_strdup_printf("%.*s%s", (int)shown, formula, formula[shown] ? "…" : "");
        pmon_resolve_expression(&inner, formula, measure);
    } else {
        pmon_measure_refuse(measure, verdict.reason
                                         ? verdict
                                         : pmon_verdict_invalid(_("It is longer than 1 MiB.")));
    }
    if (!resolver->list)
        finish(&inner, found.metric, measure);
}

static gboolean resolve_in_formula(const PmonResolver *resolver, const char *spec,
                                   PmonMeasure *measure)
{
    if (*spec == '?')
        return pmon_measure_refuse(measure, pmon_verdict(PMON_REASON_NEEDS_UNKNOWN_TERM, spec + 1));
    if (g_str_has_suffix(spec, ":R")) {
        g_autofree char *event = g_strndup(spec, strlen(spec) - 2);
        return pmon_measure_refuse(measure, pmon_verdict(PMON_REASON_NEEDS_RETIRE_LATENCY, event));
    }
    const PmonVendorMetric *metric = metric_in(resolver, resolver->list, spec);
    /* Intel's formulas name only events. */
    if (!metric || metric->events)
        return FALSE;
    resolve_metric(resolver, (PmonListedMetric){.list = resolver->list, .metric = metric}, measure);
    return TRUE;
}

static gboolean resolve(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    if (resolver->list)
        return resolve_in_formula(resolver, spec, measure);
    if (resolver->in_built_in || pmon_text_starts(spec, "os.") || pmon_text_starts(spec, "app."))
        return FALSE;
    PmonVerdict misfit = PMON_VERDICT_OK;
    PmonListedMetric found =
        find(resolver, spec + (pmon_text_starts(spec, PREFIX) ? strlen(PREFIX) : 0), &misfit);
    if (found.metric)
        resolve_metric(resolver, found, measure);
    return found.metric || (misfit.reason && pmon_measure_refuse(measure, misfit));
}

GArray *pmon_vendor_metrics_all(const PmonResolver *resolver)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(PmonListedMetric));
    const GArray *lists = pmon_vendor_lists_all(resolver->vendor_lists);
    for (guint i = 0; i < lists->len; i++) {
        const GPtrArray *metrics = g_array_index(lists, PmonLoadedList, i).list->metrics;
        for (guint m = 0; m < metrics->len; m++) {
            const PmonVendorMetric *metric = metrics->pdata[m];
            PmonListedMetric found = find(resolver, metric->name, &(PmonVerdict){0});
            if (found.metric == metric)
                g_array_append_val(all, found);
        }
    }
    return all;
}

char *pmon_vendor_metric_spec(const PmonResolver *resolver, const PmonVendorMetric *metric)
{
    g_autoptr(PmonMeasure) other = pmon_measure_new(metric->name);
    gboolean is_taken = pmon_metric_files_find(resolver->metrics, resolver->type, metric->name) ||
                        pmon_kind_kernel.resolve(resolver, metric->name, other) ||
                        pmon_kind_listed.resolve(resolver, metric->name, other);
    return g_strconcat(is_taken ? PREFIX : "", metric->name, NULL);
}

static void list(const PmonResolver *resolver, GPtrArray *entries)
{
    g_autoptr(GArray) all = pmon_vendor_metrics_all(resolver);
    for (guint i = 0; i < all->len; i++) {
        PmonListedMetric found = g_array_index(all, PmonListedMetric, i);
        g_autoptr(PmonMeasure) measure = pmon_measure_new(found.metric->name);
        resolve_metric(resolver, found, measure);
        g_autofree char *family = g_strdup_printf(_("Metrics of %s"), found.list->file_name);
        PmonEntry *entry =
            pmon_entries_add(entries, pmon_vendor_metric_spec(resolver, found.metric), family,
                             "metric", found.metric->description);
        entry->verdict = measure->verdict;
        for (guint e = 0; e < measure->events->len; e++)
            entry->scope = MAX(entry->scope, ((PmonEvent *)measure->events->pdata[e])->scope);
        pmon_measure_set_modes(measure, "u");
        entry->has_modes = measure->verdict.status == PMON_STATUS_OK;
    }
}

const PmonSpecKind pmon_kind_vendor_metric = {resolve, list};
