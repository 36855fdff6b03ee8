#include "fakes/fake_clock.h"

#include "model/request.h"

typedef struct {
    GCond *cond;
    GMutex *mutex;
    gint64 deadline_ns;
} Waiter;

struct FakeClock {
    GMutex mutex;
    GCond changed;
    gint64 now_ns;
    GArray *waiters;
};

FakeClock *fake_clock_new(void)
{
    FakeClock *clock = g_new0(FakeClock, 1);
    g_mutex_init(&clock->mutex);
    g_cond_init(&clock->changed);
    clock->now_ns = 1000 * PMON_NS_PER_S;
    clock->waiters = g_array_new(FALSE, FALSE, sizeof(Waiter));
    return clock;
}

void fake_clock_free(FakeClock *clock)
{
    g_array_unref(clock->waiters);
    g_cond_clear(&clock->changed);
    g_mutex_clear(&clock->mutex);
    g_free(clock);
}

gint64 fake_clock_now(FakeClock *clock)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&clock->mutex);
    return clock->now_ns;
}

void fake_clock_set(FakeClock *clock, gint64 now_ns)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&clock->mutex);
    clock->now_ns = now_ns;
}

static Waiter *waiter_at(const GArray *waiters, guint index)
{
    return &g_array_index(waiters, Waiter, index);
}

void fake_clock_wait_until(FakeClock *clock, GCond *cond, GMutex *mutex, gint64 deadline_ns)
{
    Waiter waiter = {cond, mutex, deadline_ns};
    g_mutex_lock(&clock->mutex);
    g_array_append_val(clock->waiters, waiter);
    g_cond_signal(&clock->changed);
    g_mutex_unlock(&clock->mutex);

    g_cond_wait(cond, mutex);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&clock->mutex);
    for (guint i = clock->waiters->len; i-- > 0;) {
        if (waiter_at(clock->waiters, i)->cond == cond)
            g_array_remove_index_fast(clock->waiters, i);
    }
}

gint64 fake_clock_wake(FakeClock *clock, gint64 until_ns, guint n_threads)
{
    g_autoptr(GArray) due = g_array_new(FALSE, FALSE, sizeof(Waiter));
    g_mutex_lock(&clock->mutex);
    for (guint i = clock->waiters->len; i-- > 0;) {
        if (waiter_at(clock->waiters, i)->deadline_ns <= until_ns) {
            g_array_append_vals(due, waiter_at(clock->waiters, i), 1);
            g_array_remove_index_fast(clock->waiters, i);
        }
    }
    /* A waiter takes its own mutex first, and the clock's second. */
    g_mutex_unlock(&clock->mutex);
    for (guint i = 0; i < due->len; i++) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(waiter_at(due, i)->mutex);
        g_cond_signal(waiter_at(due, i)->cond);
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&clock->mutex);
    while (clock->waiters->len < n_threads)
        g_cond_wait(&clock->changed, &clock->mutex);
    gint64 next_ns = G_MAXINT64;
    for (guint i = 0; i < clock->waiters->len; i++)
        next_ns = MIN(next_ns, waiter_at(clock->waiters, i)->deadline_ns);
    return next_ns;
}
