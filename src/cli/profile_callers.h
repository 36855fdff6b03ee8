/* The rows under a function of the table that tell through which callers it was reached. A row is
 * a path outwards; where that forks, each large branch gets a row of its own, further right. */
#pragma once

#include "dataset/ranking.h"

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
