#include "dataset/sample_store.h"

#include "dataset/sample_names.h"

struct PmonSampleStore {
    PmonSampleLimits limits;
    PmonSampleNames *names;
    PmonSample *ring; /* made for the first batch; its pages stay untouched until they are needed */
    guint64 oldest, next;
    GHashTable *folded;
    gint64 folded_from_ns, folded_to_ns; /* around all that have left the ring */
    gboolean has_dropped;                /* not all of those are in the totals */
};

static guint place_hash(gconstpointer data)
{
    const PmonSample *sample = data;
    return sample->location * 65599 + sample->thread;
}

static gboolean place_equal(gconstpointer left, gconstpointer right)
{
    return pmon_sample_same_place(left, right);
}

static GHashTable *totals_new(void)
{
    return g_hash_table_new_full(place_hash, place_equal, g_free, NULL);
}

/* TRUE if its place is a new one. */
static gboolean add_to_totals(GHashTable *totals, const PmonSample *sample)
{
    PmonSample *total = g_hash_table_lookup(totals, sample);
    if (total)
        pmon_sample_merge(total, sample);
    else
        g_hash_table_add(totals, g_memdup2(sample, sizeof *sample));
    return !total;
}

PmonSampleStore *pmon_sample_store_new(PmonSampleLimits limits)
{
    g_assert(limits.samples > 0);
    PmonSampleStore *store = g_new(PmonSampleStore, 1);
    *store = (PmonSampleStore){
        .limits = limits,
        .names = pmon_sample_names_new(),
        .folded = totals_new(),
        .folded_from_ns = G_MAXINT64,
        .folded_to_ns = G_MININT64,
    };
    return store;
}

void pmon_sample_store_free(PmonSampleStore *store)
{
    g_free(store->ring);
    g_hash_table_unref(store->folded);
    pmon_sample_names_free(store->names);
    g_free(store);
}

static PmonSample *slot(const PmonSampleStore *store, guint64 number)
{
    return &store->ring[number % store->limits.samples];
}

static void fold_oldest(PmonSampleStore *store)
{
    const PmonSample *sample = slot(store, store->oldest++);
    store->folded_from_ns = MIN(store->folded_from_ns, sample->time_ns);
    store->folded_to_ns = MAX(store->folded_to_ns, sample->time_ns);
    /* Adding only to the known places would favour them, so a full table takes nothing. */
    store->has_dropped |= g_hash_table_size(store->folded) >= store->limits.folded;
    if (store->has_dropped || !add_to_totals(store->folded, sample))
        pmon_sample_names_release(store->names, sample);
}

static gboolean release_total(gpointer total, gpointer value, gpointer names)
{
    pmon_sample_names_release(names, total);
    return TRUE;
}

static gboolean has_too_many_names(const PmonSampleStore *store)
{
    return pmon_sample_names_bytes(store->names) > store->limits.name_bytes;
}

void pmon_sample_store_add(PmonSampleStore *store, const PmonSampleBatch *batch)
{
    if (!store->ring)
        store->ring = g_new0(PmonSample, store->limits.samples);
    pmon_sample_names_open(store->names, batch);
    for (guint i = 0; i < batch->samples->len; i++) {
        const PmonSample *sample = &g_array_index(batch->samples, PmonSample, i);
        if (!pmon_sample_names_hold(store->names, sample))
            continue;
        if (store->next - store->oldest == store->limits.samples)
            fold_oldest(store);
        *slot(store, store->next++) = *sample;
    }
    pmon_sample_names_close(store->names, batch);

    if (has_too_many_names(store)) {
        store->has_dropped = TRUE;
        g_hash_table_foreach_remove(store->folded, release_total, store->names);
    }
    while (has_too_many_names(store))
        fold_oldest(store);
}

gboolean pmon_sample_store_add_up(const PmonSampleStore *store, gint64 from_ns, gint64 to_ns,
                                  gboolean by_cpu_time, PmonSampleTotalFunc func, gpointer data)
{
    g_autoptr(GHashTable) totals = totals_new();
    GHashTableIter iter;
    const PmonSample *sample;
    gboolean holds_folded = from_ns <= store->folded_from_ns && to_ns > store->folded_to_ns;
    g_hash_table_iter_init(&iter, store->folded);
    while (holds_folded && g_hash_table_iter_next(&iter, (gpointer *)&sample, NULL)) {
        if (sample->by_cpu_time == by_cpu_time)
            add_to_totals(totals, sample);
    }
    for (guint64 i = store->oldest; i < store->next; i++) {
        sample = slot(store, i);
        if (sample->time_ns >= from_ns && sample->time_ns < to_ns &&
            sample->by_cpu_time == by_cpu_time)
            add_to_totals(totals, sample);
    }

    g_hash_table_iter_init(&iter, totals);
    while (g_hash_table_iter_next(&iter, (gpointer *)&sample, NULL)) {
        PmonSampleTotal total = {
            .process = pmon_sample_names_process(store->names, sample->thread),
            .location = pmon_sample_names_location(store->names, sample->location),
            .time_ns = sample->time_ns,
            .weight = sample->weight,
            .count = sample->count,
        };
        func(&total, data);
    }
    if (holds_folded)
        return !store->has_dropped;
    return from_ns > store->folded_to_ns || to_ns <= store->folded_from_ns;
}
