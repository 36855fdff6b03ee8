#include "api/call.h"

#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/single_threaded.h>

#include "catalog/libpfm.h"
#include "host/resources.h"

#define PAUSE_US 50
/* A thread's other destructors may be waiting for the one that forks. */
#define EXIT_PATIENCE_US G_USEC_PER_SEC
/* A destructor may bring GLib's thread data back for one more round. */
#define DESTRUCTOR_ROUNDS 3

/* What C++ uses for thread_local objects. These destructors run before those of any key. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
extern void *__dso_handle;
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

guint pmon_api_forks;
static pthread_mutex_t engine = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER; /* held during a fork */
static atomic_bool is_gate_closed;
static atomic_int n_calling, n_exiting; /* threads */
static pthread_key_t exit_key;
static gboolean has_exit_key, forks_among_threads;
static locale_t plain_locale; /* only in the child of several threads */

static _Thread_local struct {
    int depth, cancel_state;
    locale_t locale;
    gboolean has_called;
    int rounds_left; /* of key destructors; 0 unless the thread is exiting */
} self;

void pmon_api_lock(void)
{
    pthread_mutex_lock(&engine);
}

void pmon_api_unlock(void)
{
    pthread_mutex_unlock(&engine);
}

static void pass_gate(atomic_int *count)
{
    for (++*count; is_gate_closed; ++*count) {
        --*count;
        pthread_mutex_lock(&gate);
        pthread_mutex_unlock(&gate);
    }
}

/* Before 2.76, GLib takes its allocator's locks in a key's destructor, long after our last call. */
static void begin_thread_exit(void *unused)
{
    if (!has_exit_key || pthread_setspecific(exit_key, &self))
        return;
    pass_gate(&n_exiting);
    self.rounds_left = DESTRUCTOR_ROUNDS;
}

static void end_destructor_round(void *unused)
{
    if (--self.rounds_left)
        pthread_setspecific(exit_key, &self);
    else
        n_exiting--;
}

int pmon_api_enter(void)
{
    if (self.depth++)
        return self.depth;
    if (G_UNLIKELY(!self.has_called)) {
        self.has_called = TRUE;
        __cxa_thread_atexit_impl(begin_thread_exit, NULL, &__dso_handle);
    }
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &self.cancel_state);
    pass_gate(&n_calling);
    /* Loading a translation needs locks that any strerror() of the parent's may have held. */
    self.locale = plain_locale ? uselocale(plain_locale) : NULL;
    return self.depth;
}

void pmon_api_leave(const int *depth)
{
    if (*depth == 1) {
        if (self.locale)
            uselocale(self.locale);
        n_calling--;
        pthread_setcancelstate(self.cancel_state, NULL);
    }
    self.depth--;
}

/* The child cannot use the dynamic loader if another thread was in it. */
static void load_libraries(void)
{
    PMON_API_CALL;
    /* A failure would be taken for the library's absence, and for good. */
    static atomic_bool was_tried;
    if (!was_tried && pmon_resources_check((PmonNeeds){.descriptors = 1, .mebibytes = 8}, NULL)) {
        pmon_pfm_load();
        was_tried = TRUE;
    }
}

static void before_fork(void)
{
    gboolean has_threads = !__libc_single_threaded;
    if (has_threads && !self.depth)
        load_libraries();
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&gate);
    is_gate_closed = TRUE;
    forks_among_threads = has_threads;
    gint64 deadline_us = g_get_monotonic_time() + EXIT_PATIENCE_US;
    while (n_calling > (self.depth > 0) ||
           (n_exiting > (self.rounds_left > 0) && g_get_monotonic_time() < deadline_us))
        g_usleep(PAUSE_US);
    pthread_setcancelstate(cancel_state, NULL);
}

static void open_gate(void)
{
    is_gate_closed = FALSE;
    pthread_mutex_unlock(&gate);
}

static void enter_child(void)
{
    pmon_api_forks++;
    n_calling = self.depth > 0;
    n_exiting = self.rounds_left > 0;
    if (forks_among_threads)
        plain_locale = newlocale(LC_ALL_MASK, "C", NULL);
    open_gate();
}

__attribute__((constructor)) static void watch_forks(void)
{
    has_exit_key = pthread_key_create(&exit_key, end_destructor_round) == 0;
    pthread_atfork(before_fork, open_gate, enter_child);
}
