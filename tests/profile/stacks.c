#include "stacks.h"

typedef struct {
    PmonSink sink;
    PmonSampleBatch *batch;
} Catcher;

static void catch_batch(PmonSink *sink, const PmonSampleBatch *batch)
{
    ((Catcher *)sink)->batch = pmon_sample_batch_ref(batch);
}

/* The last with @id. Threads and locations both begin with theirs. */
static GHashTable *index_by_id(GArray *definitions)
{
    GHashTable *index = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < definitions->len; i++) {
        guint32 *id =
            (void *)(definitions->data + (gsize)i * g_array_get_element_size(definitions));
        g_hash_table_insert(index, GUINT_TO_POINTER(*id), id);
    }
    return index;
}

static void prepend_frame(GString *text, GHashTable *locations, guint32 id)
{
    const PmonLocation *location = g_hash_table_lookup(locations, GUINT_TO_POINTER(id));
    g_assert_nonnull(location);
    g_string_prepend(text, location->function ? location->function : location->module);
    g_string_prepend(text, !location->function                                 ? ";?"
                           : g_str_equal(location->module, PMON_KERNEL_MODULE) ? ";k:"
                                                                               : ";");
}

static void stack_clear(gpointer stack)
{
    g_free(((Stack *)stack)->text);
}

GArray *stacks_take(Rig *rig)
{
    static const PmonSinkOps ops = {.samples = catch_batch};
    Catcher catcher = {.sink = {&ops}};
    pmon_profiler_settle(rig->profiler);
    pmon_profiler_take(rig->profiler, &catcher.sink);
    g_autoptr(PmonSampleBatch) batch = catcher.batch;
    pmon_samples_add(rig->samples, batch);
    g_autoptr(GHashTable) threads = index_by_id(batch->threads);
    g_autoptr(GHashTable) locations = index_by_id(batch->locations);
    GArray *stacks = g_array_new(FALSE, FALSE, sizeof(Stack));
    g_array_set_clear_func(stacks, stack_clear);
    for (guint i = 0; i < batch->samples->len; i++) {
        Stack stack = {.sample = g_array_index(batch->samples, PmonSample, i)};
        g_autoptr(GString) frames = g_string_new(NULL);
        if (stack.sample.location != PMON_NO_LOCATION)
            prepend_frame(frames, locations, stack.sample.location);
        for (guint32 call = stack.sample.callers; call != PMON_NO_CALL;
             call = pmon_sample_batch_call(batch, call)->caller)
            prepend_frame(frames, locations, pmon_sample_batch_call(batch, call)->location);
        const PmonSampledThread *thread =
            g_hash_table_lookup(threads, GUINT_TO_POINTER(stack.sample.thread));
        if (thread->pid != rig->pid)
            continue;
        stack.text = pmon_stack_is_cut(stack.sample.stack_end)
                         ? g_strdup_printf("%s;[%s]%s", thread->name,
                                           pmon_cut_name(stack.sample.stack_end), frames->str)
                         : g_strconcat(thread->name, frames->str, NULL);
        g_array_append_val(stacks, stack);
    }
    return stacks;
}

double stacks_weight(const GArray *stacks, PmonThreadState state, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    double weight = 0;
    for (guint i = 0; i < stacks->len; i++) {
        const Stack *stack = &g_array_index(stacks, Stack, i);
        if (stack->sample.state == state && g_regex_match(regex, stack->text, 0, NULL))
            weight += stack->sample.weight;
    }
    return weight;
}

void stacks_show(const GArray *stacks)
{
    for (guint i = 0; i < stacks->len; i++) {
        const Stack *stack = &g_array_index(stacks, Stack, i);
        g_test_message("%d %.0f %s", stack->sample.state, stack->sample.weight, stack->text);
    }
}
