/* Asking polkit what it would say, without a prompt. */
#include "host/unlock.h"

#include "config.h"
#include "host/install.h"
#include "host/own_threads.h"
#include "host/resources.h"

#define TIMEOUT_MS 10000
#define NO_USER_INTERACTION 0
#define NO_KIND (-1)

/* For GTask's pool and GDBus. */
#define BUS_THREADS 4
static const PmonNeeds bus_needs = {.descriptors = 6};

/* The action that pkexec will pick. No policy names a build tree's helper. */
static char *action_for(PmonUnlockKind kind)
{
    g_autofree char *build = pmon_uninstalled_dir();
    return build ? g_strdup("org.freedesktop.policykit.exec")
                 : g_strconcat(PMON_APP_ID ".", pmon_unlock_kind_name(kind), NULL);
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

static gboolean is_authorised(GDBusConnection *bus, PmonUnlockKind kind, GCancellable *cancellable)
{
    g_autofree char *action = action_for(kind);
    g_autoptr(GVariant) reply = g_dbus_connection_call_sync(
        bus, "org.freedesktop.PolicyKit1", "/org/freedesktop/PolicyKit1/Authority",
        "org.freedesktop.PolicyKit1.Authority", "CheckAuthorization",
        g_variant_new_parsed("(('system-bus-name', {'name': <%s>}), %s, @a{ss} {}, %u, '')",
                             g_dbus_connection_get_unique_name(bus), action, NO_USER_INTERACTION),
        G_VARIANT_TYPE("((bba{ss}))"), G_DBUS_CALL_FLAGS_NONE, TIMEOUT_MS, cancellable, NULL);
    gboolean authorised = FALSE;
    if (reply)
        g_variant_get(reply, "((bba{ss}))", &authorised, NULL, NULL);
    return authorised;
}

static int find_silent(PmonUnlockKind most, GCancellable *cancellable)
{
    g_autoptr(GDBusConnection) bus =
        pmon_unlock_is_possible(NULL) ? connect_to_system_bus(cancellable) : NULL;
    int kind = bus ? (int)most : NO_KIND;
    while (kind != NO_KIND &&
           !(pmon_unlock_includes(most, kind) && is_authorised(bus, kind, cancellable)))
        kind--;
    if (bus)
        g_dbus_connection_close_sync(bus, NULL, NULL);
    return kind;
}

static gboolean may_use_bus(void)
{
    return pmon_resources_check(bus_needs, NULL) && pmon_threads_check(BUS_THREADS, NULL);
}

gboolean pmon_unlock_find_silent(PmonUnlockKind most, PmonUnlockKind *kind)
{
    int found = may_use_bus() ? find_silent(most, NULL) : NO_KIND;
    *kind = MAX(found, PMON_UNLOCK_COUNTING);
    return found != NO_KIND;
}

static void ask_in_thread(GTask *task, gpointer source, gpointer most, GCancellable *cancellable)
{
    g_task_return_int(task, find_silent(GPOINTER_TO_INT(most), cancellable));
}

void pmon_unlock_find_silent_async(PmonUnlockKind most, GCancellable *cancellable,
                                   GAsyncReadyCallback callback, gpointer data)
{
    g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, data);
    g_task_set_task_data(task, GINT_TO_POINTER(most), NULL);
    if (may_use_bus())
        g_task_run_in_thread(task, ask_in_thread);
    else
        g_task_return_int(task, NO_KIND);
}

gboolean pmon_unlock_find_silent_finish(GAsyncResult *result, PmonUnlockKind *kind)
{
    /* That of a cancelled task is -1 too. */
    gssize found = g_task_propagate_int(G_TASK(result), NULL);
    *kind = MAX(found, PMON_UNLOCK_COUNTING);
    return found != NO_KIND;
}
