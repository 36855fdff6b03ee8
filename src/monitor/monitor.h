/* Counts one request until it is freed. To change the request, make a new monitor. */
#pragma once

#include "catalog/catalog.h"
#include "model/frame.h"
#include "model/request.h"
#include "model/schema.h"

typedef struct PmonMonitor PmonMonitor;
/* Must not free the monitor. */
typedef void (*PmonFrameFunc)(const PmonFrame *frame, gpointer data);

/* Opens the counters and starts the backend threads. */
PmonMonitor *pmon_monitor_new(PmonCatalog *catalog, const PmonRequest *request,
                              PmonFrameFunc on_frame, gpointer data);
/* Releases every counter. */
void pmon_monitor_free(PmonMonitor *monitor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonMonitor, pmon_monitor_free)

/* Borrowed until the next call. It is the same one for as long as nothing in it changes. */
const PmonSchema *pmon_monitor_schema(PmonMonitor *monitor);
/* The schema of a request that is not counted: its verdicts are those that need no kernel. */
PmonSchema *pmon_monitor_preview(PmonCatalog *catalog, const PmonRequest *request);
/* Delivers the frames that are complete, and twice a second tries the columns that do not count. */
void pmon_monitor_poll(PmonMonitor *monitor);
/* Has the default main loop poll, and call @after_poll each time, which may free the monitor. */
void pmon_monitor_attach(PmonMonitor *monitor, GSourceOnceFunc after_poll);
/* Stops, and delivers what was counted up to now; the last frame is shorter than the others. */
void pmon_monitor_finish(PmonMonitor *monitor);
/* The same, but the counters stay open and counting goes on. One row becomes two. */
void pmon_monitor_cut(PmonMonitor *monitor);
/* Readings that found their ring full. Each made two frames into one. */
guint pmon_monitor_drops(const PmonMonitor *monitor);
/* For the monitor's own tests. */
const struct PmonPlan *pmon_monitor_plan(const PmonMonitor *monitor);
