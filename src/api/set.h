/* What the library's files share. */
#pragma once

#include "api/call.h"
#include "api/perfmonitor/pmon.h"
#include "feed/context.h"
#include "monitor/meter.h"

struct pmon_set {
    PmonContext *context;
    PmonMeter *meter;
    PmonSchema *opened; /* the meter's first schema, whose strings last as long as the set */
    GHashTable *owned;  /* its snapshots and CSV writers, each with its GDestroyNotify */
    guint forks;        /* pmon_api_forks when it was opened */
};

struct pmon_snapshot {
    pmon_set *set;
    PmonSnapshot *readings;
};

/* Sets the thread's last error. Returns FALSE. */
gboolean pmon_api_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Each returns a lasting sentence on what is wrong with its arguments, or NULL. */
const char *pmon_api_check_set(const pmon_set *set);
const char *pmon_api_check_event(const pmon_set *set, int event);
const char *pmon_api_check_period(const pmon_snapshot *from, const pmon_snapshot *to);
/* Fails with @objection if there is one. Returns whether there is. */
gboolean pmon_api_refuse(const char *objection);

/* @object is destroyed when it is released, or else when the set is closed. */
void pmon_api_own(pmon_set *set, gpointer object, GDestroyNotify destroy);
void pmon_api_release(pmon_set *set, gpointer object);
