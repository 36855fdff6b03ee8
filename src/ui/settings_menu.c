#include "ui/settings_menu.h"

#include <glib/gi18n-lib.h>

#include "session/titles.h"
#include "ui/event_menu.h"
#include "ui/menu_items.h"

#define CORES_PER_MENU 16

/* No such action exists, so the item is greyed out. */
#define UNAVAILABLE "win.unavailable"

static GMenu *affinity_menu(const PmonCore *core)
{
    GMenu *menu = g_menu_new();
    g_autofree char *cpus = pmon_cpus_format(core->cpus);
    g_autofree char *all =
        g_strdup_printf(core->cpus->len > 1 ? _("All units (logical CPUs %s)")
                                            : _("This core has one unit (logical CPU %s)"),
                        cpus);
    pmon_menu_add(menu, all, "win.sibling", g_variant_new_int32(PMON_ALL_SIBLINGS));
    for (guint i = 0; core->cpus->len > 1 && i < core->cpus->len; i++) {
        g_autofree char *label =
            g_strdup_printf(_("Unit %u (logical CPU %d)"), i, pmon_cpus_at(core->cpus, i));
        pmon_menu_add(menu, label, "win.sibling", g_variant_new_int32(i));
    }
    return menu;
}

static void add_core(PmonCores *cores, GMenu *menu, const PmonCore *core, double load)
{
    gboolean is_taken = pmon_cores_is_taken(cores, core->index, NULL);
    g_autofree char *cpus = pmon_cpus_format(core->cpus);
    g_autofree char *busy =
        isnan(load) ? g_strdup(_("load unknown")) : g_strdup_printf(_("%.0f %% busy"), load);
    g_autofree char *label = g_strdup_printf(is_taken ? _("CPU %u (logical %s): %s, has a window")
                                                      : _("CPU %u (logical %s): %s"),
                                             core->index, cpus, busy);
    pmon_menu_add(menu, label, is_taken ? UNAVAILABLE : "win.core",
                  is_taken ? NULL : g_variant_new_int32(core->index));
}

static GMenu *core_menu(PmonCores *machine)
{
    const GPtrArray *cores = pmon_cores_all(machine);
    g_autofree double *loads = pmon_cores_read_loads(machine);
    GMenu *menu = g_menu_new();
    pmon_menu_add(menu, _("All Cores"), "win.core", g_variant_new_int32(PMON_MENU_ALL_CORES));
    gboolean is_grouped = cores->len > CORES_PER_MENU * 3 / 2;
    for (guint first = 0; first < cores->len; first += CORES_PER_MENU) {
        GMenu *group = is_grouped ? g_menu_new() : menu;
        guint end = MIN(first + CORES_PER_MENU, cores->len);
        double busiest = NAN;
        for (guint i = first; i < end; i++) {
            add_core(machine, group, cores->pdata[i], loads[i]);
            busiest = fmax(busiest, loads[i]);
        }
        g_autofree char *label =
            isnan(busiest)
                ? g_strdup_printf(_("CPUs %u to %u"), first, end - 1)
                : g_strdup_printf(_("CPUs %u to %u: up to %.0f %% busy"), first, end - 1, busiest);
        if (is_grouped)
            pmon_menu_add_submenu(menu, label, group);
    }
    return menu;
}

static void add_interval(GMenu *menu, guint interval_ms)
{
    g_autofree char *label = pmon_format_interval(interval_ms);
    pmon_menu_add(menu, label, "win.interval", g_variant_new_int32(interval_ms));
}

static GMenu *interval_menu(guint present_ms)
{
    static const guint choices_ms[] = {1, 10, 20, 50, 100, 200, 500, 1000, 5000, 10000, 60000};
    GMenu *menu = g_menu_new();
    for (guint i = 0; i < G_N_ELEMENTS(choices_ms); i++) {
        if (i && present_ms > choices_ms[i - 1] && present_ms < choices_ms[i])
            add_interval(menu, present_ms);
        add_interval(menu, choices_ms[i]);
    }
    return menu;
}

