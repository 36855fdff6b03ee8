/* One side of a comparison: figures, each with a value for every run. A recording, or a period of
 * one, is a single run, since its rows depend on each other. */
#pragma once

#include "dataset/dataset.h"

typedef enum {
    PMON_FIGURE_VALUE, /* what “pmon stat” gives, or a period's mean */
    PMON_FIGURE_TOTAL, /* of a count, over a period */
    PMON_FIGURE_ELAPSED,
} PmonFigureKind;

typedef struct {
    PmonFigureKind kind;
    char *name, *spec, *title, *unit;
    GArray *values; /* of double; NAN where a run has none */
    char *reason;   /* why one has none; may be NULL */
    double counted; /* the least share of a run */
    gboolean is_mean_of_rows;
} PmonFigure;

typedef struct {
    GPtrArray *figures;
    guint n_runs;
    char *processor, *host, *target; /* NULL where a file does not tell; the host may be empty */
    int exit_status;                 /* the highest of any run */
    gboolean is_mixed;               /* its runs are of several machines or targets */
} PmonSide;

PmonSide *pmon_side_new(guint n_runs);
/* The means of the columns over all entities, the counts' totals, and the length. */
PmonSide *pmon_side_of_period(const PmonDataset *dataset, gint64 from_ns, gint64 to_ns);
void pmon_side_free(PmonSide *side);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonSide, pmon_side_free)

/* With printable copies of the texts, and no values yet. */
PmonFigure *pmon_side_add(PmonSide *side, PmonFigureKind kind, const char *name, const char *unit);
PmonFigure *pmon_side_add_elapsed(PmonSide *side);
void pmon_side_keep_only_values(PmonSide *side);
/* Any of them may be NULL. */
void pmon_side_set_target(PmonSide *side, const char *command, const char *cgroup,
                          const PmonCpus *cpus);
/* The figure that measures what @figure does and is not in @taken, which it is added to; or NULL.
 */
PmonFigure *pmon_side_match(const PmonSide *side, const PmonFigure *figure, GHashTable *taken);
/* Adds the runs of @more. A figure that some lack has no value in those. */
void pmon_side_append(PmonSide *side, const PmonSide *more);
/* A sentence for each way in which they were not measured alike. */
void pmon_sides_describe_differences(const PmonSide *one, const PmonSide *other, GPtrArray *notes);
