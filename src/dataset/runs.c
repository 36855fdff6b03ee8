#include "dataset/runs.h"

#include <math.h>

/* Of the error in rounding to whole numbers. Counts that tie a few times may still vary. */
#define ROUNDING_VARIANCE (1.0 / 12)
#define NORMAL_QUANTILE 1.959964

PmonRuns pmon_runs_of(const double *values, guint n)
{
    PmonRuns runs = {.n = n, .min = NAN, .max = NAN, .is_whole = TRUE};
    double sum = 0, squares = 0;
    /* From the first, so that equal runs give exactly that. */
    for (guint i = 0; i < n; i++) {
        sum += values[i] - values[0];
        runs.min = fmin(runs.min, values[i]);
        runs.max = fmax(runs.max, values[i]);
        runs.is_whole &= values[i] == round(values[i]);
    }
    runs.mean = n && isfinite(sum) ? values[0] + sum / n : NAN;
    for (guint i = 0; i < n; i++)
        squares += pow(values[i] - runs.mean, 2);
    runs.deviation = n > 1 ? sqrt(squares / (n - 1)) : NAN;
    return runs;
}

/* Student's t, for both tails of PMON_CONFIDENCE. */
static double quantile(PmonRuns before, PmonRuns after)
{
    static const double few[] = {12.7063, 4.3027, 3.1825, 2.7765, 2.5706,
                                 2.4470,  2.3647, 2.3061, 2.2622, 2.2282};
    guint degrees = MIN(before.n, after.n) - 1;
    if (degrees <= G_N_ELEMENTS(few))
        return few[degrees - 1];
    /* Fisher's expansion, which is right to four digits from here on. */
    double z = NORMAL_QUANTILE;
    return z + (pow(z, 3) + z) / (4.0 * degrees) +
           (5 * pow(z, 5) + 16 * pow(z, 3) + 3 * z) / (96 * pow(degrees, 2)) +
           (3 * pow(z, 7) + 19 * pow(z, 5) + 17 * pow(z, 3) - 15 * z) / (384 * pow(degrees, 3));
}

static double variance_of_mean(PmonRuns runs)
{
    gboolean never_happened = runs.min == 0 && runs.max == 0;
    return (pow(runs.deviation, 2) + (runs.is_whole && !never_happened ? ROUNDING_VARIANCE : 0)) /
           runs.n;
}

static gboolean can_test(PmonRuns before, PmonRuns after)
{
    return isfinite(before.deviation) && isfinite(after.deviation);
}

PmonLimitResult pmon_change_check(PmonRuns before, PmonRuns after, double percent,
                                  gboolean is_upper)
{
    if (!can_test(before, after))
        return PMON_LIMIT_UNDECIDED;
    double factor = 1 + (before.mean < 0 ? -percent : percent) / 100;
    double excess = (after.mean - factor * before.mean) * (is_upper ? 1 : -1);
    double margin = quantile(before, after) *
                    sqrt(variance_of_mean(after) + factor * factor * variance_of_mean(before));
    return excess > margin     ? PMON_LIMIT_EXCEEDED
           : excess <= -margin ? PMON_LIMIT_KEPT
                               : PMON_LIMIT_UNDECIDED;
}

/* The changes that pmon_change_check() leaves undecided. */
static void find_interval(PmonRuns before, PmonRuns after, PmonChange *change)
{
    double t2 = pow(quantile(before, after), 2), size = fabs(before.mean);
    double ratio = after.mean / before.mean, own = t2 * variance_of_mean(before) / size / size,
           other = t2 * variance_of_mean(after) / size / size;
    if (!(own < 1))
        return;
    double middle = (ratio / (1 - own) - 1) * (before.mean < 0 ? -1 : 1),
           half = sqrt(other * (1 - own) + ratio * ratio * own) / (1 - own);
    change->low = 100 * (middle - half);
    change->high = 100 * (middle + half);
}

PmonChange pmon_change_between(PmonRuns before, PmonRuns after)
{
    PmonChange change = {.percent = NAN, .low = NAN, .high = NAN};
    if (isnan(before.mean) || isnan(after.mean))
        return change;
    if (before.mean || !after.mean)
        change.percent = before.mean ? 100 * (after.mean - before.mean) / fabs(before.mean) : 0;
    change.kind =
        !can_test(before, after)                                            ? PMON_CHANGE_UNTESTED
        : pmon_change_check(before, after, 0, TRUE) == PMON_LIMIT_EXCEEDED  ? PMON_CHANGE_RISE
        : pmon_change_check(before, after, 0, FALSE) == PMON_LIMIT_EXCEEDED ? PMON_CHANGE_FALL
                                                                            : PMON_CHANGE_NOISE;
    if (can_test(before, after) && before.mean)
        find_interval(before, after, &change);
    return change;
}
