/* Raw codes and sysfs PMUs in perf's syntax: r01d1, cpu/event=0xd1,umask=1/u, msr/tsc/. */
#include <glib/gi18n-lib.h>
#include <linux/perf_event.h>
#include <math.h>

#include "catalog/kinds.h"
#include "catalog/perf_spellings.h"
#include "catalog/pmu_format.h"
#include "catalog/suggest.h"
#include "model/text.h"

typedef struct {
    const PmonResolver *resolver;
    PmonMeasure *measure;
    const char *spec;
    const PmonPmu *pmu;
    guint64 config[3];
    char *alias;       /* the named event of the PMU that the spec uses */
    GPtrArray *wanted; /* terms that the alias leaves to the user */
    GPtrArray *given;
    /* A listed event's bits count where no term gives any. A term is also placed among ones, so
     * that its bits are those in which the two agree. */
    guint64 listed[3], among_ones[3];
    gboolean names_event;
    PmonMeasure *generic; /* one of the kernel's generic events that it names, or NULL */
} Terms;

static gboolean parse_raw(const char *text, guint64 *config)
{
    if (g_ascii_tolower(*text) != 'r')
        return FALSE;
    text += pmon_text_starts(text + 1, "0x") ? 3 : 1;
    return g_ascii_string_to_unsigned(text, 16, 0, G_MAXUINT64, config, NULL);
}

static GStrv list_aliases(const PmonHost *host, const PmonPmu *pmu)
{
    g_auto(GStrv) names = pmon_host_list(host, PMON_PMU_DIR "/%s/events", pmu->name);
    g_autoptr(GStrvBuilder) aliases = g_strv_builder_new();
    for (char **name = names; *name; name++) {
        if (!strchr(*name, '.'))
            g_strv_builder_add(aliases, *name);
    }
    return g_strv_builder_end(aliases);
}

static char *read_alias(const PmonHost *host, const PmonPmu *pmu, const char *alias,
                        const char *suffix)
{
    return pmon_host_read(host, PMON_PMU_DIR "/%s/events/%s%s", pmu->name, alias, suffix);
}

/* "read" is the name of an event, and also r followed by hex digits. */
static gboolean has_alias(const Terms *terms, const char *name)
{
    g_auto(GStrv) aliases = list_aliases(terms->resolver->machine->host, terms->pmu);
    return pmon_text_find(aliases, name) != NULL;
}

static gboolean is_given(const Terms *terms, const char *name)
{
    return g_ptr_array_find_with_equal_func(terms->given, name, g_str_equal, NULL);
}

static gboolean apply_terms(Terms *terms, const char *list, const char *blame);

/* perf also takes a generic or a listed event between the slashes: cpu/UOPS_ISSUED.ANY,cmask=1/. */
static gboolean apply_event(Terms *terms, const char *name)
{
    PmonResolver inner = *terms->resolver;
    inner.is_quiet = TRUE;
    g_autoptr(PmonMeasure) named = strpbrk(name, ":{") ? NULL : pmon_resolve(&inner, name);
    if (named && inner.list && named->verdict.status == PMON_STATUS_UNSUPPORTED)
        return pmon_measure_refuse(terms->measure, named->verdict);
    const PmonEvent *event =
        named && !named->column.formula && named->events->len == 1 ? named->events->pdata[0] : NULL;
    if (!event || !event->codes->len || named->verdict.status != PMON_STATUS_OK)
        return FALSE;
    const PmonCode *code = pmon_event_code(event, 0);
    g_autofree char *family = pmon_pmu_family(code->pmu);
    g_autofree char *own_family = pmon_pmu_family(terms->pmu->name);
    if (terms->pmu->is_core ? code->pmu_class != PMON_PMU_CORE : !g_str_equal(family, own_family))
        return FALSE;
    if (code->type == PERF_TYPE_HARDWARE || code->type == PERF_TYPE_HW_CACHE) {
        terms->generic = g_steal_pointer(&named);
        return TRUE;
    }
    memcpy(terms->listed, code->config, sizeof terms->listed);
    return TRUE;
}

