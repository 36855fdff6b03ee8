#include "cli/target.h"

#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <poll.h>
#include <signal.h>

#include "cli/ending.h"
#include "host/placement.h"
#include "host/startup.h"
#include "model/error.h"
#include "monitor/probe.h"

PmonCliTarget *pmon_cli_target_new(void)
{
    PmonCliTarget *target = g_new(PmonCliTarget, 1);
    *target = (PmonCliTarget){{
        {"core", 0, 0, G_OPTION_ARG_STRING, &target->core,
         N_("Watch physical core X (the default is 0)"), "X"},
        {"cpu", 'C', 0, G_OPTION_ARG_STRING, &target->cpu_list,
         N_("Watch these logical CPUs, such as 0,2-3"), N_("LIST")},
        {"all-cpus", 'a', 0, G_OPTION_ARG_NONE, &target->all, N_("Watch every CPU")},
        {"pid", 'p', 0, G_OPTION_ARG_STRING, &target->pid,
         N_("Watch a process, with its threads and later children"), "PID"},
        {"children", 0, 0, G_OPTION_ARG_NONE, &target->children,
         N_("With -p: also the children that already run")},
        {"duration", 0, 0, G_OPTION_ARG_STRING, &target->duration,
         N_("Stop after S seconds, and end the command"), "S"},
    }};
    return target;
}

void pmon_cli_target_free(PmonCliTarget *target)
{
    g_clear_pointer(&target->program, pmon_program_free);
    g_clear_pointer(&target->cpus, g_array_unref);
    g_free(target->core);
    g_free(target->cpu_list);
    g_free(target->pid);
    g_free(target->duration);
    g_free(target);
}

static gboolean choose_cpus(PmonCliTarget *target, const PmonMachine *machine, GError **error)
{
    if (target->all) {
        target->cpus = g_array_ref(machine->online);
        return TRUE;
    }
    if (!target->cpu_list) {
        int index = 0;
        const PmonCore *core =
            pmon_option_number("--core", target->core, 0, PMON_MAX_CPUS, &index, error)
                ? pmon_machine_core(machine, index, error)
                : NULL;
        target->cpus = core ? g_array_ref(core->cpus) : NULL;
        return core != NULL;
    }
    target->cpus = pmon_cpus_parse(target->cpu_list);
    if (!target->cpus || !target->cpus->len)
        return pmon_fail_usage(error, _("-C takes logical CPU numbers, such as 0,2-3, not “%s”."),
                               target->cpu_list);
    g_autofree char *online = pmon_cpus_format(machine->online);
    for (guint i = 0; i < target->cpus->len; i++) {
        if (!pmon_cpus_has(machine->online, pmon_cpus_at(target->cpus, i)))
            return pmon_fail_usage(error, _("Logical CPU %d is offline or absent. Online: %s."),
                                   pmon_cpus_at(target->cpus, i), online);
    }
    return TRUE;
}

gboolean pmon_cli_target_is_given(const PmonCliTarget *target, const PmonCli *cli)
{
    return target->core || target->cpu_list || target->all || target->pid || target->children ||
           target->duration || cli->command;
}

gboolean pmon_cli_target_prepare(PmonCliTarget *target, const PmonCli *cli, GError **error)
{
    int n_cpu_choices = !!target->core + !!target->cpu_list + !!target->all, pid = 0;
    if (n_cpu_choices + !!target->pid > 1 || (target->pid && cli->command))
        return pmon_fail_usage(
            error,
            _("Give one of --core, -C, -a and -p. A command goes with the first three, or alone."));
    if (target->children && !target->pid)
        return pmon_fail_usage(error, _("--children goes with -p."));
    if (!pmon_option_number("-p", target->pid, 1, G_MAXINT, &pid, error) ||
        !pmon_option_seconds("--duration", target->duration, FALSE, &target->duration_ns, error))
        return FALSE;
    if ((n_cpu_choices || !(pid || cli->command)) &&
        !choose_cpus(target, cli->context->machine, error))
        return FALSE;
    pmon_placement_avoid(cli->context->machine, target->cpus);
    target->runs_command = cli->command != NULL;
    if (!pid && !cli->command)
        return TRUE;
    target->program = pid ? pmon_program_attach(pid, target->children, error)
                          : pmon_program_prepare(cli->command, error);
    g_autofree char *left_out =
        target->program ? pmon_program_describe_left_out(target->program) : NULL;
    if (left_out)
        pmon_cli_say("%s", left_out);
    return target->program != NULL;
}

PmonTarget pmon_cli_target_get(const PmonCliTarget *target)
{
    return target->cpus ? (PmonTarget){PMON_TARGET_CPUS, target->cpus}
                        : pmon_program_target(target->program);
}

gboolean pmon_cli_target_start(PmonCliTarget *target, GError **error)
{
    pid_t command = target->runs_command ? pmon_program_target(target->program).pid : 0;
    target->stop_fd = pmon_ending_start(command, error);
    if (target->stop_fd < 0) {
        g_clear_pointer(&target->program, pmon_program_free);
        return FALSE;
    }
    return !target->program || pmon_program_release(target->program, error);
}

static gboolean on_end(int fd, GIOCondition condition, gpointer has_ended)
{
    *(gboolean *)has_ended = TRUE;
    return G_SOURCE_CONTINUE;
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
    gboolean has_ended = FALSE;
    guint stop = g_unix_fd_add(target->stop_fd, G_IO_IN, on_end, &has_ended);
    guint end = target->program
                    ? g_unix_fd_add(pmon_program_fd(target->program), G_IO_IN, on_end, &has_ended)
                    : 0;
    g_autoptr(GSource) deadline = watch_duration(target);
    while (!has_ended && !target->is_out_of_time && !(is_done && *is_done))
        g_main_context_iteration(NULL, TRUE);
    g_source_destroy(deadline);
    g_source_remove(stop);
    g_clear_handle_id(&end, g_source_remove);
}

gboolean pmon_cli_target_runs_on(const PmonCliTarget *target)
{
    return target->runs_command && target->program &&
           !poll(&(struct pollfd){.fd = pmon_program_fd(target->program), .events = POLLIN}, 1, 0);
}

int pmon_cli_target_status(PmonCliTarget *target)
{
    if (!target->program)
        return PMON_EXIT_OK;
    gboolean ends_it = target->runs_command && target->is_out_of_time;
    target->is_out_of_time = FALSE;
    if (ends_it) {
        kill(pmon_program_target(target->program).pid, SIGTERM);
        kill(pmon_program_target(target->program).pid, SIGCONT);
    }
    int status = pmon_program_wait(target->program);
    return ends_it && status == 128 + SIGTERM ? PMON_EXIT_OK : status;
}

GStrv pmon_cli_specs(PmonCli *cli, PmonTarget watched, GStrv given, GError **error)
{
    g_auto(GStrv) specs = pmon_split_spec_lists(cli->context->host, g_strdupv(given));
    if (specs && g_strv_length(specs) > PMON_MAX_COLUMNS) {
        pmon_fail_usage(error, _("Give at most %d events."), PMON_MAX_COLUMNS);
        return NULL;
    }
    if (specs)
        return g_steal_pointer(&specs);
    PmonVerdict hardware;
    specs = pmon_probe_first_run(cli->context->catalog, &watched, &hardware);
    if (hardware.status != PMON_STATUS_OK) {
        g_autofree char *explanation = pmon_cli_explain(hardware);
        pmon_cli_say(_("Hardware events are left out. %s"), explanation);
    }
    return g_steal_pointer(&specs);
}
