#include "profile/processes.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "model/printable.h"
#include "profile/runtime.h"

/* Shared between a process and the children that it forks. */
typedef struct {
    PmonMapping mapping;
    pid_t mapper;
    PmonModule *module;  /* found at the first sample */
    gboolean is_certain; /* found through the mapper, and not a child that may have been gone */
} Region;

typedef struct {
    PmonProcesses *table;
    pid_t pid;
    char name[16]; /* untrusted */
    guint32 run;
    PmonOutboxThread named; /* without a name until a sample needs one */
    GPtrArray *regions;     /* oldest first; a later one hides what it overlaps */
    gboolean is_foreign;    /* this user may not look into it; the parent's answer until checked */
    gboolean checked, gone;
    gboolean stale; /* records were lost since the regions were last right */
    PmonRuntime runtime;
} Process;

struct PmonProcesses {
    PmonModules *modules;
    GHashTable *by_pid;
    guint n_regions;
    guint32 last_id;
    PmonOutboxThread idle, unknown, unsampled;
};

static void region_clear(gpointer data)
{
    Region *region = data;
    g_free(region->mapping.path);
    g_clear_pointer(&region->module, pmon_module_unref);
}

static void region_unref(gpointer region)
{
    g_rc_box_release_full(region, region_clear);
}

static void drop_regions(Process *process, guint first, guint count)
{
    g_ptr_array_remove_range(process->regions, first, count);
    process->table->n_regions -= count;
}

/* Takes @region. Room is made from the oldest on, since those hide nothing. */
static void keep_region(Process *process, Region *region)
{
    g_ptr_array_add(process->regions, region);
    if (++process->table->n_regions > PMON_MAX_MAPPINGS ||
        process->regions->len > PMON_MAX_MAPPINGS_PER_PROCESS)
        drop_regions(process, 0, 1);
}

static void add_mapping(const PmonMapping *mapping, gpointer data)
{
    Process *process = data;
    for (guint i = process->regions->len; i-- > 0;) {
        const Region *old = process->regions->pdata[i];
        if (old->mapping.start >= mapping->start && old->mapping.end <= mapping->end)
            drop_regions(process, i, 1);
    }
    Region *region = g_rc_box_new0(Region);
    *region = (Region){*mapping, process->pid};
    region->mapping.path = g_strdup(mapping->path);
    keep_region(process, region);
}

static void set_name(Process *process, const char *name)
{
    g_strlcpy(process->name, name, sizeof process->name);
    g_free((char *)process->named.value.program);
    process->named = (PmonOutboxThread){0};
}

static PmonOutboxThread *named(Process *process)
{
    if (!process->named.value.program)
        process->named.value = (PmonSampledThread){.id = ++process->table->last_id,
                                                   .run = process->run,
                                                   .pid = process->pid,
                                                   .program = pmon_printable(process->name)};
    return &process->named;
}

static void process_free(gpointer data)
{
    Process *process = data;
    pmon_runtime_end(&process->runtime);
    drop_regions(process, 0, process->regions->len);
    g_ptr_array_unref(process->regions);
    g_free((char *)process->named.value.program);
    g_free(process);
}

static Process *find(PmonProcesses *processes, pid_t pid)
{
    return g_hash_table_lookup(processes->by_pid, GINT_TO_POINTER(pid));
}

/* Replaces whatever had @pid. @origin, which may be that, hands down its owner. NULL when full. */
static Process *begin(PmonProcesses *processes, pid_t pid, const char *name, gint64 started_us,
                      const Process *origin)
{
    if (pid <= 0 ||
        (g_hash_table_size(processes->by_pid) >= PMON_MAX_PROCESSES && !find(processes, pid)))
        return NULL;
    Process *process = g_new(Process, 1);
    *process = (Process){
        .table = processes,
        .pid = pid,
        .run = ++processes->last_id,
        .regions = g_ptr_array_new_with_free_func(region_unref),
        .is_foreign = origin ? origin->is_foreign : geteuid() != 0,
    };
    process->runtime = (PmonRuntime){.modules = processes->modules,
                                     .pid = pid,
                                     .run = process->run,
                                     .started_us = started_us,
                                     .owner = origin ? origin->runtime.owner : geteuid(),
                                     .fd = -1};
    set_name(process, name);
    g_hash_table_insert(processes->by_pid, GINT_TO_POINTER(pid), process);
    return process;
}

