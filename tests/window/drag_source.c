/* drag_source FILE: a window from which the file can be dragged, as from a file manager. */
#include <gtk/gtk.h>

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 2);
    gtk_init();
    GtkWidget *window = gtk_window_new(), *label = gtk_label_new(argv[1]);
    GtkDragSource *source = gtk_drag_source_new();
    gtk_drag_source_set_content(
        source, gdk_content_provider_new_typed(G_TYPE_FILE, g_file_new_for_path(argv[1])));
    gtk_widget_add_controller(label, GTK_EVENT_CONTROLLER(source));
    gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_START);
    gtk_window_set_child(GTK_WINDOW(window), label);
    gtk_window_set_default_size(GTK_WINDOW(window), 200, 200);
    gtk_window_present(GTK_WINDOW(window));
    while (g_list_model_get_n_items(gtk_window_get_toplevels()))
        g_main_context_iteration(NULL, TRUE);
    return 0;
}
