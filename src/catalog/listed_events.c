/* Specs from the vendors' lists: EVENT.MASK, with the modifiers :c=N, :i, :e and :t for core
 * events. */
#include <glib/gi18n-lib.h>

#include "catalog/kinds.h"
#include "catalog/models.h"
#include "catalog/pmu_format.h"
#include "model/text.h"

static const struct {
    PmonChoice choice;
    const char *format;
} modifiers[] = {
    {{"c", N_("Count cycles with at least this many events"), TRUE}, "config:24-31"},
    {{"i", N_("Invert that condition")}, "config:23"},
    {{"e", N_("Count only when the condition begins")}, "config:18"},
    {{"t", N_("Count for every thread of the core")}, "config:21"},
};

static gboolean has_pmu(const PmonMachine *machine, const char *name)
{
    g_autoptr(GPtrArray) boxes = pmon_pmu_boxes(machine, name);
    return boxes->len > 0;
}

/* The clients' uncore clock moved from PMU to PMU. Sandy and Ivy Bridge list it under ARB. */
static const char *clock_pmu(const PmonMachine *machine, const PmonListedEvent *event)
{
    static const char *const pmus[] = {"uncore_clock", "uncore_cncu", "uncore_cbox_0"};
    gboolean is_arbiter =
        pmon_text_equal(event->box, "ARB") || pmon_text_equal(event->box, "iMPH-U");
    gboolean is_clock = pmon_text_equal(event->box, "NCU") ||
                        (is_arbiter && event->config == PMON_INTEL_UNCORE_FIXED);
    for (guint i = 0; is_clock && i < G_N_ELEMENTS(pmus); i++) {
        if (has_pmu(machine, pmus[i]))
            return pmus[i];
    }
    return NULL;
}

static char *pmu_of_box(const PmonMachine *machine, const PmonListedEvent *event)
{
    static const char *const renamed[][2] = {
        {"CBO", "cbox"},    {"HAC_CBO", "hac_cbox"}, {"SBO", "sbox"},
        {"QPI LL", "qpi"},  {"UPI LL", "upi"},       {"iMPH-U", "arb"},
        {"MDF", "mdf_sbo"}, {"iMC_DCLK", "imc"},     {"MCHBM", "hbm"},
    };
    const char *clock = clock_pmu(machine, event);
    if (clock)
        return g_strdup(clock);
    g_autofree char *lower = g_ascii_strdown(event->box, -1);
    g_autofree char *own = g_strconcat("uncore_", lower, NULL);
    /* Some processors keep Intel's name: MDF is mdf before Xeon 6. */
    for (guint i = 0; i < G_N_ELEMENTS(renamed); i++) {
        if (pmon_text_equal(event->box, renamed[i][0]) && !has_pmu(machine, own))
            return g_strconcat("uncore_", renamed[i][1], NULL);
    }
    return g_steal_pointer(&own);
}

static void place_filter(const PmonResolver *resolver, const PmonPmu *box, const char *filter,
                         guint64 config[3], PmonMeasure *measure)
{
    g_auto(GStrv) terms = g_strsplit(filter ? filter : "", ",", -1);
    for (char **term = terms; *term; term++) {
        g_auto(GStrv) parts = g_strsplit(*term, "=", 2);
        guint64 value;
        if (!parts[0] || !parts[1] || !pmon_text_number(g_strstrip(parts[1]), &value))
            pmon_measure_refuse(measure, pmon_verdict(PMON_REASON_BAD_LIST_FIELD, "Filter"));
        else if (pmon_pmu_place(resolver->machine->host, box, g_strstrip(parts[0]), value,
                                config) != PMON_TERM_PLACED)
            pmon_measure_refuse(measure,
                                pmon_verdict(PMON_REASON_NO_ROOM_FOR_TERM, box->name, parts[0]));
    }
}

