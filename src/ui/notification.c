/* Not GNotification: on GNOME that sends the click to whoever owns the application's name, and each
 * of our windows is a process that owns none. */
#include "ui/notification.h"

#include <glib/gi18n-lib.h>

#include "config.h"
#include "ui/jumps.h"

#define SERVICE "org.freedesktop.Notifications"
#define OBJECT "/org/freedesktop/Notifications"

typedef struct {
    GtkWindow *window;
    PmonScene *scene;
    GDBusConnection *bus;
    guint subscription;
    GCancellable *lifetime;
    GHashTable *spikes; /* by their notifications' IDs */
} Notifier;

typedef struct {
    Notifier *notifier;
    PmonSpike spike;
} Sending;

static void on_signal(GDBusConnection *bus, const char *sender, const char *object,
                      const char *interface, const char *name, GVariant *arguments, gpointer data)
{
    Notifier *notifier = data;
    if (!g_variant_is_of_type(arguments, G_VARIANT_TYPE("(us)")))
        return;
    guint32 id;
    const char *text;
    g_variant_get(arguments, "(u&s)", &id, &text);
    const PmonSpike *spike = g_hash_table_lookup(notifier->spikes, GUINT_TO_POINTER(id));
    /* Without the token, which comes first, a Wayland desktop keeps the window where it is. */
    if (spike && g_str_equal(name, "ActivationToken")) {
        gtk_window_set_startup_id(notifier->window, text);
    } else if (spike && g_str_equal(name, "ActionInvoked")) {
        gtk_window_present(notifier->window);
        pmon_jump_to_spike(notifier->scene, spike);
    }
}

static void notifier_free(gpointer data)
{
    Notifier *notifier = data;
    g_cancellable_cancel(notifier->lifetime);
    g_object_unref(notifier->lifetime);
    g_dbus_connection_signal_unsubscribe(notifier->bus, notifier->subscription);
    g_object_unref(notifier->bus);
    g_hash_table_unref(notifier->spikes);
    g_free(notifier);
}

/* NULL without a session bus. */
static Notifier *notifier_of(GtkWindow *window, PmonScene *scene)
{
    Notifier *notifier = g_object_get_data(G_OBJECT(window), "notifier");
    GDBusConnection *bus =
        g_application_get_dbus_connection(G_APPLICATION(gtk_window_get_application(window)));
    if (notifier || !bus)
        return notifier;
    notifier = g_new(Notifier, 1);
    *notifier = (Notifier){
        .window = window,
        .scene = scene,
        .bus = g_object_ref(bus),
        .subscription =
            g_dbus_connection_signal_subscribe(bus, SERVICE, SERVICE, NULL, OBJECT, NULL,
                                               G_DBUS_SIGNAL_FLAGS_NONE, on_signal, notifier, NULL),
        .lifetime = g_cancellable_new(),
        .spikes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    g_object_set_data_full(G_OBJECT(window), "notifier", notifier, notifier_free);
    return notifier;
}

static void on_sent(GObject *bus, GAsyncResult *result, gpointer data)
{
    g_autofree Sending *sending = data;
    /* Also NULL once the notifier is gone. */
    g_autoptr(GVariant) reply = g_dbus_connection_call_finish(G_DBUS_CONNECTION(bus), result, NULL);
    if (!reply)
        return;
    guint32 id;
    g_variant_get(reply, "(u)", &id);
    g_hash_table_insert(sending->notifier->spikes, GUINT_TO_POINTER(id),
                        g_memdup2(&sending->spike, sizeof sending->spike));
}

void pmon_notify_of_catch(GtkWindow *window, PmonScene *scene, const PmonNotice *notice)
{
    Notifier *notifier = notifier_of(window, scene);
    if (!notifier)
        return;
    g_autofree char *body = g_markup_escape_text(notice->text, -1);
    GVariant *arguments = g_variant_new_parsed(
        "('PerfMonitor', @u 0, %s, %s, %s, ['default', %s], {'desktop-entry': <%s>}, -1)",
        PMON_APP_ID, gtk_window_get_title(window), body, _("Show"), PMON_APP_ID);
    Sending sending = {.notifier = notifier, .spike = notice->spike};
    g_dbus_connection_call(notifier->bus, SERVICE, OBJECT, SERVICE, "Notify", arguments,
                           G_VARIANT_TYPE("(u)"), G_DBUS_CALL_FLAGS_NONE, -1, notifier->lifetime,
                           on_sent, g_memdup2(&sending, sizeof sending));
}
