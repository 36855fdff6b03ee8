/* A spec, resolved for one core type: the events to count and the arithmetic over them. */
#pragma once

#include <sys/types.h>

#include "catalog/os_counters.h"
#include "catalog/step.h"
#include "model/code.h"
#include "model/column.h"
#include "model/reason.h"

#define PMON_MAX_SPEC_LENGTH 1024
#define PMON_MAX_DEPTH 32        /* of parentheses, and of metrics within metrics */
#define PMON_MAX_STEPS 512       /* in a user's formula, with the user's metrics spelt out */
#define PMON_MAX_ALL_STEPS 32768 /* with the vendors' spelt out too */
#define PMON_MAX_STACK 512       /* of values that wait for a step; also of different events */

typedef enum {
    PMON_SOURCE_PERF,
    PMON_SOURCE_OS,
    PMON_SOURCE_PUBLISHED,
    PMON_SOURCE_PROCESS,
    PMON_SOURCE_CLOCK
} PmonSourceKind;

typedef struct {
    PmonSourceKind source;
    char *name;
    PmonScope scope;
    double scale;
    gboolean is_level;         /* shown as it is, and not as a rate */
    gboolean is_mean;          /* CPUs are averaged, and not added */
    gboolean needs_whole_cpus; /* its name would be taken for the program's or the cgroup's own */
    guint tick_ms;             /* its count moves only this often; 0 if at once */
    GArray *codes;             /* of PmonCode: one, or one for each box of an uncore PMU */
    const PmonOsCounter *os;
    char *instance; /* an OS counter's interface or disk, or NULL for all */
    char *program;  /* that publishes it; instance is then the counter's name */
    uid_t user;     /* who runs that program */
} PmonEvent;

typedef struct {
    PmonColumn column;
    PmonVerdict verdict;  /* anything but OK: do not count it */
    gboolean is_foreign;  /* not OK only for being another processor's; its codes are complete */
    gboolean blames_file; /* the verdict already names the file and line of a metric */
    GPtrArray *events;    /* of PmonEvent */
    GArray *steps;        /* of PmonStep, in postfix order */
    guint n_written;      /* of these, the ones that count towards PMON_MAX_STEPS */
    gboolean is_node;     /* of the top-down tree */
    gboolean is_share_of_divisor; /* its last division is by slots or cycles, on any type of core */
    guint precise;                /* for samples, as the spec asks; else 0 */
    guint64 period;               /* likewise */
    char *sample_spec;            /* the event to sample in order to find the cause, or NULL */
} PmonMeasure;

PmonMeasure *pmon_measure_new(const char *spec);
void pmon_measure_free(PmonMeasure *measure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonMeasure, pmon_measure_free)

/* NULL leaves a field as it is. */
void pmon_measure_describe(PmonMeasure *measure, const char *title, const char *unit,
                           const char *explanation);
/* For a @spec that says the same with more words. A name that it was given stays. */
void pmon_measure_respell(PmonMeasure *measure, const char *spec);
/* Makes the measure one event: a count with the unit 1/s. */
PmonEvent *pmon_measure_add_event(PmonMeasure *measure, PmonSourceKind source);
void pmon_measure_add_step(PmonMeasure *measure, PmonStep step);
/* Moves @part's steps to the end of @measure, with the events that this lacks, and with its
 * objection if it has one. */
void pmon_measure_splice(PmonMeasure *measure, PmonMeasure *part);
/* Keeps the gravest objection. Both return TRUE, for a resolver that knew the spec. */
gboolean pmon_measure_refuse(PmonMeasure *measure, PmonVerdict verdict);
gboolean pmon_measure_refuse_foreign(PmonMeasure *measure, PmonVerdict verdict);
/* Refuses it as invalid, naming the character that has @offset others before it. */
void pmon_measure_blame(PmonMeasure *measure, guint offset, const char *cause);
/* Sets the modes of every counter from perf's letters, "u", "k" or "uk". */
void pmon_measure_set_modes(PmonMeasure *measure, const char *letters);
gboolean pmon_is_mode_letters(const char *text);
/* Whether the two do the same arithmetic, so that their events can be added one to one. */
gboolean pmon_measure_same_shape(const PmonMeasure *left, const PmonMeasure *right);

/* How the results of two formulas for the same thing make one. */
typedef struct {
    enum { PMON_POOL_NEVER, PMON_POOL_BY_ADDING, PMON_POOL_BY_DIVISOR } kind;
    guint division;      /* the step whose divisor weighs the result, so that totals are divided */
    gboolean is_inexact; /* the dividend is no sum, so the pooled result is only a weighted mean */
} PmonPooling;

PmonPooling pmon_measure_pooling(const PmonMeasure *measure);
/* What the kernel is asked for, a line for each counter. */
char *pmon_measure_format_codes(const PmonMeasure *measure);

static inline gboolean pmon_event_is_cgroups_own(const PmonEvent *event)
{
    return event->os && event->os->flags & PMON_OS_OF_CGROUP;
}

/* Whether it has events, and all of them are such. */
gboolean pmon_measure_is_cgroups_own(const PmonMeasure *measure);

static inline PmonCode *pmon_event_code(const PmonEvent *event, guint index)
{
    return &g_array_index(event->codes, PmonCode, index);
}
