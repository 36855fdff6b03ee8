#include <glib/gi18n-lib.h>

#include "cli/cli.h"
#include "cli/elsewhere.h"
#include "cli/output.h"
#include "cli/perf_habits.h"
#include "model/printable.h"
#include "monitor/probe.h"

typedef struct {
    GStrv words;
    gboolean is_detailed, is_bare;
    GHashTable *seen; /* on a hybrid processor, the core types have much in common */
    JsonArray *json, *json_presets;
    GString *presets;
    GString *text;
    const char *family;
} Listing;

/* What “perf list” calls its kind, so that those words find it too. */
static const char *perfs_kind(const PmonEntry *entry)
{
    if (g_str_equal(entry->family, _("Hardware events")))
        return entry->title ? "hw hardware" : "hwcache";
    if (g_str_equal(entry->pmu, "software") || g_str_equal(entry->pmu, "tool"))
        return "sw software";
    return g_str_equal(entry->pmu, "metric")                             ? "metricgroup"
           : g_str_equal(entry->family, _("Events named by the kernel")) ? "pmu"
                                                                         : "";
}

static JsonArray *choices_to_json(const GArray *choices)
{
    JsonArray *array = json_array_new();
    for (guint i = 0; choices && i < choices->len; i++) {
        JsonObject *object = json_object_new();
        json_object_set_string_member(object, "name", g_array_index(choices, PmonChoice, i).name);
        json_object_set_string_member(object, "description",
                                      g_array_index(choices, PmonChoice, i).description);
        json_array_add_object_element(array, object);
    }
    return array;
}

static JsonObject *entry_to_json(const PmonEntry *entry, PmonVerdict verdict)
{
    JsonObject *object = json_object_new();
    json_object_set_string_member(object, "spec", entry->spec);
    json_object_set_string_member(object, "title", entry->title);
    json_object_set_string_member(object, "description", entry->description);
    json_object_set_string_member(object, "family", entry->family);
    json_object_set_string_member(object, "pmu", entry->pmu);
    json_object_set_string_member(object, "scope", pmon_scope_name(entry->scope));
    json_object_set_boolean_member(object, "experimental", entry->is_experimental);
    pmon_cli_json_verdict(object, verdict);
    json_object_set_array_member(object, "unit_masks", choices_to_json(entry->masks));
    json_object_set_array_member(object, "modifiers", choices_to_json(entry->modifiers));
    return object;
}

static void append_choices(const Listing *listing, const GArray *choices)
{
    for (guint i = 0; choices && i < choices->len; i++) {
        const PmonChoice *choice = &g_array_index(choices, PmonChoice, i);
        g_autofree char *name = g_strconcat(choice->name, choice->takes_number ? "=N" : "", NULL);
        if (listing->is_detailed)
            g_string_append_printf(listing->text, "      :%-29s %s\n", name, choice->description);
        else
            g_string_append_printf(listing->text, "%s:%s%s", i ? " " : "      ", name,
                                   i + 1 == choices->len ? "\n" : "");
    }
}

static void append_entry(Listing *listing, const PmonEntry *entry, PmonVerdict verdict)
{
    GString *text = listing->text;
    if (entry->family != listing->family)
        g_string_append_printf(text, "%s%s\n", text->len ? "\n" : "", entry->family);
    listing->family = entry->family;
    g_string_append_printf(text, "  %-34s %-11s %-7s %-10s %s", entry->spec,
                           pmon_status_name(verdict.status), _(pmon_scope_name(entry->scope)),
                           entry->pmu, entry->title ? entry->title : entry->description);
    g_string_append_printf(text, "%s%s\n", entry->is_experimental ? " " : "",
                           entry->is_experimental ? _("(experimental)") : "");
    if (listing->is_detailed && entry->title && *entry->description)
        g_string_append_printf(text, "      %s\n", entry->description);
    if (listing->is_detailed && verdict.reason)
        g_string_append_printf(text, "      %s\n", pmon_reason_text(verdict.reason));
    append_choices(listing, entry->masks);
    if (listing->is_detailed)
        append_choices(listing, entry->modifiers);
}

static JsonObject *preset_to_json(const PmonPreset *preset, const PmonCoreType *type,
                                  const PmonPresetFit *fit, PmonVerdict verdict)
{
    JsonObject *object = json_object_new();
    JsonArray *events = json_array_new();
    for (char **spec = fit->specs; *spec; spec++)
        json_array_add_string_element(events, *spec);
    json_object_set_string_member(object, "name", preset->name);
    json_object_set_string_member(object, "pmu", pmon_core_pmu_name(type));
    json_object_set_array_member(object, "events", events);
    pmon_cli_json_verdict(object, verdict);
    json_object_set_string_member(object, "note", fit->shortage);
    return object;
}

