#include "session/graph_events.h"

void pmon_graph_events_clear(PmonGraphEvents *events)
{
    for (guint i = 0; i < PMON_GRAPHS; i++)
        g_free(events->one_run[i]);
    g_strfreev(events->automatic);
    g_free(events->preset);
    *events = (PmonGraphEvents){0};
}

GStrv pmon_graph_events_specs(const PmonGraphEvents *events, const PmonSettings *settings)
{
    GStrv specs = g_new0(char *, PMON_GRAPHS + 1);
    for (guint i = 0; i < PMON_GRAPHS; i++) {
        specs[i] =
            events->one_run[i] ? g_strdup(events->one_run[i]) : pmon_settings_event(settings, i);
        if (!specs[i])
            specs[i] = g_strdup(events->automatic ? events->automatic[i] : "");
    }
    return specs;
}

static void save(PmonGraphEvents *events, PmonSettings *settings,
                 const char *const specs[PMON_GRAPHS])
{
    for (guint i = 0; i < PMON_GRAPHS; i++) {
        if (!specs[i])
            continue;
        g_clear_pointer(&events->one_run[i], g_free);
        pmon_settings_set_event(settings, i, *specs[i] ? specs[i] : NULL);
    }
    pmon_settings_save(settings);
}

void pmon_graph_events_choose(PmonGraphEvents *events, PmonSettings *settings,
                              const char *const specs[PMON_GRAPHS])
{
    g_clear_pointer(&events->preset, g_free);
    save(events, settings, specs);
}

static char *fit_preset(PmonGraphEvents *events, PmonSettings *settings, PmonOffer *offer)
{
    g_autoptr(GPtrArray) presets = pmon_offer_presets(offer);
    for (guint i = 0; i < presets->len; i++) {
        const PmonPreset *preset = presets->pdata[i];
        if (preset->is_users || !g_str_equal(preset->name, events->preset))
            continue;
        g_auto(PmonPresetFit) fit =
            pmon_offer_fit_preset(offer, preset, pmon_settings_share(settings));
        save(events, settings, (const char **)fit.specs);
        return g_steal_pointer(&fit.shortage);
    }
    return NULL;
}

char *pmon_graph_events_choose_preset(PmonGraphEvents *events, PmonSettings *settings,
                                      PmonOffer *offer, const char *name)
{
    g_free(events->preset);
    events->preset = g_strdup(name);
    return fit_preset(events, settings, offer);
}

char *pmon_graph_events_reconsider(PmonGraphEvents *events, PmonSettings *settings,
                                   PmonOffer *offer)
{
    g_strfreev(events->automatic);
    events->automatic = pmon_offer_first_run(offer, NULL);
    return events->preset ? fit_preset(events, settings, offer) : NULL;
}
