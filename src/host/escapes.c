#include "host/escapes.h"

#include "host/threads.h"

#define MAX_ENDED 1024

typedef struct {
    pid_t pid;
    gint64 from_ns, to_ns;
    PmonVerdict verdict;
} Escape;

typedef struct {
    pid_t pid;
    gint64 time_ns;
    char name[16];
} Exec;

struct PmonEscapes {
    GArray *execs;           /* that have mapped nothing yet */
    GArray *running, *ended; /* of Escape */
    gint64 lost_until_ns;    /* an exec before this may have mappings that were not reported */
};

PmonEscapes *pmon_escapes_new(void)
{
    PmonEscapes *escapes = g_new(PmonEscapes, 1);
    *escapes = (PmonEscapes){
        .execs = g_array_new(FALSE, FALSE, sizeof(Exec)),
        .running = g_array_new(FALSE, FALSE, sizeof(Escape)),
        .ended = g_array_new(FALSE, FALSE, sizeof(Escape)),
    };
    return escapes;
}

void pmon_escapes_free(PmonEscapes *escapes)
{
    g_array_unref(escapes->execs);
    g_array_unref(escapes->running);
    g_array_unref(escapes->ended);
    g_free(escapes);
}

static void add(PmonEscapes *escapes, pid_t pid, gint64 from_ns, PmonVerdict verdict)
{
    for (guint i = 0; i < escapes->running->len; i++) {
        if (g_array_index(escapes->running, Escape, i).pid == pid)
            return;
    }
    Escape escape = {.pid = pid, .from_ns = from_ns, .to_ns = G_MAXINT64, .verdict = verdict};
    g_array_append_val(escapes->running, escape);
}

static gboolean take_exec(PmonEscapes *escapes, pid_t pid, Exec *exec)
{
    for (guint i = 0; i < escapes->execs->len; i++) {
        *exec = g_array_index(escapes->execs, Exec, i);
        if (exec->pid == pid) {
            g_array_remove_index_fast(escapes->execs, i);
            return TRUE;
        }
    }
    return FALSE;
}

void pmon_escapes_note_exec(PmonEscapes *escapes, pid_t pid, const char *name, gint64 time_ns)
{
    take_exec(escapes, pid, &(Exec){0});
    if (time_ns <= escapes->lost_until_ns)
        return;
    Exec exec = {.pid = pid, .time_ns = time_ns};
    g_strlcpy(exec.name, name, sizeof exec.name);
    g_array_append_val(escapes->execs, exec);
}

void pmon_escapes_note_mapping(PmonEscapes *escapes, pid_t pid)
{
    take_exec(escapes, pid, &(Exec){0});
}

void pmon_escapes_note_exit(PmonEscapes *escapes, pid_t pid)
{
    Exec exec;
    if (take_exec(escapes, pid, &exec))
        add(escapes, pid, exec.time_ns, pmon_verdict(PMON_REASON_PRIVILEGED_EXEC, exec.name));
}

void pmon_escapes_note_loss(PmonEscapes *escapes, gint64 until_ns)
{
    escapes->lost_until_ns = MAX(escapes->lost_until_ns, until_ns);
    g_array_set_size(escapes->execs, 0);
}

void pmon_escapes_add_protected(PmonEscapes *escapes, pid_t pid, gint64 since_ns)
{
    PmonProcessFacts facts;
    if (pmon_process_facts(pid, &facts))
        add(escapes, pid, since_ns, pmon_verdict(PMON_REASON_PROCESS_PROTECTED, facts.name));
}

static gboolean is_known_to_have_ended(const PmonEscapes *escapes, pid_t pid)
{
    for (guint i = 0; i < escapes->ended->len; i++) {
        if (g_array_index(escapes->ended, Escape, i).pid == pid)
            return pmon_process_has_ended(pid);
    }
    return FALSE;
}

void pmon_escapes_search(PmonEscapes *escapes, const PmonTarget *target, gint64 since_ns)
{
    g_autoptr(GArray) family = pmon_target_processes(target);
    for (guint i = 0; i < family->len; i++) {
        pid_t pid = g_array_index(family, pid_t, i);
        if (pmon_process_access(pid, &(uid_t){0}) == PMON_ACCESS_DENIED &&
            !is_known_to_have_ended(escapes, pid))
            pmon_escapes_add_protected(escapes, pid, since_ns);
    }
}

static void keep_ended(GArray *ended, const Escape *escape)
{
    /* The two oldest become one, so that no period is ever cleared. */
    if (ended->len == MAX_ENDED) {
        Escape *old = (Escape *)ended->data;
        old[1].from_ns = MIN(old[0].from_ns, old[1].from_ns);
        g_array_remove_index(ended, 0);
    }
    g_array_append_vals(ended, escape, 1);
}

void pmon_escapes_check_ends(PmonEscapes *escapes, gint64 now_ns)
{
    for (guint i = escapes->running->len; i-- > 0;) {
        Escape *escape = &g_array_index(escapes->running, Escape, i);
        if (!pmon_process_has_ended(escape->pid))
            continue;
        escape->to_ns = now_ns;
        keep_ended(escapes->ended, escape);
        g_array_remove_index(escapes->running, i);
    }
}

PmonVerdict pmon_escapes_during(const PmonEscapes *escapes, gint64 from_ns, gint64 to_ns)
{
    const GArray *lists[] = {escapes->running, escapes->ended};
    for (guint list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (guint i = 0; i < lists[list]->len; i++) {
            const Escape *escape = &g_array_index(lists[list], Escape, i);
            if (escape->from_ns < to_ns && escape->to_ns > from_ns)
                return escape->verdict;
        }
    }
    return PMON_VERDICT_OK;
}
