#include "model/cpus.h"

#include <string.h>

PmonCpus *pmon_cpus_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(int));
}

static guint lower_bound(const PmonCpus *cpus, int cpu)
{
    guint low = 0;
    for (guint high = cpus->len; low < high;) {
        guint middle = (low + high) / 2;
        if (pmon_cpus_at(cpus, middle) < cpu)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

gboolean pmon_cpus_has(const PmonCpus *cpus, int cpu)
{
    guint index = lower_bound(cpus, cpu);
    return index < cpus->len && pmon_cpus_at(cpus, index) == cpu;
}

void pmon_cpus_add(PmonCpus *cpus, int cpu)
{
    if (!pmon_cpus_has(cpus, cpu))
        g_array_insert_val(cpus, lower_bound(cpus, cpu), cpu);
}

static gboolean parse_cpu(char *text, guint64 *cpu)
{
    return g_ascii_string_to_unsigned(g_strstrip(text), 10, 0, PMON_MAX_CPUS - 1, cpu, NULL);
}

PmonCpus *pmon_cpus_parse(const char *text)
{
    if (!text)
        return NULL;
    g_autoptr(PmonCpus) cpus = pmon_cpus_new();
    g_auto(GStrv) ranges = g_strsplit(text, ",", -1);
    for (char **range = ranges; *range; range++) {
        char *dash = strchr(*range, '-');
        if (dash)
            *dash = '\0';
        guint64 first, last;
        if (!parse_cpu(*range, &first) || !parse_cpu(dash ? dash + 1 : *range, &last) ||
            last < first)
            return NULL;
        for (guint64 cpu = first; cpu <= last; cpu++)
            pmon_cpus_add(cpus, (int)cpu);
    }
    return g_steal_pointer(&cpus);
}

char *pmon_cpus_format(const PmonCpus *cpus)
{
    GString *text = g_string_new(NULL);
    for (guint first = 0; first < cpus->len; first++) {
        guint last = first;
        while (last + 1 < cpus->len && pmon_cpus_at(cpus, last + 1) == pmon_cpus_at(cpus, last) + 1)
            last++;
        g_string_append_printf(text, "%s%d", first ? ", " : "", pmon_cpus_at(cpus, first));
        if (last > first + 1) {
            g_string_append_printf(text, "-%d", pmon_cpus_at(cpus, last));
            first = last;
        }
    }
    return g_string_free(text, FALSE);
}
