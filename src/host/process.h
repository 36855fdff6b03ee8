/* What /proc tells about running processes. Always this machine's own, whatever root a host has:
 * their IDs go to its kernel. For IDs and folders, see proc_ids.h. */
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct {
    char name[16];       /* untrusted */
    pid_t parent;        /* 0 outside our namespace */
    guint64 started;     /* as pmon_process_clock() */
    gint64 started_us;   /* wall time */
    int cpu;             /* where it last ran */
    gboolean is_running; /* or is waiting for that CPU */
    gboolean is_at_rest; /* it sleeps until woken, is stopped or has ended */
    gboolean has_ended;
    gboolean has_run; /* for certain */
} PmonProcessFacts;

typedef struct {
    pid_t id, folder;
} PmonThread;

/* FALSE when there is none. A process's are those of its first thread. */
gboolean pmon_thread_facts(PmonThread thread, PmonProcessFacts *facts);
gboolean pmon_process_facts(pid_t pid, PmonProcessFacts *facts);
/* Its CPU time as of the scheduler's last look; 0 where the kernel does not tell. */
guint64 pmon_thread_run_ns(PmonThread thread);
/* Whether all of its threads have ended, be it reaped or not. */
gboolean pmon_process_has_ended(pid_t pid);

/* An array of pid_t: all processes in our namespace, oldest number first. */
GArray *pmon_process_ids(void);
/* An array of PmonThread. */
GArray *pmon_process_threads(pid_t pid);
/* One of them; its folder is 0 if it has none. */
PmonThread pmon_process_thread(pid_t pid, pid_t tid);
gboolean pmon_process_has_thread(pid_t pid, pid_t tid);
/* 0 if there is no such thread. */
pid_t pmon_process_of_thread(pid_t tid);
/* The folder that shows a process's memory and files: its first thread's shows none once that has
 * ended. 0 if there is no folder. */
pid_t pmon_process_live_folder(pid_t pid);

typedef enum { PMON_ACCESS_GONE, PMON_ACCESS_ALLOWED, PMON_ACCESS_DENIED } PmonAccess;

/* Whether this user may look into @pid. Sets @owner where so. */
PmonAccess pmon_process_access(pid_t pid, uid_t *owner);

/* Printable; the number where it has no name. */
char *pmon_user_name(uid_t user);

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

/* The words of its command, and its environment as it started. Untrusted; NULL if it has ended. */
GStrv pmon_process_arguments(pid_t pid);
GStrv pmon_process_environment(pid_t pid);

typedef struct {
    pid_t pid;
    char *name;    /* valid UTF-8 */
    char *command; /* the same, on one line, and cut at 300 bytes */
    char *user;    /* a name, or else a number */
    double cpu_s;  /* all that it has used; NAN where that is not known */
} PmonListedProcess;

/* An empty array of PmonListedProcess. */
GArray *pmon_listed_processes_new(void);
/* The other processes that this user may watch, as an array of PmonListedProcess with the highest
 * ID first. Kernel threads are left out. */
GArray *pmon_list_processes(void);
