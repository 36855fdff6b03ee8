/* Threads that come and go on demand. Each line of input is an order, which is answered with the
 * thread's ID once it is carried out:
 *
 *   start NAME 0    touch NAME PAGES    spin NAME MILLISECONDS    end NAME 0 */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define MAX_WORKERS 64
#define NAME_ROOM 16

typedef struct {
    char name[NAME_ROOM];
    pthread_t thread;
    sem_t has_order;
} Worker;

static char verb[NAME_ROOM];
static long amount;
static pid_t answer;
static sem_t has_answer;

static void touch(size_t pages)
{
    size_t page_size = sysconf(_SC_PAGESIZE), size = pages * page_size;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t offset = 0; offset < size; offset += page_size)
        ((volatile char *)memory)[offset] = 1;
    munmap(memory, size);
}

static long cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void *work(void *data)
{
    Worker *worker = data;
    pthread_setname_np(pthread_self(), worker->name);
    for (int is_last = 0; !is_last;) {
        sem_wait(&worker->has_order);
        is_last = !strcmp(verb, "end");
        if (!strcmp(verb, "touch"))
            touch(amount);
        for (long end = cpu_ms() + amount; !strcmp(verb, "spin") && cpu_ms() < end;)
            continue;
        answer = gettid();
        sem_post(&has_answer);
    }
    return NULL;
}

int main(void)
{
    static Worker workers[MAX_WORKERS];
    char name[NAME_ROOM], number[NAME_ROOM];
    sem_init(&has_answer, 0, 0);
    while (scanf("%15s %15s %15s", verb, name, number) == 3) {
        Worker *worker = workers;
        while (worker < workers + MAX_WORKERS - 1 && *worker->name &&
               strcmp(worker->name, name) != 0)
            worker++;
        amount = strtol(number, NULL, 10);
        if (!strcmp(verb, "start")) {
            memcpy(worker->name, name, sizeof name);
            sem_init(&worker->has_order, 0, 0);
            pthread_create(&worker->thread, NULL, work, worker);
        }
        sem_post(&worker->has_order);
        sem_wait(&has_answer);
        if (!strcmp(verb, "end"))
            pthread_join(worker->thread, NULL);
        printf("%d\n", answer);
        fflush(stdout);
    }
    return 0;
}
