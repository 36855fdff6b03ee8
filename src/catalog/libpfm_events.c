/* Specs in libpfm4's syntax: [pmu::]EVENT[:MASK...][:modifier[=N]...]. */
#include <glib/gi18n-lib.h>

#include "catalog/kinds.h"
#include "catalog/libpfm.h"
#include "catalog/models.h"
#include "catalog/pmu_format.h"
#include "catalog/suggest.h"
#include "model/text.h"

/* libpfm4's own detection sees neither a root's processor nor a hybrid's second type. */
static const PmonPfmPmu *core_pmu(const PmonResolver *resolver)
{
    const char *name = pmon_model_lookup("Libpfm", resolver->type);
    const PmonPfmPmu *listed = name ? pmon_pfm_pmu(name) : NULL;
    if (listed)
        return listed;
    gboolean detectable = !resolver->machine->is_foreign && resolver->machine->types->len == 1 &&
                          resolver->machine->host->kernel == pmon_kernel_real();
    for (const PmonPfmPmu *pmu = pmon_pfm_pmus(); detectable && pmu->name; pmu++) {
        if (pmu->is_core && pmu->is_detected && !g_str_equal(pmu->name, "ix86arch"))
            return pmu;
    }
    return pmon_model_is_intel(resolver->type) ? pmon_pfm_pmu("ix86arch") : NULL;
}

static gboolean belongs_with(const PmonPfmPmu *pmu, const PmonPfmPmu *core)
{
    if (!core || pmu == core)
        return pmu == core;
    if (pmu->is_core)
        return FALSE;
    /* hsw_ep goes with hswep_unc_*, and clx with skx_unc_*. */
    g_autoptr(GString) prefix = g_string_new(g_str_equal(core->name, "clx") ? "skx" : core->name);
    g_string_replace(prefix, "_ep", "ep", 1);
    g_string_replace(prefix, "bdwep", "bdx", 1);
    g_string_append(prefix, g_str_has_prefix(core->name, "amd64") ? "_" : "_unc_");
    return g_str_has_prefix(pmu->name, prefix->str);
}

/* The kernel's PMUs behind an uncore one: its own box, or with @whole, all boxes of its kind. */
static GPtrArray *boxes_of(const PmonResolver *resolver, const PmonPfmPmu *pmu, gboolean whole,
                           char **name)
{
    g_autofree char *box = pmon_pfm_kernel_name(pmu);
    *name = !box ? g_strdup(pmu->name) : whole ? pmon_pmu_family(box) : g_steal_pointer(&box);
    return pmon_pmu_boxes(resolver->machine, *name);
}

static void explain_failure(const PmonResolver *resolver, const char *spec, const char *rest,
                            int event, const char *cause, PmonMeasure *measure)
{
    g_autoptr(GArray) masks = NULL;
    g_autoptr(GArray) modifiers = NULL;
    pmon_pfm_choices(event, &masks, &modifiers);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (guint i = 0; masks && i < masks->len; i++)
        g_ptr_array_add(names, (char *)g_array_index(masks, PmonChoice, i).name);
    if (!*rest && names->len) {
        g_autofree char *choices = g_strjoinv(", ", (char **)names->pdata);
        pmon_resolver_blame(resolver, measure, spec, rest, _("this event needs a unit mask: %s."),
                            choices);
        return;
    }
    for (guint i = 0; modifiers && i < modifiers->len; i++)
        g_ptr_array_add(names, (char *)g_array_index(modifiers, PmonChoice, i).name);
    for (const char *at = rest; *at; at += 1 + strcspn(at + 1, ":.")) {
        g_autofree char *word = g_strndup(at + 1, strcspn(at + 1, ":.="));
        if (!pmon_is_mode_letters(word) && !pmon_text_find((char **)names->pdata, word)) {
            g_autofree char *hint = pmon_suggest((char **)names->pdata, word);
            pmon_resolver_blame(resolver, measure, spec, at + 1,
                                _("this event has no unit mask or modifier “%s”.%s"), word, hint);
            return;
        }
    }
    pmon_resolver_blame(resolver, measure, spec, rest, "libpfm4: %s.", cause);
}

