/* two_callers JOB MILLISECONDS: a program whose stacks are known. Its jobs are listed at the end.
 */
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define TURN_MS 20
#define STEPS_PER_LOOK 20000
/* Neither inlined, nor copied under another name, nor merged with its like. */
#ifdef __clang__
#define KEPT static __attribute__((noinline))
#else
#define KEPT static __attribute__((noipa))
#endif
/* Keeps the call before it from becoming a jump. */
#define STAY() __asm__ volatile("")

static long milliseconds;

static double read_ms(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

KEPT void leaf(double length_ms)
{
    for (double end = read_ms(CLOCK_THREAD_CPUTIME_ID) + length_ms;
         read_ms(CLOCK_THREAD_CPUTIME_ID) < end;) {
        for (int step = 0; step < 10 * STEPS_PER_LOOK; step++)
            STAY();
    }
}

KEPT void direct_caller(void)
{
    leaf(0.75 * TURN_MS);
    STAY();
}

KEPT int compare(const void *left, const void *right)
{
    leaf(0.25 * TURN_MS);
    return *(const int *)left - *(const int *)right;
}

KEPT void sorting_caller(void)
{
    int pair[] = {2, 1};
    qsort(pair, 2, sizeof *pair, compare);
    STAY();
}

KEPT void callers(void)
{
    for (long done = 0; done < milliseconds; done += TURN_MS) {
        direct_caller();
        sorting_caller();
    }
}

KEPT void *worker(void *name)
{
    prctl(PR_SET_NAME, name);
    leaf((strcmp(name, "worker-2") ? 0.25 : 0.75) * (double)milliseconds);
    return NULL;
}

KEPT void run_pair(void *(*func)(void *))
{
    static char names[][16] = {"worker-1", "worker-2"};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, func, names[i]);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

KEPT void threads(void)
{
    run_pair(worker);
    STAY();
}

/* Each wait ends a little late, which the next of its kind makes up for. */
KEPT void long_wait(double length_ms)
{
    struct timespec length = {.tv_nsec = length_ms > 0 ? (long)(length_ms * 1e6) : 0};
    nanosleep(&length, NULL);
    STAY();
}

KEPT void short_wait(double length_ms)
{
    struct timespec length = {.tv_nsec = length_ms > 0 ? (long)(length_ms * 1e6) : 0};
    ppoll(NULL, 0, &length, NULL);
    STAY();
}

KEPT void wait_in_turns(double turn_ms)
{
    double long_ms = 0, short_ms = 0;
    for (int turn = 1; turn * turn_ms <= (double)milliseconds; turn++) {
        double start = read_ms(CLOCK_MONOTONIC);
        long_wait(0.75 * turn * turn_ms - long_ms);
        double middle = read_ms(CLOCK_MONOTONIC);
        long_ms += middle - start;
        short_wait(long_ms / 3 - short_ms);
        short_ms += read_ms(CLOCK_MONOTONIC) - middle;
    }
}

KEPT void waits(void)
{
    wait_in_turns(5 * TURN_MS);
    STAY();
}

KEPT void brief_waits(void)
{
    wait_in_turns(0.9);
    STAY();
}

/* Both threads want one CPU. */
KEPT void crowded(void)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(sched_getcpu(), &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
    run_pair(worker);
    STAY();
}

static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;

KEPT void *wants_lock(void *name)
{
    prctl(PR_SET_NAME, name);
    pthread_mutex_lock(&held);
    pthread_mutex_unlock(&held);
    return NULL;
}

/* Prints a line once a thread waits for its lock, and keeps that until a line comes in. */
KEPT void stall(void)
{
    static char name[] = "stalled";
    pthread_t thread;
    pthread_mutex_lock(&held);
    pthread_create(&thread, NULL, wants_lock, name);
    long_wait((double)milliseconds);
    char byte = '\n';
    if (write(STDOUT_FILENO, &byte, 1) != 1 || read(STDIN_FILENO, &byte, 1) < 0)
        abort();
    pthread_mutex_unlock(&held);
    pthread_join(thread, NULL);
}

KEPT void handler(int number)
{
    leaf((double)milliseconds);
    STAY();
}

KEPT void signalled(void)
{
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
    STAY();
}

KEPT void reads_clock(void)
{
    for (double end = read_ms(CLOCK_THREAD_CPUTIME_ID) + (double)milliseconds;
         read_ms(CLOCK_THREAD_CPUTIME_ID) < end;) {
        for (int step = 0; step < STEPS_PER_LOOK; step++)
            clock_gettime(CLOCK_MONOTONIC_COARSE, &(struct timespec){0});
    }
}

KEPT void descend(int depth, size_t frame_bytes) /* NOLINT(misc-no-recursion) */
{
    volatile char *frame = __builtin_alloca(frame_bytes);
    *frame = 0;
    if (depth)
        descend(depth - 1, frame_bytes);
    else
        leaf((double)milliseconds);
    *frame = 1;
}

KEPT void deep(void)
{
    descend(99, 16);
    STAY();
}

KEPT void too_deep(void)
{
    descend(99, 1000);
    STAY();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } jobs[] = {
        {"callers", callers}, /* leaf() is reached 75:25, the second time through qsort() */
        {"threads", threads}, /* worker-2 does 75%, and worker-1 the rest */
        {"waits", waits},     /* 75% in long_wait(), and 25% in short_wait() */
        {"brief-waits", brief_waits},
        {"crowded", crowded},
        {"stall", stall},
        {"signal", signalled},
        {"clock", reads_clock},
        {"deep", deep},
        {"too-deep", too_deep},
    };
    milliseconds = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    for (size_t i = 0; milliseconds > 0 && i < sizeof jobs / sizeof *jobs; i++) {
        if (!strcmp(argv[1], jobs[i].name)) {
            jobs[i].run();
            return 0;
        }
    }
    fputs("Usage: two_callers JOB MILLISECONDS\n", stderr);
    return 2;
}
