#include "cli/specs.h"

#include <fnmatch.h>
#include <glib/gi18n-lib.h>

#include "feed/questions.h"
#include "model/error.h"
#include "model/printable.h"
#include "model/text.h"

static gboolean is_tracepoint_pattern(const char *spec)
{
    return strchr(spec, ':') && strpbrk(spec, PMON_WILDCARDS) && !strpbrk(spec, "/{@");
}

/* Modifiers go on to each match. Without any match the pattern stays, to be told why. */
static void add_matches(GStrvBuilder *specs, const GPtrArray *entries, const char *spec)
{
    const char *modifiers = strchrnul(strchr(spec, ':') + 1, ':');
    g_autofree char *pattern = g_strstrip(g_strndup(spec, modifiers - spec));
    gboolean has_match = FALSE;
    for (guint i = 0; i < entries->len; i++) {
        const PmonEntry *entry = entries->pdata[i];
        if (!g_str_equal(entry->pmu, "tracepoint") || fnmatch(pattern, entry->spec, FNM_CASEFOLD))
            continue;
        g_autofree char *match = g_strconcat(entry->spec, modifiers, NULL);
        g_strv_builder_add(specs, match);
        has_match = TRUE;
    }
    if (!has_match)
        g_strv_builder_add(specs, spec);
}

static GStrv expand_patterns(PmonCli *cli, PmonTarget watched, char *const *given)
{
    g_autoptr(GStrvBuilder) specs = g_strv_builder_new();
    g_autoptr(GPtrArray) entries = NULL;
    for (; *given; given++) {
        if (!is_tracepoint_pattern(*given)) {
            g_strv_builder_add(specs, *given);
            continue;
        }
        if (!entries) {
            g_autoptr(PmonOffer) offer = pmon_computer_new_offer(cli->computer, &watched);
            entries = pmon_offer_list(offer, FALSE);
        }
        add_matches(specs, entries, *given);
    }
    return g_strv_builder_end(specs);
}

static GStrv first_run(PmonCli *cli, PmonTarget watched)
{
    PmonVerdict hardware;
    g_autoptr(PmonOffer) offer = pmon_computer_new_offer(cli->computer, &watched);
    GStrv specs = pmon_offer_first_run(offer, &hardware);
    if (hardware.status != PMON_STATUS_OK) {
        g_autofree char *explanation = pmon_cli_explain(hardware);
        pmon_say(_("Hardware events are left out. %s"), explanation);
    }
    return specs;
}

GStrv pmon_cli_specs(PmonCli *cli, PmonTarget watched, const PmonCliSpecs *wanted, GError **error)
{
    if (!wanted->given)
        return first_run(cli, watched);
    g_autoptr(PmonHost) here = pmon_host_new(cli->context ? cli->sysroot : NULL, NULL);
    gboolean has_group = FALSE;
    g_auto(GStrv) listed =
        pmon_computer_split_specs(cli->computer, here, wanted->given, &has_group);
    g_auto(GStrv) specs = expand_patterns(cli, watched, listed);
    int limit = wanted->limit ? (int)wanted->limit : PMON_MAX_COLUMNS;
    if (g_strv_length(specs) > (guint)limit) {
        pmon_fail_usage(error, _("Give at most %d events."), limit);
        return NULL;
    }
    if (has_group && wanted->share)
        pmon_say(_("While counters are shared, a group's events may take turns. Those of one "
                   "formula stay together if they fit."));
    return g_steal_pointer(&specs);
}
