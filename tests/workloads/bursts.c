/* bursts BUSY_US PERIOD_US COUNT: spins for a known time once in each period. */
#include <stdlib.h>
#include <time.h>

#define US_PER_S 1000000

static long long now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (long long)now.tv_sec * US_PER_S + now.tv_nsec / 1000;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return EXIT_FAILURE;
    long long busy_us = strtoll(argv[1], NULL, 10), period_us = strtoll(argv[2], NULL, 10);
    long long start_us = now_us();
    for (long long left = strtoll(argv[3], NULL, 10); left > 0; left--) {
        start_us += period_us;
        struct timespec start = {start_us / US_PER_S, start_us % US_PER_S * 1000};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &start, NULL);
        /* An emulator is slow to read the clock. */
        while (now_us() < start_us + busy_us) {
            for (volatile int turn = 0; turn < 3000; turn++)
                continue;
        }
    }
    return EXIT_SUCCESS;
}
