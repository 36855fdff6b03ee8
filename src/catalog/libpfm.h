/* libpfm4's tables. Everything here starts the library on first use. */
#pragma once

#include "catalog/entry.h"
#include "host/machine.h"

typedef struct {
    const char *name;
    int id;
    gboolean is_core;
    gboolean is_detected; /* from CPUID, which does not mean that it can count */
} PmonPfmPmu;

typedef struct {
    guint64 config[3];
    gboolean exclude_user, exclude_kernel;
} PmonPfmCode;

/* Ends with a NULL name. */
const PmonPfmPmu *pmon_pfm_pmus(void);
const PmonPfmPmu *pmon_pfm_pmu(const char *name);
/* The name of the kernel's PMU behind an uncore one: "uncore_imc_0" for "skx_unc_imc0". */
char *pmon_pfm_kernel_name(const PmonPfmPmu *pmu);

/* The event's index, or a negative number. @name has no unit masks. */
int pmon_pfm_find(const PmonPfmPmu *pmu, const char *name);
/* Iterates with -1 first; a negative result ends it. */
int pmon_pfm_next(const PmonPfmPmu *pmu, int event);
const char *pmon_pfm_event_name(int event, const char **description);
void pmon_pfm_choices(int event, GArray **masks, GArray **modifiers);
/* NULL on success, else libpfm4's words for the cause. */
const char *pmon_pfm_encode(const PmonPfmPmu *pmu, const char *spec, PmonPfmCode *code);

/* Loads the library ahead of its first use, and does not start it. FALSE if it is missing. */
gboolean pmon_pfm_load(void);
