#include "catalog/libpfm.h"

/* This order is the only one that compiles. */
#include <linux/perf_event.h>
#include <perfmon/pfmlib_perf_event.h>

#include "host/late.h"
#include "model/text.h"

#define BOTH_MODES (PFM_PLM0 | PFM_PLM3)

/* Where libpfm4 4.13 disagrees with the vendor's list. */
static const struct {
    const char *pmus, *parts; /* the spec has all of these parts, in any order */
    guint word;
    guint64 mask, wrong, right;
} corrections[] = {
    {"icl icx spr", "TOPDOWN:BACKEND_BOUND_SLOTS", 0, 0xffff, 0x200, 0x2a4},
    {"spr", "TOPDOWN:BAD_SPEC_SLOTS", 0, 0xffff, 0x400, 0x4a4},
    {"spr", "TOPDOWN:BR_MISPREDICT_SLOTS", 0, 0xffff, 0x800, 0x8a4},
    {"spr", "TOPDOWN:MEMORY_BOUND_SLOTS", 0, 0xffff, 0x1000, 0x10a4},
    {"skl skx clx", "UOPS_RETIRED:STALL_CYCLES", 0, 0xffff, 0x1c2, 0x2c2},
    {"hsw", "L3_HIT", 1, 0x3fc0000, 0x1c0000, 0x3c0000},
    {"netburst netburst_p", "replay_event:L1_LD_MISS", 0, 0x3f, 0, 1},
    {"amd64_fam19h_zen3_l3", "UNC_L3_REQUESTS", 0, 0x30000, 0x30000, 0},
    {"amd64_fam19h_zen3_l3", "UNC_L3_MISSES", 0, G_MAXUINT64, 0, 0x104},
};

static struct {
    typeof(pfm_get_event_attr_info) *get_event_attr_info;
    typeof(pfm_get_event_info) *get_event_info;
    typeof(pfm_get_event_next) *get_event_next;
    typeof(pfm_get_os_event_encoding) *get_os_event_encoding;
    typeof(pfm_get_pmu_info) *get_pmu_info;
    typeof(pfm_initialize) *initialize;
    typeof(pfm_strerror) *strerror;
} pfm;

#define LOAD(name) (pfm.name = pmon_late_function("libpfm.so.4", "pfm_" #name))

gboolean pmon_pfm_load(void)
{
    enum { LOADED = 1, MISSING };
    static gsize outcome;
    if (g_once_init_enter(&outcome)) {
        gboolean is_loaded = LOAD(get_event_attr_info) && LOAD(get_event_info) &&
                             LOAD(get_event_next) && LOAD(get_os_event_encoding) &&
                             LOAD(get_pmu_info) && LOAD(initialize) && LOAD(strerror);
        g_once_init_leave(&outcome, is_loaded ? LOADED : MISSING);
    }
    return outcome == LOADED;
}

static PmonPfmPmu *start_library(void)
{
    GArray *pmus = g_array_new(TRUE, TRUE, sizeof(PmonPfmPmu));
    gboolean started = pmon_pfm_load() && pfm.initialize() == PFM_SUCCESS;
    /* A newer library than the header has more of them. */
    for (int id = 0; started && id < 4 * PFM_PMU_MAX; id++) {
        pfm_pmu_info_t info = {.size = sizeof info};
        if (pfm.get_pmu_info(id, &info) != PFM_SUCCESS || info.type == PFM_PMU_TYPE_OS_GENERIC)
            continue;
        PmonPfmPmu pmu = {info.name, id, info.type == PFM_PMU_TYPE_CORE, info.is_present};
        g_array_append_val(pmus, pmu);
    }
    return (PmonPfmPmu *)g_array_free(pmus, FALSE);
}

const PmonPfmPmu *pmon_pfm_pmus(void)
{
    static PmonPfmPmu *pmus;
    if (g_once_init_enter(&pmus))
        g_once_init_leave(&pmus, start_library());
    return pmus;
}

const PmonPfmPmu *pmon_pfm_pmu(const char *name)
{
    for (const PmonPfmPmu *pmu = pmon_pfm_pmus(); pmu->name; pmu++) {
        if (pmon_text_equal(pmu->name, name))
            return pmu;
    }
    return NULL;
}

char *pmon_pfm_kernel_name(const PmonPfmPmu *pmu)
{
    static const char *const renamed[][2] = {{"cbo", "cbox"}, {"sbo", "sbox"}, {"ubo", "ubox"}};
    if (g_str_has_prefix(pmu->name, "amd64_") && !strstr(pmu->name, "rapl"))
        return g_strdup(g_str_has_suffix(pmu->name, "_l3") ? "amd_l3" : "amd_nb");
    const char *box = strstr(pmu->name, "_unc_");
    if (!box)
        return NULL;
    box += strlen("_unc_");
    const char *number = box + strlen(box);
    while (number > box && g_ascii_isdigit(number[-1]))
        number--;
    g_autofree char *own = g_strndup(box, number - box);
    const char *kind = own;
    for (guint i = 0; i < G_N_ELEMENTS(renamed); i++) {
        if (g_str_equal(own, renamed[i][0]))
            kind = renamed[i][1];
    }
    return g_strdup_printf("uncore_%s%s%s", kind, *number ? "_" : "", number);
}

