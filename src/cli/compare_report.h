/* A comparison as a table or as JSON. */
#pragma once

#include "cli/compare_limits.h"
#include "dataset/function_changes.h"

typedef struct {
    const PmonSide *before, *after;
    const PmonComparison *comparison;
    const GArray *limits;
    const GArray *functions;    /* NULL without samples on both sides */
    const PmonRanking *ranking; /* that after, for what their weights are */
} PmonCompareReport;

GString *pmon_compare_report_text(const PmonCompareReport *report);
GString *pmon_compare_report_json(const PmonCompareReport *report);
