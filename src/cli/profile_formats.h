/* The forms that a PmonProfileReport gives a ranking. */
#pragma once

#include "cli/profile_report.h"
#include "dataset/ranking.h"

/* Of PmonRankedGroup. */
static inline const GPtrArray *pmon_profile_groups(const PmonRanking *ranking,
                                                   PmonProfileGrouping by)
{
    const GPtrArray *const groups[] = {[PMON_BY_PROGRAM] = ranking->programs,
                                       [PMON_BY_PROCESS] = ranking->processes,
                                       [PMON_BY_THREAD] = ranking->threads,
                                       [PMON_BY_MODULE] = ranking->modules};
    return groups[by];
}

GString *pmon_profile_json(const PmonRanking *ranking, PmonProfileGrouping by);
/* @ranking is that of @query in @samples, which are asked again for the stacks of each group. */
GString *pmon_profile_table(const PmonProfileReport *report, const PmonRanking *ranking,
                            PmonSamples *samples, const PmonSampleQuery *query);

/* A smaller share reads as nothing. */
#define PMON_PROFILE_LEAST_SHARE 0.05

/* Starts a row that explains the one above it, and has only a share. */
void pmon_profile_begin_detail(GString *text, const PmonRanking *ranking, double weight,
                               int indent);
/* Such a row for what a list of them leaves out, unless that would read as nothing. */
void pmon_profile_append_others(GString *text, const PmonRanking *ranking, double weight,
                                int indent, const char *words);
/* Of PmonCallNode, largest first. */
GPtrArray *pmon_profile_children_by_weight(const PmonCallNode *node);
/* Adds rows for the main paths that lead to @node, of an inverted tree. Shares are of @ranking. */
void pmon_profile_append_callers(GString *text, const PmonRanking *ranking,
                                 const PmonCallNode *node, int indent);
