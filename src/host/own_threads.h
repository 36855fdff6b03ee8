/* Starting threads where there may be none to be had. */
#pragma once

#include "model/reason.h"

/* As g_thread_new(), but NULL with the cause in @refusal. */
GThread *pmon_thread_start(const char *name, GThreadFunc func, gpointer data, PmonVerdict *refusal);
/* Whether @count more could run now, ahead of a call in which GLib would start them. */
gboolean pmon_threads_check(guint count, GError **error);
/* What keeps a thread from starting, if one has just failed to. */
PmonVerdict pmon_threads_explain(void);
