/* user_reads SPEC [CPU]: for each way of taking the second of two snapshots of this thread, prints
 * the way, the read calls that it took, and the spec's status and value over a loop of 2 million
 * instructions on arm64. With CPU, the thread moves there once the set is open. */
#include <fcntl.h>
#include <perfmonitor/pmon.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *specs[2];
static pmon_set *set;
static pmon_snapshot *from, *to;

/* With the one that asks. */
static long read_calls(void)
{
    char text[512] = "";
    int fd = open("/proc/thread-self/io", O_RDONLY);
    if (read(fd, text, sizeof text - 1) <= 0)
        exit(1);
    close(fd);
    return strtol(strstr(text, "syscr:") + strlen("syscr:"), NULL, 10);
}

static void work(void)
{
    pmon_snapshot_take(from);
#ifdef __aarch64__
    long turns = 1000000;
    __asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns) : : "cc");
#else
    for (volatile int i = 0; i < 1000000; i = i + 1) {
    }
#endif
}

static void *finish(void *way)
{
    long before = read_calls();
    pmon_snapshot_take(to);
    long calls = read_calls() - before - 1;
    printf("%s %ld %s %f\n", (char *)way, calls,
           pmon_status_text(pmon_value_status(from, to, 0, NULL)), pmon_value(from, to, 0));
    fflush(stdout);
    return NULL;
}

static void *begin(void *unused)
{
    set = pmon_open(specs, PMON_THIS_THREAD, 0, 0);
    from = pmon_snapshot_new(set);
    to = pmon_snapshot_new(set);
    work();
    return NULL;
}

static void on_a_thread(void *(*function)(void *), const char *way)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, (void *)way) || pthread_join(thread, NULL))
        exit(1);
}

static void in_a_child(pid_t (*make)(void), const char *way)
{
    work();
    int status;
    if (!make()) {
        finish((void *)way);
        pmon_close(set);
        _exit(0);
    }
    if (wait(&status) < 0 || status)
        exit(1);
}

int main(int argc, char **argv)
{
    specs[0] = argv[1];
    begin(NULL);
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(argc > 2 ? strtol(argv[2], NULL, 10) : sched_getcpu(), &cpus);
    if (!set || sched_setaffinity(0, sizeof cpus, &cpus))
        return 1;
    work();
    finish((void *)"own");
    work();
    on_a_thread(finish, "other-thread");
    in_a_child(fork, "child");
    in_a_child(_Fork, "unnoticed-child");
    pmon_close(set);
    /* The second is likely to get the first one's pthread_t. */
    on_a_thread(begin, NULL);
    on_a_thread(finish, "heir");
    pmon_close(set);
    return 0;
}
