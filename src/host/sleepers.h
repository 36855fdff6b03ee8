/* What /proc shows of a thread while it sleeps. It may wake at any moment, and only the kernel's
 * records can tell afterwards whether all of this belongs to one sleep. */
#pragma once

#include "host/process.h"

/* The kernel's function in which it sleeps, or NULL. Untrusted. */
char *pmon_sleeper_function(PmonThread thread);

/* These two need the right to attach a debugger, and set errno to EPERM or EACCES without it. */

/* Where it left user mode. */
gboolean pmon_sleeper_registers(PmonThread thread, guint64 *stack_pointer, guint64 *pc);
/* Returns how many bytes it got. */
gsize pmon_sleeper_read(PmonThread thread, guint64 address, void *bytes, gsize size);
