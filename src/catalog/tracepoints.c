/* Tracepoints, "system:name", where tracefs can be read. */
#include <fnmatch.h>
#include <glib/gi18n-lib.h>

#include "catalog/kinds.h"
#include "host/perf.h"
#include "model/text.h"

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-]!" PMON_WILDCARDS

/* Without tracefs, this tells a tracepoint from a mistyped event with a unit mask. */
static gboolean is_common_system(const char *system)
{
    static const char *const systems[] = {
        "block",   "btrfs",    "cgroup", "compaction", "exceptions",  "ext4",      "filelock",
        "filemap", "io_uring", "ipi",    "irq",        "irq_vectors", "kmem",      "kvm",
        "lock",    "migrate",  "napi",   "net",        "nvme",        "power",     "raw_syscalls",
        "rcu",     "sched",    "signal", "skb",        "sock",        "syscalls",  "task",
        "tcp",     "timer",    "tlb",    "udp",        "vmscan",      "workqueue", "writeback",
        "xfs",     NULL};
    return pmon_text_find((char **)systems, system) != NULL;
}

static void add_tracepoint(const PmonHost *host, const char *folder, const char *system,
                           const char *name, PmonMeasure *measure)
{
    gint64 id = pmon_host_read_number(host, -1, "%s/%s/%s/id", folder, system, name);
    PmonCode code = {g_intern_static_string("tracepoint"),
                     PMON_PMU_SOFTWARE,
                     PERF_TYPE_TRACEPOINT,
                     {id},
                     .kernel_only = TRUE};
    g_array_append_val(pmon_measure_add_event(measure, PMON_SOURCE_PERF)->codes, code);
    if (id < 0)
        pmon_measure_refuse(measure, pmon_verdict(PMON_REASON_TRACEFS_DENIED));
}

static GStrv list_all(const PmonHost *host, const char *folder)
{
    g_autofree char *text = folder ? pmon_host_read(host, "%s/../available_events", folder) : NULL;
    return pmon_text_lines(text ? text : "");
}

/* As one spec, a pattern is the sum of its matches. */
static gboolean add_matches(const PmonHost *host, const char *folder, const char *pattern,
                            PmonMeasure *measure)
{
    g_auto(GStrv) specs = list_all(host, folder);
    for (char **spec = specs; *spec; spec++) {
        char *colon = strchr(*spec, ':');
        if (!colon || fnmatch(pattern, *spec, FNM_CASEFOLD))
            continue;
        if (measure->events->len == PMON_MAX_STACK)
            return pmon_measure_refuse(
                measure,
                pmon_verdict_invalid(_("More than %d tracepoints match."), PMON_MAX_STACK));
        g_autofree char *system = g_strndup(*spec, colon - *spec);
        add_tracepoint(host, folder, system, colon + 1, measure);
        PmonEvent *event = measure->events->pdata[measure->events->len - 1];
        g_free(event->name);
        event->name = g_strdup(*spec);
        if (measure->events->len > 1)
            pmon_measure_add_step(measure, (PmonStep){PMON_STEP_ADD});
    }
    return measure->events->len > 0;
}

static gboolean resolve(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    const PmonHost *host = resolver->machine->host;
    const char *colon = spec + strspn(spec, NAME_CHARACTERS);
    if (*colon != ':' || !colon[1] || colon[1 + strspn(colon + 1, NAME_CHARACTERS)])
        return FALSE;
    g_autofree char *typed_system = g_strndup(spec, colon - spec);
    PmonVerdict verdict;
    const char *folder = pmon_perf_find_tracefs(host, &verdict);
    if (!folder) {
        if (!is_common_system(typed_system) && !strpbrk(typed_system, PMON_WILDCARDS))
            return FALSE;
        pmon_measure_describe(measure, NULL, "1/s", NULL);
        return pmon_measure_refuse(measure, verdict);
    }
    if (strpbrk(spec, PMON_WILDCARDS))
        return add_matches(host, folder, spec, measure);
    g_auto(GStrv) systems = pmon_host_list(host, "%s", folder);
    const char *system = pmon_text_find(systems, typed_system);
    g_auto(GStrv) names = system ? pmon_host_list(host, "%s/%s", folder, system) : NULL;
    const char *name = pmon_text_find(names, colon + 1);
    if (name)
        add_tracepoint(host, folder, system, name, measure);
    return name != NULL;
}

static void list(const PmonResolver *resolver, GPtrArray *entries)
{
    PmonVerdict verdict;
    const char *folder = pmon_perf_find_tracefs(resolver->machine->host, &verdict);
    g_auto(GStrv) specs = list_all(resolver->machine->host, folder);
    /* So that a search for one finds out why there is none. */
    if (!folder) {
        g_autofree char *text =
            g_strdup_printf(_("Tracepoints, such as syscalls:, sched: and block:. %s"),
                            pmon_reason_text(verdict.reason));
        pmon_entries_add(entries, g_strdup("syscalls:*"), _("Tracepoints"), "tracepoint", text)
            ->verdict = verdict;
    }
    for (char **spec = specs; *spec; spec++) {
        PmonEntry *entry =
            pmon_entries_add(entries, g_strdup(*spec), _("Tracepoints"), "tracepoint", NULL);
        entry->probe = g_intern_string(specs[0]);
    }
}

const PmonSpecKind pmon_kind_tracepoint = {resolve, list};