int pmon_pfm_next(const PmonPfmPmu *pmu, int event)
{
    if (event >= 0)
        return pfm.get_event_next(event);
    pfm_pmu_info_t info = {.size = sizeof info};
    return pfm.get_pmu_info(pmu->id, &info) == PFM_SUCCESS ? info.first_event : -1;
}

const char *pmon_pfm_event_name(int event, const char **description)
{
    pfm_event_info_t info = {.size = sizeof info};
    gboolean known = pfm.get_event_info(event, PFM_OS_NONE, &info) == PFM_SUCCESS;
    if (description)
        *description = known ? info.desc : "";
    return known ? info.name : "";
}

int pmon_pfm_find(const PmonPfmPmu *pmu, const char *name)
{
    int event = pmon_pfm_next(pmu, -1);
    while (event >= 0 && !pmon_text_equal(pmon_pfm_event_name(event, NULL), name))
        event = pmon_pfm_next(pmu, event);
    return event;
}

void pmon_pfm_choices(int event, GArray **masks, GArray **modifiers)
{
    pfm_event_info_t info = {.size = sizeof info};
    if (pfm.get_event_info(event, PFM_OS_NONE, &info) != PFM_SUCCESS)
        return;
    for (int i = 0; i < info.nattrs; i++) {
        pfm_event_attr_info_t attribute = {.size = sizeof attribute};
        if (pfm.get_event_attr_info(event, i, PFM_OS_NONE, &attribute) != PFM_SUCCESS)
            continue;
        PmonChoice choice = {attribute.name, attribute.desc,
                             attribute.type == PFM_ATTR_MOD_INTEGER};
        /* The modes are offered apart from these, and guests and hypervisors not at all. */
        gboolean is_mode = strlen(choice.name) == 1 && strchr("ukhg", *choice.name);
        if (attribute.type == PFM_ATTR_UMASK)
            pmon_choices_add(masks, choice);
        else if (!is_mode)
            pmon_choices_add(modifiers, choice);
    }
}

static gboolean has_parts(const char *spec, const char *parts)
{
    g_auto(GStrv) present = g_strsplit_set(spec, ":.", -1);
    g_auto(GStrv) needed = g_strsplit(parts, ":", -1);
    for (char **part = needed; *part; part++) {
        if (!pmon_text_find(present, *part))
            return FALSE;
    }
    return TRUE;
}

/* Goes by the spec as typed: libpfm4's canonical name has lost which alias was asked for. */
static void correct(const PmonPfmPmu *pmu, const char *spec, PmonPfmCode *code)
{
    for (guint i = 0; i < G_N_ELEMENTS(corrections); i++) {
        g_auto(GStrv) pmus = g_strsplit(corrections[i].pmus, " ", -1);
        guint64 *word = &code->config[corrections[i].word], mask = corrections[i].mask;
        gboolean is_wrong = mask == G_MAXUINT64 || (*word & mask) == corrections[i].wrong;
        if (is_wrong && pmon_text_find(pmus, pmu->name) && has_parts(spec, corrections[i].parts))
            *word = (*word & ~mask) | corrections[i].right;
    }
}

/* An uncore event's perf encoding looks in this machine's sysfs, so take the bare registers. */
static int encode_uncore(const char *name, PmonPfmCode *code)
{
    uint64_t registers[8] = {0};
    pfm_pmu_encode_arg_t argument = {
        .codes = registers, .count = G_N_ELEMENTS(registers), .size = sizeof argument};
    int result = pfm.get_os_event_encoding(name, BOTH_MODES, PFM_OS_NONE, &argument);
    /* The kernel owns the enable and interrupt bits. */
    code->config[0] = registers[0] & ~(guint64)(1 << 22 | 1 << 20);
    code->config[1] = registers[1] | registers[2] << 32;
    return result;
}

static int encode_core(const char *name, PmonPfmCode *code)
{
    struct perf_event_attr attr = {0};
    pfm_perf_encode_arg_t argument = {.attr = &attr, .size = sizeof argument};
    int result = pfm.get_os_event_encoding(name, BOTH_MODES, PFM_OS_PERF_EVENT, &argument);
    *code = (PmonPfmCode){
        {attr.config, attr.config1, attr.config2}, attr.exclude_user, attr.exclude_kernel};
    return result;
}

const char *pmon_pfm_encode(const PmonPfmPmu *pmu, const char *spec, PmonPfmCode *code)
{
    g_autofree char *name = g_strdup_printf("%s::%s", pmu->name, spec);
    *code = (PmonPfmCode){0};
    int result = (pmu->is_core ? encode_core : encode_uncore)(name, code);
    if (result != PFM_SUCCESS)
        return pfm.strerror(result);
    correct(pmu, spec, code);
    return NULL;
}
