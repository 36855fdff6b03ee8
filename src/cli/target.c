#include "cli/target.h"

#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <signal.h>

#include "cli/elsewhere.h"
#include "cli/ending.h"
#include "feed/questions.h"
#include "host/startup.h"
#include "model/error.h"
#include "model/flag.h"
#include "model/printable.h"

PmonCliTarget *pmon_cli_target_new(void)
{
    PmonCliTarget *target = g_new(PmonCliTarget, 1);
    *target = (PmonCliTarget){{
        {"core", 0, 0, G_OPTION_ARG_STRING, &target->core,
         N_("Watch physical core X (record and profile default to 0)"), "X"},
        {"cpu", 'C', 0, G_OPTION_ARG_STRING, &target->cpu_list,
         N_("Watch these logical CPUs, such as 0,2-3"), N_("LIST")},
        {"all-cpus", 'a', 0, G_OPTION_ARG_NONE, &target->all, N_("Watch every CPU")},
        {"pid", 'p', 0, G_OPTION_ARG_STRING, &target->pids,
         N_("Watch a process, with its threads and later children; or a list"), "PID"},
        {"tid", 't', 0, G_OPTION_ARG_STRING, &target->tids, N_("Watch one thread alone; or a list"),
         "TID"},
        {"cgroup", 'G', 0, G_OPTION_ARG_FILENAME, &target->cgroup_name,
         N_("Watch a cgroup: its path, a systemd unit, or the start of a container's ID"),
         N_("NAME")},
        {"children", 0, 0, G_OPTION_ARG_NONE, &target->children,
         N_("With -p: also the children that already run")},
        {"duration", 0, 0, G_OPTION_ARG_STRING, &target->duration,
         N_("Stop after S seconds, and end the command"), "S"},
    }};
    return target;
}

void pmon_cli_target_free(PmonCliTarget *target)
{
    g_clear_handle_id(&target->signal_watch, g_source_remove);
    g_clear_pointer(&target->cpus, g_array_unref);
    g_free(target->core);
    g_free(target->cpu_list);
    g_free(target->pids);
    g_free(target->tids);
    g_free(target->cgroup_name);
    g_free(target->duration);
    g_free(target);
}

static gboolean choose_cpus(PmonCliTarget *target, const PmonComputer *computer, GError **error)
{
    gboolean has_all = target->defaults_to_all || target->cgroup_name;
    if (target->all || (has_all && !target->core && !target->cpu_list)) {
        target->cpus = g_array_ref(computer->online);
        return TRUE;
    }
    if (!target->cpu_list) {
        int index = 0;
        const PmonCore *core =
            pmon_option_number("--core", target->core, 0, PMON_MAX_CPUS, &index, error)
                ? pmon_core_among(computer->cores, index, error)
                : NULL;
        target->cpus = core ? g_array_ref(core->cpus) : NULL;
        return core != NULL;
    }
    target->cpus = pmon_cpus_parse(target->cpu_list);
    if (!target->cpus || !target->cpus->len)
        return pmon_fail_usage(error, _("-C takes logical CPU numbers, such as 0,2-3, not “%s”."),
                               target->cpu_list);
    g_autofree char *online = pmon_cpus_format(computer->online);
    for (guint i = 0; i < target->cpus->len; i++) {
        if (!pmon_cpus_has(computer->online, pmon_cpus_at(target->cpus, i)))
            return pmon_fail_usage(error, _("Logical CPU %d is offline or absent. Online: %s."),
                                   pmon_cpus_at(target->cpus, i), online);
    }
    return TRUE;
}

gboolean pmon_cli_target_has_cpus(const PmonCliTarget *target)
{
    return target->core || target->cpu_list || target->all || target->cgroup_name;
}

gboolean pmon_cli_target_require(const PmonCliTarget *target, const PmonCli *cli, GError **error)
{
    return pmon_cli_target_is_given(target, cli) ||
           pmon_fail_usage(error, _("Say what to watch: a command after --, a process with -p, a "
                                    "cgroup with -G, or CPUs with -a, -C or --core."));
}

gboolean pmon_cli_target_is_given(const PmonCliTarget *target, const PmonCli *cli)
{
    return pmon_cli_target_has_cpus(target) || target->pids || target->tids || target->children ||
           target->duration || cli->command;
}

PmonUnlockKind pmon_cli_target_permission(const PmonCliTarget *target, PmonUnlockKind kind)
{
    return target->cgroup_name ? kind | PMON_UNLOCK_CGROUPS : kind;
}

static gboolean check_choices(const PmonCliTarget *target, const PmonCli *cli, GError **error)
{
    int n_cpu_choices = !!target->core + !!target->cpu_list + !!target->all;
    int n_task_choices = !!target->pids + !!target->tids;
    if (n_cpu_choices + n_task_choices > 1)
        return pmon_fail_usage(error, _("Give only one of --core, -C, -a, -p and -t."));
    if (n_task_choices && cli->command)
        return pmon_fail_usage(
            error,
            _("A command does not go with -p or -t. To stop after some seconds, use --duration."));
    if (n_task_choices && target->cgroup_name)
        return pmon_fail_usage(error, _("-G does not go with -p or -t."));
    return !target->children || target->pids ||
           pmon_fail_usage(error, _("--children goes with -p."));
}

