#include "dataset/sample_store.h"

#include <math.h>

#include "model/request.h"

#define SAMPLES_PER_WAIT 4
/* How far apart two pieces of a wait may be, as clocks are converted and files round them. */
#define JOIN_NS (PMON_NS_PER_MS / 10)
/* A wait that got no piece for this long is over. */
#define WAIT_OVER_NS (5000 * PMON_NS_PER_MS)
/* A sample that is too large for one entry takes up to this many. */
#define MAX_PARTS 64
#define GROUP_SAMPLES 64
#define NOT_DEFINED G_MAXUINT32
#define MAX_TIME_NS (G_MAXINT64 / 2)

struct PmonSampleStore {
    PmonSampleLimits limits;
    PmonSampleNames *names;
    PmonSampleStacks *stacks;
    PmonSampleLog *running, *waits;
    /* Each thread's last wait, by its ID. It stays out of the log while more pieces may come, so
     * that a sleeping thread takes next to no room and the log stays in the order of time. */
    GHashTable *open_waits;
    gint64 latest_ns;
};

PmonSampleStore *pmon_sample_store_new(gint64 from_ns)
{
    PmonSampleStore *store = g_new0(PmonSampleStore, 1);
    store->names = pmon_sample_names_new();
    store->stacks = pmon_sample_stacks_new(store->names);
    store->running = pmon_sample_log_new(store->stacks, from_ns);
    store->waits = pmon_sample_log_new(store->stacks, from_ns);
    store->open_waits = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    store->latest_ns = -MAX_TIME_NS;
    return store;
}

void pmon_sample_store_free(PmonSampleStore *store)
{
    g_hash_table_unref(store->open_waits);
    pmon_sample_log_free(store->running);
    pmon_sample_log_free(store->waits);
    pmon_sample_stacks_free(store->stacks);
    pmon_sample_names_free(store->names);
    g_free(store);
}

const PmonSampleStacks *pmon_sample_store_stacks(const PmonSampleStore *store)
{
    return store->stacks;
}

static void log_wait(PmonSampleStore *store, const PmonStoredSample *wait)
{
    pmon_sample_log_append(store->waits, wait);
    pmon_sample_log_fold(store->waits, store->limits.samples / SAMPLES_PER_WAIT,
                         store->limits.folded);
}

static void close_waits_before(PmonSampleStore *store, gint64 time_ns)
{
    GHashTableIter iter;
    const PmonStoredSample *wait;
    g_hash_table_iter_init(&iter, store->open_waits);
    while (g_hash_table_iter_next(&iter, NULL, (gpointer *)&wait)) {
        if (wait->time_ns < time_ns) {
            log_wait(store, wait);
            g_hash_table_iter_remove(&iter);
        }
    }
}

static gboolean continues(const PmonStoredSample *wait, const PmonStoredSample *piece)
{
    gint64 start_ns = piece->time_ns - (gint64)piece->weight;
    return !piece->count && pmon_stored_sample_same_place(wait, piece) &&
           start_ns >= wait->time_ns - JOIN_NS && start_ns <= wait->time_ns + JOIN_NS &&
           wait->weight + piece->weight <= PMON_MAX_ENTRY_WEIGHT;
}

static void add_entry(PmonSampleStore *store, const PmonStoredSample *sample)
{
    gpointer key = GUINT_TO_POINTER(sample->thread);
    PmonStoredSample *wait =
        sample->state == PMON_RUNNING ? NULL : g_hash_table_lookup(store->open_waits, key);
    if (wait && continues(wait, sample)) {
        wait->time_ns = sample->time_ns;
        wait->weight += sample->weight;
        return;
    }
    if (!pmon_sample_names_hold_thread(store->names, sample->thread))
        return;
    pmon_sample_stacks_hold(store->stacks, sample->stack);
    if (sample->state == PMON_RUNNING) {
        pmon_sample_log_append(store->running, sample);
        pmon_sample_log_fold(store->running, store->limits.samples, store->limits.folded);
    } else if (wait) {
        log_wait(store, wait);
        *wait = *sample;
    } else {
        g_hash_table_insert(store->open_waits, key, g_memdup2(sample, sizeof *sample));
    }
}

static void add_sample(PmonSampleStore *store, const PmonSample *sample, guint32 stack)
{
    guint64 weight = llrint(sample->weight), count = sample->count;
    gboolean is_wait = sample->state != PMON_RUNNING;
    while (weight || count) {
        PmonStoredSample part = {
            .weight = MIN(weight, PMON_MAX_ENTRY_WEIGHT),
            .count = MIN(count, PMON_MAX_ENTRY_COUNT),
            .thread = sample->thread,
            .stack = stack,
            .state = sample->state,
            .stack_end = sample->stack_end,
            .by_cpu_time = sample->by_cpu_time && !is_wait,
        };
        weight -= part.weight;
        count -= part.count;
        part.time_ns = sample->time_ns - (is_wait ? (gint64)weight : 0);
        add_entry(store, &part);
    }
    store->latest_ns = MAX(store->latest_ns, sample->time_ns);
}

