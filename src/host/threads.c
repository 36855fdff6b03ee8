#include "host/threads.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#include "host/host.h"

/* Fields of /proc/PID/stat, counted from the one after the name. */
enum { STAT_STATE, STAT_PARENT, STAT_START_TIME = 19, STAT_CPU = 36 };

typedef struct {
    pid_t pid, parent;
} Process;

guint64 pmon_process_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (now.tv_sec * PMON_NS_PER_S + now.tv_nsec) / (PMON_NS_PER_S / sysconf(_SC_CLK_TCK));
}

/* Takes @stat. NULL if it is not whole. */
static GStrv stat_fields(char *stat)
{
    const char *rest = stat ? strrchr(stat, ')') : NULL;
    g_auto(GStrv) fields = g_strsplit(rest && rest[1] ? rest + 2 : "", " ", STAT_CPU + 2);
    g_free(stat);
    return g_strv_length(fields) > STAT_CPU ? g_steal_pointer(&fields) : NULL;
}

gboolean pmon_thread_whereabouts(pid_t thread, PmonWhereabouts *whereabouts)
{
    g_autoptr(PmonHost) host = pmon_host_new(NULL, NULL);
    g_auto(GStrv) fields =
        stat_fields(pmon_host_read(host, "/proc/%d/task/%d/stat", thread, thread));
    if (fields)
        *whereabouts = (PmonWhereabouts){.thread = thread,
                                         .cpu = g_ascii_strtoll(fields[STAT_CPU], NULL, 10),
                                         .is_running = *fields[STAT_STATE] == 'R'};
    return fields != NULL;
}

static GArray *processes_since(const PmonHost *host, guint64 since)
{
    GArray *processes = g_array_new(FALSE, FALSE, sizeof(Process));
    g_auto(GStrv) names = since ? pmon_host_list(host, "/proc") : NULL;
    for (char **name = names; name && *name; name++) {
        g_auto(GStrv) fields = stat_fields(
            g_ascii_isdigit(**name) ? pmon_host_read(host, "/proc/%s/stat", *name) : NULL);
        if (!fields || g_ascii_strtoull(fields[STAT_START_TIME], NULL, 10) < since)
            continue;
        Process process = {g_ascii_strtoll(*name, NULL, 10),
                           g_ascii_strtoll(fields[STAT_PARENT], NULL, 10)};
        g_array_append_val(processes, process);
    }
    return processes;
}

GArray *pmon_target_processes(const PmonTarget *target)
{
    g_autoptr(PmonHost) host = pmon_host_new(NULL, NULL);
    g_autoptr(GArray) candidates =
        processes_since(host, target->kind == PMON_TARGET_PROCESS ? target->children_since : 0);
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
    g_autoptr(GArray) family = pmon_target_processes(target);
    GArray *threads = g_array_new(FALSE, FALSE, sizeof(pid_t));
    for (guint i = 0; i < family->len; i++) {
        g_autofree char *folder = g_strdup_printf("/proc/%d/task", g_array_index(family, pid_t, i));
        g_auto(GStrv) names = pmon_list_folder(folder);
        for (char **name = names; *name; name++)
            g_array_append_vals(threads, &(pid_t){g_ascii_strtoll(*name, NULL, 10)}, 1);
    }
    return threads;
}
