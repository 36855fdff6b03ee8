#include "cli/profile_json.h"

#include "cli/cli.h"

static gboolean has_stacks(const PmonRanking *ranking)
{
    return ranking->sampling.stacks != PMON_STACKS_NONE;
}

static JsonObject *add_object(JsonArray *array, const char *name)
{
    JsonObject *object = json_object_new();
    json_array_add_object_element(array, object);
    if (name)
        json_object_set_string_member(object, "name", name);
    return object;
}

static void set_share(JsonObject *object, const char *key, const PmonRanking *ranking,
                      double weight)
{
    json_object_set_double_member(object, key, pmon_ranking_share(ranking, weight));
}

/* A total is of the whole ranking, so a group's functions have none. */
static void add_symbols(JsonObject *owner, const PmonRanking *ranking, const GPtrArray *symbols)
{
    JsonArray *array = pmon_cli_json_add_array(owner, "functions");
    for (guint i = 0; i < symbols->len; i++) {
        const PmonRankedFunction *symbol = symbols->pdata[i];
        JsonObject *object = add_object(array, symbol->name);
        json_object_set_string_member(object, "module", symbol->module);
        json_object_set_double_member(object, "share", symbol->share);
        json_object_set_int_member(object, "samples", symbol->samples);
        if (symbols == ranking->functions && has_stacks(ranking) && symbol->function)
            set_share(object, "total", ranking, symbol->function->total.weight);
    }
}

static void set_states(JsonObject *object, const PmonRanking *ranking, double weight,
                       double preempted)
{
    if (!ranking->of_waits)
        return;
    json_object_set_double_member(object, "seconds", weight / 1e9);
    set_share(object, "blocked", ranking, weight - preempted);
    set_share(object, "preempted", ranking, preempted);
}

static void add_groups(JsonObject *root, const PmonRanking *ranking, PmonGrouping by,
                       gboolean with_functions)
{
    static const char *const keys[] = {[PMON_BY_PROGRAM] = "programs",
                                       [PMON_BY_PROCESS] = "processes",
                                       [PMON_BY_THREAD] = "threads",
                                       [PMON_BY_MODULE] = "modules"};
    JsonArray *array = pmon_cli_json_add_array(root, keys[by]);
    const GPtrArray *groups = pmon_ranking_groups(ranking, by);
    for (guint i = 0; i < groups->len; i++) {
        const PmonRankedGroup *group = groups->pdata[i];
        JsonObject *object = add_object(array, group->name);
        if (by == PMON_BY_THREAD) {
            json_object_set_int_member(object, "tid", group->tid);
            json_object_set_string_member(object, "program", group->program);
        }
        if (by == PMON_BY_PROCESS || by == PMON_BY_THREAD)
            json_object_set_int_member(object, "pid", group->pid);
        json_object_set_double_member(object, "share", group->share);
        json_object_set_int_member(object, "samples", group->samples);
        set_states(object, ranking, group->weight, group->preempted);
        if (with_functions)
            add_symbols(object, ranking, group->functions);
    }
}

static JsonObject *add_frame(JsonArray *array, const PmonFunction *function)
{
    JsonObject *object = add_object(array, function->name);
    json_object_set_string_member(object, "module", function->module);
    json_object_set_boolean_member(object, "inlined", function->kind == PMON_FUNCTION_INLINED);
    return object;
}

static void add_callers(JsonObject *owner, const PmonRanking *ranking, const PmonFunction *function)
{
    JsonArray *array = pmon_cli_json_add_array(owner, "callers");
    const GArray *callers = pmon_call_graph_callers(ranking->graph, function);
    for (guint i = 0; i < callers->len; i++) {
        const PmonRelative *caller = &g_array_index(callers, PmonRelative, i);
        if (caller->function->kind != PMON_FUNCTION_PROGRAM)
            set_share(add_frame(array, caller->function), "share", ranking, caller->amount.weight);
    }
}

