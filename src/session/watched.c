#include "session/watched.h"

#include <glib/gi18n-lib.h>

#include "host/threads.h"
#include "model/printable.h"
#include "model/text.h"
#include "session/titles.h"

char *pmon_label_on(const PmonComputer *computer, const char *what)
{
    g_autofree char *host = computer->host ? pmon_text_for_file_name(computer->host) : NULL;
    return host ? g_strconcat(host, "_", what, NULL) : g_strdup(what);
}

/* Adds the host to its name and label. */
static PmonWatched *keep(const PmonComputer *computer, PmonWatched watched)
{
    g_autofree char *name = watched.name, *label = watched.label;
    /* Translators: what is watched, and the name of the machine. */
    watched.name =
        computer->host ? g_strdup_printf(_("%s on %s"), name, computer->host) : g_strdup(name);
    watched.label = pmon_label_on(computer, label);
    return g_memdup2(&watched, sizeof watched);
}

int pmon_watched_sibling(const PmonWatched *watched)
{
    int sibling = pmon_settings_sibling(watched->settings);
    int count = watched->core ? watched->core->cpus->len : 0;
    return count > 1 && sibling < count ? sibling : PMON_ALL_SIBLINGS;
}

static void follow_affinity(PmonWatched *watched)
{
    int sibling = pmon_watched_sibling(watched);
    g_clear_pointer(&watched->cpus, g_array_unref);
    watched->cpus =
        sibling == PMON_ALL_SIBLINGS ? g_array_ref(watched->core->cpus) : pmon_cpus_new();
    if (sibling != PMON_ALL_SIBLINGS)
        pmon_cpus_add(watched->cpus, pmon_cpus_at(watched->core->cpus, sibling));
}

void pmon_watched_set_sibling(PmonWatched *watched, int sibling)
{
    pmon_settings_set_sibling(watched->settings, sibling);
    if (watched->core)
        follow_affinity(watched);
}

PmonWatched *pmon_watched_core(const PmonComputer *computer, const PmonCore *core,
                               const char *settings_dir)
{
    PmonWatched *watched =
        keep(computer,
             (PmonWatched){
                 .core = core,
                 .settings = pmon_settings_load_for(settings_dir, computer->host, (int)core->index),
                 .name = g_strdup_printf("CPU %u", core->index),
                 .label = g_strdup_printf("cpu%u", core->index),
             });
    follow_affinity(watched);
    return watched;
}

PmonWatched *pmon_watched_machine(const PmonComputer *computer, const char *settings_dir)
{
    return keep(computer, (PmonWatched){
                              .cpus = g_array_ref(computer->online),
                              .settings = pmon_settings_load_for(settings_dir, computer->host,
                                                                 PMON_ALL_CORES),
                              .name = g_strdup(_("All Cores")),
                              .label = g_strdup("all"),
                          });
}

PmonWatched *pmon_watched_cgroup(const PmonComputer *computer, const char *cgroup)
{
    char *title = pmon_cgroup_title(cgroup);
    return keep(computer, (PmonWatched){
                              .cgroup = cgroup,
                              .cpus = g_array_ref(computer->online),
                              .settings = pmon_settings_new_unsaved(),
                              .name = title,
                              .label = pmon_text_for_file_name(title),
                          });
}

PmonWatched *pmon_watched_program(const PmonComputer *computer, PmonFollowed *program)
{
    const PmonTarget *target = &program->target;
    gboolean is_threads = pmon_target_is_threads(target);
    pid_t id = is_threads ? g_array_index(target->tasks, PmonTask, 0).tid : target->pid;
    guint n_more = target->tasks ? target->tasks->len - 1 : 0;
    return keep(computer,
                (PmonWatched){
                    .program = program,
                    .settings = pmon_settings_new_unsaved(),
                    .name = n_more ? g_strdup_printf("%s (%d) +%u", program->name, id, n_more)
                                   : g_strdup_printf("%s (%d)", program->name, id),
                    .label = g_strdup_printf("%s%d", is_threads ? "tid" : "pid", id),
                });
}

void pmon_watched_free(PmonWatched *watched)
{
    g_clear_pointer(&watched->program, pmon_followed_free);
    g_clear_pointer(&watched->cpus, g_array_unref);
    pmon_settings_free(watched->settings);
    g_free(watched->name);
    g_free(watched->label);
    g_free(watched);
}

PmonTarget pmon_watched_target(const PmonWatched *watched)
{
    return watched->program ? watched->program->target
                            : (PmonTarget){.kind = PMON_TARGET_CPUS,
                                           .cpus = watched->cpus,
                                           .cgroup = watched->cgroup};
}

static char *describe_program(const PmonTarget *target)
{
    guint count = target->tasks ? target->tasks->len : 1;
    gboolean has_all_children = target->children_since == PMON_ALL_CHILDREN;
    if (pmon_target_is_threads(target))
        return count == 1 ? g_strdup_printf(_("one thread of process %d"), target->pid)
                          : g_strdup_printf(_("%u threads"), count);
    if (count > 1)
        return g_strdup_printf(has_all_children ? _("%u processes and their children")
                                                : _("%u processes and their later children"),
                               count);
    return g_strdup(has_all_children ? _("all its threads and children")
                                     : _("all its threads and later children"));
}

char *pmon_watched_describe(const PmonWatched *watched)
{
    if (watched->program)
        return describe_program(&watched->program->target);
    if (watched->cgroup)
        return pmon_printable(watched->cgroup);
    if (pmon_watched_sibling(watched) == PMON_ALL_SIBLINGS)
        return pmon_describe_cpus(watched->cpus);
    g_autofree char *own = pmon_cpus_format(watched->cpus);
    g_autofree char *all = pmon_cpus_format(watched->core->cpus);
    return g_strdup_printf(_("logical CPU %s of %s"), own, all);
}
