#include <glib/gi18n-lib.h>

#include "catalog/pmu_format.h"
#include "cli/cli.h"
#include "cli/elsewhere.h"
#include "cli/output.h"
#include "host/perf.h"
#include "model/printable.h"
#include "monitor/probe.h"
#include "recording/json_values.h"

typedef struct {
    PmonVerdict cpus, programs, hardware;
    GArray *free_counters; /* of int, for each online CPU; -1 where unknown */
    int paranoid, watchdog;
} Findings;

static Findings examine(PmonCli *cli)
{
    const PmonMachine *machine = cli->context->machine;
    g_autoptr(PmonProber) on_cpu =
        pmon_prober_new(cli->context->catalog, &(PmonTarget){PMON_TARGET_CPUS, machine->online});
    g_autoptr(PmonProber) on_program =
        pmon_prober_new(cli->context->catalog, &(PmonTarget){PMON_TARGET_THREAD});
    Findings findings = {
        pmon_prober_spec(on_cpu, "page-faults"), pmon_prober_spec(on_program, "page-faults"),
        pmon_prober_spec(on_cpu, "cycles"),      g_array_new(FALSE, FALSE, sizeof(int)),
        pmon_perf_paranoid(cli->context->host),  pmon_perf_watchdog(cli->context->host),
    };
    if (machine->is_foreign)
        findings.hardware = pmon_verdict(PMON_REASON_DESCRIBED_MACHINE);
    for (guint i = 0; i < machine->online->len; i++) {
        PmonVerdict refusal;
        int count = findings.hardware.status == PMON_STATUS_OK
                        ? pmon_probe_free_counters(cli->context->catalog,
                                                   pmon_cpus_at(machine->online, i), &refusal)
                        : -1;
        g_array_append_val(findings.free_counters, count);
    }
    return findings;
}

static void set_known(JsonObject *object, const char *key, int value, int unknown)
{
    if (value == unknown)
        json_object_set_null_member(object, key);
    else
        json_object_set_int_member(object, key, value);
}

static void set_verdict(JsonObject *parent, const char *key, PmonVerdict verdict)
{
    JsonObject *object = json_object_new();
    pmon_cli_json_verdict(object, verdict);
    json_object_set_object_member(parent, key, object);
}

static GString *to_json(const PmonMachine *machine, const Findings *findings)
{
    JsonArray *cores = json_array_new(), *pmus = json_array_new(), *counters = json_array_new();
    for (guint i = 0; i < machine->cores->len; i++) {
        const PmonCore *core = machine->cores->pdata[i];
        JsonObject *object = json_object_new();
        json_object_set_int_member(object, "index", core->index);
        json_object_set_array_member(object, "cpus", pmon_json_from_cpus(core->cpus));
        json_object_set_int_member(object, "package", core->package);
        json_object_set_string_member(object, "model", core->type->id);
        json_object_set_string_member(object, "pmu",
                                      core->type->pmu ? core->type->pmu->name : NULL);
        json_array_add_object_element(cores, object);
    }
    for (guint i = 0; i < machine->pmus->len; i++)
        json_array_add_string_element(pmus, ((PmonPmu *)machine->pmus->pdata[i])->name);
    for (guint i = 0; i < machine->online->len; i++) {
        JsonObject *object = json_object_new();
        json_object_set_int_member(object, "cpu", pmon_cpus_at(machine->online, i));
        set_known(object, "free", g_array_index(findings->free_counters, int, i), -1);
        json_array_add_object_element(counters, object);
    }
    JsonObject *root = json_object_new();
    json_object_set_string_member(root, "processor", machine->name);
    json_object_set_array_member(root, "cores", cores);
    json_object_set_array_member(root, "pmus", pmus);
    set_known(root, "perf_event_paranoid", findings->paranoid, PMON_UNKNOWN_SETTING);
    set_known(root, "nmi_watchdog", findings->watchdog, PMON_UNKNOWN_SETTING);
    set_verdict(root, "whole_cpus", findings->cpus);
    set_verdict(root, "own_programs", findings->programs);
    set_verdict(root, "hardware", findings->hardware);
    json_object_set_array_member(root, "counters", counters);
    return pmon_cli_json_text(root);
}

/* Takes @value. */
static void append_fact(GString *text, const char *label, char *value)
{
    pmon_make_printable(&value);
    pmon_cli_append_padded(text, label, -20);
    g_string_append_printf(text, " %s\n", value);
    g_free(value);
}

