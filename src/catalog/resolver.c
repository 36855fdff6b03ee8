#include "catalog/resolver.h"

#include <glib/gi18n-lib.h>

#include "catalog/constants.h"
#include "catalog/formula.h"
#include "catalog/perf_spellings.h"
#include "catalog/suggest.h"
#include "host/device_names.h"
#include "model/printable.h"

GPtrArray *pmon_resolver_list(const PmonResolver *resolver, gboolean featured_only)
{
    /* A listing does not depend on the spec or metric that led to it. */
    PmonResolver lister = *resolver;
    lister.call = NULL;
    lister.offset = 0;
    lister.is_quiet = TRUE;
    GPtrArray *entries = pmon_entries_new();
    for (const PmonSpecKind *const *kind = resolver->kinds; *kind; kind++) {
        if ((*kind)->list && ((*kind)->has_featured || !featured_only))
            (*kind)->list(&lister, entries);
    }
    for (guint i = entries->len; featured_only && i-- > 0;) {
        if (!((PmonEntry *)entries->pdata[i])->is_featured)
            g_ptr_array_remove_index(entries, i);
    }
    return entries;
}

gboolean pmon_resolver_blame(const PmonResolver *resolver, PmonMeasure *measure, const char *spec,
                             const char *where, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *cause = g_strdup_vprintf(format, args);
    va_end(args);
    pmon_measure_blame(measure, resolver->offset + g_utf8_pointer_to_offset(spec, where), cause);
    return TRUE;
}

PmonVerdict pmon_metric_call_check(const PmonMetricCall *call)
{
    guint depth = 0;
    for (const PmonMetricCall *outer = call->outer; outer; outer = outer->outer, depth++) {
        if (outer->metric == call->metric)
            return pmon_verdict_invalid(_("The metric %s is defined in terms of itself."),
                                        call->name);
    }
    *call->n_calls += call->outer != NULL;
    if (*call->n_calls > PMON_MAX_CALLS || depth > PMON_MAX_DEPTH)
        return pmon_verdict_invalid(
            _("A metric may use other metrics at most %d times and %d deep."), PMON_MAX_CALLS,
            PMON_MAX_DEPTH);
    return PMON_VERDICT_OK;
}

static void refuse_unknown(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    if (resolver->in_built_in || resolver->list) {
        pmon_measure_refuse(measure, pmon_verdict(resolver->list ? PMON_REASON_NEEDS_LISTED_EVENT
                                                                 : PMON_REASON_NO_SUCH_EVENT,
                                                  spec));
        return;
    }
    g_autoptr(GPtrArray) entries =
        resolver->is_quiet ? pmon_entries_new() : pmon_resolver_list(resolver, FALSE);
    g_autofree char *hint = pmon_suggest_entries(entries, spec);
    pmon_measure_refuse(measure, pmon_verdict_invalid(_("Unknown event “%s”.%s"), spec, hint));
}

static void resolve_event(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    g_autofree char *name = g_strdup(spec);
    g_autoptr(GString) modes = g_string_new(NULL);
    for (char *colon; (colon = strrchr(name, ':')) && pmon_is_mode_letters(colon + 1);
         *colon = '\0')
        g_string_append(modes, colon + 1);
    const PmonSpecKind *const *kind = resolver->kinds;
    while (*kind && !(*kind)->resolve(resolver, name, measure))
        kind++;
    if (!*kind)
        refuse_unknown(resolver, name, measure);
    if (!modes->len)
        return;
    pmon_measure_set_modes(measure, modes->str);
    if (modes->len == 1 && !g_str_equal(measure->column.title, spec)) {
        g_autofree char *title = g_strdup_printf(
            g_ascii_tolower(*modes->str) == 'u' ? _("%s, user mode") : _("%s, kernel mode"),
            measure->column.title);
        pmon_measure_describe(measure, title, NULL, NULL);
    }
}

/* libpfm4 and the vendors' lists have their own meaning for some of perf's letters, and go first.
 */
static PmonMeasure *resolve_with_modifiers(const PmonResolver *resolver, const char *spec)
{
    g_autofree char *name = g_strdup(spec);
    char *colon = strrchr(name, ':');
    const char *modes = colon && pmon_is_mode_letters(colon + 1) ? spec + (colon + 1 - name) : NULL;
    if (modes)
        *colon = '\0';
    const char *letters = pmon_perf_modifiers_find(name);
    PmonResolver first = *resolver;
    first.is_quiet |= letters != NULL;
    PmonMeasure *measure = pmon_measure_new(spec);
    resolve_event(&first, spec, measure);
    if (!letters || measure->verdict.status != PMON_STATUS_INVALID)
        return measure;
    pmon_measure_free(measure);
    g_autofree char *bare = g_strndup(name, letters - name - (letters[-1] == ':'));
    measure = resolve_with_modifiers(resolver, bare);
    pmon_perf_modifiers_apply(letters, measure);
    if (modes)
        pmon_measure_set_modes(measure, modes);
    pmon_measure_respell(measure, spec);
    return measure;
}

