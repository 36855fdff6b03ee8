/* What /proc tells about a running process. Always this machine's own, as the samples are. */
#pragma once

#include "profile/files.h"

typedef enum { PMON_ACCESS_GONE, PMON_ACCESS_ALLOWED, PMON_ACCESS_DENIED } PmonAccess;

typedef struct {
    char name[16];
    gint64 started_us; /* wall time */
} PmonProcessFacts;

/* FALSE when there is no such process. */
gboolean pmon_procfs_facts(pid_t pid, PmonProcessFacts *facts);
/* Whether this user may look into @pid. Sets @owner where so. */
PmonAccess pmon_procfs_access(pid_t pid, uid_t *owner);

typedef void (*PmonMappingFunc)(const PmonMapping *mapping, gpointer data);
/* Hands over each executable mapping. */
void pmon_procfs_mappings(pid_t pid, PmonMappingFunc func, gpointer data);
/* The numbers among a folder's names, ascending, as an array of pid_t. */
GArray *pmon_procfs_ids(const char *folder);
