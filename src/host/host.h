/* The door to a machine: its /sys and /proc under a root, its kernel, and who opens counters. */
#pragma once

#include "host/kernel.h"

/* Opens what this process may not. Returns a descriptor or -errno; any thread may call. */
typedef struct PmonOpener PmonOpener;
struct PmonOpener {
    int (*open)(PmonOpener *opener, const struct perf_event_attr *attr, pid_t pid, int cpu,
                int group);
    /* The same for the cgroup whose folder is open as @cgroup. */
    int (*open_in_cgroup)(PmonOpener *opener, const struct perf_event_attr *attr, int cgroup,
                          int cpu, int group);
};

typedef struct {
    char *root; /* empty for this machine */
    PmonKernel *kernel;
    PmonOpener *opener; /* borrowed, NULL while locked; set it with pmon_host_set_opener() */
    gboolean is_guest;  /* the process is somebody else's, so its threads stay on their CPUs */
    const char *cgroup_mount; /* for host/cgroup.c, once it is known */
} PmonHost;

/* NULL stands for this machine's own root, or kernel. */
PmonHost *pmon_host_new(const char *root, PmonKernel *kernel);
void pmon_host_free(PmonHost *host);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonHost, pmon_host_free)

/* @opener must outlive every counter that is open. */
void pmon_host_set_opener(PmonHost *host, PmonOpener *opener);

/* Paths start with "/" and are taken under the root. */
char *pmon_host_path(const PmonHost *host, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A file's text, as valid UTF-8 without its surrounding white space, or NULL. */
char *pmon_host_read(const PmonHost *host, const char *format, ...) G_GNUC_PRINTF(2, 3);
gint64 pmon_host_read_number(const PmonHost *host, gint64 fallback, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* A folder's names, with numbers in numeric order. Empty if it cannot be read. */
GStrv pmon_host_list(const PmonHost *host, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same for any folder, root or no root. */
GStrv pmon_list_folder(const char *path);

static inline gint64 pmon_host_now(const PmonHost *host)
{
    return host->kernel->now_ns(host->kernel);
}
