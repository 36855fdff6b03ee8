/* A spike's recording. The file's name says where in it the spike is, so the table stays plain:
 * catch_2026-12-25_11-43-07_at_10.000-10.300s.txt */
#pragma once

#include "dataset/dataset.h"
#include "recording/format.h"
#include "sink/spikes.h"

typedef struct {
    PmonSpike spike;
    gint64 from_ns, to_ns; /* what the file is to hold */
} PmonCatch;

/* Makes @folder if need be, and tries whether it can be written in. */
gboolean pmon_catch_prepare_folder(const char *folder, GError **error);
/* Returns the path of a new file, which appears whole and with its samples, or not at all. */
char *pmon_catch_save(const PmonCatch *caught, const PmonDataset *dataset, const char *folder,
                      PmonFormat format, GError **error);
/* The spike's period in elapsed time, if @path has a catch's name. */
gboolean pmon_catch_parse_name(const char *path, PmonSpike *spike);
/* "11:43:07: page-faults reached 600 k/s; top function: fill (98%)" */
char *pmon_catch_describe(const PmonCatch *caught, const PmonCondition *condition,
                          const PmonDataset *dataset);
