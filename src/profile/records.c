#include "profile/records.h"

#include <string.h>
#include <sys/sysmacros.h>

#include "model/request.h"

/* The kernel lifts a throttle at its next tick. */
#define THROTTLE_NS (10 * PMON_NS_PER_MS)

/* The layouts of perf_event_open(2), for PMON_SAMPLE_FIELDS. */
typedef struct {
    guint64 address;
    gint32 pid, tid;
    guint64 time;
    guint64 period[];
} RawSample;

typedef struct {
    gint32 pid, tid;
    guint64 time;
} RawTrailer;

typedef struct {
    gint32 pid, tid;
    guint64 start, size, offset;
    guint32 major, minor;
    guint64 inode, generation;
    guint32 protection, flags;
    char path[];
} RawMap;

typedef struct {
    gint32 pid, tid;
    char name[];
} RawName;

typedef struct {
    gint32 pid, parent, tid, parent_tid;
} RawTask;

typedef struct {
    guint64 id, lost;
} RawLoss;

static void clear_record(gpointer data)
{
    PmonRecord *record = data;
    if (record->kind == PMON_RECORD_MAP)
        g_free(record->mapping.path);
}

GArray *pmon_records_new(void)
{
    GArray *records = g_array_new(FALSE, FALSE, sizeof(PmonRecord));
    g_array_set_clear_func(records, clear_record);
    return records;
}

static PmonRecord parse_sample(const struct perf_event_header *raw)
{
    const RawSample *sample = (const void *)(raw + 1);
    PmonRecord record = {PMON_RECORD_SAMPLE, sample->pid, sample->time};
    int mode = raw->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    record.sample.address = sample->address;
    record.sample.period = raw->size > sizeof *raw + sizeof *sample ? MAX(*sample->period, 1) : 0;
    record.sample.mode = mode == PERF_RECORD_MISC_USER     ? PMON_MODE_USER
                         : mode == PERF_RECORD_MISC_KERNEL ? PMON_MODE_KERNEL
                                                           : PMON_MODE_OTHER;
    return record;
}

/* @size is that of the body, between header and trailer. */
static gboolean parse_notice(const struct perf_event_header *raw, gsize size, PmonRecord *record)
{
    const RawMap *map = (const void *)(raw + 1);
    const RawName *name = (const void *)(raw + 1);
    const RawTask *task = (const void *)(raw + 1);
    switch (raw->type) {
    case PERF_RECORD_MMAP2:
        record->kind = PMON_RECORD_MAP;
        record->pid = map->pid;
        record->mapping =
            (PmonMapping){map->start,  map->start + map->size,
                          map->offset, makedev(map->major, map->minor),
                          map->inode,  .path = pmon_mapping_path(map->path, size - sizeof *map)};
        return TRUE;
    case PERF_RECORD_COMM:
        record->kind =
            raw->misc & PERF_RECORD_MISC_COMM_EXEC ? PMON_RECORD_EXEC : PMON_RECORD_RENAME;
        record->pid = name->pid;
        g_strlcpy(record->name, name->name, sizeof record->name);
        return name->pid == name->tid;
    case PERF_RECORD_EXIT:
        record->kind = task->pid == task->tid ? PMON_RECORD_EXIT : PMON_RECORD_THREAD_EXIT;
        record->pid = task->pid;
        return TRUE;
    case PERF_RECORD_FORK:
        record->kind = PMON_RECORD_FORK;
        record->pid = task->pid;
        record->parent = task->parent;
        return task->pid == task->tid;
    case PERF_RECORD_THROTTLE:
        record->kind = PMON_RECORD_THROTTLE;
        record->missing.end_ns = record->time_ns + THROTTLE_NS;
        record->missing.count = 0;
        return TRUE;
    default:
        return FALSE;
    }
}

void pmon_records_parse(GArray *records, const struct perf_event_header *raw, gint64 *last_ns)
{
    PmonRecord record = {0};
    if (raw->type == PERF_RECORD_SAMPLE) {
        record = parse_sample(raw);
        g_array_append_val(records, record);
    } else {
        const RawTrailer *trailer = (const RawTrailer *)((const char *)raw + raw->size) - 1;
        record.time_ns = trailer->time;
        if (raw->type == PERF_RECORD_LOST)
            pmon_records_add_loss(records, *last_ns, record.time_ns,
                                  ((const RawLoss *)(raw + 1))->lost);
        else if (parse_notice(raw, raw->size - sizeof *raw - sizeof *trailer, &record))
            g_array_append_val(records, record);
    }
    *last_ns = record.time_ns;
}

void pmon_records_add_loss(GArray *records, gint64 from_ns, gint64 to_ns, guint64 lost)
{
    PmonRecord record = {PMON_RECORD_LOSS, .time_ns = from_ns, .missing = {to_ns, lost}};
    g_array_append_val(records, record);
}

static int compare_times(gconstpointer left, gconstpointer right)
{
    const PmonRecord *a = left, *b = right;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

void pmon_records_sort(GArray *records)
{
    g_array_sort(records, compare_times);
}
