#include "ui/core_load.h"

#include "monitor/allocate.h"
#include "monitor/arithmetic.h"
#include "monitor/planner.h"

#define PERIOD_S 2

struct PmonCoreLoad {
    PmonPlan *plan;
    PmonReading *older, *newer, *now; /* NULL where /proc/stat cannot be read */
    guint timer;
};

static void read_into(const PmonCoreLoad *load, PmonReading *reading)
{
    PmonSource *source = ((PmonStream *)load->plan->streams->pdata[0])->source;
    source->ops->read(source, reading);
    reading->time_ns = pmon_host_now(load->plan->machine->host);
}

static gboolean on_timer(gpointer data)
{
    PmonCoreLoad *load = data;
    PmonReading *spare = load->older;
    load->older = load->newer;
    load->newer = spare;
    read_into(load, load->newer);
    return G_SOURCE_CONTINUE;
}

PmonCoreLoad *pmon_core_load_new(PmonCatalog *catalog)
{
    const char *specs[] = {"cpu-busy", NULL};
    PmonCoreLoad *load = g_new0(PmonCoreLoad, 1);
    load->plan = pmon_plan_new(
        catalog, &(PmonRequest){specs,
                                {PMON_TARGET_CPUS, pmon_catalog_machine(catalog)->online},
                                PMON_SPLIT_PER_CORE});
    pmon_plan_allocate(load->plan, 1);
    if (load->plan->streams->len != 1)
        return load;
    gsize size = pmon_source_reading_size(((PmonStream *)load->plan->streams->pdata[0])->source);
    load->older = g_malloc0(size);
    load->now = g_malloc0(size);
    read_into(load, load->older);
    load->newer = g_memdup2(load->older, size);
    load->timer = g_timeout_add_seconds(PERIOD_S, on_timer, load);
    return load;
}

void pmon_core_load_free(PmonCoreLoad *load)
{
    g_clear_handle_id(&load->timer, g_source_remove);
    pmon_plan_free(load->plan);
    g_free(load->older);
    g_free(load->newer);
    g_free(load->now);
    g_free(load);
}

static PmonCell counter_until_now(const PmonCounter *counter, gconstpointer data)
{
    const PmonCoreLoad *load = data;
    const PmonReading *from =
        load->now->time_ns - load->newer->time_ns >= PMON_NS_PER_S / 2 ? load->newer : load->older;
    return pmon_counter_between(counter, from, load->now,
                                (double)(load->now->time_ns - from->time_ns) / PMON_NS_PER_S);
}

double *pmon_core_load_read(PmonCoreLoad *load)
{
    double *percentages = g_new(double, load->plan->n_entities);
    if (load->now)
        read_into(load, load->now);
    for (guint core = 0; core < load->plan->n_entities; core++)
        percentages[core] =
            load->now ? pmon_binding_evaluate(load->plan, pmon_plan_binding(load->plan, core, 0),
                                              PERIOD_S, counter_until_now, load)
                            .value
                      : NAN;
    return percentages;
}
