#include "ui/tree_panel.h"

#include <glib/gi18n-lib.h>

#include "ui/node_row.h"

struct _PmonTreePanel {
    GtkBox parent;
    GtkLabel *period, *verdict;
    GtkWidget *unpin_button, *find_button;
    GtkListBox *rows; /* one for each node, so that none goes from under the pointer */
    PmonScene *scene;
    int end; /* of the branch that is open */
};

G_DEFINE_FINAL_TYPE(PmonTreePanel, pmon_tree_panel, GTK_TYPE_BOX)

static void show_rows(PmonTreePanel *self, const PmonDiagnosis *diagnosis, int pinned)
{
    GtkListBoxRow *row;
    for (int i = 0; (row = gtk_list_box_get_row_at_index(self->rows, i)) ||
                    i < pmon_tree_size(diagnosis->tree);
         i++) {
        if (!row) {
            row = GTK_LIST_BOX_ROW(pmon_node_row_new());
            gtk_list_box_append(self->rows, GTK_WIDGET(row));
        }
        gboolean is_open =
            i < pmon_tree_size(diagnosis->tree) && pmon_tree_opens(diagnosis->tree, i, self->end);
        gtk_widget_set_visible(GTK_WIDGET(row), is_open);
        if (is_open)
            pmon_node_row_show(PMON_NODE_ROW(row), diagnosis, i, self->end);
        (i == pinned ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(GTK_WIDGET(row),
                                                                               "pinned");
    }
}

static const char *describe_period(PmonScene *scene)
{
    if (pmon_scene_selection(scene, NULL, NULL))
        return _("The selection");
    return pmon_scene_timeline(scene)->view.live &&
                   pmon_dataset_flow(pmon_scene_dataset(scene)) == PMON_FLOW_RUNNING
               ? _("The last second")
               : _("What is in view");
}

static void show_find_button(PmonTreePanel *self, const PmonTree *tree)
{
    gtk_widget_set_visible(self->find_button, pmon_scene_controls(self->scene) &&
                                                  pmon_dataset_flow(pmon_scene_dataset(
                                                      self->scene)) != PMON_FLOW_ENDED);
    gtk_widget_set_sensitive(self->find_button, self->end != PMON_NO_NODE);
    g_autofree char *tip = self->end == PMON_NO_NODE
                               ? g_strdup(_("Click a node first"))
                               : g_strdup_printf(_("Sample the event behind “%s”"),
                                                 pmon_tree_node(tree, self->end)->label);
    if (g_strcmp0(tip, gtk_widget_get_tooltip_text(self->find_button)))
        gtk_widget_set_tooltip_text(self->find_button, tip);
}

static void refresh(PmonTreePanel *self)
{
    const PmonTree *tree = pmon_scene_tree(self->scene);
    /* Without a tree, the plot says why. */
    gboolean has_nodes = tree && pmon_tree_size(tree);
    gtk_widget_set_visible(GTK_WIDGET(self), has_nodes);
    if (!has_nodes)
        return;
    g_auto(PmonDiagnosis) diagnosis = pmon_scene_diagnose(self->scene);
    g_autofree char *sentence = pmon_diagnosis_sentence(&diagnosis);
    int pinned = pmon_scene_pinned(self->scene);
    self->end = pinned == PMON_NO_NODE ? diagnosis.leader : pinned;
    gtk_label_set_text(self->verdict, sentence);
    gtk_label_set_text(self->period, describe_period(self->scene));
    gtk_widget_set_visible(self->unpin_button, pinned != PMON_NO_NODE);
    show_find_button(self, tree);
    show_rows(self, &diagnosis, pinned);
}

static void on_rows(PmonTreePanel *self, gboolean with_figures)
{
    if (with_figures)
        refresh(self);
}

static void on_activated(PmonTreePanel *self, GtkListBoxRow *row)
{
    int node = gtk_list_box_row_get_index(row);
    pmon_scene_pin(self->scene, node == pmon_scene_pinned(self->scene) ? PMON_NO_NODE : node);
}

static void on_unpin(PmonTreePanel *self)
{
    pmon_scene_pin(self->scene, PMON_NO_NODE);
}

static void on_find(PmonTreePanel *self)
{
    PmonScene *scene = self->scene;
    PmonSession *session = pmon_scene_session(scene);
    int node = self->end;
    pmon_session_begin(session);
    /* New samples are of what is yet to come. */
    if (!pmon_session_is_sampling(session) ||
        pmon_channel_sampled(pmon_session_shown(session)) != node) {
        pmon_timeline_select(pmon_scene_timeline(scene), 0, 0);
        pmon_timeline_go_home(pmon_scene_timeline(scene), pmon_scene_dataset(scene));
    }
    pmon_controls_lend_counters(pmon_scene_controls(scene));
    pmon_session_set_sampled(session, node);
    pmon_scene_show_what_ran(scene, TRUE);
    pmon_session_commit(session);
    gtk_widget_activate_action(GTK_WIDGET(self), "win.flame-graph", NULL);
}

static void pmon_tree_panel_class_init(PmonTreePanelClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/perfmonitor/PerfMonitor/tree_panel.ui");
    gtk_widget_class_bind_template_child(widget_class, PmonTreePanel, period);
    gtk_widget_class_bind_template_child(widget_class, PmonTreePanel, verdict);
    gtk_widget_class_bind_template_child(widget_class, PmonTreePanel, unpin_button);
    gtk_widget_class_bind_template_child(widget_class, PmonTreePanel, find_button);
    gtk_widget_class_bind_template_child(widget_class, PmonTreePanel, rows);
    gtk_widget_class_bind_template_callback(widget_class, on_activated);
    gtk_widget_class_bind_template_callback(widget_class, on_unpin);
    gtk_widget_class_bind_template_callback(widget_class, on_find);
}

static void pmon_tree_panel_init(PmonTreePanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_list_box_set_selection_mode(self->rows, GTK_SELECTION_NONE);
}

GtkWidget *pmon_tree_panel_new(PmonScene *scene)
{
    PmonTreePanel *self = g_object_new(PMON_TYPE_TREE_PANEL, NULL);
    self->scene = scene;
    g_signal_connect_object(scene, "rows", G_CALLBACK(on_rows), self, G_CONNECT_SWAPPED);
    pmon_scene_follow(scene, "moved", G_CALLBACK(refresh), self);
    return GTK_WIDGET(self);
}
