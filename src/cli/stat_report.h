/* The results of “pmon stat” as a table, as JSON, or in perf's fields. */
#pragma once

#include "cli/stat_results.h"
#include "cli/target.h"

typedef struct {
    const PmonCli *cli;
    const PmonCliTarget *target;
    const char *separator; /* NULL unless perf's fields are wanted */
} PmonStatStyle;

/* All of it is printable, but for the separator. */
GString *pmon_stat_report(const PmonStatResults *results, const PmonStatStyle *style);
/* The same for an interval that ends at @end_s. */
GString *pmon_stat_report_interval(const PmonStatResults *results, const PmonStatStyle *style,
                                   double end_s);
