#include "host/resources.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "model/error.h"

/* The library reads a few files; our programs also write, load symbols, and have GTK. */
#define GUEST_RESERVE 4
#define MIN_RESERVE 8
#define MAX_RESERVE 64

static gboolean is_own_process;

static rlim_t soft_limit(int resource)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    getrlimit(resource, &limit);
    return limit.rlim_cur;
}

guint64 pmon_resources_lockable_bytes(void)
{
    return geteuid() == 0 ? G_MAXUINT64 : soft_limit(RLIMIT_MEMLOCK);
}

PmonVerdict pmon_resources_explain(int error)
{
    switch (error) {
    case EMFILE:
        return pmon_verdict(PMON_REASON_FILE_LIMIT, PMON_DECIMAL(soft_limit(RLIMIT_NOFILE)));
    case ENFILE:
        return pmon_verdict(PMON_REASON_SYSTEM_FILE_LIMIT);
    case ENOMEM:
        return pmon_verdict(PMON_REASON_NO_MEMORY);
    default:
        return PMON_VERDICT_OK;
    }
}

gboolean pmon_resources_can_watch(const char *folder)
{
    int fd = inotify_init1(IN_CLOEXEC);
    if (fd < 0)
        return FALSE;
    gboolean has_room = inotify_add_watch(fd, folder, IN_MODIFY) >= 0;
    close(fd);
    return has_room;
}

/* The kernel hands out the lowest free number, so all below @fd are in use. */
gboolean pmon_descriptor_is_reserved(int fd)
{
    rlim_t limit = soft_limit(RLIMIT_NOFILE);
    rlim_t reserve = is_own_process ? CLAMP(limit / 8, MIN_RESERVE, MAX_RESERVE) : GUEST_RESERVE;
    return fd >= 0 && fd + reserve >= limit;
}

gboolean pmon_raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (!is_own_process || getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= limit.rlim_max)
        return FALSE;
    limit.rlim_cur = limit.rlim_max;
    return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

static PmonVerdict try_descriptors(guint count)
{
    if (!count)
        return PMON_VERDICT_OK;
    int fd = open("/", O_PATH | O_CLOEXEC);
    if (fd < 0)
        return errno == EMFILE && pmon_raise_descriptor_limit() ? try_descriptors(count)
                                                                : pmon_resources_explain(errno);
    PmonVerdict verdict = try_descriptors(count - 1);
    close(fd);
    return verdict;
}

gboolean pmon_resources_has_memory(gsize bytes)
{
    void *trial = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

gboolean pmon_resources_check(PmonNeeds needs, GError **error)
{
    PmonVerdict verdict = try_descriptors(needs.descriptors);
    if (!verdict.reason && needs.mebibytes &&
        !pmon_resources_has_memory((gsize)needs.mebibytes << 20))
        verdict = pmon_verdict(PMON_REASON_NO_MEMORY);
    return !verdict.reason || pmon_fail(error, "%s", pmon_reason_text(verdict.reason));
}

void pmon_resources_own_process(void)
{
    is_own_process = TRUE;
}
