/* The built-in and the user's metric files, merged for each core type. */
#pragma once

#include "catalog/user_files.h"
#include "host/machine.h"

typedef struct PmonMetricFiles PmonMetricFiles;

typedef enum {
    PMON_METRIC_TITLE,
    PMON_METRIC_UNIT,
    PMON_METRIC_EXPLANATION,
    PMON_METRIC_FAMILY,
    PMON_METRIC_FORMULA,
    PMON_METRIC_FORMULA_SMT,
    PMON_METRIC_TITLE_SMT,
    PMON_METRIC_COMBINE,
    PMON_METRIC_AXIS,
    PMON_METRIC_SAMPLE,
    PMON_METRIC_PARENT,
    PMON_METRIC_THRESHOLD,
    PMON_METRIC_ADVICE,
    PMON_METRIC_N_KEYS,
} PmonMetricKey;

typedef struct {
    char *name;
    char *values[PMON_METRIC_N_KEYS]; /* NULL where no file sets the key */
    char *place;                      /* file and line of a user's formula; NULL for a built-in */
} PmonMetric;

/* A part of built-in formulas, such as $slots, which only they can name. */
static inline gboolean pmon_metric_is_term(const char *name)
{
    return *name == '$';
}

/* What is wrong in the user's files is reported to @user. */
PmonMetricFiles *pmon_metric_files_load(const PmonMachine *machine, PmonUserFiles *user);
void pmon_metric_files_free(PmonMetricFiles *files);
/* An array of PmonMetric, in the order of the files. Some have no formula for this type. */
const GPtrArray *pmon_metric_files_for(const PmonMetricFiles *files, const PmonCoreType *type);
/* In any letter case. NULL if there is none. */
const PmonMetric *pmon_metric_files_find(const PmonMetricFiles *files, const PmonCoreType *type,
                                         const char *name);