static gboolean is_possible(const PmonSample *sample)
{
    return sample->state <= PMON_PREEMPTED && sample->stack_end < PMON_N_STACK_ENDS &&
           sample->weight >= 0 && sample->weight <= MAX_PARTS * (double)PMON_MAX_ENTRY_WEIGHT &&
           sample->count <= MAX_PARTS * (guint64)PMON_MAX_ENTRY_COUNT &&
           sample->time_ns > -MAX_TIME_NS && sample->time_ns < MAX_TIME_NS;
}

/* A batch's @call in the store's terms. @stack_of has the stacks of the batch's first @n_known. */
static PmonCall translate(const PmonSampleStore *store, const guint32 *stack_of, guint n_known,
                          PmonCall call)
{
    if (call.caller > n_known || (call.caller && !stack_of[call.caller]) ||
        !pmon_sample_names_find_slot(store->names, call.location, &call.location))
        return (PmonCall){.location = NOT_DEFINED};
    call.caller = stack_of[call.caller];
    return call;
}

static guint32 obtain_stack(PmonSampleStore *store, PmonCall call)
{
    return call.location == NOT_DEFINED ? PMON_NO_CALL
                                        : pmon_sample_stacks_obtain(store->stacks, call);
}

static void add_group(PmonSampleStore *store, const PmonSample *samples, guint count,
                      const guint32 *stack_of, guint n_calls)
{
    PmonCall innermost[GROUP_SAMPLES];
    for (guint i = 0; i < count; i++)
        innermost[i] =
            translate(store, stack_of, n_calls,
                      (PmonCall){.caller = samples[i].callers, .location = samples[i].location});
    pmon_sample_stacks_prefetch(store->stacks, innermost, count);
    for (guint i = 0; i < count; i++) {
        guint32 stack = obtain_stack(store, innermost[i]);
        if (stack && is_possible(&samples[i]))
            add_sample(store, &samples[i], stack);
        pmon_sample_stacks_release(store->stacks, stack);
    }
}

static void add_samples(PmonSampleStore *store, const PmonSampleBatch *batch)
{
    guint n_calls = batch->calls->len;
    g_autofree guint32 *stack_of = g_new0(guint32, n_calls + 1);
    for (guint i = 1; i <= n_calls; i++)
        stack_of[i] = obtain_stack(
            store, translate(store, stack_of, i - 1, *pmon_sample_batch_call(batch, i)));
    for (guint i = 0; i < batch->samples->len; i += GROUP_SAMPLES)
        add_group(store, &g_array_index(batch->samples, PmonSample, i),
                  MIN(batch->samples->len - i, GROUP_SAMPLES), stack_of, n_calls);
    for (guint i = 1; i <= n_calls; i++)
        pmon_sample_stacks_release(store->stacks, stack_of[i]);
}

static gboolean has_too_many_names(const PmonSampleStore *store)
{
    return pmon_sample_names_bytes(store->names) + pmon_sample_stacks_bytes(store->stacks) >
           store->limits.name_bytes;
}

static void make_room_for_names(PmonSampleStore *store)
{
    if (has_too_many_names(store)) {
        pmon_sample_log_drop_totals(store->running, G_MAXINT64);
        pmon_sample_log_drop_totals(store->waits, G_MAXINT64);
    }
    while (has_too_many_names(store)) {
        gint64 sample_ns = pmon_sample_log_oldest_ns(store->running);
        gint64 wait_ns = pmon_sample_log_oldest_ns(store->waits);
        if (MIN(sample_ns, wait_ns) < G_MAXINT64)
            pmon_sample_log_drop_oldest(sample_ns < wait_ns ? store->running : store->waits);
        else if (g_hash_table_size(store->open_waits))
            close_waits_before(store, G_MAXINT64);
        else
            break;
    }
}

void pmon_sample_store_add(PmonSampleStore *store, const PmonSampleBatch *batch,
                           PmonSampleLimits limits)
{
    store->limits = limits;
    pmon_sample_names_open(store->names, batch);
    add_samples(store, batch);
    pmon_sample_names_close(store->names, batch);
    close_waits_before(store, store->latest_ns - WAIT_OVER_NS);
    make_room_for_names(store);
}

void pmon_sample_store_forget_before(PmonSampleStore *store, gint64 time_ns)
{
    close_waits_before(store, time_ns);
    PmonSampleLog *logs[] = {store->running, store->waits};
    for (guint i = 0; i < G_N_ELEMENTS(logs); i++) {
        while (pmon_sample_log_oldest_ns(logs[i]) < time_ns)
            pmon_sample_log_drop_oldest(logs[i]);
        pmon_sample_log_drop_totals(logs[i], time_ns);
    }
}

PmonSampleRange pmon_sample_store_scan(const PmonSampleStore *store, const PmonSampleScan *scan,
                                       PmonStoredSampleFunc func, gpointer data)
{
    PmonSampleRange missing =
        pmon_sample_log_scan(scan->waits ? store->waits : store->running, scan, func, data);
    GHashTableIter iter;
    const PmonStoredSample *open;
    g_hash_table_iter_init(&iter, store->open_waits);
    while (scan->waits && g_hash_table_iter_next(&iter, NULL, (gpointer *)&open)) {
        PmonStoredSample wait = *open;
        if (pmon_stored_sample_clip(&wait, scan))
            func(&wait, data);
    }
    return missing;
}
