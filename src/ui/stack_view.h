/* Level 1 of the top-down tree, as a stacked area. Its figures are of the area under the pointer,
 * or else of the one that stands out. */
#pragma once

#include "ui/plot.h"

#define PMON_TYPE_STACK_VIEW (pmon_stack_view_get_type())
G_DECLARE_FINAL_TYPE(PmonStackView, pmon_stack_view, PMON, STACK_VIEW, PmonPlot)

/* Its columns, topmost first, as an array of guint. */
const GArray *pmon_stack_view_columns(PmonStackView *self);
