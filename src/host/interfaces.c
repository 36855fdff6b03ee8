/* How network interfaces rest on each other. Netlink tells of this process's own namespace, while
 * /sys tells of the one in which it was mounted, and so serves only where netlink cannot. */
#include <linux/if_arp.h>
#include <linux/rtnetlink.h>
#include <sys/socket.h>
#include <unistd.h>

#include "host/device.h"

#define NET_DIR "/sys/class/net"
#define REPLY_SIZE 32768

typedef struct {
    guint index, type;
    guint link, master; /* indexes, or 0 */
    gboolean is_hardware;
    gboolean link_is_elsewhere, is_switch_port;
    gboolean has_master, rests_on_another;
    gboolean is_within_hardware; /* hardware above it counts the same traffic */
} Interface;

static void add_interface(GHashTable *by_name, const char *name, Interface interface)
{
    g_hash_table_insert(by_name, g_strdup(name), g_memdup2(&interface, sizeof interface));
}

static GHashTable *index_interfaces(GHashTable *by_name)
{
    GHashTable *by_index = g_hash_table_new(NULL, NULL);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, by_name);
    for (Interface *each; g_hash_table_iter_next(&iter, NULL, (gpointer *)&each);) {
        if (each->index)
            g_hash_table_insert(by_index, GUINT_TO_POINTER(each->index), each);
    }
    return by_index;
}

static void stack(Interface *upper, Interface *lower)
{
    if (!upper || !lower)
        return;
    upper->rests_on_another = TRUE;
    lower->is_within_hardware |= upper->is_hardware;
}

static const struct rtattr *find_attribute(const struct rtattr *attribute, int length, guint type)
{
    for (; RTA_OK(attribute, length); attribute = RTA_NEXT(attribute, length)) {
        if ((attribute->rta_type & NLA_TYPE_MASK) == type)
            return attribute;
    }
    return NULL;
}

static const void *value_in(const struct nlmsghdr *message, guint type)
{
    const struct rtattr *attribute =
        find_attribute(IFLA_RTA(NLMSG_DATA(message)), IFLA_PAYLOAD(message), type);
    return attribute ? RTA_DATA(attribute) : NULL;
}

/* "veth", "bridge" and so on. Drivers of hardware seldom give one. */
static const char *kind_in(const struct nlmsghdr *message)
{
    const struct rtattr *info =
        find_attribute(IFLA_RTA(NLMSG_DATA(message)), IFLA_PAYLOAD(message), IFLA_LINKINFO);
    const struct rtattr *kind =
        info ? find_attribute(RTA_DATA(info), RTA_PAYLOAD(info), IFLA_INFO_KIND) : NULL;
    return kind ? RTA_DATA(kind) : NULL;
}

static void take_message(GHashTable *by_name, const struct nlmsghdr *message)
{
    const struct ifinfomsg *info = NLMSG_DATA(message);
    const char *name = value_in(message, IFLA_IFNAME), *kind = kind_in(message);
    const guint32 *link = value_in(message, IFLA_LINK), *master = value_in(message, IFLA_MASTER);
    if (!name)
        return;
    add_interface(by_name, name,
                  (Interface){
                      .index = info->ifi_index,
                      .type = info->ifi_type,
                      .link = link ? *link : 0,
                      .master = master ? *master : 0,
                      .is_hardware = !kind || value_in(message, IFLA_PARENT_DEV_NAME),
                      .link_is_elsewhere = value_in(message, IFLA_LINK_NETNSID) != NULL,
                      .is_switch_port = g_strcmp0(kind, "dsa") == 0,
                      .has_master = master != NULL,
                  });
}

static gboolean receive_interfaces(int fd, GHashTable *by_name)
{
    struct {
        struct nlmsghdr header;
        struct ifinfomsg info;
    } request = {.header = {.nlmsg_len = sizeof request,
                            .nlmsg_type = RTM_GETLINK,
                            .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP}};
    if (send(fd, &request, sizeof request, 0) < 0)
        return FALSE;
    g_autofree struct nlmsghdr *reply = g_malloc(REPLY_SIZE);
    for (gssize length; (length = recv(fd, reply, REPLY_SIZE, 0)) > 0;) {
        for (const struct nlmsghdr *message = reply; NLMSG_OK(message, length);
             message = NLMSG_NEXT(message, length)) {
            if (message->nlmsg_type != RTM_NEWLINK)
                return message->nlmsg_type == NLMSG_DONE;
            take_message(by_name, message);
        }
    }
    return FALSE;
}

