/* Named metrics: formulas from the metric files. */
#include <glib/gi18n-lib.h>

#include "catalog/metric_files.h"
#include "model/text.h"

static gboolean has_word(const PmonMetric *metric, PmonMetricKey key, const char *word)
{
    return metric->values[key] && pmon_text_equal(metric->values[key], word);
}

static const char *translated(const PmonMetric *metric, PmonMetricKey key, const char *fallback)
{
    const char *text = metric->values[key];
    return text && *text ? _(text) : fallback;
}

static PmonMetricKey for_smt(const PmonResolver *resolver, const PmonMetric *metric,
                             PmonMetricKey plain, PmonMetricKey smt)
{
    return metric->values[smt] && pmon_machine_has_smt(resolver->machine, resolver->type) ? smt
                                                                                          : plain;
}

/* The first alternative whose events this machine has; failing that, the first. */
static PmonMeasure *resolve_formula(const PmonResolver *resolver, const PmonMetric *metric)
{
    const char *formula =
        metric->values[for_smt(resolver, metric, PMON_METRIC_FORMULA, PMON_METRIC_FORMULA_SMT)];
    g_auto(GStrv) alternatives = g_strsplit(formula ? formula : "", "|", -1);
    PmonResolver inner = {resolver->catalog, resolver->machine, resolver->type, resolver->depth + 1,
                          .in_built_in = !metric->place};
    g_autoptr(PmonMeasure) first = NULL;
    for (char **alternative = alternatives; *alternative; alternative++) {
        g_autoptr(PmonMeasure) part = pmon_measure_new(metric->name);
        part->column.formula = g_strdup(g_strstrip(*alternative));
        pmon_resolve_expression(&inner, *alternative, part);
        /* Going on after a mistake of the user's could take time without end. */
        if (part->verdict.status == PMON_STATUS_OK ||
            (metric->place && part->verdict.status == PMON_STATUS_INVALID))
            return g_steal_pointer(&part);
        if (!first)
            first = g_steal_pointer(&part);
    }
    return g_steal_pointer(&first);
}

static void apply_combine(const PmonMetric *metric, PmonEvent *event)
{
    if (event->scope > PMON_SCOPE_CORE)
        return;
    if (has_word(metric, PMON_METRIC_COMBINE, "mean"))
        event->is_mean = TRUE;
    else if (has_word(metric, PMON_METRIC_COMBINE, "once"))
        event->scope = PMON_SCOPE_CORE;
    else if (has_word(metric, PMON_METRIC_COMBINE, "sum"))
        event->scope = PMON_SCOPE_THREAD;
}

static void describe(const PmonResolver *resolver, const PmonMetric *metric, PmonMeasure *measure)
{
    PmonColumn *column = &measure->column;
    pmon_measure_describe(
        measure,
        translated(metric, for_smt(resolver, metric, PMON_METRIC_TITLE, PMON_METRIC_TITLE_SMT),
                   metric->name),
        metric->values[PMON_METRIC_UNIT], translated(metric, PMON_METRIC_EXPLANATION, NULL));
    column->is_count =
        g_str_has_suffix(column->unit, "/s") && !has_word(metric, PMON_METRIC_COMBINE, "mean");
    column->axis = has_word(metric, PMON_METRIC_AXIS, "success") ? PMON_AXIS_SUCCESS
                   : has_word(metric, PMON_METRIC_AXIS, "share") ? PMON_AXIS_SHARE
                                                                 : PMON_AXIS_RATE;
    measure->sample_spec = g_strdup(metric->values[PMON_METRIC_SAMPLE]);
}

static void resolve_metric(const PmonResolver *resolver, const PmonMetric *metric,
                           PmonMeasure *measure)
{
    describe(resolver, metric, measure);
    if (resolver->depth >= PMON_MAX_DEPTH) {
        pmon_measure_refuse(measure, pmon_verdict(PMON_STATUS_INVALID,
                                                  _("The metric %s is defined in terms of itself."),
                                                  metric->name));
        return;
    }
    g_autoptr(PmonMeasure) part = resolve_formula(resolver, metric);
    if (!part) {
        pmon_measure_refuse(
            measure, pmon_verdict(PMON_STATUS_UNSUPPORTED,
                                  _("No events are known that measure this on this processor.")));
        return;
    }
    if (part->verdict.status == PMON_STATUS_INVALID && !metric->place)
        part->verdict = pmon_verdict(PMON_STATUS_UNSUPPORTED,
                                     _("This machine lacks an event that this metric needs."));
    else if (part->verdict.status == PMON_STATUS_INVALID && resolver->depth == 0)
        part->verdict =
            pmon_verdict(PMON_STATUS_INVALID, "%s: %s", metric->place, part->verdict.reason);
    for (guint i = 0; i < part->events->len; i++)
        apply_combine(metric, part->events->pdata[i]);
    measure->column.formula = g_steal_pointer(&part->column.formula);
    pmon_measure_splice(measure, part);
    /* Prefetches can push misses above accesses. */
    if (measure->column.axis != PMON_AXIS_RATE)
        pmon_measure_add_step(measure, (PmonStep){PMON_STEP_CLAMP_PERCENT});
}

static gboolean resolve(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    const GPtrArray *metrics = pmon_metric_files_for(resolver->catalog->metrics, resolver->type);
    for (guint i = 0; i < metrics->len; i++) {
        const PmonMetric *metric = metrics->pdata[i];
        if (pmon_text_equal(metric->name, spec)) {
            resolve_metric(resolver, metric, measure);
            return TRUE;
        }
    }
    return FALSE;
}

static void list(const PmonResolver *resolver, GPtrArray *entries)
{
    const GPtrArray *metrics = pmon_metric_files_for(resolver->catalog->metrics, resolver->type);
    for (guint i = 0; i < metrics->len; i++) {
        const PmonMetric *metric = metrics->pdata[i];
        g_autoptr(PmonMeasure) measure = pmon_resolve(resolver, metric->name);
        /* What this processor cannot measure is not offered. */
        if (measure->verdict.status == PMON_STATUS_UNSUPPORTED && !metric->place)
            continue;
        PmonEntry *entry =
            pmon_entries_add(entries, g_strdup(metric->name),
                             translated(metric, PMON_METRIC_FAMILY, _("Your metrics")), "metric",
                             measure->column.explanation);
        entry->title = g_strdup(measure->column.title);
        entry->scope = measure->column.scope;
        entry->is_featured = TRUE;
        pmon_measure_set_modes(measure, "u");
        entry->has_modes = measure->verdict.status == PMON_STATUS_OK;
    }
}

const PmonSpecKind pmon_kind_metric = {resolve, list, .has_featured = TRUE};
