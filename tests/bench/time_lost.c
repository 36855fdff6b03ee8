/* time_lost SECONDS: spins on the clock, and prints the share of time that was taken from it. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Far above the time of one turn of the loop, and below that of any interrupt. */
#define INTERRUPTION_S 5e-7

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 1, start = now(), last = start, lost = 0;
    while (last - start < seconds) {
        double step = now() - last;
        lost += step > INTERRUPTION_S ? step : 0;
        last += step;
    }
    printf("%f\n", lost / (last - start));
    return 0;
}