static gboolean apply_alias(Terms *terms, const char *name, const char *where)
{
    const PmonHost *host = terms->resolver->machine->host;
    g_auto(GStrv) aliases = list_aliases(host, terms->pmu);
    const char *alias = terms->alias || terms->names_event ? NULL : pmon_text_find(aliases, name);
    g_autofree char *definition = alias ? read_alias(host, terms->pmu, alias, "") : NULL;
    if (definition && g_str_is_ascii(definition)) {
        terms->alias = g_strdup(alias);
        return apply_terms(terms, definition, where);
    }
    if (!terms->alias && !terms->names_event && *name && apply_event(terms, name))
        return terms->names_event = TRUE;
    if (*name && (terms->alias || terms->names_event) &&
        (has_alias(terms, name) || strchr(name, '.')))
        return !pmon_resolver_blame(terms->resolver, terms->measure, terms->spec, where,
                                    _("only one event may be named between the slashes."));
    g_auto(GStrv) formats = pmon_host_list(host, PMON_PMU_DIR "/%s/format", terms->pmu->name);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)aliases);
    g_strv_builder_addv(builder, (const char **)formats);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *hint = pmon_suggest(names, name);
    return !pmon_resolver_blame(terms->resolver, terms->measure, terms->spec, where,
                                _("%s has no event or term “%s”.%s"), terms->pmu->name, name, hint);
}

static gboolean is_own_term(const Terms *terms, const char *name)
{
    return terms->pmu && !pmon_text_equal(name, "name") &&
           (has_alias(terms, name) || pmon_pmu_place(terms->resolver->machine->host, terms->pmu,
                                                     name, 0, (guint64[3]){0}) == PMON_TERM_PLACED);
}

static gboolean apply_term(Terms *terms, const char *name, const char *text, const char *where)
{
    guint64 value = 1;
    if (terms->pmu && text && g_str_equal(text, "?")) {
        g_ptr_array_add(terms->wanted, g_strdup(name));
        return TRUE;
    }
    const char *objection;
    if (!is_own_term(terms, name) && pmon_perf_term_apply(name, text, terms->measure, &objection))
        return !objection || !pmon_resolver_blame(terms->resolver, terms->measure, terms->spec,
                                                  where, "%s", objection);
    if (!terms->pmu)
        return FALSE;
    if (text && !pmon_text_number(text, &value))
        return !pmon_resolver_blame(terms->resolver, terms->measure, terms->spec, where,
                                    _("“%s” is not a decimal or 0x number."), text);
    if (!text && parse_raw(name, &value) && !has_alias(terms, name))
        name = "config";
    g_ptr_array_add(terms->given, g_ascii_strdown(name, -1));
    switch (
        pmon_pmu_place(terms->resolver->machine->host, terms->pmu, name, value, terms->config)) {
    case PMON_TERM_PLACED:
        pmon_pmu_place(terms->resolver->machine->host, terms->pmu, name, value, terms->among_ones);
        return TRUE;
    case PMON_TERM_TOO_LARGE:
        return !pmon_resolver_blame(terms->resolver, terms->measure, terms->spec, where,
                                    _("%s is too large for the term %s."), text, name);
    default:
        if (text && has_alias(terms, name))
            return !pmon_resolver_blame(terms->resolver, terms->measure, terms->spec, where,
                                        _("%s is an event, and takes no value."), name);
        return apply_alias(terms, name, where);
    }
}

/* @list runs to a slash or its end. An alias's own terms are blamed on the place of its name. */
static gboolean apply_terms(Terms *terms, const char *list, const char *blame)
{
    for (const char *at = list;; at++) {
        gsize length = strcspn(at, ",/");
        /* name='a,b' */
        const char *quote = memchr(at, '\'', length),
                   *end = quote ? strpbrk(quote + 1, "'/") : NULL;
        if (end && *end == '\'')
            length = end - at + strcspn(end, ",/");
        g_autofree char *name = g_strndup(at, length);
        char *value = strchr(name, '=');
        if (value) {
            *value++ = '\0';
            g_strstrip(value);
        }
        g_strstrip(name);
        /* The user's value outranks an alias's, in either order. */
        gboolean is_overridden = blame && is_given(terms, name);
        if (!is_overridden && !apply_term(terms, name, value, blame ? blame : at))
            return FALSE;
        at += length;
        if (*at != ',')
            return TRUE;
    }
}

