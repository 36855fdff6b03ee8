/* The kernel's records, as plain values. */
#pragma once

#include <linux/perf_event.h>

#include "host/process.h"
#include "profile/capture.h"

/* What every event asks for. A period, a call chain, registers and stack bytes may come on top. */
#define PMON_SAMPLE_FIELDS (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

typedef enum {
    PMON_RECORD_SAMPLE,
    PMON_RECORD_WAIT_SAMPLE, /* of a thread that is about to leave its CPU */
    PMON_RECORD_BLOCK,
    PMON_RECORD_PREEMPT,
    PMON_RECORD_SWITCH_IN,
    PMON_RECORD_MAP,
    PMON_RECORD_FORK, /* of a process if the PID is the TID, and else of a thread */
    PMON_RECORD_EXEC,
    PMON_RECORD_RENAME,
    PMON_RECORD_EXIT,     /* of any thread */
    PMON_RECORD_LOSS,     /* records of any kind are missing */
    PMON_RECORD_THROTTLE, /* only samples are missing */
    /* The rest are ours. */
    PMON_RECORD_UNSAMPLED, /* a sample's fields, for a weight that has no sample */
    PMON_RECORD_PAUSE,
    PMON_RECORD_RESUME,
} PmonRecordKind;

typedef enum { PMON_MODE_USER, PMON_MODE_KERNEL, PMON_MODE_OTHER } PmonMode;

typedef struct {
    PmonRecordKind kind;
    pid_t pid, tid;
    gint64 time_ns; /* CLOCK_MONOTONIC */
    union {
        struct {
            guint64 address;
            guint64 period;
            PmonMode mode;
            gboolean by_cpu_time;
            PmonCapture *capture; /* the record's own, or NULL */
        } sample;
        PmonMapping mapping; /* owns its path; has no wall time yet */
        struct {
            pid_t pid, tid;
        } parent;
        char name[16];
        guint switches_per_stack; /* when a thread leaves its CPU: of how many one was sampled */
        struct {
            gint64 end_ns;
            guint64 count; /* 0 when unknown */
        } missing;
    };
} PmonRecord;

/* What one ring's samples are like. */
typedef struct {
    PmonRecordKind kind;
    guint64 fields;
    guint64 period; /* where they carry none */
    guint stride;   /* one in so many is kept, with the weight of all */
} PmonSampleLayout;

/* What is remembered from one of a ring's records to the next. */
typedef struct {
    gint64 last_ns;
    guint n_skipped;
    gboolean is_watched; /* else only threads that come to its CPU matter, and none that leave */
} PmonRingCursor;

/* An array of PmonRecord. */
GArray *pmon_records_new(void);
/* Appends @raw if it matters and is sound. Its size must be right, and the rest may be any bytes.
 */
void pmon_records_parse(GArray *records, const struct perf_event_header *raw,
                        const PmonSampleLayout *layout, PmonRingCursor *cursor);
/* Of an unknown number of records. */
void pmon_records_add_loss(GArray *records, gint64 from_ns, gint64 to_ns);
/* Moves all of @from to the end of @records. */
void pmon_records_move(GArray *records, GArray *from);
void pmon_records_sort(GArray *records);
