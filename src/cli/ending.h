/* What signals do to a run: they go on to the command, or without one they ask for the end. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* Once a signal has asked for the end and the command is gone, an output that has no room for this
 * long is given up, so that writing to it fails. */
#define PMON_OUTPUT_PATIENCE_S 3

/* @command is 0 for none. Returns a descriptor that is readable once it is time to end, or -1.
 * Call it again for each further command. */
int pmon_ending_start(pid_t command, GError **error);

/* The last one that asked for the end. */
int pmon_ending_signal(void);

/* Whether any has, also one that went on to the command. */
gboolean pmon_ending_was_asked(void);
/* Standard error is always watched. Call this before the start. */
void pmon_ending_watch_output(int fd);
gboolean pmon_ending_gave_up_output(void);