static void add_lines(JsonObject *owner, const PmonRanking *ranking, const PmonFunction *function)
{
    JsonArray *array = pmon_cli_json_add_array(owner, "lines");
    const GArray *lines = pmon_call_graph_lines(ranking->graph, function);
    for (guint i = 0; i < lines->len; i++) {
        const PmonHotLine *line = &g_array_index(lines, PmonHotLine, i);
        JsonObject *object = add_object(array, NULL);
        json_object_set_string_member(object, "file", line->file);
        json_object_set_int_member(object, "line", line->number);
        set_share(object, "self", ranking, line->self.weight);
        set_share(object, "total", ranking, line->total.weight);
    }
}

static int compare_totals(gconstpointer left, gconstpointer right)
{
    const PmonFunction *a = *(PmonFunction *const *)left, *b = *(PmonFunction *const *)right;
    if (a->total.weight != b->total.weight)
        return a->total.weight < b->total.weight ? 1 : -1;
    return pmon_function_compare(a, b);
}

static void add_call_graph(JsonObject *root, const PmonRanking *ranking)
{
    const GPtrArray *all = pmon_call_graph_functions(ranking->graph);
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        if (pmon_function_is_code(all->pdata[i]))
            g_ptr_array_add(functions, all->pdata[i]);
    }
    g_ptr_array_sort(functions, compare_totals);
    pmon_call_graph_find_all_relatives(ranking->graph);
    JsonArray *array = pmon_cli_json_add_array(root, "call_graph");
    for (guint i = 0; i < functions->len; i++) {
        const PmonFunction *function = functions->pdata[i];
        JsonObject *object = add_frame(array, function);
        set_share(object, "self", ranking, function->self.weight);
        set_share(object, "total", ranking, function->total.weight);
        add_callers(object, ranking, function);
        add_lines(object, ranking, function);
    }
}

static void add_cuts(JsonObject *root, const PmonRanking *ranking)
{
    if (ranking->weight > 0)
        json_object_set_double_member(root, "cut_share", ranking->cut_share);
    else
        json_object_set_null_member(root, "cut_share");
    JsonArray *array = pmon_cli_json_add_array(root, "cuts");
    for (PmonStackEnd end = 0; end < PMON_N_STACK_ENDS; end++) {
        if (!ranking->cut_shares[end])
            continue;
        JsonObject *object = add_object(array, pmon_cut_name(end));
        json_object_set_double_member(object, "share", ranking->cut_shares[end]);
        json_object_set_string_member(object, "reason", pmon_cut_text(end));
    }
}

GString *pmon_profile_json(const PmonRanking *ranking, PmonGrouping by)
{
    static const char *const stack_kinds[] = {[PMON_STACKS_NONE] = "none",
                                              [PMON_STACKS_BY_FRAME_POINTER] = "frame-pointer",
                                              [PMON_STACKS_UNWOUND] = "unwound"};
    JsonObject *root = json_object_new();
    const char *event = ranking->by_cpu_time ? "cpu-clock" : ranking->event;
    json_object_set_string_member(root, "event", ranking->of_waits ? "off-cpu" : event);
    json_object_set_boolean_member(root, "user_only", ranking->user_only);
    json_object_set_int_member(root, "samples", ranking->samples);
    json_object_set_int_member(root, "lost", ranking->lost);
    set_states(root, ranking, ranking->weight, ranking->preempted);
    json_object_set_string_member(root, "stacks", stack_kinds[ranking->sampling.stacks]);
    if (has_stacks(ranking))
        add_cuts(root, ranking);
    JsonArray *notes = pmon_cli_json_add_array(root, "notes");
    for (guint i = 0; i < ranking->notes->len; i++)
        json_array_add_string_element(notes, ranking->notes->pdata[i]);

    for (PmonGrouping each = PMON_BY_PROGRAM; each <= PMON_BY_MODULE; each++)
        add_groups(root, ranking, each, each == by || each == PMON_BY_PROCESS);
    add_symbols(root, ranking, ranking->functions);
    if (has_stacks(ranking))
        add_call_graph(root, ranking);
    return pmon_cli_json_text(root);
}
