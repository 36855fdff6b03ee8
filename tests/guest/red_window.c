/* White text on red, to prove the guest's display. Prints a line once it is on screen. */
#include <gtk/gtk.h>

static gboolean on_tick(GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
    if (gdk_frame_clock_get_frame_counter(clock) < 5)
        return G_SOURCE_CONTINUE;
    g_print("drawn\n");
    return G_SOURCE_REMOVE;
}

int main(void)
{
    gtk_init();
    GtkWidget *window = gtk_window_new();
    GtkWidget *label = gtk_label_new(NULL);
    gtk_label_set_markup(GTK_LABEL(label),
                         "<span size='60pt' background='red' foreground='white'>Guest</span>");
    gtk_window_set_child(GTK_WINDOW(window), label);
    gtk_widget_add_tick_callback(window, on_tick, NULL, NULL);
    gtk_window_present(GTK_WINDOW(window));
    for (;;)
        g_main_context_iteration(NULL, TRUE);
}
