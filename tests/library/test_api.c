/* Both libraries, through their public headers alone. */
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <math.h>
#include <perfmonitor/pmon.h>
#include <perfmonitor/publish.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define SPECS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define PAGES 2000
#define THREADS 4

static char program[32], counter_spec[64], gauge_spec[64];

/* A sanitizer would add faults in its shadow memory. */
__attribute__((no_sanitize("address", "thread"))) static void *touch_pages(void *unused)
{
    gsize page = sysconf(_SC_PAGESIZE);
    char *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, PAGES * page, MADV_NOHUGEPAGE);
    for (gsize i = 0; i < PAGES; i++)
        ((volatile char *)memory)[i * page] = 1;
    munmap(memory, PAGES * page);
    return NULL;
}

static void run_threads(void *(*func)(void *), void *data)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, func, data);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static gboolean skip_without_counters(pmon_target target)
{
    pmon_set *set = pmon_open(SPECS("page-faults"), target, 0, 0);
    g_assert_nonnull(set);
    pmon_snapshot *from = pmon_snapshot_new(set), *to = pmon_snapshot_new(set);
    const char *reason;
    gboolean is_denied = pmon_value_status(from, to, 0, &reason) == PMON_DENIED;
    if (is_denied)
        g_test_skip(reason);
    pmon_close(set);
    return is_denied;
}

static double faults_of_threads(pmon_target target)
{
    pmon_set *set = pmon_open(SPECS("page-faults"), target, 0, 0);
    pmon_snapshot *from = pmon_snapshot_new(set);
    touch_pages(NULL);
    run_threads(touch_pages, NULL);
    double faults = pmon_value(from, pmon_snapshot_new(set), 0);
    pmon_close(set);
    return faults;
}

static void test_own_targets(void)
{
    if (skip_without_counters(PMON_THIS_THREAD))
        return;
    double own = faults_of_threads(PMON_THIS_THREAD);
    g_assert_true(own >= PAGES && own < 3 * PAGES);
    g_assert_cmpfloat(faults_of_threads(PMON_THIS_PROCESS) - own, >=, (THREADS - 1) * PAGES);
}

static void test_cpu_targets(void)
{
    if (skip_without_counters(PMON_MACHINE))
        return;
    g_assert_cmpfloat(faults_of_threads(PMON_MACHINE), >=, (THREADS + 1) * PAGES);
    g_assert_cmpfloat(faults_of_threads(PMON_PACKAGE), >=, 0);
    g_assert_cmpfloat(faults_of_threads(PMON_CORE), >=, 0);
}

static void test_values(void)
{
    if (skip_without_counters(PMON_THIS_THREAD))
        return;
    pmon_set *set = pmon_open(SPECS("page-faults:u", "twice=2*{page-faults:u}/{page-faults:u}",
                                    "none=1/(0*{page-faults:u})", "os.paging.major-faults",
                                    "context-switches:u"),
                              PMON_THIS_THREAD, 0, 0);
    pmon_snapshot *from = pmon_snapshot_new(set);
    touch_pages(NULL);
    pmon_snapshot *to = pmon_snapshot_new(set);
    g_assert_cmpint(pmon_event_count(set), ==, 5);
    g_assert_cmpstr(pmon_event_name(set, 1), ==, "twice");
    g_assert_cmpstr(pmon_event_unit(set, 0), ==, "");
    g_assert_cmpuint(pmon_event_flags(set, 0), ==, PMON_EVENT_TOTAL);
    g_assert_cmpuint(pmon_event_flags(set, 3), ==, PMON_EVENT_TOTAL | PMON_EVENT_NOT_OWN);
    g_assert_cmpfloat(fmod(pmon_value(from, to, 0), 1), ==, 0);
    g_assert_cmpfloat(pmon_counted(from, to, 0), ==, 1);
    g_assert_cmpfloat(pmon_value(from, to, 1), ==, 2);
    g_assert_cmpfloat(pmon_seconds(from, to), >, 0);
    g_assert_cmpint(pmon_value_status(from, to, 2, NULL), ==, PMON_GAP);
    g_assert_cmpint(pmon_value_status(to, to, 0, NULL), ==, PMON_GAP);
    const char *reason;
    g_assert_cmpstr(pmon_status_text(pmon_value_status(from, to, 4, &reason)), ==, "unsupported");
    g_assert_true(isnan(pmon_value(from, to, 4)));
    g_assert_cmpstr(pmon_last_error(), ==, reason);
    pmon_close(set);
}

#define assert_fails(condition, words)                                                             \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_assert_true(condition);                                                                  \
        g_assert_nonnull(strstr(pmon_last_error(), words));                                        \
    }                                                                                              \
    G_STMT_END

