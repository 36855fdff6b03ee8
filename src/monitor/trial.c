#include "monitor/trial.h"

#include "host/threads.h"
#include "monitor/shortage.h"

/* Each place costs a migration for each column, and each thread a read of /proc. */
#define MAX_PLACES 4
#define MAX_THREADS_SEEN 256

typedef struct {
    pid_t thread;
    int cpu;             /* where it last ran */
    gboolean is_running; /* or is waiting for that CPU */
} Whereabouts;

struct PmonTrial {
    const PmonPlan *plan;
    PmonKernel *kernel;
    gboolean goes_to_program;
    GArray *threads;    /* of Whereabouts; NULL until needed */
    GPtrArray *copies;  /* of the program's groups, on this thread; NULL until needed */
    PmonCpus *own_cpus; /* NULL while this thread has not moved */
};

PmonTrial *pmon_trial_new(const PmonPlan *plan, gboolean goes_to_program)
{
    PmonTrial *trial = g_new(PmonTrial, 1);
    *trial = (PmonTrial){
        .plan = plan, .kernel = plan->machine->host->kernel, .goes_to_program = goes_to_program};
    return trial;
}

void pmon_trial_free(PmonTrial *trial)
{
    if (trial->own_cpus) {
        trial->kernel->set_affinity(trial->kernel, trial->own_cpus);
        g_array_unref(trial->own_cpus);
    }
    g_clear_pointer(&trial->threads, g_array_unref);
    g_clear_pointer(&trial->copies, g_ptr_array_unref);
    g_free(trial);
}

static const GArray *whereabouts(PmonTrial *trial)
{
    if (trial->threads)
        return trial->threads;
    const PmonTarget *target = &trial->plan->target;
    trial->threads = g_array_new(FALSE, FALSE, sizeof(Whereabouts));
    g_autoptr(GArray) ids = trial->goes_to_program && target->kind == PMON_TARGET_PROCESS
                                ? pmon_target_threads(target)
                                : NULL;
    for (guint i = 0; ids && i < MIN(ids->len, MAX_THREADS_SEEN); i++) {
        PmonThread thread = g_array_index(ids, PmonThread, i);
        PmonProcessFacts facts;
        if (!pmon_thread_facts(thread, &facts))
            continue;
        Whereabouts found = {.thread = thread.id, .cpu = facts.cpu, .is_running = facts.is_running};
        g_array_append_val(trial->threads, found);
    }
    return trial->threads;
}

static gboolean has_pmu(const PmonTrial *trial, int cpu, const char *pmu)
{
    const PmonCore *core = pmon_machine_core_of(trial->plan->machine, cpu);
    return core && pmon_core_pmu_name(core->type) == pmu;
}

static void add_first_with_pmu(const PmonTrial *trial, PmonCpus *places, const PmonCpus *cpus,
                               const char *pmu)
{
    for (guint i = 0; i < cpus->len && !places->len; i++) {
        if (has_pmu(trial, pmon_cpus_at(cpus, i), pmu))
            pmon_cpus_add(places, pmon_cpus_at(cpus, i));
    }
}

/* Where the program runs; else where it last ran; else where it may. */
static PmonCpus *choose_places(PmonTrial *trial, const char *pmu)
{
    PmonCpus *places = pmon_cpus_new();
    const GArray *threads = whereabouts(trial);
    for (int is_running = TRUE; is_running >= FALSE && !places->len; is_running--) {
        for (guint i = 0; i < threads->len && places->len < MAX_PLACES; i++) {
            const Whereabouts *thread = &g_array_index(threads, Whereabouts, i);
            if (thread->is_running == is_running && has_pmu(trial, thread->cpu, pmu))
                pmon_cpus_add(places, thread->cpu);
        }
    }
    int here = trial->kernel->present_cpu(trial->kernel);
    if (!places->len && has_pmu(trial, here, pmu))
        pmon_cpus_add(places, here);
    if (places->len)
        return places;
    g_autoptr(PmonCpus) allowed = trial->kernel->affinity(trial->kernel, trial->plan->target.pid);
    add_first_with_pmu(trial, places, allowed, pmu);
    add_first_with_pmu(trial, places, trial->plan->machine->online, pmu);
    return places;
}

