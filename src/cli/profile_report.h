/* What "pmon profile" prints, wherever its samples come from. */
#pragma once

#include "cli/cli.h"
#include "cli/output.h"
#include "dataset/ranking.h"

typedef enum {
    PMON_PROFILE_TABLE,
    PMON_PROFILE_JSON,
    PMON_PROFILE_FOLDED,
    PMON_PROFILE_PPROF,
} PmonProfileFormat;

static inline gboolean pmon_profile_is_export(PmonProfileFormat format)
{
    return format == PMON_PROFILE_FOLDED || format == PMON_PROFILE_PPROF;
}

typedef struct {
    GOptionEntry options[6];
    char *path, *by_name, *format_name;
    gboolean stacks, waits;
    PmonGrouping by;
    PmonProfileFormat format;
    PmonOutput *output;
} PmonProfileReport;

PmonProfileReport *pmon_profile_report_new(void);
void pmon_profile_report_free(PmonProfileReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonProfileReport, pmon_profile_report_free)

/* Checks the options, and sets those that others imply. */
gboolean pmon_profile_report_prepare(PmonProfileReport *report, const PmonCli *cli, GError **error);
/* Fails now if the result could not be written. */
gboolean pmon_profile_report_open(PmonProfileReport *report, GError **error);
/* Ranks a period, says the notes on standard error, and writes the result. Why stacks are missing
 * is left for the caller to say, who knows what can be done about it. */
gboolean pmon_profile_report_write(PmonProfileReport *report, PmonSamples *samples, gint64 from_ns,
                                   gint64 to_ns, GError **error);
