#include "catalog/resolver.h"

#include <glib/gi18n-lib.h>

#include "catalog/intel_shelf.h"
#include "catalog/metric_files.h"
#include "catalog/suggest.h"
#include "model/text.h"

/* The first kind that knows a spec wins. */
static const PmonSpecKind *const kinds[] = {
    &pmon_kind_metric,     &pmon_kind_kernel, &pmon_kind_libpfm,
    &pmon_kind_sysfs,      &pmon_kind_intel,  &pmon_kind_libpfm_dotted,
    &pmon_kind_tracepoint, &pmon_kind_os,     &pmon_kind_published,
};

PmonCatalog *pmon_catalog_new(const PmonMachine *machine, const char *config_dir)
{
    PmonCatalog *catalog = g_new0(PmonCatalog, 1);
    catalog->machine = machine;
    catalog->config_dir = config_dir
                              ? g_strdup(config_dir)
                              : g_build_filename(g_get_user_config_dir(), "perfmonitor", NULL);
    catalog->metrics = pmon_metric_files_load(catalog);
    catalog->shelf = pmon_intel_shelf_new(catalog);
    return catalog;
}

void pmon_catalog_free(PmonCatalog *catalog)
{
    pmon_metric_files_free(catalog->metrics);
    pmon_intel_shelf_free(catalog->shelf);
    g_queue_clear_full(&catalog->problems, g_free);
    g_free(catalog->config_dir);
    g_free(catalog);
}

const PmonMachine *pmon_catalog_machine(const PmonCatalog *catalog)
{
    return catalog->machine;
}

const char *pmon_catalog_config_dir(const PmonCatalog *catalog)
{
    return catalog->config_dir;
}

void pmon_catalog_add_problem(PmonCatalog *catalog, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *problem = g_strdup_vprintf(format, args);
    va_end(args);
    g_queue_push_tail(&catalog->problems, g_utf8_make_valid(problem, -1));
}

char *pmon_catalog_take_problem(PmonCatalog *catalog)
{
    return g_queue_pop_head(&catalog->problems);
}

GPtrArray *pmon_catalog_list(PmonCatalog *catalog, const PmonCoreType *type, gboolean featured_only)
{
    PmonResolver resolver = {catalog, catalog->machine, type, .is_quiet = TRUE};
    GPtrArray *entries = pmon_entries_new();
    for (guint i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (kinds[i]->list && (kinds[i]->has_featured || !featured_only))
            kinds[i]->list(&resolver, entries);
    }
    for (guint i = entries->len; featured_only && i-- > 0;) {
        if (!((PmonEntry *)entries->pdata[i])->is_featured)
            g_ptr_array_remove_index(entries, i);
    }
    return entries;
}

gboolean pmon_resolver_blame(const PmonResolver *resolver, PmonMeasure *measure, const char *spec,
                             const char *where, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *cause = g_strdup_vprintf(format, args);
    va_end(args);
    long position = resolver->offset + g_utf8_pointer_to_offset(spec, where) + 1;
    return pmon_measure_refuse(measure,
                               pmon_verdict_invalid(_("At character %ld: %s"), position, cause));
}

gboolean pmon_is_mode_letters(const char *text)
{
    return *text && strlen(text) <= 2 && !text[strspn(text, "ukUK")];
}

void pmon_measure_set_modes(PmonMeasure *measure, const char *letters)
{
    for (guint i = 0; i < measure->events->len; i++) {
        const PmonEvent *event = measure->events->pdata[i];
        if (!event->codes->len || pmon_event_code(event, 0)->pmu_class == PMON_PMU_OTHER) {
            pmon_measure_refuse(
                measure,
                pmon_verdict_invalid(_("%s cannot tell user mode from kernel mode."), event->name));
            return;
        }
        if (pmon_event_code(event, 0)->kernel_only && !strpbrk(letters, "kK"))
            pmon_measure_refuse(measure, pmon_verdict(PMON_REASON_KERNEL_MODE_ONLY, event->name));
        pmon_event_code(event, 0)->exclude_user = !strpbrk(letters, "uU");
        pmon_event_code(event, 0)->exclude_kernel = !strpbrk(letters, "kK");
    }
}

