#include "ui/follow_dialog.h"

#include <glib/gi18n-lib.h>

#include "ui/cgroup_list.h"
#include "ui/dialogs.h"
#include "ui/process_list.h"

static void focus_field(GtkStack *stack)
{
    GtkWidget *list = gtk_stack_get_visible_child(stack);
    if (list)
        gtk_widget_grab_focus(GTK_WIDGET(pmon_search_list_field(PMON_SEARCH_LIST(list))));
}

static void add_page(GtkStack *stack, PmonSearchList *list, const char *title)
{
    pmon_search_list_add_button(
        list, pmon_dialog_button(_("_Follow"), G_CALLBACK(pmon_search_list_activate), list));
    gtk_stack_page_set_use_underline(gtk_stack_add_titled(stack, GTK_WIDGET(list), NULL, title),
                                     TRUE);
}

void pmon_follow_dialog_show(GtkWindow *parent, PmonScene *scene)
{
    GError *error = NULL;
    PmonSearchList *processes = pmon_process_list_new(scene, &error);
    pmon_session_tell_error(pmon_scene_session(scene), error);
    if (!processes)
        return;
    GtkStack *stack = GTK_STACK(gtk_stack_new());
    add_page(stack, processes, _("_Processes"));
    add_page(stack, pmon_cgroup_list_new(scene), _("_Containers and Services"));
    GtkBox *box = GTK_BOX(gtk_box_new(GTK_ORIENTATION_VERTICAL, 8));
    gtk_box_append(box, g_object_new(GTK_TYPE_STACK_SWITCHER, "stack", stack, NULL));
    gtk_box_append(box, GTK_WIDGET(stack));
    GtkWindow *dialog =
        pmon_dialog_new(parent, _("Follow a Process or Container"), GTK_WIDGET(box));
    gtk_window_set_default_size(dialog, 520, 520);
    g_signal_connect(stack, "notify::visible-child", G_CALLBACK(focus_field), NULL);
    focus_field(stack);
    gtk_window_present(dialog);
}
