/* The kernel's records, as plain values. */
#pragma once

#include <linux/perf_event.h>

#include "host/process.h"

/* What every event asks for. PERF_SAMPLE_PERIOD may come on top. */
#define PMON_SAMPLE_FIELDS (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

typedef enum {
    PMON_RECORD_SAMPLE,
    PMON_RECORD_MAP,
    PMON_RECORD_FORK, /* of a process; those of threads are left out */
    PMON_RECORD_EXEC,
    PMON_RECORD_RENAME,
    PMON_RECORD_EXIT,        /* of a main thread */
    PMON_RECORD_THREAD_EXIT, /* of any other */
    PMON_RECORD_UNSAMPLED,   /* ours: a sample's fields, for a weight that has no sample */
    PMON_RECORD_LOSS,        /* records of any kind are missing */
    PMON_RECORD_THROTTLE,    /* only samples are missing */
} PmonRecordKind;

typedef enum { PMON_MODE_USER, PMON_MODE_KERNEL, PMON_MODE_OTHER } PmonMode;

typedef struct {
    PmonRecordKind kind;
    pid_t pid;
    gint64 time_ns; /* CLOCK_MONOTONIC */
    union {
        struct {
            guint64 address;
            guint64 period; /* 0 when the event's is fixed */
            PmonMode mode;
            gboolean by_cpu_time;
        } sample;
        PmonMapping mapping; /* owns its path; has no wall time yet */
        pid_t parent;
        char name[16];
        struct {
            gint64 end_ns;
            guint64 count; /* 0 when unknown */
        } missing;
    };
} PmonRecord;

/* An array of PmonRecord. */
GArray *pmon_records_new(void);
/* Appends @raw if it matters. @last_ns is the time of the ring's previous record, and moves on. */
void pmon_records_parse(GArray *records, const struct perf_event_header *raw, gint64 *last_ns);
void pmon_records_add_loss(GArray *records, gint64 from_ns, gint64 to_ns, guint64 lost);
void pmon_records_sort(GArray *records);
