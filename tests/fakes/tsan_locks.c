/* GLib builds its locks on futexes, which ThreadSanitizer cannot see. The linker sends our calls
 * through here, where it is told of them. */
#include <glib.h>
#include <sanitizer/tsan_interface.h>

#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

WRAP(void, g_mutex_lock, GMutex *mutex)
{
    __real_g_mutex_lock(mutex);
    __tsan_acquire(mutex);
}

WRAP(void, g_mutex_unlock, GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_mutex_unlock(mutex);
}

WRAP(void, g_cond_wait, GCond *cond, GMutex *mutex)
{
    __tsan_release(mutex);
    __real_g_cond_wait(cond, mutex);
    __tsan_acquire(mutex);
}

WRAP(gboolean, g_cond_wait_until, GCond *cond, GMutex *mutex, gint64 end_time)
{
    __tsan_release(mutex);
    gboolean was_signalled = __real_g_cond_wait_until(cond, mutex, end_time);
    __tsan_acquire(mutex);
    return was_signalled;
}

static _Thread_local GDestroyNotify next_clear;

static void acquire_and_clear(gpointer block)
{
    __tsan_acquire(block);
    next_clear(block);
}

/* Nor can it see that the last reference to go comes after all the others. */
WRAP(void, g_atomic_rc_box_release_full, gpointer block, GDestroyNotify clear)
{
    __tsan_release(block);
    next_clear = clear;
    __real_g_atomic_rc_box_release_full(block, acquire_and_clear);
}
