/* Counts events around a piece of your own code. Link with `pkg-config --libs perfmonitor`.
 *
 * One thread at a time uses a set, with its snapshots and CSV writers. Sets are independent.
 * A function that fails returns NULL, -1 or NAN, and pmon_last_error() says why. Every function
 * takes a NULL handle, and fails in turn. */
#ifndef PERFMONITOR_PMON_H
#define PERFMONITOR_PMON_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pmon_set pmon_set;
typedef struct pmon_snapshot pmon_snapshot;
typedef struct pmon_csv pmon_csv;

typedef enum pmon_target {
    PMON_THIS_THREAD = 0,  /* the one that opens the set */
    PMON_THIS_PROCESS = 1, /* all its threads, and later threads and children */
    PMON_CORE = 2,         /* the physical core that the index names */
    PMON_PACKAGE = 3,      /* the package that the index names */
    PMON_MACHINE = 4
} pmon_target;

/* Later versions may add to these. Only PMON_OK comes with a value. */
typedef enum pmon_status {
    PMON_OK = 0,
    PMON_NO_COUNTER = 1,
    PMON_UNSUPPORTED = 2,
    PMON_DENIED = 3,
    PMON_OFFLINE = 4,
    PMON_INVALID = 5, /* the arguments are wrong */
    PMON_GAP = 6      /* the event counts, but this period has no value */
} pmon_status;

/* For pmon_open(): let events take turns on the counters, and estimate. */
#define PMON_SHARE 1U

/* From pmon_event_flags(). */
#define PMON_EVENT_TOTAL 1U         /* a count, whose pmon_value() is a total */
#define PMON_EVENT_USER_ONLY 2U     /* kernel mode is left out, for want of permission */
#define PMON_EVENT_NOT_OWN 4U       /* counts more than this thread or process */
#define PMON_EVENT_SOME_CORES 8U    /* counts only on some of a hybrid's core types */
#define PMON_EVENT_SOME_THREADS 16U /* may lack threads that started during pmon_open() */

/* The library's release, such as "0.2.0". */
const char *pmon_version(void);
/* A sentence on this thread's latest failure, valid until its next; empty before the first. */
const char *pmon_last_error(void);

/* Starts counting @specs, which NULL ends. @index is 0 unless the target takes one. A wrong or
 * unknown spec is a failure; an event that cannot be counted here is not, and has a status. */
pmon_set *pmon_open(const char *const *specs, pmon_target target, int index, unsigned flags);
/* Also frees the set's remaining snapshots and CSV writers. */
void pmon_close(pmon_set *set);

/* Events are numbered as their specs were, from 0. The strings last as long as the set. */
int pmon_event_count(const pmon_set *set);
const char *pmon_event_name(const pmon_set *set, int event);
/* The unit of pmon_value(); empty for a pure number. */
const char *pmon_event_unit(const pmon_set *set, int event);
unsigned pmon_event_flags(const pmon_set *set, int event);

/* Makes a snapshot, and takes it. */
pmon_snapshot *pmon_snapshot_new(pmon_set *set);
/* Takes it again, without allocating. Returns 0. */
int pmon_snapshot_take(pmon_snapshot *snapshot);
void pmon_snapshot_free(pmon_snapshot *snapshot);

/* The rest take two snapshots of one set, the earlier first. */
double pmon_seconds(const pmon_snapshot *from, const pmon_snapshot *to);
/* A count's total, a metric's value or a level at @to. NAN if there is none, and never a false 0.
 */
double pmon_value(const pmon_snapshot *from, const pmon_snapshot *to, int event);
/* The share of the period that was counted, up to 1. Below 1, the value is an estimate; or,
 * with PMON_EVENT_SOME_CORES and no PMON_SHARE, exact for that share alone. */
double pmon_counted(const pmon_snapshot *from, const pmon_snapshot *to, int event);
/* Sets @reason, unless that is NULL, to a lasting sentence; it is empty for PMON_OK. */
pmon_status pmon_value_status(const pmon_snapshot *from, const pmon_snapshot *to, int event,
                              const char **reason);
/* "ok", "no-counter" and so on. */
const char *pmon_status_text(pmon_status status);

/* Writes a recording to @fd, which stays the caller's. */
pmon_csv *pmon_csv_new(pmon_set *set, int fd);
/* Writes one row at once, with counts as rates. Periods come in order of time. Returns 0. */
int pmon_csv_write(pmon_csv *csv, const pmon_snapshot *from, const pmon_snapshot *to);
void pmon_csv_free(pmon_csv *csv);

#ifdef __cplusplus
}
#endif

#endif
