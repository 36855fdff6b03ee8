/* unlock_client STEP...: takes the steps in order, and prints "STEP RESULT" for each.
 * A failed start prints its error and exits with 1. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "host/install.h"
#include "host/perf.h"
#include "host/unlock.h"

#define LOOP_INSTRUCTIONS 20000000L

static PmonUnlockKind kind;
static PmonUnlock *unlock;
static const struct perf_event_attr cpu_clock = {.size = sizeof cpu_clock,
                                                 .type = PERF_TYPE_SOFTWARE};

static void keep_result(GObject *source, GAsyncResult *result, gpointer slot)
{
    *(GAsyncResult **)slot = g_object_ref(result);
}

static GAsyncResult *await(GAsyncResult **slot)
{
    while (!*slot)
        g_main_context_iteration(NULL, TRUE);
    return *slot;
}

static int open_through_helper(const struct perf_event_attr *attr, pid_t pid, int cpu, int group)
{
    PmonOpener *opener = pmon_unlock_opener(unlock);
    return opener->open(opener, attr, pid, cpu, group);
}

static gint64 check_start(GError *error)
{
    if (unlock)
        return 0;
    gboolean cancelled = g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    printf("error %d\nmessage %s\n", error->domain == PMON_UNLOCK_ERROR ? error->code : -1,
           error->message);
    g_error_free(error);
    fflush(stdout);
    /* Stay, so that the test can see the prompt go while we live. */
    while (cancelled && getchar() != EOF)
        continue;
    _exit(1);
}

static gint64 start_with(GCancellable *cancellable)
{
    GError *error = NULL;
    g_autoptr(GAsyncResult) result = NULL;
    pmon_unlock_start_async(kind, cancellable, keep_result, &result);
    unlock = pmon_unlock_start_finish(await(&result), &error);
    return check_start(error);
}

static gint64 start(void)
{
    return start_with(NULL);
}

static gpointer cancel_on_input(gpointer cancellable)
{
    getchar();
    g_cancellable_cancel(cancellable);
    return NULL;
}

static gint64 start_until_input(void)
{
    GCancellable *cancellable = g_cancellable_new();
    g_thread_unref(g_thread_new("input", cancel_on_input, cancellable));
    return start_with(cancellable);
}

static gpointer start_blocking(gpointer error)
{
    return pmon_unlock_start(kind, error);
}

/* From a thread that then ends, which the helper must survive. */
static gint64 start_in_terminal(void)
{
    GError *error = NULL;
    unlock = g_thread_join(g_thread_new("start", start_blocking, &error));
    return check_start(error);
}

static gint64 choose_sampling(void)
{
    return kind = PMON_UNLOCK_SAMPLING;
}

static gint64 choose_stacks(void)
{
    return kind = PMON_UNLOCK_STACKS;
}

static gint64 is_silent(void)
{
    g_autoptr(GAsyncResult) result = NULL;
    PmonUnlockKind found;
    pmon_unlock_find_silent_async(kind, NULL, keep_result, &result);
    return pmon_unlock_find_silent_finish(await(&result), &found) && found == kind;
}

static gint64 is_uninstalled(void)
{
    g_autofree char *folder = pmon_uninstalled_dir();
    return folder != NULL;
}

static void run_loop(void)
{
#ifdef __aarch64__
    long rounds = LOOP_INSTRUCTIONS / 2;
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(rounds) : : "cc");
#else
    for (volatile long left = LOOP_INSTRUCTIONS / 4; left; left--)
        continue;
#endif
}

/* Returns what @fd counts over the loop, or passes its -errno on. */
static gint64 count(int fd)
{
    if (fd < 0)
        return fd;
    g_assert_true(fcntl(fd, F_GETFD) & FD_CLOEXEC);
    gint64 value;
    g_assert_no_errno(ioctl(fd, PERF_EVENT_IOC_RESET, 0));
    run_loop();
    g_assert_true(read(fd, &value, sizeof value) == sizeof value);
    close(fd);
    return value;
}

static gint64 count_directly(void)
{
    return count(pmon_kernel_real()->open(NULL, &cpu_clock, -1, 0, -1));
}

static gint64 count_cpu(void)
{
    return count(open_through_helper(&cpu_clock, -1, 0, -1));
}

static gint64 count_thread(void)
{
    return count(open_through_helper(&cpu_clock, 0, -1, -1));
}

