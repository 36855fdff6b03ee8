#include "monitor/crowding.h"

#include "monitor/trial.h"

/* How many checks a cell may go without a value, when no trial shows why. */
#define FIRST_PATIENCE 2

typedef enum { WAS_STARVED = 1, WAS_COUNTED = 2 } Fate;

struct PmonCrowding {
    const PmonPlan *plan;
    Fate *fates; /* of each cell, since the last check */
    guint blank_checks, patience;
};

PmonCrowding *pmon_crowding_new(const PmonPlan *plan)
{
    PmonCrowding *crowding = g_new(PmonCrowding, 1);
    *crowding = (PmonCrowding){.plan = plan,
                               .fates = g_new0(Fate, plan->n_entities * plan->n_columns),
                               .patience = FIRST_PATIENCE};
    return crowding;
}

void pmon_crowding_free(PmonCrowding *crowding)
{
    g_free(crowding->fates);
    g_free(crowding);
}

void pmon_crowding_note(PmonCrowding *crowding, const PmonFrame *frame)
{
    for (guint i = 0; i < frame->n_entities * frame->n_columns; i++) {
        if (!isnan(frame->cells[i].value))
            crowding->fates[i] |= WAS_COUNTED;
        else if (frame->cells[i].verdict.is_contended &&
                 !crowding->plan->bindings[i].verdict.reason)
            crowding->fates[i] |= WAS_STARVED;
    }
}

/* All that compete with @counter go, so that the first column gets the first pick again. */
static void add_rivals(const PmonPlan *plan, const PmonCounter *counter, GPtrArray *streams)
{
    for (guint i = 0; i < plan->streams->len; i++) {
        PmonStream *stream = plan->streams->pdata[i];
        for (guint slot = 0; slot < stream->counters->len; slot++) {
            const PmonCounter *other = stream->counters->pdata[slot];
            if (other->code.pmu == counter->code.pmu &&
                pmon_attach_same_place(other->at, counter->at) && !other->is_pinned &&
                !g_ptr_array_find(streams, stream, NULL))
                g_ptr_array_add(streams, stream);
        }
    }
}

/* Opening a program's counters anew loses its orphans, so that takes a trial that fails. */
static void add_crowded(const PmonPlan *plan, const PmonPart *part, PmonTrial *trial,
                        GHashTable *tried, GPtrArray *streams)
{
    for (guint i = 0; !part->verdict.reason && i < part->inputs->len; i++) {
        PmonCounter *counter = pmon_part_input(part, i)->counter;
        if (!pmon_counter_is_scarce(counter) || counter->is_pinned ||
            !g_hash_table_add(tried, counter->stream))
            continue;
        if (!trial || !pmon_trial_runs(trial, counter->code.pmu, NULL))
            add_rivals(plan, counter, streams);
    }
}

/* A program that mostly sleeps can take long to give every group its turn. While any gets one, that
 * is no reason to lose its orphans. */
static gboolean turns_go_round(const PmonCrowding *crowding)
{
    const PmonPlan *plan = crowding->plan;
    if (!plan->share || !pmon_plan_follows_program(plan))
        return FALSE;
    for (guint i = 0; i < plan->n_entities * plan->n_columns; i++) {
        const PmonPart *part = plan->bindings[i].parts;
        for (guint input = 0; crowding->fates[i] & WAS_COUNTED && input < part->inputs->len;
             input++) {
            if (pmon_counter_is_scarce(pmon_part_input(part, input)->counter))
                return TRUE;
        }
    }
    return FALSE;
}

GPtrArray *pmon_crowding_take_streams(PmonCrowding *crowding)
{
    const PmonPlan *plan = crowding->plan;
    guint n_cells = plan->n_entities * plan->n_columns;
    gboolean any_blank = FALSE, any_frame = FALSE;
    for (guint i = 0; i < n_cells; i++) {
        any_blank |= crowding->fates[i] == WAS_STARVED;
        any_frame |= crowding->fates[i] != 0;
    }
    any_blank &= !turns_go_round(crowding);
    crowding->blank_checks = any_blank   ? crowding->blank_checks + 1
                             : any_frame ? 0
                                         : crowding->blank_checks;
    /* Planning again may change nothing, and is then done ever more rarely. */
    gboolean has_waited = crowding->blank_checks >= crowding->patience;
    if (has_waited) {
        crowding->patience *= 2;
        crowding->blank_checks = 0;
    } else if (any_frame && !any_blank) {
        crowding->patience = FIRST_PATIENCE;
    }
    GPtrArray *streams = g_ptr_array_new();
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    g_autoptr(PmonTrial) trial = has_waited ? NULL : pmon_trial_new(plan, TRUE);
    for (guint i = 0; i < n_cells; i++) {
        const PmonBinding *binding = &plan->bindings[i];
        gboolean is_suspect = has_waited ? crowding->fates[i] == WAS_STARVED
                                         : crowding->fates[i] & WAS_STARVED && !plan->share;
        for (guint part = 0; is_suspect && part < binding->n_parts; part++)
            add_crowded(plan, &binding->parts[part], trial, tried, streams);
        crowding->fates[i] = 0;
    }
    return streams;
}
