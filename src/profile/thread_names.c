#include "profile/thread_names.h"

#include "host/process.h"
#include "model/printable.h"

#define NAME_BYTES 16

typedef struct {
    char name[NAME_BYTES];
    PmonOutboxThread named; /* without an ID until a sample needs one */
    guint8 n_sweeps_since_end;
} Thread;

struct PmonThreadNames {
    PmonThreadRegistry *registry;
    pid_t pid;
    guint32 run;
    char program[NAME_BYTES];
    const PmonReason *advice;
    GHashTable *by_tid;
};

static void undefine(gpointer tid, gpointer value, gpointer data)
{
    Thread *thread = value;
    g_free((char *)thread->named.value.program);
    g_free((char *)thread->named.value.name);
    thread->named = (PmonOutboxThread){0};
}

static void thread_free(gpointer thread)
{
    undefine(NULL, thread, NULL);
    g_free(thread);
}

PmonThreadNames *pmon_thread_names_new(PmonThreadRegistry *registry, pid_t pid, const char *program)
{
    PmonThreadNames *names = g_new(PmonThreadNames, 1);
    *names = (PmonThreadNames){
        .registry = registry,
        .pid = pid,
        .run = ++registry->last_id,
        .by_tid = g_hash_table_new_full(NULL, NULL, NULL, thread_free),
    };
    g_strlcpy(names->program, program, sizeof names->program);
    return names;
}

void pmon_thread_names_distrust(PmonThreadNames *names)
{
    names->registry->n_threads -= g_hash_table_size(names->by_tid);
    g_hash_table_remove_all(names->by_tid);
}

void pmon_thread_names_free(PmonThreadNames *names)
{
    pmon_thread_names_distrust(names);
    g_hash_table_unref(names->by_tid);
    g_free(names);
}

guint32 pmon_thread_names_run(const PmonThreadNames *names)
{
    return names->run;
}

const char *pmon_thread_names_program(const PmonThreadNames *names)
{
    return names->program;
}

static Thread *find(const PmonThreadNames *names, pid_t tid)
{
    return g_hash_table_lookup(names->by_tid, GINT_TO_POINTER(tid));
}

static gboolean has_room(const PmonThreadNames *names, pid_t tid)
{
    return tid == names->pid || names->registry->n_threads < PMON_MAX_NAMED_THREADS ||
           find(names, tid);
}

static Thread *keep(PmonThreadNames *names, pid_t tid, const char *name)
{
    Thread *thread = g_new0(Thread, 1);
    g_strlcpy(thread->name, name, sizeof thread->name);
    names->registry->n_threads += g_hash_table_insert(names->by_tid, GINT_TO_POINTER(tid), thread);
    return thread;
}

void pmon_thread_names_set(PmonThreadNames *names, pid_t tid, const char *name)
{
    if (tid == names->pid) {
        g_strlcpy(names->program, name, sizeof names->program);
        g_hash_table_foreach(names->by_tid, undefine, NULL);
    }
    if (has_room(names, tid))
        keep(names, tid, name);
}

void pmon_thread_names_fork(PmonThreadNames *names, pid_t tid, pid_t parent)
{
    if (has_room(names, tid))
        keep(names, tid, pmon_thread_names_find(names, parent)->value.name);
}

void pmon_thread_names_end(PmonThreadNames *names, pid_t tid)
{
    Thread *thread = find(names, tid);
    if (thread)
        thread->n_sweeps_since_end = 1;
}

static gboolean is_long_gone(gpointer tid, gpointer value, gpointer data)
{
    Thread *thread = value;
    return thread->n_sweeps_since_end && thread->n_sweeps_since_end++ > 1;
}

void pmon_thread_names_sweep(PmonThreadNames *names)
{
    names->registry->n_threads -= g_hash_table_foreach_remove(names->by_tid, is_long_gone, NULL);
}

static void redefine(gpointer tid, gpointer value, gpointer data)
{
    const PmonThreadNames *names = data;
    Thread *thread = value;
    thread->named.value.advice = names->advice;
    pmon_outbox_redefine_thread(names->registry->outbox, &thread->named);
}

void pmon_thread_names_advise(PmonThreadNames *names, const PmonReason *advice)
{
    if (advice == names->advice)
        return;
    names->advice = advice;
    g_hash_table_foreach(names->by_tid, redefine, names);
}

static Thread *look_up(PmonThreadNames *names, pid_t tid)
{
    PmonProcessFacts facts = {.name = PMON_UNKNOWN_NAME};
    if (tid == names->pid)
        return keep(names, tid, names->program);
    if (tid)
        pmon_thread_facts(pmon_process_thread(names->pid, tid), &facts);
    return keep(names, tid, facts.name);
}

PmonOutboxThread *pmon_thread_names_find(PmonThreadNames *names, pid_t tid)
{
    /* In the last moments of its exit, a thread has no number. */
    if (tid < 0 || !has_room(names, tid))
        tid = 0;
    Thread *thread = find(names, tid);
    if (!thread)
        thread = look_up(names, tid);
    if (!thread->named.value.id) {
        thread->named.value = (PmonSampledThread){
            .id = ++names->registry->last_id,
            .run = names->run,
            .pid = names->pid,
            .tid = tid,
            .program = pmon_printable(names->program),
            .name = pmon_printable(thread->name),
            .advice = names->advice,
        };
    }
    return &thread->named;
}
