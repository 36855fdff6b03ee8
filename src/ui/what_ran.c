#include "ui/what_ran.h"

#include <glib/gi18n-lib.h>

#include "ui/flame_input.h"
#include "ui/folding_bar.h"
#include "ui/keys.h"
#include "ui/thread_view.h"
#include "ui/what_ran_actions.h"
#include "ui/what_ran_footer.h"
#include "ui/what_ran_words.h"

G_DEFINE_FINAL_TYPE(PmonWhatRan, pmon_what_ran, GTK_TYPE_BOX)

static GtkWidget *chosen_page(PmonWhatRan *self)
{
    return gtk_toggle_button_get_active(self->functions_button) ? GTK_WIDGET(self->functions)
           : gtk_toggle_button_get_active(self->threads_button) ? GTK_WIDGET(self->threads)
                                                                : self->flame_page;
}

static void focus_page(PmonWhatRan *self)
{
    GtkWidget *page = gtk_stack_get_visible_child(self->pages);
    if (!gtk_widget_grab_focus(page == self->flame_page ? GTK_WIDGET(self->flame) : page) &&
        !gtk_widget_child_focus(page, GTK_DIR_TAB_FORWARD))
        gtk_widget_grab_focus(self->field);
}

/* A stack tells a screen reader of all its visible pages. */
static void show_page(PmonWhatRan *self, GtkWidget *page)
{
    gtk_widget_set_visible(page, TRUE);
    gtk_stack_set_visible_child(self->pages, page);
    for (GtkWidget *each = gtk_widget_get_first_child(GTK_WIDGET(self->pages)); each;
         each = gtk_widget_get_next_sibling(each))
        gtk_widget_set_visible(each, each == page);
}

/* Only the page on show is kept current. */
static void refresh(PmonWhatRan *self)
{
    GtkWidget *page = chosen_page(self);
    PmonRanking *ranking = pmon_inquiry_ranking(self->inquiry);
    g_auto(PmonRemark) emptiness =
        pmon_what_ran_emptiness(self->inquiry, page == GTK_WIDGET(self->threads));
    if (emptiness.text) {
        page = self->empty_page;
        gtk_label_set_text(self->empty_label, emptiness.text);
    } else if (page == self->flame_page) {
        pmon_flame_view_set_ranking(self->flame, ranking);
    } else if (page == GTK_WIDGET(self->functions)) {
        pmon_function_view_set_ranking(self->functions, ranking);
    } else {
        pmon_thread_view_refresh(self->threads, self->inquiry);
    }
    gboolean moves_focus = gtk_widget_get_focus_child(GTK_WIDGET(self->pages)) &&
                           page != gtk_stack_get_visible_child(self->pages);
    pmon_remark_show_remedy(&emptiness, self->empty_button);
    show_page(self, page);
    pmon_what_ran_actions_refresh(self);
    if (moves_focus)
        focus_page(self);
}

static void on_search(PmonWhatRan *self)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->field))));
    if (self->searches_threads) {
        pmon_table_search(self->threads, text);
    } else if (gtk_toggle_button_get_active(self->flame_button)) {
        pmon_flame_view_search(self->flame, text);
    } else {
        pmon_function_view_search(self->functions, text);
    }
}

static void on_search_done(PmonWhatRan *self)
{
    focus_page(self);
    if (gtk_stack_get_visible_child(self->pages) == self->flame_page)
        pmon_flame_input_step(self->flame, PMON_FLAME_BEST_MATCH);
}

static void clear_search(PmonWhatRan *self)
{
    gtk_editable_set_text(GTK_EDITABLE(self->field), "");
}

static void on_search_stopped(PmonWhatRan *self)
{
    clear_search(self);
    focus_page(self);
}

static void on_page_toggled(PmonWhatRan *self, GtkToggleButton *button)
{
    if (!gtk_toggle_button_get_active(button))
        return;
    if (self->searches_threads != (button == self->threads_button)) {
        g_autofree char *search = self->other_search;
        self->searches_threads = button == self->threads_button;
        self->other_search = g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->field)));
        gtk_editable_set_text(GTK_EDITABLE(self->field), search ? search : "");
    }
    gtk_widget_set_sensitive(GTK_WIDGET(self->inverted_button), button == self->flame_button);
    on_search(self);
    refresh(self);
    focus_page(self);
}

static void on_state_toggled(PmonWhatRan *self, GtkToggleButton *button)
{
    if (gtk_toggle_button_get_active(button))
        pmon_inquiry_set_waits(self->inquiry, button == self->waiting_button);
}

static void on_inverted_toggled(PmonWhatRan *self, GtkToggleButton *button)
{
    pmon_flame_view_set_inverted(self->flame, gtk_toggle_button_get_active(button));
}

static void show_flame(PmonWhatRan *self)
{
    gtk_toggle_button_set_active(self->flame_button, TRUE);
}

