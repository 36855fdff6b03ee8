#include "source/os_source.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

#include "host/os_table.h"
#include "model/request.h"
#include "model/text.h"

#define MIN_PERIOD_NS (10 * PMON_NS_PER_MS)

typedef struct {
    PmonOsTable table;
    int error;
} File;

typedef struct {
    guint name_hash;
    guint64 value;
} Device;

typedef struct {
    const PmonOsCounter *counter;
    File *file;
    char *key;  /* of the line, column or device; NULL for all devices */
    guint hint; /* where the key was last time, which keeps many CPUs linear */
    PmonPolledSlot last;
    guint64 epoch;
    GArray *devices; /* in a total: one of them can reset while the sum still rises */
    PmonVerdict absence;
} Slot;

typedef struct {
    PmonSource base;
    const PmonHost *host;
    GHashTable *files;
    GArray *slots;
} OsSource;

static gboolean add_fields(const Slot *slot, guint line, guint64 *sum)
{
    for (guint field = 0; slot->counter->fields >> field; field++) {
        if (slot->counter->fields >> field & 1 &&
            !pmon_os_table_add(&slot->file->table, line, field, sum))
            return FALSE;
    }
    return TRUE;
}

/* Leaves the line's number in slot->hint. */
static gboolean find_line(Slot *slot, guint key_field)
{
    const PmonOsTable *table = &slot->file->table;
    if (g_str_equal(pmon_os_table_field(table, slot->hint, key_field), slot->key))
        return TRUE;
    gboolean found = FALSE;
    for (guint line = pmon_os_table_lines(table); line-- > 0;) {
        const char *name = pmon_os_table_field(table, line, key_field);
        /* Two devices can differ in letter case alone, so the exact spelling wins. */
        if (g_str_equal(name, slot->key) || (!found && pmon_text_equal(name, slot->key))) {
            slot->hint = line;
            found = TRUE;
        }
    }
    return found;
}

static gboolean find_column(const PmonOsTable *table, guint line, const char *heading,
                            guint *column)
{
    if (g_str_equal(pmon_os_table_field(table, line, *column), heading))
        return TRUE;
    for (*column = 0; *column < pmon_os_table_width(table, line); ++*column) {
        if (g_str_equal(pmon_os_table_field(table, line, *column), heading))
            return TRUE;
    }
    return FALSE;
}

static gboolean sum_cpu_column(Slot *slot, guint64 *sum)
{
    const PmonOsTable *table = &slot->file->table;
    if (!find_column(table, 0, slot->key, &slot->hint))
        return FALSE;
    for (guint line = 1; line < pmon_os_table_lines(table); line++) {
        /* These two hold one number for the whole machine. */
        const char *name = pmon_os_table_field(table, line, 0);
        if (!pmon_text_equal(name, "ERR") && !pmon_text_equal(name, "MIS"))
            pmon_os_table_add(table, line, slot->hint + 1, sum);
    }
    return TRUE;
}

/* Partitions and stacked devices would count the same traffic again. */
static gboolean is_physical_disk(const char *name, const char *previous_disk)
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

static gboolean sum_devices(Slot *slot, guint64 *sum, gboolean *is_continuous)
{
    const PmonOsTable *table = &slot->file->table;
    gboolean disks = slot->counter->layout == PMON_OS_DISKS;
    const char *previous_disk = "";
    guint count = 0;
    for (guint line = disks ? 0 : 2; line < pmon_os_table_lines(table); line++) {
        const char *name = pmon_os_table_field(table, line, disks ? 2 : 0);
        if (disks && !is_physical_disk(name, previous_disk))
            continue;
        previous_disk = name;
        Device device = {g_str_hash(name)};
        if (!add_fields(slot, line, &device.value))
            return FALSE;
        g_array_set_size(slot->devices, MAX(slot->devices->len, count + 1));
        Device *before = &g_array_index(slot->devices, Device, count++);
        *is_continuous &= before->name_hash == device.name_hash && before->value <= device.value;
        *before = device;
        *sum += device.value;
    }
    *is_continuous &= count == slot->devices->len;
    g_array_set_size(slot->devices, count);
    return count > 0;
}

static gboolean extract(Slot *slot, guint64 *value, gboolean *is_continuous)
{
    const PmonOsTable *table = &slot->file->table;
    guint column = 0, lines = pmon_os_table_lines(table);
    switch (slot->counter->layout) {
    case PMON_OS_HEADED:
        slot->hint = G_MAXUINT;
        return find_line(slot, 0) &&
               find_column(table, slot->hint, slot->counter->heading, &column) &&
               pmon_os_table_add(table, slot->hint + 1, column, value);
    case PMON_OS_CPU_COLUMNS:
        return sum_cpu_column(slot, value);
    case PMON_OS_CPU_FILE:
        return add_fields(slot, 0, value);
    case PMON_OS_TABLE_SUM:
        for (guint line = 1; line < lines; line++) {
            if (!add_fields(slot, line, value))
                return FALSE;
        }
        return lines > 0;
    case PMON_OS_LINE_COUNT:
        for (guint line = 0; line < lines; line++)
            *value += g_str_equal(pmon_os_table_field(table, line, 1), "->") == (slot->key != NULL);
        return TRUE;
    default:
        if (!slot->key)
            return sum_devices(slot, value, is_continuous);
        return find_line(slot, slot->counter->layout == PMON_OS_DISKS ? 2 : 0) &&
               add_fields(slot, slot->hint, value);
    }
}

