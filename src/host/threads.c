#include "host/threads.h"

#include <time.h>
#include <unistd.h>

#include "host/proc_ids.h"

typedef struct {
    pid_t pid, parent;
} Process;

guint64 pmon_process_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (now.tv_sec * PMON_NS_PER_S + now.tv_nsec) / (PMON_NS_PER_S / sysconf(_SC_CLK_TCK));
}

static GArray *processes_since(guint64 since)
{
    GArray *processes = g_array_new(FALSE, FALSE, sizeof(Process));
    g_autoptr(GArray) pids = since ? pmon_process_ids() : NULL;
    for (guint i = 0; pids && i < pids->len; i++) {
        pid_t pid = g_array_index(pids, pid_t, i);
        PmonProcessFacts facts;
        /* A program that watches its parent does not mean itself. */
        if (pid != getpid() && pmon_process_facts(pid, &facts) &&
            (since == PMON_ALL_CHILDREN || facts.started >= since))
            g_array_append_vals(processes, &((Process){.pid = pid, .parent = facts.parent}), 1);
    }
    return processes;
}

static void add_once(GArray *family, GHashTable *known, pid_t pid)
{
    if (g_hash_table_add(known, GINT_TO_POINTER(pid)))
        g_array_append_val(family, pid);
}

GArray *pmon_target_processes(const PmonTarget *target)
{
    gboolean has_children = target->kind == PMON_TARGET_PROCESS && !pmon_target_is_threads(target);
    g_autoptr(GArray) candidates = processes_since(has_children ? target->children_since : 0);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    GArray *family = g_array_new(FALSE, FALSE, sizeof(pid_t));
    add_once(family, known, target->pid);
    for (guint i = 0; target->tasks && i < target->tasks->len; i++)
        add_once(family, known, g_array_index(target->tasks, PmonTask, i).pid);
    for (guint member = 0; member < family->len; member++) {
        for (guint i = 0; i < candidates->len; i++) {
            const Process *child = &g_array_index(candidates, Process, i);
            if (child->parent == g_array_index(family, pid_t, member))
                add_once(family, known, child->pid);
        }
    }
    return family;
}

PmonTarget pmon_target_widen(const PmonTarget *target)
{
    if (!pmon_target_is_threads(target))
        return pmon_target_copy(target);
    PmonTarget whole = {.kind = target->kind,
                        .pid = target->pid,
                        .tasks = g_array_new(FALSE, FALSE, sizeof(PmonTask))};
    g_autoptr(GArray) processes = pmon_target_processes(target);
    for (guint i = 0; i < processes->len; i++)
        g_array_append_vals(whole.tasks, &(PmonTask){.pid = g_array_index(processes, pid_t, i)}, 1);
    return whole;
}

GArray *pmon_target_threads(const PmonTarget *target)
{
    GArray *threads = g_array_new(FALSE, FALSE, sizeof(PmonThread));
    /* It waits for its exec, alone, and so is found even where /proc does not show it. */
    if (target->kind == PMON_TARGET_COMMAND) {
        PmonThread only = {.id = target->pid, .folder = pmon_proc_folder_of(target->pid)};
        return g_array_append_val(threads, only);
    }
    if (pmon_target_is_threads(target)) {
        for (guint i = 0; i < target->tasks->len; i++) {
            PmonTask task = g_array_index(target->tasks, PmonTask, i);
            PmonThread thread = pmon_process_thread(task.pid, task.tid);
            if (pmon_process_has_thread(task.pid, task.tid))
                g_array_append_val(threads, thread);
        }
        return threads;
    }
    g_autoptr(GArray) family = pmon_target_processes(target);
    for (guint i = 0; i < family->len; i++) {
        g_autoptr(GArray) own = pmon_process_threads(g_array_index(family, pid_t, i));
        g_array_append_vals(threads, own->data, own->len);
    }
    return threads;
}

guint pmon_target_count_left_out(const PmonTarget *target)
{
    if (target->kind != PMON_TARGET_PROCESS || target->children_since == PMON_ALL_CHILDREN)
        return 0;
    PmonTarget whole = *target;
    whole.children_since = PMON_ALL_CHILDREN;
    g_autoptr(GArray) family = pmon_target_processes(&whole);
    guint count = 0;
    for (guint i = target->tasks ? target->tasks->len : 1; i < family->len; i++) {
        pid_t pid = g_array_index(family, pid_t, i);
        PmonProcessFacts facts;
        count += pmon_process_facts(pid, &facts) && facts.started < target->children_since &&
                 !pmon_process_has_ended(pid);
    }
    return count;
}
