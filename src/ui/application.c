#include "ui/application.h"

#include "config.h"
#include "model/flag.h"
#include "model/printable.h"
#include "src/ui/ui-resources.h"

#define RESOURCES "/org/perfmonitor/PerfMonitor"
#define DESKTOP_SCHEMA "org.gnome.desktop.interface"
/* A script that launched us must get its exit status even if nobody is there. */
#define FAILURE_DIALOG_MS 15000

/* Scrolling a few images needs no GPU, and loading a GL driver doubles the memory. */
void pmon_application_choose_renderer(void)
{
    if (g_getenv("GSK_RENDERER"))
        return;
    g_setenv("GSK_RENDERER", "cairo", FALSE);
    if (gtk_get_minor_version() >= 16)
        g_setenv("GDK_DISABLE", "gl,vulkan", FALSE);
    else
        g_setenv("GDK_DEBUG", "gl-disable", FALSE);
}

static void follow_colour_scheme(GSettings *desktop)
{
    g_autofree char *scheme = g_settings_get_string(desktop, "color-scheme");
    if (g_str_equal(scheme, "prefer-dark"))
        g_object_set(gtk_settings_get_default(), "gtk-application-prefer-dark-theme", TRUE, NULL);
    else
        gtk_settings_reset_property(gtk_settings_get_default(),
                                    "gtk-application-prefer-dark-theme");
}

/* GTK itself does not follow the desktop's dark style. */
static void watch_colour_scheme(void)
{
    GSettingsSchemaSource *source = g_settings_schema_source_get_default();
    g_autoptr(GSettingsSchema) schema =
        source ? g_settings_schema_source_lookup(source, DESKTOP_SCHEMA, TRUE) : NULL;
    if (!schema || !g_settings_schema_has_key(schema, "color-scheme"))
        return;
    GSettings *desktop = g_settings_new(DESKTOP_SCHEMA);
    g_object_set_data_full(G_OBJECT(gtk_settings_get_default()), "desktop", desktop,
                           g_object_unref);
    g_signal_connect(desktop, "changed::color-scheme", G_CALLBACK(follow_colour_scheme), NULL);
    g_autofree char *scheme = g_settings_get_string(desktop, "color-scheme");
    if (g_str_equal(scheme, "prefer-dark"))
        follow_colour_scheme(desktop);
}

void pmon_application_load_style(void)
{
    pmon_ui_register_resource();
    g_autoptr(GtkCssProvider) css = gtk_css_provider_new();
    gtk_css_provider_load_from_resource(css, RESOURCES "/style.css");
    gtk_style_context_add_provider_for_display(gdk_display_get_default(), GTK_STYLE_PROVIDER(css),
                                               GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
    watch_colour_scheme();
    /* A scroll bar that fades in with each new ranking costs more than the sampling does. */
    g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
}

GtkApplication *pmon_application_new(void)
{
    return gtk_application_new(PMON_APP_ID, G_APPLICATION_NON_UNIQUE);
}

void pmon_application_show_failure(const char *message)
{
    g_autofree char *printable = pmon_printable(message);
    GtkWidget *dialog =
        gtk_message_dialog_new(NULL, 0, GTK_MESSAGE_ERROR, GTK_BUTTONS_CLOSE, "%s", printable);
    static gboolean is_done; /* the timeout outlives a dialog that is closed */
    gtk_window_set_title(GTK_WINDOW(dialog), "PerfMonitor");
    gtk_dialog_set_default_response(GTK_DIALOG(dialog), GTK_RESPONSE_CLOSE);
    g_signal_connect_swapped(dialog, "response", G_CALLBACK(pmon_set_flag), &is_done);
    g_timeout_add_once(FAILURE_DIALOG_MS, pmon_set_flag, &is_done);
    gtk_widget_show(dialog);
    while (!is_done)
        g_main_context_iteration(NULL, TRUE);
}
