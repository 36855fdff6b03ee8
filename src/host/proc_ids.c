#include "host/proc_ids.h"

#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel nests at most 32 namespaces in the first. */
#define MAX_LEVELS 33

/* Reads the numbers after @key in a file, and returns how many they are. */
static guint read_numbers(const char *path, const char *key, pid_t numbers[MAX_LEVELS])
{
    g_autofree char *text = NULL;
    char *at = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, key) : NULL;
    guint count = 0;
    for (at = at ? at + strlen(key) : NULL; at && *at == '\t' && count < MAX_LEVELS; count++)
        numbers[count] = g_ascii_strtoll(at + 1, &at, 10);
    return count;
}

/* A task's IDs, from the namespace of /proc inwards. */
static guint read_ids(const char *folder, pid_t ids[MAX_LEVELS])
{
    g_autofree char *path = g_strdup_printf("/proc/%s/status", folder);
    guint count = read_numbers(path, "\nNSpid:", ids);
    /* A kernel without namespaces has no such line. */
    return count ? count : read_numbers(path, "\nPid:", ids);
}

/* How many IDs /proc shows of this process. A forked child may have another answer. */
static guint own_levels(void)
{
    static _Atomic guint64 known;
    guint64 answer = known, pid = getpid();
    if (answer >> 32 != pid) {
        pid_t ids[MAX_LEVELS];
        answer = pid << 32 | read_ids("self", ids);
        if ((guint32)answer)
            known = answer;
    }
    return (guint32)answer;
}

gboolean pmon_proc_shows_us(void)
{
    return own_levels() > 0;
}

pid_t pmon_proc_folder_of(pid_t process)
{
    guint levels = own_levels();
    if (levels <= 1)
        return levels ? process : 0;
    int pidfd = syscall(SYS_pidfd_open, process, 0);
    if (pidfd < 0)
        return 0;
    g_autofree char *path = g_strdup_printf("/proc/self/fdinfo/%d", pidfd);
    pid_t folder[MAX_LEVELS];
    guint count = read_numbers(path, "\nPid:", folder);
    close(pidfd);
    return count ? MAX(folder[0], 0) : 0;
}

pid_t pmon_proc_thread_id(pid_t folder)
{
    guint levels = own_levels();
    if (levels <= 1)
        return levels ? folder : 0;
    g_autofree char *name = g_strdup_printf("%d", folder);
    pid_t ids[MAX_LEVELS];
    return read_ids(name, ids) >= levels ? ids[levels - 1] : 0;
}

pid_t pmon_proc_process_id(pid_t folder)
{
    /* A namespace beside ours has IDs at the same level. */
    pid_t id = pmon_proc_thread_id(folder);
    return id && pmon_proc_folder_of(id) == folder ? id : 0;
}

pid_t pmon_proc_innermost_id(pid_t folder)
{
    g_autofree char *name = g_strdup_printf("%d", folder);
    pid_t ids[MAX_LEVELS];
    guint count = read_ids(name, ids);
    return count ? ids[count - 1] : 0;
}
