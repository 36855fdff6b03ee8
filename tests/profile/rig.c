#include "rig.h"

#include <sys/wait.h>
#include <unistd.h>

/* Not GSubprocess, whose helper thread ThreadSanitizer cannot follow. */
static pid_t spawn(const Rig *rig, const char *script, int *input, int *output)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *built = g_path_get_dirname(program);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "BUILT", built, TRUE);
    const char *argv[] = {"/bin/sh", "-ec", script, NULL};
    g_autoptr(GError) error = NULL;
    GPid pid;
    g_spawn_async_with_pipes(rig->folder, (char **)argv, environment, G_SPAWN_DO_NOT_REAP_CHILD,
                             NULL, NULL, &pid, input, output, NULL, &error);
    g_assert_no_error(error);
    return pid;
}

static gboolean succeeds(pid_t pid)
{
    int status;
    return waitpid(pid, &status, 0) == pid && status == 0;
}

gboolean rig_shell(Rig *rig, const char *script)
{
    return succeeds(spawn(rig, script, NULL, NULL));
}

static void await_child(const Rig *rig)
{
    char byte;
    g_assert_cmpint(read(rig->output, &byte, 1), ==, 1);
}

void rig_start(Rig *rig, const char *script)
{
    rig->pid = spawn(rig, script, &rig->input, &rig->output);
    await_child(rig);
}

void rig_step(Rig *rig)
{
    g_assert_cmpint(write(rig->input, "\n", 1), ==, 1);
    await_child(rig);
}

char *rig_finish(Rig *rig)
{
    g_assert_cmpint(write(rig->input, "\n", 1), ==, 1);
    GString *text = g_string_new(NULL);
    for (char byte; read(rig->output, &byte, 1) == 1;)
        g_string_append_c(text, byte);
    close(rig->input);
    close(rig->output);
    return g_string_free(text, !succeeds(rig->pid));
}

void rig_end(Rig *rig)
{
    g_autofree char *output = rig_finish(rig);
    g_assert_nonnull(output);
}

PmonVerdict rig_try_watch(Rig *rig, PmonTargetKind kind, const PmonCode *code)
{
    g_autofree const PmonCode **codes = g_new(const PmonCode *, rig->machine->types->len);
    for (guint i = 0; i < rig->machine->types->len; i++)
        codes[i] = code;
    PmonTarget target = {kind, rig->machine->online, rig->pid};
    PmonVerdict refusal = PMON_VERDICT_OK;
    g_clear_pointer(&rig->profiler, pmon_profiler_free);
    char name[] = "event";
    PmonSampledEvent event = {.name = name, .codes = codes};
    rig->profiler =
        pmon_profiler_new(rig->machine, &target, code ? &event : NULL, rig->detail, &refusal);
    return refusal;
}

void rig_watch(Rig *rig, PmonTargetKind kind, const PmonCode *code)
{
    g_assert_cmpstr(pmon_reason_text(rig_try_watch(rig, kind, code).reason), ==, NULL);
    /* A ranking waits for the first look at the running processes. */
    rig_rank_all(rig);
}

gboolean rig_profile(Rig *rig, PmonTargetKind kind, const char *script)
{
    rig_start(rig, script);
    rig_watch(rig, kind, NULL);
    g_autofree char *output = rig_finish(rig);
    rig_rank_all(rig);
    return output != NULL;
}

gint64 rig_now(const Rig *rig)
{
    return pmon_host_now(rig->host) + rig->host->kernel->asleep_ns(rig->host->kernel);
}

PmonSampling rig_sampling(Rig *rig)
{
    pmon_profiler_take(rig->profiler, pmon_samples_sink(rig->samples));
    return pmon_samples_sampling(rig->samples);
}

const PmonRanking *rig_rank(Rig *rig, gint64 from_ns, gint64 to_ns)
{
    g_clear_pointer(&rig->ranking, pmon_ranking_free);
    if (rig->profiler) {
        pmon_profiler_settle(rig->profiler);
        pmon_profiler_take(rig->profiler, pmon_samples_sink(rig->samples));
    }
    return rig->ranking = pmon_samples_rank(rig->samples, from_ns, to_ns);
}

const PmonRanking *rig_rank_all(Rig *rig)
{
    return rig_rank(rig, PMON_SAMPLES_START, PMON_SAMPLES_END);
}

const PmonRankedGroup *rig_process(const Rig *rig, pid_t pid, const char *name)
{
    for (guint i = 0; i < rig->ranking->processes->len; i++) {
        const PmonRankedGroup *process = rig->ranking->processes->pdata[i];
        if ((!pid || process->pid == pid) && g_str_equal(process->name, name))
            return process;
    }
    g_error("The ranking lacks process %d, %s.", pid, name);
}

guint64 rig_samples(const GPtrArray *functions, const char *name, const char *module)
{
    guint64 samples = 0;
    for (guint i = 0; i < functions->len; i++) {
        const PmonRankedFunction *function = functions->pdata[i];
        if (g_pattern_match_simple(name, function->name) &&
            g_pattern_match_simple(module, function->module))
            samples += function->samples;
    }
    return samples;
}

static void run_test(gconstpointer test)
{
    g_autoptr(PmonHost) host = pmon_host_new(NULL, NULL);
    g_autoptr(PmonMachine) machine = pmon_machine_read(host, NULL);
    g_autoptr(PmonSamples) samples = pmon_samples_new();
    Rig rig = {.host = host, .machine = machine, .samples = samples};
    PmonVerdict verdict = rig_try_watch(&rig, PMON_TARGET_CPUS, NULL);
    if (verdict.status == PMON_STATUS_DENIED) {
        g_test_skip(pmon_reason_text(verdict.reason));
        return;
    }
    g_clear_pointer(&rig.profiler, pmon_profiler_free);
    g_autofree char *folder = rig.folder = g_dir_make_tmp("pmon-profile-XXXXXX", NULL);
    ((void (*)(Rig *))test)(&rig);
    g_clear_pointer(&rig.ranking, pmon_ranking_free);
    g_clear_pointer(&rig.profiler, pmon_profiler_free);
    g_assert_true(rig_shell(&rig, "rm -r \"$PWD\""));
}

void rig_add(const char *path, void (*test)(Rig *rig))
{
    g_test_add_data_func(path, test, run_test);
}
