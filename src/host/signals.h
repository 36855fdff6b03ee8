/* The signals that ask this process to end, and the handling that commands inherit. */
#pragma once

#include <glib.h>
#include <signal.h>

/* Notes what was inherited. From then on children leave a status, and a write to a closed pipe or
 * beyond the size limit is an error. Call it before any thread starts. */
void pmon_signals_start(void);
/* Brings back what was inherited. Safe between fork and exec. */
void pmon_signals_restore(void);

/* Runs in a signal handler, on any thread. */
typedef void PmonSignalFunc(const siginfo_t *info);

/* Hands @func every signal that would end the process, but for those of a crash, such as SIGSEGV
 * and SIGABRT. One that was inherited as ignored stays so, as under nohup. The exceptions are
 * SIGTERM and SIGINT, which a script ignores for its background jobs and still stops them with. */
void pmon_signals_catch(PmonSignalFunc *func);
/* The same, with @func called from the main loop; once for a process. A signal that has another
 * use gets its own handler afterwards. Returns the source's ID, or 0. */
guint pmon_signals_add(GSourceOnceFunc func, gpointer data, GError **error);