static void add_uncore(const PmonResolver *resolver, const PmonListedEvent *event,
                       PmonMeasure *measure)
{
    g_autofree char *name = pmu_of_box(resolver->machine, event);
    g_autoptr(GPtrArray) boxes = pmon_pmu_boxes(resolver->machine, name);
    if (!boxes->len) {
        pmon_measure_refuse(measure, pmon_pmu_missing(resolver->machine, name));
        return;
    }
    guint64 config[3] = {event->config, event->config1};
    const char *terms[] = {"umask", "ch_mask", "fc_mask"};
    guint64 values[] = {event->wide_umask, event->port_mask, event->fc_mask};
    for (guint i = 0; i < G_N_ELEMENTS(terms); i++) {
        if (values[i] && pmon_pmu_place(resolver->machine->host, boxes->pdata[0], terms[i],
                                        values[i], config) != PMON_TERM_PLACED)
            pmon_measure_refuse(measure,
                                pmon_verdict(PMON_REASON_NO_ROOM_FOR_TERM, name, terms[i]));
    }
    place_filter(resolver, boxes->pdata[0], event->filter, config, measure);
    pmon_resolver_add_boxes(resolver, measure, boxes, config);
}

/* For the one code that @measure has. AMD's fields lie where Intel's do. */
static void add_modifiers(const PmonResolver *resolver, const char *spec, const char *rest,
                          PmonMeasure *measure)
{
    PmonCode *code = pmon_event_code(measure->events->pdata[0], 0);
    guint64 config[3] = {code->config[0]}, config1 = code->config[1];
    g_autoptr(GString) modes = g_string_new(NULL);
    for (const char *at = rest; *at; at += 1 + strcspn(at + 1, ":")) {
        g_autofree char *word = g_strndup(at + 1, strcspn(at + 1, ":"));
        char *number = strchr(word, '=');
        if (number)
            *number++ = '\0';
        guint64 value = 1;
        guint i = 0;
        while (i < G_N_ELEMENTS(modifiers) && !pmon_text_equal(word, modifiers[i].choice.name))
            i++;
        if (!number && pmon_is_mode_letters(word))
            g_string_append(modes, word);
        else if (i == G_N_ELEMENTS(modifiers) || (number && !pmon_text_number(number, &value)) ||
                 pmon_format_place(modifiers[i].format, value, config) != PMON_TERM_PLACED)
            pmon_resolver_blame(resolver, measure, spec, at + 1,
                                _("the modifiers are c=0 to c=255, i, e, t, u and k."));
    }
    g_ptr_array_set_size(measure->events, 0);
    g_array_set_size(measure->steps, 0);
    pmon_resolver_add_core_code(resolver, measure, config[0], config1);
    if (modes->len)
        pmon_measure_set_modes(measure, modes->str);
}

static gboolean goes_by_sysfs(const PmonResolver *resolver, const PmonLoadedList *loaded)
{
    return loaded->list->kernel_folder && !pmon_model_is_intel(resolver->type);
}

static PmonVerdict refusal_of(const PmonResolver *resolver, const PmonLoadedList *loaded,
                              const PmonListedEvent *event)
{
    if (!goes_by_sysfs(resolver, loaded))
        return event->refusal;
    return event->spec ? PMON_VERDICT_OK : pmon_verdict(PMON_REASON_BAD_LIST_FIELD, "EventCode");
}

static void add_by_sysfs(const PmonResolver *resolver, const PmonListedEvent *event,
                         PmonMeasure *measure)
{
    pmon_kind_sysfs.resolve(resolver, event->spec, measure);
    /* The mistake is not the user's. */
    if (measure->verdict.status == PMON_STATUS_INVALID)
        measure->verdict = pmon_verdict(PMON_REASON_NO_SUCH_EVENT, event->spec);
}

/* A list for this core is preferred. */
static const PmonListedEvent *find(const PmonResolver *resolver, const char *lower,
                                   const PmonLoadedList **from)
{
    const GArray *lists = pmon_vendor_lists_all(resolver->vendor_lists);
    const PmonListedEvent *found = NULL;
    for (guint i = 0; i < lists->len; i++) {
        const PmonLoadedList *loaded = &g_array_index(lists, PmonLoadedList, i);
        const PmonListedEvent *event =
            pmon_vendor_list_event(loaded->list, pmon_core_pmu_name(resolver->type), lower);
        gboolean fits =
            event && pmon_loaded_list_fits(loaded, resolver->type).status == PMON_STATUS_OK;
        if (event && (fits || !found)) {
            found = event;
            *from = loaded;
        }
        if (fits)
            break;
    }
    return found;
}

