#include <glib/gi18n-lib.h>

#include "cli/cli.h"
#include "cli/elsewhere.h"
#include "cli/output.h"
#include "model/error.h"
#include "model/printable.h"
#include "recording/json_values.h"

/* One line of the answer: a counter or an OS file, and everywhere that it would be opened. */
typedef struct {
    const PmonEvent *event;
    const PmonCode *code; /* NULL for an event that is not perf's */
    PmonCpus *cpus;
} Counter;

static void counter_clear(gpointer counter)
{
    g_array_unref(((Counter *)counter)->cpus);
}

static gboolean is_same(const Counter *counter, const PmonEvent *event, const PmonCode *code)
{
    const PmonCode *own = counter->code;
    if (!code || !own)
        return code == own && g_str_equal(counter->event->name, event->name);
    return own->pmu == code->pmu && own->type == code->type &&
           !memcmp(own->config, code->config, sizeof own->config) &&
           own->exclude_user == code->exclude_user && own->exclude_kernel == code->exclude_kernel;
}

static void add_counter(GArray *counters, const PmonMachine *machine, const PmonCoreType *type,
                        const PmonEvent *event, const PmonCode *code)
{
    guint index = 0;
    while (index < counters->len && !is_same(&g_array_index(counters, Counter, index), event, code))
        index++;
    if (index == counters->len)
        g_array_append_vals(counters, &(Counter){event, code, pmon_cpus_new()}, 1);
    gboolean is_uncore = code && code->domains;
    const PmonCpus *cpus = is_uncore ? code->domains : type->cpus;
    g_autoptr(GHashTable) domains = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < cpus->len; i++) {
        int cpu = pmon_cpus_at(cpus, i);
        const PmonCore *core = pmon_machine_core_of(machine, cpu);
        int domain = is_uncore || !core || event->scope == PMON_SCOPE_THREAD ? cpu
                     : event->scope == PMON_SCOPE_CORE                       ? (int)core->index
                                                                             : core->package;
        if (core && g_hash_table_add(domains, GINT_TO_POINTER(domain)))
            pmon_cpus_add(g_array_index(counters, Counter, index).cpus, cpu);
    }
}

static void add_measure(GArray *counters, const PmonMachine *machine, const PmonCoreType *type,
                        const PmonMeasure *measure)
{
    for (guint i = 0; i < measure->events->len; i++) {
        const PmonEvent *event = measure->events->pdata[i];
        if (!event->codes->len)
            add_counter(counters, machine, type, event, NULL);
        for (guint box = 0; box < event->codes->len; box++)
            add_counter(counters, machine, type, event, pmon_event_code(event, box));
    }
}

static const char *const config_keys[] = {"config", "config1", "config2"};

static JsonObject *counter_to_json(const Counter *counter)
{
    JsonObject *object = json_object_new();
    json_object_set_string_member(object, "event", counter->event->name);
    json_object_set_string_member(object, "pmu", counter->code->pmu);
    json_object_set_int_member(object, "type", counter->code->type);
    for (guint i = 0; i < G_N_ELEMENTS(config_keys); i++) {
        g_autofree char *hex =
            g_strdup_printf("0x%" G_GINT64_MODIFIER "x", counter->code->config[i]);
        json_object_set_string_member(object, config_keys[i], hex);
    }
    json_object_set_boolean_member(object, "exclude_user", counter->code->exclude_user);
    json_object_set_boolean_member(object, "exclude_kernel", counter->code->exclude_kernel);
    json_object_set_boolean_member(object, "needs_slots", counter->code->needs_slots);
    json_object_set_double_member(object, "scale", counter->event->scale);
    json_object_set_array_member(object, "cpus", pmon_json_from_cpus(counter->cpus));
    return object;
}

static GString *to_json(const PmonColumn *column, const GArray *counters)
{
    JsonArray *array = json_array_new();
    for (guint i = 0; i < counters->len; i++) {
        if (g_array_index(counters, Counter, i).code)
            json_array_add_object_element(array,
                                          counter_to_json(&g_array_index(counters, Counter, i)));
    }
    JsonObject *root = json_object_new();
    json_object_set_string_member(root, "spec", column->spec);
    json_object_set_string_member(root, "title", column->title);
    json_object_set_string_member(root, "unit", column->unit);
    json_object_set_string_member(root, "scope", pmon_scope_name(column->scope));
    json_object_set_string_member(root, "formula", column->formula);
    json_object_set_array_member(root, "counters", array);
    return pmon_cli_json_text(root);
}

