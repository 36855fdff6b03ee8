/* A set of logical CPU numbers: a GArray of int, ascending, without repeats. */
#pragma once

#include <glib.h>

#define PMON_MAX_CPUS 8192

typedef GArray PmonCpus;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonCpus, g_array_unref)

PmonCpus *pmon_cpus_new(void);
/* Reads the kernel's list form, "0-3,8". NULL if @text is NULL or not such a list. */
PmonCpus *pmon_cpus_parse(const char *text);
char *pmon_cpus_format(const PmonCpus *cpus);
void pmon_cpus_add(PmonCpus *cpus, int cpu);
gboolean pmon_cpus_has(const PmonCpus *cpus, int cpu);

static inline int pmon_cpus_at(const PmonCpus *cpus, guint index)
{
    return g_array_index(cpus, int, index);
}
