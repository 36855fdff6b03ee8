/* What “pmon compare” is given for one side: a file, or a folder with a file for each run. */
#pragma once

#include "dataset/side.h"

typedef struct {
    PmonSide *side;
    gboolean is_recorded;
    PmonDataset *dataset; /* of a single recording; else NULL */
} PmonCompareInput;

/* Says what it leaves out. @input is all zero. */
gboolean pmon_compare_input_read(PmonCompareInput *input, const char *path, GError **error);
void pmon_compare_input_clear(PmonCompareInput *input);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonCompareInput, pmon_compare_input_clear)
