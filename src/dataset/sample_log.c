#include "dataset/sample_log.h"

#include "dataset/numbering.h"

#define BLOCK_ENTRIES 2048
/* In place of a state, since only what runs can be sampled by CPU time. */
#define RUNNING_BY_CPU_TIME 3

typedef struct {
    gint64 time_ns;
    guint64 weight : 40, count : 24;
    guint32 thread;
    guint32 stack : PMON_STACK_BITS, state : 2, stack_end : 4;
} Entry;

G_STATIC_ASSERT(sizeof(Entry) == 24 && PMON_N_STACK_ENDS <= 16);

typedef struct {
    PmonSampleRange range;
    guint first, end;
    Entry entries[BLOCK_ENTRIES];
} Block;

struct PmonSampleLog {
    PmonSampleStacks *stacks;
    gint64 from_ns;
    GQueue blocks; /* none is empty */
    guint length;
    GHashTable *totals;   /* of PmonStoredSample */
    PmonSampleRange left; /* of all that have left the blocks */
    gboolean has_dropped; /* not all of those are in the totals */
};

static Entry pack(const PmonStoredSample *sample)
{
    return (Entry){
        .time_ns = sample->time_ns,
        .weight = sample->weight,
        .count = sample->count,
        .thread = sample->thread,
        .stack = sample->stack,
        .state = sample->by_cpu_time ? RUNNING_BY_CPU_TIME : sample->state,
        .stack_end = sample->stack_end,
    };
}

static PmonStoredSample unpack(const Entry *entry)
{
    return (PmonStoredSample){
        .time_ns = entry->time_ns,
        .weight = entry->weight,
        .count = entry->count,
        .thread = entry->thread,
        .stack = entry->stack,
        .state = entry->state == RUNNING_BY_CPU_TIME ? PMON_RUNNING : entry->state,
        .stack_end = entry->stack_end,
        .by_cpu_time = entry->state == RUNNING_BY_CPU_TIME,
    };
}

static gint64 start_of(const PmonStoredSample *sample)
{
    return sample->time_ns - (sample->state == PMON_RUNNING ? 0 : (gint64)sample->weight);
}

static void widen(PmonSampleRange *range, const PmonStoredSample *sample)
{
    range->first_ns = MIN(range->first_ns, start_of(sample));
    range->last_ns = MAX(range->last_ns, sample->time_ns);
}

gboolean pmon_stored_sample_clip(PmonStoredSample *sample, const PmonSampleScan *scan)
{
    if (sample->state == PMON_RUNNING)
        return sample->time_ns >= scan->from_ns && sample->time_ns < scan->to_ns;
    gint64 start_ns = MAX(start_of(sample), scan->from_ns);
    sample->time_ns = MIN(sample->time_ns, scan->to_ns);
    sample->weight = (guint64)sample->time_ns - start_ns;
    return start_ns < sample->time_ns;
}

static guint place_hash(gconstpointer data)
{
    const PmonStoredSample *sample = data;
    return pmon_hash_key(pmon_pair(sample->thread, sample->stack));
}

static gboolean place_equal(gconstpointer left, gconstpointer right)
{
    return pmon_stored_sample_same_place(left, right);
}

PmonSampleLog *pmon_sample_log_new(PmonSampleStacks *stacks, gint64 from_ns)
{
    PmonSampleLog *log = g_new(PmonSampleLog, 1);
    *log = (PmonSampleLog){
        .stacks = stacks,
        .from_ns = from_ns,
        .totals = g_hash_table_new_full(place_hash, place_equal, g_free, NULL),
        .left = PMON_NO_SAMPLE_RANGE,
    };
    return log;
}

void pmon_sample_log_free(PmonSampleLog *log)
{
    g_queue_clear_full(&log->blocks, g_free);
    g_hash_table_unref(log->totals);
    g_free(log);
}

void pmon_sample_log_append(PmonSampleLog *log, const PmonStoredSample *sample)
{
    Block *block = log->blocks.tail ? log->blocks.tail->data : NULL;
    if (!block || block->end == BLOCK_ENTRIES) {
        block = g_new(Block, 1);
        block->range = PMON_NO_SAMPLE_RANGE;
        block->first = block->end = 0;
        g_queue_push_tail(&log->blocks, block);
    }
    block->entries[block->end++] = pack(sample);
    widen(&block->range, sample);
    log->length++;
}

