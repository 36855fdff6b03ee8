#include "host/machine.h"

#include <glib/gi18n-lib.h>

#include "host/processor_name.h"
#include "model/error.h"
#include "model/printable.h"

#define CPU_DIR "/sys/devices/system/cpu"

static void pmu_free(gpointer data)
{
    PmonPmu *pmu = data;
    g_clear_pointer(&pmu->domains, g_array_unref);
    g_free(pmu);
}

static void type_free(gpointer data)
{
    PmonCoreType *type = data;
    g_array_unref(type->cpus);
    g_free(type->id);
    g_free(type);
}

static void core_free(gpointer data)
{
    PmonCore *core = data;
    g_array_unref(core->cpus);
    g_free(core);
}

void pmon_machine_free(PmonMachine *machine)
{
    g_free(machine->name);
    g_array_unref(machine->online);
    g_ptr_array_unref(machine->cores);
    g_ptr_array_unref(machine->types);
    g_ptr_array_unref(machine->pmus);
    g_ptr_array_unref(machine->core_by_cpu);
    g_free(machine);
}

static PmonCpus *take_cpus(char *text)
{
    PmonCpus *cpus = pmon_cpus_parse(text);
    g_free(text);
    return cpus;
}

/* The value of @key in the paragraph of /proc/cpuinfo that describes @cpu, or in the first one. */
static char *cpuinfo_field(const char *cpuinfo, int cpu, const char *key)
{
    g_autofree char *heading = g_strdup_printf("processor\t: %d\n", cpu);
    const char *line = strstr(cpuinfo, heading);
    for (line = line ? line : cpuinfo; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (!g_str_has_prefix(line, key))
            continue;
        const char *colon = line + strlen(key) + strspn(line + strlen(key), " \t");
        if (*colon == ':')
            return g_strstrip(g_strndup(colon + 1, strcspn(colon + 1, "\n")));
    }
    return NULL;
}

static guint cpuinfo_number(const char *cpuinfo, int cpu, const char *key)
{
    g_autofree char *text = cpuinfo_field(cpuinfo, cpu, key);
    return text ? g_ascii_strtoull(text, NULL, 0) : 0;
}

static char *processor_id(const char *cpuinfo, int cpu)
{
    g_autofree char *vendor = cpuinfo_field(cpuinfo, cpu, "vendor_id");
    if (vendor)
        return g_strdup_printf("%s-%u-%X-%X", vendor, cpuinfo_number(cpuinfo, cpu, "cpu family"),
                               cpuinfo_number(cpuinfo, cpu, "model"),
                               cpuinfo_number(cpuinfo, cpu, "stepping"));
    guint maker = cpuinfo_number(cpuinfo, cpu, "CPU implementer");
    if (maker)
        return g_strdup_printf("arm-%X-%X", maker, cpuinfo_number(cpuinfo, cpu, "CPU part"));
    return g_strdup("unknown");
}

static char *read_cpuinfo(const PmonHost *host)
{
    char *text = pmon_host_read(host, "/proc/cpuinfo");
    return text ? text : g_strdup("");
}

static PmonCoreType *add_type(PmonMachine *machine, const PmonPmu *pmu, PmonCpus *cpus)
{
    PmonCoreType *type = g_new0(PmonCoreType, 1);
    *type = (PmonCoreType){.index = machine->types->len, .pmu = pmu, .cpus = cpus};
    g_ptr_array_add(machine->types, type);
    return type;
}

static void read_pmus(PmonMachine *machine)
{
    const PmonHost *host = machine->host;
    g_auto(GStrv) names = pmon_host_list(host, PMON_PMU_DIR);
    for (char **name = names; *name; name++) {
        gint64 type = pmon_host_read_number(host, -1, PMON_PMU_DIR "/%s/type", *name);
        if (type < 0)
            continue;
        PmonPmu *pmu = g_new0(PmonPmu, 1);
        *pmu = (PmonPmu){.name = g_intern_string(*name), .type = type};
        g_ptr_array_add(machine->pmus, pmu);
        g_autoptr(PmonCpus) cpus = take_cpus(pmon_host_read(host, PMON_PMU_DIR "/%s/cpus", *name));
        if (!cpus && g_str_equal(*name, "cpu"))
            cpus = g_array_ref(machine->online);
        pmu->is_core = cpus != NULL;
        if (!cpus)
            pmu->domains = take_cpus(pmon_host_read(host, PMON_PMU_DIR "/%s/cpumask", *name));
        /* An Arm PMU also lists its offline CPUs. */
        for (guint i = cpus ? cpus->len : 0; i-- > 0;) {
            if (!pmon_cpus_has(machine->online, pmon_cpus_at(cpus, i)))
                g_array_remove_index(cpus, i);
        }
        if (cpus && cpus->len)
            add_type(machine, pmu, g_steal_pointer(&cpus));
    }
}

/* CPUs that no PMU claims form a type without one. */
static const PmonCoreType *type_of(PmonMachine *machine, int cpu)
{
    PmonCoreType *type = NULL;
    for (guint i = 0; i < machine->types->len; i++) {
        type = machine->types->pdata[i];
        if (pmon_cpus_has(type->cpus, cpu))
            return type;
    }
    if (!type || type->pmu)
        type = add_type(machine, NULL, pmon_cpus_new());
    pmon_cpus_add(type->cpus, cpu);
    return type;
}

