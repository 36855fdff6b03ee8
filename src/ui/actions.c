#include "ui/actions.h"

#include "ui/baselines.h"
#include "ui/browser.h"
#include "ui/connect_dialog.h"
#include "ui/dialogs.h"
#include "ui/files.h"
#include "ui/follow_dialog.h"
#include "ui/launch.h"
#include "ui/settings_menu.h"

typedef struct {
    GtkWindow *window;
    PmonScene *scene;
    PmonSession *session;
    PmonControls *controls;
    PmonPlots *plots;
} Actions;

#define ACTION(name)                                                                               \
    static void name##_on(Actions *actions, GVariant *value);                                      \
    static void name(GSimpleAction *action, GVariant *value, gpointer actions)                     \
    {                                                                                              \
        name##_on(actions, value);                                                                 \
    }                                                                                              \
    static void name##_on(Actions *actions, GVariant *value)

static guint current_column(Actions *actions)
{
    PmonPlot *plot = pmon_plots_current(actions->plots);
    return plot ? pmon_plot_column(plot) : 0;
}

ACTION(choose_event)
{
    pmon_controls_set_event(actions->controls, current_column(actions),
                            g_variant_get_string(value, NULL));
}

ACTION(choose_column)
{
    pmon_plots_show_column(actions->plots, g_variant_get_int32(value));
}

ACTION(choose_preset)
{
    g_autofree const char **specs = g_variant_get_strv(value, NULL);
    if (g_variant_n_children(value) == PMON_GRAPHS)
        pmon_controls_set_events(actions->controls, specs);
}

ACTION(choose_built_in_preset)
{
    pmon_controls_set_preset(actions->controls, g_variant_get_string(value, NULL));
}

ACTION(remove_preset)
{
    pmon_controls_remove_preset(actions->controls, g_variant_get_string(value, NULL));
}

ACTION(save_preset)
{
    pmon_ask_preset_name(actions->window, actions->controls);
}

ACTION(choose_sibling)
{
    pmon_controls_set_sibling(actions->controls,
                              MAX(g_variant_get_int32(value), PMON_ALL_SIBLINGS));
}

ACTION(choose_core)
{
    GError *error = NULL;
    if (g_variant_get_int32(value) == PMON_MENU_ALL_CORES)
        pmon_controls_watch_machine(actions->controls);
    else
        pmon_controls_watch_core(actions->controls, g_variant_get_int32(value), &error);
    pmon_session_tell_error(actions->session, error);
}

ACTION(go_live)
{
    pmon_timeline_go_home(pmon_scene_timeline(actions->scene), pmon_scene_dataset(actions->scene));
    pmon_scene_moved(actions->scene);
}

ACTION(choose_interval)
{
    pmon_controls_set_interval(actions->controls, MAX(g_variant_get_int32(value), 0));
    go_live_on(actions, NULL);
}

ACTION(set_recording)
{
    pmon_session_set_recording(actions->session, g_variant_get_boolean(value));
}

ACTION(set_paused)
{
    pmon_controls_set_paused(actions->controls, g_variant_get_boolean(value));
}

ACTION(set_share)
{
    pmon_controls_set_share(actions->controls, g_variant_get_boolean(value));
}

ACTION(show_what_ran)
{
    pmon_scene_show_what_ran(actions->scene, g_variant_get_boolean(value));
}

ACTION(show_cpus)
{
    pmon_controls_show(actions->controls,
                       g_variant_get_boolean(value) ? PMON_VIEW_CPUS : PMON_VIEW_GRAPHS);
}

ACTION(show_threads)
{
    pmon_controls_show(actions->controls,
                       g_variant_get_boolean(value) ? PMON_VIEW_THREADS : PMON_VIEW_GRAPHS);
}

ACTION(show_bottleneck)
{
    pmon_scene_show_bottleneck(actions->scene, g_variant_get_boolean(value));
}

ACTION(set_axis_lock)
{
    pmon_plot_axis(pmon_plots_current(actions->plots))->locked = g_variant_get_boolean(value);
    pmon_scene_moved(actions->scene);
}

ACTION(open_event_menu)
{
    pmon_plots_pop_up(actions->plots, pmon_plots_at(actions->plots, g_variant_get_int32(value)),
                      PMON_MENU_EVENTS);
}

ACTION(open_settings_menu)
{
    pmon_plots_pop_up(actions->plots, pmon_plots_current(actions->plots), PMON_MENU_SETTINGS);
}

ACTION(browse)
{
    pmon_browser_show(actions->window, actions->scene, current_column(actions));
}

ACTION(choose_process)
{
    pmon_follow_dialog_show(actions->window, actions->scene);
}

ACTION(connect_to_host)
{
    pmon_connect_dialog_show(actions->window, actions->scene);
}

ACTION(unlock)
{
    pmon_permission_ask(pmon_controls_permission(actions->controls));
}

