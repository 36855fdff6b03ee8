/* The kernel's generic hardware, cache and software events, under perf's names. */
#include "catalog/kernel_events.h"

#include <glib/gi18n-lib.h>

#include "catalog/kinds.h"
#include "catalog/models.h"
#include "model/text.h"

enum { FEATURED = 1, KERNEL_ONLY = 2, NANOSECONDS = 4 };

typedef struct {
    const char *name, *alias;
    guint32 type;
    guint64 config;
    guint flags;
    const char *title, *explanation;
} KernelEvent;

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id

static const KernelEvent events[] = {
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), FEATURED, N_("Cycles"),
     N_("Clock cycles while the CPU is not halted.")},
    {"instructions", NULL, HARDWARE(INSTRUCTIONS), FEATURED, N_("Instructions"),
     N_("Instructions that completed.")},
    {"cache-references", NULL, HARDWARE(CACHE_REFERENCES), FEATURED, N_("Cache references"),
     N_("The kernel picks the cache: L3 on most Intel processors, L2 on AMD, L1 on Arm.")},
    {"cache-misses", NULL, HARDWARE(CACHE_MISSES), FEATURED, N_("Cache misses"),
     N_("The kernel picks the cache: L3 on most Intel processors, L2 on AMD, L1 on Arm.")},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), FEATURED, N_("Branches"),
     N_("Branch instructions that completed.")},
    {"branch-misses", NULL, HARDWARE(BRANCH_MISSES), FEATURED, N_("Mispredicted branches"),
     N_("Branches whose direction or target was guessed wrong.")},
    {"bus-cycles", NULL, HARDWARE(BUS_CYCLES), 0, N_("Bus cycles"),
     N_("Cycles of the bus or crystal clock.")},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND), 0,
     N_("Front-end stall cycles"), N_("Cycles in which no instruction was supplied.")},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND), 0,
     N_("Back-end stall cycles"), N_("Cycles in which no instruction could be executed.")},
    {"ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES), 0, N_("Reference cycles"),
     N_("Cycles at the nominal frequency while the CPU is not halted.")},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), FEATURED | KERNEL_ONLY,
     N_("Context switches"), N_("Changes from one task to another.")},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS), FEATURED, N_("Page faults"),
     N_("Accesses to memory that the kernel first had to map.")},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), FEATURED | KERNEL_ONLY,
     N_("CPU migrations"), N_("Tasks that arrived from another CPU.")},
    {"minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN), FEATURED, N_("Minor page faults"),
     N_("Page faults served from memory.")},
    {"major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ), FEATURED, N_("Major page faults"),
     N_("Page faults that waited for a disk.")},
    {"cpu-clock", NULL, SOFTWARE(CPU_CLOCK), NANOSECONDS, N_("CPU clock time"),
     N_("Time on a CPU. For a whole CPU it includes idle time.")},
    {"task-clock", NULL, SOFTWARE(TASK_CLOCK), NANOSECONDS, N_("CPU time"),
     N_("Time on a CPU. For a whole CPU it includes idle time.")},
    {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS), 0, N_("Alignment faults"),
     N_("Unaligned accesses that the kernel had to repair.")},
    {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS), 0, N_("Emulation faults"),
     N_("Instructions that the kernel had to emulate.")},
    {"cgroup-switches", NULL, SOFTWARE(CGROUP_SWITCHES), KERNEL_ONLY, N_("Control group switches"),
     N_("Changes to a task of another control group.")},
};

