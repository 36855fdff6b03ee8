/* perf's duration_time, user_time and system_time, in nanoseconds. */
#include <glib/gi18n-lib.h>

#include "catalog/kinds.h"
#include "model/request.h"
#include "model/text.h"

static const struct {
    const char *name, *os_counter, *title, *explanation;
} times[] = {
    {"duration_time", NULL, N_("Elapsed time"), N_("The time that passed.")},
    {PMON_USER_TIME, "os.cpu.user-time", N_("Time in user mode"),
     N_("Of CPUs; or in “pmon stat”, of a command and the children that it waited for.")},
    {PMON_SYSTEM_TIME, "os.cpu.system-time", N_("Time in kernel mode"),
     N_("Of CPUs; or in “pmon stat”, of a command and the children that it waited for.")},
};

static gboolean resolve(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    guint i = 0;
    while (i < G_N_ELEMENTS(times) && !pmon_text_equal(spec, times[i].name))
        i++;
    if (i == G_N_ELEMENTS(times))
        return FALSE;
    if (times[i].os_counter)
        pmon_kind_os.resolve(resolver, times[i].os_counter, measure);
    else
        pmon_measure_add_event(measure, PMON_SOURCE_CLOCK)->scope = PMON_SCOPE_SYSTEM;
    PmonEvent *event = measure->events->pdata[0];
    event->scale *= (double)PMON_NS_PER_S;
    event->needs_whole_cpus = times[i].os_counter != NULL;
    pmon_measure_describe(measure, _(times[i].title), "ns/s", _(times[i].explanation));
    return TRUE;
}

static void list(const PmonResolver *resolver, GPtrArray *entries)
{
    for (guint i = 0; i < G_N_ELEMENTS(times); i++)
        pmon_entries_add(entries, g_strdup(times[i].name), _("Times"), "tool",
                         _(times[i].explanation))
            ->title = g_strdup(_(times[i].title));
}

const PmonSpecKind pmon_kind_run_time = {resolve, list};