/* Any warning of GLib's would be fatal here. */
static void test_bad_arguments(void)
{
    const char *const *good = SPECS("page-faults");
    g_autofree char *long_spec = g_strnfill(5000, '\xff');
    assert_fails(!pmon_open(NULL, PMON_THIS_THREAD, 0, 0), "1 to 256");
    assert_fails(!pmon_open(good + 1, PMON_THIS_THREAD, 0, 0), "1 to 256");
    assert_fails(!pmon_open(SPECS("page-fautls"), PMON_THIS_THREAD, 0, 0), "page-faults");
    assert_fails(!pmon_open(SPECS("a\033\n\xc2\x9b"), PMON_THIS_THREAD, 0, 0), "a\uFFFD \uFFFD: ");
    assert_fails(!pmon_open(SPECS(""), PMON_THIS_THREAD, 0, 0), "missing");
    assert_fails(!pmon_open(SPECS(long_spec), PMON_THIS_THREAD, 0, 0), "at most");
    assert_fails(!pmon_open(good, (pmon_target)-1, 0, 0), "not a target");
    assert_fails(!pmon_open(good, PMON_THIS_PROCESS, 1, 0), "index");
    assert_fails(!pmon_open(good, PMON_CORE, -1, 0), "-1");
    assert_fails(!pmon_open(good, PMON_PACKAGE, 9999, 0), "no package");
    assert_fails(!pmon_open(good, PMON_THIS_THREAD, 0, 6), "flags");
    assert_fails(pmon_event_count(NULL) < 0 && !pmon_event_name(NULL, 0) &&
                     !pmon_event_unit(NULL, 0) && !pmon_event_flags(NULL, 0) &&
                     !pmon_snapshot_new(NULL) && pmon_snapshot_take(NULL) < 0 &&
                     isnan(pmon_seconds(NULL, NULL)) && isnan(pmon_counted(NULL, NULL, 0)) &&
                     !pmon_csv_new(NULL, 1) && pmon_csv_write(NULL, NULL, NULL) < 0,
                 "NULL");
    pmon_close(NULL);
    pmon_snapshot_free(NULL);
    pmon_csv_free(NULL);
    g_assert_cmpstr(pmon_status_text((pmon_status)99), ==, "unknown");

    pmon_set *set = pmon_open(good, PMON_THIS_THREAD, 0, 0);
    pmon_set *other = pmon_open(good, PMON_THIS_THREAD, 0, PMON_SHARE);
    pmon_snapshot *early = pmon_snapshot_new(set);
    g_usleep(1);
    pmon_snapshot *late = pmon_snapshot_new(set);
    assert_fails(isnan(pmon_value(late, early, 0)), "wrong order");
    assert_fails(isnan(pmon_value(early, pmon_snapshot_new(other), 0)), "different sets");
    assert_fails(pmon_value_status(early, late, 1, NULL) == PMON_INVALID, "no event");
    assert_fails(!pmon_event_name(set, -1), "no event");
    assert_fails(pmon_csv_write(pmon_csv_new(other, 1), early, late) < 0, "different sets");
    assert_fails(!pmon_csv_new(set, -1), "negative");
    pmon_snapshot_free(early);
    pmon_close(other);
    pmon_close(set);
}

static void test_csv(void)
{
    pmon_set *set = pmon_open(SPECS(counter_spec, gauge_spec), PMON_THIS_THREAD, 0, 0);
    int ends[2];
    g_assert_no_errno(pipe(ends));
    pmon_csv *csv = pmon_csv_new(set, ends[1]);
    pmon_snapshot *from = pmon_snapshot_new(set);
    pmon_publisher *publisher = pmon_publisher_open(program);
    pmon_counter_add(pmon_counter_declare(publisher, "n", "B", NULL), 5000);
    pmon_gauge_add(pmon_gauge_declare(publisher, "level.now", NULL, NULL), -3);
    g_usleep(10000);
    pmon_snapshot *to = pmon_snapshot_new(set);
    g_assert_cmpint(pmon_csv_write(csv, from, to), ==, 0);
    assert_fails(pmon_csv_write(csv, from, to) < 0, "order of time");

    char text[1024] = "";
    g_assert_cmpint(read(ends[0], text, sizeof text - 1), >, 0);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_auto(GStrv) cells = g_strsplit(lines[1], ",", -1);
    g_autofree char *header =
        g_strdup_printf("time,elapsed_s,%s [B/s],%s", counter_spec, gauge_spec);
    g_assert_cmpstr(lines[0], ==, header);
    g_assert_cmpfloat_with_epsilon(g_strtod(cells[1], NULL) * g_strtod(cells[2], NULL), 5000, 1);
    g_assert_cmpfloat(g_strtod(cells[3], NULL), ==, -3);

    /* SIGPIPE would end this test. */
    signal(SIGPIPE, SIG_DFL);
    close(ends[0]);
    assert_fails(pmon_csv_write(csv, to, pmon_snapshot_new(set)) < 0, "Cannot write");
    close(ends[1]);
    pmon_csv_free(csv);
    pmon_close(set);
    pmon_publisher_close(publisher);
}

