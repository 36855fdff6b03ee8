#include "ui/cgroup_list.h"

#include <glib/gi18n-lib.h>

#include "model/printable.h"
#include "ui/launch.h"

#define FIRST_LOAD_MS 400
#define LOAD_MS 1000

typedef struct {
    PmonScene *scene;
    PmonSearchList *list;
    GtkLabel *remark;
    GArray *cgroups;
    guint n_listings, timer;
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
    return (PmonRowText){pmon_printable(name),
                         isnan(listed->load) ? g_strdup(_("load unknown"))
                                             : g_strdup_printf(_("%.0f %% of a CPU"), listed->load),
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

/* Returns whether @latest has just these. */
static gboolean take_loads(Chooser *chooser, GArray *latest)
{
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < latest->len; i++) {
        PmonListedCgroup *listed = &g_array_index(latest, PmonListedCgroup, i);
        g_hash_table_insert(by_path, listed->cgroup, listed);
    }
    guint n_found = 0;
    for (guint i = 0; i < chooser->cgroups->len; i++) {
        const PmonListedCgroup *listed =
            g_hash_table_lookup(by_path, cgroup_at(chooser, i)->cgroup);
        cgroup_at(chooser, i)->load = listed ? listed->load : NAN;
        n_found += listed != NULL;
    }
    return n_found == latest->len && n_found == chooser->cgroups->len;
}

/* Rows move only when the loads are first known or a cgroup comes or goes, and never once one is
 * marked. */
static void list_again(gpointer data)
{
    Chooser *chooser = data;
    PmonComputer *computer = pmon_controls_computer(pmon_scene_controls(chooser->scene));
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) latest = computer->ops->list_cgroups(computer, &error);
    if (!latest)
        latest = pmon_listed_cgroups_new();
    gboolean is_settled = take_loads(chooser, latest) && chooser->n_listings > 1;
    if (error || is_settled || pmon_search_list_marked(chooser->list) >= 0) {
        pmon_search_list_redraw(chooser->list);
    } else {
        g_array_sort(latest, busiest_first);
        g_array_unref(chooser->cgroups);
        chooser->cgroups = g_array_ref(latest);
        pmon_search_list_reset(chooser->list, latest->len);
    }
    gtk_label_set_text(chooser->remark,
                       error ? error->message : _("No container or service is running."));
    gtk_widget_set_visible(GTK_WIDGET(chooser->remark), !latest->len);
    chooser->timer =
        g_timeout_add_once(chooser->n_listings++ ? LOAD_MS : FIRST_LOAD_MS, list_again, chooser);
}

static void stop_listing(Chooser *chooser)
{
    g_clear_handle_id(&chooser->timer, g_source_remove);
    chooser->n_listings = 0;
}

static void chooser_free(gpointer chooser)
{
    g_array_unref(((Chooser *)chooser)->cgroups);
    g_free(chooser);
}

PmonSearchList *pmon_cgroup_list_new(PmonScene *scene)
{
    static const PmonSearchSource source = {cgroup_name, cgroup_haystack, describe_cgroup,
                                            .activated = follow};
    Chooser *chooser = g_new(Chooser, 1);
    *chooser = (Chooser){
        .scene = scene,
        .list = pmon_search_list_new(_("Search by name or ID"), &source, chooser),
        .remark = g_object_new(GTK_TYPE_LABEL, "wrap", TRUE, "xalign", 0.0, "visible", FALSE, NULL),
        .cgroups = pmon_listed_cgroups_new()};
    gtk_box_append(GTK_BOX(chooser->list), GTK_WIDGET(chooser->remark));
    g_object_set_data_full(G_OBJECT(chooser->list), "chooser", chooser, chooser_free);
    g_signal_connect_swapped(chooser->list, "map", G_CALLBACK(list_again), chooser);
    g_signal_connect_swapped(chooser->list, "unmap", G_CALLBACK(stop_listing), chooser);
    return chooser->list;
}
