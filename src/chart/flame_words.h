/* What is said of frames and functions, in flame graphs and tables. */
#pragma once

#include "dataset/ranking.h"

/* "75.1 %". A share that is nearly nothing does not read as nothing. */
char *pmon_format_share(double share);

/* Names a function in any ranking. */
char *pmon_function_key(const PmonFunction *function);
gboolean pmon_function_has_key(const PmonFunction *function, const char *key);
/* Its module, and whether it is inlined; or what a frame that is no code stands for. */
char *pmon_function_origin(const PmonFunction *function);

const char *pmon_frame_name(const PmonCallNode *node);
/* Its share, time and samples, its hottest line and its origin, joined by @separator. */
char *pmon_frame_describe(const PmonRanking *ranking, const PmonCallNode *node,
                          const char *separator);
/* "+1.2 s", with what it was and what it is. */
char *pmon_change_describe(const PmonRanking *ranking, PmonAmount before, PmonAmount after);
/* A line for each frame from @node to the root. */
char *pmon_frame_describe_stack(const PmonRanking *ranking, const PmonCallNode *node);
/* With its loader and the vDSO. */
gboolean pmon_module_is_c_library(const char *module);
