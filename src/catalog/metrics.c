/* Named metrics: formulas from the metric files. */
#include <glib/gi18n-lib.h>

#include "catalog/kinds.h"
#include "model/text.h"
#include "model/tree.h"

static gboolean has_word(const PmonMetric *metric, PmonMetricKey key, const char *word)
{
    return metric->values[key] && pmon_text_equal(metric->values[key], word);
}

static const char *translated(const PmonMetric *metric, PmonMetricKey key, const char *fallback)
{
    const char *text = metric->values[key];
    return text && *text ? _(text) : fallback;
}

/* The same on every core type, so that a hybrid's cores can share a column. */
static const char *title_of(const PmonMachine *machine, const PmonMetric *metric)
{
    gboolean has_smt = machine->cores->len < machine->online->len;
    const char *plain = translated(metric, PMON_METRIC_TITLE, metric->name);
    return has_smt ? translated(metric, PMON_METRIC_TITLE_SMT, plain) : plain;
}

/* Sample= names one event for all alternatives, or one for each. */
static char *sample_of(const PmonMetric *metric, guint alternative)
{
    const char *text = metric->values[PMON_METRIC_SAMPLE];
    g_auto(GStrv) specs = g_strsplit(text ? text : "", "|", -1);
    guint count = g_strv_length(specs);
    return count ? g_strdup(g_strstrip(specs[MIN(alternative, count - 1)])) : NULL;
}

/* The first alternative whose events this machine has; failing that, the first. */
static PmonMeasure *resolve_formula(const PmonResolver *resolver, const PmonMetricCall *call)
{
    const PmonMetric *metric = call->metric;
    const char *formula = metric->values[PMON_METRIC_FORMULA_SMT];
    if (!formula || !pmon_machine_has_smt(resolver->machine, resolver->type))
        formula = metric->values[PMON_METRIC_FORMULA];
    g_auto(GStrv) alternatives = g_strsplit(formula ? formula : "", "|", -1);
    PmonResolver inner = *resolver;
    inner.call = call;
    inner.offset = 0;
    inner.in_built_in = !metric->place;
    inner.is_quiet |= g_strv_length(alternatives) > 1;
    g_autoptr(PmonMeasure) first = NULL;
    for (guint i = 0; alternatives[i]; i++) {
        g_autoptr(PmonMeasure) part = pmon_measure_new(metric->name);
        part->column.formula = g_strdup(g_strstrip(alternatives[i]));
        part->sample_spec = sample_of(metric, i);
        pmon_resolve_expression(&inner, alternatives[i], part);
        if (part->verdict.status == PMON_STATUS_OK || *call->n_calls > PMON_MAX_CALLS)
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
    pmon_measure_describe(measure, title_of(resolver->machine, metric),
                          metric->values[PMON_METRIC_UNIT],
                          translated(metric, PMON_METRIC_EXPLANATION, NULL));
    column->is_count =
        g_str_has_suffix(column->unit, "/s") && !has_word(metric, PMON_METRIC_COMBINE, "mean");
    column->axis = has_word(metric, PMON_METRIC_AXIS, "success") ? PMON_AXIS_SUCCESS
                   : has_word(metric, PMON_METRIC_AXIS, "share") ? PMON_AXIS_SHARE
                                                                 : PMON_AXIS_RATE;
}

static void resolve_metric(const PmonResolver *resolver, const PmonMetric *metric,
                           PmonMeasure *measure)
{
    describe(resolver, metric, measure);
    guint n_calls = 0;
    PmonMetricCall call = {.metric = metric,
                           .name = metric->name,
                           .outer = resolver->call,
                           .n_calls = resolver->call ? resolver->call->n_calls : &n_calls};
    PmonVerdict verdict = pmon_metric_call_check(&call);
    if (verdict.status != PMON_STATUS_OK) {
        pmon_measure_refuse(measure, verdict);
        return;
    }
    g_autoptr(PmonMeasure) part = resolve_formula(resolver, &call);
    if (!part) {
        pmon_measure_refuse(measure, pmon_verdict(PMON_REASON_NO_FORMULA));
        return;
    }
    if (part->verdict.status == PMON_STATUS_INVALID && !metric->place) {
        part->verdict = pmon_verdict(PMON_REASON_METRIC_LACKS_EVENT);
    } else if (part->verdict.status == PMON_STATUS_INVALID && !part->blames_file) {
        part->verdict =
            pmon_verdict_invalid("%s: %s", metric->place, pmon_reason_text(part->verdict.reason));
        part->blames_file = TRUE;
    }
    for (guint i = 0; i < part->events->len; i++)
        apply_combine(metric, part->events->pdata[i]);
    measure->column.formula = g_steal_pointer(&part->column.formula);
    measure->sample_spec = g_steal_pointer(&part->sample_spec);
    pmon_measure_splice(measure, part);
    measure->is_node = metric->values[PMON_METRIC_PARENT] != NULL;
    measure->is_share_of_divisor = measure->is_node && !metric->place;
    if (measure->is_share_of_divisor)
        measure->n_written = 1;
    /* Prefetches can push misses above accesses. */
    if (measure->column.axis != PMON_AXIS_RATE)
        pmon_measure_add_step(measure, (PmonStep){measure->is_node ? PMON_STEP_CHECK_PERCENT
                                                                   : PMON_STEP_CLAMP_PERCENT});
}

static gboolean resolve(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    /* A user's metric called "cycles" must not change what the built-in ones count. */
    const PmonMetric *metric =
        resolver->in_built_in != pmon_metric_is_term(spec)
            ? NULL
            : pmon_metric_files_find(resolver->metrics, resolver->type, spec);
    if (metric)
        resolve_metric(resolver, metric, measure);
    return metric != NULL;
}

static void list(const PmonResolver *resolver, GPtrArray *entries)
{
    const GPtrArray *metrics = pmon_metric_files_for(resolver->metrics, resolver->type);
    for (guint i = 0; i < metrics->len; i++) {
        const PmonMetric *metric = metrics->pdata[i];
        if (pmon_metric_is_term(metric->name))
            continue;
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
        /* The lower levels are the Bottleneck view's, and would crowd the menu. */
        entry->is_featured = metric->place || !measure->is_node ||
                             has_word(metric, PMON_METRIC_PARENT, PMON_TREE_TOP);
        entry->verdict = measure->verdict;
        pmon_measure_set_modes(measure, "u");
        entry->has_modes = measure->verdict.status == PMON_STATUS_OK;
    }
}

const PmonSpecKind pmon_kind_metric = {resolve, list, .has_featured = TRUE};
