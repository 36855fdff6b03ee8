/* The settings menu, and showing menus. Each is built when it opens, so it is never stale. */
#include <glib/gi18n-lib.h>

#include "ui/window.h"

#define MAX_LABEL_CHARACTERS 56
#define CORES_PER_MENU 16

/* An underscore in a label would be a mnemonic. */
static char *as_label(const char *text)
{
    glong length = g_utf8_strlen(text, -1);
    GString *label = g_string_new_len(
        text, g_utf8_offset_to_pointer(text, MIN(length, MAX_LABEL_CHARACTERS)) - text);
    g_string_replace(label, "_", "__", 0);
    return g_string_free(g_string_append(label, length > MAX_LABEL_CHARACTERS ? "…" : ""), FALSE);
}

void pmon_menu_add(GMenu *menu, const char *text, const char *action, GVariant *target)
{
    g_autofree char *label = as_label(text);
    g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);
    g_menu_item_set_action_and_target_value(item, action, target);
    g_menu_append_item(menu, item);
}

void pmon_menu_add_submenu(GMenu *menu, const char *text, gpointer inner)
{
    g_autofree char *label = as_label(text);
    g_menu_append_submenu(menu, label, inner);
    g_object_unref(inner);
}

void pmon_menu_add_section(GMenu *menu, const char *label, gpointer inner)
{
    g_menu_append_section(menu, label, inner);
    g_object_unref(inner);
}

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
    pmon_menu_add(menu, all, "win.unit", g_variant_new_int32(PMON_ALL_SIBLINGS));
    for (guint unit = 0; core->cpus->len > 1 && unit < core->cpus->len; unit++) {
        g_autofree char *label =
            g_strdup_printf(_("Unit %u (logical CPU %d)"), unit, pmon_cpus_at(core->cpus, unit));
        pmon_menu_add(menu, label, "win.unit", g_variant_new_int32(unit));
    }
    return menu;
}

static void add_core(PmonWindow *self, GMenu *menu, const PmonCore *core, double load)
{
    gboolean is_taken =
        self->session->claims && pmon_claims_is_taken(self->session->claims, core->index, NULL);
    g_autofree char *cpus = pmon_cpus_format(core->cpus);
    g_autofree char *busy =
        isnan(load) ? g_strdup(_("load unknown")) : g_strdup_printf(_("%.0f %% busy"), load);
    g_autofree char *label = g_strdup_printf(is_taken ? _("CPU %u (logical %s): %s, has a window")
                                                      : _("CPU %u (logical %s): %s"),
                                             core->index, cpus, busy);
    pmon_menu_add(menu, label, is_taken ? UNAVAILABLE : "win.core",
                  is_taken ? NULL : g_variant_new_int32(core->index));
}

