/* One function's callers, its callees, and its hot lines with their source. */
#pragma once

#include "ui/scene.h"
#include "ui/table.h"

typedef enum {
    PMON_DETAIL_CALLERS,
    PMON_DETAIL_CALLEES,
    PMON_DETAIL_LINES,
    PMON_N_DETAILS
} PmonDetail;

#define PMON_TYPE_FUNCTION_DETAILS (pmon_function_details_get_type())
G_DECLARE_FINAL_TYPE(PmonFunctionDetails, pmon_function_details, PMON, FUNCTION_DETAILS, GtkBox)

/* Signal: "followed", with the PmonFunction of a caller or callee that the user activated. */

PmonFunctionDetails *pmon_function_details_new(PmonScene *scene);
/* Keeps @ranking. @function is one of its, or NULL. */
void pmon_function_details_show(PmonFunctionDetails *self, PmonRanking *ranking,
                                const PmonFunction *function);
/* With PMON_N_DETAILS, all three. */
void pmon_function_details_keep_to(PmonFunctionDetails *self, PmonDetail detail);
PmonTable *pmon_function_details_table(PmonFunctionDetails *self, PmonDetail detail);
