/* Turns the switches of threads into samples of their time off the CPU. Not thread-safe.
 *
 * Times here are CLOCK_MONOTONIC's, and @asleep_ns leads from them to the frames' clock. */
#pragma once

#include "host/host.h"
#include "model/request.h"
#include "profile/processes.h"

/* Threads that wait at one time. Further waits are left out. */
#define PMON_MAX_WAITS 65536

typedef struct PmonWaits PmonWaits;

/* All is borrowed. It counts nothing until a record says that sampling has resumed. */
PmonWaits *pmon_waits_new(PmonProcesses *processes, const PmonHost *host, const PmonTarget *target);
void pmon_waits_free(PmonWaits *waits);

/* Takes the target's threads of which no record has told as asleep from @since_ns on, until a
 * record or a look at them says otherwise. No later record may have been applied. */
void pmon_waits_presume(PmonWaits *waits, gint64 since_ns);
/* Takes any record, in the order of time, before @processes do. It may take its capture. */
void pmon_waits_apply(PmonWaits *waits, PmonRecord *record, gint64 asleep_ns);
/* Whether waits have lately come without stacks, which only a look in time can find. */
gboolean pmon_waits_need_haste(const PmonWaits *waits);
/* All records up to @until_ns have been applied. Passes on the waits that go on, if it is time to
 * or @is_urgent. FALSE if waits were left out since the last call. */
gboolean pmon_waits_advance(PmonWaits *waits, gint64 until_ns, gint64 asleep_ns,
                            gboolean is_urgent);
