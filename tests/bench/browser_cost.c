/* browser_cost SYSROOT LIST: milliseconds until the event browser is painted, after it is opened
 * and after each letter of a search, as JSON. */
#include "feed/local_computer.h"
#include "host/startup.h"
#include "ui/application.h"
#include "ui/browser.h"
#include "ui/window.h"

static void set_flag(gpointer flag)
{
    *(gboolean *)flag = TRUE;
}

static double until_painted(GtkWindow *window, gint64 since_us)
{
    gboolean is_painted = FALSE;
    GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(window));
    gulong handler =
        g_signal_connect_swapped(clock, "after-paint", G_CALLBACK(set_flag), &is_painted);
    while (!is_painted)
        g_main_context_iteration(NULL, TRUE);
    g_signal_handler_disconnect(clock, handler);
    return (g_get_monotonic_time() - since_us) / 1e3;
}

static void idle_for(guint milliseconds)
{
    gboolean is_over = FALSE;
    g_timeout_add_once(milliseconds, set_flag, &is_over);
    while (!is_over)
        g_main_context_iteration(NULL, TRUE);
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 3);
    pmon_startup();
    pmon_catalog_allow_other_processors();
    pmon_application_choose_renderer();
    gtk_init();
    PmonSession *session = pmon_session_new(NULL);
    PmonContextOptions options = {.sysroot = argv[1], .event_lists = argv + 2};
    PmonControls *controls =
        pmon_controls_new(session, pmon_local_computer_new(pmon_context_new(&options, NULL)), NULL);
    g_assert_true(pmon_controls_watch_core(controls, 0, NULL));
    pmon_application_load_style();
    GtkApplication *application = pmon_application_new();
    g_application_register(G_APPLICATION(application), NULL, NULL);
    PmonScene *scene = pmon_scene_new(session, controls, NULL);
    GtkWindow *window = pmon_window_new(application, scene);
    gtk_window_present(window);
    /* A user comes by way of the event menu. */
    idle_for(300);
    gtk_widget_activate_action(GTK_WIDGET(window), "win.event-menu", "i", 0);
    idle_for(500);
    gtk_popover_popdown(GTK_POPOVER(gtk_widget_get_last_child(GTK_WIDGET(window))));

    gint64 start_us = g_get_monotonic_time();
    GtkWindow *browser = pmon_browser_show(window, scene, 0);
    double open_ms = until_painted(browser, start_us), filter_ms = 0;
    GtkEditable *field = GTK_EDITABLE(gtk_window_get_focus(browser));
    for (const char *letter = "event_42"; *letter; letter++) {
        idle_for(120);
        start_us = g_get_monotonic_time();
        gtk_editable_insert_text(field, letter, 1, &(int){G_MAXSHORT});
        double letter_ms = until_painted(browser, start_us);
        filter_ms = MAX(filter_ms, letter_ms);
    }
    printf("{\"open_ms\": %d, \"filter_ms\": %d}\n", (int)open_ms, (int)filter_ms);
    return 0;
}
