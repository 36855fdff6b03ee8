/* Programs that are hard to follow. Each line on standard input moves one on, and it answers with a
 * line.
 *
 *   pool       starts threads from several threads, and those start others; then stops, and prints
 *              how many they are; then each causes exactly PAGES page faults; then it ends
 *   headless   ends its first thread; then another causes those faults and spins for 0.3 s
 *   brief N    runs N children of 0.3 ms, and prints its own CPU seconds and theirs */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGES 124
#define IDLE_THREADS 100
#define STARTERS 3
#define MAX_THREADS 1000

static atomic_int n_threads, n_waiting, is_stopping;
static sem_t turn, done;

static void wait_for_line(void)
{
    char byte;
    if (read(STDIN_FILENO, &byte, 1) != 1)
        _exit(0);
}

static void answer(int number)
{
    dprintf(STDOUT_FILENO, "%d\n", number);
}

__attribute__((noinline)) static void touch_own_pages(void)
{
    size_t page_size = sysconf(_SC_PAGESIZE), size = PAGES * page_size;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t offset = 0; offset < size; offset += page_size)
        ((volatile char *)memory)[offset] = 1;
    munmap(memory, size);
}

__attribute__((noinline)) static void spin_until(double cpu_seconds)
{
    struct timespec time;
    do {
        for (volatile int i = 0; i < 20000; i++)
            continue;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    } while ((double)time.tv_sec + (double)time.tv_nsec / 1e9 < cpu_seconds);
}

static void start(void *(*run)(void *))
{
    pthread_attr_t attr;
    pthread_attr_init(&attr);
    pthread_attr_setstacksize(&attr, 256 << 10);
    n_threads++;
    if (pthread_create(&(pthread_t){0}, &attr, run, NULL))
        abort();
}

static void *work(void *unused)
{
    n_waiting++;
    sem_wait(&turn);
    touch_own_pages();
    sem_post(&done);
    pause();
    return NULL;
}

static int goes_on(void)
{
    usleep(3000);
    return !is_stopping && n_threads < MAX_THREADS;
}

static void *start_workers(void *unused)
{
    while (goes_on())
        start(work);
    return work(NULL);
}

static void *start_successor(void *unused)
{
    if (goes_on())
        start(start_successor);
    return work(NULL);
}

static void run_pool(void)
{
    sem_init(&turn, 0, 0);
    sem_init(&done, 0, 0);
    for (int i = 0; i < IDLE_THREADS + STARTERS; i++)
        start(i % (IDLE_THREADS / STARTERS + 2) ? work : start_workers);
    start(start_successor);
    answer(0);
    wait_for_line();
    is_stopping = 1;
    while (n_waiting < n_threads)
        usleep(1000);
    answer(n_threads);
    wait_for_line();
    for (int i = 0; i < n_threads; i++) {
        sem_post(&turn);
        sem_wait(&done);
    }
}

static void *outlive(void *first)
{
    pthread_join(*(pthread_t *)first, NULL);
    answer(0);
    wait_for_line();
    touch_own_pages();
    spin_until(0.3);
    _exit(0);
}

static double cpu_seconds(int who)
{
    struct rusage usage;
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static void run_brief_children(long count)
{
    for (long i = 1; i <= count; i++) {
        if (fork() == 0) {
            spin_until(0.0003);
            _exit(0);
        }
        wait(NULL);
        spin_until(0.0003 * (double)i);
    }
    printf("%f %f\n", cpu_seconds(RUSAGE_SELF), cpu_seconds(RUSAGE_CHILDREN));
}

int main(int argc, char **argv)
{
    static pthread_t first;
    if (argc == 3 && !strcmp(argv[1], "brief")) {
        run_brief_children(strtol(argv[2], NULL, 10));
    } else if (argc == 2 && !strcmp(argv[1], "headless")) {
        first = pthread_self();
        pthread_create(&(pthread_t){0}, NULL, outlive, &first);
        pthread_exit(NULL);
    } else {
        run_pool();
    }
    return 0;
}
