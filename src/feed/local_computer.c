#include "feed/local_computer.h"

#include <glib/gi18n-lib.h>

#include "feed/core_loads.h"
#include "feed/local.h"
#include "host/proc_ids.h"
#include "model/error.h"

typedef struct {
    PmonComputer computer;
    PmonCoreLoads *core_loads; /* NULL until needed */
    PmonCgroupLoads *cgroup_loads;
} Local;

typedef struct {
    PmonFollowed followed;
    PmonProgram *program;
} Followed;

static PmonProgram *program_of(PmonFollowed *followed)
{
    return ((Followed *)followed)->program;
}

static gboolean release(PmonFollowed *followed, GError **error)
{
    return pmon_program_release(program_of(followed), error);
}

static void send_signal(PmonFollowed *followed, int number)
{
    pmon_program_signal(program_of(followed), number);
}

static int wait_for(PmonFollowed *followed)
{
    return pmon_program_wait(program_of(followed));
}

static gboolean has_ended(PmonFollowed *followed)
{
    return pmon_program_has_ended(program_of(followed));
}

static void clear(PmonFollowed *followed)
{
    pmon_program_free(program_of(followed));
}

static void on_end(gpointer data)
{
    PmonFollowed *followed = data;
    if (followed->on_end)
        followed->on_end(followed->data);
}

static PmonFollowed *follow(PmonComputer *computer, const PmonProgramChoice *choice, GError **error)
{
    static const PmonFollowedOps ops = {.release = release,
                                        .signal = send_signal,
                                        .wait = wait_for,
                                        .has_ended = has_ended,
                                        .clear = clear};
    PmonProgram *program = pmon_program_new(choice, error);
    if (!program)
        return NULL;
    PmonTarget target = pmon_program_target(program);
    Followed *own = g_new(Followed, 1);
    *own = (Followed){.followed = {.ops = &ops,
                                   .target = pmon_target_copy(&target),
                                   .name = g_strdup(pmon_program_name(program)),
                                   .left_out = pmon_program_describe_left_out(program),
                                   .chosen_at = pmon_program_chosen_at(program),
                                   .is_command = choice->command != NULL},
                      .program = program};
    pmon_program_on_end(program, on_end, own);
    return &own->followed;
}

static gboolean check_task(PmonComputer *computer, pid_t id, gboolean is_thread, GError **error)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof id);
    PmonProgramChoice choice = {.ids = g_array_append_val(ids, id), .are_threads = is_thread};
    g_autoptr(PmonProgram) program = pmon_program_new(&choice, error);
    return program != NULL;
}

static void computer_free(PmonComputer *computer)
{
    Local *local = (Local *)computer;
    g_clear_pointer(&local->core_loads, pmon_core_loads_free);
    pmon_cgroup_loads_free(local->cgroup_loads);
    pmon_context_free(computer->context);
    g_free(local);
}

static PmonFeed *new_feed(PmonComputer *computer)
{
    return pmon_local_feed_new(computer->context);
}

static double *read_loads(PmonComputer *computer)
{
    Local *local = (Local *)computer;
    if (!local->core_loads)
        local->core_loads = pmon_core_loads_new(computer->context);
    return pmon_core_loads_read(local->core_loads);
}

static GArray *list_processes(PmonComputer *computer, GError **error)
{
    if (pmon_proc_shows_us())
        return pmon_list_processes();
    pmon_fail(error, _("Processes cannot be listed: /proc is missing, or is that of "
                       "another PID namespace."));
    return NULL;
}

static GArray *list_cgroups(PmonComputer *computer, GError **error)
{
    return pmon_list_cgroups(computer->context->host, ((Local *)computer)->cgroup_loads);
}

static const char *find_cgroup(PmonComputer *computer, const char *name, GError **error)
{
    return pmon_cgroup_find(computer->context->host, name, error);
}

static char *quote_source(PmonComputer *computer, gint64 sampled_us, PmonQuote *quotes, guint count)
{
    return pmon_source_files_quote(sampled_us, quotes, count);
}

static gboolean save_preset(PmonComputer *computer, const char *name, const char *const *specs,
                            GError **error)
{
    return pmon_presets_save(computer->context->catalog, name, specs, error);
}

static char *import_list(PmonComputer *computer, const char *path, GError **error)
{
    PmonCatalog *catalog = computer->context->catalog;
    return pmon_catalog_import_list(catalog, path, error)
               ? g_strdup(pmon_catalog_config_dir(catalog))
               : NULL;
}

static char *take_problem(PmonComputer *computer)
{
    return pmon_catalog_take_problem(computer->context->catalog);
}

PmonComputer *pmon_local_computer_new(PmonContext *context)
{
    static const PmonComputerOps ops = {
        .free = computer_free,
        .new_feed = new_feed,
        .read_loads = read_loads,
        .list_processes = list_processes,
        .list_cgroups = list_cgroups,
        .find_cgroup = find_cgroup,
        .follow = follow,
        .check_task = check_task,
        .quote_source = quote_source,
        .save_preset = save_preset,
        .import_list = import_list,
        .take_problem = take_problem,
    };
    Local *local = g_new(Local, 1);
    *local = (Local){.computer = {.ops = &ops,
                                  .context = context,
                                  .cores = context->machine->cores,
                                  .online = context->machine->online},
                     .cgroup_loads = pmon_cgroup_loads_new()};
    return &local->computer;
}
