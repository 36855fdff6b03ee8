/* A whole recording, with its samples, at once. */
#pragma once

#include "dataset/dataset.h"

/* @content is NULL, or else all of the file, which is then not opened. Adds to @warnings what was
 * left out. Fails without rows. */
PmonDataset *pmon_recording_load(const char *given, const GString *content, GPtrArray *warnings,
                                 GError **error);