static PmonPolledSlot read_slot(Slot *slot)
{
    guint64 value = 0;
    gboolean is_continuous = slot->last.epoch != 0;
    if (slot->file->error || !extract(slot, &value, &is_continuous))
        return slot->last = (PmonPolledSlot){0};
    slot->epoch += !is_continuous || value < slot->last.value;
    return slot->last = (PmonPolledSlot){value, slot->epoch};
}

static void os_read(PmonSource *base, PmonReading *reading)
{
    OsSource *source = (OsSource *)base;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, source->files);
    for (File *file; g_hash_table_iter_next(&iter, NULL, (gpointer *)&file);)
        file->error = pmon_os_table_read(&file->table);
    *reading = (PmonReading){0};
    for (guint i = 0; i < base->n_slots; i++)
        *pmon_polled_slot(reading, i) = read_slot(&g_array_index(source->slots, Slot, i));
}

static void file_free(gpointer data)
{
    File *file = data;
    pmon_os_table_clear(&file->table);
    g_free(file);
}

static File *file_for(OsSource *source, const PmonOsCounter *counter, PmonAttachPoint at)
{
    g_autoptr(GString) name = g_string_new(counter->file);
    g_autofree char *number = g_strdup_printf("%d", at.cpu);
    g_string_replace(name, "*", number, 1);
    File *file = g_hash_table_lookup(source->files, name->str);
    if (!file) {
        file = g_new0(File, 1);
        pmon_os_table_init(&file->table, source->host, name->str);
        file->error = pmon_os_table_read(&file->table);
        g_hash_table_insert(source->files, g_strdup(name->str), file);
    }
    return file;
}

static void slot_clear(gpointer data)
{
    Slot *slot = data;
    g_free(slot->key);
    g_array_unref(slot->devices);
}

static PmonVerdict explain_absence(const Slot *slot, const PmonEvent *event, PmonAttachPoint at)
{
    if (slot->file->error == EACCES || slot->file->error == EPERM)
        return pmon_verdict(PMON_REASON_CANNOT_READ, slot->file->table.path,
                            g_strerror(slot->file->error));
    if (slot->file->error)
        return pmon_verdict(PMON_REASON_NO_SUCH_FILE, slot->file->table.path);
    if (event->instance)
        return pmon_verdict(PMON_REASON_NO_SUCH_DEVICE, event->instance);
    if (at.kind == PMON_ATTACH_CPU)
        return pmon_verdict(PMON_REASON_CPU_OFFLINE, PMON_DECIMAL(at.cpu));
    return pmon_verdict(PMON_REASON_NOT_IN_FILE, slot->file->table.path);
}

static int os_add(PmonSource *base, const PmonEvent *event, PmonAttachPoint at,
                  PmonVerdict *refusal)
{
    OsSource *source = (OsSource *)base;
    const PmonOsCounter *counter = event->os;
    Slot slot = {counter, file_for(source, counter, at),
                 .devices = g_array_new(FALSE, TRUE, sizeof(Device))};
    slot.key =
        at.kind == PMON_ATTACH_CPU
            ? g_strdup_printf(counter->layout == PMON_OS_CPU_COLUMNS ? "CPU%d" : "cpu%d", at.cpu)
            : g_strdup(event->instance ? event->instance : counter->key);
    slot.absence = explain_absence(&slot, event, at);
    if (!read_slot(&slot).epoch) {
        *refusal = slot.absence;
        slot_clear(&slot);
        return -1;
    }
    g_array_append_val(source->slots, slot);
    return base->n_slots++;
}

static PmonVerdict os_explain(const PmonSource *base, guint slot)
{
    return g_array_index(((const OsSource *)base)->slots, Slot, slot).absence;
}

static void os_free(PmonSource *base)
{
    OsSource *source = (OsSource *)base;
    g_array_unref(source->slots);
    g_hash_table_unref(source->files);
    g_free(source);
}

PmonSource *pmon_os_source_new(const PmonMachine *machine)
{
    static const PmonSourceOps ops = {os_read, os_free, os_add, os_explain};
    OsSource *source = g_new(OsSource, 1);
    *source = (OsSource){
        .base = {&ops, .min_period_ns = MIN_PERIOD_NS},
        .host = machine->host,
        .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, file_free),
        .slots = g_array_new(FALSE, FALSE, sizeof(Slot)),
    };
    g_array_set_clear_func(source->slots, slot_clear);
    return &source->base;
}
