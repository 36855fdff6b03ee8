#include "catalog/pmu_format.h"

#include <fnmatch.h>

#include "catalog/listed_event.h"
#include "catalog/models.h"
#include "model/text.h"

#define INTEL_ANY_THREAD (1 << 21)

static const char *const config_names[] = {"config", "config1", "config2"};

static int config_index(const char *name)
{
    for (guint i = 0; i < G_N_ELEMENTS(config_names); i++) {
        if (pmon_text_equal(name, config_names[i]))
            return i;
    }
    return -1;
}

PmonTermResult pmon_format_place(const char *format, guint64 value, guint64 config[3])
{
    g_auto(GStrv) parts = g_strsplit(format, ":", 2);
    int index = parts[0] && parts[1] ? config_index(parts[0]) : -1;
    g_autoptr(PmonCpus) bits = index >= 0 ? pmon_cpus_parse(parts[1]) : NULL;
    if (!bits || !bits->len || pmon_cpus_at(bits, bits->len - 1) > 63)
        return PMON_TERM_UNKNOWN;
    if (bits->len < 64 && value >> bits->len)
        return PMON_TERM_TOO_LARGE;
    for (guint i = 0; i < bits->len; i++) {
        guint64 bit = G_GUINT64_CONSTANT(1) << pmon_cpus_at(bits, i);
        config[index] = value >> i & 1 ? config[index] | bit : config[index] & ~bit;
    }
    return PMON_TERM_PLACED;
}

PmonTermResult pmon_pmu_place(const PmonHost *host, const PmonPmu *pmu, const char *term,
                              guint64 value, guint64 config[3])
{
    int index = config_index(term);
    if (index >= 0) {
        config[index] |= value;
        return PMON_TERM_PLACED;
    }
    g_auto(GStrv) terms = pmon_host_list(host, PMON_PMU_DIR "/%s/format", pmu->name);
    const char *known = pmon_text_find(terms, term);
    g_autofree char *format =
        known ? pmon_host_read(host, PMON_PMU_DIR "/%s/format/%s", pmu->name, known) : NULL;
    return format ? pmon_format_place(format, value, config) : PMON_TERM_UNKNOWN;
}

char *pmon_pmu_family(const char *name)
{
    const char *last = strrchr(name, '_');
    gboolean numbered = last && last[1] && !last[1 + strspn(last + 1, G_CSET_DIGITS)];
    return numbered ? g_strndup(name, last - name) : g_strdup(name);
}

GPtrArray *pmon_pmu_boxes(const PmonMachine *machine, const char *name)
{
    g_autofree char *uncore = g_strconcat("uncore_", name, NULL);
    const char *spellings[] = {name, uncore};
    GPtrArray *boxes = g_ptr_array_new();
    for (guint s = 0; s < G_N_ELEMENTS(spellings) && !boxes->len; s++) {
        for (guint i = 0; i < machine->pmus->len; i++) {
            PmonPmu *pmu = machine->pmus->pdata[i];
            g_autofree char *family = pmon_pmu_family(pmu->name);
            if (pmon_text_equal(pmu->name, spellings[s]) ||
                (!pmu->is_core && pmon_text_equal(family, spellings[s])))
                g_ptr_array_add(boxes, pmu);
        }
    }
    return boxes;
}

GPtrArray *pmon_pmu_boxes_matching(const PmonMachine *machine, const char *pattern,
                                   const PmonPmu *preferred)
{
    g_autofree char *uncore = g_strconcat("uncore_", pattern, NULL);
    GPtrArray *boxes = g_ptr_array_new();
    for (guint i = 0; i < machine->pmus->len; i++) {
        PmonPmu *pmu = machine->pmus->pdata[i];
        if (!fnmatch(pattern, pmu->name, FNM_CASEFOLD) || !fnmatch(uncore, pmu->name, FNM_CASEFOLD))
            g_ptr_array_add(boxes, pmu);
    }
    gboolean has_preferred = g_ptr_array_find(boxes, preferred, NULL);
    for (guint i = boxes->len; has_preferred && i-- > 0;) {
        if (boxes->pdata[i] != preferred && ((PmonPmu *)boxes->pdata[i])->is_core)
            g_ptr_array_remove_index(boxes, i);
    }
    /* uncore_imc_* means the numbered boxes, and not uncore_imc_free_running_0 too. */
    g_autofree char *stem =
        g_strndup(pattern, strlen(pattern) - strlen("_*") * g_str_has_suffix(pattern, "_*"));
    g_autoptr(GPtrArray) family = pmon_pmu_boxes(machine, stem);
    if (family->len && g_ptr_array_find(boxes, family->pdata[0], NULL)) {
        g_ptr_array_unref(boxes);
        return g_steal_pointer(&family);
    }
    return boxes;
}

PmonScope pmon_pmu_scope(const PmonMachine *machine, const PmonPmu *pmu)
{
    if (!pmu->domains)
        return PMON_SCOPE_THREAD;
    if (pmu->domains->len < machine->n_packages)
        return PMON_SCOPE_SYSTEM;
    return g_str_has_suffix(pmu->name, "_core") ? PMON_SCOPE_CORE : PMON_SCOPE_PACKAGE;
}

