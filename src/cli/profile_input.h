/* "pmon profile -i": the samples of a recording. */
#pragma once

#include "cli/profile_report.h"

typedef struct {
    GOptionEntry options[4];
    char *path, *from, *to;
} PmonProfileInput;

PmonProfileInput *pmon_profile_input_new(void);
void pmon_profile_input_free(PmonProfileInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonProfileInput, pmon_profile_input_free)

/* Writes @report for the period that the options give. @event chooses among those that were
 * sampled, and may be NULL. */
gboolean pmon_profile_input_report(const PmonProfileInput *input, const char *event,
                                   PmonProfileReport *report, GError **error);