static void check_access(Process *process)
{
    PmonAccess access = pmon_process_access(process->pid, &process->runtime.owner);
    if (access != PMON_ACCESS_GONE)
        process->is_foreign = access == PMON_ACCESS_DENIED;
    process->checked = TRUE;
}

/* For a process whose history is unknown, or has a hole. */
static Process *read_process(PmonProcesses *processes, pid_t pid)
{
    Process *process = find(processes, pid);
    PmonProcessFacts facts = {.name = PMON_UNKNOWN_NAME, .started_us = g_get_real_time()};
    gboolean exists = pmon_process_facts(pid, &facts);
    if (!process || (exists && !g_str_equal(facts.name, process->name)))
        process = begin(processes, pid, facts.name, facts.started_us, NULL);
    if (process) {
        process->stale = FALSE;
        drop_regions(process, 0, process->regions->len);
        check_access(process);
        pmon_process_mappings(pid, add_mapping, process);
    }
    return process;
}

static PmonSampledThread stand_in(PmonProcesses *processes, const char *name)
{
    guint32 id = ++processes->last_id;
    return (PmonSampledThread){.id = id, .run = id, .program = name};
}

PmonProcesses *pmon_processes_new(PmonModules *modules)
{
    PmonProcesses *processes = g_new0(PmonProcesses, 1);
    processes->modules = modules;
    processes->by_pid = g_hash_table_new_full(NULL, NULL, NULL, process_free);
    processes->idle.value = stand_in(processes, "[idle]");
    processes->unknown.value = stand_in(processes, PMON_UNKNOWN_NAME);
    processes->unsampled.value = stand_in(processes, "[unsampled]");
    return processes;
}

void pmon_processes_free(PmonProcesses *processes)
{
    g_hash_table_unref(processes->by_pid);
    g_free(processes);
}

void pmon_processes_scan(PmonProcesses *processes, pid_t pid)
{
    /* The kernel let this user watch it, which is all there is to go by if it has ended. */
    Process *target = read_process(processes, pid);
    if (target)
        target->is_foreign = target->checked = FALSE;
}

void pmon_processes_scan_all(PmonProcesses *processes)
{
    g_autoptr(GArray) pids = pmon_process_ids();
    for (guint i = 0; i < pids->len; i++)
        read_process(processes, g_array_index(pids, pid_t, i));
}

void pmon_processes_distrust(PmonProcesses *processes, pid_t pid)
{
    Process *process = find(processes, pid);
    if (process)
        drop_regions(process, 0, process->regions->len);
}

static void apply_fork(PmonProcesses *processes, const PmonRecord *record, gint64 wall_us)
{
    const Process *parent = record->parent == record->pid ? NULL : find(processes, record->parent);
    Process *child =
        begin(processes, record->pid, parent ? parent->name : PMON_UNKNOWN_NAME, wall_us, parent);
    if (!child)
        return;
    child->stale = !parent || parent->stale;
    for (guint i = 0; parent && i < parent->regions->len; i++)
        keep_region(child, g_rc_box_acquire(parent->regions->pdata[i]));
}

static void mark_stale(gpointer pid, gpointer process, gpointer data)
{
    ((Process *)process)->stale = TRUE;
}

