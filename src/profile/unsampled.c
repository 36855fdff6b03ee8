#include "profile/unsampled.h"

#include "model/request.h"

/* Less than so many samples' worth is within the error of any ranking. */
#define MIN_PERIODS 16
#define MOMENT_NS (2 * PMON_NS_PER_MS)

static void add_moment(PmonUnsampled *unsampled, gint64 time_ns, double count)
{
    typeof(&unsampled->moments[0]) moments = unsampled->moments;
    unsampled->last_end_ns = MAX(unsampled->last_end_ns, time_ns);
    if (unsampled->n_moments == PMON_MAX_END_MOMENTS) {
        unsampled->n_moments /= 2;
        for (guint i = 0; i < unsampled->n_moments; i++) {
            double both = moments[2 * i].count + moments[2 * i + 1].count;
            moments[i] = moments[2 * i + 1];
            moments[i].count = both;
        }
    }
    guint last = unsampled->n_moments - 1;
    if (unsampled->n_moments && ABS(time_ns - moments[last].time_ns) < MOMENT_NS)
        moments[last].count += count;
    else
        moments[unsampled->n_moments++] = (typeof(*moments)){.time_ns = time_ns, .count = count};
}

void pmon_unsampled_note(PmonUnsampled *unsampled, const PmonRecord *record)
{
    if (record->kind == PMON_RECORD_SAMPLE) {
        unsampled->accounted += record->sample.period;
        unsampled->period = MAX(unsampled->period, record->sample.period);
    } else if (record->kind == PMON_RECORD_EXIT) {
        add_moment(unsampled, record->time_ns, 1);
    } else if (record->kind == PMON_RECORD_LOSS && record->missing.count) {
        gint64 length_ns = record->missing.end_ns - record->time_ns;
        gint64 n_parts = CLAMP(length_ns / MOMENT_NS, 1, PMON_MAX_END_MOMENTS / 2);
        for (gint64 i = 0; i < n_parts; i++)
            add_moment(unsampled, record->time_ns + length_ns * i / n_parts,
                       (double)record->missing.count / n_parts);
    }
}

void pmon_unsampled_take(PmonUnsampled *unsampled, guint64 count, guint n_cpus,
                         gboolean by_cpu_time, GArray *records)
{
    double n_ends = 0;
    for (guint i = 0; i < unsampled->n_moments; i++)
        n_ends += unsampled->moments[i].count;
    guint64 rest = count - MIN(count, unsampled->accounted);
    /* A task loses less than a period on each CPU. More than that is not due to its end. */
    double most = n_ends * unsampled->period * (unsampled->counts_other_modes ? 1 : n_cpus);
    guint64 missing = unsampled->period ? MIN(rest, most) : rest;
    if (missing <= MIN_PERIODS * unsampled->period || !unsampled->n_moments)
        return;
    unsampled->accounted += unsampled->counts_other_modes ? rest : missing;
    double ends_so_far = 0;
    guint64 given = 0;
    for (guint i = 0; i < unsampled->n_moments; i++) {
        ends_so_far += unsampled->moments[i].count;
        PmonRecord record = {
            .kind = PMON_RECORD_UNSAMPLED,
            .time_ns = unsampled->moments[i].time_ns,
            .sample = {.period = (guint64)(missing * (ends_so_far / n_ends)) - given,
                       .by_cpu_time = by_cpu_time},
        };
        given += record.sample.period;
        if (record.sample.period)
            g_array_append_val(records, record);
    }
    unsampled->n_moments = 0;
}