/* In the order of the kernel's numbers: config is cache | operation << 8 | result << 16. */
static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                     "iTLB",      "branch",    "node"};
static const char *const outcomes[][2] = {
    {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};
#define N_CACHE_EVENTS (G_N_ELEMENTS(caches) * G_N_ELEMENTS(outcomes) * 2)
#define CACHE_EXPLANATION N_("A generic cache event. What it counts differs by processor.")

static char *cache_event(guint index, guint64 *config)
{
    guint cache = index / 6, operation = index / 2 % 3, result = index % 2;
    *config = cache | operation << 8 | result << 16;
    return g_strdup_printf("%s-%s", caches[cache], outcomes[operation][result]);
}

/* Arm's names for the generic events, as its drivers map them. The first that a core has counts. */
#define CACHE_READ(cache, result)                                                                  \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16
static const struct {
    guint32 type;
    guint64 config;
    const char *name;
} arm_names[] = {
    {HARDWARE(CPU_CYCLES), "cpu_cycles"},
    {HARDWARE(CPU_CYCLES), "cycles"},
    {HARDWARE(INSTRUCTIONS), "inst_retired"},
    {HARDWARE(INSTRUCTIONS), "instructions"},
    {HARDWARE(CACHE_REFERENCES), "l1d_cache"},
    {HARDWARE(CACHE_MISSES), "l1d_cache_refill"},
    {HARDWARE(BRANCH_INSTRUCTIONS), "br_retired"},
    {HARDWARE(BRANCH_INSTRUCTIONS), "pc_write_retired"},
    {HARDWARE(BRANCH_MISSES), "br_mis_pred"},
    {HARDWARE(BUS_CYCLES), "bus_cycles"},
    {HARDWARE(STALLED_CYCLES_FRONTEND), "stall_frontend"},
    {HARDWARE(STALLED_CYCLES_BACKEND), "stall_backend"},
    {CACHE_READ(L1D, ACCESS), "l1d_cache"},
    {CACHE_READ(L1D, MISS), "l1d_cache_refill"},
    {CACHE_READ(L1I, ACCESS), "l1i_cache"},
    {CACHE_READ(L1I, MISS), "l1i_cache_refill"},
    {CACHE_READ(DTLB, ACCESS), "l1d_tlb"},
    {CACHE_READ(DTLB, MISS), "l1d_tlb_refill"},
    {CACHE_READ(ITLB, ACCESS), "l1i_tlb"},
    {CACHE_READ(ITLB, MISS), "l1i_tlb_refill"},
    {CACHE_READ(LL, ACCESS), "ll_cache_rd"},
    {CACHE_READ(LL, MISS), "ll_cache_miss_rd"},
    {CACHE_READ(BPU, ACCESS), "br_pred"},
    {CACHE_READ(BPU, MISS), "br_mis_pred"},
};

/* A hybrid's generic event must name its PMU. Arm's drivers take that only from Linux 6.6 on, but
 * always take the PMU's own code. */
static void name_pmu(const PmonResolver *resolver, PmonCode *code)
{
    const PmonPmu *pmu = resolver->type->pmu;
    for (guint i = 0; !pmon_model_is_intel(resolver->type) && i < G_N_ELEMENTS(arm_names); i++) {
        g_autofree char *terms =
            arm_names[i].type == code->type && arm_names[i].config == code->config[0]
                ? pmon_host_read(resolver->machine->host, PMON_PMU_DIR "/%s/events/%s", pmu->name,
                                 arm_names[i].name)
                : NULL;
        guint64 number;
        if (terms && g_str_has_prefix(terms, "event=") &&
            pmon_text_number(terms + strlen("event="), &number)) {
            code->type = pmu->type;
            code->config[0] = number;
            return;
        }
    }
    code->config[0] |= (guint64)pmu->type << 32;
}

static void add_code(const PmonResolver *resolver, PmonMeasure *measure, const KernelEvent *known)
{
    PmonCode code = {
        .pmu = g_intern_static_string("software"),
        .type = known->type,
        .config = {known->config},
        .kernel_only = (known->flags & KERNEL_ONLY) != 0,
    };
    if (known->type != PERF_TYPE_SOFTWARE) {
        code.pmu = pmon_core_pmu_name(resolver->type);
        code.pmu_class = PMON_PMU_CORE;
        if (resolver->machine->types->len > 1 && resolver->type->pmu)
            name_pmu(resolver, &code);
    }
    g_array_append_val(pmon_measure_add_event(measure, PMON_SOURCE_PERF)->codes, code);
    pmon_measure_describe(measure, known->title ? _(known->title) : NULL,
                          known->flags & NANOSECONDS ? "ns/s" : NULL, _(known->explanation));
}

static const KernelEvent *find_event(const char *name)
{
    for (const KernelEvent *known = events; known < events + G_N_ELEMENTS(events); known++) {
        if (pmon_text_equal(name, known->name) ||
            (known->alias && pmon_text_equal(name, known->alias)))
            return known;
    }
    return NULL;
}

gboolean pmon_kernel_event_describe(const char *name, const char **title, const char **explanation)
{
    const KernelEvent *known = find_event(name);
    if (!known)
        return FALSE;
    *title = _(known->title);
    *explanation = _(known->explanation);
    return TRUE;
}

static gboolean resolve(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    const KernelEvent *named = find_event(spec);
    if (named) {
        add_code(resolver, measure, named);
        return TRUE;
    }
    for (guint i = 0; i < N_CACHE_EVENTS; i++) {
        KernelEvent known = {.type = PERF_TYPE_HW_CACHE, .explanation = CACHE_EXPLANATION};
        g_autofree char *name = cache_event(i, &known.config);
        if (pmon_text_equal(spec, name)) {
            add_code(resolver, measure, &known);
            return TRUE;
        }
    }
    return FALSE;
}

static void list(const PmonResolver *resolver, GPtrArray *entries)
{
    const char *core_pmu = pmon_core_pmu_name(resolver->type);
    for (const KernelEvent *known = events; known < events + G_N_ELEMENTS(events); known++) {
        gboolean software = known->type == PERF_TYPE_SOFTWARE;
        PmonEntry *entry = pmon_entries_add(
            entries, g_strdup(known->name), software ? _("Kernel events") : _("Hardware events"),
            software ? "software" : core_pmu, _(known->explanation));
        entry->title = g_strdup(_(known->title));
        entry->is_featured = (known->flags & FEATURED) != 0;
        entry->has_modes = !(known->flags & (KERNEL_ONLY | NANOSECONDS));
    }
    for (guint i = 0; i < N_CACHE_EVENTS; i++) {
        guint64 config;
        pmon_entries_add(entries, cache_event(i, &config), _("Hardware events"), core_pmu,
                         _(CACHE_EXPLANATION))
            ->has_modes = TRUE;
    }
}

const PmonSpecKind pmon_kind_kernel = {resolve, list, .has_featured = TRUE};

/* Takes the longest of the spellings in @groups with which @text starts. Returns its group, or -1.
 */
static int take_word(const char **text, const char *const *groups, guint n_groups)
{
    int found = -1;
    gsize longest = 0;
    for (guint group = 0; group < n_groups; group++) {
        g_auto(GStrv) words = g_strsplit(groups[group], " ", -1);
        for (char **word = words; *word; word++) {
            gsize length = strlen(*word);
            if (length > longest && pmon_text_starts(*text, *word) &&
                strchr("-", (*text)[length])) {
                found = (int)group;
                longest = length;
            }
        }
    }
    *text += longest + (longest && (*text)[longest] && (*text)[longest + 1]);
    return found;
}

/* perf takes CACHE[-OPERATION][-RESULT] in many spellings, and those two in either order. */
static gboolean resolve_cache_alias(const PmonResolver *resolver, const char *spec,
                                    PmonMeasure *measure)
{
    static const char *const names[] = {"L1-dcache l1-d l1d L1-data",
                                        "L1-icache l1-i l1i L1-instruction",
                                        "LLC L2",
                                        "dTLB d-tlb Data-TLB",
                                        "iTLB i-tlb Instruction-TLB",
                                        "branch branches bpu btb bpc",
                                        "node"};
    static const char *const operations[] = {
        "load loads read", "store stores write",
        "prefetch prefetches speculative-read speculative-load"};
    static const char *const results[] = {"refs Reference ops access", "misses miss"};
    int cache = take_word(&spec, names, G_N_ELEMENTS(names)),
        result = take_word(&spec, results, G_N_ELEMENTS(results)),
        operation = take_word(&spec, operations, G_N_ELEMENTS(operations));
    if (result < 0)
        result = take_word(&spec, results, G_N_ELEMENTS(results));
    if (cache < 0 || *spec)
        return FALSE;
    guint64 config;
    g_autofree char *name =
        cache_event(cache * 6 + MAX(operation, 0) * 2 + MAX(result, 0), &config);
    pmon_measure_describe(measure, name, NULL, NULL);
    return resolve(resolver, name, measure);
}

const PmonSpecKind pmon_kind_cache_alias = {resolve_cache_alias};
