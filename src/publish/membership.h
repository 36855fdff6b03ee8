/* A process's membership of a segment: its mapping, and the block that it owns. */
#pragma once

#include "publish/layout.h"

/* The mapping keeps the block's locks, so there is no descriptor for a daemon to close. */
typedef struct {
    PmonSegment *segment;
    PmonSegmentBlock *block;
} PmonMembership;

/* Makes the segment if need be. Returns 0 or an errno. Safe between fork and exec. */
int pmon_membership_join(PmonMembership *membership, const char *path);
void pmon_membership_leave(const PmonMembership *membership);
/* Removes this user's segments that nobody publishes or watches. */
void pmon_segments_sweep(void);
