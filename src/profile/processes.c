#include "profile/processes.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "host/code_files.h"
#include "profile/address_space.h"
#include "profile/thread_names.h"

typedef struct {
    PmonThreadNames *threads;
    PmonRuntime runtime;
    PmonAddressSpace space;
    gboolean is_foreign; /* this user may not look into it; the parent's answer until checked */
    gboolean has_hidden_code; /* and that cost a sample its user mode, which no kernel thread has */
    gboolean checked, gone;
    gboolean stale;       /* records were lost since the regions were last right */
    gboolean is_starting; /* after its exec, it may still have the last program's registers */
} Process;

struct PmonProcesses {
    PmonModules *modules;
    GHashTable *by_pid;
    PmonThreadRegistry registry;
    guint n_regions;
    gboolean is_kernel_nameless;
    PmonOutboxThread idle, unknown, unsampled;
};

static void process_free(gpointer data)
{
    Process *process = data;
    pmon_runtime_end(&process->runtime);
    pmon_address_space_destroy(&process->space);
    pmon_thread_names_free(process->threads);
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
    PmonThreadNames *threads = pmon_thread_names_new(&processes->registry, pid, name);
    *process = (Process){
        .threads = threads,
        .runtime = {.modules = processes->modules,
                    .pid = pid,
                    .run = pmon_thread_names_run(threads),
                    .started_us = started_us,
                    .owner = origin ? origin->runtime.owner : geteuid(),
                    .fd = -1},
        .space = pmon_address_space_new(&process->runtime, &processes->n_regions),
        .is_foreign = origin ? origin->is_foreign : geteuid() != 0,
    };
    g_hash_table_insert(processes->by_pid, GINT_TO_POINTER(pid), process);
    return process;
}

static void advise(Process *process)
{
    pmon_thread_names_advise(process->threads,
                             process->has_hidden_code
                                 ? pmon_verdict(PMON_REASON_OTHER_USERS_CODE).reason
                                 : process->runtime.advice);
}

static void refresh_runtime(Process *process)
{
    pmon_runtime_refresh(&process->runtime);
    advise(process);
}

static void check_access(Process *process)
{
    PmonAccess access = pmon_process_access(process->runtime.pid, &process->runtime.owner);
    if (access != PMON_ACCESS_GONE)
        process->is_foreign = access == PMON_ACCESS_DENIED;
    process->checked = TRUE;
}

static void add_mapping(const PmonMapping *mapping, gpointer space)
{
    pmon_address_space_map(space, mapping);
}

/* For a process whose history is unknown, or has a hole. */
static Process *read_process(PmonProcesses *processes, pid_t pid)
{
    Process *process = find(processes, pid);
    PmonProcessFacts facts = {.name = PMON_UNKNOWN_NAME, .started_us = g_get_real_time()};
    gboolean exists = pmon_process_facts(pid, &facts);
    if (!process ||
        (exists && !g_str_equal(facts.name, pmon_thread_names_program(process->threads))))
        process = begin(processes, pid, facts.name, facts.started_us, NULL);
    if (process) {
        process->stale = FALSE;
        if (exists)
            pmon_thread_names_distrust(process->threads);
        pmon_address_space_clear(&process->space);
        check_access(process);
        pmon_process_mappings(pid, add_mapping, &process->space);
    }
    return process;
}

static PmonSampledThread stand_in(PmonProcesses *processes, const char *name)
{
    guint32 id = ++processes->registry.last_id;
    return (PmonSampledThread){.id = id, .run = id, .program = name, .name = name};
}

PmonProcesses *pmon_processes_new(PmonModules *modules, PmonOutbox *outbox)
{
    PmonProcesses *processes = g_new0(PmonProcesses, 1);
    processes->modules = modules;
    processes->registry.outbox = outbox;
    processes->is_kernel_nameless = pmon_kernel_symbols_are_hidden();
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
    Process *target = read_process(processes, pid);
    if (!target)
        return;
    /* The kernel let this user watch it, which is all there is to go by if it has ended. */
    target->is_foreign = target->checked = FALSE;
    /* A thread may be gone by the time that its first sample is read. */
    g_autoptr(GArray) threads = pmon_process_threads(pid);
    for (guint i = 0; i < threads->len; i++)
        pmon_thread_names_find(target->threads, g_array_index(threads, PmonThread, i).id);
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
        pmon_address_space_clear(&process->space);
}

static void apply_fork(PmonProcesses *processes, const PmonRecord *record, gint64 wall_us)
{
    const Process *parent =
        record->parent.pid == record->pid ? NULL : find(processes, record->parent.pid);
    const char *name = parent ? pmon_thread_names_program(parent->threads) : PMON_UNKNOWN_NAME;
    Process *child = begin(processes, record->pid, name, wall_us, parent);
    if (!child)
        return;
    child->stale = !parent || parent->stale;
    if (parent)
        pmon_address_space_inherit(&child->space, &parent->space);
}

static void apply_exec(PmonProcesses *processes, const PmonRecord *record, gint64 wall_us)
{
    Process *process = find(processes, record->pid);
    if (process)
        refresh_runtime(process);
    process = begin(processes, record->pid, record->name, wall_us, process);
    if (process)
        process->is_starting = TRUE;
}

