#include "ui/sampled_chooser.h"

#include <glib/gi18n-lib.h>

#include "model/text.h"

#define MAX_CHARACTERS 20

static void on_chosen(GtkDropDown *chooser, GParamSpec *property, PmonScene *scene)
{
    pmon_session_set_sampled(pmon_scene_session(scene),
                             (int)gtk_drop_down_get_selected(chooser) - 1);
}

static void show_choices(GtkDropDown *chooser, PmonScene *scene)
{
    GtkStringList *choices = GTK_STRING_LIST(gtk_drop_down_get_model(chooser));
    const PmonSchema *schema = pmon_scene_schema(scene);
    guint n_columns = schema ? schema->n_columns : 0;
    g_signal_handlers_block_by_func(chooser, on_chosen, scene);
    for (guint i = 0; i <= n_columns; i++) {
        const char *shown = gtk_string_list_get_string(choices, i);
        g_autofree char *title =
            pmon_text_shorten(i ? schema->columns[i - 1].title : _("CPU time"), MAX_CHARACTERS);
        if (g_strcmp0(shown, title))
            gtk_string_list_splice(choices, i, shown != NULL, (const char *[]){title, NULL});
    }
    while (gtk_string_list_get_string(choices, n_columns + 1))
        gtk_string_list_remove(choices, n_columns + 1);
    gtk_drop_down_set_selected(
        chooser, pmon_channel_sampled(pmon_session_shown(pmon_scene_session(scene))) + 1);
    g_signal_handlers_unblock_by_func(chooser, on_chosen, scene);
}

GtkWidget *pmon_sampled_chooser_new(PmonScene *scene)
{
    GtkWidget *chooser = gtk_drop_down_new(G_LIST_MODEL(gtk_string_list_new(NULL)), NULL);
    gtk_widget_set_valign(chooser, GTK_ALIGN_CENTER);
    gtk_widget_set_tooltip_text(chooser, _("What is sampled. Another choice starts afresh."));
    gtk_accessible_update_property(GTK_ACCESSIBLE(chooser), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("What ran, by"), -1);
    g_signal_connect(chooser, "notify::selected", G_CALLBACK(on_chosen), scene);
    g_signal_connect_object(scene, "changed", G_CALLBACK(show_choices), chooser, G_CONNECT_SWAPPED);
    show_choices(GTK_DROP_DOWN(chooser), scene);
    return chooser;
}
