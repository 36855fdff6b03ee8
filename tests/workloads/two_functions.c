/* two_functions [-f] [-p] AMOUNT: does 75% of AMOUNT in major_work() and 25% in minor_work().
 * AMOUNT is milliseconds of CPU time, or with -f page faults. The two take turns, or with -p run
 * once each, and the three times around those phases are printed in nanoseconds since boot. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define TURN_MS 40
#define TURN_PAGES 4096
#define STEPS_PER_LOOK 400000

static int by_faults;
static volatile unsigned sink;

static long long read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* @mark differs between the callers, so that the compiler cannot merge them. Under emulation a
 * turn overruns by milliseconds, so @ahead_ns takes that off the next one. */
static inline __attribute__((always_inline)) void work(double amount, char mark,
                                                       long long *ahead_ns)
{
    if (!by_faults) {
        long long end = read_clock(CLOCK_THREAD_CPUTIME_ID) + (long long)(amount * 1e6) - *ahead_ns;
        while ((*ahead_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) - end) < 0) {
            for (int step = 0; step < STEPS_PER_LOOK; step++)
                sink += mark;
        }
        return;
    }
    size_t page_size = sysconf(_SC_PAGESIZE);
    for (long left = (long)amount; left > 0; left -= TURN_PAGES) {
        size_t size = (left < TURN_PAGES ? left : TURN_PAGES) * page_size;
        char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED)
            abort();
        madvise(memory, size, MADV_NOHUGEPAGE);
        for (size_t offset = 0; offset < size; offset += page_size)
            ((volatile char *)memory)[offset] = mark;
        munmap(memory, size);
    }
}

/* Not static, so that the compiler makes no copies under other names. */
void major_work(double amount);
void minor_work(double amount);

__attribute__((noinline)) void major_work(double amount)
{
    static long long ahead_ns;
    work(amount, 3, &ahead_ns);
}

__attribute__((noinline)) void minor_work(double amount)
{
    static long long ahead_ns;
    work(amount, 5, &ahead_ns);
}

static void print_time(void)
{
    printf("%lld\n", read_clock(CLOCK_BOOTTIME));
    fflush(stdout);
}

int main(int argc, char **argv)
{
    int in_phases = 0, option;
    while ((option = getopt(argc, argv, "fp")) == 'f' || option == 'p')
        *(option == 'f' ? &by_faults : &in_phases) = 1;
    long amount = option == -1 && optind == argc - 1 ? strtol(argv[optind], NULL, 10) : 0;
    if (amount <= 0) {
        fputs("Usage: two_functions [-f] [-p] AMOUNT\n", stderr);
        return 2;
    }
    long turn = in_phases ? amount : by_faults ? TURN_PAGES : TURN_MS;
    for (long left = amount; left > 0; left -= turn) {
        double part = (double)(left < turn ? left : turn);
        if (in_phases)
            print_time();
        major_work(0.75 * part);
        if (in_phases)
            print_time();
        minor_work(0.25 * part);
    }
    if (in_phases)
        print_time();
    return 0;
}