PmonEvent *pmon_resolver_add_core_code(const PmonResolver *resolver, PmonMeasure *measure,
                                       guint64 config, guint64 config1)
{
    const PmonCoreType *type = resolver->type;
    gboolean intel = pmon_model_is_intel(type) && !g_str_has_prefix(type->id, "GenuineIntel-15-");
    guint64 select = config & 0xffff;
    PmonCode code = {
        .pmu = pmon_core_pmu_name(type),
        .pmu_class = PMON_PMU_CORE,
        .type = type->pmu ? type->pmu->type : PERF_TYPE_RAW,
        .config = {config, config1},
        .needs_slots =
            intel && (config == PMON_TOPDOWN_SLOTS_CONFIG || (select & 0xf8ff) == 0x8000),
    };
    PmonEvent *event = pmon_measure_add_event(measure, PMON_SOURCE_PERF);
    g_array_append_val(event->codes, code);
    if (intel && config & INTEL_ANY_THREAD)
        event->scope = PMON_SCOPE_CORE;
    return event;
}

/* A client's cache boxes all list clockticks, but their one fixed counter belongs to the first. */
static gboolean has_one_for_all_boxes(const PmonPmu *pmu, guint64 config)
{
    return config == PMON_INTEL_UNCORE_FIXED && g_str_has_prefix(pmu->name, "uncore_cbox_");
}

PmonEvent *pmon_resolver_add_boxes(const PmonResolver *resolver, PmonMeasure *measure,
                                   const GPtrArray *boxes, const guint64 config[3])
{
    PmonEvent *event = pmon_measure_add_event(measure, PMON_SOURCE_PERF);
    for (guint i = 0; i < boxes->len; i++) {
        const PmonPmu *pmu = boxes->pdata[i];
        if (i && has_one_for_all_boxes(pmu, config[0]))
            break;
        gboolean software = pmu->type == PERF_TYPE_SOFTWARE || pmu->type == PERF_TYPE_TRACEPOINT;
        PmonCode code = {
            .pmu = pmu->name,
            .pmu_class = software ? PMON_PMU_SOFTWARE : PMON_PMU_OTHER,
            .type = pmu->type,
            .config = {config[0], config[1], config[2]},
            .domains = pmu->domains,
        };
        g_array_append_val(event->codes, code);
        event->scope = pmon_pmu_scope(resolver->machine, pmu);
    }
    return event;
}

static gboolean has_pmu_starting(const PmonMachine *machine, const char *prefix)
{
    for (guint i = 0; i < machine->pmus->len; i++) {
        if (g_str_has_prefix(((PmonPmu *)machine->pmus->pdata[i])->name, prefix))
            return TRUE;
    }
    return FALSE;
}

/* NULL if no module would help: it is loaded, or there is no PMU at all, as in a virtual machine.
 */
static const char *missing_module(const PmonMachine *machine, const char *name)
{
    static const struct {
        const char *pmu, *processors, *module;
        const char *siblings[3]; /* the starts of the names that it registers */
    } drivers[] = {
        {"amd_[ldu]*",
         "AuthenticAMD-*;HygonGenuine-*",
         "amd_uncore",
         {"amd_l", "amd_df", "amd_nb"}},
        {"uncore_*", "GenuineIntel-6-*;GenuineIntel-1[89]-*", "intel_uncore", {"uncore_"}},
        {"cstate_*", "GenuineIntel-6-*;GenuineIntel-1[89]-*", "intel_cstate", {"cstate_"}},
        {"power", "GenuineIntel-6-*;GenuineIntel-1[89]-*;AuthenticAMD-2[3-9]-*", "rapl", {"power"}},
    };
    const PmonCoreType *type = machine->types->pdata[0];
    for (guint i = 0; type->pmu && i < G_N_ELEMENTS(drivers); i++) {
        gboolean is_loaded = FALSE;
        for (guint s = 0; s < G_N_ELEMENTS(drivers->siblings) && drivers[i].siblings[s]; s++)
            is_loaded |= has_pmu_starting(machine, drivers[i].siblings[s]);
        if (!is_loaded && !fnmatch(drivers[i].pmu, name, FNM_CASEFOLD) &&
            pmon_model_matches(drivers[i].processors, type))
            return drivers[i].module;
    }
    return NULL;
}

PmonVerdict pmon_pmu_missing(const PmonMachine *machine, const char *name)
{
    const char *module = missing_module(machine, name);
    if (module)
        return pmon_verdict(PMON_REASON_MODULE_NOT_LOADED, name, module, module);
    if (pmon_text_starts(name, "amd_umc") && has_pmu_starting(machine, "amd_l3"))
        return pmon_verdict(PMON_REASON_NO_MEMORY_PMU, name);
    return pmon_verdict(PMON_REASON_NO_SUCH_PMU, name);
}