static char *describe(PmonVerdict verdict)
{
    return verdict.status == PMON_STATUS_OK ? g_strdup(_("can be counted"))
                                            : pmon_cli_explain(verdict);
}

static char *describe_pmus(const PmonMachine *machine)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < machine->pmus->len; i++) {
        const PmonPmu *pmu = machine->pmus->pdata[i];
        g_autofree char *family = pmu->is_core ? g_strdup(pmu->name) : pmon_pmu_family(pmu->name);
        if (!g_hash_table_add(seen, g_strdup(family)))
            continue;
        g_autoptr(GPtrArray) boxes = pmon_pmu_boxes(machine, family);
        g_string_append_printf(text, "%s%s", text->len ? ", " : "", family);
        if (boxes->len > 1)
            g_string_append_printf(text, " (%u)", boxes->len);
    }
    return g_string_free(text, FALSE);
}

static void append_free_counters(GString *text, const PmonMachine *machine, const GArray *counts)
{
    int most = -1;
    for (guint i = 0; i < counts->len; i++)
        most = MAX(most, g_array_index(counts, int, i));
    for (int count = most; count >= 0; count--) {
        g_autoptr(PmonCpus) cpus = pmon_cpus_new();
        for (guint i = 0; i < counts->len; i++) {
            if (g_array_index(counts, int, i) == count)
                pmon_cpus_add(cpus, pmon_cpus_at(machine->online, i));
        }
        g_autofree char *list = pmon_cpus_format(cpus);
        if (cpus->len)
            append_fact(text, count == most ? _("Free counters") : "",
                        g_strdup_printf(_("%d general on logical CPUs %s"), count, list));
    }
    if (most < 0)
        append_fact(text, _("Free counters"), g_strdup(_("unknown without hardware events")));
}

static GString *to_text(const PmonMachine *machine, const Findings *findings)
{
    GString *text = g_string_new(NULL);
    append_fact(
        text, _("Processor"),
        g_strdup_printf("%s (%s)", machine->name, ((PmonCoreType *)machine->types->pdata[0])->id));
    append_fact(text, _("PMUs"), describe_pmus(machine));
    append_fact(text, "perf_event_paranoid",
                findings->paranoid == PMON_UNKNOWN_SETTING
                    ? g_strdup(_("unknown"))
                    : g_strdup_printf("%d", findings->paranoid));
    append_fact(text, _("Whole CPUs"), describe(findings->cpus));
    append_fact(text, _("Own programs"), describe(findings->programs));
    append_fact(text, _("Hardware events"), describe(findings->hardware));
    append_free_counters(text, machine, findings->free_counters);
    append_fact(text, _("NMI watchdog"),
                g_strdup(findings->watchdog == PMON_UNKNOWN_SETTING ? _("not in this kernel")
                         : findings->watchdog ? _("on; it holds a counter on each CPU")
                                              : _("off")));
    for (guint i = 0; i < machine->cores->len; i++) {
        const PmonCore *core = machine->cores->pdata[i];
        g_autofree char *label = g_strdup_printf(_("Core %u"), core->index);
        g_autofree char *cpus = pmon_cpus_format(core->cpus);
        gboolean hybrid = machine->types->len > 1 && core->type->pmu;
        append_fact(text, label,
                    g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "logical CPU %s; package %d%s%s",
                                                "logical CPUs %s; package %d%s%s", core->cpus->len),
                                    cpus, core->package, hybrid ? "; " : "",
                                    hybrid ? core->type->pmu->name : ""));
    }
    return text;
}

int pmon_command_info(char **argv, GError **error)
{
    PmonSyntax syntax = {"", N_("Describe the processor, and what can be counted on it now."),
                         .has_json = TRUE};
    g_autoptr(PmonCli) cli = pmon_cli_new(&syntax, argv, error);
    if (!cli)
        return PMON_EXIT_FAILURE;
    if (cli->far_words)
        return pmon_cli_run_elsewhere(cli, NULL, PMON_RESULT_TEXT, error);
    Findings findings = examine(cli);
    g_autoptr(GArray) free_counters = findings.free_counters;
    return pmon_cli_print((cli->json ? to_json : to_text)(cli->context->machine, &findings), error);
}
