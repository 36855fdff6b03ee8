#include "ui/cgroup_list.h"

#include <glib/gi18n-lib.h>

#include "model/printable.h"
#include "ui/launch.h"

typedef struct {
    PmonScene *scene;
    PmonSearchList *list;
    GArray *cgroups;
} Chooser;

static PmonListedCgroup *cgroup_at(gpointer chooser, guint item)
{
    return &g_array_index(((Chooser *)chooser)->cgroups, PmonListedCgroup, item);
}

static const char *cgroup_name(guint item, gpointer chooser)
{
    const char *path = cgroup_at(chooser, item)->cgroup, *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static char *cgroup_haystack(guint item, gpointer chooser)
{
    const PmonListedCgroup *listed = cgroup_at(chooser, item);
    g_autofree char *text = g_strjoin(" ", listed->cgroup, listed->program, NULL);
    pmon_make_printable(&text);
    return g_utf8_strdown(text, -1);
}

static PmonRowText describe_cgroup(guint item, gpointer chooser)
{
    const PmonListedCgroup *listed = cgroup_at(chooser, item);
    g_autofree char *title = pmon_cgroup_title(listed->cgroup);
    g_autofree char *name = g_strjoin(" · ", title, listed->program, NULL);
    return (PmonRowText){pmon_printable(name), pmon_describe_load(listed->load),
                         pmon_printable(listed->cgroup)};
}

static void follow(int item, gpointer data)
{
    Chooser *chooser = data;
    if (item < 0)
        return;
    pmon_launch_cgroup(chooser->scene, cgroup_at(chooser, item)->cgroup);
    gtk_widget_activate_action(GTK_WIDGET(chooser->list), "window.close", NULL);
}

static int busiest_first(gconstpointer left, gconstpointer right)
{
    const PmonListedCgroup *one = left, *other = right;
    double more = round(fmax(other->load, -1)) - round(fmax(one->load, -1));
    return more ? (more > 0) - (more < 0) : strcmp(one->cgroup, other->cgroup);
}

static void take_loads(Chooser *chooser, GArray *latest)
{
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < latest->len; i++) {
        PmonListedCgroup *listed = &g_array_index(latest, PmonListedCgroup, i);
        g_hash_table_insert(by_path, listed->cgroup, listed);
    }
    for (guint i = 0; i < chooser->cgroups->len; i++) {
        const PmonListedCgroup *listed =
            g_hash_table_lookup(by_path, cgroup_at(chooser, i)->cgroup);
        cgroup_at(chooser, i)->load = listed ? listed->load : NAN;
    }
}

static void renew(gboolean may_move, gpointer data)
{
    Chooser *chooser = data;
    PmonComputer *computer = pmon_controls_computer(pmon_scene_controls(chooser->scene));
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) latest = computer->ops->list_cgroups(computer, &error);
    if (!latest)
        latest = pmon_listed_cgroups_new();
    if (error || !may_move) {
        take_loads(chooser, latest);
        pmon_search_list_redraw(chooser->list);
    } else {
        g_array_sort(latest, busiest_first);
        g_array_unref(chooser->cgroups);
        chooser->cgroups = g_array_ref(latest);
        pmon_search_list_reset(chooser->list, latest->len);
    }
    const char *why_empty = error ? error->message : _("No container or service is running.");
    pmon_search_list_set_remark(chooser->list, latest->len ? NULL : why_empty);
}

static void chooser_free(gpointer chooser)
{
    g_array_unref(((Chooser *)chooser)->cgroups);
    g_free(chooser);
}

PmonSearchList *pmon_cgroup_list_new(PmonScene *scene)
{
    static const PmonSearchSource source = {cgroup_name, cgroup_haystack, describe_cgroup,
                                            .activated = follow, .renew = renew};
    Chooser *chooser = g_new(Chooser, 1);
    *chooser = (Chooser){.scene = scene,
                         .list = pmon_search_list_new(_("Search by name or ID"), &source, chooser),
                         .cgroups = pmon_listed_cgroups_new()};
    g_object_set_data_full(G_OBJECT(chooser->list), "chooser", chooser, chooser_free);
    return chooser->list;
}
