#include "session/watched.h"

#include <glib/gi18n-lib.h>

#include "session/titles.h"

static PmonWatched *keep(PmonWatched watched)
{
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

PmonWatched *pmon_watched_core(const PmonCore *core, const char *settings_dir)
{
    PmonWatched *watched = keep((PmonWatched){
        .core = core,
        .settings = pmon_settings_load(settings_dir, core->index),
        .name = g_strdup_printf("CPU %u", core->index),
        .label = g_strdup_printf("cpu%u", core->index),
    });
    follow_affinity(watched);
    return watched;
}

PmonWatched *pmon_watched_machine(const PmonMachine *machine, const char *settings_dir)
{
    return keep((PmonWatched){
        .cpus = g_array_ref(machine->online),
        .settings = pmon_settings_load_for_machine(settings_dir),
        .name = g_strdup(_("All Cores")),
        .label = g_strdup("all"),
    });
}

PmonWatched *pmon_watched_program(PmonProgram *program)
{
    pid_t pid = pmon_program_target(program).pid;
    return keep((PmonWatched){
        .program = program,
        .settings = pmon_settings_new_unsaved(),
        .name = g_strdup_printf("%s (%d)", pmon_program_name(program), pid),
        .label = g_strdup_printf("pid%d", pid),
    });
}

void pmon_watched_free(PmonWatched *watched)
{
    g_clear_pointer(&watched->program, pmon_program_free);
    g_clear_pointer(&watched->cpus, g_array_unref);
    pmon_settings_free(watched->settings);
    g_free(watched->name);
    g_free(watched->label);
    g_free(watched);
}

PmonTarget pmon_watched_target(const PmonWatched *watched)
{
    return watched->program ? pmon_program_target(watched->program)
                            : (PmonTarget){.kind = PMON_TARGET_CPUS, .cpus = watched->cpus};
}

char *pmon_watched_describe(const PmonWatched *watched)
{
    if (watched->program)
        return g_strdup(pmon_program_has_all_children(watched->program)
                            ? _("all its threads and children")
                            : _("all its threads and later children"));
    if (pmon_watched_sibling(watched) == PMON_ALL_SIBLINGS)
        return pmon_describe_cpus(watched->cpus);
    g_autofree char *own = pmon_cpus_format(watched->cpus);
    g_autofree char *all = pmon_cpus_format(watched->core->cpus);
    return g_strdup_printf(_("logical CPU %s of %s"), own, all);
}
