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

GArray *pmon_target_processes(const PmonTarget *target)
{
    g_autoptr(GArray) candidates =
        processes_since(target->kind == PMON_TARGET_PROCESS ? target->children_since : 0);
    GArray *family = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(pid_t)), &target->pid, 1);
    for (guint member = 0; member < family->len; member++) {
        for (guint i = 0; i < candidates->len; i++) {
            Process *child = &g_array_index(candidates, Process, i);
            if (child->parent == g_array_index(family, pid_t, member)) {
                child->parent = -1;
                g_array_append_val(family, child->pid);
            }
        }
    }
    return family;
}

GArray *pmon_target_threads(const PmonTarget *target)
{
    GArray *threads = g_array_new(FALSE, FALSE, sizeof(PmonThread));
    /* It waits for its exec, alone, and so is found even where /proc does not show it. */
    if (target->kind == PMON_TARGET_COMMAND) {
        PmonThread only = {.id = target->pid, .folder = pmon_proc_folder_of(target->pid)};
        return g_array_append_val(threads, only);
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
    for (guint i = 1; i < family->len; i++) {
        pid_t pid = g_array_index(family, pid_t, i);
        PmonProcessFacts facts;
        count += pmon_process_facts(pid, &facts) && facts.started < target->children_since &&
                 !pmon_process_has_ended(pid);
    }
    return count;
}
