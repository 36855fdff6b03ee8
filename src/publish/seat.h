/* A process's place in a segment. */
#pragma once

#include "publish/layout.h"

/* The mapping keeps the row's locks, so there is no descriptor for a daemon to close. */
typedef struct {
    PmonSegment *segment;
    PmonSegmentRow *row;
} PmonSeat;

/* Makes the segment if need be. Returns 0 or an errno. Safe between fork and exec. */
int pmon_seat_take(PmonSeat *seat, const char *path);
void pmon_seat_leave(const PmonSeat *seat);
/* Removes this user's segments that nobody publishes or watches. */
void pmon_seat_sweep(void);