static void apply_exit(Process *process, pid_t tid)
{
    pmon_thread_names_end(process->threads, tid);
    if (tid != process->runtime.pid)
        return;
    /* The rest stays until a sweep, since other threads may run on. */
    refresh_runtime(process);
    pmon_runtime_end(&process->runtime);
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
    } else if (record->kind == PMON_RECORD_FORK && record->pid == record->tid) {
        apply_fork(processes, record, wall_us);
    } else if (record->kind == PMON_RECORD_EXEC) {
        apply_exec(processes, record, wall_us);
    } else if (process && record->kind == PMON_RECORD_FORK) {
        pmon_thread_names_fork(process->threads, record->tid, record->parent.tid);
    } else if (process && record->kind == PMON_RECORD_MAP) {
        PmonMapping mapping = record->mapping;
        mapping.wall_us = wall_us;
        pmon_address_space_map(&process->space, &mapping);
    } else if (process && record->kind == PMON_RECORD_RENAME) {
        pmon_thread_names_set(process->threads, record->tid, record->name);
    } else if (process && record->kind == PMON_RECORD_EXIT) {
        apply_exit(process, record->tid);
    }
}

/* NULL for a process that has no number, or no room. */
static Process *sampled_process(PmonProcesses *processes, pid_t pid)
{
    Process *process = find(processes, pid);
    return pid > 0 && (!process || process->stale) ? read_process(processes, pid) : process;
}

static gboolean may_look_into(Process *process)
{
    if (!process)
        return FALSE;
    if (!process->checked)
        check_access(process);
    process->has_hidden_code = process->is_foreign;
    return !process->is_foreign;
}

static PmonCodeAt find_code(guint64 address, gpointer data)
{
    Process *process = data;
    PmonMappedCode code;
    if (!pmon_address_space_find(&process->space, address, &code))
        return (PmonCodeAt){.origin = PMON_NOT_CODE};
    return (PmonCodeAt){
        .origin = !code.is_generated ? PMON_FILE_CODE
                  : process->runtime.lacks_frame_pointers
                      ? PMON_GENERATED_CODE_WITHOUT_FRAME_POINTERS
                      : PMON_GENERATED_CODE,
        .table = pmon_module_unwind_table(code.module),
        .offset = code.offset,
    };
}

static void take_one_address(const PmonRecord *record, Process *process, PmonStack *stack)
{
    stack->n_kernel = record->sample.mode == PMON_MODE_KERNEL;
    stack->n_frames =
        stack->n_kernel || (record->sample.mode == PMON_MODE_USER && may_look_into(process));
    stack->addresses[0] = record->sample.address;
    stack->end = PMON_STACK_NOT_TAKEN;
}

void pmon_processes_unwind(PmonProcesses *processes, const PmonRecord *record, PmonStack *stack)
{
    Process *process = sampled_process(processes, record->pid);
    const PmonCapture *capture = record->sample.capture;
    if (!capture || record->sample.mode == PMON_MODE_OTHER) {
        take_one_address(record, process, stack);
        return;
    }
    pmon_unwind_kernel(capture, processes->is_kernel_nameless, stack);
    if (!capture->registers.known && !capture->n_user)
        return;
    if (!may_look_into(process)) {
        stack->end = process ? PMON_CUT_FOREIGN : PMON_CUT_NO_UNWIND_TABLE;
        return;
    }
    pmon_unwind_user(capture, find_code, process, stack);
    process->is_starting &= stack->n_frames == stack->n_kernel;
    if (process->is_starting && stack->n_kernel)
        stack->end = PMON_STACK_WHOLE;
}

static PmonOutboxLocation *locate(PmonProcesses *processes, Process *process,
                                  const PmonRawSample *sample, guint index)
{
    guint64 address = sample->addresses[index];
    PmonMappedCode code;
    if (index < sample->n_kernel)
        return pmon_module_locate(pmon_modules_kernel(processes->modules), address);
    if (!process || !pmon_address_space_find(&process->space, address, &code))
        return NULL;
    return code.is_generated
               ? pmon_runtime_locate(&process->runtime, address, sample->value.time_ns)
               : pmon_module_locate(code.module, code.offset);
}

void pmon_processes_add_sample(PmonProcesses *processes, const PmonRawSample *sample)
{
    Process *process = sampled_process(processes, sample->pid);
    PmonSample value = sample->value;
    PmonOutboxLocation *stack[PMON_MAX_STACK_DEPTH + 1];
    guint depth = 0;
    if (sample->kernel_function) {
        stack[0] = pmon_modules_kernel_function(processes->modules, sample->kernel_function);
        depth = stack[0] != NULL;
    }
    for (guint i = 0; i < sample->n_frames && depth < PMON_MAX_STACK_DEPTH; i++, depth++) {
        stack[depth] = locate(processes, process, sample, i);
        if (stack[depth])
            continue;
        if (value.stack_end != PMON_STACK_NOT_TAKEN)
            value.stack_end = PMON_CUT_NO_UNWIND_TABLE;
        break;
    }

    /* Processes outside this PID namespace also come as 0. */
    gboolean is_idle = sample->pid == 0 && sample->n_kernel && !value.by_cpu_time;
    if (process)
        advise(process);
    PmonOutboxThread *thread = process   ? pmon_thread_names_find(process->threads, sample->tid)
                               : is_idle ? &processes->idle
                                         : &processes->unknown;
    pmon_outbox_add_stack(processes->registry.outbox, value, thread, stack, depth);
}

void pmon_processes_add_unsampled(PmonProcesses *processes, PmonSample sample)
{
    pmon_outbox_add_sample(processes->registry.outbox, sample, &processes->unsampled, NULL);
}

static void refresh_process(gpointer pid, gpointer process, gpointer data)
{
    refresh_runtime(process);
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
        refresh_runtime(process);
    pmon_thread_names_sweep(process->threads);
    return was_gone && process->gone;
}

void pmon_processes_sweep(PmonProcesses *processes)
{
    g_hash_table_foreach_remove(processes->by_pid, is_long_gone, NULL);
}
