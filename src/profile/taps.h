/* The descriptors and rings behind a profile. Not thread-safe.
 *
 * Each CPU has one ring. An event that counts nothing owns it and reports forks, execs and mappings
 * even while sampling is paused. Sampling events are opened once and then switched on and off,
 * since opening them again would lose the children that have inherited them. */
#pragma once

#include "host/perf.h"
#include "model/reason.h"
#include "model/request.h"
#include "profile/records.h"

#define PMON_MAX_TAP_DESCRIPTORS 65536

typedef enum { PMON_TAP_TRACKER, PMON_TAP_CPU_TIME, PMON_TAP_EVENT, PMON_N_TAPS } PmonTap;

typedef struct PmonTaps PmonTaps;

/* Opens the trackers. @target is borrowed. */
PmonTaps *pmon_taps_new(const PmonMachine *machine, const PmonTarget *target, PmonVerdict *refusal);
void pmon_taps_free(PmonTaps *taps);

/* Opens @tap, switched off, everywhere or nowhere. Both arrays go by core type, and are copied. */
PmonVerdict pmon_taps_open(PmonTaps *taps, PmonTap tap, const PmonCode *codes,
                           const struct perf_event_attr *attrs);
/* TRUE if the target has a thread that it did not have when the trackers were opened. */
gboolean pmon_taps_missed_threads(const PmonTaps *taps);
void pmon_taps_switch(PmonTaps *taps, PmonTap tap, gboolean on);

typedef enum { PMON_SERVICE_UNKNOWN, PMON_SERVICE_COUNTED, PMON_SERVICE_STARVED } PmonService;
/* Whether the event had a counter since the last answer. Unknown until the target has run. */
PmonService pmon_taps_service(PmonTaps *taps);
/* Reopens what CPU hotplug or a suspend has killed, and adds a loss to @records for it. */
void pmon_taps_revive(PmonTaps *taps, GArray *records);

void pmon_taps_drain(PmonTaps *taps, GArray *records);
/* Becomes readable when a ring is filling up, and stays so until the next drain. */
int pmon_taps_fd(const PmonTaps *taps);