static void refuse_unknown(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    if (resolver->in_built_in) {
        pmon_measure_refuse(measure, pmon_verdict(PMON_REASON_NO_SUCH_EVENT, spec));
        return;
    }
    g_autoptr(GPtrArray) entries =
        resolver->is_quiet ? pmon_entries_new()
                           : pmon_catalog_list(resolver->catalog, resolver->type, FALSE);
    g_autofree char *hint = pmon_suggest_entries(entries, spec);
    pmon_measure_refuse(measure, pmon_verdict_invalid(_("Unknown event “%s”.%s"), spec, hint));
}

static void resolve_event(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    g_autofree char *name = g_strdup(spec);
    g_autoptr(GString) modes = g_string_new(NULL);
    for (char *colon; (colon = strrchr(name, ':')) && pmon_is_mode_letters(colon + 1);
         *colon = '\0')
        g_string_append(modes, colon + 1);
    guint kind = 0;
    while (kind < G_N_ELEMENTS(kinds) && !kinds[kind]->resolve(resolver, name, measure))
        kind++;
    if (kind == G_N_ELEMENTS(kinds))
        refuse_unknown(resolver, name, measure);
    if (!modes->len)
        return;
    pmon_measure_set_modes(measure, modes->str);
    if (modes->len == 1 && !g_str_equal(measure->column.title, spec)) {
        g_autofree char *title = g_strdup_printf(
            g_ascii_tolower(*modes->str) == 'u' ? _("%s, user mode") : _("%s, kernel mode"),
            measure->column.title);
        pmon_measure_describe(measure, title, NULL, NULL);
    }
}

static void resolve_formula(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    const char *equals = strchr(spec, '=');
    if (!equals || equals == spec || equals > strchr(spec, '{')) {
        pmon_resolver_blame(
            resolver, measure, spec, spec,
            _("a formula starts with a label, as in mpki=1000*{cache-misses}/{instructions}."));
        return;
    }
    g_free(measure->column.name);
    measure->column.name = g_strstrip(g_strndup(spec, equals - spec));
    measure->column.formula = g_strstrip(g_strdup(equals + 1));
    pmon_measure_describe(measure, measure->column.name, NULL, NULL);
    PmonResolver inner = *resolver;
    inner.offset += g_utf8_pointer_to_offset(spec, equals + 1);
    pmon_resolve_expression(&inner, equals + 1, measure);
}

static gboolean check_text(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    if (!*spec)
        return !pmon_resolver_blame(resolver, measure, spec, spec, _("an event name is missing."));
    if (strlen(spec) > PMON_MAX_SPEC_LENGTH)
        return !pmon_measure_refuse(
            measure,
            pmon_verdict_invalid(_("A spec may be at most %d bytes long."), PMON_MAX_SPEC_LENGTH));
    for (const char *at = spec; *at; at++) {
        if (g_ascii_iscntrl(*at))
            return !pmon_resolver_blame(
                resolver, measure, spec, at,
                _("a tab, line break or other control character is not allowed."));
    }
    return TRUE;
}

PmonMeasure *pmon_resolve(const PmonResolver *resolver, const char *text)
{
    g_autofree char *spec = g_strstrip(g_utf8_make_valid(text, -1));
    PmonMeasure *measure = pmon_measure_new(spec);
    if (!check_text(resolver, spec, measure))
        return measure;
    if (strchr(spec, '{'))
        resolve_formula(resolver, spec, measure);
    else
        resolve_event(resolver, spec, measure);
    for (guint i = 0; i < measure->events->len; i++)
        measure->column.scope =
            MAX(measure->column.scope, ((PmonEvent *)measure->events->pdata[i])->scope);
    return measure;
}

PmonMeasure *pmon_catalog_resolve(PmonCatalog *catalog, const PmonCoreType *type, const char *spec)
{
    return pmon_resolve(&(PmonResolver){catalog, catalog->machine, type}, spec);
}

PmonMeasure *pmon_catalog_resolve_kernel_event(PmonCatalog *catalog, const PmonCoreType *type,
                                               const char *name)
{
    return pmon_resolve(&(PmonResolver){catalog, catalog->machine, type, .in_built_in = TRUE},
                        name);
}
