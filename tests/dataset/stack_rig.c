#include "stack_rig.h"

#include <stdlib.h>
#include <string.h>

PmonSampleBatch *rig_batch(gint64 to_ns)
{
    PmonSampleBatch *batch = pmon_sample_batch_new();
    batch->sampling = (PmonSampling){.started_ns = 1,
                                     .hertz = 1000,
                                     .by_cpu_time = TRUE,
                                     .stacks = PMON_STACKS_UNWOUND,
                                     .has_waits = TRUE};
    batch->from_ns = 1;
    PmonSampledSpan span = {.from_ns = 1, .to_ns = to_ns, .by_cpu_time = TRUE};
    g_array_append_val(batch->spans, span);
    rig_thread(batch, 1, 1, 101, "app", "main");
    return batch;
}

void rig_thread(PmonSampleBatch *batch, guint32 id, guint32 run, pid_t tid, const char *program,
                const char *name)
{
    pmon_sample_batch_define_thread(
        batch,
        (PmonSampledThread){
            .id = id, .run = run, .pid = 100 + run, .tid = tid, .program = program, .name = name});
}

static guint32 id_of(const char *text)
{
    static GHashTable *ids;
    if (!ids)
        ids = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(ids, text))
        g_hash_table_insert(ids, g_strdup(text), GUINT_TO_POINTER(g_hash_table_size(ids) + 1));
    return GPOINTER_TO_UINT(g_hash_table_lookup(ids, text));
}

static guint32 define_location(PmonSampleBatch *batch, const char *text)
{
    PmonLocation location = {.id = id_of(text), .module = "app"};
    g_autofree char *copy = g_strndup(text, strcspn(text, "@"));
    char *frames_text = strchr(copy, '`');
    if (frames_text) {
        *frames_text++ = '\0';
        location.module = copy;
    }
    g_auto(GStrv) frames = g_strsplit(frames_text ? frames_text : copy, ">", -1);
    PmonSourceLine lines[PMON_MAX_LINES];
    for (guint i = g_strv_length(frames); i--;) {
        char *colon = strchr(frames[i], ':');
        if (!colon)
            continue;
        *colon = '\0';
        lines[location.n_lines++] = (PmonSourceLine){.function = i ? frames[i] : NULL,
                                                     .file = "src/app.c",
                                                     .number = strtol(colon + 1, NULL, 10)};
    }
    location.function = frames[0];
    location.lines = lines;
    pmon_sample_batch_define_location(batch, location);
    return location.id;
}

void rig_add(PmonSampleBatch *batch, const char *stack, PmonSample sample)
{
    g_auto(GStrv) locations = g_strsplit(stack, ";", -1);
    for (guint i = 0; locations[i]; i++) {
        if (i)
            sample.callers = pmon_sample_batch_define_call(
                batch, (PmonCall){.caller = sample.callers, .location = sample.location});
        sample.location = define_location(batch, locations[i]);
    }
    sample.thread = MAX(sample.thread, 1);
    sample.by_cpu_time = sample.state == PMON_RUNNING && batch->sampling.by_cpu_time;
    g_array_append_val(batch->samples, sample);
}

void rig_run(PmonSampleBatch *batch, const char *stack, guint count)
{
    rig_add(batch, stack, (PmonSample){.time_ns = MS, .weight = count, .count = count});
}

PmonSamples *rig_deliver(PmonSamples *samples, PmonSampleBatch *batch)
{
    pmon_samples_add(samples, batch);
    pmon_sample_batch_unref(batch);
    return samples;
}

PmonRanking *rig_query(PmonSamples *samples, gint64 from_ns, gint64 to_ns, gboolean waits)
{
    PmonSampleQuery query = {
        .from_ns = from_ns, .to_ns = to_ns, .waits = waits, .lists_functions = TRUE};
    return pmon_samples_query(samples, &query);
}

const PmonFunction *rig_function(const PmonRanking *ranking, const char *name)
{
    const GPtrArray *functions = pmon_call_graph_functions(ranking->graph);
    for (guint i = 0; i < functions->len; i++) {
        if (g_str_equal(((const PmonFunction *)functions->pdata[i])->name, name))
            return functions->pdata[i];
    }
    g_error("The ranking lacks %s.", name);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void append_children(GString *text, const PmonCallNode *node, double unit)
{
    double start = node->start;
    for (guint i = 0; i < pmon_call_node_n_children(node); i++) {
        const PmonCallNode *child = pmon_call_node_child(node, i);
        g_assert_true(child->parent == node && child->depth == node->depth + 1);
        g_assert_cmpfloat(child->start, ==, start);
        start += child->amount.weight;
        g_string_append_printf(text, "%s%s %g", i ? " " : "", child->function->name,
                               child->amount.weight / unit);
        if (pmon_call_node_n_children(child)) {
            append_children(g_string_append_c(text, '('), child, unit);
            g_string_append_c(text, ')');
        }
    }
}

void rig_assert_tree(const PmonRanking *ranking, gboolean inverted, double unit, const char *tree)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const PmonCallNode *root = pmon_call_graph_root(ranking->graph, inverted);
    append_children(text, root, unit);
    g_assert_cmpstr(text->str, ==, tree);
    g_assert_cmpfloat(root->amount.weight, ==, ranking->weight);
}
