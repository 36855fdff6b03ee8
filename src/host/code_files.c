#include "host/code_files.h"

#include <fcntl.h>
#include <link.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "host/proc_ids.h"

/* Files are stamped from a clock that lags by up to a scheduler tick. */
#define STAMP_LAG_US 20000

static gint64 microseconds(struct timespec time)
{
    return CLAMP(time.tv_sec, 0, G_MAXINT64 / G_USEC_PER_SEC - 1) * G_USEC_PER_SEC +
           time.tv_nsec / 1000;
}

static int open_regular(const char *path, int flags, struct stat *status)
{
    int handle = open(path, O_PATH | O_CLOEXEC | flags);
    if (handle < 0)
        return -1;
    g_autofree char *again = g_strdup_printf("/proc/self/fd/%d", handle);
    int fd = !fstat(handle, status) && S_ISREG(status->st_mode)
                 ? open(again, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                 : -1;
    close(handle);
    return fd;
}

int pmon_open_regular(const char *path)
{
    struct stat status;
    return open_regular(path, 0, &status);
}

int pmon_open_regular_under(int root, const char *path)
{
    g_autofree char *rooted = g_strdup_printf("/proc/self/fd/%d%s", root, path);
    return pmon_open_regular(rooted);
}

int pmon_open_process_root(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/root", pmon_process_live_folder(pid));
    return open(path, O_PATH | O_CLOEXEC);
}

static gboolean is_same_inode(int fd, const struct stat *status, const PmonMapping *mapping)
{
    if (status->st_ino != mapping->inode)
        return FALSE;
    /* These two give stat() another device than they give mappings. */
    struct statfs system;
    return status->st_dev == mapping->device ||
           (!fstatfs(fd, &system) && ((guint32)system.f_type == BTRFS_SUPER_MAGIC ||
                                      system.f_type == OVERLAYFS_SUPER_MAGIC));
}

/* A stamp in the future comes from a wrong clock, and is no sign of a change. */
static gboolean is_since(struct timespec stamp, const PmonMapping *mapping)
{
    return microseconds(stamp) > mapping->wall_us && microseconds(stamp) <= g_get_real_time();
}

int pmon_open_mapped(pid_t pid, const PmonMapping *mapping, struct stat *status)
{
    pid_t folder = pmon_process_live_folder(pid);
    g_autofree char *by_range =
        g_strdup_printf("/proc/%d/map_files/%" G_GINT64_MODIFIER "x-%" G_GINT64_MODIFIER "x",
                        folder, mapping->start, mapping->end);
    g_autofree char *program = g_strdup_printf("/proc/%d/exe", folder);
    g_autofree char *under_root = g_strdup_printf("/proc/%d/root%s", folder, mapping->path);
    const struct {
        const char *path;
        gboolean by_name;
    } ways[] = {{by_range, FALSE}, {program, FALSE}, {under_root, TRUE}, {mapping->path, TRUE}};

    for (guint i = 0; i < G_N_ELEMENTS(ways); i++) {
        int fd = open_regular(ways[i].path, 0, status);
        if (fd < 0)
            continue;
        /* A name may lead to a new file that got the old one's number. Its ctime tells, but also
         * moves when the right file is deleted, which the process's own links survive. */
        if (is_same_inode(fd, status, mapping) &&
            !is_since(ways[i].by_name ? status->st_ctim : status->st_mtim, mapping))
            return fd;
        close(fd);
    }
    return -1;
}

int pmon_open_jit_map(pid_t pid, uid_t owner, gint64 started_us)
{
    g_autofree char *inside =
        g_strdup_printf("/proc/%d/root/tmp/perf-%d.map", pmon_process_live_folder(pid),
                        pmon_proc_innermost_id(pmon_proc_folder_of(pid)));
    g_autofree char *outside = g_strdup_printf("/tmp/perf-%d.map", pid);
    const char *paths[] = {inside, outside};
    for (guint i = 0; i < G_N_ELEMENTS(paths); i++) {
        struct stat status;
        int fd = open_regular(paths[i], O_NOFOLLOW, &status);
        if (fd < 0)
            continue;
        /* Anyone may write in /tmp, and an earlier process with this number may have. */
        if ((status.st_uid == owner || status.st_uid == 0) &&
            microseconds(status.st_mtim) >= started_us - STAMP_LAG_US)
            return fd;
        close(fd);
    }
    return -1;
}

int pmon_open_as_process(pid_t pid, const char *path)
{
    g_autofree char *whole = g_strdup_printf("/proc/%d/%s/%s", pmon_process_live_folder(pid),
                                             g_path_is_absolute(path) ? "root" : "cwd", path);
    return pmon_open_regular(whole);
}

int pmon_open_kernel_symbols(void)
{
    return pmon_open_regular("/proc/kallsyms");
}

gboolean pmon_kernel_symbols_are_hidden(void)
{
    FILE *list = fopen("/proc/kallsyms", "re");
    char line[512];
    guint64 address = 0;
    /* Older kernels begin with variables at offsets from 0. */
    while (list && fgets(line, sizeof line, list)) {
        if (strstr(line, " T ")) {
            address = g_ascii_strtoull(line, NULL, 16);
            break;
        }
    }
    if (list)
        fclose(list);
    return !address;
}

char *pmon_copy_vdso(gsize *size)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    *size = header ? header->e_shoff + (gsize)header->e_shnum * header->e_shentsize : 0;
    return g_memdup2(header, *size);
}

char *pmon_folder_of_file(int fd)
{
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autofree char *path = g_file_read_link(link, NULL);
    return path ? g_path_get_dirname(path) : NULL;
}

guint pmon_kernel_layout(void)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/modules", &text, NULL, NULL))
        return 0;
    guint hash = 0;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (GStrv line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", -1);
        if (g_strv_length(fields) >= 6)
            hash = hash * 31 + g_str_hash(fields[0]) + g_str_hash(fields[5]);
    }
    return hash;
}