void pmon_processes_apply(PmonProcesses *processes, const PmonRecord *record, gint64 wall_us)
{
    Process *process = find(processes, record->pid);
    if (record->kind == PMON_RECORD_LOSS) {
        g_hash_table_foreach(processes->by_pid, mark_stale, NULL);
    } else if (record->kind == PMON_RECORD_FORK) {
        apply_fork(processes, record, wall_us);
    } else if (record->kind == PMON_RECORD_EXEC) {
        if (process)
            pmon_runtime_refresh(&process->runtime);
        begin(processes, record->pid, record->name, wall_us, process);
    } else if (process && record->kind == PMON_RECORD_MAP) {
        PmonMapping mapping = record->mapping;
        mapping.wall_us = wall_us;
        add_mapping(&mapping, process);
    } else if (process && record->kind == PMON_RECORD_RENAME) {
        set_name(process, record->name);
    } else if (process && record->kind == PMON_RECORD_EXIT) {
        /* The rest stays until a sweep, since other threads may run on. */
        pmon_runtime_refresh(&process->runtime);
        pmon_runtime_end(&process->runtime);
    }
}

static PmonOutboxLocation *locate_address(Process *process, guint64 address)
{
    for (guint i = process->regions->len; i-- > 0;) {
        Region *region = process->regions->pdata[i];
        const PmonMapping *mapping = &region->mapping;
        if (address < mapping->start || address >= mapping->end)
            continue;
        if (pmon_mapping_is_generated(mapping))
            return pmon_module_locate(pmon_runtime_module(&process->runtime), address);
        if (!region->module || (!region->is_certain && process->pid == region->mapper)) {
            pmon_runtime_note_mapping(&process->runtime, mapping);
            PmonModule *module =
                pmon_modules_for_mapping(process->table->modules, process->pid, mapping);
            g_clear_pointer(&region->module, pmon_module_unref);
            region->module = module;
            region->is_certain = process->pid == region->mapper;
        }
        return pmon_module_locate(region->module, address - mapping->start + mapping->offset);
    }
    return NULL;
}

PmonOutboxThread *pmon_processes_locate(PmonProcesses *processes, const PmonRecord *record,
                                        PmonOutboxLocation **location)
{
    Process *process = find(processes, record->pid);
    if (record->pid > 0 && (!process || process->stale))
        process = read_process(processes, record->pid);

    *location = NULL;
    if (record->sample.mode == PMON_MODE_KERNEL) {
        *location =
            pmon_module_locate(pmon_modules_kernel(processes->modules), record->sample.address);
    } else if (process && record->sample.mode == PMON_MODE_USER) {
        if (!process->checked)
            check_access(process);
        if (!process->is_foreign)
            *location = locate_address(process, record->sample.address);
    }
    /* Processes outside this PID namespace also come as 0. */
    gboolean is_idle =
        record->pid == 0 && record->sample.mode == PMON_MODE_KERNEL && !record->sample.by_cpu_time;
    return process ? named(process) : is_idle ? &processes->idle : &processes->unknown;
}

PmonOutboxThread *pmon_processes_unsampled(PmonProcesses *processes)
{
    return &processes->unsampled;
}

static void refresh_process(gpointer pid, gpointer process, gpointer data)
{
    pmon_runtime_refresh(&((Process *)process)->runtime);
}

void pmon_processes_refresh(PmonProcesses *processes)
{
    g_hash_table_foreach(processes->by_pid, refresh_process, NULL);
}

/* Two sweeps must agree, since the last samples of a process that just ended are still to come. */
static gboolean is_long_gone(gpointer pid, gpointer value, gpointer data)
{
    Process *process = value;
    gboolean was_gone = process->gone;
    process->gone = kill(GPOINTER_TO_INT(pid), 0) && errno == ESRCH;
    if (process->gone)
        pmon_runtime_refresh(&process->runtime);
    return was_gone && process->gone;
}

void pmon_processes_sweep(PmonProcesses *processes)
{
    g_hash_table_foreach_remove(processes->by_pid, is_long_gone, NULL);
}
