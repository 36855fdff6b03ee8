#include "api/set.h"

#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "config.h"
#include "model/error.h"
#include "model/printable.h"

static _Thread_local char last_error[512];

__attribute__((constructor)) static void start_library(void)
{
    bindtextdomain(GETTEXT_PACKAGE, PMON_LOCALEDIR);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
}

const char *pmon_version(void)
{
    return PMON_VERSION;
}

const char *pmon_last_error(void)
{
    return last_error;
}

gboolean pmon_api_fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = pmon_printable_vprintf(format, args);
    va_end(args);
    g_strlcpy(last_error, message, sizeof last_error);
    /* The cut may have split a character. */
    const char *end;
    g_utf8_validate(last_error, -1, &end);
    last_error[end - last_error] = '\0';
    return FALSE;
}

gboolean pmon_api_refuse(const char *objection)
{
    return objection && !pmon_api_fail("%s", objection);
}

const char *pmon_api_check_set(const pmon_set *set)
{
    if (!set)
        return _("The set is NULL. Check what pmon_open() returned.");
    if (set->forks != pmon_api_forks)
        return _("The set belongs to the parent process. Open a new one after fork().");
    return NULL;
}

const char *pmon_api_check_event(const pmon_set *set, int event)
{
    const char *objection = pmon_api_check_set(set);
    if (!objection && (event < 0 || (guint)event >= set->opened->n_columns))
        return _("The set has no event with this number.");
    return objection;
}

static gboolean check_request(const char *const *specs, pmon_target target, int index,
                              unsigned flags)
{
    guint count = 0;
    while (specs && count <= PMON_MAX_COLUMNS && specs[count])
        count++;
    if (!count || count > PMON_MAX_COLUMNS)
        return pmon_api_fail(_("Give 1 to %d specs, and end the list with NULL."),
                             PMON_MAX_COLUMNS);
    if ((guint)target > PMON_MACHINE)
        return pmon_api_fail(_("%d is not a target."), (int)target);
    if (index && target != PMON_CORE && target != PMON_PACKAGE)
        return pmon_api_fail(_("Only a core or a package takes an index. Give 0."));
    if (flags & ~PMON_SHARE)
        return pmon_api_fail(_("This version of the library does not know the flags 0x%x."),
                             flags & ~PMON_SHARE);
    return TRUE;
}

static PmonCpus *cpus_of(const PmonMachine *machine, pmon_target target, int index, GError **error)
{
    if (target == PMON_CORE) {
        const PmonCore *core = pmon_core_among(machine->cores, index, error);
        return core ? g_array_ref(core->cpus) : NULL;
    }
    g_autoptr(PmonCpus) cpus = pmon_cpus_new();
    for (guint i = 0; i < machine->online->len; i++) {
        int cpu = pmon_cpus_at(machine->online, i);
        if (target != PMON_PACKAGE || pmon_machine_core_of(machine, cpu)->package == index)
            pmon_cpus_add(cpus, cpu);
    }
    if (cpus->len)
        return g_steal_pointer(&cpus);
    pmon_fail_usage(error, _("There is no package %d."), index);
    return NULL;
}

static gboolean check_specs(const pmon_set *set, GError **error)
{
    for (guint i = 0; i < set->opened->n_columns; i++) {
        const PmonColumn *column = &set->opened->columns[i];
        if (column->verdict.status != PMON_STATUS_INVALID)
            continue;
        /* A metric may be unknown because the user's file of them has a mistake. */
        g_autofree char *problem = pmon_catalog_take_problem(set->context->catalog);
        g_autofree char *spec =
            g_utf8_substring(column->spec, 0, MIN(80, g_utf8_strlen(column->spec, -1)));
        return pmon_fail_usage(error, "%s: %s%s%s", spec, pmon_reason_text(column->verdict.reason),
                               problem ? " " : "", problem ? problem : "");
    }
    return TRUE;
}

