/* The places where a column stands out from its usual level. */
#pragma once

#include "dataset/dataset.h"

typedef struct {
    guint column;
    gboolean downwards; /* dips, and not peaks */
    gboolean
        backwards; /* the last one that ends by @time_ns, and not the first that starts at it */
    gint64 time_ns;
} PmonPeakSearch;

/* A peak is a run of rows in which any entity lies above the median by six times the median
 * deviation, and by a tenth of the way to the maximum. Half of the way is always enough. */
gboolean pmon_dataset_find_peak(const PmonDataset *dataset, const PmonPeakSearch *search,
                                gint64 *from_ns, gint64 *to_ns);