/* @name is @spec less its PMU. FALSE if @pmu has no such event. */
static gboolean resolve_on(const PmonResolver *resolver, const PmonPfmPmu *pmu, const char *spec,
                           const char *name, PmonMeasure *measure)
{
    const char *rest = name + strcspn(name, ":.,"), *description;
    g_autofree char *bare = g_strndup(name, rest - name);
    int event = pmon_pfm_find(pmu, bare);
    if (event < 0)
        return FALSE;
    pmon_pfm_event_name(event, &description);
    pmon_measure_describe(measure, NULL, "1/s", description);
    if (strchr(name, ','))
        return pmon_resolver_blame(resolver, measure, spec, strchr(name, ','),
                                   _("give each event on its own, without commas."));
    PmonPfmCode code;
    const char *cause = pmon_pfm_encode(pmu, name, &code);
    /* One of Intel's lists may have the whole name of an event that needs a unit mask here. */
    if (cause && !*rest && pmon_kind_listed.resolve(resolver, spec, measure))
        return TRUE;
    if (cause && !pmu->is_detected && !g_getenv("LIBPFM_ENCODE_INACTIVE")) {
        pmon_measure_refuse(measure, pmon_verdict(PMON_REASON_LIBPFM_INACTIVE, pmu->name));
    } else if (cause) {
        explain_failure(resolver, spec, rest, event, cause, measure);
    } else if (pmu->is_core) {
        PmonCode *added = pmon_event_code(
            pmon_resolver_add_core_code(resolver, measure, code.config[0], code.config[1]), 0);
        added->exclude_user = code.exclude_user;
        added->exclude_kernel = code.exclude_kernel;
    } else {
        g_autofree char *kernel_name = NULL;
        g_autoptr(GPtrArray) boxes = boxes_of(resolver, pmu, name == spec, &kernel_name);
        if (strstr(pmu->name, "rapl"))
            pmon_measure_refuse(measure, pmon_verdict(PMON_REASON_LIBPFM_ENERGY));
        else if (boxes->len)
            pmon_resolver_add_boxes(resolver, measure, boxes, code.config);
        else
            pmon_measure_refuse(measure, pmon_pmu_missing(resolver->machine, kernel_name));
    }
    return TRUE;
}

static gboolean resolve_qualified(const PmonResolver *resolver, const char *spec, const char *name,
                                  PmonMeasure *measure)
{
    g_autofree char *pmu_name = g_strndup(spec, name - spec - 2);
    if (pmon_text_equal(pmu_name, "perf"))
        return pmon_kind_kernel.resolve(resolver, name, measure);
    const PmonPfmPmu *pmu = pmon_pfm_pmu(pmu_name);
    if (!pmu)
        return pmon_resolver_blame(resolver, measure, spec, spec, _("libpfm4 has no PMU “%s”."),
                                   pmu_name);
    if (!resolve_on(resolver, pmu, spec, name, measure)) {
        g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
        for (int event = pmon_pfm_next(pmu, -1); event >= 0; event = pmon_pfm_next(pmu, event))
            g_ptr_array_add(names, (char *)pmon_pfm_event_name(event, NULL));
        g_autofree char *bare = g_strndup(name, strcspn(name, ":."));
        g_autofree char *hint = pmon_suggest((char **)names->pdata, bare);
        return pmon_resolver_blame(resolver, measure, spec, name, _("%s has no event “%s”.%s"),
                                   pmu->name, bare, hint);
    }
    gboolean architectural =
        g_str_equal(pmu->name, "ix86arch") && pmon_model_is_intel(resolver->type);
    if (!architectural && !belongs_with(pmu, core_pmu(resolver)))
        pmon_measure_refuse_foreign(measure,
                                    pmon_verdict(PMON_REASON_EVENT_OF_OTHER_PROCESSOR, pmu->name));
    return TRUE;
}

