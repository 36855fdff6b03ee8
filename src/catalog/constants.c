#include "catalog/constants.h"

#include <math.h>

#include "host/time_stamp.h"
#include "model/text.h"

typedef struct {
    const PmonMachine *machine;
    const PmonCoreType *type;
    gboolean splits_cores;
} Place;

static double smt_on(const Place *place)
{
    return pmon_machine_has_smt(place->machine, place->type);
}

static double core_wide(const Place *place)
{
    return !place->splits_cores;
}

static double threads_per_core(const Place *place)
{
    guint most = 1;
    for (guint i = 0; i < place->machine->cores->len; i++) {
        const PmonCore *core = place->machine->cores->pdata[i];
        most = core->type == place->type ? MAX(most, core->cpus->len) : most;
    }
    return most;
}

static double num_cpus(const Place *place)
{
    g_autofree char *text = pmon_host_read(place->machine->host, "/sys/devices/system/cpu/present");
    g_autoptr(PmonCpus) present = pmon_cpus_parse(text);
    return present ? (double)present->len : NAN;
}

static double num_cpus_online(const Place *place)
{
    return place->machine->online->len;
}

static double num_cores(const Place *place)
{
    return place->machine->cores->len;
}

static double num_dies(const Place *place)
{
    g_autoptr(GHashTable) dies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < place->machine->cores->len; i++) {
        const PmonCore *core = place->machine->cores->pdata[i];
        gint64 die = pmon_host_read_number(place->machine->host, 0,
                                           "/sys/devices/system/cpu/cpu%d/topology/die_id",
                                           pmon_cpus_at(core->cpus, 0));
        g_hash_table_add(dies, g_strdup_printf("%d %" G_GINT64_FORMAT, core->package, die));
    }
    return g_hash_table_size(dies);
}

static double num_packages(const Place *place)
{
    return place->machine->n_packages;
}

/* Arm's issue width. */
static double slots(const Place *place)
{
    g_autofree char *text =
        place->type->pmu ? pmon_host_read(place->machine->host, PMON_PMU_DIR "/%s/caps/slots",
                                          place->type->pmu->name)
                         : NULL;
    guint64 number;
    return text && pmon_text_number(text, &number) && number ? (double)number : NAN;
}

static double has_pmem(const Place *place)
{
    g_auto(GStrv) tables = pmon_host_list(place->machine->host, "/sys/firmware/acpi/tables");
    return pmon_text_find(tables, "NFIT") != NULL;
}

static double system_tsc_freq(const Place *place)
{
    return pmon_time_stamp_hertz();
}

static const struct {
    const char *name;
    double (*value)(const Place *place);
} constants[] = {
    {"#smt_on", smt_on},
    {"#core_wide", core_wide},
    {"#threads_per_core", threads_per_core},
    {"#num_cpus", num_cpus},
    {"#num_cpus_online", num_cpus_online},
    {"#num_cores", num_cores},
    {"#num_dies", num_dies},
    {"#num_packages", num_packages},
    {"#slots", slots},
    {"#has_pmem", has_pmem},
    {"#system_tsc_freq", system_tsc_freq},
};

static int index_of(const char *name)
{
    int index = G_N_ELEMENTS(constants) - 1;
    while (index >= 0 && !pmon_text_equal(name, constants[index].name))
        index--;
    return index;
}

gboolean pmon_constant_exists(const char *name)
{
    return index_of(name) >= 0;
}

double pmon_constant_value(const char *name, const PmonMachine *machine, const PmonCoreType *type,
                           gboolean splits_cores)
{
    int index = index_of(name);
    Place place = {.machine = machine, .type = type, .splits_cores = splits_cores};
    return index < 0 ? NAN : constants[index].value(&place);
}

char *pmon_constant_names(void)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < G_N_ELEMENTS(constants); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "", constants[i].name);
    return g_string_free(names, FALSE);
}
