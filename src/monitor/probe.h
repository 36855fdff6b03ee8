/* Questions that only the kernel can answer. Every counter that is opened is closed again. */
#pragma once

#include "catalog/presets.h"
#include "model/request.h"

/* Remembers its answers, and borrows the catalog. Its probes evict nobody. */
typedef struct PmonProber PmonProber;

PmonProber *pmon_prober_new(PmonCatalog *catalog, const PmonTarget *target);
void pmon_prober_free(PmonProber *prober);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonProber, pmon_prober_free)

/* Whether it could be counted, given a free counter. */
PmonVerdict pmon_prober_spec(PmonProber *prober, const char *spec);
PmonVerdict pmon_prober_entry(PmonProber *prober, const PmonEntry *entry);
/* Whether any of the preset's own events could be counted, now or after unlocking; else why not. */
PmonVerdict pmon_prober_preset(PmonProber *prober, const PmonPreset *preset);

typedef struct {
    GStrv specs;    /* four */
    char *shortage; /* which of the preset's first choices found no counter, and why; or NULL */
} PmonPresetFit;

void pmon_preset_fit_clear(PmonPresetFit *fit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonPresetFit, pmon_preset_fit_clear)

typedef enum {
    PMON_FIT_PINNED,       /* as the graphs will be */
    PMON_FIT_SHARED,       /* they may take turns */
    PMON_FIT_AS_BYSTANDER, /* on the counters that nobody wants, so that nobody is evicted */
} PmonFitting;

/* The preset's first four specs that count on @target now. */
PmonPresetFit pmon_probe_preset(PmonCatalog *catalog, const PmonTarget *target,
                                const PmonPreset *preset, PmonFitting fitting);
/* Four specs: the first of the preference list that count together on @target now.
 * @hardware, unless NULL, gets the verdict on the list's head, which is a hardware metric. */
GStrv pmon_probe_first_run(PmonCatalog *catalog, const PmonTarget *target, PmonVerdict *hardware);
/* How many general hardware counters nobody holds on @cpu; or -1, and why that is not known. */
int pmon_probe_free_counters(PmonCatalog *catalog, int cpu, PmonVerdict *refusal);
