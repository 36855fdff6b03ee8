/* The times of a history's rows, which all its series share. */
#pragma once

#include "dataset/pages.h"

/* Level 0 is the rows. An item of any other sums up PMON_FAN items of the level below. */
#define PMON_FAN_BITS 4
#define PMON_FAN (1 << PMON_FAN_BITS)
/* So many levels can lose their old items, and the next one then stands in for them. */
#define PMON_THINNED_LEVELS 2

typedef struct {
    gint64 end_ns, wall_us;
} PmonStamp;

/* Starts as all zero. */
typedef struct {
    gint64 first, end;
    gint64 first_ns, last_ns;
    gint64 kept_from[PMON_THINNED_LEVELS]; /* the first row for which each level has items */
    PmonPages stamps;
} PmonRowTimes;

/* The finest level that has @row. */
static inline int pmon_row_times_level(const PmonRowTimes *rows, gint64 row)
{
    int level = 0;
    while (level < PMON_THINNED_LEVELS && row < rows->kept_from[level])
        level++;
    return level;
}

/* The rows that can no longer be told apart from @row are a block. Mostly it is that row alone. */
static inline gint64 pmon_row_times_block_start(const PmonRowTimes *rows, gint64 row)
{
    int bits = PMON_FAN_BITS * pmon_row_times_level(rows, row);
    return row >> bits << bits;
}

static inline gint64 pmon_row_times_block_end(const PmonRowTimes *rows, gint64 row)
{
    int bits = PMON_FAN_BITS * pmon_row_times_level(rows, row);
    return ((row >> bits) + 1) << bits;
}

static inline const PmonStamp *pmon_row_times_stamp(const PmonRowTimes *rows, gint64 row)
{
    return pmon_pages_read(&rows->stamps, row, sizeof(PmonStamp));
}

static inline gint64 pmon_row_times_start_ns(const PmonRowTimes *rows, gint64 row)
{
    return row == rows->first ? rows->first_ns : pmon_row_times_stamp(rows, row - 1)->end_ns;
}