static void apply_alias_details(const Terms *terms, PmonEvent *event)
{
    const PmonHost *host = terms->resolver->machine->host;
    g_autofree char *scale = read_alias(host, terms->pmu, terms->alias, ".scale");
    g_autofree char *unit = read_alias(host, terms->pmu, terms->alias, ".unit");
    g_autofree char *snapshot = read_alias(host, terms->pmu, terms->alias, ".snapshot");
    g_autofree char *per_package = read_alias(host, terms->pmu, terms->alias, ".per-pkg");
    event->scale = scale ? g_ascii_strtod(scale, NULL) : 1;
    if (!isfinite(event->scale) || event->scale == 0)
        pmon_measure_refuse(terms->measure, pmon_verdict(PMON_REASON_BAD_SCALE));
    /* The scale of an event for both threads, such as topdown-total-slots, expects their sum. */
    if (scale && terms->pmu->is_core)
        event->scope = PMON_SCOPE_THREAD;
    event->is_level = g_strcmp0(snapshot, "1") == 0;
    /* Processors bring their energy counters up to date about once a millisecond. */
    event->tick_ms = !event->is_level && g_strcmp0(unit, "Joules") == 0;
    if (g_strcmp0(per_package, "1") == 0)
        event->scope = MAX(event->scope, PMON_SCOPE_PACKAGE);
    terms->measure->column.is_count = !event->is_level;
    g_autofree char *shown = event->is_level ? g_strdup(unit ? unit : "")
                                             : g_strconcat(unit && *unit ? unit : "1", "/s", NULL);
    pmon_measure_describe(terms->measure, NULL, shown, NULL);
}

/* The boxes of one family need not list the same events. */
static void keep_boxes_with_alias(const PmonHost *host, GPtrArray *boxes, const char *list)
{
    g_autofree char *text = g_strndup(list, strcspn(list, "/"));
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    g_autoptr(GPtrArray) having = g_ptr_array_new();
    for (guint i = 0; boxes->len > 1 && i < boxes->len; i++) {
        g_auto(GStrv) aliases = list_aliases(host, boxes->pdata[i]);
        char **word = words;
        while (*word && !pmon_text_find(aliases, g_strstrip(*word)))
            word++;
        if (*word)
            g_ptr_array_add(having, boxes->pdata[i]);
    }
    if (!having->len)
        return;
    g_ptr_array_set_size(boxes, 0);
    g_ptr_array_extend(boxes, having, NULL, NULL);
}

/* One code would mean other things on another kind of box. */
static gboolean check_one_family(const PmonResolver *resolver, const char *spec,
                                 const GPtrArray *boxes, PmonMeasure *measure)
{
    g_autofree char *first = pmon_pmu_family(((const PmonPmu *)boxes->pdata[0])->name);
    for (guint i = 1; i < boxes->len; i++) {
        g_autofree char *other = pmon_pmu_family(((const PmonPmu *)boxes->pdata[i])->name);
        if (!g_str_equal(first, other))
            return !pmon_resolver_blame(resolver, measure, spec, spec,
                                        _("this matches both %s and %s. Name one of them."), first,
                                        other);
    }
    return TRUE;
}