static void read_cores(PmonMachine *machine)
{
    const PmonHost *host = machine->host;
    g_autoptr(GHashTable) packages = g_hash_table_new(NULL, NULL);
    g_ptr_array_set_size(machine->core_by_cpu,
                         pmon_cpus_at(machine->online, machine->online->len - 1) + 1);
    for (guint i = 0; i < machine->online->len; i++) {
        int cpu = pmon_cpus_at(machine->online, i);
        const PmonCoreType *type = type_of(machine, cpu);
        g_autoptr(PmonCpus) siblings =
            take_cpus(pmon_host_read(host, CPU_DIR "/cpu%d/topology/thread_siblings_list", cpu));
        PmonCore *core = NULL;
        for (guint s = 0; siblings && s < siblings->len && !core; s++)
            core = (PmonCore *)pmon_machine_core_of(machine, pmon_cpus_at(siblings, s));
        if (!core) {
            core = g_new0(PmonCore, 1);
            *core = (PmonCore){
                .index = machine->cores->len,
                .package = pmon_host_read_number(
                    host, 0, CPU_DIR "/cpu%d/topology/physical_package_id", cpu),
                .cpus = pmon_cpus_new(),
                .type = type,
            };
            g_ptr_array_add(machine->cores, core);
            g_hash_table_add(packages, GINT_TO_POINTER(core->package));
        }
        pmon_cpus_add(core->cpus, cpu);
        machine->core_by_cpu->pdata[cpu] = core;
    }
    machine->n_packages = g_hash_table_size(packages);
}

static void identify(PmonMachine *machine)
{
    g_autofree char *cpuinfo = read_cpuinfo(machine->host);
    for (guint i = 0; i < machine->types->len; i++) {
        PmonCoreType *type = machine->types->pdata[i];
        type->id = processor_id(cpuinfo, pmon_cpus_at(type->cpus, 0));
        g_autofree char *driver =
            type->pmu
                ? pmon_host_read(machine->host, PMON_PMU_DIR "/%s/caps/pmu_name", type->pmu->name)
                : NULL;
        type->is_generic = driver && g_str_has_prefix(driver, "generic_arch");
    }
    const PmonCoreType *first = machine->types->pdata[0];
    /* Arm's "model name", where there is one, tells only the architecture. */
    g_autofree char *name =
        g_str_has_prefix(first->id, "arm-") ? NULL : cpuinfo_field(cpuinfo, 0, "model name");
    if (!name)
        name = pmon_processor_name(cpuinfo);
    machine->name = pmon_printable(name ? name : first->id);

    if (*machine->host->root && machine->host->kernel == pmon_kernel_real()) {
        g_autoptr(PmonHost) own = pmon_host_new(NULL, NULL);
        g_autofree char *own_cpuinfo = read_cpuinfo(own);
        g_autofree char *own_id = processor_id(own_cpuinfo, pmon_cpus_at(first->cpus, 0));
        machine->is_foreign = !g_str_equal(own_id, first->id);
    }
}

PmonMachine *pmon_machine_read(PmonHost *host, GError **error)
{
    g_autoptr(PmonCpus) online = take_cpus(pmon_host_read(host, CPU_DIR "/online"));
    if (!online || !online->len) {
        pmon_fail(error, _("Cannot read the list of CPUs from %s%s."), host->root,
                  CPU_DIR "/online");
        return NULL;
    }
    PmonMachine *machine = g_new0(PmonMachine, 1);
    machine->host = host;
    machine->online = g_steal_pointer(&online);
    machine->cores = g_ptr_array_new_with_free_func(core_free);
    machine->types = g_ptr_array_new_with_free_func(type_free);
    machine->pmus = g_ptr_array_new_with_free_func(pmu_free);
    machine->core_by_cpu = g_ptr_array_new();
    read_pmus(machine);
    read_cores(machine);
    identify(machine);
    return machine;
}

const PmonCore *pmon_machine_core_of(const PmonMachine *machine, int cpu)
{
    return (guint)cpu < machine->core_by_cpu->len ? machine->core_by_cpu->pdata[cpu] : NULL;
}

const PmonCore *pmon_core_among(const GPtrArray *cores, int index, GError **error)
{
    if ((guint)index < cores->len)
        return cores->pdata[index];
    pmon_fail_usage(error, _("There is no core %d: this machine has cores 0 to %u."), index,
                    cores->len - 1);
    return NULL;
}

gboolean pmon_machine_has_smt(const PmonMachine *machine, const PmonCoreType *type)
{
    for (guint i = 0; i < machine->cores->len; i++) {
        const PmonCore *core = machine->cores->pdata[i];
        if (core->type == type && core->cpus->len > 1)
            return TRUE;
    }
    return FALSE;
}

gboolean pmon_machine_can_share_counters(const PmonMachine *machine)
{
    const PmonCoreType *type = machine->types->pdata[0];
    return !type->pmu || !g_str_has_prefix(type->id, "GenuineIntel-15-");
}

gboolean pmon_cpu_is_online(const PmonHost *host, int cpu)
{
    return pmon_host_read_number(host, 1, CPU_DIR "/cpu%d/online", cpu) != 0;
}

const char *pmon_core_pmu_name(const PmonCoreType *type)
{
    return type->pmu ? type->pmu->name : g_intern_static_string("cpu");
}