static gboolean ask_netlink(GHashTable *by_name)
{
    int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
    if (fd < 0)
        return FALSE;
    gboolean is_whole = receive_interfaces(fd, by_name);
    close(fd);
    g_autoptr(GHashTable) by_index = index_interfaces(by_name);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, by_name);
    for (Interface *each; g_hash_table_iter_next(&iter, NULL, (gpointer *)&each);) {
        stack(g_hash_table_lookup(by_index, GUINT_TO_POINTER(each->master)), each);
        if (each->link_is_elsewhere || !each->link || each->link == each->index)
            continue;
        each->rests_on_another = TRUE;
        if (each->is_switch_port)
            stack(each, g_hash_table_lookup(by_index, GUINT_TO_POINTER(each->link)));
    }
    return is_whole;
}

static void read_sysfs(const PmonHost *host, GHashTable *by_name)
{
    g_auto(GStrv) names = pmon_host_list(host, NET_DIR);
    for (char **name = names; *name; name++) {
        add_interface(by_name, *name,
                      (Interface){
                          .index = pmon_host_read_number(host, 0, NET_DIR "/%s/ifindex", *name),
                          .type = pmon_host_read_number(host, 0, NET_DIR "/%s/type", *name),
                          .link = pmon_host_read_number(host, 0, NET_DIR "/%s/iflink", *name),
                      });
    }
    g_autoptr(GHashTable) by_index = index_interfaces(by_name);
    for (char **name = names; *name; name++) {
        Interface *each = g_hash_table_lookup(by_name, *name);
        g_auto(GStrv) entries = pmon_host_list(host, NET_DIR "/%s", *name);
        each->is_hardware = g_strv_contains((const char **)entries, "device");
        each->has_master = g_strv_contains((const char **)entries, "master");
        for (char **entry = entries; *entry; entry++) {
            if (g_str_has_prefix(*entry, "lower_"))
                stack(each, g_hash_table_lookup(by_name, *entry + strlen("lower_")));
        }
        if (!each->link || each->link == each->index)
            continue;
        /* An index may be another namespace's, so only two that name each other are a pair. */
        const Interface *peer = g_hash_table_lookup(by_index, GUINT_TO_POINTER(each->link));
        each->rests_on_another |= peer && peer->link == each->index;
        each->link_is_elsewhere = !each->rests_on_another;
    }
}

static PmonDeviceRank rank_of(const Interface *interface, const char *name)
{
    gboolean is_loopback =
        interface->type ? interface->type == ARPHRD_LOOPBACK : g_str_equal(name, "lo");
    /* A radio's monitor shows the frames of its other interfaces again. */
    if (is_loopback || interface->type == ARPHRD_IEEE80211_RADIOTAP ||
        interface->is_within_hardware)
        return PMON_RANK_NEVER;
    if (interface->is_hardware)
        return PMON_RANK_HARDWARE;
    if (interface->rests_on_another)
        return PMON_RANK_NEVER;
    if (!interface->link_is_elsewhere)
        return PMON_RANK_SOFTWARE;
    return interface->has_master ? PMON_RANK_OUTWARD_PORT : PMON_RANK_OUTWARD;
}

void pmon_interfaces_rank(const PmonHost *host, PmonDevice *devices, guint n_devices)
{
    static const Interface undescribed = {0};
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (*host->root || !ask_netlink(by_name))
        read_sysfs(host, by_name);
    for (PmonDevice *device = devices; device < devices + n_devices; device++) {
        const Interface *interface = g_hash_table_lookup(by_name, device->name);
        interface = interface ? interface : &undescribed;
        device->index = interface->index;
        device->rank = rank_of(interface, device->name);
    }
}