static void append_counter(GString *text, const Counter *counter)
{
    const PmonCode *code = counter->code;
    g_string_append_printf(text, "  %s:", counter->event->name);
    if (!code) {
        g_string_append_printf(text, " %s\n",
                               counter->event->os ? counter->event->os->file
                                                  : _("published by an application"));
        return;
    }
    g_string_append_printf(text, " pmu=%s type=%u", code->pmu, code->type);
    for (guint i = 0; i < G_N_ELEMENTS(config_keys); i++) {
        if (i == 0 || code->config[i])
            g_string_append_printf(text, " %s=0x%" G_GINT64_MODIFIER "x", config_keys[i],
                                   code->config[i]);
    }
    g_autofree char *cpus = pmon_cpus_format(counter->cpus);
    g_string_append_printf(text, "%s%s%s cpus=%s\n", code->exclude_user ? " exclude_user" : "",
                           code->exclude_kernel ? " exclude_kernel" : "",
                           code->needs_slots ? " leader=slots" : "", cpus);
}

static GString *to_text(const PmonColumn *column, const GArray *counters)
{
    g_autofree char *heading = pmon_column_heading(column);
    GString *text = g_string_new(heading);
    if (!g_str_equal(column->title, column->name))
        g_string_append_printf(text, ": %s", column->title);
    if (pmon_column_scope_note(column))
        g_string_append_printf(text, " (%s)", pmon_column_scope_note(column));
    if (column->formula)
        g_string_append_printf(text, "\n  = %s", column->formula);
    g_string_append_c(text, '\n');
    for (guint i = 0; i < counters->len; i++)
        append_counter(text, &g_array_index(counters, Counter, i));
    return text;
}

int pmon_command_encode(char **argv, GError **error)
{
    PmonSyntax syntax = {"SPEC", N_("Show what the kernel would be asked for. Nothing is opened."),
                         .min_words = 1, .max_words = 1, .has_json = TRUE};
    g_autoptr(PmonCli) cli = pmon_cli_new(&syntax, argv, error);
    if (!cli)
        return PMON_EXIT_FAILURE;
    if (cli->far_words)
        return pmon_cli_run_elsewhere(cli, NULL, PMON_RESULT_TEXT, error);
    g_autoptr(GPtrArray) measures =
        g_ptr_array_new_with_free_func((GDestroyNotify)pmon_measure_free);
    const PmonMeasure *best = NULL;
    for (guint i = 0; i < cli->context->machine->types->len; i++) {
        PmonMeasure *measure = pmon_catalog_resolve(
            cli->context->catalog, cli->context->machine->types->pdata[i], cli->words[0]);
        g_ptr_array_add(measures, measure);
        if (!best || measure->verdict.status < best->verdict.status)
            best = measure;
    }
    if (!best || (best->verdict.status != PMON_STATUS_OK && !best->is_foreign)) {
        if (best)
            (best->verdict.status == PMON_STATUS_INVALID ? pmon_fail_usage : pmon_fail)(
                error, "%.80s: %s", best->column.spec, pmon_reason_text(best->verdict.reason));
        return PMON_EXIT_FAILURE;
    }
    g_autoptr(GArray) counters = g_array_new(FALSE, FALSE, sizeof(Counter));
    g_array_set_clear_func(counters, counter_clear);
    for (guint i = 0; i < measures->len; i++) {
        const PmonMeasure *measure = measures->pdata[i];
        if (measure->verdict.status == PMON_STATUS_OK || (best->is_foreign && measure->is_foreign))
            add_measure(counters, cli->context->machine, cli->context->machine->types->pdata[i],
                        measure);
        if (measure->verdict.status != PMON_STATUS_OK &&
            measure->verdict.status != PMON_STATUS_INVALID)
            pmon_say("%s: %s", measure->column.name, pmon_reason_text(measure->verdict.reason));
    }
    return pmon_cli_print((cli->json ? to_json : to_text)(&best->column, counters), error);
}
