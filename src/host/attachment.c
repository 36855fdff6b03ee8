#include "host/attachment.h"

#include <errno.h>
#include <unistd.h>

#include "host/heirs.h"
#include "host/threads.h"

/* It gives up once both of these have passed. */
#define MIN_ROUNDS 16
#define PATIENCE_US 500000
#define MAX_OPEN_TRIES 100
/* How long to wait for a thread to get a CPU. */
#define CLONE_PATIENCE_US 50000
#define FIRST_RUN_PATIENCE_US 500000
#define NAP_US 200
/* More CPU time than starting a thread takes. */
#define CLONE_NS 300000

/* A thread on which the events were opened, or could not be. */
typedef struct {
    PmonKernel *kernel;
    PmonThread thread;
    GArray *fds;
    gboolean is_denied;
    gboolean may_be_cloning; /* a thread that it began before then may be yet to appear */
    guint64 first_run_ns, fresh_run_ns;
} Root;

typedef struct {
    const PmonHost *host;
    const PmonTarget *target;
    PmonThreadOpenFunc func;
    gpointer data;
    GHashTable *roots; /* by thread */
    gboolean has_opened;
    PmonHeirs *heirs; /* NULL until a thread is born meanwhile, and where markers cannot be had */
    gboolean has_tried_markers;
    int error;
} Work;

static void close_root(Root *root)
{
    for (guint i = root->fds->len; i-- > 0;)
        root->kernel->close(root->kernel, g_array_index(root->fds, int, i));
    g_array_set_size(root->fds, 0);
}

static void root_free(gpointer data)
{
    Root *root = data;
    close_root(root);
    g_array_unref(root->fds);
    g_free(root);
}

static Root *find_root(const Work *work, pid_t thread)
{
    return g_hash_table_lookup(work->roots, GINT_TO_POINTER(thread));
}

static void check_marker(Work *work, int error)
{
    if (error && error != -ESRCH && error != -EACCES)
        g_clear_pointer(&work->heirs, pmon_heirs_free);
}

static int open_events(const Work *work, Root *root)
{
    /* After a fork the kernel may move a group's leader to the child, and then refuses members. */
    int error = -EINVAL;
    for (guint tries = 0; error == -EINVAL && tries < MAX_OPEN_TRIES; tries++) {
        error = work->func(root->thread.id, root->fds, work->data);
        if (error)
            close_root(root);
    }
    return error;
}

/* Whatever was open on @thread goes first, and with it all that was inherited from there. */
static void open_root(Work *work, PmonThread thread)
{
    Root *root = g_new(Root, 1);
    *root = (Root){.kernel = work->host->kernel,
                   .thread = thread,
                   .fds = g_array_new(FALSE, FALSE, sizeof(int)),
                   .may_be_cloning = thread.id != gettid()};
    g_hash_table_insert(work->roots, GINT_TO_POINTER(thread.id), root);
    if (work->heirs)
        check_marker(work, pmon_heirs_begin(work->heirs, thread.id));
    int error = open_events(work, root);
    /* The events need the descriptors more. */
    if (work->heirs && (error == -EMFILE || error == -ENFILE)) {
        g_clear_pointer(&work->heirs, pmon_heirs_free);
        error = open_events(work, root);
    }
    if (work->heirs && error)
        pmon_heirs_forget(work->heirs, thread.id);
    else if (work->heirs)
        check_marker(work, pmon_heirs_end(work->heirs, thread.id));
    if (work->heirs)
        pmon_heirs_listen(work->heirs);
    /* The target's own threads come first, and must open. */
    root->is_denied = error == -EACCES && work->has_opened;
    work->has_opened |= !error;
    if (error && error != -ESRCH && !root->is_denied)
        work->error = error;
}

static gboolean is_past_cloning(Root *root)
{
    PmonProcessFacts facts;
    if (!pmon_thread_facts(root->thread, &facts) || facts.is_at_rest)
        return TRUE;
    /* The first figure may be a tick old. */
    guint64 run_ns = pmon_thread_run_ns(root->thread);
    if (!root->first_run_ns)
        root->first_run_ns = run_ns;
    else if (!root->fresh_run_ns && run_ns != root->first_run_ns)
        root->fresh_run_ns = run_ns;
    return root->fresh_run_ns && run_ns >= root->fresh_run_ns + CLONE_NS;
}

/* A new thread inherits early in clone(), and shows in /proc only at its end. */
static void wait_for_clones(Work *work)
{
    gint64 deadline_us = g_get_monotonic_time() + CLONE_PATIENCE_US;
    for (gboolean must_wait = TRUE; must_wait;) {
        gboolean is_late = g_get_monotonic_time() > deadline_us;
        must_wait = FALSE;
        GHashTableIter iter;
        g_hash_table_iter_init(&iter, work->roots);
        for (Root *root; g_hash_table_iter_next(&iter, NULL, (gpointer *)&root);) {
            root->may_be_cloning = root->may_be_cloning && !is_late && !is_past_cloning(root);
            must_wait |= root->may_be_cloning;
        }
        if (work->heirs)
            pmon_heirs_listen(work->heirs);
        if (must_wait)
            g_usleep(NAP_US);
    }
}

