#include "cli/stat_pace.h"

struct PmonStatPace {
    GSource source;
    PmonStatPacing pacing;
    PmonSnapshot *from, *next;
    gint64 origin_ns; /* 0 during the delay */
    int n_printed;
    gboolean is_over;
    GError *error;
};

static void print(PmonStatPace *pace, const PmonSnapshot *to)
{
    g_autoptr(PmonStatResults) results = pmon_stat_results_new();
    pmon_stat_results_add(results, pace->pacing.meter, pace->from, to);
    g_autoptr(GString) text = pmon_stat_report_interval(
        results, pace->pacing.style, (double)(pmon_snapshot_time_ns(to) - pace->origin_ns) / 1e9);
    pace->is_over =
        !pmon_output_write_bytes(pace->pacing.output, text->str, text->len, &pace->error) ||
        ++pace->n_printed == pace->pacing.n_intervals;
}

/* Deadlines keep to the origin, so that they do not drift. */
static void take_step(PmonStatPace *pace)
{
    PmonSnapshot *now = pace->next;
    pmon_meter_take_snapshot(pace->pacing.meter, now);
    gint64 now_ns = pmon_snapshot_time_ns(now),
           interval_ns = pace->pacing.interval_ms * PMON_NS_PER_MS;
    if (pace->origin_ns)
        print(pace, now);
    else
        pace->origin_ns = now_ns;
    pace->next = pace->from;
    pace->from = now;
    /* A reader that has seen enough is no reason to end a command. */
    PmonCliTarget *target = pace->pacing.target;
    target->is_out_of_time |= pace->is_over && (pace->n_printed == pace->pacing.n_intervals ||
                                                !pmon_cli_target_runs_on(target));
    g_source_set_ready_time(
        &pace->source,
        interval_ns && !pace->is_over
            ? (now_ns + interval_ns - (now_ns - pace->origin_ns) % interval_ns) / 1000 + 1
            : -1);
}

static gboolean on_deadline(GSource *source, GSourceFunc callback, gpointer data)
{
    take_step((PmonStatPace *)source);
    return G_SOURCE_CONTINUE;
}

PmonStatPace *pmon_stat_pace_new(const PmonStatPacing *pacing)
{
    static GSourceFuncs funcs = {.dispatch = on_deadline};
    PmonStatPace *pace = (PmonStatPace *)g_source_new(&funcs, sizeof *pace);
    pace->pacing = *pacing;
    pace->from = pmon_meter_new_snapshot(pacing->meter);
    pace->next = pmon_meter_new_snapshot(pacing->meter);
    g_source_attach(&pace->source, NULL);
    return pace;
}

void pmon_stat_pace_free(PmonStatPace *pace)
{
    g_free(pace->from);
    g_free(pace->next);
    g_clear_error(&pace->error);
    g_source_destroy(&pace->source);
    g_source_unref(&pace->source);
}

void pmon_stat_pace_start(PmonStatPace *pace)
{
    if (pace->pacing.delay_ms)
        g_source_set_ready_time(&pace->source, g_get_monotonic_time() +
                                                   pace->pacing.delay_ms * G_TIME_SPAN_MILLISECOND);
    else
        take_step(pace);
}

const PmonSnapshot *pmon_stat_pace_from(const PmonStatPace *pace)
{
    return pace->origin_ns ? pace->from : NULL;
}

void pmon_stat_pace_finish(PmonStatPace *pace, const PmonSnapshot *to, GError **error)
{
    if (pace->origin_ns && !pace->is_over)
        print(pace, to);
    if (pace->error)
        g_propagate_error(error, g_steal_pointer(&pace->error));
}
