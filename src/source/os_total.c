#include "source/os_total.h"

#include "host/device.h"
#include "model/request.h"

#define NEW G_MAXUINT
/* A new device gets its place in /sys, its bridge or its bond a little later. So the kernel is
 * asked again after 1, 2, 4 and so on readings, up to this many. */
#define SETTLED_AGE 256
/* A device that comes, goes or is reset is left out of one period, unless that is longer. */
#define LONGEST_OMISSION_NS (1500 * PMON_NS_PER_MS)

struct PmonRoster {
    const PmonHost *host;
    const PmonOsTable *table;
    GArray *devices;        /* of PmonDevice */
    GArray *earlier_places; /* of guint: each one's place at the last reading, or NEW */
    PmonDeviceRank rank;    /* of those that count */
    gboolean has_lost_one;  /* that counted, since the last reading */
    guint age;              /* readings since the names changed */
    gint64 time_ns, period_ns;
};

struct PmonOsTotal {
    const PmonRoster *roster;
    gboolean is_level;
    GArray *values, *earlier_values; /* of guint64, by place */
    guint64 gained;
};

static PmonDevice *device_at(const GArray *devices, guint place)
{
    return &g_array_index(devices, PmonDevice, place);
}

static void device_clear(gpointer device)
{
    g_free(((PmonDevice *)device)->name);
}

static GArray *read_devices(const PmonRoster *roster)
{
    const PmonOsTable *table = roster->table;
    GArray *devices = g_array_sized_new(FALSE, FALSE, sizeof(PmonDevice), 1);
    g_array_set_clear_func(devices, device_clear);
    for (guint line = 0; line < pmon_os_table_lines(table); line++) {
        PmonDevice device = {.name = g_strdup(pmon_os_table_device(table, line)), .line = line};
        if (device.name)
            g_array_append_val(devices, device);
    }
    if (table->kind == PMON_LINES_OF_INTERFACES)
        pmon_interfaces_rank(roster->host, device_at(devices, 0), devices->len);
    else if (table->kind == PMON_LINES_OF_DISKS)
        pmon_disks_rank(roster->host, device_at(devices, 0), devices->len);
    else
        pmon_interrupts_rank(table, device_at(devices, 0), devices->len);
    return devices;
}

/* A machine whose last card is pulled out does not turn into a container. */
static void choose_rank(PmonRoster *roster)
{
    if (roster->rank != PMON_RANK_HARDWARE)
        roster->rank = PMON_RANK_SOFTWARE;
    for (guint i = 0; i < roster->devices->len; i++)
        roster->rank = MAX(roster->rank, device_at(roster->devices, i)->rank);
}

static gboolean is_same(const PmonDevice *left, const PmonDevice *right)
{
    return left->index && right->index ? left->index == right->index
                                       : g_str_equal(left->name, right->name);
}

static void replace_devices(PmonRoster *roster)
{
    g_autoptr(GArray) earlier = roster->devices;
    g_autofree gboolean *is_found = g_new0(gboolean, earlier->len + 1);
    roster->devices = read_devices(roster);
    g_array_set_size(roster->earlier_places, roster->devices->len);
    /* The order seldom changes, so each search starts where the last one ended. */
    for (guint i = 0, start = 0; i < roster->devices->len; i++) {
        guint *found = &g_array_index(roster->earlier_places, guint, i);
        *found = NEW;
        for (guint tried = 0; tried < earlier->len && *found == NEW; tried++) {
            guint place = (start + tried) % earlier->len;
            if (is_found[place] ||
                !is_same(device_at(earlier, place), device_at(roster->devices, i)))
                continue;
            is_found[place] = TRUE;
            start = *found = place;
        }
    }
    for (guint i = 0; i < earlier->len; i++)
        roster->has_lost_one |= !is_found[i] && device_at(earlier, i)->rank == roster->rank;
    choose_rank(roster);
}

static gboolean names_are_unchanged(const PmonRoster *roster)
{
    guint place = 0;
    for (guint line = 0; line < pmon_os_table_lines(roster->table); line++) {
        const char *name = pmon_os_table_device(roster->table, line);
        if (!name)
            continue;
        if (place == roster->devices->len)
            return FALSE;
        const PmonDevice *device = device_at(roster->devices, place++);
        if (device->line != line || !g_str_equal(device->name, name))
            return FALSE;
    }
    return place == roster->devices->len;
}

