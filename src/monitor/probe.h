/* Questions that only the kernel can answer. Every counter that is opened is closed again. */
#pragma once

#include "catalog/catalog.h"
#include "model/request.h"

/* Remembers its answers, and borrows the catalog. Its probes evict nobody. */
typedef struct PmonProber PmonProber;

PmonProber *pmon_prober_new(PmonCatalog *catalog, const PmonTarget *target);
void pmon_prober_free(PmonProber *prober);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonProber, pmon_prober_free)

/* Whether it could be counted, given a free counter. */
PmonVerdict pmon_prober_spec(PmonProber *prober, const char *spec);
PmonVerdict pmon_prober_entry(PmonProber *prober, const PmonEntry *entry);
/* The first four of @specs that could be counted, now or after unlocking. NULL if there are fewer.
 */
GStrv pmon_prober_pick_four(PmonProber *prober, char *const *specs);

/* Four specs: the first of the preference list that count together on @target now.
 * @hardware, unless NULL, gets the verdict on the list's head, which is a hardware metric. */
GStrv pmon_probe_first_run(PmonCatalog *catalog, const PmonTarget *target, PmonVerdict *hardware);
/* How many general hardware counters nobody holds on @cpu; or -1, and why that is not known. */
int pmon_probe_free_counters(PmonCatalog *catalog, int cpu, PmonVerdict *refusal);
