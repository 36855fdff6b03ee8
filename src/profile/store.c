#include "profile/store.h"

#include "model/request.h"

#define MAX_HOLES 4096
/* A burst at one place takes one entry each millisecond, if it is among the latest few. */
#define MERGE_NS PMON_NS_PER_MS
#define MERGE_DEPTH 8

typedef struct {
    gint64 from_ns, to_ns;
    guint64 lost;
} Hole;

struct PmonStore {
    PmonSample *samples; /* a ring, whose pages stay untouched until they are needed */
    guint max_samples, max_folded;
    guint64 n_added;
    GHashTable *folded;
    gint64 folded_from_ns, folded_to_ns;
    gboolean folded_overflowed;
    GArray *holes;
};

PmonProgram *pmon_program_new(pid_t pid, guint64 serial, const char *name)
{
    PmonProgram *program = g_new(PmonProgram, 1);
    *program = (PmonProgram){1, pid, serial};
    g_strlcpy(program->name, name, sizeof program->name);
    return program;
}

void pmon_program_unref(PmonProgram *program)
{
    if (g_atomic_int_dec_and_test(&program->references))
        g_free(program);
}

static void hold(const PmonSample *sample)
{
    g_atomic_int_inc(&sample->program->references);
    pmon_module_ref(sample->module);
}

static void release(const PmonSample *sample)
{
    pmon_program_unref(sample->program);
    pmon_module_unref(sample->module);
}

static void total_free(gpointer total)
{
    release(total);
    g_free(total);
}

static guint place_hash(gconstpointer data)
{
    const PmonSample *sample = data;
    return (sample->offset * 31 + (guintptr)sample->module) * 31 + (guintptr)sample->program;
}

static gboolean place_equal(gconstpointer left, gconstpointer right)
{
    const PmonSample *a = left, *b = right;
    return a->offset == b->offset && a->module == b->module && a->program == b->program &&
           a->by_cpu_time == b->by_cpu_time;
}

static void merge(PmonSample *total, const PmonSample *sample)
{
    total->weight += sample->weight;
    total->count += sample->count;
}

/* Returns the total if it is a new one, which the caller then owns. */
static PmonSample *add_to_totals(GHashTable *totals, const PmonSample *sample)
{
    PmonSample *total = g_hash_table_lookup(totals, sample);
    if (total) {
        merge(total, sample);
        return NULL;
    }
    total = g_memdup2(sample, sizeof *sample);
    hold(total);
    g_hash_table_add(totals, total);
    return total;
}

PmonStore *pmon_store_new(guint max_samples, guint max_folded)
{
    PmonStore *store = g_new(PmonStore, 1);
    *store = (PmonStore){
        .samples = g_new(PmonSample, max_samples),
        .max_samples = max_samples,
        .max_folded = max_folded,
        .folded = g_hash_table_new_full(place_hash, place_equal, total_free, NULL),
        .folded_from_ns = G_MAXINT64,
        .folded_to_ns = G_MININT64,
        .holes = g_array_new(FALSE, FALSE, sizeof(Hole)),
    };
    return store;
}

static guint n_stored(const PmonStore *store)
{
    return MIN(store->n_added, store->max_samples);
}

void pmon_store_free(PmonStore *store)
{
    for (guint i = 0; i < n_stored(store); i++)
        release(&store->samples[i]);
    g_free(store->samples);
    g_hash_table_unref(store->folded);
    g_array_unref(store->holes);
    g_free(store);
}

static void fold(PmonStore *store, const PmonSample *sample)
{
    store->folded_from_ns = MIN(store->folded_from_ns, sample->time_ns);
    store->folded_to_ns = MAX(store->folded_to_ns, sample->time_ns);
    /* Adding only to the known places would favour them, so a full table takes nothing. */
    if (g_hash_table_size(store->folded) >= store->max_folded)
        store->folded_overflowed = TRUE;
    else
        add_to_totals(store->folded, sample);
    release(sample);
}

void pmon_store_add(PmonStore *store, const PmonSample *sample)
{
    g_assert(store->max_samples > 0);
    for (guint back = 1; back <= MIN(MERGE_DEPTH, n_stored(store)); back++) {
        PmonSample *recent = &store->samples[(store->n_added - back) % store->max_samples];
        if (sample->time_ns - recent->time_ns < MERGE_NS && place_equal(recent, sample)) {
            merge(recent, sample);
            return;
        }
    }
    hold(sample);
    PmonSample *slot = &store->samples[store->n_added % store->max_samples];
    if (store->n_added++ >= store->max_samples)
        fold(store, slot);
    *slot = *sample;
}

void pmon_store_add_hole(PmonStore *store, gint64 from_ns, gint64 to_ns, guint64 lost)
{
    if (store->holes->len == MAX_HOLES) {
        Hole *old = (Hole *)store->holes->data;
        old[1] = (Hole){MIN(old[0].from_ns, old[1].from_ns), MAX(old[0].to_ns, old[1].to_ns),
                        old[0].lost + old[1].lost};
        g_array_remove_index(store->holes, 0);
    }
    Hole hole = {from_ns, to_ns, lost};
    g_array_append_val(store->holes, hole);
}

static void add_to_excerpt(PmonExcerpt *excerpt, GHashTable *index, const PmonSample *sample)
{
    PmonSample *total = add_to_totals(index, sample);
    if (total)
        g_ptr_array_add(excerpt->totals, total);
}

PmonExcerpt pmon_store_excerpt(const PmonStore *store, gint64 from_ns, gint64 to_ns,
                               gboolean by_cpu_time)
{
    PmonExcerpt excerpt = {g_ptr_array_new_with_free_func(total_free)};
    g_autoptr(GHashTable) index = g_hash_table_new(place_hash, place_equal);
    for (guint i = 0; i < n_stored(store); i++) {
        const PmonSample *sample = &store->samples[i];
        if (sample->time_ns >= from_ns && sample->time_ns < to_ns &&
            sample->by_cpu_time == by_cpu_time)
            add_to_excerpt(&excerpt, index, sample);
    }

    if (from_ns <= store->folded_from_ns && to_ns > store->folded_to_ns) {
        GHashTableIter iter;
        g_hash_table_iter_init(&iter, store->folded);
        for (gpointer total; g_hash_table_iter_next(&iter, &total, NULL);) {
            if (((PmonSample *)total)->by_cpu_time == by_cpu_time)
                add_to_excerpt(&excerpt, index, total);
        }
        excerpt.forgotten = store->folded_overflowed;
    } else {
        excerpt.forgotten = from_ns <= store->folded_to_ns && to_ns > store->folded_from_ns;
    }

    for (guint i = 0; i < store->holes->len; i++) {
        const Hole *hole = &g_array_index(store->holes, Hole, i);
        if (hole->from_ns < to_ns && hole->to_ns >= from_ns) {
            excerpt.has_holes = TRUE;
            excerpt.lost += hole->lost;
        }
    }
    return excerpt;
}
