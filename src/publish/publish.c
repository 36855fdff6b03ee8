#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "publish/perfmonitor/publish.h"

#include "publish/membership.h"

/* What a pmon_counter or pmon_gauge points to. A fork moves the value, and the handle stays. */
typedef struct {
    uint64_t *value; /* NULL unless this process declared it */
    uint64_t name_hash;
} Handle;

struct pmon_publisher {
    pmon_publisher *next;
    PmonMembership membership;
    uid_t user;
    char path[128];
    Handle handles[PMON_SEGMENT_COUNTERS];
};

/* Guards all but updates. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pmon_publisher *publishers;
static int cancel_state; /* the holder's, who must not be cancelled with the mutex */

static void lock(void)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    pthread_mutex_lock(&mutex);
    cancel_state = state;
}

static void unlock(void)
{
    int state = cancel_state;
    pthread_mutex_unlock(&mutex);
    pthread_setcancelstate(state, NULL);
}

static void *fail(int error)
{
    errno = error;
    return NULL;
}

static void bind_handle(pmon_publisher *publisher, int index)
{
    PmonSegmentCell *cell = &publisher->membership.block->cells[index];
    publisher->handles[index].value = &cell->value;
    __atomic_store_n(&cell->is_declared, true, __ATOMIC_RELAXED);
}

static bool has_same_declarations(const pmon_publisher *publisher, const PmonSegment *other)
{
    for (int i = 0; i < PMON_SEGMENT_COUNTERS; i++) {
        if (publisher->handles[i].value &&
            publisher->membership.segment->declarations[i].key != other->declarations[i].key)
            return false;
    }
    return true;
}

/* A child that gets no block of its own goes on in its parent's, where its counts still add up. */
static void move_to_own_block(pmon_publisher *publisher)
{
    PmonMembership membership;
    if (geteuid() != publisher->user || pmon_membership_join(&membership, publisher->path))
        return;
    if (!has_same_declarations(publisher, membership.segment)) {
        pmon_membership_leave(&membership);
        return;
    }
    PmonMembership parents = publisher->membership;
    publisher->membership = membership;
    for (int i = 0; i < PMON_SEGMENT_COUNTERS; i++) {
        if (publisher->handles[i].value)
            bind_handle(publisher, i);
    }
    pmon_membership_leave(&parents);
}

static void enter_child(void)
{
    int saved = errno;
    for (pmon_publisher *publisher = publishers; publisher; publisher = publisher->next)
        move_to_own_block(publisher);
    errno = saved;
    unlock();
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(lock, unlock, enter_child);
}

pmon_publisher *pmon_publisher_open(const char *program)
{
    if (!program || !pmon_segment_is_name(program, false))
        return fail(EINVAL);
    pmon_publisher *publisher = calloc(1, sizeof *publisher);
    if (!publisher)
        return NULL;
    publisher->user = geteuid();
    snprintf(publisher->path, sizeof publisher->path, PMON_SEGMENT_FOLDER "/" PMON_SEGMENT_NAME,
             publisher->user, program);
    lock();
    pmon_segments_sweep();
    int error = pmon_membership_join(&publisher->membership, publisher->path);
    if (!error) {
        publisher->next = publishers;
        publishers = publisher;
    }
    unlock();
    if (!error)
        return publisher;
    free(publisher);
    return fail(error);
}

void pmon_publisher_close(pmon_publisher *publisher)
{
    if (!publisher)
        return;
    lock();
    pmon_publisher **link = &publishers;
    while (*link != publisher)
        link = &(*link)->next;
    *link = publisher->next;
    pmon_membership_leave(&publisher->membership);
    pmon_segments_sweep();
    unlock();
    free(publisher);
}

/* Processes that declare the same at once settle on one place, without waiting for each other. */
static int claim_place(PmonSegment *segment, uint64_t key)
{
    for (int i = 0; i < PMON_SEGMENT_COUNTERS; i++) {
        uint64_t found = 0;
        if (__atomic_compare_exchange_n(&segment->declarations[i].key, &found, key, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED) ||
            found == key)
            return i;
    }
    return -1;
}

static Handle *add_declaration(pmon_publisher *publisher, const PmonSegmentDeclaration *wanted)
{
    PmonSegment *segment = publisher->membership.segment;
    uint64_t name_hash = pmon_segment_hash(0, wanted->name);
    uint64_t key = pmon_segment_key(wanted);
    for (int i = 0; i < PMON_SEGMENT_COUNTERS; i++) {
        Handle *handle = &publisher->handles[i];
        if (handle->value && handle->name_hash == name_hash)
            return __atomic_load_n(&segment->declarations[i].key, __ATOMIC_RELAXED) == key
                       ? handle
                       : fail(EEXIST);
    }
    int index = claim_place(segment, key);
    if (index < 0)
        return fail(ENOSPC);
    PmonSegmentDeclaration *place = &segment->declarations[index];
    if (!__atomic_load_n(&place->serial, __ATOMIC_ACQUIRE)) {
        place->kind = wanted->kind;
        memcpy(place->name, wanted->name, sizeof place->name);
        memcpy(place->unit, wanted->unit, sizeof place->unit);
        memcpy(place->description, wanted->description, sizeof place->description);
    }
    __atomic_store_n(&place->serial,
                     __atomic_add_fetch(&segment->header.n_declared, 1, __ATOMIC_RELAXED),
                     __ATOMIC_RELEASE);
    publisher->handles[index].name_hash = name_hash;
    bind_handle(publisher, index);
    return &publisher->handles[index];
}

static bool copy_text(char *field, size_t size, const char *text)
{
    return !text || memccpy(field, text, '\0', size);
}

static Handle *declare(pmon_publisher *publisher, int kind, const char *name, const char *unit,
                       const char *description)
{
    PmonSegmentDeclaration wanted = {.kind = kind};
    if (!publisher || !copy_text(wanted.name, sizeof wanted.name, name) ||
        !pmon_segment_is_name(wanted.name, true) ||
        !copy_text(wanted.unit, sizeof wanted.unit, unit) ||
        !copy_text(wanted.description, sizeof wanted.description, description))
        return fail(EINVAL);
    lock();
    Handle *handle = add_declaration(publisher, &wanted);
    unlock();
    return handle;
}

pmon_counter *pmon_counter_declare(pmon_publisher *publisher, const char *name, const char *unit,
                                   const char *description)
{
    return (pmon_counter *)declare(publisher, PMON_SEGMENT_COUNTER, name, unit, description);
}

pmon_gauge *pmon_gauge_declare(pmon_publisher *publisher, const char *name, const char *unit,
                               const char *description)
{
    return (pmon_gauge *)declare(publisher, PMON_SEGMENT_GAUGE, name, unit, description);
}

void pmon_counter_add(pmon_counter *counter, uint64_t amount)
{
    if (counter)
        __atomic_fetch_add(((Handle *)counter)->value, amount, __ATOMIC_RELAXED);
}

void pmon_gauge_set(pmon_gauge *gauge, int64_t level)
{
    if (gauge)
        __atomic_store_n(((Handle *)gauge)->value, (uint64_t)level, __ATOMIC_RELAXED);
}

void pmon_gauge_add(pmon_gauge *gauge, int64_t change)
{
    if (gauge)
        __atomic_fetch_add(((Handle *)gauge)->value, (uint64_t)change, __ATOMIC_RELAXED);
}
