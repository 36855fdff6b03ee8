/* The kernel's PMUs: finding their boxes, and placing terms in a config by their sysfs format. */
#pragma once

#include "catalog/resolver.h"

typedef enum { PMON_TERM_PLACED, PMON_TERM_UNKNOWN, PMON_TERM_TOO_LARGE } PmonTermResult;

/* @format is "config1:0-7,32-35". A format that cannot be read counts as unknown. */
PmonTermResult pmon_format_place(const char *format, guint64 value, guint64 config[3]);
/* Also knows config, config1 and config2. */
PmonTermResult pmon_pmu_place(const PmonHost *host, const PmonPmu *pmu, const char *term,
                              guint64 value, guint64 config[3]);

/* The PMU called @name, or else its numbered boxes. "uncore_" may be left out. May be empty. */
GPtrArray *pmon_pmu_boxes(const PmonMachine *machine, const char *name);
/* The same for a shell pattern. Of the cores' PMUs it gives one, and @preferred if that matches. */
GPtrArray *pmon_pmu_boxes_matching(const PmonMachine *machine, const char *pattern,
                                   const PmonPmu *preferred);
/* "uncore_imc" for "uncore_imc_3". */
char *pmon_pmu_family(const char *name);
PmonScope pmon_pmu_scope(const PmonMachine *machine, const PmonPmu *pmu);
/* Makes the measure one counter of the core's PMU. */
PmonEvent *pmon_resolver_add_core_code(const PmonResolver *resolver, PmonMeasure *measure,
                                       guint64 config, guint64 config1);
/* Makes the measure one event, counted with @config on each of @boxes. */
PmonEvent *pmon_resolver_add_boxes(const PmonResolver *resolver, PmonMeasure *measure,
                                   const GPtrArray *boxes, const guint64 config[3]);
/* Names the kernel module that would bring it, where one may. */
PmonVerdict pmon_pmu_missing(const PmonMachine *machine, const char *name);