/* As the window would show them on the first core of @type. */
static void list_presets(PmonCli *cli, const PmonCoreType *type, PmonProber *prober,
                         Listing *listing)
{
    PmonTarget core = {
        PMON_TARGET_CPUS,
        pmon_machine_core_of(cli->context->machine, pmon_cpus_at(type->cpus, 0))->cpus};
    g_autoptr(GPtrArray) presets = pmon_presets_load(cli->context->catalog);
    for (guint i = 0; i < presets->len; i++) {
        const PmonPreset *preset = presets->pdata[i];
        g_autofree char *words = g_strjoin(" ", preset->name, "presets", _("Presets"), NULL);
        g_autofree char *haystack = g_utf8_strdown(words, -1);
        if (!pmon_search_matches(listing->words, haystack))
            continue;
        PmonVerdict verdict = pmon_prober_preset(prober, preset);
        gboolean is_offered = verdict.status == PMON_STATUS_OK || verdict.unlockable;
        if (!is_offered && !preset->is_users)
            continue;
        g_auto(PmonPresetFit) fit =
            pmon_probe_preset(cli->context->catalog, &core, preset, PMON_FIT_AS_BYSTANDER);
        json_array_add_object_element(listing->json_presets,
                                      preset_to_json(preset, type, &fit, verdict));
        g_autofree char *specs = g_strjoinv(",", fit.specs);
        pmon_cli_append_padded(g_string_append(listing->presets, "  "), preset->name, -34);
        g_string_append_printf(listing->presets, " %-11s %-7s %-10s %s\n",
                               pmon_status_name(verdict.status), "", pmon_core_pmu_name(type),
                               specs);
        if (listing->is_detailed && fit.shortage)
            g_string_append_printf(listing->presets, "      %s\n", fit.shortage);
    }
}

static void list_type(PmonCli *cli, const PmonCoreType *type, const char *pattern, Listing *listing)
{
    g_autoptr(GPtrArray) qualified =
        pmon_catalog_list_qualified(cli->context->catalog, type, pattern);
    g_autoptr(GPtrArray) entries = qualified
                                       ? g_steal_pointer(&qualified)
                                       : pmon_catalog_list(cli->context->catalog, type, FALSE);
    g_autoptr(PmonCpus) cpus = pmon_cpus_new();
    for (guint i = 0; i < type->cpus->len; i++) {
        if (pmon_cpus_has(cli->context->machine->online, pmon_cpus_at(type->cpus, i)))
            pmon_cpus_add(cpus, pmon_cpus_at(type->cpus, i));
    }
    if (!cpus->len)
        return;
    g_autoptr(PmonProber) prober =
        pmon_prober_new(cli->context->catalog, &(PmonTarget){PMON_TARGET_CPUS, cpus});
    for (guint i = 0; i < entries->len; i++) {
        const PmonEntry *entry = entries->pdata[i];
        g_autofree char *own = pmon_entry_haystack(entry);
        g_autofree char *haystack = g_strjoin(" ", own, perfs_kind(entry), NULL);
        if (!pmon_search_matches(listing->words, haystack) ||
            !g_hash_table_add(listing->seen, g_strconcat(listing->is_bare ? "" : entry->pmu, " ",
                                                         entry->spec, NULL)))
            continue;
        if (listing->is_bare)
            g_string_append_printf(listing->text, "%s\n", entry->spec);
        else if (cli->json)
            json_array_add_object_element(listing->json,
                                          entry_to_json(entry, pmon_prober_entry(prober, entry)));
        else
            append_entry(listing, entry, pmon_prober_entry(prober, entry));
    }
    if (!listing->is_bare)
        list_presets(cli, type, prober, listing);
}

int pmon_command_list(char **argv, GError **error)
{
    gboolean is_bare = FALSE, is_detailed = FALSE, is_usual;
    const GOptionEntry entries[] = {
        {"raw-dump", 0, 0, G_OPTION_ARG_NONE, &is_bare,
         N_("Print only the names, one on each line")},
        {"long-desc", 'v', 0, G_OPTION_ARG_NONE, &is_detailed, N_("Print the details of all")},
        {"desc", 'd', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &is_usual},
        {"no-desc", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &is_bare},
        {NULL},
    };
    PmonSyntax syntax = {
        "[PATTERN]",
        N_("List events, metrics and presets. With a pattern, list those that hold all its "
           "words, in detail."),
        {entries},
        .max_words = 16,
        .has_json = TRUE,
        .perf_habits = pmon_perf_list_habits};
    g_autoptr(PmonCli) cli = pmon_cli_new(&syntax, argv, error);
    if (!cli)
        return PMON_EXIT_FAILURE;
    if (cli->far_words)
        return pmon_cli_run_elsewhere(cli, NULL, PMON_RESULT_TEXT, error);
    g_autofree char *pattern = cli->words ? g_strjoinv(" ", cli->words) : g_strdup("");
    g_auto(GStrv) words = pmon_search_words(pattern);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(JsonArray) json = json_array_new();
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(JsonArray) json_presets = json_array_new();
    g_autoptr(GString) presets = g_string_new(NULL);
    Listing listing = {.words = words,
                       .is_detailed = is_detailed || *pattern,
                       .is_bare = is_bare && !cli->json,
                       .seen = seen,
                       .json = json,
                       .json_presets = json_presets,
                       .presets = presets,
                       .text = text};
    for (guint i = 0; i < cli->context->machine->types->len; i++)
        list_type(cli, cli->context->machine->types->pdata[i], pattern, &listing);
    if (presets->len)
        g_string_append_printf(text, "%s%s\n%s", text->len ? "\n" : "", _("Presets"), presets->str);
    else if (!g_hash_table_size(seen))
        pmon_say(_("Nothing matches “%s”."), pattern);
    if (!cli->json)
        return pmon_cli_print(g_steal_pointer(&text), error);
    JsonObject *root = json_object_new();
    json_object_set_array_member(root, "events", g_steal_pointer(&json));
    json_object_set_array_member(root, "presets", g_steal_pointer(&json_presets));
    return pmon_cli_print(pmon_cli_json_text(root), error);
}
