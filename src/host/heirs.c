#include "host/heirs.h"

#include <errno.h>

#include "host/task_rings.h"

#define RING_BYTES (256 << 10)

enum { BEFORE, AFTER, N_MARKERS };

typedef struct {
    GArray *fds, *ids;   /* one for each CPU */
    GHashTable *bearers; /* the threads that have reported it */
} Marker;

typedef struct {
    PmonHeirs *heirs;
    Marker markers[N_MARKERS];
} Ancestor;

struct PmonHeirs {
    PmonKernel *kernel;
    PmonTaskRings *rings;
    GHashTable *ancestors; /* by thread */
    GHashTable *markers;   /* by the ID of each of their events */
    gboolean has_lost;
};

/* A PERF_RECORD_SWITCH, for the fields that open_marker() asks for. */
typedef struct {
    struct perf_event_header header;
    gint32 pid, tid;
    guint64 id;
} Report;

static void ancestor_free(gpointer data)
{
    Ancestor *ancestor = data;
    PmonKernel *kernel = ancestor->heirs->kernel;
    for (Marker *marker = ancestor->markers; marker < ancestor->markers + N_MARKERS; marker++) {
        for (guint i = 0; i < marker->ids->len; i++)
            g_hash_table_remove(ancestor->heirs->markers, &g_array_index(marker->ids, guint64, i));
        for (guint i = 0; i < marker->fds->len; i++)
            kernel->close(kernel, g_array_index(marker->fds, int, i));
        g_array_unref(marker->fds);
        g_array_unref(marker->ids);
        g_hash_table_unref(marker->bearers);
    }
    g_free(ancestor);
}

PmonHeirs *pmon_heirs_new(const PmonHost *host, guint n_threads)
{
    PmonTaskRings *rings = pmon_task_rings_new(host, RING_BYTES, N_MARKERS * n_threads);
    if (!rings)
        return NULL;
    PmonHeirs *heirs = g_new(PmonHeirs, 1);
    *heirs = (PmonHeirs){
        .kernel = host->kernel,
        .rings = rings,
        .ancestors = g_hash_table_new_full(NULL, NULL, NULL, ancestor_free),
        .markers = g_hash_table_new(g_int64_hash, g_int64_equal),
    };
    return heirs;
}

void pmon_heirs_free(PmonHeirs *heirs)
{
    g_hash_table_unref(heirs->ancestors);
    g_hash_table_unref(heirs->markers);
    pmon_task_rings_free(heirs->rings);
    g_free(heirs);
}

static int open_marker(PmonHeirs *heirs, Marker *marker, pid_t thread)
{
    struct perf_event_attr attr = pmon_task_rings_attr();
    attr.context_switch = 1;
    attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_ID;
    int error = pmon_task_rings_open(heirs->rings, &attr, thread, marker->fds);
    g_array_set_size(marker->ids, marker->fds->len);
    for (guint i = 0; i < marker->fds->len && !error; i++) {
        guint64 *id = &g_array_index(marker->ids, guint64, i);
        error = heirs->kernel->ioctl(heirs->kernel, g_array_index(marker->fds, int, i),
                                     PERF_EVENT_IOC_ID, (unsigned long)id);
        g_hash_table_replace(heirs->markers, id, marker);
    }
    return error;
}

int pmon_heirs_begin(PmonHeirs *heirs, pid_t thread)
{
    Ancestor *ancestor = g_new(Ancestor, 1);
    ancestor->heirs = heirs;
    for (guint i = 0; i < N_MARKERS; i++)
        ancestor->markers[i] = (Marker){.fds = g_array_new(FALSE, FALSE, sizeof(int)),
                                        .ids = g_array_new(FALSE, TRUE, sizeof(guint64)),
                                        .bearers = g_hash_table_new(NULL, NULL)};
    g_hash_table_insert(heirs->ancestors, GINT_TO_POINTER(thread), ancestor);
    return open_marker(heirs, &ancestor->markers[BEFORE], thread);
}

int pmon_heirs_end(PmonHeirs *heirs, pid_t thread)
{
    Ancestor *ancestor = g_hash_table_lookup(heirs->ancestors, GINT_TO_POINTER(thread));
    return ancestor ? open_marker(heirs, &ancestor->markers[AFTER], thread) : -EINVAL;
}

void pmon_heirs_forget(PmonHeirs *heirs, pid_t thread)
{
    g_hash_table_remove(heirs->ancestors, GINT_TO_POINTER(thread));
}

static void take_report(const struct perf_event_header *record, gpointer data)
{
    PmonHeirs *heirs = data;
    const Report *report = (const Report *)record;
    heirs->has_lost |= record->type == PERF_RECORD_LOST;
    Marker *marker = record->type == PERF_RECORD_SWITCH
                         ? g_hash_table_lookup(heirs->markers, &report->id)
                         : NULL;
    if (marker)
        g_hash_table_add(marker->bearers, GINT_TO_POINTER(report->tid));
}

gboolean pmon_heirs_listen(PmonHeirs *heirs)
{
    pmon_task_rings_drain(heirs->rings, take_report, heirs);
    return !heirs->has_lost;
}

PmonInheritance pmon_heirs_judge(const PmonHeirs *heirs, pid_t thread, pid_t *ancestor)
{
    PmonInheritance inheritance = PMON_INHERITED_NOTHING;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, heirs->ancestors);
    for (gpointer id, value; g_hash_table_iter_next(&iter, &id, &value);) {
        const Marker *markers = ((Ancestor *)value)->markers;
        if (g_hash_table_contains(markers[AFTER].bearers, GINT_TO_POINTER(thread)))
            return PMON_INHERITED_ALL;
        if (g_hash_table_contains(markers[BEFORE].bearers, GINT_TO_POINTER(thread))) {
            inheritance = PMON_INHERITED_SOME;
            *ancestor = GPOINTER_TO_INT(id);
        }
    }
    return inheritance;
}
