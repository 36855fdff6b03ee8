/* What a top-down tree says of one period of a dataset that has a column for each node. */
#pragma once

#include "dataset/dataset.h"
#include "model/tree.h"

typedef struct {
    double share;         /* a percentage, of the rows that have one; else NAN */
    double counted;       /* the part of the period that it was counted for, up to 1 */
    gboolean is_estimate; /* its events took turns on the counters */
    PmonVerdict verdict;  /* why there is no share */
} PmonNodeFigure;

typedef enum {
    PMON_FINDING_UNKNOWN, /* level 1 is not whole */
    PMON_FINDING_IDLE,
    PMON_FINDING_NONE, /* no node is over its threshold */
    PMON_FINDING_LEADER,
} PmonFinding;

typedef struct {
    const PmonTree *tree; /* borrowed */
    PmonNodeFigure *figures;
    PmonFinding finding;
    /* From level 1 down, the largest node over its threshold, until one has a near rival. */
    int leader, rival;   /* either may be PMON_NO_NODE */
    PmonVerdict verdict; /* for PMON_FINDING_UNKNOWN */
} PmonDiagnosis;

PmonDiagnosis pmon_diagnose(const PmonTree *tree, const PmonDataset *dataset, gint64 from_ns,
                            gint64 to_ns);
void pmon_diagnosis_clear(PmonDiagnosis *diagnosis);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonDiagnosis, pmon_diagnosis_clear)

/* One sentence: what stands out, and what usually helps. */
char *pmon_diagnosis_sentence(const PmonDiagnosis *diagnosis);
/* "≈ 41.3 %", or "–". */
char *pmon_node_figure_text(const PmonNodeFigure *figure);

/* The index of @node's column, or -1. */
int pmon_node_column(const PmonNode *node, const PmonSchema *schema);
