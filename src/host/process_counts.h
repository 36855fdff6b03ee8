/* What /proc counts for one process. Its files stay open, so they outlast its end, and a later
 * process with its ID is never taken for it. */
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct PmonProcessFile PmonProcessFile;

/* The file whose number is added over all threads, and goes on when one ends. */
#define PMON_PROCESS_WAITS "schedstat"

/* @name is "status", "io" or that. 0 is this process. NULL with errno set for a failure. */
PmonProcessFile *pmon_process_file_open(pid_t pid, const char *name);
void pmon_process_file_free(PmonProcessFile *file);
/* The number after "@key:". Returns 0 or an errno, which is ESRCH once the process has ended. */
int pmon_process_file_read(PmonProcessFile *file, const char *key, guint64 *value);
