/* Snapshots, and the values between two of them. */
#include <glib/gi18n-lib.h>

#include "api/set.h"

G_STATIC_ASSERT((int)PMON_NO_COUNTER == PMON_STATUS_NO_COUNTER &&
                (int)PMON_UNSUPPORTED == PMON_STATUS_UNSUPPORTED &&
                (int)PMON_DENIED == PMON_STATUS_DENIED &&
                (int)PMON_OFFLINE == PMON_STATUS_OFFLINE &&
                (int)PMON_INVALID == PMON_STATUS_INVALID);

static const char *check_snapshot(const pmon_snapshot *snapshot)
{
    return snapshot ? pmon_api_check_set(snapshot->set)
                    : _("The snapshot is NULL. Check what pmon_open() returned.");
}

const char *pmon_api_check_period(const pmon_snapshot *from, const pmon_snapshot *to)
{
    if (!from || !to)
        return check_snapshot(NULL);
    if (from->set != to->set)
        return _("The two snapshots belong to different sets.");
    if (pmon_seconds_between(from->readings, to->readings) < 0)
        return _("The snapshots are in the wrong order. Give the earlier one first.");
    return check_snapshot(from);
}

static void destroy_snapshot(gpointer snapshot)
{
    g_free(((pmon_snapshot *)snapshot)->readings);
    g_free(snapshot);
}

pmon_snapshot *pmon_snapshot_new(pmon_set *set)
{
    PMON_API_CALL;
    if (pmon_api_refuse(pmon_api_check_set(set)))
        return NULL;
    pmon_snapshot *snapshot = g_new(pmon_snapshot, 1);
    *snapshot = (pmon_snapshot){set, pmon_meter_new_snapshot(set->meter)};
    pmon_api_own(set, snapshot, destroy_snapshot);
    pmon_meter_take_snapshot(set->meter, snapshot->readings);
    return snapshot;
}

static int take_slowly(pmon_snapshot *snapshot)
{
    PMON_API_CALL;
    if (pmon_api_refuse(check_snapshot(snapshot)))
        return -1;
    pmon_meter_take_snapshot(snapshot->set->meter, snapshot->readings);
    return 0;
}

int pmon_snapshot_take(pmon_snapshot *snapshot)
{
    if (G_LIKELY(snapshot && snapshot->set->forks == pmon_api_forks &&
                 pmon_snapshot_take_quickly(snapshot->readings)))
        return 0;
    return take_slowly(snapshot);
}

void pmon_snapshot_free(pmon_snapshot *snapshot)
{
    PMON_API_CALL;
    if (snapshot)
        pmon_api_release(snapshot->set, snapshot);
}

double pmon_seconds(const pmon_snapshot *from, const pmon_snapshot *to)
{
    PMON_API_CALL;
    if (pmon_api_refuse(pmon_api_check_period(from, to)))
        return NAN;
    return pmon_seconds_between(from->readings, to->readings);
}

static PmonCell cell_between(const pmon_snapshot *from, const pmon_snapshot *to, int event)
{
    const char *objection = pmon_api_check_period(from, to);
    if (!objection)
        objection = pmon_api_check_event(from->set, event);
    PmonCell cell = objection
                        ? pmon_cell_absent(pmon_verdict_invalid("%s", objection))
                        : pmon_meter_cell(from->set->meter, 0, event, from->readings, to->readings);
    if (isnan(cell.value))
        pmon_api_refuse(pmon_reason_text(cell.verdict.reason));
    return cell;
}

double pmon_value(const pmon_snapshot *from, const pmon_snapshot *to, int event)
{
    PMON_API_CALL;
    double value = cell_between(from, to, event).value;
    if (isnan(value) || !(pmon_event_flags(from->set, event) & PMON_EVENT_TOTAL))
        return value;
    return pmon_total_of(value, pmon_seconds_between(from->readings, to->readings));
}

double pmon_counted(const pmon_snapshot *from, const pmon_snapshot *to, int event)
{
    PMON_API_CALL;
    return cell_between(from, to, event).counted;
}

pmon_status pmon_value_status(const pmon_snapshot *from, const pmon_snapshot *to, int event,
                              const char **reason)
{
    PMON_API_CALL;
    PmonCell cell = cell_between(from, to, event);
    if (reason)
        *reason = isnan(cell.value) ? pmon_reason_text(cell.verdict.reason) : "";
    if (!isnan(cell.value))
        return PMON_OK;
    return cell.verdict.status == PMON_STATUS_OK ? PMON_GAP : (pmon_status)cell.verdict.status;
}

const char *pmon_status_text(pmon_status status)
{
    if ((guint)status > PMON_GAP)
        return "unknown";
    return status == PMON_GAP ? "gap" : pmon_status_name((PmonStatus)status);
}
