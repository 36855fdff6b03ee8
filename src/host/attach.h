/* Where a counter is opened. A target becomes a list of these. */
#pragma once

#include "host/machine.h"
#include "model/request.h"

typedef enum {
    PMON_ATTACH_SYSTEM,  /* nowhere in particular: a count that is kept for the machine */
    PMON_ATTACH_CPU,     /* all that runs on a logical CPU */
    PMON_ATTACH_UNCORE,  /* a PMU that several CPUs share, reached through one of them */
    PMON_ATTACH_PROCESS, /* the target's threads; unless they are single ones, with what they start
                          */
    PMON_ATTACH_THREAD,  /* one thread, wherever it runs */
    PMON_ATTACH_THREAD_ON_CPU, /* one thread, while it is on one CPU */
    PMON_ATTACH_CGROUP,        /* a count that is kept for a cgroup */
    PMON_ATTACH_CGROUP_ON_CPU, /* a cgroup and those below it, while they are on one CPU */
} PmonAttachKind;

/* A field that its kind has no use for is 0. */
typedef struct {
    PmonAttachKind kind;
    pid_t pid; /* of the process or thread; 0 is the calling thread */
    int cpu;
    guint entity;       /* in a target's list: the index of the entity that it counts for */
    const char *cgroup; /* interned */
} PmonAttachPoint;

#define PMON_AT_SYSTEM ((PmonAttachPoint){.kind = PMON_ATTACH_SYSTEM})
#define PMON_AT_CPU(number) ((PmonAttachPoint){.kind = PMON_ATTACH_CPU, .cpu = (number)})
#define PMON_AT_UNCORE(number) ((PmonAttachPoint){.kind = PMON_ATTACH_UNCORE, .cpu = (number)})
#define PMON_AT_PROCESS(id) ((PmonAttachPoint){.kind = PMON_ATTACH_PROCESS, .pid = (id)})
#define PMON_AT_THREAD(id) ((PmonAttachPoint){.kind = PMON_ATTACH_THREAD, .pid = (id)})
#define PMON_AT_THREAD_ON_CPU(id, number)                                                          \
    ((PmonAttachPoint){.kind = PMON_ATTACH_THREAD_ON_CPU, .pid = (id), .cpu = (number)})
#define PMON_AT_CGROUP(path) ((PmonAttachPoint){.kind = PMON_ATTACH_CGROUP, .cgroup = (path)})

/* Where a target of CPUs is counted on one of them. */
static inline PmonAttachPoint pmon_attach_on_cpu(const PmonTarget *target, int cpu)
{
    return (PmonAttachPoint){.kind = target->cgroup ? PMON_ATTACH_CGROUP_ON_CPU : PMON_ATTACH_CPU,
                             .cpu = cpu,
                             .cgroup = target->cgroup};
}

/* An array of PmonAttachPoint: one for each CPU in their order, or one for a program. Entities are
 * numbered from 0 as they first appear. A program is one entity, whatever @split is. */
GArray *pmon_target_attach_points(const PmonTarget *target, const PmonMachine *machine,
                                  PmonSplit split);

/* For hash tables. Equal for points in the same place, whatever their entities. */
char *pmon_attach_key(PmonAttachPoint point);
/* Where counters for @point are tried out: for a program, the calling thread takes its place, and
 * for a cgroup the whole CPU. */
PmonAttachPoint pmon_attach_stand_in(PmonAttachPoint point);

static inline gboolean pmon_attach_same_place(PmonAttachPoint left, PmonAttachPoint right)
{
    return left.kind == right.kind && left.pid == right.pid && left.cpu == right.cpu;
}

static inline gboolean pmon_attach_follows_program(PmonAttachPoint point)
{
    return point.kind == PMON_ATTACH_PROCESS || point.kind == PMON_ATTACH_THREAD ||
           point.kind == PMON_ATTACH_THREAD_ON_CPU;
}

static inline gboolean pmon_attach_has_cpu(PmonAttachPoint point)
{
    return point.kind == PMON_ATTACH_CPU || point.kind == PMON_ATTACH_CGROUP_ON_CPU ||
           point.kind == PMON_ATTACH_UNCORE || point.kind == PMON_ATTACH_THREAD_ON_CPU;
}
