/* The table of functions, with the details of the chosen one: beside it where there is room, and
 * else in its place. */
#pragma once

#include "ui/scene.h"
#include "ui/table.h"

#define PMON_TYPE_FUNCTION_VIEW (pmon_function_view_get_type())
G_DECLARE_FINAL_TYPE(PmonFunctionView, pmon_function_view, PMON, FUNCTION_VIEW, GtkWidget)

/* Signal: "followed": a function was chosen that the search may hide. */

PmonFunctionView *pmon_function_view_new(PmonScene *scene);
/* Keeps @ranking. */
void pmon_function_view_set_ranking(PmonFunctionView *self, PmonRanking *ranking);
void pmon_function_view_search(PmonFunctionView *self, const char *text);
/* Chooses @function, and shows its details. */
void pmon_function_view_open(PmonFunctionView *self, const PmonFunction *function);
/* The one that had the focus last, as long as it is on show. */
PmonTable *pmon_function_view_table(PmonFunctionView *self);
/* That of the details while they have the focus or stand alone; else NULL. */
GtkWidget *pmon_function_view_search_field(PmonFunctionView *self);
