/* What one graph or one column of a recording holds. */
#pragma once

#include "model/reason.h"

/* What an event covers, narrowest first. */
typedef enum {
    PMON_SCOPE_THREAD, /* one logical CPU, or one program */
    PMON_SCOPE_CORE,
    PMON_SCOPE_PACKAGE,
    PMON_SCOPE_SYSTEM,
} PmonScope;

typedef enum {
    PMON_AXIS_RATE,    /* from zero */
    PMON_AXIS_SHARE,   /* a percentage, from zero */
    PMON_AXIS_SUCCESS, /* a percentage that lives near 100 */
} PmonAxis;

/* How rows make the figure of a period. */
typedef enum {
    PMON_AVERAGE_OVER_TIME, /* a count, a level, or a sum of such */
    PMON_AVERAGE_BY_WEIGHT, /* a ratio whose cells have weights, which gives the ratio of totals */
    PMON_AVERAGE_OF_ROWS,   /* no more than a mean of rows is to be had, and it must be called so */
} PmonAveraging;

typedef struct {
    char *spec;
    char *name;  /* the spec, or a formula's label */
    char *title; /* plain language */
    char *unit;  /* empty for a pure number */
    char *explanation;
    char *formula;        /* NULL for a plain event */
    char *codes;          /* what the kernel is asked for, for people; NULL if that is not known */
    PmonVerdict verdict;  /* without a reason if it counts for any entity; else why not */
    PmonVerdict left_out; /* why it is counted on core_types only */
    /* Interned. The only core types on which a program is counted, "cpu_core"; NULL for all. */
    const char *core_types;
    PmonScope scope;
    PmonAxis axis;
    PmonAveraging averaging;
    gboolean is_count;    /* the value is a count per second, so a period has a total */
    gboolean user_only;   /* narrowed to user mode for want of permission */
    gboolean takes_turns; /* counters are shared, so a value counted for a part is an estimate */
    gboolean not_own;     /* the target is a program or a cgroup, and this counts more than that */
    gboolean of_cgroup;   /* the target is a cgroup */
    gboolean may_lack_threads; /* its program started them too fast while it was attached to */
    gboolean unit_may_come;    /* its program publishes the unit, and may not have started */
} PmonColumn;

/* The way into a schema: the copy's texts are printable, but for the spec, which is a key. */
void pmon_column_copy(PmonColumn *to, const PmonColumn *from);
/* For a spec of which nothing else is known. */
void pmon_column_init_bare(PmonColumn *column, const char *spec);
void pmon_column_clear(PmonColumn *column);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonColumn, pmon_column_clear)
/* Also one that lacks its braces: its = comes before anything that a term or a modifier follows. */
static inline gboolean pmon_spec_is_formula(const char *spec)
{
    return strchr(spec, '{') || strcspn(spec, "=") < strcspn(spec, "/:@");
}

/* Whether the values of both belong on one line. */
gboolean pmon_column_continues(const PmonColumn *column, const PmonColumn *earlier);
/* Whether an axis that was made for @earlier serves it too. */
gboolean pmon_column_has_scale_of(const PmonColumn *column, const PmonColumn *earlier);
/* "page-faults:u" */
char *pmon_column_name_with_mode(const PmonColumn *column);
/* "page-faults:u [1/s]" */
char *pmon_column_heading(const PmonColumn *column);
/* The translated warning that a value is not the target's alone, or NULL. */
const char *pmon_column_scope_note(const PmonColumn *column);
/* Whether a value that was @counted for this share of the time was scaled up. */
gboolean pmon_column_is_estimate(const PmonColumn *column, double counted);
/* The translated warning that such a value is not for all of the time, or NULL. */
char *pmon_column_counted_note(const PmonColumn *column, double counted);
/* The unit of a count's total: "B" for "B/s", empty for "1/s". */
char *pmon_column_total_unit(const PmonColumn *column);
/* "over-time", "ratio-of-totals" or "mean-of-rows" */
const char *pmon_averaging_name(PmonAveraging averaging);
const char *pmon_scope_name(PmonScope scope);