ACTION(clear_selection)
{
    pmon_timeline_select(pmon_scene_timeline(actions->scene), 0, 0);
    pmon_scene_moved(actions->scene);
}

ACTION(open_recording)
{
    pmon_open_recording(actions->window, actions->scene);
}

ACTION(choose_baseline)
{
    pmon_choose_baseline(actions->window, actions->scene);
}

ACTION(keep_baseline)
{
    pmon_scene_keep_selection(actions->scene);
}

ACTION(end_comparison)
{
    pmon_scene_set_baseline(actions->scene, NULL);
}

ACTION(save_history)
{
    pmon_save_recording(actions->window, actions->scene, FALSE);
}

/* The selection, or else the history. */
ACTION(save)
{
    pmon_save_recording(actions->window, actions->scene,
                        pmon_scene_selection(actions->scene, NULL, NULL));
}

ACTION(export_picture)
{
    pmon_export_picture(actions->window, actions->scene, actions->plots);
}

ACTION(new_window)
{
    pmon_launch_core(actions->scene, PMON_LOWEST_FREE_CORE);
}

ACTION(show_shortcuts)
{
    pmon_show_shortcuts(actions->window);
}

ACTION(show_about)
{
    pmon_show_about(actions->window);
}

ACTION(close_window)
{
    gtk_window_close(actions->window);
}

static const GActionEntry entries[] = {
    {"column", NULL, "i", "0", choose_column},
    {"record", NULL, NULL, "false", set_recording},
    {"sample", NULL, NULL, "false", show_what_ran},
    {"bottleneck", NULL, NULL, "false", show_bottleneck},
    {"lock-axis", NULL, NULL, "false", set_axis_lock},
    {"event-menu", open_event_menu, "i"},
    {"settings-menu", open_settings_menu},
    {"live", go_live},
    {"clear-selection", clear_selection},
    {"open", open_recording},
    {"compare", choose_baseline},
    {"keep-baseline", keep_baseline},
    {"end-comparison", end_comparison},
    {"save", save},
    {"save-selection", save},
    {"save-history", save_history},
    {"export", export_picture},
    {"new-window", new_window},
    {"connect", connect_to_host},
    {"shortcuts", show_shortcuts},
    {"about", show_about},
    {"close", close_window},
};

static const GActionEntry entries_of_controls[] = {
    {"event", NULL, "s", "''", choose_event},
    {"sibling", NULL, "i", "-1", choose_sibling},
    {"core", NULL, "i", "-1", choose_core},
    {"interval", NULL, "i", "100", choose_interval},
    {"pause", NULL, NULL, "false", set_paused},
    {"share", NULL, NULL, "false", set_share},
    {"all-cpus", NULL, NULL, "false", show_cpus},
    {"threads", NULL, NULL, "false", show_threads},
    {"preset", choose_preset, "as"},
    {"built-in-preset", choose_built_in_preset, "s"},
    {"remove-preset", remove_preset, "s"},
    {"save-preset", save_preset},
    {"browse", browse},
    {"choose-process", choose_process},
    {"unlock", unlock},
};

static const struct {
    const char *action, *keys[3];
} accelerators[] = {
    {"win.record", {"F5"}},
    {"win.pause", {"<Control>p", "Pause"}},
    {"win.sample", {"<Control>r"}},
    {"win.all-cpus", {"<Control>g"}},
    {"win.threads", {"<Control>h"}},
    {"win.bottleneck", {"<Control>b"}},
    {"win.lock-axis", {"<Control>l"}},
    {"win.event-menu(0)", {"<Alt>1"}},
    {"win.event-menu(1)", {"<Alt>2"}},
    {"win.event-menu(2)", {"<Alt>3"}},
    {"win.event-menu(3)", {"<Alt>4"}},
    {"win.settings-menu", {"Menu", "<Shift>F10"}},
    {"win.browse", {"<Control>f"}},
    {"win.open", {"<Control>o"}},
    {"win.compare", {"<Control><Shift>o"}},
    {"win.keep-baseline", {"<Control>m"}},
    {"win.end-comparison", {"<Control><Shift>m"}},
    {"win.save", {"<Control>s"}},
    {"win.export", {"<Control>e"}},
    {"win.new-window", {"<Control>n"}},
    {"win.connect", {"<Control>k"}},
    {"win.shortcuts", {"<Control>question", "F1"}},
    {"win.close", {"<Control>q", "<Control>w"}},
};

static void show_action(Actions *actions, const char *name, gboolean enabled, GVariant *state)
{
    GSimpleAction *action =
        G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(actions->window), name));
    g_simple_action_set_enabled(action, enabled);
    if (state)
        g_simple_action_set_state(action, state);
}