static void *use_everything(void *publisher)
{
    int fd = open("/dev/null", O_WRONLY);
    for (int round = 0; round < 5; round++) {
        pmon_counter *counter = pmon_counter_declare(publisher, "n", NULL, NULL);
        pmon_set *set = pmon_open(SPECS(counter_spec, "page-faults", "ipc", "os.net.rx-bytes"),
                                  PMON_THIS_THREAD, 0, 0);
        pmon_snapshot *from = pmon_snapshot_new(set);
        for (int i = 0; i < 50000; i++)
            pmon_counter_add(counter, 1);
        pmon_snapshot *to = pmon_snapshot_new(set);
        g_assert_cmpfloat(pmon_value(from, to, 0), >=, 50000);
        g_assert_cmpint(pmon_csv_write(pmon_csv_new(set, fd), from, to), ==, 0);
        assert_fails(!pmon_event_name(set, 9), "no event");
        pmon_close(set);
    }
    close(fd);
    return NULL;
}

static void test_threads(void)
{
    pmon_set *set = pmon_open(SPECS(counter_spec), PMON_THIS_THREAD, 0, 0);
    pmon_snapshot *from = pmon_snapshot_new(set);
    pmon_publisher *publisher = pmon_publisher_open(program);
    run_threads(use_everything, publisher);
    pmon_publisher_close(publisher);
    pmon_snapshot *to = pmon_snapshot_new(set);
    g_assert_cmpfloat(pmon_value(from, to, 0), ==, 1000000);
    g_assert_cmpint(pmon_value_status(to, pmon_snapshot_new(set), 0, NULL), ==, PMON_OFFLINE);
    pmon_close(set);
}

static void test_fork(void)
{
    pmon_set *set = pmon_open(SPECS("page-faults"), PMON_THIS_THREAD, 0, 0);
    pmon_snapshot *snapshot = pmon_snapshot_new(set);
    pid_t child = fork();
    if (!child) {
        assert_fails(pmon_snapshot_take(snapshot) < 0, "parent");
        pmon_close(set);
        _exit(!pmon_snapshot_new(pmon_open(SPECS("page-faults"), PMON_THIS_THREAD, 0, 0)));
    }
    int status;
    waitpid(child, &status, 0);
    g_assert_cmpint(status, ==, 0);
    g_assert_cmpint(pmon_snapshot_take(snapshot), ==, 0);
    pmon_close(set);
}

static void test_process_is_left_alone(void)
{
    g_auto(GStrv) environment = g_get_environ();
    cpu_set_t cpus, cpus_after;
    struct rlimit usual, low;
    sched_getaffinity(0, sizeof cpus, &cpus);
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, usual.rlim_max});
    const char *specs[65] = {NULL};
    char names[64][32];
    for (int i = 0; i < 64; i++) {
        g_snprintf(names[i], sizeof names[i], "software/config=2,config1=%d/u", i);
        specs[i] = names[i];
    }
    pmon_set *set = pmon_open(specs, PMON_THIS_THREAD, 0, 0);
    g_assert_nonnull(set);
    pmon_snapshot *from = pmon_snapshot_new(set);
    g_assert_true(isnan(pmon_value(from, pmon_snapshot_new(set), 63)));
    pmon_close(set);
    getrlimit(RLIMIT_NOFILE, &low);
    setrlimit(RLIMIT_NOFILE, &usual);
    g_assert_cmpuint(low.rlim_cur, ==, 32);
    pmon_close(pmon_open(SPECS("page-faults", "skl::UOPS_ISSUED:ANY"), PMON_CORE, 0, 0));
    sched_getaffinity(0, sizeof cpus_after, &cpus_after);
    g_assert_true(CPU_EQUAL(&cpus, &cpus_after));
    g_assert_cmpstrv(environment, environ);
}

static void assert_out_of_descriptors(const pmon_snapshot *from, const pmon_snapshot *to)
{
    for (int event = 0; event < 2; event++) {
        const char *reason;
        g_assert_cmpint(pmon_value_status(from, to, event, &reason), ==, PMON_NO_COUNTER);
        g_assert_nonnull(strstr(reason, "open files"));
    }
}

