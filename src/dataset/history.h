/* Frames over time, with statistics of any period in logarithmic time. For one thread at a time.
 *
 * Rows follow each other without holes: a gap is a row whose values are all absent. A period
 * stands for the whole rows that overlap it, so no figure rests on a guess about part of a row.
 *
 * Short of memory, a history merges its oldest rows into blocks of 16, and then of 256. A block has
 * the extremes, mean and total of its rows. Each of them then gives the block's time and mean. */
#pragma once

#include "model/frame.h"

/* What a bounded history keeps: six minutes at 1 ms, ten hours at 100 ms. */
#define PMON_HISTORY_ROWS 360000
#define PMON_HISTORY_BYTES 64000000
#define PMON_NO_SERIES G_MAXUINT

typedef struct PmonHistory PmonHistory;

typedef struct {
    double min, max;      /* NAN without data */
    double mean;          /* over time, or of a weighted series the ratio of its totals; or NAN */
    double total;         /* the sum of value times seconds, or the dividend's; NAN without data */
    double seconds;       /* the time that has a value */
    guint64 rows;         /* those that have a value */
    double least_counted; /* of the shares that these were counted for */
    /* For pooling. */
    double dividend, divisor, low, high;
} PmonStats;

#define PMON_NO_STATS                                                                              \
    ((PmonStats){.min = NAN,                                                                       \
                 .mean = NAN,                                                                      \
                 .max = NAN,                                                                       \
                 .total = NAN,                                                                     \
                 .least_counted = 1,                                                               \
                 .low = NAN,                                                                       \
                 .high = NAN})

typedef struct {
    gint64 start_ns, end_ns, wall_us;
} PmonRowTime;

PmonHistory *pmon_history_new(guint n_series, gboolean bounded);
void pmon_history_free(PmonHistory *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonHistory, pmon_history_free)

/* The memory that its rows take, and the most that they may take from now on. */
gsize pmon_history_bytes(const PmonHistory *history);
void pmon_history_set_budget(PmonHistory *history, gsize bytes);

/* Drops rows that ended before @time_ns, as far as they fill whole pages. */
void pmon_history_forget_before(PmonHistory *history, gint64 time_ns);

/* Takes a cell for each series; those that @frame lacks are absent. A frame that starts after the
 * last one ended gets a gap before it, and one that ends no later than the last is ignored. */
void pmon_history_append(PmonHistory *history, const PmonFrame *frame);
/* From now on, the series' mean goes by its cells' weights. */
void pmon_history_weigh(PmonHistory *history, guint series, gboolean is_percentage);
/* Series i becomes the one that was @sources[i], or an empty one for PMON_NO_SERIES. */
void pmon_history_arrange(PmonHistory *history, const guint *sources, guint n_series);

guint pmon_history_n_series(const PmonHistory *history);
gboolean pmon_history_is_empty(const PmonHistory *history);
/* The start of the oldest row and the end of the newest; both 0 while empty. */
gint64 pmon_history_first_ns(const PmonHistory *history);
gint64 pmon_history_last_ns(const PmonHistory *history);

/* Widens or narrows a period to the rows that it stands for. FALSE if there are none. */
gboolean pmon_history_snap(const PmonHistory *history, gint64 *from_ns, gint64 *to_ns);
PmonStats pmon_history_stats(const PmonHistory *history, guint series, gint64 from_ns,
                             gint64 to_ns);
/* Of the values of both together. */
PmonStats pmon_stats_pool(PmonStats left, PmonStats right);
/* The row that holds @time_ns, either end of the history included. FALSE if there is none. */
gboolean pmon_history_row_at(const PmonHistory *history, gint64 time_ns, gint64 *row);

/* Return FALSE to stop. @frame lasts for the call. */
typedef gboolean (*PmonHistoryFunc)(const PmonFrame *frame, gpointer data);
/* Every row of a period, gaps too, and a block as one. FALSE if @func stopped it. */
gboolean pmon_history_foreach(const PmonHistory *history, gint64 from_ns, gint64 to_ns,
                              PmonHistoryFunc func, gpointer data);

/* Rows keep their numbers for good. Those from first_row to before end_row exist. */
gint64 pmon_history_first_row(const PmonHistory *history);
gint64 pmon_history_end_row(const PmonHistory *history);
/* The first row that ends after @time_ns; end_row if none does. */
gint64 pmon_history_seek(const PmonHistory *history, gint64 time_ns);
/* The row after the last one that starts before @time_ns. */
gint64 pmon_history_seek_end(const PmonHistory *history, gint64 time_ns);
PmonRowTime pmon_history_row_time(const PmonHistory *history, gint64 row);
/* How many rows share @row's block: 1 unless it was merged. */
guint pmon_history_block_rows(const PmonHistory *history, gint64 row);
/* An absent cell has the verdict that it came with. */
PmonCell pmon_history_cell(const PmonHistory *history, gint64 row, guint series);
PmonStats pmon_history_row_stats(const PmonHistory *history, guint series, gint64 from_row,
                                 gint64 end_row);
/* Unique among all series of all histories, and new once old rows change: a key for caches. */
guint pmon_history_generation(const PmonHistory *history, guint series);
