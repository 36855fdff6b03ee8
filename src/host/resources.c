#include "host/resources.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "model/error.h"
#include "model/printable.h"

#define MEBIBYTE ((gsize)1 << 20)
#define MEMORY_RESERVE (4 * MEBIBYTE)
/* The library reads a few files; our programs also write, load symbols, and have GTK. */
#define GUEST_RESERVE 4
#define MIN_RESERVE 8
#define MAX_RESERVE 64

static gboolean is_own_process;
static char no_memory_message[512];

static rlim_t soft_limit(int resource)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    getrlimit(resource, &limit);
    return limit.rlim_cur;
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

static gboolean has_memory(gsize bytes)
{
    void *trial = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

static gsize stack_size(void)
{
    pthread_attr_t defaults;
    gsize size = 0;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(&defaults, &size);
    pthread_attr_destroy(&defaults);
    return size;
}

GThread *pmon_thread_start(const char *name, GThreadFunc func, gpointer data, PmonVerdict *refusal)
{
    /* No room for a stack and too many threads are one error to the C library. */
    gboolean has_room = has_memory(stack_size() + MEMORY_RESERVE);
    GThread *thread = has_room ? g_thread_try_new(name, func, data, NULL) : NULL;
    if (!thread)
        *refusal = pmon_verdict(has_room ? PMON_REASON_THREAD_LIMIT : PMON_REASON_NO_MEMORY);
    return thread;
}

typedef struct {
    guint count;
    PmonVerdict verdict;
} ThreadTrial;

/* Each starts the next, so that all are alive at once. */
static gpointer try_threads(gpointer data)
{
    ThreadTrial *trial = data;
    GThread *next = trial->count--
                        ? pmon_thread_start("pmon-trial", try_threads, trial, &trial->verdict)
                        : NULL;
    return next ? g_thread_join(next) : NULL;
}

gboolean pmon_resources_check(PmonNeeds needs, GError **error)
{
    ThreadTrial trial = {.count = needs.threads, .verdict = try_descriptors(needs.descriptors)};
    if (!trial.verdict.reason && needs.mebibytes && !has_memory(needs.mebibytes * MEBIBYTE))
        trial.verdict = pmon_verdict(PMON_REASON_NO_MEMORY);
    if (!trial.verdict.reason)
        try_threads(&trial);
    return !trial.verdict.reason || pmon_fail(error, "%s", pmon_reason_text(trial.verdict.reason));
}

G_GNUC_NORETURN static void exit_without_memory(void)
{
    G_GNUC_UNUSED gssize written =
        write(STDERR_FILENO, no_memory_message, strlen(no_memory_message));
    _exit(EXIT_FAILURE);
}

/* GLib tells what it lacks only in words, which it does not translate. */
static void on_fatal_message(const char *domain, GLogLevelFlags level, const char *message,
                             gpointer unused)
{
    gboolean lacks_thread = g_str_has_prefix(message, "creating thread");
    if (strstr(message, "failed to allocate") || (lacks_thread && !has_memory(stack_size())))
        exit_without_memory();
    PmonVerdict cause = lacks_thread ? pmon_verdict(PMON_REASON_THREAD_LIMIT)
                        : g_str_has_prefix(message, "Creating pipes") ? try_descriptors(2)
                                                                      : PMON_VERDICT_OK;
    if (cause.reason) {
        pmon_say("%s", pmon_reason_text(cause.reason));
        _exit(EXIT_FAILURE);
    }
    g_log_default_handler(domain, level, message, NULL);
}

/* With no memory at all, GLib cannot even put its message together. */
static void on_crash(int number)
{
    if (!has_memory(MEBIBYTE))
        exit_without_memory();
    raise(number);
}

void pmon_resources_own_process(void)
{
    is_own_process = TRUE;
    g_snprintf(no_memory_message, sizeof no_memory_message, "%s: %s\n",
               program_invocation_short_name,
               pmon_reason_text(pmon_verdict(PMON_REASON_NO_MEMORY).reason));
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_fatal_message, NULL);
    if (soft_limit(RLIMIT_AS) == RLIM_INFINITY && soft_limit(RLIMIT_DATA) == RLIM_INFINITY)
        return;
    /* Each thread's own arena would take 64 MiB of the address space. */
    mallopt(M_ARENA_MAX, 1);
    const struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_RESETHAND};
    sigaction(SIGABRT, &action, NULL);
    sigaction(SIGTRAP, &action, NULL);
    sigaction(SIGSEGV, &action, NULL);
}