static void resolve_terms(const PmonResolver *resolver, const char *spec, const char *list,
                          GPtrArray *boxes, PmonMeasure *measure)
{
    keep_boxes_with_alias(resolver->machine->host, boxes, list);
    if (!check_one_family(resolver, spec, boxes, measure))
        return;
    g_autoptr(GPtrArray) wanted = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) given = g_ptr_array_new_with_free_func(g_free);
    Terms terms = {resolver, measure, spec, boxes->pdata[0], .wanted = wanted, .given = given};
    memset(terms.among_ones, 0xff, sizeof terms.among_ones);
    gboolean good = apply_terms(&terms, list, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(terms.config); i++)
        terms.config[i] |= terms.listed[i] & (terms.config[i] ^ terms.among_ones[i]);
    g_autofree char *alias = terms.alias;
    g_autoptr(PmonMeasure) generic = terms.generic;
    for (guint i = 0; good && i < wanted->len; i++) {
        if (!is_given(&terms, wanted->pdata[i]))
            good = !pmon_resolver_blame(resolver, measure, spec, list,
                                        _("this event needs a value: add %s=NUMBER."),
                                        (char *)wanted->pdata[i]);
    }
    if (!good)
        return;
    if (terms.pmu->is_core && terms.pmu != resolver->type->pmu) {
        pmon_measure_refuse(measure,
                            pmon_verdict(PMON_REASON_EVENT_OF_OTHER_TYPE, terms.pmu->name));
        return;
    }
    if (generic && (terms.config[0] || terms.config[1] || terms.config[2])) {
        pmon_resolver_blame(resolver, measure, spec, list,
                            _("%s is a generic event, and takes no terms. Give its code, or the "
                              "kernel's name for it."),
                            generic->column.spec);
        return;
    }
    if (generic) {
        PmonCode code = *pmon_event_code(generic->events->pdata[0], 0);
        g_array_append_val(pmon_measure_add_event(measure, PMON_SOURCE_PERF)->codes, code);
        return;
    }
    PmonEvent *event =
        terms.pmu->is_core
            ? pmon_resolver_add_core_code(resolver, measure, terms.config[0], terms.config[1])
            : pmon_resolver_add_boxes(resolver, measure, boxes, terms.config);
    pmon_event_code(event, 0)->config[2] = terms.config[2];
    if (alias)
        apply_alias_details(&terms, event);
}

/* A PMU that other machines have is a known name, and not a mistake. */
static void refuse_pmu(const PmonResolver *resolver, const char *spec, const char *name,
                       PmonMeasure *measure)
{
    static const char *const known[] = {"cpu", "uncore_", "amd_", "arm", "cstate_", "power", "msr"};
    for (guint i = 0; i < G_N_ELEMENTS(known); i++) {
        if (pmon_text_starts(name, known[i])) {
            pmon_measure_refuse(measure, pmon_pmu_missing(resolver->machine, name));
            return;
        }
    }
    g_auto(GStrv) names = pmon_host_list(resolver->machine->host, PMON_PMU_DIR);
    g_autofree char *hint = pmon_suggest(names, name);
    pmon_resolver_blame(resolver, measure, spec, spec, "%s%s",
                        pmon_reason_text(pmon_pmu_missing(resolver->machine, name).reason), hint);
}

static GPtrArray *find_boxes(const PmonResolver *resolver, const char *name)
{
    if (strpbrk(name, PMON_WILDCARDS))
        return pmon_pmu_boxes_matching(resolver->machine, name, resolver->type->pmu);
    return pmon_pmu_boxes(resolver->machine,
                          pmon_text_equal(name, "cpu") ? pmon_core_pmu_name(resolver->type) : name);
}

/* perf also takes the core's named events without their PMU. */
static gboolean resolve_bare_alias(const PmonResolver *resolver, const char *spec,
                                   PmonMeasure *measure)
{
    g_auto(GStrv) aliases =
        resolver->type->pmu ? list_aliases(resolver->machine->host, resolver->type->pmu) : NULL;
    if (!pmon_text_find(aliases, spec))
        return FALSE;
    g_autoptr(GPtrArray) boxes = find_boxes(resolver, "cpu");
    resolve_terms(resolver, spec, spec, boxes, measure);
    return TRUE;
}

