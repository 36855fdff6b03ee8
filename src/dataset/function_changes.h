/* How what ran differs between two rankings. */
#pragma once

#include "dataset/ranking.h"

typedef struct {
    const char *name, *module; /* borrowed from a ranking */
    PmonAmount before, after;  /* its own, without its callees' */
} PmonFunctionChange;

/* A sentence, unless they can be compared. */
char *pmon_rankings_describe_clash(const PmonRanking *before, const PmonRanking *after);
/* Of PmonFunctionChange, the largest first. Weights before are multiplied by @scale. */
GArray *pmon_function_changes(const PmonRanking *before, const PmonRanking *after, double scale);
/* Whether the luck of sampling alone is unlikely to explain it. Runs also differ in other ways. */
gboolean pmon_amounts_differ(PmonAmount before, PmonAmount after);
/* The frame on the same path in @other, or NULL. A program may have been renamed. */
const PmonCallNode *pmon_call_node_counterpart(const PmonCallNode *node, const PmonRanking *other,
                                               gboolean is_inverted);
/* "1.25 s", or "3.1 k" events. With @is_signed it is a difference. */
char *pmon_ranking_format_weight(const PmonRanking *ranking, double weight, gboolean is_signed);
