/* What /proc tells about running processes. Always this machine's own, whatever root a host has:
 * their IDs go to its kernel. */
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct {
    char name[16]; /* untrusted */
    pid_t parent;
    guint64 started;     /* as pmon_process_clock() */
    gint64 started_us;   /* wall time */
    int cpu;             /* where it last ran */
    gboolean is_running; /* or is waiting for that CPU */
} PmonProcessFacts;

/* Of a thread, or a process's first. FALSE when there is none. */
gboolean pmon_process_facts(pid_t pid, PmonProcessFacts *facts);

/* Arrays of pid_t, ascending: all processes, and one's threads. */
GArray *pmon_process_ids(void);
GArray *pmon_process_threads(pid_t pid);

typedef enum { PMON_ACCESS_GONE, PMON_ACCESS_ALLOWED, PMON_ACCESS_DENIED } PmonAccess;

/* Whether this user may look into @pid. Sets @owner where so. */
PmonAccess pmon_process_access(pid_t pid, uid_t *owner);

/* An executable mapping, as the kernel described it. */
typedef struct {
    guint64 start, end, offset;
    dev_t device;
    guint64 inode;
    gint64 wall_us; /* a moment at which it existed */
    char *path;     /* as the process sees it */
} PmonMapping;

typedef void (*PmonMappingFunc)(const PmonMapping *mapping, gpointer data);
/* Hands over each executable mapping. */
void pmon_process_mappings(pid_t pid, PmonMappingFunc func, gpointer data);
/* A path as the kernel gives it, without the mark of a deleted file. */
char *pmon_mapping_path(const char *text, gsize max_length);

typedef struct {
    pid_t pid;
    char *name;    /* valid UTF-8 */
    char *command; /* the same, on one line, and cut at 300 bytes */
} PmonListedProcess;

/* The other processes that this user may watch, as an array of PmonListedProcess with the highest
 * ID first. Kernel threads are left out. */
GArray *pmon_list_processes(void);