static gboolean resolve(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    if (resolver->in_built_in || pmon_text_starts(spec, "os.") || pmon_text_starts(spec, "app."))
        return FALSE;
    /* Names may hold colons of their own, so the longest one wins. */
    g_autofree char *lower = g_ascii_strdown(spec, -1);
    const PmonLoadedList *loaded = NULL;
    const PmonListedEvent *event;
    while (!(event = find(resolver, lower, &loaded))) {
        char *colon = strrchr(lower, ':');
        if (!colon)
            return FALSE;
        *colon = '\0';
    }
    const char *rest = spec + strlen(lower);
    PmonVerdict refusal = refusal_of(resolver, loaded, event);
    if (refusal.reason)
        pmon_measure_refuse(measure, refusal);
    else if (*rest && event->box)
        pmon_resolver_blame(resolver, measure, spec, rest,
                            _("an uncore event takes no modifiers."));
    else if (goes_by_sysfs(resolver, loaded))
        add_by_sysfs(resolver, event, measure);
    else if (event->box)
        add_uncore(resolver, event, measure);
    else
        pmon_resolver_add_core_code(resolver, measure, event->config, event->config1);
    if (*rest && measure->events->len && g_str_has_prefix(resolver->type->id, "arm-"))
        pmon_resolver_blame(resolver, measure, spec, rest, _("the modifiers are u and k."));
    else if (*rest && measure->events->len)
        add_modifiers(resolver, spec, rest, measure);
    g_autofree char *title = loaded->list->is_experimental
                                 ? g_strdup_printf(_("%s (experimental)"), measure->column.title)
                                 : NULL;
    pmon_measure_describe(measure, title, "1/s", event->description);
    PmonVerdict fit = pmon_loaded_list_fits(loaded, resolver->type);
    if (fit.status != PMON_STATUS_OK && measure->verdict.status == PMON_STATUS_UNSUPPORTED)
        measure->verdict = fit;
    else if (fit.status != PMON_STATUS_OK)
        pmon_measure_refuse_foreign(measure, fit);
    return TRUE;
}

static void list_one(const PmonResolver *resolver, const PmonLoadedList *loaded, GPtrArray *entries)
{
    PmonVerdict fit = pmon_loaded_list_fits(loaded, resolver->type);
    g_autoptr(GHashTable) probes = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) choices = NULL;
    for (guint i = 0; i < G_N_ELEMENTS(modifiers); i++)
        pmon_choices_add(&choices,
                         (PmonChoice){modifiers[i].choice.name, _(modifiers[i].choice.description),
                                      modifiers[i].choice.takes_number});
    const char *family = loaded->list->kernel_folder ? _("The kernel's lists") : _("Intel's lists");
    for (guint i = 0; i < loaded->list->events->len; i++) {
        const PmonListedEvent *event = &g_array_index(loaded->list->events, PmonListedEvent, i);
        const char *core_pmu = pmon_core_pmu_name(resolver->type);
        if (event->core_pmu && pmon_vendor_list_event(loaded->list, core_pmu, event->name) != event)
            continue;
        PmonVerdict refusal = refusal_of(resolver, loaded, event);
        g_autofree char *pmu = !event->box ? g_strdup(core_pmu)
                               : goes_by_sysfs(resolver, loaded) && event->spec
                                   ? g_strndup(event->spec, strcspn(event->spec, "/"))
                                   : pmu_of_box(resolver->machine, event);
        PmonEntry *entry =
            pmon_entries_add(entries, g_strdup(event->name), family, pmu, event->description);
        entry->scope = event->box ? PMON_SCOPE_PACKAGE : PMON_SCOPE_THREAD;
        entry->is_experimental = loaded->list->is_experimental;
        entry->has_modes = !event->box;
        entry->modifiers = event->box || g_str_has_prefix(resolver->type->id, "arm-")
                               ? NULL
                               : g_array_ref(choices);
        entry->verdict = refusal.reason ? refusal : fit;
        if (!refusal.reason && !g_hash_table_contains(probes, entry->pmu))
            g_hash_table_insert(probes, (gpointer)entry->pmu,
                                (gpointer)g_intern_string(event->name));
        entry->probe = g_hash_table_lookup(probes, entry->pmu);
    }
}

static void list(const PmonResolver *resolver, GPtrArray *entries)
{
    const GArray *lists = pmon_vendor_lists_all(resolver->vendor_lists);
    for (guint i = 0; i < lists->len; i++)
        list_one(resolver, &g_array_index(lists, PmonLoadedList, i), entries);
}

const PmonSpecKind pmon_kind_listed = {resolve, list};
