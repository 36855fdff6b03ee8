#include "monitor/draft.h"

#include <errno.h>

#include "host/refusal.h"
#include "source/polled.h"

void pmon_drafts_init(PmonDrafts *drafts, PmonPlan *plan)
{
    *drafts = (PmonDrafts){
        .plan = plan,
        .by_key = g_hash_table_new(g_str_hash, g_str_equal),
        .all = g_ptr_array_new_with_free_func(g_free),
        .touched = g_ptr_array_new(),
    };
}

static PmonStream *stream_new(const PmonPlan *plan, const PmonCounter *counter)
{
    PmonStream *stream = g_new(PmonStream, 1);
    *stream = (PmonStream){.at = PMON_AT_SYSTEM, .counters = g_ptr_array_new()};
    if (counter->event->source != PMON_SOURCE_PERF) {
        stream->source = pmon_polled_source_new(counter->event->source, plan->machine);
        return stream;
    }
    stream->at = counter->at;
    stream->may_pause = pmon_attach_follows_program(counter->at) || !counter->is_pinned;
    stream->group = pmon_perf_group_new(plan->machine->host, counter->at,
                                        counter->is_pinned && !plan->evicts_nobody);
    if (plan->target.kind == PMON_TARGET_THREAD && !plan->target.pid &&
        counter->at.kind == PMON_ATTACH_THREAD)
        pmon_perf_group_count_caller(stream->group, plan->machine->types->len > 1);
    stream->source = pmon_perf_group_source(stream->group);
    return stream;
}

PmonDraft *pmon_drafts_find(PmonDrafts *drafts, const PmonCounter *counter)
{
    PmonDraft *draft = g_hash_table_lookup(drafts->by_key, counter->group_key);
    if (!draft) {
        draft = g_new(PmonDraft, 1);
        *draft = (PmonDraft){.stream = stream_new(drafts->plan, counter)};
        g_hash_table_insert(drafts->by_key, counter->group_key, draft);
        g_ptr_array_add(drafts->all, draft);
    }
    if (!draft->is_touched)
        g_ptr_array_add(drafts->touched, draft);
    draft->is_touched = TRUE;
    return draft;
}

static gboolean counts_any_mode(const PmonCode *code)
{
    return code->type == PERF_TYPE_SOFTWARE && (code->config[0] == PERF_COUNT_SW_CPU_CLOCK ||
                                                code->config[0] == PERF_COUNT_SW_TASK_CLOCK);
}

/* On a program, settles for user mode where kernel mode is forbidden. */
static int add_to_group(PmonPerfGroup *group, PmonCounter *counter)
{
    PmonCode *code = &counter->code;
    int slot = pmon_perf_group_add(group, code);
    if (slot != -EACCES || !pmon_attach_follows_program(counter->at) || code->kernel_only ||
        code->exclude_user || code->exclude_kernel)
        return slot;
    code->exclude_kernel = TRUE;
    counter->is_narrowed = !counts_any_mode(code);
    return pmon_perf_group_add(group, code);
}

int pmon_draft_add(PmonDraft *draft, PmonCounter *counter, PmonVerdict *refusal)
{
    PmonStream *stream = draft->stream;
    int slot = stream->group
                   ? add_to_group(stream->group, counter)
                   : stream->source->ops->add(stream->source, counter->event, counter->at, refusal);
    if (slot < 0)
        return stream->group ? -slot : -1;
    counter->stream = stream;
    counter->slot = slot;
    g_ptr_array_add(stream->counters, counter);
    return 0;
}

const PmonCounter *pmon_draft_new_hardware(const PmonDraft *draft)
{
    const GPtrArray *counters = draft->stream->counters;
    for (guint i = draft->kept_counters; i < counters->len; i++) {
        if (pmon_counter_is_scarce(counters->pdata[i]))
            return counters->pdata[i];
    }
    return NULL;
}

void pmon_stream_release(PmonStream *stream, guint first, PmonVerdict verdict)
{
    for (guint i = first; i < stream->counters->len; i++) {
        PmonCounter *counter = stream->counters->pdata[i];
        counter->stream = NULL;
        counter->verdict = verdict;
    }
    g_ptr_array_set_size(stream->counters, first);
}

static gboolean takes_turns(const PmonPlan *plan, const PmonStream *stream)
{
    return plan->share && stream->group && stream->counters->len &&
           !((PmonCounter *)stream->counters->pdata[0])->is_pinned;
}

void pmon_drafts_settle(PmonDrafts *drafts, PmonVerdict verdict)
{
    for (guint i = 0; i < drafts->touched->len; i++) {
        PmonDraft *draft = drafts->touched->pdata[i];
        PmonStream *stream = draft->stream;
        if (verdict.status != PMON_STATUS_OK && stream->group) {
            pmon_stream_release(stream, draft->kept_counters, verdict);
            pmon_perf_group_truncate(stream->group, draft->kept_slots);
        }
        /* The next group to be tried need not fit beside it. */
        if (takes_turns(drafts->plan, stream))
            pmon_perf_group_rest(stream->group);
        draft->kept_slots = stream->source->n_slots;
        draft->kept_counters = stream->counters->len;
        draft->is_touched = FALSE;
    }
    g_ptr_array_set_size(drafts->touched, 0);
}

PmonVerdict pmon_counter_explain(const PmonPlan *plan, const PmonCounter *counter, int error)
{
    return pmon_perf_explain(plan->machine, &counter->code, counter->at, error);
}

void pmon_drafts_start(PmonDrafts *drafts)
{
    PmonPlan *plan = drafts->plan;
    for (guint i = 0; i < drafts->all->len; i++) {
        PmonStream *stream = ((PmonDraft *)drafts->all->pdata[i])->stream;
        int error = stream->group && stream->counters->len
                        ? pmon_perf_group_start(stream->group, &plan->target)
                        : 0;
        if (error)
            pmon_stream_release(stream, 0,
                                pmon_counter_explain(plan, stream->counters->pdata[0], -error));
        g_ptr_array_add(plan->streams, stream);
        if (!stream->counters->len)
            g_ptr_array_set_size(plan->streams, plan->streams->len - 1);
    }
    g_hash_table_unref(drafts->by_key);
    g_ptr_array_unref(drafts->all);
    g_ptr_array_unref(drafts->touched);
}
