/* What a name means wherever it was counted: built-in metrics, generic events and OS counters. */
#pragma once

#include "model/column.h"

/* Gives a title and what else is known to each column whose name and unit are those of one. Reads
 * neither the machine nor the user's files. */
void pmon_titles_fill_in(PmonColumn *columns, guint n_columns);
