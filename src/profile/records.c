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

/* What is left of a record. */
typedef struct {
    const guint64 *next;
    gsize n_words;
} Words;

static void clear_record(gpointer data)
{
    PmonRecord *record = data;
    if (record->kind == PMON_RECORD_MAP)
        g_free(record->mapping.path);
    else if (record->kind == PMON_RECORD_SAMPLE || record->kind == PMON_RECORD_WAIT_SAMPLE)
        g_free(record->sample.capture);
}

GArray *pmon_records_new(void)
{
    GArray *records = g_array_new(FALSE, FALSE, sizeof(PmonRecord));
    g_array_set_clear_func(records, clear_record);
    return records;
}

/* NULL if there are not so many. */
static const guint64 *take(Words *words, guint64 count)
{
    if (!words->next || count > words->n_words)
        return words->next = NULL;
    words->n_words -= count;
    words->next += count;
    return words->next - count;
}

static guint64 take_one(Words *words)
{
    const guint64 *word = take(words, 1);
    return word ? *word : 0;
}

/* Leaves out the marks between contexts, and those that are neither the kernel nor the user. */
static void copy_chain(PmonCapture *capture, const guint64 *chain, guint64 length)
{
    guint64 context = PERF_CONTEXT_MAX;
    for (guint64 i = 0; i < length; i++) {
        if (chain[i] >= PERF_CONTEXT_MAX)
            context = chain[i];
        else if (context == PERF_CONTEXT_KERNEL && !capture->n_user)
            capture->room[capture->n_kernel++] = chain[i];
        else if (context == PERF_CONTEXT_USER)
            capture->room[capture->n_kernel + capture->n_user++] = chain[i];
    }
}

/* NULL if the record is too short. */
static PmonCapture *parse_capture(Words *words, guint64 fields)
{
    static const guint8 order[] = {PMON_REGISTER_ORDER};
    guint64 length = fields & PERF_SAMPLE_CALLCHAIN ? take_one(words) : 0;
    const guint64 *chain = take(words, length);
    guint64 abi = fields & PERF_SAMPLE_REGS_USER ? take_one(words) : PERF_SAMPLE_REGS_ABI_NONE;
    const guint64 *registers = take(words, abi ? G_N_ELEMENTS(order) : 0);
    guint64 room = fields & PERF_SAMPLE_STACK_USER ? take_one(words) / sizeof(guint64) : 0;
    const guint64 *bytes = take(words, room);
    guint64 n_bytes = room ? take_one(words) : 0;
    if (!chain || !registers || !bytes || !words->next || n_bytes > room * sizeof(guint64))
        return NULL;

    PmonCapture *capture = pmon_capture_new(length, n_bytes);
    copy_chain(capture, chain, length);
    capture->is_of_other_abi = abi == PERF_SAMPLE_REGS_ABI_32;
    for (guint i = 0; abi && i < G_N_ELEMENTS(order); i++)
        pmon_register_set(&capture->registers, order[i], registers[i]);
    memcpy(capture->bytes, bytes, n_bytes);
    return capture;
}

static gboolean parse_sample(const struct perf_event_header *raw, const PmonSampleLayout *layout,
                             PmonRecord *record)
{
    Words words = {(const guint64 *)(raw + 1), (raw->size - sizeof *raw) / sizeof(guint64)};
    const RawSample *sample = (const void *)take(&words, sizeof *sample / sizeof(guint64));
    guint64 period = layout->fields & PERF_SAMPLE_PERIOD ? take_one(&words) : layout->period;
    if (!sample || !words.next)
        return FALSE;
    int mode = raw->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    *record = (PmonRecord){
        .kind = layout->kind,
        .pid = sample->pid,
        .tid = sample->tid,
        .time_ns = sample->time,
        .sample = {.address = sample->address,
                   .period = MAX(period, 1) * layout->stride,
                   .mode = mode == PERF_RECORD_MISC_USER     ? PMON_MODE_USER
                           : mode == PERF_RECORD_MISC_KERNEL ? PMON_MODE_KERNEL
                                                             : PMON_MODE_OTHER},
    };
    if (!(layout->fields & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER)))
        return TRUE;
    record->sample.capture = parse_capture(&words, layout->fields);
    return record->sample.capture != NULL;
}

