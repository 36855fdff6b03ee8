/* What --when makes of a recording: a folder of catches in place of one file. */
#pragma once

#include "cli/cli.h"
#include "sink/trigger.h"

typedef struct PmonCatching PmonCatching;

PmonCatching *pmon_catching_new(void);
void pmon_catching_free(PmonCatching *catching);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonCatching, pmon_catching_free)

const GOptionEntry *pmon_catching_options(const PmonCatching *catching);
gboolean pmon_catching_is_wanted(const PmonCatching *catching);
/* Checks the options, and with --when takes over SIGUSR2. Call it before any thread starts. */
gboolean pmon_catching_prepare(PmonCatching *catching, const char *folder, PmonFormat format,
                               GError **error);
/* Puts the condition's event first among the default @specs, unless it names one of them. */
void pmon_catching_add_spec(const PmonCatching *catching, PmonCli *cli, PmonTarget target,
                            GStrv *specs);

/* Arms the trigger on @feed, which is started, and sets @is_done when that stops. */
gboolean pmon_catching_start(PmonCatching *catching, PmonFeed *feed, gboolean *is_done,
                             GError **error);
/* Keeps only the recent past. Flushing never fails. */
PmonSink *pmon_catching_sink(PmonCatching *catching);
/* Saves what is in progress, while the feed lives. FALSE if any catch could not be saved. */
gboolean pmon_catching_finish(PmonCatching *catching, GError **error);