gboolean pmon_cli_target_prepare(PmonCliTarget *target, PmonCli *cli, GError **error)
{
    PmonComputer *computer = cli->computer;
    g_autoptr(GArray) ids = NULL;
    if (!check_choices(target, cli, error) || !pmon_option_ids("-p", target->pids, &ids, error) ||
        !pmon_option_ids("-t", target->tids, &ids, error) ||
        !pmon_option_seconds("--duration", target->duration, FALSE, &target->duration_ns, error))
        return FALSE;
    gboolean has_cpus = pmon_cli_target_has_cpus(target) || !(ids || cli->command);
    if (has_cpus && !choose_cpus(target, computer, error))
        return FALSE;
    if (target->cgroup_name &&
        !(target->cgroup = computer->ops->find_cgroup(computer, target->cgroup_name, error)))
        return FALSE;
    pmon_computer_avoid(computer, target->cpus);
    target->is_far = computer->host != NULL;
    if (!ids && !cli->command)
        return TRUE;
    PmonProgramChoice choice = {.command = cli->command,
                                .ids = ids,
                                .are_threads = target->tids != NULL,
                                .with_children = target->children};
    target->program = cli->program = computer->ops->follow(computer, &choice, error);
    if (!target->program)
        return FALSE;
    target->program->on_end = pmon_set_flag;
    target->program->data = &target->has_ended;
    if (target->program->left_out)
        pmon_say("%s", target->program->left_out);
    return TRUE;
}

void pmon_cli_target_reset(PmonCliTarget *target, PmonCli *cli)
{
    g_clear_handle_id(&target->signal_watch, g_source_remove);
    g_clear_pointer(&target->cpus, g_array_unref);
    g_clear_pointer(&cli->program, pmon_followed_free);
    target->program = NULL;
    target->has_ended = target->is_out_of_time = FALSE;
}

PmonTarget pmon_cli_target_get(const PmonCliTarget *target)
{
    return target->cpus ? (PmonTarget){.kind = PMON_TARGET_CPUS,
                                       .cpus = target->cpus,
                                       .cgroup = target->cgroup}
                        : target->program->target;
}

static gboolean runs_command(const PmonCliTarget *target)
{
    return target->program && target->program->is_command;
}

static gboolean on_signal(int fd, GIOCondition condition, gpointer data)
{
    PmonCliTarget *target = data;
    target->has_ended = TRUE;
    target->signal_watch = 0;
    return G_SOURCE_REMOVE;
}

static guint watch_signals(PmonCliTarget *target, GError **error)
{
    if (runs_command(target) && target->is_far)
        return pmon_cli_pass_on_signals(target->program, error);
    int fd = pmon_ending_start(runs_command(target) ? target->program->target.pid : 0, error);
    return fd < 0 ? 0 : g_unix_fd_add(fd, G_IO_IN, on_signal, target);
}

gboolean pmon_cli_target_start(PmonCliTarget *target, GError **error)
{
    target->signal_watch = watch_signals(target, error);
    if (!target->signal_watch)
        target->program = NULL;
    return target->signal_watch &&
           (!target->program || pmon_followed_release(target->program, error));
}

static gboolean on_deadline(GSource *source, GSourceFunc callback, gpointer is_out_of_time)
{
    *(gboolean *)is_out_of_time = TRUE;
    return G_SOURCE_REMOVE;
}

/* A timeout would hold only 49 days. */
static GSource *watch_duration(PmonCliTarget *target)
{
    static GSourceFuncs funcs = {.dispatch = on_deadline};
    GSource *source = g_source_new(&funcs, sizeof *source);
    g_source_set_callback(source, NULL, &target->is_out_of_time, NULL);
    if (target->duration_ns)
        g_source_set_ready_time(source, g_get_monotonic_time() + target->duration_ns / 1000);
    g_source_attach(source, NULL);
    return source;
}

void pmon_cli_target_run(PmonCliTarget *target, const gboolean *is_done)
{
    g_autoptr(GSource) deadline = watch_duration(target);
    while (!target->has_ended && !target->is_out_of_time && !(is_done && *is_done))
        g_main_context_iteration(NULL, TRUE);
    g_source_destroy(deadline);
}

gboolean pmon_cli_target_runs_on(const PmonCliTarget *target)
{
    return runs_command(target) && !pmon_followed_has_ended(target->program);
}

int pmon_cli_target_status(PmonCliTarget *target)
{
    if (!target->program)
        return PMON_EXIT_OK;
    gboolean ends_it = runs_command(target) && target->is_out_of_time;
    target->is_out_of_time = FALSE;
    if (ends_it)
        pmon_followed_signal(target->program, SIGTERM);
    int status = pmon_followed_wait(target->program);
    return ends_it && status == 128 + SIGTERM ? PMON_EXIT_OK : status;
}
