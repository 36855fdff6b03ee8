/* Why events that can each be counted do not get their counters. */
#pragma once

#include "host/attach.h"
#include "host/machine.h"
#include "model/code.h"
#include "model/reason.h"

typedef enum {
    PMON_ROOM_ENOUGH,           /* unless another program holds counters */
    PMON_ROOM_WITHOUT_WATCHDOG, /* the NMI watchdog holds the one that is missing */
    PMON_ROOM_NEVER,
} PmonRoom;

/* Asks the kernel about an array of PmonCode of one PMU. The answer does not depend on who holds
 * counters now. */
PmonRoom pmon_room_for(const PmonHost *host, const GArray *codes, PmonAttachPoint at);
/* @follows_others: events that come earlier hold some of these counters. */
PmonVerdict pmon_shortage_explain(const PmonMachine *machine, PmonRoom room,
                                  gboolean follows_others);
