#include "host/attach.h"

static void add_cpus(GArray *points, const PmonTarget *target, const PmonMachine *machine,
                     PmonSplit split)
{
    g_autoptr(GPtrArray) cores = g_ptr_array_new();
    for (guint i = 0; i < target->cpus->len; i++) {
        PmonAttachPoint point = pmon_attach_on_cpu(target, pmon_cpus_at(target->cpus, i));
        const PmonCore *core = pmon_machine_core_of(machine, point.cpu);
        if (split == PMON_SPLIT_PER_CPU) {
            point.entity = i;
        } else if (split == PMON_SPLIT_PER_CORE && !g_ptr_array_find(cores, core, &point.entity)) {
            point.entity = cores->len;
            g_ptr_array_add(cores, (gpointer)core);
        }
        g_array_append_val(points, point);
    }
}

GArray *pmon_target_attach_points(const PmonTarget *target, const PmonMachine *machine,
                                  PmonSplit split)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(PmonAttachPoint));
    switch (target->kind) {
    case PMON_TARGET_CPUS:
        add_cpus(points, target, machine, split);
        break;
    case PMON_TARGET_THREAD:
        g_array_append_vals(points, &PMON_AT_THREAD(0), 1);
        break;
    case PMON_TARGET_PROCESS:
    case PMON_TARGET_COMMAND:
        g_array_append_vals(points, &PMON_AT_PROCESS(target->pid), 1);
        break;
    }
    return points;
}

char *pmon_attach_key(PmonAttachPoint point)
{
    return g_strdup_printf("%d/%d/%d", point.kind, point.pid, point.cpu);
}

PmonAttachPoint pmon_attach_stand_in(PmonAttachPoint point)
{
    if (point.kind == PMON_ATTACH_CGROUP_ON_CPU)
        return PMON_AT_CPU(point.cpu);
    if (point.kind == PMON_ATTACH_PROCESS)
        point.kind = PMON_ATTACH_THREAD;
    point.pid = 0;
    return point;
}
