#include "monitor/thread_roll.h"

#include "host/threads.h"

/* Finding children and names takes a file of every process and thread, so it is done less often. */
#define SEARCH_NS PMON_NS_PER_S
/* A thread mostly takes its name as it starts. */
#define CALLS_WHILE_NEW 3

void pmon_rolled_thread_close(PmonRolledThread *thread, PmonVerdict lack)
{
    g_clear_pointer(&thread->meter, pmon_meter_free);
    g_clear_pointer(&thread->from, g_free);
    g_clear_pointer(&thread->to, g_free);
    thread->lack = lack;
}

static void thread_free(gpointer thread)
{
    pmon_rolled_thread_close(thread, PMON_VERDICT_OK);
    g_free(thread);
}

static PmonRolledThread *add(PmonThreadRoll *roll, PmonEntity entity)
{
    PmonRolledThread *thread = g_new(PmonRolledThread, 1);
    *thread = (PmonRolledThread){.entity = entity, .lack = pmon_verdict(PMON_REASON_THREAD_ABSENT)};
    g_ptr_array_add(roll->threads, thread);
    g_hash_table_insert(roll->by_tid, GINT_TO_POINTER(entity.id), thread);
    roll->has_changed = TRUE;
    return thread;
}

static PmonEntity entity_of(pid_t tid)
{
    return (PmonEntity){.kind = PMON_ENTITY_THREAD, .id = tid, .core = PMON_NO_CORE};
}

PmonThreadRoll *pmon_thread_roll_new(PmonCatalog *catalog, const PmonRequest *request,
                                     const PmonSchema *earlier)
{
    PmonThreadRoll *roll = g_new(PmonThreadRoll, 1);
    *roll = (PmonThreadRoll){.threads = g_ptr_array_new_with_free_func(thread_free),
                             .catalog = catalog,
                             .request = request,
                             .by_tid = g_hash_table_new(NULL, NULL)};
    for (guint i = 0; earlier && pmon_schema_has_threads(earlier) && i < earlier->n_entities; i++)
        add(roll, earlier->entities[i]);
    pmon_thread_roll_call(roll);
    /* A schema has an entity, even of a program that is gone. */
    if (!roll->threads->len)
        add(roll, entity_of(request->target.pid));
    return roll;
}

void pmon_thread_roll_free(PmonThreadRoll *roll)
{
    g_ptr_array_unref(roll->threads);
    g_hash_table_unref(roll->by_tid);
    g_clear_pointer(&roll->processes, g_array_unref);
    g_free(roll);
}

static void open_counters(PmonThreadRoll *roll, PmonRolledThread *thread)
{
    PmonRequest request = *roll->request;
    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(PmonTask));
    /* Only a command that is yet to start waits for its exec. */
    request.target = (PmonTarget){.kind = roll->request->target.kind,
                                  .pid = thread->task.pid,
                                  .tasks = g_array_append_val(tasks, thread->task)};
    request.split = PMON_SPLIT_NONE;
    request.interval_ms = 0;
    thread->meter = pmon_meter_new_blind_to_execs(roll->catalog, &request);
    thread->to = pmon_meter_new_snapshot(thread->meter);
}

static void note_present(PmonThreadRoll *roll, pid_t pid, PmonThread found, gboolean rereads_name,
                         guint *n_running)
{
    PmonRolledThread *thread = g_hash_table_lookup(roll->by_tid, GINT_TO_POINTER(found.id));
    gboolean is_new = !thread || !thread->task.pid;
    if (is_new && *n_running >= PMON_MAX_COUNTED_THREADS) {
        roll->is_overfull = TRUE;
        return;
    }
    if (!is_new)
        thread->is_leaving = FALSE;
    if (!is_new && !rereads_name && thread->n_calls++ >= CALLS_WHILE_NEW)
        return;
    PmonProcessFacts facts;
    /* A process's first thread is listed until the last has ended. */
    gboolean is_there = pmon_thread_facts(found, &facts);
    if (!is_new)
        thread->is_leaving = !is_there || facts.has_ended;
    /* A short command may have ended since it was last seen under our own name. */
    if (!is_there || (is_new && facts.has_ended))
        return;
    thread = thread ? thread : add(roll, entity_of(found.id));
    PmonEntity before = thread->entity;
    pmon_entity_set_name(&thread->entity, facts.name);
    roll->has_changed |= is_new || !g_str_equal(before.name, thread->entity.name);
    if (!is_new)
        return;
    thread->task = (PmonTask){.pid = pid, .tid = found.id};
    thread->n_calls = 0;
    ++*n_running;
    if (!roll->request->is_paused)
        open_counters(roll, thread);
}