/* perf also takes terms after an event's name: cycles/period=1003/, UOPS_ISSUED.ANY/cmask=1/. */
static gboolean resolve_event_with_terms(const PmonResolver *resolver, const char *spec,
                                         const char *name, PmonMeasure *measure)
{
    PmonResolver inner = *resolver;
    inner.is_quiet = TRUE;
    gboolean is_typed = *name && !resolver->in_built_in && !resolver->list;
    g_autoptr(PmonMeasure) named = is_typed ? pmon_resolve(&inner, name) : NULL;
    if (!named || named->verdict.status == PMON_STATUS_INVALID || named->column.formula ||
        named->events->len != 1)
        return FALSE;
    const char *list = spec + strlen(name) + 1;
    const PmonEvent *event = named->events->pdata[0];
    pmon_measure_describe(measure, NULL, named->column.unit, named->column.explanation);
    Terms terms = {resolver, measure, spec};
    if (*list == '/' || apply_terms(&terms, list, NULL) || measure->verdict.reason) {
        measure->column.is_count = named->column.is_count;
        pmon_measure_splice(measure, named);
        return TRUE;
    }
    if (!event->codes->len || pmon_event_code(event, 0)->pmu_class != PMON_PMU_CORE)
        return pmon_resolver_blame(resolver, measure, spec, list,
                                   _("this event takes only name= and period=."));
    g_autofree char *within = g_strdup_printf("cpu/%s,%.*s/", name, (int)strcspn(list, "/"), list);
    return pmon_kind_sysfs.resolve(resolver, within, measure);
}

static gboolean resolve(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    guint64 raw;
    if (parse_raw(spec, &raw))
        return pmon_resolver_add_core_code(resolver, measure, raw, 0) != NULL;
    /* A disk's name may hold a slash. */
    if (pmon_os_counter_find(spec))
        return FALSE;
    const char *open = strchr(spec, '/');
    if (!open)
        return resolve_bare_alias(resolver, spec, measure);
    const char *close = strchr(open + 1, '/');
    if (!close)
        return pmon_resolver_blame(resolver, measure, spec, spec + strlen(spec),
                                   _("the closing / is missing."));
    if (close[1] && !pmon_is_mode_letters(close + 1))
        return pmon_resolver_blame(
            resolver, measure, spec, close + 1,
            _("only modifiers, such as u, k or p, may follow the closing /."));
    g_autofree char *name = g_strndup(spec, open - spec);
    g_autoptr(GPtrArray) boxes = find_boxes(resolver, name);
    if (boxes->len)
        resolve_terms(resolver, spec, open + 1, boxes, measure);
    else if (!resolve_event_with_terms(resolver, spec, name, measure))
        refuse_pmu(resolver, spec, name, measure);
    if (close[1])
        pmon_measure_set_modes(measure, close + 1);
    return TRUE;
}

static void list_pmu(const PmonResolver *resolver, const PmonPmu *pmu, const char *family,
                     GHashTable *listed, GPtrArray *entries)
{
    const PmonHost *host = resolver->machine->host;
    g_auto(GStrv) aliases = list_aliases(host, pmu);
    const char *probe = NULL;
    for (char **alias = aliases; *alias; alias++) {
        g_autofree char *spec = g_strdup_printf("%s/%s/", family, *alias);
        if (!g_hash_table_add(listed, g_strdup(spec)))
            continue;
        g_autofree char *definition = read_alias(host, pmu, *alias, "");
        PmonEntry *entry = pmon_entries_add(entries, g_strdup(spec),
                                            _("Events named by the kernel"), family, definition);
        entry->scope = pmon_pmu_scope(resolver->machine, pmu);
        entry->has_modes = pmu->is_core;
        if (!probe && !strchr(entry->description, '?'))
            probe = g_intern_string(spec);
        /* A core has few of these, and they compete for different counters. */
        entry->probe = pmu->is_core && !strchr(entry->description, '?') ? NULL : probe;
    }
}

static void list(const PmonResolver *resolver, GPtrArray *entries)
{
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < resolver->machine->pmus->len; i++) {
        const PmonPmu *pmu = resolver->machine->pmus->pdata[i];
        g_autofree char *family = pmu->is_core ? g_strdup(pmu->name) : pmon_pmu_family(pmu->name);
        if (!pmu->is_core || pmu == resolver->type->pmu)
            list_pmu(resolver, pmu, family, listed, entries);
    }
}

const PmonSpecKind pmon_kind_sysfs = {resolve, list};
