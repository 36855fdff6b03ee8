#include "host/exec_watch.h"

#include <glib-unix.h>

#include "host/attachment.h"
#include "host/escapes.h"
#include "host/task_rings.h"
#include "host/threads.h"

#define RING_BYTES (128 << 10)
#define SEARCH_MS 100
/* After a search, the next waits this many times as long as it took. */
#define SEARCH_REST 100

typedef enum { NOTE_EXEC, NOTE_MAPPING, NOTE_LOSS, NOTE_EXIT } NoteKind;

typedef struct {
    NoteKind kind;
    pid_t pid;
    gint64 time_ns;
    char name[16];
} Note;

struct PmonExecWatch {
    const PmonHost *host;
    PmonTarget family;
    PmonEscapes *escapes;
    PmonTaskRings *rings; /* NULL where records cannot be had */
    GArray *fds;
    GArray *notes; /* not yet passed on */
    gint64 drained_ns;
    gint64 last_record_ns;
    gint64 unseen_since_ns; /* from then on only a search can tell; G_MAXINT64 for no such time */
    gint64 next_search_ns;
    guint source;
};

static int open_trackers(pid_t thread, GArray *fds, gpointer data)
{
    const PmonExecWatch *watch = data;
    struct perf_event_attr attr = pmon_task_rings_attr();
    attr.comm = attr.comm_exec = attr.mmap = attr.task = 1;
    attr.sample_type = PERF_SAMPLE_TIME;
    attr.inherit = !pmon_target_is_threads(&watch->family);
    return pmon_task_rings_open(watch->rings, &attr, thread, fds);
}

static void track(PmonExecWatch *watch, const PmonTarget *target)
{
    g_autoptr(GArray) threads = pmon_target_threads(target);
    watch->rings = pmon_task_rings_new(watch->host, RING_BYTES, threads->len);
    if (!watch->rings)
        return;
    g_auto(PmonAttachment) attachment = {0};
    if (pmon_attachment_open(&attachment, watch->host, target, open_trackers, watch)) {
        g_clear_pointer(&watch->rings, pmon_task_rings_free);
        return;
    }
    watch->fds = g_steal_pointer(&attachment.fds);
    watch->unseen_since_ns = G_MAXINT64;
    for (guint i = 0; i < attachment.denied->len; i++)
        pmon_escapes_add_protected(watch->escapes, g_array_index(attachment.denied, pid_t, i), 0);
}

PmonExecWatch *pmon_exec_watch_new(const PmonHost *host, const PmonTarget *target)
{
    PmonExecWatch *watch = g_new(PmonExecWatch, 1);
    *watch = (PmonExecWatch){
        .host = host,
        .family = pmon_target_copy(target),
        .escapes = pmon_escapes_new(),
        .notes = g_array_new(FALSE, FALSE, sizeof(Note)),
    };
    watch->family.kind = PMON_TARGET_PROCESS;
    if (!target->children_since)
        watch->family.children_since = pmon_process_clock();
    track(watch, target);
    return watch;
}

void pmon_exec_watch_free(PmonExecWatch *watch)
{
    g_clear_handle_id(&watch->source, g_source_remove);
    for (guint i = 0; watch->fds && i < watch->fds->len; i++)
        watch->host->kernel->close(watch->host->kernel, g_array_index(watch->fds, int, i));
    g_clear_pointer(&watch->fds, g_array_unref);
    g_clear_pointer(&watch->rings, pmon_task_rings_free);
    pmon_escapes_free(watch->escapes);
    pmon_target_clear(&watch->family);
    g_array_unref(watch->notes);
    g_free(watch);
}