static gboolean resolve_name(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    /* Other kinds' specs need not pay for starting the library. */
    guint64 raw;
    if (strchr(spec, '/') || pmon_text_starts(spec, "os.") || pmon_text_starts(spec, "app.") ||
        (*spec == 'r' && g_ascii_string_to_unsigned(spec + 1, 16, 0, G_MAXUINT64, &raw, NULL)))
        return FALSE;
    const char *separator = strstr(spec, "::");
    if (separator)
        return resolve_qualified(resolver, spec, separator + 2, measure);
    const PmonPfmPmu *core = core_pmu(resolver);
    for (const PmonPfmPmu *pmu = pmon_pfm_pmus(); pmu->name; pmu++) {
        if (belongs_with(pmu, core) && resolve_on(resolver, pmu, spec, spec, measure))
            return TRUE;
    }
    return FALSE;
}

/* libpfm4 also reads Intel's spelling, EVENT.MASK, but there Intel's own lists come first. */
static gboolean is_dotted(const char *spec)
{
    return strchr(spec, '.') && !strstr(spec, "::");
}

static gboolean resolve_plain(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    return !is_dotted(spec) && resolve_name(resolver, spec, measure);
}

static gboolean resolve_dotted(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    return is_dotted(spec) && resolve_name(resolver, spec, measure);
}

static void list_pmu(const PmonResolver *resolver, const PmonPfmPmu *pmu, const char *prefix,
                     const char *kernel_name, GPtrArray *entries)
{
    const char *probe = pmu->is_core ? g_intern_static_string("cycles") : NULL;
    for (int event = pmon_pfm_next(pmu, -1); event >= 0; event = pmon_pfm_next(pmu, event)) {
        const char *description, *name = pmon_pfm_event_name(event, &description);
        PmonEntry *entry = pmon_entries_add(
            entries, g_strconcat(prefix, name, NULL),
            pmu->is_core ? _("Processor events") : _("Uncore events"), kernel_name, description);
        entry->scope = pmu->is_core ? PMON_SCOPE_THREAD : PMON_SCOPE_PACKAGE;
        entry->has_modes = pmu->is_core;
        pmon_pfm_choices(event, &entry->masks, &entry->modifiers);
        if (!probe && !entry->masks)
            probe = g_intern_string(entry->spec);
        /* A Netburst event has counters of its own, and its own objections from the kernel. */
        entry->probe = g_str_has_prefix(pmu->name, "netburst") ? NULL : probe;
        if (*prefix && !belongs_with(pmu, core_pmu(resolver)))
            entry->verdict = pmon_verdict(PMON_REASON_EVENT_OF_OTHER_PROCESSOR, pmu->name);
    }
}

static void list(const PmonResolver *resolver, GPtrArray *entries)
{
    const PmonPfmPmu *core = core_pmu(resolver);
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const PmonPfmPmu *pmu = pmon_pfm_pmus(); pmu->name; pmu++) {
        if (pmu == core) {
            list_pmu(resolver, pmu, "", pmon_core_pmu_name(resolver->type), entries);
        } else if (belongs_with(pmu, core)) {
            g_autofree char *name = NULL;
            g_autoptr(GPtrArray) boxes = boxes_of(resolver, pmu, TRUE, &name);
            if (boxes->len && g_hash_table_add(listed, g_strdup(name)))
                list_pmu(resolver, pmu, "", name, entries);
        }
    }
}

GPtrArray *pmon_libpfm_list_qualified(const PmonResolver *resolver, const char *pattern)
{
    const char *separator = strstr(pattern, "::");
    g_autofree char *name = separator ? g_strstrip(g_strndup(pattern, separator - pattern)) : NULL;
    const PmonPfmPmu *pmu = name ? pmon_pfm_pmu(name) : NULL;
    if (!pmu)
        return NULL;
    GPtrArray *entries = pmon_entries_new();
    g_autofree char *prefix = g_strconcat(pmu->name, "::", NULL);
    list_pmu(resolver, pmu, prefix, pmu->name, entries);
    return entries;
}

const PmonSpecKind pmon_kind_libpfm = {resolve_plain, list};
const PmonSpecKind pmon_kind_libpfm_dotted = {resolve_dotted};
