/* The words on a graph. Every function returns a new string, or NULL for nothing to say. */
#pragma once

#include "ui/session.h"
#include "ui/timeline.h"

/* The title, with what narrows or widens its meaning. */
char *pmon_readout_title(const PmonColumn *column);
/* The value under the hover line, or the latest. */
char *pmon_readout_value(const PmonSession *session, const PmonTimeline *timeline, guint graph);
/* The period's figures, or why there is no value at the moment. */
char *pmon_readout_detail(const PmonSession *session, const PmonTimeline *timeline, guint graph);
/* Why the graph is grey. */
char *pmon_readout_reason(const PmonSession *session, guint graph);
char *pmon_readout_tooltip(const PmonGraphState *graph);
