#include "session/cores.h"

#include <glib/gi18n-lib.h>

#include "model/error.h"
#include "settings/claim.h"

struct PmonCores {
    PmonComputer *computer;
    PmonClaims *claims; /* NULL until needed */
};

PmonCores *pmon_cores_new(PmonComputer *computer)
{
    g_free(computer->ops->read_loads(computer));
    return g_memdup2(&(PmonCores){.computer = computer}, sizeof(PmonCores));
}

void pmon_cores_free(PmonCores *cores)
{
    g_clear_pointer(&cores->claims, pmon_claims_free);
    g_free(cores);
}

const GPtrArray *pmon_cores_all(const PmonCores *cores)
{
    return cores->computer->cores;
}

double *pmon_cores_read_loads(PmonCores *cores)
{
    return cores->computer->ops->read_loads(cores->computer);
}

static PmonClaims *claims_of(PmonCores *cores, GError **error)
{
    if (!cores->claims)
        cores->claims = pmon_claims_open(cores->computer->host, error);
    return cores->claims;
}

const PmonCore *pmon_cores_claim(PmonCores *cores, int index, GError **error)
{
    const GPtrArray *all = cores->computer->cores;
    gboolean is_any = index == PMON_LOWEST_FREE_CORE;
    if ((!is_any && !pmon_core_among(cores->computer->cores, index, error)) ||
        !claims_of(cores, error))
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
    return pmon_claims_exist(cores->computer->host) && claims_of(cores, NULL) &&
           pmon_claims_is_taken(cores->claims, index, pid);
}
