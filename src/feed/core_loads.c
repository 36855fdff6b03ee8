#include "feed/core_loads.h"

#include "monitor/meter.h"

#define LOAD_PERIOD_S 2
#define MIN_LOAD_S 0.5

struct PmonCoreLoads {
    guint n_cores;
    PmonMeter *meter;
    PmonSnapshot *older, *newer;
    guint timer;
};

static gboolean on_timer(gpointer data)
{
    PmonCoreLoads *loads = data;
    PmonSnapshot *spare = loads->older;
    loads->older = loads->newer;
    loads->newer = spare;
    pmon_meter_take_snapshot(loads->meter, loads->newer);
    return G_SOURCE_CONTINUE;
}

PmonCoreLoads *pmon_core_loads_new(PmonContext *context)
{
    PmonRequest request = {
        .specs = (const char *[]){"cpu-busy", NULL},
        .target = {.kind = PMON_TARGET_CPUS, .cpus = context->machine->online},
        .split = PMON_SPLIT_PER_CORE,
    };
    PmonMeter *meter = pmon_meter_new(context->catalog, &request);
    PmonCoreLoads *loads = g_new(PmonCoreLoads, 1);
    *loads = (PmonCoreLoads){
        .n_cores = context->machine->cores->len,
        .meter = meter,
        .older = pmon_meter_new_snapshot(meter),
        .newer = pmon_meter_new_snapshot(meter),
        .timer = g_timeout_add_seconds(LOAD_PERIOD_S, on_timer, loads),
    };
    pmon_meter_take_snapshot(meter, loads->older);
    pmon_meter_take_snapshot(meter, loads->newer);
    return loads;
}

void pmon_core_loads_free(PmonCoreLoads *loads)
{
    g_source_remove(loads->timer);
    pmon_meter_free(loads->meter);
    g_free(loads->older);
    g_free(loads->newer);
    g_free(loads);
}

double *pmon_core_loads_read(PmonCoreLoads *loads)
{
    g_autofree PmonSnapshot *now = pmon_meter_new_snapshot(loads->meter);
    pmon_meter_take_snapshot(loads->meter, now);
    const PmonSnapshot *from =
        pmon_seconds_between(loads->newer, now) >= MIN_LOAD_S ? loads->newer : loads->older;
    double *shares = g_new(double, loads->n_cores);
    for (guint core = 0; core < loads->n_cores; core++)
        shares[core] = pmon_meter_cell(loads->meter, core, 0, from, now).value;
    return shares;
}
