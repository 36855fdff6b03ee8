/* As a monitor, for a request with an entity for each of a program's threads. It reads them in the
 * default main loop, and a thread is counted from the first reading that finds it. */
#pragma once

#include "monitor/monitor.h"

#define PMON_MIN_THREAD_INTERVAL_MS 20

typedef struct PmonThreadMonitor PmonThreadMonitor;

/* For a paused request it opens nothing, and has only a schema. The threads of @earlier, which may
 * be NULL, keep their places. */
PmonThreadMonitor *pmon_thread_monitor_new(PmonCatalog *catalog, const PmonRequest *request,
                                           const PmonSchema *earlier, PmonFrameFunc on_frame,
                                           gpointer data);
void pmon_thread_monitor_free(PmonThreadMonitor *monitor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonThreadMonitor, pmon_thread_monitor_free)

/* These are as a monitor's. */
const PmonSchema *pmon_thread_monitor_schema(PmonThreadMonitor *monitor);
void pmon_thread_monitor_attach(PmonThreadMonitor *monitor, GSourceOnceFunc after_poll);
void pmon_thread_monitor_cut(PmonThreadMonitor *monitor);
/* A sentence for the user, once; else NULL. */
char *pmon_thread_monitor_take_warning(PmonThreadMonitor *monitor);