static void resolve_formula(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    const char *equals = strchr(spec, '=');
    if (!equals || equals == spec || equals > strchr(spec, '{')) {
        pmon_resolver_blame(
            resolver, measure, spec, spec,
            _("a formula starts with a label, as in mpki=1000*{cache-misses}/{instructions}."));
        return;
    }
    g_free(measure->column.name);
    measure->column.name = g_strstrip(g_strndup(spec, equals - spec));
    measure->column.formula = g_strstrip(g_strdup(equals + 1));
    pmon_measure_describe(measure, measure->column.name, NULL, NULL);
    PmonResolver inner = *resolver;
    inner.offset += g_utf8_pointer_to_offset(spec, equals + 1);
    pmon_resolve_expression(&inner, equals + 1, measure);
}

static void suggest_braces(const char *spec, PmonMeasure *measure)
{
    g_autoptr(GRegex) names = g_regex_new(
        "(?<![\\w#.])(?!(min|max|if|else|and|or)(?![\\w.:-]))[A-Za-z][\\w.:@-]*", 0, 0, NULL);
    const char *expression = strchr(spec, '=') + 1;
    g_autofree char *braced = g_regex_replace(names, expression, -1, 0, "{\\0}", 0, NULL);
    pmon_measure_refuse(
        measure, strchr(braced, '{')
                     ? pmon_verdict_invalid(_("In a formula, each event stands in braces: %.*s%s"),
                                            (int)(expression - spec), spec, braced)
                     : pmon_verdict_invalid(_("A formula needs an event, in braces.")));
}

static gboolean check_text(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    if (!*spec)
        return !pmon_resolver_blame(resolver, measure, spec, spec, _("an event name is missing."));
    if (strlen(spec) > PMON_MAX_SPEC_LENGTH)
        return !pmon_measure_refuse(
            measure,
            pmon_verdict_invalid(_("A spec may be at most %d bytes long."), PMON_MAX_SPEC_LENGTH));
    for (const char *at = spec; *at; at++) {
        if (g_ascii_iscntrl(*at))
            return !pmon_resolver_blame(
                resolver, measure, spec, at,
                _("a tab, line break or other control character is not allowed."));
    }
    return TRUE;
}

/* The name of a device that is there may be typed as it is, even where it would read as syntax. */
static char *escape_device_names(const PmonHost *host, const char *text)
{
    GString *spec = g_string_new(NULL);
    for (const char *at; (at = strchr(text, '@'));) {
        g_string_append_len(spec, text, ++at - text);
        char end = strchr(spec->str, '{') ? '}' : '\0';
        g_autofree char *name = g_strndup(at, pmon_device_name_length(host, at, end));
        gboolean is_awkward = strpbrk(name, "{}:") || !pmon_is_printable(name);
        g_autofree char *escaped = is_awkward ? pmon_device_name_escape(name) : NULL;
        g_string_append(spec, escaped ? escaped : name);
        text = at + strlen(name);
    }
    return g_string_free(g_string_append(spec, text), FALSE);
}

PmonMeasure *pmon_resolve(const PmonResolver *resolver, const char *text)
{
    g_autofree char *escaped = strlen(text) <= PMON_MAX_SPEC_LENGTH && strcasestr(text, "os.")
                                   ? escape_device_names(resolver->machine->host, text)
                                   : NULL;
    g_autofree char *spec = g_strstrip(g_utf8_make_valid(escaped ? escaped : text, -1));
    PmonMeasure *measure = pmon_measure_new(spec);
    if (!check_text(resolver, spec, measure))
        return measure;
    if (strchr(spec, '{')) {
        resolve_formula(resolver, spec, measure);
    } else if (pmon_spec_is_formula(spec)) {
        suggest_braces(spec, measure);
    } else {
        pmon_measure_free(measure);
        measure = resolve_with_modifiers(resolver, spec);
    }
    for (guint i = 0; i < measure->events->len; i++)
        measure->column.scope =
            MAX(measure->column.scope, ((PmonEvent *)measure->events->pdata[i])->scope);
    return measure;
}

static PmonMeasure *resolve_operand(const char *spec, guint offset, gconstpointer resolver)
{
    PmonResolver inner = *(const PmonResolver *)resolver;
    inner.offset = offset;
    return pmon_resolve(&inner, spec);
}

static double resolve_constant(const char *name, gconstpointer data)
{
    const PmonResolver *resolver = data;
    return pmon_constant_value(name, resolver->machine, resolver->type, resolver->splits_cores);
}

void pmon_resolve_expression(const PmonResolver *resolver, const char *expression,
                             PmonMeasure *measure)
{
    PmonFormulaWords words = {.operand = resolve_operand,
                              .constant = resolve_constant,
                              .data = resolver,
                              .is_vendors = resolver->list != NULL};
    pmon_formula_parse(expression, resolver->offset, &words, measure);
}
