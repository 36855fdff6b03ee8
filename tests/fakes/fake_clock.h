/* A clock that moves only when told to, and the threads that wait for it. */
#pragma once

#include <glib.h>

typedef struct FakeClock FakeClock;

FakeClock *fake_clock_new(void);
void fake_clock_free(FakeClock *clock);
gint64 fake_clock_now(FakeClock *clock);
/* Wakes nobody. */
void fake_clock_set(FakeClock *clock, gint64 now_ns);
/* As PmonKernel's wait_until(). */
void fake_clock_wait_until(FakeClock *clock, GCond *cond, GMutex *mutex, gint64 deadline_ns);
/* Wakes the threads whose deadline is at most @until_ns. Once all @n_threads wait again, returns
 * the earliest of their deadlines. */
gint64 fake_clock_wake(FakeClock *clock, gint64 until_ns, guint n_threads);
