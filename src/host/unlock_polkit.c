/* Asking polkit what it would say, without a prompt. */
#include "host/unlock.h"

#include "config.h"
#include "helper/protocol.h"
#include "host/install.h"
#include "host/own_threads.h"
#include "host/resources.h"

#define TIMEOUT_MS 10000
#define NO_USER_INTERACTION 0

/* For GTask's pool and GDBus. */
#define BUS_THREADS 4
static const PmonNeeds bus_needs = {.descriptors = 6};

/* The action that pkexec will pick. No policy names a build tree's helper. */
static const char *action_for(PmonUnlockKind kind)
{
    g_autofree char *build = pmon_uninstalled_dir();
    if (build)
        return "org.freedesktop.policykit.exec";
    return kind == PMON_UNLOCK_SAMPLING ? PMON_APP_ID "." PMON_HELPER_SAMPLING
                                        : PMON_APP_ID "." PMON_HELPER_COUNTING;
}

/* Not GIO's shared connection, which ends the process when the bus goes away. */
static GDBusConnection *connect_to_system_bus(GCancellable *cancellable)
{
    g_autofree char *address = g_dbus_address_get_for_bus_sync(G_BUS_TYPE_SYSTEM, NULL, NULL);
    if (!address)
        return NULL;
    return g_dbus_connection_new_for_address_sync(
        address,
        G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT |
            G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION,
        NULL, cancellable, NULL);
}

static gboolean is_authorised(const char *action, GCancellable *cancellable)
{
    g_autoptr(GDBusConnection) bus = connect_to_system_bus(cancellable);
    if (!bus)
        return FALSE;
    g_autoptr(GVariant) reply = g_dbus_connection_call_sync(
        bus, "org.freedesktop.PolicyKit1", "/org/freedesktop/PolicyKit1/Authority",
        "org.freedesktop.PolicyKit1.Authority", "CheckAuthorization",
        g_variant_new_parsed("(('system-bus-name', {'name': <%s>}), %s, @a{ss} {}, %u, '')",
                             g_dbus_connection_get_unique_name(bus), action, NO_USER_INTERACTION),
        G_VARIANT_TYPE("((bba{ss}))"), G_DBUS_CALL_FLAGS_NONE, TIMEOUT_MS, cancellable, NULL);
    g_dbus_connection_close_sync(bus, NULL, NULL);
    gboolean authorised = FALSE;
    if (reply)
        g_variant_get(reply, "((bba{ss}))", &authorised, NULL, NULL);
    return authorised;
}

static void ask_in_thread(GTask *task, gpointer source, gpointer kind, GCancellable *cancellable)
{
    g_task_return_boolean(task, pmon_unlock_is_possible(NULL) &&
                                    is_authorised(action_for(GPOINTER_TO_INT(kind)), cancellable));
}

void pmon_unlock_is_silent_async(PmonUnlockKind kind, GCancellable *cancellable,
                                 GAsyncReadyCallback callback, gpointer data)
{
    g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, data);
    g_task_set_task_data(task, GINT_TO_POINTER(kind), NULL);
    if (pmon_resources_check(bus_needs, NULL) && pmon_threads_check(BUS_THREADS, NULL))
        g_task_run_in_thread(task, ask_in_thread);
    else
        g_task_return_boolean(task, FALSE);
}

gboolean pmon_unlock_is_silent_finish(GAsyncResult *result)
{
    return g_task_propagate_boolean(G_TASK(result), NULL);
}
