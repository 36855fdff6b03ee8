/* A machine's processors and PMUs, as sysfs described them when it was read. */
#pragma once

#include "host/host.h"
#include "model/cpus.h"

#define PMON_PMU_DIR "/sys/bus/event_source/devices"

typedef struct {
    const char *name; /* interned */
    guint32 type;
    gboolean is_core;
    PmonCpus *domains; /* an uncore PMU's cpumask, else NULL */
} PmonPmu;

/* Cores of one design. A hybrid processor has several types. */
typedef struct {
    guint index;
    const PmonPmu *pmu; /* NULL where the kernel has no driver, as in most virtual machines */
    PmonCpus *cpus;
    /* "GenuineIntel-6-55-4": vendor, family, hex model and stepping. "arm-41-D0C": maker, part. */
    char *id;
    /* The kernel does not know the model, so it would not tell a hybrid's types apart. */
    gboolean is_generic;
} PmonCoreType;

typedef struct {
    guint index; /* the X of "CPU X" */
    int package;
    PmonCpus *cpus;
    const PmonCoreType *type;
} PmonCore;

typedef struct {
    PmonHost *host; /* borrowed */
    char *name;     /* of the processor, for people */
    PmonCpus *online;
    GPtrArray *cores, *types, *pmus;
    GPtrArray *core_by_cpu;
    guint n_packages;
    gboolean is_foreign; /* described by a root, and not the processor that runs this program */
} PmonMachine;

PmonMachine *pmon_machine_read(PmonHost *host, GError **error);
void pmon_machine_free(PmonMachine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonMachine, pmon_machine_free)

/* NULL for a CPU that was not online. */
const PmonCore *pmon_machine_core_of(const PmonMachine *machine, int cpu);
/* NULL, with a usage error that lists the choices, when there is no such core. */
const PmonCore *pmon_core_among(const GPtrArray *cores, int index, GError **error);
gboolean pmon_machine_has_smt(const PmonMachine *machine, const PmonCoreType *type);
/* Linux lets two groups of a Pentium 4 run on one selection register. Both then count one event,
 * and claim to have run all the time. */
gboolean pmon_machine_can_share_counters(const PmonMachine *machine);
/* At this moment. A CPU that cannot go offline has no file that tells. */
gboolean pmon_cpu_is_online(const PmonHost *host, int cpu);

/* The name of the core's PMU, "cpu" if the kernel has none. Interned. */
const char *pmon_core_pmu_name(const PmonCoreType *type);
