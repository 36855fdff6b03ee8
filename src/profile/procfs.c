#include "profile/procfs.h"

#include <errno.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "host/host.h"
#include "profile/records.h"

/* In /proc/PID/stat, counted from the field after the name. */
#define START_TIME_FIELD 19

static char *read_entry(pid_t pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

gboolean pmon_procfs_facts(pid_t pid, PmonProcessFacts *facts)
{
    g_autofree char *text = read_entry(pid, "stat");
    char *open = text ? strchr(text, '(') : NULL, *close = open ? strrchr(open, ')') : NULL;
    if (!close || !close[1])
        return FALSE;
    *close = '\0';
    g_auto(GStrv) fields = g_strsplit(close + 2, " ", START_TIME_FIELD + 2);
    if (g_strv_length(fields) <= START_TIME_FIELD)
        return FALSE;
    g_strlcpy(facts->name, open + 1, sizeof facts->name);
    PmonKernel *kernel = pmon_kernel_real();
    gint64 boot_us =
        g_get_real_time() - (kernel->now_ns(kernel) + kernel->asleep_ns(kernel)) / 1000;
    facts->started_us = boot_us + g_ascii_strtoll(fields[START_TIME_FIELD], NULL, 10) *
                                      (G_USEC_PER_SEC / sysconf(_SC_CLK_TCK));
    return TRUE;
}

PmonAccess pmon_procfs_access(pid_t pid, uid_t *owner)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/exe", pid);
    char target;
    struct stat status;
    if (readlink(path, &target, 1) < 0 || lstat(path, &status))
        return errno == EACCES || errno == EPERM ? PMON_ACCESS_DENIED : PMON_ACCESS_GONE;
    *owner = status.st_uid;
    return PMON_ACCESS_ALLOWED;
}

/* Reads a number, and steps over the one character that ends it. */
static guint64 take_number(char **text, guint base)
{
    guint64 number = g_ascii_strtoull(*text, text, base);
    if (**text)
        ++*text;
    return number;
}

void pmon_procfs_mappings(pid_t pid, PmonMappingFunc func, gpointer data)
{
    g_autofree char *text = read_entry(pid, "maps");
    gint64 wall_us = g_get_real_time();
    /* "START-END rwxp OFFSET MAJOR:MINOR INODE PATH" */
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        PmonMapping mapping = {.wall_us = wall_us};
        mapping.start = take_number(&line, 16);
        mapping.end = take_number(&line, 16);
        if (strnlen(line, 5) < 5 || line[2] != 'x')
            continue;
        line += 5;
        mapping.offset = take_number(&line, 16);
        guint major = take_number(&line, 16), minor = take_number(&line, 16);
        mapping.device = makedev(major, minor);
        mapping.inode = take_number(&line, 10);
        g_autofree char *path = pmon_mapping_path(g_strchug(line), PATH_MAX);
        mapping.path = path;
        func(&mapping, data);
    }
}

GArray *pmon_procfs_ids(const char *folder)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_auto(GStrv) names = pmon_list_folder(folder);
    for (GStrv name = names; *name; name++) {
        pid_t id = g_ascii_strtoll(*name, NULL, 10);
        if (id > 0)
            g_array_append_val(ids, id);
    }
    return ids;
}
