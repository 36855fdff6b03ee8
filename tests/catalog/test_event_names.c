/* The raw codes of the built-in metrics, against their names in Intel's lists: event_names.ini. */
#include "bench.h"
#include "vendor_data.h"

static GKeyFile *expected;

static JsonObject *find_event(JsonArray *events, const char *name)
{
    for (guint i = 0; i < json_array_get_length(events); i++) {
        JsonObject *event = json_array_get_object_element(events, i);
        if (g_str_equal(listed_text(event, "EventName"), name))
            return event;
    }
    return NULL;
}

static void add_raw_codes(GArray *configs, const PmonMeasure *measure)
{
    for (guint i = 0; i < measure->events->len; i++) {
        const PmonEvent *event = measure->events->pdata[i];
        const PmonCode *code = event->codes->len ? pmon_event_code(event, 0) : NULL;
        gboolean is_new = code && code->pmu_class == PMON_PMU_CORE &&
                          code->type != PERF_TYPE_HARDWARE && !code->needs_slots;
        for (guint k = 0; is_new && k < configs->len; k++)
            is_new = g_array_index(configs, guint64, k) != code->config[0];
        if (is_new)
            g_array_append_val(configs, code->config[0]);
    }
}

/* The general counters that can count @event, as bits. */
static guint64 counters_of(JsonObject *event, gboolean has_smt)
{
    const char *alone = listed_text(event, "CounterHTOff");
    g_auto(GStrv) numbers =
        g_strsplit(has_smt || !*alone ? listed_text(event, "Counter") : alone, ",", -1);
    guint64 counters = 0;
    for (char **number = numbers; *number; number++)
        counters |= G_GUINT64_CONSTANT(1) << g_ascii_strtoull(*number, NULL, 10);
    return counters;
}

static gboolean each_gets_a_counter(const guint64 *allowed, guint count, guint64 taken)
{
    for (guint64 bit = 1; count && bit; bit <<= 1) {
        if (*allowed & bit & ~taken && each_gets_a_counter(allowed + 1, count - 1, taken | bit))
            return TRUE;
    }
    return !count;
}

static guint check_metric(const Bench *bench, JsonArray *events, const char *section,
                          const char *metric)
{
    g_autoptr(GArray) configs = g_array_new(FALSE, FALSE, sizeof(guint64));
    g_autoptr(PmonMeasure) measure = resolve(bench, metric);
    add_raw_codes(configs, measure);
    guint counted = configs->len;
    g_autoptr(PmonMeasure) sample =
        measure->sample_spec ? resolve(bench, measure->sample_spec) : NULL;
    if (sample)
        add_raw_codes(configs, sample);

    g_autofree char *line = inherited_value(expected, section, metric);
    g_auto(GStrv) names = g_strsplit(line ? line : "", " ", -1);
    if (g_strv_length(names) != configs->len) {
        mismatch("%s has %u codes for %u names", metric, configs->len, g_strv_length(names));
        return 0;
    }
    g_autofree guint64 *allowed = g_new0(guint64, configs->len + 1);
    for (guint i = 0; names[i]; i++) {
        JsonObject *event = find_event(events, names[i]);
        guint64 config = g_array_index(configs, guint64, i);
        if (event && listed_config(event) == config && !listed_config1(event))
            allowed[i] = counters_of(event, pmon_machine_has_smt(bench->machine, bench->type));
        else
            mismatch("%s: %" G_GINT64_MODIFIER "x is not %s", metric, config, names[i]);
    }
    if (!each_gets_a_counter(allowed, counted, 0))
        mismatch("%s does not fit the counters", metric);
    return configs->len;
}

static void check_listed(JsonArray *events, const char *node, const PmonMeasure *measure)
{
    g_assert_cmpstr(pmon_reason_text(measure->verdict.reason), ==, NULL);
    for (guint i = 0; i < measure->events->len; i++) {
        const PmonCode *code = pmon_event_code(measure->events->pdata[i], 0);
        const char *name = code->type == PERF_TYPE_HARDWARE || code->needs_slots ? "" : NULL;
        for (guint k = 0; !name && k < json_array_get_length(events); k++) {
            JsonObject *event = json_array_get_object_element(events, k);
            if (listed_config(event) == code->config[0] && listed_config1(event) == code->config[1])
                name = listed_text(event, "EventName");
        }
        if (!name)
            mismatch("%s: %" G_GINT64_MODIFIER "x is not listed", node, code->config[0]);
        else if (*name)
            g_test_message("%s: %s", node, name);
    }
}

static void check_lower_levels(const Bench *bench, JsonArray *events)
{
    g_autoptr(PmonTree) tree = pmon_catalog_tree(bench->catalog, bench->type, FALSE);
    for (int i = 0; i < pmon_tree_size(tree); i++) {
        const char *node = pmon_tree_node(tree, i)->spec;
        g_autoptr(PmonMeasure) measure = resolve(bench, node);
        g_autoptr(PmonMeasure) sample = resolve(bench, measure->sample_spec);
        if (pmon_tree_node(tree, i)->level == 1)
            continue;
        check_listed(events, node, measure);
        check_listed(events, node, sample);
    }
}

static void test_core(gconstpointer section)
{
    g_autofree char *file =
        g_strdup_printf("%.*s_core.json", (int)strcspn(section, " "), (const char *)section);
    g_autofree char *path = shared_file("intel-perfmon", file);
    if (!path)
        return;
    g_autoptr(JsonArray) events = listed_events(path);
    g_autofree char *machine = inherited_value(expected, section, "on");
    g_autofree char *id = inherited_value(expected, section, "id");
    g_autofree char *core = inherited_value(expected, section, "core");
    g_autoptr(Bench) bench = bench_new(machine, id);
    int index = core ? g_ascii_strtoll(core, NULL, 10) : 0;
    bench->type = pmon_core_among(bench->machine->cores, index, NULL)->type;
    g_autoptr(GPtrArray) entries = pmon_catalog_list(bench->catalog, bench->type, TRUE);
    guint checked = 0;
    for (guint i = 0; i < entries->len; i++) {
        const PmonEntry *entry = entries->pdata[i];
        if (g_str_equal(entry->pmu, "metric"))
            checked += check_metric(bench, events, section, entry->spec);
    }
    g_assert_cmpuint(checked, >, 0);
    check_lower_levels(bench, events);
}

int main(int argc, char **argv)
{
    bench_init_tests(&argc, &argv);
    g_autoptr(GKeyFile) file = expected = load_expectations("event_names.ini");
    g_auto(GStrv) sections = g_key_file_get_groups(file, NULL);
    for (char **section = sections; *section; section++) {
        g_autofree char *name = g_strconcat("/event-names/", *section, NULL);
        g_test_add_data_func(g_strdelimit(name, " ", '-'), *section, test_core);
    }
    return g_test_run();
}
