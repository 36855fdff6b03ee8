#include "cli/perf_habits.h"

#include <glib/gi18n-lib.h>

#define NO_BPF N_("It uses no BPF. Count with -a, or with -G for a cgroup.")
#define BY_CPUS N_("Give those CPUs with -C, or use --per-cpu or --per-core.")
#define ONLY_METRICS N_("Name only metrics with -e; each is counted as one group.")
#define TOPDOWN N_("Use “pmon topdown”, with --level N for a level.")
#define NO_SUMMARY N_("Write the intervals with -x and -o, and give that file to “pmon summary”.")
#define ENCODE N_("“pmon encode SPEC” shows what the kernel is asked for.")

const PmonPerfHabit pmon_perf_stat_habits[] = {
    {"no-inherit", 'i', N_("To leave out children, watch threads with -t.")},
    {"bpf-prog", 'b', NO_BPF},
    {"bpf-counters", 0, NO_BPF},
    {"bpf-attr-map", 0, NO_BPF},
    {"no-scale", 0, N_("Without --share nothing is scaled. Leave it out.")},
    {"big-num", 'B', N_("Digits are never grouped. Leave it out.")},
    {"verbose", 'v', ENCODE},
    {"quiet", 'q', N_("Use -o /dev/null for the report, and 2>/dev/null for messages.")},
    {"filter", 0, N_("Tracepoints are counted unfiltered. Narrow the target with -p, -t or -G.")},
    {"table", 0, N_("With -r, --json has each run.")},
    {"group", 'g', N_("Without --share, all events count all the time. Leave it out.")},
    {"for-each-cgroup", 0, N_("Run one “pmon stat -G” for each cgroup.")},
    {"control", 0,
     N_("To count a part of a run, use -D and --duration; or the library, from inside.")},
    {"interval-clear", 0, N_("For a live view, use perfmonitor.")},
    {"summary", 0, NO_SUMMARY},
    {"no-csv-summary", 0, NO_SUMMARY},
    {"per-thread", 0, N_("Use “pmon record --per-thread”, and “pmon summary” for its totals.")},
    {"per-socket", 0, BY_CPUS},
    {"per-die", 0, BY_CPUS},
    {"per-cluster", 0, BY_CPUS},
    {"per-cache", 0, BY_CPUS},
    {"per-node", 0, BY_CPUS},
    {"percore-show-thread", 0, BY_CPUS},
    {"no-merge", 0, N_("Name each PMU with -e, as in uncore_imc_0/cas_count_read/.")},
    {"cputype", 0, N_("Name the type in the event, as in cpu_core/cycles/, or its CPUs with -C.")},
    {"metric-only", 0, ONLY_METRICS},
    {"no-metric-only", 0, ONLY_METRICS},
    {"metric-no-group", 0, ONLY_METRICS},
    {"metric-no-merge", 0, ONLY_METRICS},
    {"metric-no-threshold", 0, ONLY_METRICS},
    {"topdown", 0, TOPDOWN},
    {"td-level", 0, TOPDOWN},
    {"record-tpebs", 0, N_("Give Intel's retire_latency.json with --event-list.")},
    {"transaction", 'T', N_("Name the events with -e; “pmon list tx-” finds them.")},
    {"smi-cost", 0, N_("Count the interrupts with -e msr/smi/.")},
    {"iostat", 0, N_("Name the events with -e; “pmon list uncore_iio” finds them.")},
    {NULL},
};

const PmonPerfHabit pmon_perf_list_habits[] = {
    {"details", 0, ENCODE},
    {"debug", 0, ENCODE},
    {"deprecated", 0, N_("No event is hidden. Leave it out.")},
    {"unit", 0, N_("Give the PMU's name as the pattern.")},
    {"cputype", 0, N_("Give the PMU's name as the pattern.")},
    {"output", 'o', N_("Use the shell's >FILE.")},
    {NULL},
};