static void refresh_controls(Actions *actions)
{
    PmonControls *controls = actions->controls;
    const PmonWatched *watched = pmon_controls_watched(controls);
    gboolean counts = pmon_dataset_flow(pmon_scene_dataset(actions->scene)) != PMON_FLOW_ENDED;
    const PmonSchema *schema = pmon_scene_schema(actions->scene);
    guint column = MIN(current_column(actions), schema->n_columns - 1);
    int core = watched->core                      ? (int)watched->core->index
               : pmon_watched_is_machine(watched) ? PMON_MENU_ALL_CORES
                                                  : PMON_MENU_NO_CORE;
    gboolean has_events = counts && !pmon_scene_tree(actions->scene);
    show_action(actions, "event", has_events, g_variant_new_string(schema->columns[column].spec));
    show_action(actions, "sibling", watched->core != NULL,
                g_variant_new_int32(pmon_watched_sibling(watched)));
    show_action(actions, "core", TRUE, g_variant_new_int32(core));
    show_action(actions, "interval", has_events,
                g_variant_new_int32(pmon_controls_interval(controls)));
    show_action(actions, "pause", counts, g_variant_new_boolean(pmon_controls_is_paused(controls)));
    show_action(actions, "share", has_events,
                g_variant_new_boolean(pmon_settings_share(watched->settings)));
    show_action(actions, "all-cpus", TRUE,
                g_variant_new_boolean(pmon_controls_view(controls) == PMON_VIEW_CPUS));
    show_action(actions, "threads", pmon_controls_has_threads(controls),
                g_variant_new_boolean(pmon_controls_view(controls) == PMON_VIEW_THREADS));
    show_action(actions, "browse", has_events, NULL);
    show_action(actions, "preset", counts, NULL);
    show_action(actions, "built-in-preset", counts, NULL);
    show_action(actions, "unlock",
                counts && !pmon_permission_is_pending(pmon_controls_permission(controls)), NULL);
}

static void refresh(Actions *actions)
{
    PmonSession *session = actions->session;
    PmonPlot *plot = pmon_plots_current(actions->plots);
    show_action(actions, "column", plot != NULL, g_variant_new_int32(current_column(actions)));
    show_action(actions, "record", pmon_session_can_record(session),
                g_variant_new_boolean(pmon_session_is_recording(session)));
    show_action(actions, "sample", TRUE,
                g_variant_new_boolean(pmon_scene_shows_what_ran(actions->scene)));
    show_action(actions, "bottleneck", pmon_scene_has_bottleneck(actions->scene),
                g_variant_new_boolean(pmon_scene_tree(actions->scene) != NULL));
    show_action(actions, "save", plot != NULL, NULL);
    show_action(actions, "save-history", plot != NULL, NULL);
    show_action(actions, "export", plot != NULL, NULL);
    show_action(actions, "compare", plot != NULL, NULL);
    show_action(actions, "end-comparison", pmon_scene_baseline(actions->scene) != NULL, NULL);
    if (actions->controls)
        refresh_controls(actions);
}

/* By now a plot has also learned of a new event, and so may have unlocked its axis. */
static void on_moved(Actions *actions)
{
    PmonPlot *plot = pmon_plots_current(actions->plots);
    show_action(actions, "save-selection", pmon_scene_selection(actions->scene, NULL, NULL), NULL);
    show_action(actions, "keep-baseline", pmon_scene_selection(actions->scene, NULL, NULL), NULL);
    show_action(actions, "lock-axis", plot && !pmon_scene_tree(actions->scene),
                g_variant_new_boolean(plot && pmon_plot_axis(plot)->locked));
}

void pmon_actions_add(GtkApplicationWindow *window, PmonScene *scene, PmonPlots *plots)
{
    Actions *actions = g_new(Actions, 1);
    *actions = (Actions){
        .window = GTK_WINDOW(window),
        .scene = scene,
        .session = pmon_scene_session(scene),
        .controls = pmon_scene_controls(scene),
        .plots = plots,
    };
    g_object_set_data_full(G_OBJECT(window), "actions", actions, g_free);
    g_action_map_add_action_entries(G_ACTION_MAP(window), entries, G_N_ELEMENTS(entries), actions);
    if (actions->controls)
        g_action_map_add_action_entries(G_ACTION_MAP(window), entries_of_controls,
                                        G_N_ELEMENTS(entries_of_controls), actions);
    for (guint i = 0; i < G_N_ELEMENTS(accelerators); i++)
        gtk_application_set_accels_for_action(gtk_window_get_application(actions->window),
                                              accelerators[i].action, accelerators[i].keys);
    g_signal_connect_swapped(scene, "changed", G_CALLBACK(refresh), actions);
    g_signal_connect_swapped(scene, "moved", G_CALLBACK(on_moved), actions);
    g_signal_connect_swapped(plots, "current-changed", G_CALLBACK(refresh), actions);
    g_signal_connect_swapped(plots, "current-changed", G_CALLBACK(on_moved), actions);
    refresh(actions);
    on_moved(actions);
}