static void test_callers_descriptors_run_out(void)
{
    pmon_publisher *publisher = pmon_publisher_open(program);
    pmon_counter_declare(publisher, "n", NULL, NULL);
    pmon_set *set = pmon_open(SPECS("os.sched.forks", counter_spec), PMON_THIS_THREAD, 0, 0);
    pmon_snapshot *before = pmon_snapshot_new(set);
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, usual.rlim_max});
    pmon_snapshot *during = pmon_snapshot_new(set);
    pmon_set *another = pmon_open(SPECS("os.sched.forks"), PMON_THIS_THREAD, 0, 0);
    setrlimit(RLIMIT_NOFILE, &usual);
    assert_fails(!another, "limit of 3 open files");
    assert_out_of_descriptors(before, during);
    assert_out_of_descriptors(during, pmon_snapshot_new(set));
    pmon_close(set);
    pmon_publisher_close(publisher);
}

static void test_most_specs(void)
{
    const char *specs[258] = {NULL};
    for (int i = 0; i < 257; i++)
        specs[i] = "os.sched.forks";
    assert_fails(!pmon_open(specs, PMON_THIS_THREAD, 0, 0), "1 to 256");
    pmon_set *set = pmon_open(specs + 1, PMON_THIS_THREAD, 0, 0);
    g_assert_cmpint(pmon_event_count(set), ==, 256);
    pmon_close(set);
}

static void test_longest_texts(void)
{
    char name[64];
    g_snprintf(name, sizeof name, "%063d", getpid());
    g_autofree char *text = g_strnfill(255, 'a');
    pmon_publisher *publisher = pmon_publisher_open(name);
    g_assert_nonnull(pmon_gauge_declare(publisher, name, text + 255 - 23, text));
    pmon_publisher_close(publisher);
}

static void test_declarations(void)
{
    g_autofree char *too_long = g_strnfill(256, 'a');
    const char *const bad_names[] = {NULL, "", "a/b", "<b>", "a b", too_long + 256 - 64};
    pmon_publisher *publisher = pmon_publisher_open(program);
    for (guint i = 0; i < G_N_ELEMENTS(bad_names); i++) {
        g_assert_true(!pmon_publisher_open(bad_names[i]) && errno == EINVAL);
        g_assert_true(!pmon_counter_declare(publisher, bad_names[i], "", "") && errno == EINVAL);
    }
    g_assert_null(pmon_publisher_open("a.b"));
    g_assert_null(pmon_gauge_declare(publisher, "a", too_long + 256 - 24, NULL));
    g_assert_null(pmon_gauge_declare(publisher, "a", NULL, too_long));
    pmon_counter_add(pmon_counter_declare(NULL, "a", NULL, NULL), 1);
    pmon_gauge_set(NULL, 1);
    pmon_gauge_add(NULL, 1);
    pmon_publisher_close(NULL);
    pmon_counter *counter = pmon_counter_declare(publisher, "a", NULL, NULL);
    g_assert_true(counter && counter == pmon_counter_declare(publisher, "a", "", NULL));
    g_assert_true(!pmon_gauge_declare(publisher, "a", NULL, NULL) && errno == EEXIST);
    int count = 1;
    for (char name[16]; g_snprintf(name, sizeof name, "c%d", count) &&
                        pmon_counter_declare(publisher, name, NULL, NULL);)
        count++;
    g_assert_cmpint(errno, ==, ENOSPC);
    g_assert_cmpint(count, ==, 128);
    pmon_publisher_close(publisher);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_snprintf(program, sizeof program, "test-api-%d", getpid());
    g_snprintf(counter_spec, sizeof counter_spec, "app.%s.n", program);
    g_snprintf(gauge_spec, sizeof gauge_spec, "app.%s.level.now", program);
    g_test_add_func("/library/threads", test_threads);
    g_test_add_func("/library/own-targets", test_own_targets);
    g_test_add_func("/library/cpu-targets", test_cpu_targets);
    g_test_add_func("/library/values", test_values);
    g_test_add_func("/library/bad-arguments", test_bad_arguments);
    g_test_add_func("/library/csv", test_csv);
    g_test_add_func("/library/fork", test_fork);
    g_test_add_func("/library/process-is-left-alone", test_process_is_left_alone);
    g_test_add_func("/library/callers-descriptors-run-out", test_callers_descriptors_run_out);
    g_test_add_func("/library/most-specs", test_most_specs);
    g_test_add_func("/publish/longest-texts", test_longest_texts);
    g_test_add_func("/publish/declarations", test_declarations);
    return g_test_run();
}