/* Each of these records starts with the process's ID, and ends with its time. */
static void take_record(const struct perf_event_header *record, gpointer data)
{
    PmonExecWatch *watch = data;
    if (record->size == sizeof *record) {
        Note loss = {.kind = NOTE_LOSS, .time_ns = watch->last_record_ns};
        g_array_append_val(watch->notes, loss);
        watch->unseen_since_ns = MIN(watch->unseen_since_ns, loss.time_ns);
        return;
    }
    const gint32 *ids = (const gint32 *)(record + 1);
    Note note = {.pid = ids[0],
                 .time_ns = ((const gint64 *)((const char *)record + record->size))[-1]};
    watch->last_record_ns = note.time_ns;
    if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC) {
        note.kind = NOTE_EXEC;
        g_strlcpy(note.name, (const char *)(ids + 2), sizeof note.name);
    } else if (record->type == PERF_RECORD_MMAP) {
        note.kind = NOTE_MAPPING;
    } else if (record->type == PERF_RECORD_EXIT && ids[0] == ids[2]) {
        note.kind = NOTE_EXIT;
    } else {
        return;
    }
    g_array_append_val(watch->notes, note);
}

static int compare_notes(gconstpointer left, gconstpointer right)
{
    const Note *a = left, *b = right;
    return a->time_ns != b->time_ns ? (a->time_ns > b->time_ns ? 1 : -1)
                                    : (int)a->kind - (int)b->kind;
}

static void pass_on(PmonExecWatch *watch, const Note *note)
{
    if (note->kind == NOTE_EXEC)
        pmon_escapes_note_exec(watch->escapes, note->pid, note->name, note->time_ns);
    else if (note->kind == NOTE_MAPPING)
        pmon_escapes_note_mapping(watch->escapes, note->pid);
    else if (note->kind == NOTE_LOSS)
        pmon_escapes_note_loss(watch->escapes, pmon_host_now(watch->host));
    else
        pmon_escapes_note_exit(watch->escapes, note->pid);
}

void pmon_exec_watch_drain(PmonExecWatch *watch)
{
    gint64 now_ns = pmon_host_now(watch->host);
    if (watch->rings)
        pmon_task_rings_drain(watch->rings, take_record, watch);
    watch->drained_ns = now_ns;
    g_array_sort(watch->notes, compare_notes);
    /* Of a later note, an earlier one may lie in a ring that had been read by then. */
    guint n_ripe = 0;
    for (; n_ripe < watch->notes->len; n_ripe++) {
        const Note *note = &g_array_index(watch->notes, Note, n_ripe);
        if (note->time_ns > now_ns)
            break;
        pass_on(watch, note);
    }
    if (n_ripe)
        g_array_remove_range(watch->notes, 0, n_ripe);
    pmon_escapes_check_ends(watch->escapes, now_ns);
}

void pmon_exec_watch_look(PmonExecWatch *watch, gboolean is_last)
{
    pmon_exec_watch_drain(watch);
    gint64 now_ns = watch->drained_ns;
    if (watch->unseen_since_ns == G_MAXINT64 || (now_ns < watch->next_search_ns && !is_last))
        return;
    pmon_escapes_search(watch->escapes, &watch->family, watch->unseen_since_ns);
    watch->unseen_since_ns = watch->rings ? G_MAXINT64 : now_ns;
    watch->next_search_ns = now_ns + SEARCH_REST * (pmon_host_now(watch->host) - now_ns);
}

static gboolean on_records(int fd, GIOCondition condition, gpointer data)
{
    PmonExecWatch *watch = data;
    pmon_task_rings_acknowledge(watch->rings);
    pmon_exec_watch_look(watch, FALSE);
    return G_SOURCE_CONTINUE;
}

static gboolean on_timer(gpointer watch)
{
    pmon_exec_watch_look(watch, FALSE);
    return G_SOURCE_CONTINUE;
}

void pmon_exec_watch_attach(PmonExecWatch *watch)
{
    watch->source =
        watch->rings ? g_unix_fd_add(pmon_task_rings_fd(watch->rings), G_IO_IN, on_records, watch)
                     : g_timeout_add(SEARCH_MS, on_timer, watch);
}

PmonVerdict pmon_exec_watch_verdict(const PmonExecWatch *watch, gint64 from_ns, gint64 to_ns)
{
    return pmon_escapes_during(watch->escapes, from_ns, to_ns);
}
