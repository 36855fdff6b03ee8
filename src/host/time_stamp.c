#include "host/time_stamp.h"

#include <glib.h>
#include <math.h>
#include <time.h>

#ifdef __x86_64__

#define SPAN_US 2000
#define TRIES 8

typedef struct {
    guint64 ticks;
    struct timespec time;
} Moment;

/* Of several readings, the one that was least disturbed. */
static Moment read_both_clocks(void)
{
    Moment best = {0};
    guint64 shortest = G_MAXUINT64;
    for (guint i = 0; i < TRIES; i++) {
        Moment moment = {.ticks = __builtin_ia32_rdtsc()};
        clock_gettime(CLOCK_MONOTONIC_RAW, &moment.time);
        guint64 length = __builtin_ia32_rdtsc() - moment.ticks;
        moment.ticks += length / 2;
        best = length < shortest ? moment : best;
        shortest = MIN(shortest, length);
    }
    return best;
}

double pmon_time_stamp_hertz(void)
{
    static gsize kilohertz;
    if (g_once_init_enter(&kilohertz)) {
        Moment from = read_both_clocks();
        g_usleep(SPAN_US);
        Moment to = read_both_clocks();
        double ns = (double)(to.time.tv_sec - from.time.tv_sec) * 1e9 +
                    (double)(to.time.tv_nsec - from.time.tv_nsec);
        g_once_init_leave(&kilohertz, MAX((gsize)((double)(to.ticks - from.ticks) * 1e6 / ns), 1));
    }
    return (double)kilohertz * 1000;
}

#else

double pmon_time_stamp_hertz(void)
{
    return NAN;
}

#endif