static PmonStoredSample take_oldest(PmonSampleLog *log)
{
    Block *block = log->blocks.head->data;
    PmonStoredSample sample = unpack(&block->entries[block->first++]);
    if (block->first == block->end)
        g_free(g_queue_pop_head(&log->blocks));
    log->length--;
    widen(&log->left, &sample);
    return sample;
}

static void release(PmonSampleLog *log, const PmonStoredSample *sample)
{
    pmon_sample_names_release_thread(log->stacks->names, sample->thread);
    pmon_sample_stacks_release(log->stacks, sample->stack);
}

void pmon_sample_log_drop_oldest(PmonSampleLog *log)
{
    PmonStoredSample sample = take_oldest(log);
    release(log, &sample);
    log->has_dropped = TRUE;
}

static void fold_oldest(PmonSampleLog *log)
{
    PmonStoredSample sample = take_oldest(log);
    PmonStoredSample *total = g_hash_table_lookup(log->totals, &sample);
    if (total) {
        total->weight += sample.weight;
        total->count += sample.count;
        release(log, &sample);
    } else {
        g_hash_table_add(log->totals, g_memdup2(&sample, sizeof sample));
    }
}

void pmon_sample_log_fold(PmonSampleLog *log, guint length, guint max_totals)
{
    while (log->length > length) {
        /* Adding only to the known places would favour them, so a full table takes nothing. */
        if (log->has_dropped || g_hash_table_size(log->totals) >= max_totals)
            pmon_sample_log_drop_oldest(log);
        else
            fold_oldest(log);
    }
}

gint64 pmon_sample_log_oldest_ns(const PmonSampleLog *log)
{
    const Block *block = log->blocks.head ? log->blocks.head->data : NULL;
    return block ? block->entries[block->first].time_ns : G_MAXINT64;
}

static gboolean release_total(gpointer total, gpointer value, gpointer log)
{
    release(log, total);
    return TRUE;
}

void pmon_sample_log_drop_totals(PmonSampleLog *log, gint64 time_ns)
{
    if (log->left.last_ns < time_ns && g_hash_table_foreach_remove(log->totals, release_total, log))
        log->has_dropped = TRUE;
}

static gboolean is_wanted(const PmonStoredSample *sample, const PmonSampleScan *scan)
{
    return scan->is_replay || !sample->by_cpu_time == !scan->by_cpu_time;
}

static void scan_block(const Block *block, const PmonSampleScan *scan, PmonStoredSampleFunc func,
                       gpointer data)
{
    if (block->range.first_ns >= scan->to_ns || block->range.last_ns < scan->from_ns)
        return;
    for (guint i = block->first; i < block->end; i++) {
        PmonStoredSample sample = unpack(&block->entries[i]);
        if (is_wanted(&sample, scan) && pmon_stored_sample_clip(&sample, scan))
            func(&sample, data);
    }
}

PmonSampleRange pmon_sample_log_scan(const PmonSampleLog *log, const PmonSampleScan *scan,
                                     PmonStoredSampleFunc func, gpointer data)
{
    gboolean holds_totals = !scan->is_replay && scan->to_ns > log->left.last_ns &&
                            scan->from_ns <= MAX(log->left.first_ns, log->from_ns);
    GHashTableIter iter;
    gpointer total;
    g_hash_table_iter_init(&iter, log->totals);
    while (holds_totals && g_hash_table_iter_next(&iter, &total, NULL)) {
        if (is_wanted(total, scan))
            func(total, data);
    }
    for (const GList *link = log->blocks.head; link; link = link->next)
        scan_block(link->data, scan, func, data);

    if ((holds_totals && !log->has_dropped) || scan->from_ns >= scan->to_ns)
        return PMON_NO_SAMPLE_RANGE;
    return (PmonSampleRange){.first_ns = MAX(log->left.first_ns, scan->from_ns),
                             .last_ns = MIN(log->left.last_ns, scan->to_ns - 1)};
}
