/* The times that a writer gives its rows. */
#pragma once

#include "recording/pace.h"

#define PMON_STAMP_SIZE 48

/* Starts as all zero. */
typedef struct {
    char time[PMON_STAMP_SIZE], elapsed[PMON_STAMP_SIZE]; /* of the last row */
    gint64 origin_ns, end_ns;                             /* on the frames' clock */
    gint64 written_ns;                                    /* what elapsed says */
    PmonPace pace;
    /* The date and the zone around the milliseconds, kept while the second lasts. */
    gint64 second;
    char date[20], zone[8];
} PmonStamps;

/* The first row starts at @origin_ns. */
void pmon_stamps_start(PmonStamps *stamps, gint64 origin_ns);
/* For the next row, which ends after the last. */
void pmon_stamps_advance(PmonStamps *stamps, gint64 end_ns, gint64 wall_us);
/* Whether the time since the last row is too much to count it as part of this period. */
gboolean pmon_stamps_see_gap(const PmonStamps *stamps, gint64 start_ns, gint64 end_ns);
