/* The threads of one run of a program, as samples refer to them. Not thread-safe. */
#pragma once

#include "profile/outbox.h"

/* Of all processes together. Further ones have no name of their own, and TID 0. */
#define PMON_MAX_NAMED_THREADS (1 << 17)

/* What the threads of all processes share. */
typedef struct {
    PmonOutbox *outbox;
    guint32 last_id;
    guint n_threads;
} PmonThreadRegistry;

typedef struct PmonThreadNames PmonThreadNames;

/* Starts a new run. @program is untrusted, as all names that are given here. */
PmonThreadNames *pmon_thread_names_new(PmonThreadRegistry *registry, pid_t pid,
                                       const char *program);
void pmon_thread_names_free(PmonThreadNames *names);
guint32 pmon_thread_names_run(const PmonThreadNames *names);
const char *pmon_thread_names_program(const PmonThreadNames *names);

/* The first thread's name is the program's too. */
void pmon_thread_names_set(PmonThreadNames *names, pid_t tid, const char *name);
/* A new thread has the name of the one that started it. */
void pmon_thread_names_fork(PmonThreadNames *names, pid_t tid, pid_t parent);
void pmon_thread_names_end(PmonThreadNames *names, pid_t tid);
/* Forgets the threads that had ended by the sweep before. */
void pmon_thread_names_sweep(PmonThreadNames *names);
/* Forgets all, since records were lost. */
void pmon_thread_names_distrust(PmonThreadNames *names);
void pmon_thread_names_advise(PmonThreadNames *names, const PmonReason *advice);

/* Asks /proc for a name that no record gave. It lasts until the next call. */
PmonOutboxThread *pmon_thread_names_find(PmonThreadNames *names, pid_t tid);