static GMenu *core_menu(PmonWindow *self)
{
    const GPtrArray *cores = self->session->machine->cores;
    g_autofree double *loads = pmon_core_load_read(self->core_load);
    GMenu *menu = g_menu_new();
    gboolean is_grouped = cores->len > CORES_PER_MENU * 3 / 2;
    for (guint first = 0; first < cores->len; first += CORES_PER_MENU) {
        GMenu *group = is_grouped ? g_menu_new() : menu;
        guint end = MIN(first + CORES_PER_MENU, cores->len);
        double busiest = NAN;
        for (guint i = first; i < end; i++) {
            add_core(self, group, cores->pdata[i], loads[i]);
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
    g_autofree char *label = interval_ms % 1000 ? g_strdup_printf("%u ms", interval_ms)
                                                : g_strdup_printf("%u s", interval_ms / 1000);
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

static GMenu *file_menu(void)
{
    GMenu *menu = g_menu_new();
    pmon_menu_add(menu, _("New Window"), "win.new-window", NULL);
    pmon_menu_add(menu, _("Open Recording…"), "win.open", NULL);
    pmon_menu_add(menu, _("Save Selection…"), "win.save-selection", NULL);
    pmon_menu_add(menu, _("Save History…"), "win.save-history", NULL);
    pmon_menu_add(menu, _("Export Picture…"), "win.export", NULL);
    return menu;
}

static GMenuModel *settings_menu(PmonWindow *self)
{
    PmonSession *session = self->session;
    GMenu *menu = g_menu_new(), *what = g_menu_new(), *how = g_menu_new(), *rest = g_menu_new();
    pmon_menu_add_submenu(what, _("Event"), pmon_window_event_menu(self));
    if (session->core)
        pmon_menu_add_submenu(what, _("HT Affinity"), affinity_menu(session->core));
    if (!session->file) {
        pmon_menu_add_submenu(what, _("Core"), core_menu(self));
        pmon_menu_add_submenu(what, _("Interval"), interval_menu(session->interval_ms));
        pmon_menu_add_submenu(what, _("Presets"), pmon_window_presets_menu(self));
        pmon_menu_add(what, _("Follow a Process…"), "win.choose-process", NULL);
        pmon_menu_add(how, _("Record"), "win.record", NULL);
        pmon_menu_add(how, _("Pause"), "win.pause", NULL);
        pmon_menu_add(how, _("What Ran"), "win.sample", NULL);
        pmon_menu_add(how, _("All CPUs"), "win.all-cpus", NULL);
        pmon_menu_add(how, _("Share Counters"), "win.share", NULL);
    }
    pmon_menu_add(how, _("Lock Axis"), "win.lock-axis", NULL);
    if (pmon_session_can_unlock(session))
        pmon_menu_add(how, _("Unlock Counters…"), "win.unlock", NULL);
    pmon_menu_add_submenu(rest, _("File"), file_menu());
    pmon_menu_add(rest, _("Shortcuts"), "win.shortcuts", NULL);
    pmon_menu_add(rest, _("About"), "win.about", NULL);
    pmon_menu_add_section(menu, NULL, what);
    pmon_menu_add_section(menu, NULL, how);
    pmon_menu_add_section(menu, NULL, rest);
    return G_MENU_MODEL(menu);
}

/* An open menu keeps keys from the window, and F5 must work at any time. */
static void pass_on_record_key(GtkWidget *widget)
{
    if (GTK_IS_POPOVER(widget)) {
        GtkEventController *shortcuts = gtk_shortcut_controller_new();
        gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(shortcuts),
                                             gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_F5, 0),
                                                              gtk_named_action_new("win.record")));
        gtk_event_controller_set_propagation_phase(shortcuts, GTK_PHASE_CAPTURE);
        gtk_widget_add_controller(widget, shortcuts);
    }
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        pass_on_record_key(child);
}

/* Takes @model. */
static GtkWidget *popover_for(PmonWindow *self, GMenuModel *model)
{
    pmon_window_refresh_actions(self);
    GtkWidget *popover = gtk_popover_menu_new_from_model_full(model, GTK_POPOVER_MENU_NESTED);
    g_object_unref(model);
    gtk_popover_set_has_arrow(GTK_POPOVER(popover), FALSE);
    pass_on_record_key(popover);
    return popover;
}

static void on_popover_closed(PmonWindow *self)
{
    gtk_widget_grab_focus(self->shows_heat ? GTK_WIDGET(self->heat_view)
                                           : GTK_WIDGET(self->graphs[self->target]));
}

/* It hangs on the window, so that its clicks and keys do not reach a graph. */
static void pop_up(PmonWindow *self, GMenuModel *model, GtkWidget *widget, double x, double y)
{
    g_clear_pointer(&self->popover, gtk_widget_unparent);
    self->popover = popover_for(self, model);
    gtk_widget_set_parent(self->popover, GTK_WIDGET(self));
    gtk_widget_translate_coordinates(widget, GTK_WIDGET(self), x, y, &x, &y);
    gtk_popover_set_pointing_to(GTK_POPOVER(self->popover), &(GdkRectangle){x, y, 1, 1});
    gtk_widget_set_halign(self->popover, GTK_ALIGN_START);
    g_signal_connect_swapped(self->popover, "closed", G_CALLBACK(on_popover_closed), self);
    self->timeline.hover = -1;
    pmon_window_refresh_timeline(self);
    gtk_popover_popup(GTK_POPOVER(self->popover));
}

void pmon_window_pop_up_events(PmonWindow *self, GtkWidget *widget, double x, double y)
{
    pop_up(self, pmon_window_event_menu(self), widget, x, y);
}

void pmon_window_pop_up_settings(PmonWindow *self, GtkWidget *widget, double x, double y)
{
    pop_up(self, settings_menu(self), widget, x, y);
}

void pmon_window_fill_menu_button(GtkMenuButton *button, gpointer window)
{
    GtkWidget *popover = popover_for(window, settings_menu(window));
    g_signal_connect_swapped(popover, "closed", G_CALLBACK(on_popover_closed), window);
    gtk_menu_button_set_popover(button, popover);
}
