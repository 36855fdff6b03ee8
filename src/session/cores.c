#include "session/cores.h"

#include <glib/gi18n-lib.h>

#include "model/error.h"
#include "monitor/meter.h"
#include "settings/claim.h"

#define LOAD_PERIOD_S 2
#define MIN_LOAD_S 0.5

struct PmonCores {
    const PmonMachine *machine;
    PmonClaims *claims; /* NULL until needed */
    PmonMeter *meter;
    PmonSnapshot *older, *newer;
    guint timer;
};

static gboolean on_timer(gpointer data)
{
    PmonCores *cores = data;
    PmonSnapshot *spare = cores->older;
    cores->older = cores->newer;
    cores->newer = spare;
    pmon_meter_take_snapshot(cores->meter, cores->newer);
    return G_SOURCE_CONTINUE;
}

PmonCores *pmon_cores_new(PmonContext *context)
{
    PmonRequest request = {
        .specs = (const char *[]){"cpu-busy", NULL},
        .target = {.kind = PMON_TARGET_CPUS, .cpus = context->machine->online},
        .split = PMON_SPLIT_PER_CORE,
    };
    PmonMeter *meter = pmon_meter_new(context->catalog, &request);
    PmonCores *cores = g_new(PmonCores, 1);
    *cores = (PmonCores){
        .machine = context->machine,
        .meter = meter,
        .older = pmon_meter_new_snapshot(meter),
        .newer = pmon_meter_new_snapshot(meter),
        .timer = g_timeout_add_seconds(LOAD_PERIOD_S, on_timer, cores),
    };
    pmon_meter_take_snapshot(meter, cores->older);
    pmon_meter_take_snapshot(meter, cores->newer);
    return cores;
}

void pmon_cores_free(PmonCores *cores)
{
    g_source_remove(cores->timer);
    g_clear_pointer(&cores->claims, pmon_claims_free);
    pmon_meter_free(cores->meter);
    g_free(cores->older);
    g_free(cores->newer);
    g_free(cores);
}

const GPtrArray *pmon_cores_all(const PmonCores *cores)
{
    return cores->machine->cores;
}

double *pmon_cores_read_loads(PmonCores *cores)
{
    g_autofree PmonSnapshot *now = pmon_meter_new_snapshot(cores->meter);
    pmon_meter_take_snapshot(cores->meter, now);
    const PmonSnapshot *from =
        pmon_seconds_between(cores->newer, now) >= MIN_LOAD_S ? cores->newer : cores->older;
    double *loads = g_new(double, cores->machine->cores->len);
    for (guint core = 0; core < cores->machine->cores->len; core++)
        loads[core] = pmon_meter_cell(cores->meter, core, 0, from, now).value;
    return loads;
}

static PmonClaims *claims_of(PmonCores *cores, GError **error)
{
    if (!cores->claims)
        cores->claims = pmon_claims_open(error);
    return cores->claims;
}

const PmonCore *pmon_cores_claim(PmonCores *cores, int index, GError **error)
{
    const GPtrArray *all = cores->machine->cores;
    gboolean is_any = index == PMON_LOWEST_FREE_CORE;
    if ((!is_any && !pmon_machine_core(cores->machine, index, error)) || !claims_of(cores, error))
        return NULL;
    for (guint core = is_any ? 0 : index; core < (is_any ? all->len : index + 1U); core++) {
        if (pmon_claims_take(cores->claims, core))
            return all->pdata[core];
    }
    if (is_any)
        pmon_fail(
            error,
            _("Every core has a PerfMonitor window already. Use one of those, or close one."));
    else
        pmon_fail(error, _("CPU %d has a PerfMonitor window already."), index);
    return NULL;
}

void pmon_cores_release(PmonCores *cores)
{
    if (cores->claims)
        pmon_claims_release(cores->claims);
}

gboolean pmon_cores_is_taken(PmonCores *cores, guint index, pid_t *pid)
{
    return pmon_claims_exist() && claims_of(cores, NULL) &&
           pmon_claims_is_taken(cores->claims, index, pid);
}
