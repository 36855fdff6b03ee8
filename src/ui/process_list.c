#include "ui/process_list.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "ui/launch.h"

/* CPU time comes in ticks, so a load over less time is too coarse. */
#define MIN_LOAD_US 300000

typedef struct {
    PmonScene *scene;
    PmonSearchList *list;
    GArray *processes; /* as they are shown */
    GHashTable *uses;  /* a Use for each ID in the latest listing */
    gint64 listed_us;
} Chooser;

typedef struct {
    double cpu_s, load; /* per cent of a CPU since the listing before, or NAN */
} Use;

static const PmonListedProcess *process_at(gpointer chooser, guint item)
{
    return &g_array_index(((Chooser *)chooser)->processes, PmonListedProcess, item);
}

static const char *process_name(guint item, gpointer chooser)
{
    return process_at(chooser, item)->name;
}

static char *process_haystack(guint item, gpointer chooser)
{
    const PmonListedProcess *process = process_at(chooser, item);
    g_autofree char *text = g_strdup_printf("%s %d %s %s", process->name, process->pid,
                                            process->user, process->command);
    return g_utf8_strdown(text, -1);
}

static const Use *use_of(const Chooser *chooser, const PmonListedProcess *process)
{
    return g_hash_table_lookup(chooser->uses, GINT_TO_POINTER(process->pid));
}

static PmonRowText describe_process(guint item, gpointer chooser)
{
    const PmonListedProcess *process = process_at(chooser, item);
    const Use *use = use_of(chooser, process);
    g_autofree char *load = use ? pmon_describe_load(use->load) : g_strdup(_("Ended"));
    return (PmonRowText){g_strdup(process->name),
                         g_strdup_printf("%d · %s · %s", process->pid, process->user, load),
                         g_strdup(process->command), !use};
}

static GHashTable *new_uses(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static void measure_uses(Chooser *chooser, const GArray *latest)
{
    GHashTable *uses = new_uses();
    gint64 passed_us = g_get_monotonic_time() - chooser->listed_us;
    for (guint i = 0; i < latest->len; i++) {
        const PmonListedProcess *process = &g_array_index(latest, PmonListedProcess, i);
        const Use *before = use_of(chooser, process);
        Use use = {process->cpu_s, before && before->cpu_s <= process->cpu_s
                                       ? 1e8 * (process->cpu_s - before->cpu_s) / (double)passed_us
                                       : NAN};
        g_hash_table_insert(uses, GINT_TO_POINTER(process->pid), g_memdup2(&use, sizeof use));
    }
    g_hash_table_unref(chooser->uses);
    chooser->uses = uses;
    chooser->listed_us += passed_us;
}

/* Among equals, the newest. */
static int busiest_first(gconstpointer left, gconstpointer right, gpointer chooser)
{
    const PmonListedProcess *one = left, *other = right;
    double more =
        round(fmax(use_of(chooser, other)->load, 0)) - round(fmax(use_of(chooser, one)->load, 0));
    return more ? (more > 0) - (more < 0) : other->pid - one->pid;
}

static GArray *list_processes(PmonScene *scene, GError **error)
{
    PmonComputer *computer = pmon_controls_computer(pmon_scene_controls(scene));
    return computer->ops->list_processes(computer, error);
}

static void show_listing(Chooser *chooser, GArray *latest)
{
    g_array_sort_with_data(latest, busiest_first, chooser);
    g_clear_pointer(&chooser->processes, g_array_unref);
    chooser->processes = g_array_ref(latest);
    pmon_search_list_reset(chooser->list, latest->len);
}

static void renew(gboolean may_move, gpointer data)
{
    Chooser *chooser = data;
    if (g_get_monotonic_time() - chooser->listed_us < MIN_LOAD_US)
        return;
    g_autoptr(GArray) latest = list_processes(chooser->scene, NULL);
    if (latest)
        measure_uses(chooser, latest);
    if (latest && may_move)
        show_listing(chooser, latest);
    else
        pmon_search_list_redraw(chooser->list);
}

static void follow(int item, gpointer data)
{
    Chooser *chooser = data;
    if (item < 0)
        return;
    pmon_launch_process(chooser->scene, process_at(chooser, item)->pid, FALSE);
    gtk_widget_activate_action(GTK_WIDGET(chooser->list), "window.close", NULL);
}

static void chooser_free(gpointer chooser)
{
    g_array_unref(((Chooser *)chooser)->processes);
    g_hash_table_unref(((Chooser *)chooser)->uses);
    g_free(chooser);
}

/* Only root's listing has root's processes. */
static void tell_of_other_users(const Chooser *chooser)
{
    for (guint i = 0; i < chooser->processes->len; i++) {
        if (g_str_equal(g_array_index(chooser->processes, PmonListedProcess, i).user, "root"))
            return;
    }
    pmon_search_list_set_remark(
        chooser->list,
        _("Only root can follow another user's process. You can follow its container or service."));
}

PmonSearchList *pmon_process_list_new(PmonScene *scene, GError **error)
{
    static const PmonSearchSource source = {process_name, process_haystack, describe_process,
                                            .activated = follow, .renew = renew};
    g_autoptr(GArray) processes = list_processes(scene, error);
    if (!processes)
        return NULL;
    Chooser *chooser = g_new(Chooser, 1);
    *chooser =
        (Chooser){.scene = scene,
                  .list = pmon_search_list_new(_("Search by name or number"), &source, chooser),
                  .uses = new_uses()};
    g_object_set_data_full(G_OBJECT(chooser->list), "chooser", chooser, chooser_free);
    measure_uses(chooser, processes);
    show_listing(chooser, processes);
    tell_of_other_users(chooser);
    return chooser->list;
}
