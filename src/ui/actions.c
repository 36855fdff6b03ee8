/* Everything that menus, buttons and shortcuts can do. */
#include <glib/gi18n-lib.h>

#include "catalog/presets.h"
#include "ui/paint.h"
#include "ui/window.h"

#define ACTION(name) static void name(GSimpleAction *action, GVariant *value, gpointer data)

static PmonSession *session_of(gpointer window)
{
    return PMON_WINDOW(window)->session;
}

ACTION(choose_event)
{
    pmon_window_choose_event(data, g_variant_get_string(value, NULL));
}

ACTION(choose_column)
{
    pmon_session_show_column(session_of(data), PMON_WINDOW(data)->target,
                             g_variant_get_int32(value));
}

ACTION(choose_preset)
{
    g_autofree const char **specs = g_variant_get_strv(value, NULL);
    if (g_variant_n_children(value) == PMON_GRAPHS)
        pmon_session_set_events(session_of(data), specs);
}

ACTION(choose_built_in_preset)
{
    pmon_session_set_preset(session_of(data), g_variant_get_string(value, NULL));
}

ACTION(remove_preset)
{
    GError *error = NULL;
    pmon_presets_save(session_of(data)->catalog, g_variant_get_string(value, NULL), NULL, &error);
    pmon_window_tell_error(data, error);
}

ACTION(choose_unit)
{
    pmon_session_set_unit(session_of(data), MAX(g_variant_get_int32(value), PMON_ALL_SIBLINGS));
}

ACTION(choose_core)
{
    GError *error = NULL;
    pmon_window_suspend_heat(data);
    pmon_session_watch_core(session_of(data), g_variant_get_int32(value), &error);
    pmon_window_resume_heat(data);
    pmon_window_tell_error(data, error);
}

ACTION(choose_interval)
{
    int interval_ms = g_variant_get_int32(value);
    pmon_window_suspend_heat(data);
    pmon_session_set_interval(session_of(data),
                              CLAMP(interval_ms, PMON_MIN_INTERVAL_MS, PMON_MAX_INTERVAL_MS));
    pmon_window_resume_heat(data);
    pmon_window_go_live(data);
}

ACTION(set_recording)
{
    if (!gtk_widget_has_css_class(PMON_WINDOW(data)->notice_bar, "failure"))
        pmon_window_dismiss_notice(data);
    pmon_session_set_recording(session_of(data), g_variant_get_boolean(value));
}

ACTION(set_paused)
{
    pmon_window_suspend_heat(data);
    pmon_session_set_paused(session_of(data), g_variant_get_boolean(value));
    pmon_window_resume_heat(data);
}

ACTION(set_share)
{
    pmon_window_suspend_heat(data);
    pmon_session_set_share(session_of(data), g_variant_get_boolean(value));
    pmon_window_resume_heat(data);
}

ACTION(set_sampling)
{
    PMON_WINDOW(data)->is_unlock_dismissed = FALSE;
    pmon_session_set_sampled(session_of(data), g_variant_get_boolean(value) ? PMON_SAMPLE_CPU_TIME
                                                                            : PMON_SAMPLE_NOTHING);
}

ACTION(set_heat)
{
    pmon_window_show_heat(data, g_variant_get_boolean(value));
}

ACTION(set_axis_lock)
{
    PmonWindow *self = data;
    pmon_strip_lock_axis(pmon_graph_strip(self->graphs[self->target]),
                         g_variant_get_boolean(value));
    pmon_window_refresh_timeline(self);
    pmon_window_refresh_actions(self);
}

ACTION(open_event_menu)
{
    PmonWindow *self = data;
    guint graph = g_variant_get_int32(value);
    if (graph >= self->session->n_graphs || self->shows_heat)
        return;
    gtk_widget_grab_focus(GTK_WIDGET(self->graphs[graph]));
    self->target = graph;
    pmon_window_pop_up_events(self, GTK_WIDGET(self->graphs[graph]), PMON_PLOT_LEFT * 2, 24);
}

static void open_settings_menu(PmonWindow *self)
{
    pmon_window_pop_up_settings(self,
                                self->shows_heat ? GTK_WIDGET(self->heat_view)
                                                 : GTK_WIDGET(self->graphs[self->target]),
                                PMON_PLOT_LEFT * 2, 24);
}

static void unlock(PmonWindow *self)
{
    pmon_session_unlock(self->session);
}

static void dismiss_unlock(PmonWindow *self)
{
    self->is_unlock_dismissed = TRUE;
    pmon_window_refresh_bars(self);
}

static void open_noticed(PmonWindow *self)
{
    if (self->noticed_recording)
        pmon_window_launch_recording(self, self->noticed_recording);
}

static void clear_selection(PmonWindow *self)
{
    self->timeline.anchor_ns = self->timeline.cursor_ns = 0;
    pmon_window_refresh_timeline(self);
}

static void save_history(PmonWindow *self)
{
    pmon_window_save(self, FALSE);
}

static void save_selection(PmonWindow *self)
{
    pmon_window_save(self, TRUE);
}

static void save_whichever(PmonWindow *self)
{
    pmon_window_save(self, pmon_timeline_has_selection(&self->timeline));
}

static void new_window(PmonWindow *self)
{
    pmon_window_launch_core(self, -1);
}

static void close_window(PmonWindow *self)
{
    gtk_window_close(GTK_WINDOW(self));
}

