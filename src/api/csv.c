/* Periods as rows of a recording. */
#include <errno.h>
#include <glib/gi18n-lib.h>
#include <signal.h>

#include "api/set.h"
#include "recording/writer.h"

struct pmon_csv {
    pmon_set *set;
    int fd;
    PmonWriter *writer; /* made for the first row, when published counters' units are known */
    gint64 end_ns;
    gboolean has_failed;
};

static void destroy_csv(gpointer csv)
{
    g_clear_pointer(&((pmon_csv *)csv)->writer, pmon_writer_free);
    g_free(csv);
}

pmon_csv *pmon_csv_new(pmon_set *set, int fd)
{
    PMON_API_CALL;
    if (pmon_api_refuse(pmon_api_check_set(set)) ||
        pmon_api_refuse(fd < 0 ? _("The file descriptor is negative. Check what open() returned.")
                               : NULL))
        return NULL;
    pmon_csv *csv = g_new(pmon_csv, 1);
    *csv = (pmon_csv){set, fd};
    pmon_api_own(set, csv, destroy_csv);
    return csv;
}

void pmon_csv_free(pmon_csv *csv)
{
    PMON_API_CALL;
    if (!csv)
        return;
    pmon_api_lock();
    pmon_api_release(csv->set, csv);
    pmon_api_unlock();
}

static const char *check_row(const pmon_csv *csv, const pmon_snapshot *from,
                             const pmon_snapshot *to)
{
    if (!csv)
        return _("The CSV writer is NULL. Check what pmon_csv_new() returned.");
    const char *objection = pmon_api_check_period(from, to);
    if (objection)
        return objection;
    if (from->set != csv->set)
        return _("The snapshots and the CSV writer belong to different sets.");
    if (csv->has_failed)
        return _("An earlier write failed, so this recording has ended.");
    if (pmon_snapshot_time_ns(from->readings) < csv->end_ns)
        return _("This period starts before the last row ends. Write periods in order of time.");
    return NULL;
}

static void add_row(pmon_csv *csv, const PmonSnapshot *from, const PmonSnapshot *to)
{
    PmonMeter *meter = csv->set->meter;
    if (!csv->writer) {
        csv->writer = pmon_writer_new(csv->fd, _("the CSV file"), PMON_FORMAT_CSV);
        pmon_sink_schema(pmon_writer_sink(csv->writer), pmon_meter_schema(meter));
    }
    PmonCell cells[PMON_MAX_COLUMNS];
    PmonFrame frame = pmon_meter_frame(meter, from, to, cells);
    pmon_sink_frame(pmon_writer_sink(csv->writer), &frame);
    csv->end_ns = pmon_snapshot_time_ns(to);
}

/* A closed pipe or a file size limit must fail the call, and not end the caller's program. */
static int write_without_signals(PmonWriter *writer)
{
    sigset_t fatal, before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    int failure = pmon_writer_drain(writer);
    /* What the caller blocks, the caller collects. */
    if (sigismember(&before, SIGPIPE))
        sigdelset(&fatal, SIGPIPE);
    if (sigismember(&before, SIGXFSZ))
        sigdelset(&fatal, SIGXFSZ);
    while (failure && sigtimedwait(&fatal, NULL, &(struct timespec){0}) < 0 && errno == EINTR)
        continue;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

static gboolean prepare_row(pmon_csv *csv, const pmon_snapshot *from, const pmon_snapshot *to)
{
    PMON_API_CALL;
    if (pmon_api_refuse(check_row(csv, from, to)))
        return FALSE;
    pmon_api_lock();
    add_row(csv, from->readings, to->readings);
    pmon_api_unlock();
    return TRUE;
}

int pmon_csv_write(pmon_csv *csv, const pmon_snapshot *from, const pmon_snapshot *to)
{
    if (!prepare_row(csv, from, to))
        return -1;
    /* A pipe may stall for any time, and its reader may be a child yet to be forked. */
    int failure = write_without_signals(csv->writer);
    if (!failure)
        return 0;
    PMON_API_CALL;
    csv->has_failed = TRUE;
    pmon_api_fail(_("Cannot write to %s: %s."), _("the CSV file"), g_strerror(failure));
    return -1;
}
