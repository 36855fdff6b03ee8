#include "profile/unsampled.h"

/* Less than so many samples' worth is within the error of any ranking. */
#define MIN_PERIODS 16

void pmon_unsampled_note(PmonUnsampled *unsampled, const PmonRecord *record)
{
    guint64 n_ends =
        record->kind == PMON_RECORD_LOSS ? record->missing.count : record->kind == PMON_RECORD_EXIT;
    if (record->kind == PMON_RECORD_SAMPLE) {
        unsampled->accounted += record->sample.period;
        unsampled->period = MAX(unsampled->period, record->sample.period);
    } else if (n_ends) {
        unsampled->n_ends += n_ends;
        unsampled->last_end_ns = MAX(unsampled->last_end_ns, record->time_ns);
    }
}

guint64 pmon_unsampled_take(PmonUnsampled *unsampled, guint64 count, guint n_cpus)
{
    guint64 rest = count - MIN(count, unsampled->accounted);
    /* A task loses less than a period on each CPU. More than that is not due to its end. */
    guint64 most =
        unsampled->n_ends * unsampled->period * (unsampled->counts_other_modes ? 1 : n_cpus);
    guint64 missing = unsampled->period ? MIN(rest, most) : rest;
    if (missing <= MIN_PERIODS * unsampled->period)
        return 0;
    unsampled->accounted += unsampled->counts_other_modes ? rest : missing;
    unsampled->n_ends = 0;
    return missing;
}