/* As the engine does it: the kernel first, then the helper if there is one. */
static gint64 count_instructions(void)
{
    g_autoptr(PmonHost) host = pmon_host_new(NULL, NULL);
    pmon_host_set_opener(host, unlock ? pmon_unlock_opener(unlock) : NULL);
    struct perf_event_attr attr =
        pmon_perf_attr(&(PmonCode){.config = {PERF_COUNT_HW_INSTRUCTIONS}, .exclude_kernel = TRUE});
    return count(pmon_perf_open(host, &attr, PMON_AT_THREAD(0), -1));
}

static gint64 sample_cpu(guint64 fields)
{
    struct perf_event_attr attr = cpu_clock;
    attr.sample_period = 1000000;
    attr.sample_type = fields;
    return count(open_through_helper(&attr, -1, 0, -1));
}

static gint64 sample_addresses(void)
{
    return sample_cpu(PERF_SAMPLE_IP);
}

static gint64 sample_callers(void)
{
    return sample_cpu(PERF_SAMPLE_CALLCHAIN);
}

static gint64 open_with_full_table(void)
{
    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, before.rlim_max});
    int fd = open_through_helper(&cpu_clock, -1, 0, -1);
    setrlimit(RLIMIT_NOFILE, &before);
    return fd;
}

/* Each thread must get its own answers, and a closed member must leave its group at once. */
static gpointer churn_group(gpointer unused)
{
    struct perf_event_attr attr = cpu_clock;
    attr.read_format = PERF_FORMAT_GROUP;
    int leader = open_through_helper(&attr, 0, -1, -1);
    for (int round = 0; round < 100; round++) {
        guint64 values[3];
        int member = open_through_helper(&cpu_clock, 0, -1, leader);
        g_assert_cmpint(read(leader, values, sizeof values), ==, 3 * sizeof *values);
        close(member);
        g_assert_cmpint(read(leader, values, sizeof values), ==, 2 * sizeof *values);
        g_assert_cmpint(open_through_helper(&cpu_clock, -1, -1, -1), ==, -EPERM);
    }
    close(leader);
    return NULL;
}

static gint64 use_from_threads(void)
{
    GThread *threads[4];
    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new("churn", churn_group, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
    return 0;
}

static gint64 count_child_before_exec(void)
{
    int gate[2];
    g_assert_no_errno(pipe(gate));
    pid_t child = fork();
    if (child == 0) {
        char byte;
        close(gate[1]);
        if (read(gate[0], &byte, 1) == 0)
            execl("/bin/sh", "sh", "-c", ":", NULL);
        _exit(1);
    }
    struct perf_event_attr attr = cpu_clock;
    attr.config = PERF_COUNT_SW_PAGE_FAULTS;
    attr.disabled = attr.enable_on_exec = attr.inherit = 1;
    int fd = open_through_helper(&attr, child, -1, -1);
    close(gate[0]);
    close(gate[1]);
    waitpid(child, NULL, 0);
    gint64 faults = fd;
    if (fd >= 0)
        g_assert_true(read(fd, &faults, sizeof faults) == sizeof faults);
    return faults;
}

static void forget_helper(gpointer unused)
{
    g_clear_pointer(&unlock, pmon_unlock_free);
}

static gint64 await_exit(void)
{
    pmon_unlock_on_exit(unlock, forget_helper, NULL);
    while (unlock)
        g_main_context_iteration(NULL, TRUE);
    return 0;
}

static const struct {
    const char *name;
    gint64 (*take)(void);
} steps[] = {
    {"sampling", choose_sampling},
    {"stacks", choose_stacks},
    {"silent", is_silent},
    {"uninstalled", is_uninstalled},
    {"start", start},
    {"start-until-input", start_until_input},
    {"start-in-terminal", start_in_terminal},
    {"direct", count_directly},
    {"cpu", count_cpu},
    {"thread", count_thread},
    {"child", count_child_before_exec},
    {"instructions", count_instructions},
    {"addresses", sample_addresses},
    {"callers", sample_callers},
    {"full-table", open_with_full_table},
    {"threads", use_from_threads},
    {"await-exit", await_exit},
};

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        gsize step = 0;
        while (!g_str_equal(steps[step].name, argv[i]))
            if (++step == G_N_ELEMENTS(steps))
                g_error("There is no step \"%s\".", argv[i]);
        printf("%s %" G_GINT64_FORMAT "\n", argv[i], steps[step].take());
        fflush(stdout);
    }
    pmon_unlock_free(unlock);
    return 0;
}
