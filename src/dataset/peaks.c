#include "dataset/peaks.h"

#define ROWS_FOR_MEDIAN 1001
#define DEVIATIONS 6
#define ROWS_PER_LEAP 256

typedef struct {
    const PmonDataset *dataset;
    const PmonHistory *history;
    const PmonPeakSearch *search;
    gint64 first, end;
    double level;
} Profile;

/* The greatest of some rows, with dips turned into peaks; NAN without a value. */
static double height(const Profile *profile, gint64 from, gint64 end)
{
    double greatest = NAN;
    from = MAX(from, profile->first);
    end = MIN(end, profile->end);
    for (guint entity = 0; from < end && entity < pmon_dataset_schema(profile->dataset)->n_entities;
         entity++) {
        PmonStats stats = pmon_history_row_stats(
            profile->history,
            pmon_dataset_series(profile->dataset, entity, profile->search->column), from, end);
        greatest = fmax(greatest, profile->search->downwards ? -stats.min : stats.max);
    }
    return greatest;
}

static int compare_values(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double median(double *values, guint count)
{
    qsort(values, count, sizeof *values, compare_values);
    return values[(count - 1) / 2];
}

static double find_level(const Profile *profile)
{
    double values[ROWS_FOR_MEDIAN];
    gint64 rows = profile->end - profile->first, taken = MIN(rows, ROWS_FOR_MEDIAN);
    guint count = 0;
    for (gint64 i = 0; i < taken; i++) {
        gint64 row = profile->first + i * rows / taken;
        values[count] = height(profile, row, row + 1);
        count += !isnan(values[count]);
    }
    if (!count)
        return -INFINITY;
    double usual = median(values, count);
    for (guint i = 0; i < count; i++)
        values[i] = fabs(values[i] - usual);
    double range = height(profile, profile->first, profile->end) - usual;
    double margin = DEVIATIONS * median(values, count);
    return usual + CLAMP(margin, range / 10, range / 2);
}

static gboolean stands_out(const Profile *profile, gint64 row)
{
    return height(profile, row, row + 1) > profile->level;
}

static gint64 leave_peak(const Profile *profile, gint64 row, int step)
{
    while (stands_out(profile, row))
        row += step;
    return row;
}

static gint64 reach_peak(const Profile *profile, gint64 row, int step)
{
    while (row >= profile->first && row < profile->end && !stands_out(profile, row)) {
        gint64 from = step > 0 ? row : row + 1 - ROWS_PER_LEAP;
        gboolean may_leap = row % ROWS_PER_LEAP == 0 &&
                            !(height(profile, from, from + ROWS_PER_LEAP) > profile->level);
        row += may_leap ? step * ROWS_PER_LEAP : step;
    }
    return row;
}

gboolean pmon_dataset_find_peak(const PmonDataset *dataset, const PmonPeakSearch *search,
                                gint64 *from_ns, gint64 *to_ns)
{
    const PmonHistory *history = pmon_dataset_history(dataset);
    Profile profile = {.dataset = dataset,
                       .history = history,
                       .search = search,
                       .first = pmon_history_first_row(history),
                       .end = pmon_history_end_row(history)};
    profile.level = find_level(&profile);
    int step = search->backwards ? -1 : 1;
    gint64 row = search->backwards ? pmon_history_seek(history, search->time_ns) - 1
                                   : pmon_history_seek_end(history, search->time_ns);
    if (stands_out(&profile, row - step))
        row = leave_peak(&profile, row, step);
    row = reach_peak(&profile, row, step);
    if (!stands_out(&profile, row))
        return FALSE;
    gint64 last = leave_peak(&profile, row, step) - step;
    *from_ns = pmon_history_row_time(history, MIN(row, last)).start_ns;
    *to_ns = pmon_history_row_time(history, MAX(row, last)).end_ns;
    return TRUE;
}
