/* Which block devices do work of their own, by what /sys/block says of them. */
#include "host/device.h"

#define BLOCK_DIR "/sys/block"

static gboolean is_hidden(const PmonHost *host, const char *name)
{
    return pmon_host_read_number(host, 0, BLOCK_DIR "/%s/hidden", name) == 1;
}

static PmonDeviceRank rank_of(const PmonHost *host, const char *kernel_name)
{
    g_autofree char *name = g_strdelimit(g_strdup(kernel_name), "/", '!');
    g_autofree char *folder = pmon_host_path(host, BLOCK_DIR "/%s", name);
    /* Partitions are not listed there. */
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return PMON_RANK_NEVER;
    g_auto(GStrv) entries = pmon_list_folder(folder);
    g_auto(GStrv) lower = pmon_host_list(host, BLOCK_DIR "/%s/slaves", name);
    if (*lower)
        return PMON_RANK_NEVER;
    if (g_strv_contains((const char **)entries, "device") || is_hidden(host, name))
        return PMON_RANK_HARDWARE;
    /* Of those without a parent, only a network block device, which names its client, is neither
     * memory nor a file on another disk. */
    g_autofree char *place = g_file_read_link(folder, NULL);
    return place && strstr(place, "/virtual/") && !g_strv_contains((const char **)entries, "pid")
               ? PMON_RANK_NEVER
               : PMON_RANK_SOFTWARE;
}

/* The hidden nvme0c1n2 is a path to nvme0n2. Every kernel counts on the paths, and only recent ones
 * on the disk too. The name is what links the two. */
static void leave_out_disk_of_path(const PmonHost *host, const char *path, PmonDevice *devices,
                                   guint n_devices)
{
    const char *controller = g_str_has_prefix(path, "nvme") ? strchr(path, 'c') : NULL;
    const char *space = controller ? strchr(controller, 'n') : NULL;
    if (!space || !is_hidden(host, path))
        return;
    g_autofree char *disk = g_strdup_printf("%.*s%s", (int)(controller - path), path, space);
    for (guint i = 0; i < n_devices; i++) {
        if (g_str_equal(devices[i].name, disk))
            devices[i].rank = PMON_RANK_NEVER;
    }
}

static gboolean is_named_as_whole_disk(const char *name, const char *previous_disk)
{
    static const char *const stacked[] = {"loop", "ram", "zram", "dm-", "md", "bcache", "drbd"};
    for (guint i = 0; i < G_N_ELEMENTS(stacked); i++) {
        if (g_str_has_prefix(name, stacked[i]))
            return FALSE;
    }
    if (!*previous_disk || !g_str_has_prefix(name, previous_disk))
        return TRUE;
    const char *rest = name + strlen(previous_disk);
    return g_ascii_isdigit(rest[-1]) ? *rest != 'p' : !g_ascii_isdigit(*rest);
}

/* A sandbox may hide /sys/block. The names are then all that the kernel says. */
static void rank_by_names(PmonDevice *devices, guint n_devices)
{
    const char *previous_disk = "";
    for (PmonDevice *device = devices; device < devices + n_devices; device++) {
        gboolean is_disk = is_named_as_whole_disk(device->name, previous_disk);
        device->rank = is_disk ? PMON_RANK_SOFTWARE : PMON_RANK_NEVER;
        previous_disk = is_disk ? device->name : previous_disk;
    }
}

void pmon_disks_rank(const PmonHost *host, PmonDevice *devices, guint n_devices)
{
    g_auto(GStrv) described = pmon_host_list(host, BLOCK_DIR);
    if (!*described) {
        rank_by_names(devices, n_devices);
        return;
    }
    for (guint i = 0; i < n_devices; i++)
        devices[i].rank = rank_of(host, devices[i].name);
    for (guint i = 0; i < n_devices; i++)
        leave_out_disk_of_path(host, devices[i].name, devices, n_devices);
}