static const GActionEntry valued_actions[] = {
    {"event", NULL, "s", "''", choose_event},
    {"column", NULL, "i", "0", choose_column},
    {"preset", choose_preset, "as"},
    {"built-in-preset", choose_built_in_preset, "s"},
    {"remove-preset", remove_preset, "s"},
    {"unit", NULL, "i", "-1", choose_unit},
    {"core", NULL, "i", "-1", choose_core},
    {"interval", NULL, "i", "100", choose_interval},
    {"record", NULL, NULL, "false", set_recording},
    {"pause", NULL, NULL, "false", set_paused},
    {"share", NULL, NULL, "false", set_share},
    {"sample", NULL, NULL, "false", set_sampling},
    {"all-cpus", NULL, NULL, "false", set_heat},
    {"lock-axis", NULL, NULL, "false", set_axis_lock},
    {"event-menu", open_event_menu, "i"},
};

static const struct {
    const char *name;
    void (*run)(PmonWindow *self);
} plain_actions[] = {
    {"settings-menu", open_settings_menu},
    {"browse", pmon_window_show_browser},
    {"choose-process", pmon_window_show_process_chooser},
    {"save-preset", pmon_window_ask_preset_name},
    {"unlock", unlock},
    {"dismiss-unlock", dismiss_unlock},
    {"dismiss-notice", pmon_window_dismiss_notice},
    {"open-noticed", open_noticed},
    {"live", pmon_window_go_live},
    {"clear-selection", clear_selection},
    {"open", pmon_window_open},
    {"save", save_whichever},
    {"save-history", save_history},
    {"save-selection", save_selection},
    {"export", pmon_window_export},
    {"new-window", new_window},
    {"shortcuts", pmon_window_show_shortcuts},
    {"about", pmon_window_show_about},
    {"close", close_window},
};

static const struct {
    const char *action, *keys[3];
} accelerators[] = {
    {"win.record", {"F5"}},
    {"win.pause", {"<Control>p", "Pause"}},
    {"win.sample", {"<Control>r"}},
    {"win.all-cpus", {"<Control>g"}},
    {"win.lock-axis", {"<Control>l"}},
    {"win.event-menu(0)", {"<Alt>1"}},
    {"win.event-menu(1)", {"<Alt>2"}},
    {"win.event-menu(2)", {"<Alt>3"}},
    {"win.event-menu(3)", {"<Alt>4"}},
    {"win.settings-menu", {"Menu", "<Shift>F10"}},
    {"win.browse", {"<Control>f"}},
    {"win.open", {"<Control>o"}},
    {"win.save", {"<Control>s"}},
    {"win.export", {"<Control>e"}},
    {"win.new-window", {"<Control>n"}},
    {"win.shortcuts", {"<Control>question", "F1"}},
    {"win.close", {"<Control>q", "<Control>w"}},
};

void pmon_window_add_actions(PmonWindow *self)
{
    g_action_map_add_action_entries(G_ACTION_MAP(self), valued_actions,
                                    G_N_ELEMENTS(valued_actions), self);
    for (guint i = 0; i < G_N_ELEMENTS(plain_actions); i++) {
        g_autoptr(GSimpleAction) action = g_simple_action_new(plain_actions[i].name, NULL);
        g_signal_connect_swapped(action, "activate", G_CALLBACK(plain_actions[i].run), self);
        g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));
    }
    for (guint i = 0; i < G_N_ELEMENTS(accelerators); i++)
        gtk_application_set_accels_for_action(gtk_window_get_application(GTK_WINDOW(self)),
                                              accelerators[i].action, accelerators[i].keys);
}

static void show_action(PmonWindow *self, const char *name, gboolean enabled, GVariant *state)
{
    GSimpleAction *action = G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), name));
    g_simple_action_set_enabled(action, enabled);
    if (state)
        g_simple_action_set_state(action, state);
}

void pmon_window_refresh_actions(PmonWindow *self)
{
    const PmonSession *session = self->session;
    gboolean is_live = !session->file, counts = is_live && !session->has_ended;
    const char *spec = pmon_window_target_spec(self);
    show_action(self, "event", counts || self->shows_heat, g_variant_new_string(spec ? spec : ""));
    show_action(self, "column", !is_live,
                g_variant_new_int32(session->graphs[self->target].history_column));
    show_action(self, "unit", session->core != NULL,
                g_variant_new_int32(pmon_session_unit(session)));
    show_action(self, "core", is_live,
                g_variant_new_int32(session->core ? (int)session->core->index : -1));
    show_action(self, "interval", counts, g_variant_new_int32(session->interval_ms));
    show_action(self, "record", counts, g_variant_new_boolean(session->recorder != NULL));
    show_action(self, "pause", counts, g_variant_new_boolean(session->is_paused));
    show_action(self, "share", counts,
                g_variant_new_boolean(pmon_settings_share(session->settings)));
    show_action(self, "sample", counts || session->profiler,
                g_variant_new_boolean(session->sampled != PMON_SAMPLE_NOTHING));
    show_action(self, "all-cpus", is_live, g_variant_new_boolean(self->shows_heat));
    show_action(self, "lock-axis", !self->shows_heat,
                g_variant_new_boolean(
                    pmon_strip_axis(pmon_graph_strip(self->graphs[self->target]))->locked));
    show_action(self, "browse", counts || self->shows_heat, NULL);
    show_action(self, "preset", counts, NULL);
    show_action(self, "built-in-preset", counts, NULL);
    show_action(self, "choose-process", is_live, NULL);
    show_action(self, "unlock", counts && !session->is_unlocking, NULL);
    show_action(self, "export", !self->shows_heat, NULL);
}
