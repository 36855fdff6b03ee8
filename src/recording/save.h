/* A period of a dataset as a recording. */
#pragma once

#include "dataset/dataset.h"

/* The format is that of @path's ending, else TSV. If those rows were sampled, PATH.samples is
 * written too. A failure leaves what was at @path as it was. */
gboolean pmon_recording_save(const PmonDataset *dataset, gint64 from_ns, gint64 to_ns,
                             const char *path, GError **error);
