#include "ui/what_ran_actions.h"

#include "ui/flame_input.h"
#include "ui/keys.h"
#include "ui/launch.h"
#include "ui/what_ran_export.h"

#define ACTION(name)                                                                               \
    static void name##_on(PmonWhatRan *self, const char *action, GVariant *value);                 \
    static void name(GtkWidget *widget, const char *action, GVariant *value)                       \
    {                                                                                              \
        name##_on((PmonWhatRan *)widget, action, value);                                           \
    }                                                                                              \
    static void name##_on(PmonWhatRan *self, const char *action, GVariant *value)

static gboolean shows(PmonWhatRan *self, gpointer page)
{
    return gtk_stack_get_visible_child(self->pages) == page;
}

ACTION(choose_state)
{
    gtk_toggle_button_set_active(
        g_str_equal(action, "ran.waiting") ? self->waiting_button : self->running_button, TRUE);
}

ACTION(sample)
{
    pmon_session_set_sampling(pmon_scene_session(pmon_inquiry_scene(self->inquiry)), TRUE);
}

ACTION(show_all_threads)
{
    pmon_inquiry_set_threads(self->inquiry, NULL, NULL);
}

ACTION(unzoom)
{
    pmon_flame_view_zoom(self->flame, NULL);
}

ACTION(follow)
{
    pmon_launch_process(pmon_inquiry_scene(self->inquiry), g_variant_get_int32(value), TRUE);
}

ACTION(show_details)
{
    const PmonCallNode *node = pmon_flame_view_cursor(self->flame);
    gtk_toggle_button_set_active(self->functions_button, TRUE);
    if (node && node->function && pmon_function_is_code(node->function))
        pmon_function_view_open(self->functions, node->function);
}

ACTION(copy)
{
    if (shows(self, self->flame_page))
        pmon_flame_input_copy(self->flame);
    else
        pmon_table_copy(shows(self, self->threads) ? self->threads
                                                   : pmon_function_view_table(self->functions),
                        g_str_equal(action, "ran.copy"));
}

ACTION(export_picture)
{
    pmon_export_flame(GTK_WIDGET(self), self->inquiry, pmon_flame_view_flame(self->flame));
}

ACTION(export_stacks)
{
    pmon_export_stacks(GTK_WIDGET(self), self->inquiry,
                       g_str_equal(action, "ran.export-pprof") ? PMON_EXPORT_PPROF
                                                               : PMON_EXPORT_FOLDED);
}

ACTION(search)
{
    GtkWidget *own =
        shows(self, self->functions) ? pmon_function_view_search_field(self->functions) : NULL;
    GtkWidget *field = own ? own : self->field;
    gtk_widget_grab_focus(field);
    gtk_editable_select_region(GTK_EDITABLE(field), 0, -1);
}

ACTION(open_menu)
{
    gtk_menu_button_popup(self->menu_button);
}

void pmon_what_ran_actions_install(GtkWidgetClass *widget_class)
{
    static const struct {
        const char *name;
        GtkWidgetActionActivateFunc activate;
    } actions[] = {
        {"ran.running", choose_state},
        {"ran.waiting", choose_state},
        {"ran.sample", sample},
        {"ran.all-threads", show_all_threads},
        {"ran.unzoom", unzoom},
        {"ran.details", show_details},
        {"ran.copy", copy},
        {"ran.copy-all", copy},
        {"ran.export-picture", export_picture},
        {"ran.export-folded", export_stacks},
        {"ran.export-pprof", export_stacks},
        {"ran.search", search},
        {"ran.menu", open_menu},
    };
    for (guint i = 0; i < G_N_ELEMENTS(actions); i++)
        gtk_widget_class_install_action(widget_class, actions[i].name, NULL, actions[i].activate);
    gtk_widget_class_install_action(widget_class, "ran.follow", "i", follow);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "ran.copy",
                                        NULL);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_d, GDK_CONTROL_MASK, "ran.details",
                                        NULL);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_u, GDK_CONTROL_MASK,
                                        "ran.all-threads", NULL);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_slash, 0, "ran.search", NULL);
}

void pmon_what_ran_actions_refresh(PmonWhatRan *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    const PmonRanking *ranking = pmon_inquiry_ranking(self->inquiry);
    gboolean is_empty = shows(self, self->empty_page), is_flame = shows(self, self->flame_page);
    gboolean can_export = !is_empty && ranking->weight > 0;
    gtk_widget_action_set_enabled(widget, "ran.details", is_flame);
    gtk_widget_action_set_enabled(widget, "ran.copy", !is_empty);
    gtk_widget_action_set_enabled(widget, "ran.copy-all", !is_empty && !is_flame);
    gtk_widget_action_set_enabled(widget, "ran.export-picture", can_export);
    gtk_widget_action_set_enabled(widget, "ran.export-folded", can_export);
    gtk_widget_action_set_enabled(widget, "ran.export-pprof", can_export);
}

static void on_context_click(PmonWhatRan *self, int n_press, double x, double y)
{
    if (!self->context_menu) {
        self->context_menu =
            gtk_popover_menu_new_from_model(gtk_menu_button_get_menu_model(self->menu_button));
        g_object_set(self->context_menu, "has-arrow", FALSE, "halign", GTK_ALIGN_START, NULL);
        pmon_pass_on_record_key(self->context_menu);
        gtk_box_append(GTK_BOX(self), self->context_menu);
    }
    /* A menu copies from the table that has the focus. */
    GtkWidget *picked = gtk_widget_pick(GTK_WIDGET(self->pages), x, y, GTK_PICK_DEFAULT);
    GtkWidget *table = picked ? gtk_widget_get_ancestor(picked, PMON_TYPE_TABLE) : NULL;
    if (table && !gtk_widget_get_focus_child(table))
        gtk_widget_grab_focus(table);
    gtk_widget_translate_coordinates(GTK_WIDGET(self->pages), GTK_WIDGET(self), x, y, &x, &y);
    gtk_popover_set_pointing_to(GTK_POPOVER(self->context_menu), &(GdkRectangle){x, y, 1, 1});
    gtk_popover_popup(GTK_POPOVER(self->context_menu));
}

void pmon_what_ran_actions_add_context_menu(PmonWhatRan *self)
{
    gtk_gesture_single_set_button(pmon_add_controller(self->pages, gtk_gesture_click_new(),
                                                      "released", G_CALLBACK(on_context_click),
                                                      self),
                                  GDK_BUTTON_SECONDARY);
}

static gboolean activate_if_focused(GtkWidget *window, GVariant *action, gpointer self)
{
    return gtk_widget_get_focus_child(self) &&
           gtk_widget_activate_action(self, g_variant_get_string(action, NULL), NULL);
}

GtkEventController *pmon_what_ran_actions_new_shortcuts(PmonWhatRan *self)
{
    static const char *const keys[][2] = {
        {"<Control>f", "ran.search"},
        {"<Control>e", "ran.export-picture"},
        {"Menu|<Shift>F10", "ran.menu"},
    };
    GtkEventController *shortcuts = gtk_shortcut_controller_new();
    gtk_event_controller_set_propagation_phase(shortcuts, GTK_PHASE_CAPTURE);
    for (guint i = 0; i < G_N_ELEMENTS(keys); i++)
        gtk_shortcut_controller_add_shortcut(
            GTK_SHORTCUT_CONTROLLER(shortcuts),
            gtk_shortcut_new_with_arguments(
                gtk_shortcut_trigger_parse_string(keys[i][0]),
                gtk_callback_action_new(activate_if_focused, self, NULL), "s", keys[i][1]));
    return shortcuts;
}
