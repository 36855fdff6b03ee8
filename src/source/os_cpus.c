#include "source/os_cpus.h"

#include "model/cpus.h"

struct PmonCpuLines {
    const PmonOsTable *stat;
    PmonCpus *online;
    guint count;
    gboolean are_renumbered; /* in the order of the container's CPUs */
};

/* How many lines there are for CPUs, if they are numbered from 0 without a hole; else 0. */
static guint count_from_zero(const PmonOsTable *stat)
{
    guint count = 0;
    for (guint line = 0; line < pmon_os_table_lines(stat); line++) {
        const char *key = pmon_os_table_field(stat, line, 0);
        if (g_str_has_prefix(key, "cpu") && key[3] &&
            g_ascii_strtoull(key + 3, NULL, 10) != count++)
            return 0;
    }
    return count;
}

PmonCpuLines *pmon_cpu_lines_new(const PmonHost *host, const PmonOsTable *stat)
{
    g_autofree char *text = pmon_host_read(host, "/sys/devices/system/cpu/online");
    PmonCpus *online = pmon_cpus_parse(text);
    PmonCpuLines *lines = g_new(PmonCpuLines, 1);
    *lines = (PmonCpuLines){
        .stat = stat, .online = online ? online : pmon_cpus_new(), .count = count_from_zero(stat)};
    guint common = MIN(lines->count, lines->online->len);
    /* Where only the last CPUs lack a line, the numbers do not show which ones the others are. */
    lines->are_renumbered = common && (pmon_cpus_at(lines->online, common - 1) != (int)common - 1 ||
                                       (lines->count != lines->online->len &&
                                        pmon_os_table_writer(stat) == PMON_WRITTEN_BY_SERVER));
    return lines;
}

void pmon_cpu_lines_free(PmonCpuLines *lines)
{
    g_array_unref(lines->online);
    g_free(lines);
}

char *pmon_cpu_lines_key(const PmonCpuLines *lines, int cpu, PmonVerdict *absence)
{
    gboolean is_online = pmon_cpus_has(lines->online, cpu);
    gboolean is_left_out = lines->count && lines->count <= (guint)cpu;
    *absence = pmon_verdict(is_online && (lines->are_renumbered || is_left_out)
                                ? PMON_REASON_CPU_NOT_LISTED
                                : PMON_REASON_CPU_OFFLINE,
                            PMON_DECIMAL(cpu));
    if (!lines->are_renumbered)
        return g_strdup_printf("cpu%d", cpu);
    for (guint i = 0; lines->count == lines->online->len && i < lines->count; i++) {
        if (pmon_cpus_at(lines->online, i) == cpu)
            return g_strdup_printf("cpu%u", i);
    }
    return NULL;
}

gboolean pmon_cpu_lines_hold(const PmonCpuLines *lines)
{
    return !lines->are_renumbered || count_from_zero(lines->stat) == lines->count;
}
