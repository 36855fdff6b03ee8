#include "source/os_source.h"

#include <errno.h>

#include "host/cgroup.h"
#include "host/device_names.h"
#include "model/request.h"
#include "model/text.h"
#include "source/cpu_time.h"
#include "source/os_cpus.h"
#include "source/os_total.h"

#define LACKS_DEVICE G_MAXINT
#define LACKS_CGROUP (G_MAXINT - 1)

typedef struct {
    PmonOsTable table;
    int error;                  /* an errno, or LACKS_CGROUP */
    gint64 before_ns, after_ns; /* it was read between the two */
    gboolean runs_with_clock;
    PmonRoster *roster;      /* NULL until a total needs it */
    PmonCpuLines *cpu_lines; /* NULL until a CPU's time needs it */
    gboolean has_other_cpus; /* than when those were looked at */
    const char *cgroup;      /* whose it is, or NULL */
    gboolean is_new;         /* its cgroup was made anew since the read before */
} File;

typedef struct {
    const PmonOsCounter *counter;
    File *file;
    char *key;          /* of the line, or of a CPU's column */
    char *device;       /* NULL for all */
    guint hint;         /* where the key was last time, which keeps many CPUs linear */
    PmonOsTotal *total; /* for all devices; else NULL */
    PmonPolledSlot last;
    guint64 epoch;
    PmonCpuTime cpu_time;
    PmonVerdict absence, device_absence;
    gboolean lacks_device;
    PmonReasonCode break_reason; /* for two readings that do not subtract */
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
static gboolean find_line(Slot *slot)
{
    const PmonOsTable *table = &slot->file->table;
    guint lines = pmon_os_table_lines(table);
    for (guint tried = 0; tried < lines; tried++) {
        guint line = (slot->hint + tried) % lines;
        if (g_str_equal(pmon_os_table_field(table, line, 0), slot->key)) {
            slot->hint = line;
            return TRUE;
        }
    }
    return FALSE;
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

static gboolean read_devices(Slot *slot, guint field, guint64 *value, gboolean *is_continuous)
{
    const PmonOsTable *table = &slot->file->table;
    if (slot->total)
        return pmon_os_total_read(slot->total, field, value, is_continuous);
    gboolean found = FALSE;
    /* Interrupts of two kinds may share a label. */
    gboolean may_repeat = table->kind == PMON_LINES_OF_INTERRUPTS;
    for (guint line = 0; line < pmon_os_table_lines(table) && (!found || may_repeat); line++) {
        if (g_strcmp0(pmon_os_table_device(table, line), slot->device) == 0)
            found = pmon_os_table_add(table, line, field, value);
    }
    slot->lacks_device = !found;
    return found;
}

static gboolean read_cpu_time(Slot *slot, guint64 *value, gboolean *is_continuous)
{
    const File *file = slot->file;
    if (!slot->key || file->has_other_cpus || !find_line(slot))
        return FALSE;
    PmonCpuSample sample = {.before_ns = file->before_ns, .after_ns = file->after_ns};
    guint fields = slot->counter->fields;
    for (guint field = PMON_CPU_USER; field < PMON_CPU_FIELDS; field++) {
        if (!pmon_os_table_add(&file->table, slot->hint, field, &sample.ticks[field]) &&
            fields >> field & 1)
            return FALSE;
        *value += fields >> field & 1 ? sample.ticks[field] : 0;
    }
    /* A sleep in progress shows as idle or as iowait, and may change sides as a whole. */
    if (slot->counter->flags & PMON_OS_IOWAIT)
        *is_continuous &= sample.ticks[PMON_CPU_IDLE] >= slot->cpu_time.last.ticks[PMON_CPU_IDLE];
    if (*is_continuous && file->runs_with_clock && fields & PMON_CPU_BUSY)
        *value = pmon_cpu_time_advance(&slot->cpu_time, &sample);
    else
        pmon_cpu_time_start(&slot->cpu_time, fields, &sample);
    return TRUE;
}

static gboolean read_quota(const PmonOsTable *table, guint64 *millionths)
{
    guint64 quota = 0, period = 0;
    if (!pmon_os_table_add(table, 0, 0, &quota) || !pmon_os_table_add(table, 0, 1, &period) ||
        !period || !g_uint64_checked_mul(millionths, quota, 1000000))
        return FALSE;
    *millionths /= period;
    return TRUE;
}

static gboolean extract(Slot *slot, guint64 *value, gboolean *is_continuous)
{
    const PmonOsTable *table = &slot->file->table;
    guint column = 0, lines = pmon_os_table_lines(table);
    switch (slot->counter->layout) {
    case PMON_OS_HEADED:
        slot->hint = 0;
        return find_line(slot) && find_column(table, slot->hint, slot->counter->heading, &column) &&
               pmon_os_table_add(table, slot->hint + 1, column, value);
    case PMON_OS_CPU_LINES:
        return read_cpu_time(slot, value, is_continuous);
    case PMON_OS_CPU_COLUMNS:
        return find_column(table, 0, slot->key, &slot->hint) &&
               read_devices(slot, slot->hint + 1, value, is_continuous);
    case PMON_OS_INTERFACES:
    case PMON_OS_DISKS:
        return read_devices(slot, g_bit_nth_lsf(slot->counter->fields, -1), value, is_continuous);
    case PMON_OS_CPU_FILE:
    case PMON_OS_NUMBER:
        return add_fields(slot, 0, value);
    case PMON_OS_QUOTA:
        return read_quota(table, value);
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
        return find_line(slot) && add_fields(slot, slot->hint, value);
    }
}

/* A slot without a value holds the cause: the file's error, LACKS_DEVICE, or else 0. */
static PmonPolledSlot read_slot(Slot *slot)
{
    guint64 value = 0;
    gboolean is_continuous = slot->last.epoch != 0 && !slot->file->is_new;
    slot->lacks_device = FALSE;
    if (slot->file->error || !extract(slot, &value, &is_continuous))
        return slot->last = (PmonPolledSlot){slot->lacks_device ? LACKS_DEVICE : slot->file->error};
    slot->epoch += !is_continuous || value < slot->last.value;
    return slot->last = (PmonPolledSlot){value, slot->epoch};
}

static void read_file(const PmonHost *host, File *file)
{
    guint64 identity = file->table.identity;
    file->before_ns = pmon_host_now(host);
    file->error = pmon_os_table_read(&file->table);
    file->after_ns = pmon_host_now(host);
    file->is_new = identity != file->table.identity;
    /* A cgroup loses its files a moment before its folder, and gets them a moment after. */
    if (file->cgroup && (file->error == ENOENT || file->error == ENODEV) &&
        (identity || !pmon_cgroup_identity(host, file->cgroup)))
        file->error = LACKS_CGROUP;
    if (file->error)
        return;
    if (file->roster)
        pmon_roster_update(file->roster);
    file->has_other_cpus = file->cpu_lines && !pmon_cpu_lines_hold(file->cpu_lines);
}

static void os_read(PmonSource *base, PmonReading *reading)
{
    OsSource *source = (OsSource *)base;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, source->files);
    for (File *file; g_hash_table_iter_next(&iter, NULL, (gpointer *)&file);)
        read_file(source->host, file);
    *reading = (PmonReading){0};
    for (guint i = 0; i < base->n_slots; i++)
        *pmon_polled_slot(reading, i) = read_slot(&g_array_index(source->slots, Slot, i));
}

static PmonVerdict explain_absence(const Slot *slot, guint64 cause)
{
    if (cause == LACKS_DEVICE)
        return slot->device_absence;
    if (cause == LACKS_CGROUP)
        return pmon_verdict(PMON_REASON_CGROUP_REMOVED, slot->file->cgroup);
    return cause ? pmon_os_table_explain(&slot->file->table, cause) : slot->absence;
}

static PmonCell os_between(const PmonSource *base, guint index, const PmonPolledSlot *before,
                           const PmonPolledSlot *after, double seconds)
{
    const Slot *slot = &g_array_index(((const OsSource *)base)->slots, Slot, index);
    if (!after->epoch)
        return pmon_cell_absent(explain_absence(slot, after->value));
    if (slot->counter->flags & PMON_OS_LEVEL)
        return pmon_polled_level(after);
    if (!before->epoch) {
        PmonVerdict cause = explain_absence(slot, before->value);
        return cause.is_exhausted ? pmon_cell_absent(cause)
                                  : pmon_cell_gap(PMON_REASON_COUNTER_RESET);
    }
    return pmon_polled_rate(before, after, seconds, slot->break_reason);
}

static void file_free(gpointer data)
{
    File *file = data;
    g_clear_pointer(&file->roster, pmon_roster_free);
    g_clear_pointer(&file->cpu_lines, pmon_cpu_lines_free);
    pmon_os_table_clear(&file->table);
    g_free(file);
}

/* NULL for a cgroup's where there is no unified hierarchy. */
static File *file_for(OsSource *source, const PmonOsCounter *counter, PmonAttachPoint at)
{
    g_autoptr(GString) name = g_string_new(counter->file);
    g_autofree char *number = g_strdup_printf("%d", at.cpu);
    g_string_replace(name, "*", number, 1);
    const char *mount = at.cgroup ? pmon_cgroup_unified_mount(source->host) : NULL;
    if (at.cgroup && !mount)
        return NULL;
    if (at.cgroup)
        g_string_printf(name, "%s%s/%s", mount, at.cgroup[1] ? at.cgroup : "", counter->file);
    File *file = g_hash_table_lookup(source->files, name->str);
    if (!file) {
        file = g_new0(File, 1);
        pmon_os_table_init(&file->table, source->host, name->str,
                           pmon_os_counter_line_kind(counter));
        file->cgroup = at.cgroup;
        file->table.tells_identity = at.cgroup != NULL;
        file->runs_with_clock = pmon_os_table_writer(&file->table) == PMON_WRITTEN_BY_KERNEL;
        read_file(source->host, file);
        g_hash_table_insert(source->files, g_strdup(name->str), file);
    }
    return file;
}

static void slot_clear(gpointer data)
{
    Slot *slot = data;
    g_free(slot->key);
    g_free(slot->device);
    g_clear_pointer(&slot->total, pmon_os_total_free);
}

/* Another letter case, or the ! that /sys has for a slash, will do if it means only one device.
 * This is settled once, so that a device never stands in for its namesake. */
static char *spell_device(const PmonOsTable *table, const char *typed)
{
    g_autofree char *with_slashes = g_strdelimit(g_strdup(typed), "!", '/');
    const char *alike = NULL;
    guint n_alike = 0;
    for (guint line = 0; line < pmon_os_table_lines(table); line++) {
        const char *name = pmon_os_table_device(table, line);
        if (g_strcmp0(name, typed) == 0)
            return g_strdup(typed);
        if (name && (pmon_text_equal(name, typed) || pmon_text_equal(name, with_slashes))) {
            n_alike += g_strcmp0(name, alike) != 0;
            alike = name;
        }
    }
    return g_strdup(n_alike == 1 ? alike : typed);
}

static void choose_cpu(const OsSource *source, Slot *slot, int cpu)
{
    File *file = slot->file;
    if (slot->counter->layout != PMON_OS_CPU_LINES) {
        slot->key = g_strdup_printf("CPU%d", cpu);
        slot->absence = pmon_verdict(PMON_REASON_CPU_OFFLINE, PMON_DECIMAL(cpu));
        return;
    }
    if (!file->cpu_lines)
        file->cpu_lines = pmon_cpu_lines_new(source->host, &file->table);
    slot->key = pmon_cpu_lines_key(file->cpu_lines, cpu, &slot->absence);
}

static void choose_devices(const OsSource *source, Slot *slot, const PmonEvent *event)
{
    File *file = slot->file;
    if (!event->instance) {
        if (!file->roster)
            file->roster = pmon_roster_new(source->host, &file->table);
        slot->total = pmon_os_total_new(file->roster, event->is_level);
        slot->break_reason = PMON_REASON_DEVICES_CHANGED;
        return;
    }
    slot->device = spell_device(&file->table, event->instance);
    g_autofree char *name = pmon_device_name_display(event->instance);
    slot->device_absence = pmon_verdict(PMON_REASON_NO_SUCH_DEVICE, name);
}

static int os_add(PmonSource *base, const PmonEvent *event, PmonAttachPoint at,
                  PmonVerdict *refusal)
{
    OsSource *source = (OsSource *)base;
    const PmonOsCounter *counter = event->os;
    File *file = file_for(source, counter, at);
    if (!file) {
        *refusal = pmon_verdict(PMON_REASON_NO_CGROUP_V2);
        return -1;
    }
    Slot slot = {
        .counter = counter,
        .file = file,
        .key = g_strdup(counter->key),
        .absence = counter->layout == PMON_OS_QUOTA
                       ? pmon_verdict(PMON_REASON_NO_CPU_LIMIT)
                       : pmon_verdict(PMON_REASON_NOT_IN_FILE, file->table.path),
        .break_reason = counter->flags & PMON_OS_IOWAIT ? PMON_REASON_IOWAIT_REVISED
                                                        : PMON_REASON_COUNTER_RESET,
    };
    if (at.kind == PMON_ATTACH_CPU)
        choose_cpu(source, &slot, at.cpu);
    if (file->table.kind != PMON_LINES_PLAIN)
        choose_devices(source, &slot, event);
    if (!read_slot(&slot).epoch) {
        *refusal = explain_absence(&slot, slot.last.value);
        slot_clear(&slot);
        return -1;
    }
    g_array_append_val(source->slots, slot);
    return base->n_slots++;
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
    static const PmonSourceOps ops = {
        .read = os_read, .free = os_free, .add = os_add, .between = os_between};
    OsSource *source = g_new(OsSource, 1);
    *source = (OsSource){
        .base = {&ops, .min_period_ns = PMON_FILE_PERIOD_NS},
        .host = machine->host,
        .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, file_free),
        .slots = g_array_new(FALSE, FALSE, sizeof(Slot)),
    };
    g_array_set_clear_func(source->slots, slot_clear);
    return &source->base;
}