static void start_over(Work *work, gboolean with_markers)
{
    guint n_threads = g_hash_table_size(work->roots);
    g_hash_table_remove_all(work->roots);
    g_clear_pointer(&work->heirs, pmon_heirs_free);
    if (with_markers)
        work->heirs = pmon_heirs_new(work->host, n_threads);
    work->has_opened = FALSE;
    g_autoptr(GArray) threads = pmon_target_threads(work->target);
    for (guint i = 0; i < threads->len && !work->error; i++)
        open_root(work, g_array_index(threads, PmonThread, i));
}

/* FALSE if nothing can be told of @thread. */
static gboolean judge(Work *work, PmonThread thread, PmonInheritance *inheritance, pid_t *ancestor)
{
    if (pmon_heirs_judge(work->heirs, thread.id, ancestor) == PMON_INHERITED_ALL) {
        *inheritance = PMON_INHERITED_ALL;
        return TRUE;
    }
    for (gint64 deadline_us = g_get_monotonic_time() + FIRST_RUN_PATIENCE_US;
         g_get_monotonic_time() < deadline_us; g_usleep(NAP_US)) {
        PmonProcessFacts facts;
        gboolean has_run = !pmon_thread_facts(thread, &facts) || facts.has_run;
        gboolean is_whole = pmon_heirs_listen(work->heirs);
        *inheritance = pmon_heirs_judge(work->heirs, thread.id, ancestor);
        if (*inheritance == PMON_INHERITED_ALL)
            return TRUE;
        if (has_run)
            return is_whole;
    }
    return FALSE;
}

/* Gives the events to the threads that lack them. Returns whether there were none. */
static gboolean run_round(Work *work)
{
    wait_for_clones(work);
    gboolean is_clean = TRUE;
    g_autoptr(GArray) threads = pmon_target_threads(work->target);
    for (guint i = 0; i < threads->len && !work->error; i++) {
        PmonThread thread = g_array_index(threads, PmonThread, i);
        PmonInheritance inheritance;
        pid_t ancestor = 0;
        if (find_root(work, thread.id))
            continue;
        if (!work->heirs || !judge(work, thread, &inheritance, &ancestor)) {
            gboolean with_markers = work->heirs || !work->has_tried_markers;
            work->has_tried_markers = TRUE;
            start_over(work, with_markers);
            return FALSE;
        }
        is_clean &= inheritance == PMON_INHERITED_ALL;
        if (inheritance == PMON_INHERITED_NOTHING)
            open_root(work, thread);
        else if (inheritance == PMON_INHERITED_SOME &&
                 pmon_thread_facts(thread, &(PmonProcessFacts){0}))
            open_root(work, find_root(work, ancestor)->thread);
    }
    return is_clean;
}

static gboolean settle(Work *work)
{
    gint64 deadline_us = g_get_monotonic_time() + PATIENCE_US;
    /* A listing may skip a thread when another ends meanwhile, so a restless program gets two. */
    for (guint round = 0, n_clean = 0; n_clean < (work->has_tried_markers ? 2 : 1); round++) {
        if (work->error || (round >= MIN_ROUNDS && g_get_monotonic_time() > deadline_us))
            return FALSE;
        n_clean = run_round(work) ? n_clean + 1 : 0;
    }
    return TRUE;
}

static void hand_over(gpointer thread, gpointer value, gpointer data)
{
    Root *root = value;
    PmonAttachment *attachment = data;
    g_array_append_vals(attachment->fds, root->fds->data, root->fds->len);
    g_array_set_size(root->fds, 0);
    /* Of a process's threads, only the first has its ID. */
    if (root->is_denied && !pmon_process_has_ended(root->thread.id))
        g_array_append_val(attachment->denied, root->thread.id);
}

int pmon_attachment_open(PmonAttachment *attachment, const PmonHost *host, const PmonTarget *target,
                         PmonThreadOpenFunc func, gpointer data)
{
    Work work = {
        .host = host,
        .target = target,
        .func = func,
        .data = data,
        .roots = g_hash_table_new_full(NULL, NULL, NULL, root_free),
    };
    start_over(&work, FALSE);
    *attachment = (PmonAttachment){
        .fds = g_array_new(FALSE, FALSE, sizeof(int)),
        .denied = g_array_new(FALSE, FALSE, sizeof(pid_t)),
        .is_exact =
            target->kind == PMON_TARGET_COMMAND || pmon_target_is_threads(target) || settle(&work),
    };
    g_clear_pointer(&work.heirs, pmon_heirs_free);
    if (!work.error)
        g_hash_table_foreach(work.roots, hand_over, attachment);
    g_hash_table_unref(work.roots);
    return work.error ? work.error : attachment->fds->len ? 0 : -ESRCH;
}

void pmon_attachment_clear(PmonAttachment *attachment)
{
    g_clear_pointer(&attachment->fds, g_array_unref);
    g_clear_pointer(&attachment->denied, g_array_unref);
}