static gboolean parse_map(const RawMap *map, gsize size, PmonRecord *record)
{
    if (size < sizeof *map)
        return FALSE;
    record->kind = PMON_RECORD_MAP;
    record->pid = map->pid;
    record->mapping = (PmonMapping){
        .start = map->start,
        .end = map->start + map->size,
        .offset = map->offset,
        .device = makedev(map->major, map->minor),
        .inode = map->inode,
        .path = pmon_mapping_path(map->path, size - sizeof *map),
    };
    return TRUE;
}

static gboolean parse_name(const RawName *name, gsize size, gboolean is_exec, PmonRecord *record)
{
    if (size < sizeof *name)
        return FALSE;
    record->kind = is_exec ? PMON_RECORD_EXEC : PMON_RECORD_RENAME;
    record->pid = name->pid;
    record->tid = name->tid;
    memcpy(record->name, name->name, MIN(size - sizeof *name, sizeof record->name - 1));
    return TRUE;
}

static gboolean parse_task(const RawTask *task, gsize size, gboolean is_fork, PmonRecord *record)
{
    if (size < sizeof *task)
        return FALSE;
    record->kind = is_fork ? PMON_RECORD_FORK : PMON_RECORD_EXIT;
    record->pid = task->pid;
    record->tid = task->tid;
    record->parent.pid = task->parent;
    record->parent.tid = task->parent_tid;
    return TRUE;
}

static gboolean parse_notice(const struct perf_event_header *raw, const PmonRingCursor *cursor,
                             PmonRecord *record)
{
    if (raw->size < sizeof *raw + sizeof(RawTrailer))
        return FALSE;
    const void *body = raw + 1;
    gsize size = (raw->size - sizeof *raw - sizeof(RawTrailer)) & ~(sizeof(guint64) - 1);
    const RawTrailer *trailer = (const void *)((const char *)body + size);
    *record = (PmonRecord){.pid = trailer->pid, .tid = trailer->tid, .time_ns = trailer->time};
    switch (raw->type) {
    case PERF_RECORD_MMAP2:
        return parse_map(body, size, record);
    case PERF_RECORD_COMM:
        return parse_name(body, size, raw->misc & PERF_RECORD_MISC_COMM_EXEC, record);
    case PERF_RECORD_EXIT:
    case PERF_RECORD_FORK:
        return parse_task(body, size, raw->type == PERF_RECORD_FORK, record);
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        record->kind = !(raw->misc & PERF_RECORD_MISC_SWITCH_OUT)        ? PMON_RECORD_SWITCH_IN
                       : raw->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? PMON_RECORD_PREEMPT
                                                                         : PMON_RECORD_BLOCK;
        return record->tid > 0 && (cursor->is_watched || record->kind == PMON_RECORD_SWITCH_IN);
    case PERF_RECORD_THROTTLE:
        record->kind = PMON_RECORD_THROTTLE;
        record->missing.end_ns = trailer->time + THROTTLE_NS;
        return TRUE;
    case PERF_RECORD_LOST:
        record->kind = PMON_RECORD_LOSS;
        record->missing.end_ns = record->time_ns;
        record->missing.count = size < sizeof(RawLoss) ? 0 : ((const RawLoss *)body)->lost;
        return TRUE;
    default:
        return FALSE;
    }
}

void pmon_records_parse(GArray *records, const struct perf_event_header *raw,
                        const PmonSampleLayout *layout, PmonRingCursor *cursor)
{
    gboolean is_sample = raw->type == PERF_RECORD_SAMPLE;
    if (is_sample && ++cursor->n_skipped < layout->stride)
        return;
    if (is_sample)
        cursor->n_skipped = 0;
    PmonRecord record;
    if (!(is_sample ? parse_sample(raw, layout, &record) : parse_notice(raw, cursor, &record)))
        return;
    gint64 time_ns = record.time_ns;
    if (record.kind == PMON_RECORD_LOSS)
        record.time_ns = cursor->last_ns;
    cursor->last_ns = time_ns;
    /* Where only stacks of waits are lost, their times are still known. */
    if (is_sample || layout->kind == PMON_RECORD_SAMPLE)
        g_array_append_val(records, record);
    else
        clear_record(&record);
}

void pmon_records_add_loss(GArray *records, gint64 from_ns, gint64 to_ns)
{
    PmonRecord record = {PMON_RECORD_LOSS, .time_ns = from_ns, .missing.end_ns = to_ns};
    g_array_append_val(records, record);
}

void pmon_records_move(GArray *records, GArray *from)
{
    gsize count;
    g_autofree PmonRecord *moved = g_array_steal(from, &count);
    g_array_append_vals(records, moved, count);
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
