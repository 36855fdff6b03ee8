/* A child can use both libraries, whatever the parent's other threads were doing. */
#include <dlfcn.h>
#include <fcntl.h>
#include <glib.h>
#include <math.h>
#include <perfmonitor/pmon.h>
#include <perfmonitor/publish.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_S 60
#define THREADS 3

static char program[32];
static int is_over;
static sem_t arrived;

static gboolean use_both_libraries(void)
{
    static const char *const specs[] = {"os.memory.total", "app.nobody.n", "x={os.memory.total}/0",
                                        "skl::UOPS_ISSUED:ANY", NULL};
    pmon_set *set = pmon_open(specs, PMON_THIS_THREAD, 0, 0);
    pmon_snapshot *from = pmon_snapshot_new(set), *to = pmon_snapshot_new(set);
    gboolean is_right = pmon_value(from, to, 0) > 0;
    for (int i = 0; i < 300; i++)
        is_right &= isnan(pmon_value(from, to, 1 + i % 3));
    is_right &= pmon_csv_write(pmon_csv_new(set, G_MAXINT), from, to) < 0;
    pmon_close(set);
    pmon_publisher *publisher = pmon_publisher_open(program);
    is_right &= pmon_counter_declare(publisher, "n", NULL, NULL) != NULL;
    pmon_publisher_close(publisher);
    return is_right;
}

static void assert_child_works(void)
{
    pid_t child = fork();
    if (!child) {
        alarm(PATIENCE_S);
        _exit(!use_both_libraries());
    }
    int status;
    g_assert_cmpint(waitpid(child, &status, 0), ==, child);
    g_assert_cmpint(status, ==, 0);
}

static void *use_once(void *unused)
{
    g_assert_true(use_both_libraries());
    return NULL;
}

static void *start_short_threads(void *unused)
{
    while (!g_atomic_int_get(&is_over)) {
        pthread_t thread;
        pthread_create(&thread, NULL, use_once, NULL);
        pthread_join(thread, NULL);
    }
    return NULL;
}

static void *use_the_loader(void *unused)
{
    while (!g_atomic_int_get(&is_over)) {
        void *library = dlopen("libresolv.so.2", RTLD_NOW);
        if (library)
            dlclose(library);
    }
    return NULL;
}

static void test_among_threads(gconstpointer work)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    g_test_skip("a sanitizer's own locks do not survive a fork among busy threads");
    return;
#endif
    pthread_t threads[THREADS];
    is_over = FALSE;
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, (GThreadFunc)work, NULL);
    for (int i = 0; i < (g_test_slow() ? 1000 : 20); i++)
        assert_child_works();
    g_atomic_int_set(&is_over, TRUE);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* ThreadSanitizer's _exit() would report the parent's threads as leaked. */
static void exit_unchecked(int status)
{
    syscall(SYS_exit_group, status);
}

static int has_left_destructor;

static void linger(void *unused)
{
    sem_post(&arrived);
    g_usleep(20 * G_TIME_SPAN_MILLISECOND);
    g_atomic_int_set(&has_left_destructor, TRUE);
}

static void *use_and_exit(void *key)
{
    pthread_setspecific(*(pthread_key_t *)key, key);
    return use_once(NULL);
}

/* As GLib's destructor, which holds its allocator's locks. */
static void test_fork_waits_for_a_threads_destructors(void)
{
    pthread_key_t key;
    pthread_t thread;
    pthread_key_create(&key, linger);
    pthread_create(&thread, NULL, use_and_exit, &key);
    sem_wait(&arrived);
    pid_t child = fork();
    if (!child)
        exit_unchecked(!has_left_destructor);
    int status;
    waitpid(child, &status, 0);
    g_assert_cmpint(status, ==, 0);
    pthread_join(thread, NULL);
}

static void *write_rows(void *fd)
{
    pmon_set *set = pmon_open((const char *[]){"os.memory.total", NULL}, PMON_THIS_THREAD, 0, 0);
    pmon_snapshot *from = pmon_snapshot_new(set), *to = pmon_snapshot_new(set);
    sem_post(&arrived);
    g_assert_cmpint(pmon_csv_write(pmon_csv_new(set, *(int *)fd), from, to), ==, -1);
    pmon_close(set);
    return NULL;
}

static void test_fork_does_not_wait_for_a_stalled_pipe(void)
{
    int ends[2];
    g_assert_no_errno(pipe2(ends, O_NONBLOCK));
    while (write(ends[1], (char[4096]){0}, 4096) > 0)
        continue;
    pthread_t thread;
    pthread_create(&thread, NULL, write_rows, &ends[1]);
    sem_wait(&arrived);
    for (int i = 0; i < 3; i++) {
        pid_t child = fork();
        if (!child)
            exit_unchecked(0);
        g_assert_cmpint(waitpid(child, NULL, 0), ==, child);
    }
    close(ends[0]);
    pthread_join(thread, NULL);
    close(ends[1]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_snprintf(program, sizeof program, "test-fork-%d", getpid());
    sem_init(&arrived, 0, 0);
    /* First, while nothing has loaded libpfm4. */
    g_test_add_data_func("/fork/loader-is-busy", use_the_loader, test_among_threads);
    g_test_add_data_func("/fork/threads-come-and-go", start_short_threads, test_among_threads);
    g_test_add_func("/fork/waits-for-destructors", test_fork_waits_for_a_threads_destructors);
    g_test_add_func("/fork/stalled-pipe", test_fork_does_not_wait_for_a_stalled_pipe);
    return g_test_run();
}