static gboolean start(pmon_set *set, const char *const *specs, pmon_target target, int index,
                      unsigned flags, GError **error)
{
    set->context = pmon_context_new(&(PmonContextOptions){.is_guest = TRUE}, error);
    g_autoptr(PmonCpus) cpus =
        set->context ? cpus_of(set->context->machine, target, index, error) : NULL;
    if (!cpus)
        return FALSE;
    PmonRequest request = {
        .specs = specs,
        .target = {.kind = PMON_TARGET_CPUS, .cpus = cpus},
        .share = (flags & PMON_SHARE) != 0,
    };
    if (target == PMON_THIS_THREAD)
        request.target = (PmonTarget){.kind = PMON_TARGET_THREAD};
    else if (target == PMON_THIS_PROCESS)
        request.target = (PmonTarget){.kind = PMON_TARGET_PROCESS, .pid = getpid()};
    set->meter = pmon_meter_new(set->context->catalog, &request);
    set->opened = pmon_schema_ref(pmon_meter_schema(set->meter));
    return check_specs(set, error);
}

void pmon_api_own(pmon_set *set, gpointer object, GDestroyNotify destroy)
{
    g_hash_table_insert(set->owned, object, destroy);
}

static void destroy_owned(gpointer object, gpointer destroy, gpointer unused)
{
    ((GDestroyNotify)destroy)(object);
}

void pmon_api_release(pmon_set *set, gpointer object)
{
    gpointer destroy;
    if (g_hash_table_steal_extended(set->owned, object, NULL, &destroy))
        destroy_owned(object, destroy, NULL);
}

static void free_set(pmon_set *set)
{
    g_hash_table_foreach(set->owned, destroy_owned, NULL);
    g_hash_table_unref(set->owned);
    g_clear_pointer(&set->opened, pmon_schema_unref);
    g_clear_pointer(&set->meter, pmon_meter_free);
    g_clear_pointer(&set->context, pmon_context_free);
    g_free(set);
}

pmon_set *pmon_open(const char *const *specs, pmon_target target, int index, unsigned flags)
{
    PMON_API_CALL;
    if (!check_request(specs, target, index, flags))
        return NULL;
    pmon_api_lock();
    pmon_set *set = g_new(pmon_set, 1);
    *set = (pmon_set){
        .owned = g_hash_table_new(NULL, NULL),
        .forks = pmon_api_forks,
    };
    GError *error = NULL;
    if (!start(set, specs, target, index, flags, &error)) {
        pmon_api_refuse(error->message);
        g_error_free(error);
        g_clear_pointer(&set, free_set);
    }
    pmon_api_unlock();
    return set;
}

void pmon_close(pmon_set *set)
{
    PMON_API_CALL;
    if (!set)
        return;
    pmon_api_lock();
    free_set(set);
    pmon_api_unlock();
}

int pmon_event_count(const pmon_set *set)
{
    PMON_API_CALL;
    return pmon_api_refuse(pmon_api_check_set(set)) ? -1 : (int)set->opened->n_columns;
}

const char *pmon_event_name(const pmon_set *set, int event)
{
    PMON_API_CALL;
    return pmon_api_refuse(pmon_api_check_event(set, event)) ? NULL
                                                             : set->opened->columns[event].name;
}

/* Takes the lock only for a published counter, whose kind and unit may have come since. */
static const PmonColumn *latest_column(const pmon_set *set, int event)
{
    if (!set->opened->columns[event].unit_may_come)
        return &set->opened->columns[event];
    pmon_api_lock();
    const PmonSchema *schema = pmon_meter_schema(set->meter);
    pmon_api_unlock();
    return &schema->columns[event];
}

const char *pmon_event_unit(const pmon_set *set, int event)
{
    PMON_API_CALL;
    if (pmon_api_refuse(pmon_api_check_event(set, event)))
        return NULL;
    pmon_api_lock();
    const PmonColumn *column = &pmon_meter_schema(set->meter)->columns[event];
    g_autofree char *total = pmon_column_total_unit(column);
    /* A published counter's unit can change, and the caller may still hold the old one. */
    const char *unit = g_intern_string(pmon_column_shows_total(column) ? total : column->unit);
    pmon_api_unlock();
    return unit;
}

unsigned pmon_event_flags(const pmon_set *set, int event)
{
    PMON_API_CALL;
    if (pmon_api_refuse(pmon_api_check_event(set, event)))
        return 0;
    const PmonColumn *column = latest_column(set, event);
    return (pmon_column_shows_total(column) ? PMON_EVENT_TOTAL : 0) |
           (column->user_only ? PMON_EVENT_USER_ONLY : 0) |
           (column->not_own ? PMON_EVENT_NOT_OWN : 0) |
           (column->core_types ? PMON_EVENT_SOME_CORES : 0) |
           (column->may_lack_threads ? PMON_EVENT_SOME_THREADS : 0);
}