PmonRoster *pmon_roster_new(const PmonHost *host, const PmonOsTable *table)
{
    PmonRoster *roster = g_new(PmonRoster, 1);
    *roster = (PmonRoster){
        .host = host,
        .table = table,
        .devices = g_array_new(FALSE, FALSE, sizeof(PmonDevice)),
        .earlier_places = g_array_new(FALSE, FALSE, sizeof(guint)),
        .age = SETTLED_AGE + 1,
        .time_ns = pmon_host_now(host),
    };
    replace_devices(roster);
    return roster;
}

void pmon_roster_free(PmonRoster *roster)
{
    g_array_unref(roster->devices);
    g_array_unref(roster->earlier_places);
    g_free(roster);
}

void pmon_roster_update(PmonRoster *roster)
{
    gint64 now_ns = pmon_host_now(roster->host);
    roster->period_ns = now_ns - roster->time_ns;
    roster->time_ns = now_ns;
    roster->has_lost_one = FALSE;
    roster->age = names_are_unchanged(roster) ? MIN(roster->age, SETTLED_AGE) + 1 : 0;
    if (!(roster->age & (roster->age - 1))) {
        replace_devices(roster);
        return;
    }
    for (guint i = 0; i < roster->devices->len; i++)
        g_array_index(roster->earlier_places, guint, i) = i;
}

PmonOsTotal *pmon_os_total_new(const PmonRoster *roster, gboolean is_level)
{
    PmonOsTotal *total = g_new(PmonOsTotal, 1);
    *total = (PmonOsTotal){
        .roster = roster,
        .is_level = is_level,
        .values = g_array_new(FALSE, TRUE, sizeof(guint64)),
        .earlier_values = g_array_new(FALSE, TRUE, sizeof(guint64)),
    };
    return total;
}

void pmon_os_total_free(PmonOsTotal *total)
{
    g_array_unref(total->values);
    g_array_unref(total->earlier_values);
    g_free(total);
}

/* FALSE if what the device has gained is not known. */
static gboolean add_gain(PmonOsTotal *total, guint place, guint64 value)
{
    const PmonRoster *roster = total->roster;
    guint earlier_place = g_array_index(roster->earlier_places, guint, place);
    /* A newcomer may bring its past along, as from another namespace. */
    if (earlier_place >= total->earlier_values->len)
        return FALSE;
    guint64 before = g_array_index(total->earlier_values, guint64, earlier_place);
    /* Interrupts are counted in 32 bits, and never reset from so high. */
    if (roster->table->kind == PMON_LINES_OF_INTERRUPTS && before <= G_MAXUINT32 &&
        value + G_MAXINT32 < before)
        value += G_MAXUINT32 + G_GUINT64_CONSTANT(1);
    if (value < before)
        return FALSE;
    total->gained += value - before;
    return TRUE;
}

gboolean pmon_os_total_read(PmonOsTotal *total, guint field, guint64 *value,
                            gboolean *is_continuous)
{
    const PmonRoster *roster = total->roster;
    GArray *spare = total->earlier_values;
    total->earlier_values = total->values;
    total->values = g_array_set_size(spare, roster->devices->len);
    gboolean any_known = FALSE, any_unknown = roster->has_lost_one;
    guint64 level = 0;
    for (guint place = 0; place < roster->devices->len; place++) {
        const PmonDevice *device = device_at(roster->devices, place);
        guint64 own = 0;
        gboolean has_field = pmon_os_table_add(roster->table, device->line, field, &own);
        g_array_index(total->values, guint64, place) = own;
        if (device->rank != roster->rank)
            continue;
        if (!has_field)
            return FALSE;
        level += own;
        if (add_gain(total, place, own))
            any_known = TRUE;
        else
            any_unknown |= own || g_array_index(roster->earlier_places, guint, place) != NEW;
    }
    if (any_unknown && (!any_known || roster->period_ns > LONGEST_OMISSION_NS))
        *is_continuous = FALSE;
    *value = total->is_level ? level : total->gained;
    return roster->devices->len > 0;
}
