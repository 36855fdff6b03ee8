/* The streams that one round of allocation opens. A draft grows column by column, and what the
 * last column added can be taken back. */
#pragma once

#include "monitor/plan.h"
#include "source/perf_group.h"

typedef struct {
    PmonStream *stream;
    guint kept_slots, kept_counters; /* what earlier columns hold */
    gboolean is_touched;
} PmonDraft;

typedef struct {
    PmonPlan *plan;
    GHashTable *by_key;
    GPtrArray *all;
    GPtrArray *touched; /* since the last settling */
} PmonDrafts;

void pmon_drafts_init(PmonDrafts *drafts, PmonPlan *plan);
/* The draft in which @counter belongs, which is then touched. */
PmonDraft *pmon_drafts_find(PmonDrafts *drafts, const PmonCounter *counter);
/* Returns 0; or for a perf counter an errno; or for any other -1, with @refusal set. */
int pmon_draft_add(PmonDraft *draft, PmonCounter *counter, PmonVerdict *refusal);
/* The first hardware counter that was added since the last settling, or NULL. */
const PmonCounter *pmon_draft_new_hardware(const PmonDraft *draft);
/* Keeps what was added if @verdict is OK, and else takes it back. */
void pmon_drafts_settle(PmonDrafts *drafts, PmonVerdict verdict);
/* Starts the drafts as streams of the plan, and clears @drafts. */
void pmon_drafts_start(PmonDrafts *drafts);

/* Gives the counters from @first on up, with @verdict as their reason. */
void pmon_stream_release(PmonStream *stream, guint first, PmonVerdict verdict);
PmonVerdict pmon_counter_explain(const PmonPlan *plan, const PmonCounter *counter, int error);
