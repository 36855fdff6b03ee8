/* The time of day of a file's frames, through steps of the clock that it was written by. */
#pragma once

#include <glib.h>

/* Starts as all zero. */
typedef struct {
    gint64 zero_us; /* the Unix time at elapsed time 0, by the latest row */
    char known[sizeof "2026-12-25T11:43:07.120+01:00"]; /* a time in the writer's form, or empty */
    gint64 minute_us;                                   /* the start of its minute */
} PmonWallClock;

/* By the first row's @time, in any spelling. FALSE if that does not tell. */
gboolean pmon_wall_clock_start(PmonWallClock *clock, const char *time, gint64 elapsed_ns);
/* By a later row's. Only the writer's own spelling is exact enough to show a step. */
void pmon_wall_clock_follow(PmonWallClock *clock, const char *time, gint64 elapsed_ns);