static GMenu *file_menu(gboolean counts)
{
    GMenu *menu = g_menu_new();
    pmon_menu_add(menu, _("New Window"), "win.new-window", NULL);
    if (counts)
        pmon_menu_add(menu, _("Connect…"), "win.connect", NULL);
    pmon_menu_add(menu, _("Open Recording…"), "win.open", NULL);
    pmon_menu_add(menu, _("Save Selection…"), "win.save-selection", NULL);
    pmon_menu_add(menu, _("Save History…"), "win.save-history", NULL);
    pmon_menu_add(menu, _("Export Picture…"), "win.export", NULL);
    return menu;
}

static GMenu *causes_menu(PmonScene *scene)
{
    PmonControls *controls = pmon_scene_controls(scene);
    GMenu *menu = g_menu_new();
    pmon_menu_add(menu, _("What Ran"), "win.sample", NULL);
    if (pmon_scene_has_bottleneck(scene))
        pmon_menu_add(menu, _("Bottleneck"), "win.bottleneck", NULL);
    if (controls)
        pmon_menu_add(menu, _("All CPUs"), "win.all-cpus", NULL);
    if (controls && pmon_controls_has_threads(controls))
        pmon_menu_add(menu, _("Each Thread"), "win.threads", NULL);
    if (pmon_session_can_catch(pmon_scene_session(scene)))
        pmon_menu_add(menu, _("Catch When…"), "win.catch-when", NULL);
    pmon_menu_add(menu, _("Compare With…"), "win.compare", NULL);
    return menu;
}

static GMenu *more_menu(gboolean counts)
{
    GMenu *menu = g_menu_new();
    if (counts) {
        pmon_menu_add(menu, _("Pause"), "win.pause", NULL);
        pmon_menu_add(menu, _("Share Counters"), "win.share", NULL);
    }
    pmon_menu_add(menu, _("Lock Axis"), "win.lock-axis", NULL);
    pmon_menu_add(menu, _("Shortcuts"), "win.shortcuts", NULL);
    pmon_menu_add(menu, _("About"), "win.about", NULL);
    return menu;
}

static void add_what_to_count(GMenu *menu, PmonScene *scene)
{
    PmonControls *controls = pmon_scene_controls(scene);
    const PmonCore *core = pmon_controls_watched(controls)->core;
    /* These two are about the graphs, which the heat map hides. */
    gboolean shows_graphs = pmon_controls_view(controls) == PMON_VIEW_GRAPHS;
    if (core && (shows_graphs || pmon_scene_tree(scene)))
        pmon_menu_add_submenu(menu, _("HT Affinity"), affinity_menu(core));
    pmon_menu_add_submenu(menu, _("Core"), core_menu(pmon_controls_cores(controls)));
    pmon_menu_add_submenu(menu, _("Interval"), interval_menu(pmon_controls_interval(controls)));
    if (shows_graphs)
        pmon_menu_add_submenu(menu, _("Presets"), pmon_presets_menu_new(scene));
    pmon_menu_add(menu, _("Follow a Process or Container…"), "win.choose-process", NULL);
}

GMenuModel *pmon_settings_menu_new(PmonScene *scene, guint column)
{
    PmonControls *controls = pmon_scene_controls(scene);
    GMenu *menu = g_menu_new(), *what = g_menu_new(), *how = g_menu_new(), *rest = g_menu_new();
    if (pmon_scene_schema(scene) && !pmon_scene_tree(scene))
        pmon_menu_add_submenu(what, _("Event"), pmon_event_menu_new(scene, column));
    if (controls || pmon_session_can_record(pmon_scene_session(scene)))
        pmon_menu_add(how, _("Record"), "win.record", NULL);
    if (controls)
        add_what_to_count(what, scene);
    pmon_menu_add_submenu(how, _("Find the Cause"), causes_menu(scene));
    if (controls && pmon_permission_would_help(pmon_controls_permission(controls)))
        pmon_menu_add(how, _("Unlock Counters…"), "win.unlock", NULL);
    pmon_menu_add_submenu(rest, _("File"), file_menu(controls != NULL));
    pmon_menu_add_submenu(rest, _("More"), more_menu(controls != NULL));
    pmon_menu_add_section(menu, what);
    pmon_menu_add_section(menu, how);
    pmon_menu_add_section(menu, rest);
    return G_MENU_MODEL(menu);
}
