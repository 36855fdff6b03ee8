#include "host/cgroup.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* The first of @type that has @option, which may be NULL. */
static const char *find_mount(const PmonHost *host, const char *type, const char *option)
{
    g_autofree char *path = pmon_host_path(host, "/proc/self/mounts");
    FILE *mounts = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? setmntent(path, "re") : NULL;
    if (!mounts)
        return NULL;
    const char *found = NULL;
    char room[2 * PATH_MAX];
    for (struct mntent mount; !found && getmntent_r(mounts, &mount, room, sizeof room);) {
        if (g_str_equal(mount.mnt_type, type) && (!option || hasmntopt(&mount, option)))
            found = g_intern_string(mount.mnt_dir);
    }
    endmntent(mounts);
    return found;
}

const char *pmon_cgroup_unified_mount(const PmonHost *host)
{
    return find_mount(host, "cgroup2", NULL);
}

/* A machine with many containers has thousands of mounts, so they are read once. */
const char *pmon_cgroup_events_mount(const PmonHost *host)
{
    const char *mount = g_atomic_pointer_get(&host->cgroup_mount);
    if (mount)
        return mount;
    mount = find_mount(host, "cgroup", "perf_event");
    mount = mount ? mount : pmon_cgroup_unified_mount(host);
    g_atomic_pointer_set(&((PmonHost *)host)->cgroup_mount, mount);
    return mount;
}

GPtrArray *pmon_cgroup_family(const PmonHost *host, const char *mount, const char *cgroup)
{
    GPtrArray *family = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(family, g_strdup(cgroup));
    for (guint i = 0; i < family->len; i++) {
        g_autofree char *path = pmon_host_path(host, "%s%s", mount, (char *)family->pdata[i]);
        DIR *folder = opendir(path);
        if (!folder)
            continue;
        for (struct dirent *entry; family->len < PMON_MAX_CGROUPS && (entry = readdir(folder));) {
            if (entry->d_type == DT_DIR && !g_str_equal(entry->d_name, ".") &&
                !g_str_equal(entry->d_name, ".."))
                g_ptr_array_add(family, g_build_filename(family->pdata[i], entry->d_name, NULL));
        }
        closedir(folder);
    }
    return family;
}

GArray *pmon_cgroup_processes(const PmonHost *host, const char *cgroup)
{
    GArray *processes = g_array_new(FALSE, FALSE, sizeof(pid_t));
    const char *mount = pmon_cgroup_events_mount(host);
    g_autoptr(GPtrArray) family = mount ? pmon_cgroup_family(host, mount, cgroup) : NULL;
    for (guint i = 0; family && i < family->len; i++) {
        g_autofree char *text =
            pmon_host_read(host, "%s%s/cgroup.procs", mount, (char *)family->pdata[i]);
        for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
            /* One outside our PID namespace is listed as 0. */
            pid_t pid = g_ascii_strtoll(line, NULL, 10);
            if (pid > 0)
                g_array_append_val(processes, pid);
        }
    }
    return processes;
}

int pmon_cgroup_open(const PmonHost *host, const char *cgroup)
{
    const char *mount = pmon_cgroup_events_mount(host);
    if (!mount)
        return -ESRCH;
    g_autofree char *path = pmon_host_path(host, "%s%s", mount, cgroup);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return folder >= 0 ? folder : errno == ENOENT || errno == ENODEV ? -ESRCH : -errno;
}

gboolean pmon_cgroup_is_removed(int folder)
{
    return faccessat(folder, "cgroup.procs", F_OK, 0) && (errno == ENOENT || errno == ENODEV);
}

guint64 pmon_cgroup_identity(const PmonHost *host, const char *cgroup)
{
    const char *mount = pmon_cgroup_events_mount(host);
    g_autofree char *path = mount ? pmon_host_path(host, "%s%s", mount, cgroup) : NULL;
    struct stat status;
    return path && !stat(path, &status) ? status.st_ino : 0;
}