void pmon_what_ran_show_running_flame(PmonWhatRan *self)
{
    gtk_toggle_button_set_active(self->running_button, TRUE);
    show_flame(self);
}

/* The next keys are for the page, and not for the button. */
static gboolean on_mnemonic(PmonWhatRan *self, gboolean is_cycling, GtkToggleButton *button)
{
    gtk_toggle_button_set_active(button, button != self->inverted_button ||
                                             !gtk_toggle_button_get_active(button));
    focus_page(self);
    return TRUE;
}

static void name_close_button(PmonWhatRan *self)
{
    const char *name = pmon_scene_samples_for_what_ran(pmon_inquiry_scene(self->inquiry))
                           ? _("Stop sampling")
                           : _("Close What Ran");
    gtk_widget_set_tooltip_text(self->close_button, name);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->close_button),
                                   GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

static void pmon_what_ran_root(GtkWidget *widget)
{
    PmonWhatRan *self = PMON_WHAT_RAN(widget);
    GTK_WIDGET_CLASS(pmon_what_ran_parent_class)->root(widget);
    self->shortcuts = pmon_what_ran_actions_new_shortcuts(self);
    gtk_widget_add_controller(GTK_WIDGET(gtk_widget_get_root(widget)), self->shortcuts);
}

static void pmon_what_ran_unroot(GtkWidget *widget)
{
    PmonWhatRan *self = PMON_WHAT_RAN(widget);
    gtk_widget_remove_controller(GTK_WIDGET(gtk_widget_get_root(widget)), self->shortcuts);
    GTK_WIDGET_CLASS(pmon_what_ran_parent_class)->unroot(widget);
}

static void pmon_what_ran_finalize(GObject *object)
{
    PmonWhatRan *self = PMON_WHAT_RAN(object);
    g_object_unref(self->inquiry);
    g_free(self->other_search);
    G_OBJECT_CLASS(pmon_what_ran_parent_class)->finalize(object);
}

static void pmon_what_ran_class_init(PmonWhatRanClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = pmon_what_ran_finalize;
    widget_class->root = pmon_what_ran_root;
    widget_class->unroot = pmon_what_ran_unroot;
    g_type_ensure(PMON_TYPE_FOLDING_BAR);
    g_type_ensure(PMON_TYPE_FLAME_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/perfmonitor/PerfMonitor/what_ran.ui");
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRan, flame_button);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRan, functions_button);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRan, threads_button);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRan, running_button);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRan, waiting_button);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRan, inverted_button);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRan, field);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRan, close_button);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRan, flame_page);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRan, empty_page);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRan, menu_button);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRan, pages);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRan, empty_label);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRan, empty_button);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRan, flame);
    gtk_widget_class_bind_template_callback(widget_class, on_page_toggled);
    gtk_widget_class_bind_template_callback(widget_class, on_state_toggled);
    gtk_widget_class_bind_template_callback(widget_class, on_inverted_toggled);
    gtk_widget_class_bind_template_callback(widget_class, on_search);
    gtk_widget_class_bind_template_callback(widget_class, on_search_done);
    gtk_widget_class_bind_template_callback(widget_class, on_search_stopped);
    pmon_what_ran_actions_install(widget_class);
}

static void pmon_what_ran_init(PmonWhatRan *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    GtkToggleButton *buttons[] = {self->flame_button,   self->functions_button,
                                  self->threads_button, self->running_button,
                                  self->waiting_button, self->inverted_button};
    for (guint i = 0; i < G_N_ELEMENTS(buttons); i++)
        g_signal_connect_swapped(buttons[i], "mnemonic-activate", G_CALLBACK(on_mnemonic), self);
    pmon_flame_input_add(self->flame);
    pmon_what_ran_actions_add_context_menu(self);
}

GtkWidget *pmon_what_ran_new(PmonScene *scene)
{
    PmonWhatRan *self = g_object_new(PMON_TYPE_WHAT_RAN, NULL);
    self->inquiry = pmon_inquiry_new(scene);
    self->functions = pmon_function_view_new(scene);
    self->threads = pmon_thread_view_new(self->inquiry);
    gtk_stack_add_child(self->pages, GTK_WIDGET(self->functions));
    gtk_stack_add_child(self->pages, GTK_WIDGET(self->threads));
    g_signal_connect_swapped(self->functions, "followed", G_CALLBACK(clear_search), self);
    g_signal_connect_swapped(self->threads, "activated", G_CALLBACK(show_flame), self);
    g_signal_connect_object(self->inquiry, "changed", G_CALLBACK(refresh), self, G_CONNECT_SWAPPED);
    gtk_box_append(GTK_BOX(self), pmon_what_ran_footer_new(self->inquiry, self->flame));
    pmon_pass_on_record_key(GTK_WIDGET(self));
    pmon_scene_follow(scene, "changed", G_CALLBACK(name_close_button), self);
    refresh(self);
    return GTK_WIDGET(self);
}
