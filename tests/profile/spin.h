/* Uses CPU time inside the calling function, however busy the machine is. */
#pragma once

#include <time.h>

#define SPIN_NS 60000000
#define STEPS_PER_LOOK 100000

static inline long long cpu_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

#define FOR_A_WHILE for (long long end = cpu_time() + SPIN_NS; cpu_time() < end;)

/* @mark keeps the compiler from merging the callers. */
static inline __attribute__((always_inline)) void count(int mark)
{
    for (volatile int step = mark; step < STEPS_PER_LOOK; step++)
        continue;
}