static gboolean is_chosen(const PmonTarget *target, pid_t tid)
{
    for (guint i = 0; pmon_target_is_threads(target) && i < target->tasks->len; i++) {
        if (g_array_index(target->tasks, PmonTask, i).tid == tid)
            return TRUE;
    }
    return !pmon_target_is_threads(target);
}

/* Those that were found before stay, since an orphan is no longer anybody's child. */
static void search_processes(PmonThreadRoll *roll)
{
    PmonTarget target = roll->request->target;
    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(PmonTask));
    if (target.tasks)
        g_array_append_vals(tasks, target.tasks->data, target.tasks->len);
    for (guint i = 0; i < roll->threads->len; i++) {
        PmonTask task = {.pid = ((PmonRolledThread *)roll->threads->pdata[i])->task.pid};
        if (task.pid)
            g_array_append_val(tasks, task);
    }
    target.tasks = tasks->len ? tasks : NULL;
    g_clear_pointer(&roll->processes, g_array_unref);
    roll->processes = pmon_target_processes(&target);
}

void pmon_thread_roll_call(PmonThreadRoll *roll)
{
    gint64 now_ns = pmon_host_now(pmon_catalog_machine(roll->catalog)->host);
    gboolean is_search = !roll->processes || now_ns >= roll->next_search_ns;
    if (is_search) {
        search_processes(roll);
        roll->next_search_ns = now_ns + SEARCH_NS;
    }
    guint n_running = 0;
    for (guint i = 0; i < roll->threads->len; i++) {
        PmonRolledThread *thread = roll->threads->pdata[i];
        n_running += thread->task.pid != 0;
        /* A listing may skip a thread when another ends meanwhile. */
        thread->is_leaving =
            thread->task.pid && !pmon_process_has_thread(thread->task.pid, thread->task.tid);
    }
    for (guint i = 0; i < roll->processes->len; i++) {
        pid_t pid = g_array_index(roll->processes, pid_t, i);
        g_autoptr(GArray) found = pmon_process_threads(pid);
        for (guint t = 0; t < found->len; t++) {
            PmonThread thread = g_array_index(found, PmonThread, t);
            if (is_chosen(&roll->request->target, thread.id))
                note_present(roll, pid, thread, is_search, &n_running);
        }
    }
}

static void forget_longest_ended(PmonThreadRoll *roll)
{
    PmonRolledThread *oldest = NULL;
    for (guint i = 0; i < roll->threads->len; i++) {
        PmonRolledThread *thread = roll->threads->pdata[i];
        if (!thread->task.pid && (!oldest || thread->ended_ns < oldest->ended_ns))
            oldest = thread;
    }
    if (oldest)
        g_hash_table_remove(roll->by_tid, GINT_TO_POINTER(oldest->entity.id));
    g_ptr_array_remove(roll->threads, oldest);
}

void pmon_thread_roll_drop_leavers(PmonThreadRoll *roll)
{
    guint n_ended = 0;
    for (guint i = 0; i < roll->threads->len; i++) {
        PmonRolledThread *thread = roll->threads->pdata[i];
        if (thread->is_leaving) {
            pmon_rolled_thread_close(thread, pmon_verdict(PMON_REASON_THREAD_ABSENT));
            thread->task.pid = 0;
            thread->is_leaving = FALSE;
            thread->ended_ns = pmon_host_now(pmon_catalog_machine(roll->catalog)->host);
            roll->has_changed = TRUE;
        }
        n_ended += !thread->task.pid;
    }
    for (; n_ended > PMON_MAX_ENDED_THREADS; n_ended--)
        forget_longest_ended(roll);
}
