#include "session/titles.h"

#include <glib/gi18n-lib.h>

static const PmonDataset *shown_dataset(const PmonSession *session)
{
    return pmon_channel_dataset(pmon_session_shown(session));
}

char *pmon_session_title(const PmonSession *session)
{
    GString *title = g_string_new(pmon_session_name(session));
    PmonFlow flow = pmon_dataset_flow(shown_dataset(session));
    for (guint rank = 0; pmon_session_channel(session, rank); rank++) {
        const PmonChannel *channel = pmon_session_channel(session, rank);
        if (!pmon_channel_is_recording(channel))
            continue;
        g_string_append_printf(title, " – %s", _("Recording"));
        /* Neither the name nor the subtitle is then of what is recorded. */
        if (rank && channel != pmon_session_shown(session))
            g_string_append_printf(title, " (%s)", pmon_channel_description(channel));
    }
    if (flow == PMON_FLOW_ENDED || flow == PMON_FLOW_PAUSED)
        g_string_append_printf(title, " – %s", flow == PMON_FLOW_ENDED ? _("Ended") : _("Paused"));
    return g_string_free(title, FALSE);
}

char *pmon_describe_cpus(const PmonCpus *cpus)
{
    g_autofree char *list = pmon_cpus_format(cpus);
    return g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "logical CPU %s", "logical CPUs %s", cpus->len), list);
}

/* NULL if it is not known. */
static char *first_day(const PmonSchema *schema, const PmonHistory *history)
{
    if (!schema->has_wall_time || pmon_history_is_empty(history))
        return NULL;
    PmonRowTime time = pmon_history_row_time(history, pmon_history_first_row(history));
    g_autoptr(GDateTime) day = g_date_time_new_from_unix_local(time.wall_us / G_USEC_PER_SEC);
    return day ? g_date_time_format(day, "%F") : NULL;
}

char *pmon_session_subtitle(const PmonSession *session)
{
    const char *description = pmon_channel_description(pmon_session_shown(session));
    const PmonSchema *schema = pmon_dataset_schema(shown_dataset(session));
    if (description || !schema)
        return g_strdup(description ? description : "");
    const PmonHistory *history = pmon_dataset_history(shown_dataset(session));
    gulong n_rows = pmon_history_end_row(history);
    GString *text = g_string_new(NULL);
    g_string_printf(text, g_dngettext(GETTEXT_PACKAGE, "%lu row", "%lu rows", n_rows), n_rows);
    g_autofree char *day = first_day(schema, history);
    g_autofree char *cpus =
        schema->cpus && schema->cpus->len ? pmon_describe_cpus(schema->cpus) : NULL;
    const char *parts[] = {day, schema->host, schema->command, schema->cgroup, cpus};
    for (guint i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i])
            g_string_append_printf(text, " · %s", parts[i]);
    }
    return g_string_free(text, FALSE);
}

char *pmon_format_interval(guint interval_ms)
{
    return interval_ms % 1000 ? g_strdup_printf(_("%u ms"), interval_ms)
                              : g_strdup_printf(_("%u s"), interval_ms / 1000);
}

char *pmon_session_pace(const PmonSession *session)
{
    guint interval_ms = pmon_dataset_interval_ms(shown_dataset(session));
    g_autofree char *interval = pmon_format_interval(interval_ms);
    /* Translators: how often a row comes, as in "every 100 ms". */
    return interval_ms ? g_strdup_printf(_("every %s"), interval) : NULL;
}