static gboolean is_on_pmu(const PmonTrial *trial, const char *pmu)
{
    return has_pmu(trial, trial->kernel->present_cpu(trial->kernel), pmu);
}

/* A hybrid's thread must also stay: on the other type, its counters would seem to be taken. */
static gboolean go_to(PmonTrial *trial, int cpu, const char *pmu)
{
    PmonKernel *kernel = trial->kernel;
    /* The library's caller is never moved. */
    if (trial->plan->machine->host->is_guest || !kernel->set_affinity)
        return is_on_pmu(trial, pmu);
    if (trial->plan->machine->types->len == 1 && kernel->present_cpu(kernel) == cpu)
        return TRUE;
    if (!trial->own_cpus)
        trial->own_cpus = kernel->affinity(kernel, 0);
    g_autoptr(PmonCpus) there = pmon_cpus_new();
    pmon_cpus_add(there, cpu);
    return kernel->set_affinity(kernel, there) == 0;
}

static const char *pmu_of(const PmonPerfGroup *group)
{
    return g_array_index(pmon_perf_group_codes(group), PmonCode, 0).pmu;
}

/* A thread that counts itself has the originals, and groups that take turns need not fit together.
 */
static const GPtrArray *copies(PmonTrial *trial)
{
    if (trial->copies)
        return trial->copies;
    const PmonPlan *plan = trial->plan;
    trial->copies = g_ptr_array_new_with_free_func((GDestroyNotify)pmon_perf_group_free);
    for (guint i = 0;
         plan->target.kind != PMON_TARGET_THREAD && !plan->share && i < plan->streams->len; i++) {
        const PmonStream *stream = plan->streams->pdata[i];
        const PmonCounter *first = stream->counters->pdata[0];
        PmonPerfGroup *copy =
            pmon_attach_follows_program(first->at) && pmon_counter_is_scarce(first)
                ? pmon_perf_group_copy(stream->group, 0)
                : NULL;
        if (copy)
            g_ptr_array_add(trial->copies, copy);
    }
    return trial->copies;
}

static gboolean all_run_here(PmonTrial *trial, const char *pmu, PmonPerfGroup *group)
{
    const GPtrArray *others = copies(trial);
    gboolean all_run = !group || pmon_perf_group_runs(group);
    for (guint i = 0; i < others->len && all_run; i++)
        all_run = pmu_of(others->pdata[i]) != pmu || pmon_perf_group_runs(others->pdata[i]);
    return all_run;
}

/* Only here do the counters show that another program has put on the same threads. */
static gboolean runs_on_program(PmonTrial *trial, const char *pmu, const PmonPerfGroup *group,
                                gboolean *was_tried)
{
    const GArray *threads = whereabouts(trial);
    for (guint i = 0, n_places = 0; i < threads->len && n_places < MAX_PLACES; i++) {
        const Whereabouts *thread = &g_array_index(threads, Whereabouts, i);
        if (!thread->is_running || !has_pmu(trial, thread->cpu, pmu))
            continue;
        g_autoptr(PmonPerfGroup) copy = pmon_perf_group_copy(group, thread->thread);
        if (copy && !pmon_perf_group_runs(copy))
            return FALSE;
        *was_tried |= copy && pmon_perf_group_was_tried(copy);
        n_places++;
    }
    return TRUE;
}

gboolean pmon_trial_runs(PmonTrial *trial, const char *pmu, PmonPerfGroup *group)
{
    gboolean was_tried = FALSE;
    if (group && !trial->plan->share && !runs_on_program(trial, pmu, group, &was_tried))
        return FALSE;
    if (was_tried)
        return TRUE;
    g_autoptr(PmonCpus) places = choose_places(trial, pmu);
    for (guint i = 0; i < places->len; i++) {
        if (!go_to(trial, pmon_cpus_at(places, i), pmu))
            continue;
        if (all_run_here(trial, pmu, group))
            was_tried = TRUE;
        else if (is_on_pmu(trial, pmu))
            return FALSE;
    }
    /* This thread may not get to any such core. */
    return was_tried || !group ||
           pmon_room_for(trial->plan->machine->host, pmon_perf_group_codes(group),
                         PMON_AT_THREAD(0)) == PMON_ROOM_ENOUGH;
}
