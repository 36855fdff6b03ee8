#include "ui/what_ran_footer.h"

#include <glib/gi18n-lib.h>

#include "chart/flame_words.h"
#include "ui/sampled_chooser.h"
#include "ui/what_ran_words.h"

/* In a narrower panel, a frame's readout needs the whole line. */
#define WIDE_WIDTH 800

struct _PmonWhatRanFooter {
    GtkBox parent;
    GtkWidget *notes_row, *status_row, *chooser, *filter_button, *zoom_button;
    GtkButton *remedy_button;
    GtkLabel *notes, *all_notes, *filter, *status, *cuts, *matched;
    PmonInquiry *inquiry;
    PmonFlameView *flame;
    char *summary;
};

G_DEFINE_FINAL_TYPE(PmonWhatRanFooter, pmon_what_ran_footer, GTK_TYPE_BOX)

static void show_flame(PmonWhatRanFooter *self)
{
    const PmonFlame *flame = pmon_flame_view_flame(self->flame);
    gboolean is_shown = gtk_widget_get_mapped(GTK_WIDGET(self->flame)) && pmon_flame_zoomed(flame);
    g_autofree char *readout = is_shown ? pmon_flame_view_readout(self->flame) : NULL;
    gboolean is_wide = gtk_widget_get_width(GTK_WIDGET(self)) >= WIDE_WIDTH,
             has_room = is_wide || !readout;
    g_autofree char *share = pmon_format_share(pmon_flame_matched_share(flame));
    /* Translators: %s is a share, such as "12.5 %". */
    g_autofree char *matched = g_strdup_printf(_("%s matched"), share);
    gtk_label_set_text(self->status, readout ? readout : self->summary);
    gtk_label_set_text(self->matched, matched);
    gtk_widget_set_visible(GTK_WIDGET(self->matched), is_shown && pmon_flame_searched(flame));
    gtk_widget_set_visible(GTK_WIDGET(self->cuts),
                           has_room && *gtk_label_get_text(self->cuts) &&
                               (is_wide || !gtk_widget_get_visible(GTK_WIDGET(self->matched))));
    gtk_widget_set_visible(self->zoom_button, is_shown && pmon_flame_zoomed(flame)->parent);
    gtk_widget_set_visible(self->chooser,
                           has_room && !pmon_inquiry_is_of_waits(self->inquiry) &&
                               pmon_scene_can_sample_on(pmon_inquiry_scene(self->inquiry)));
}

static void show_notes(PmonWhatRanFooter *self, gboolean has_ranking)
{
    g_auto(PmonRemark) notes = has_ranking ? pmon_what_ran_notes(self->inquiry) : (PmonRemark){0};
    g_autoptr(GString) line = g_string_new(notes.text);
    g_string_replace(line, "\n\n", " ", 0);
    gtk_label_set_text(self->notes, line->str);
    gtk_label_set_text(self->all_notes, notes.text ? notes.text : "");
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->notes), notes.text);
    pmon_remark_show_remedy(&notes, self->remedy_button);
    gtk_widget_set_visible(self->notes_row, notes.text != NULL);
}

static void show_cuts(PmonWhatRanFooter *self, const PmonRanking *ranking)
{
    g_autofree char *causes = ranking ? pmon_ranking_describe_cuts(ranking) : NULL;
    g_autofree char *share = causes ? pmon_format_share(ranking->cut_share) : NULL;
    /* Translators: %s is the share of stacks that lack their outer end, such as "0.4 %". */
    g_autofree char *text = causes ? g_strdup_printf(_("%s cut"), share) : g_strdup("");
    gtk_label_set_text(self->cuts, text);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->cuts), causes);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->cuts), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   causes ? causes : "", -1);
}

static void refresh(PmonWhatRanFooter *self)
{
    const PmonRanking *ranking = pmon_inquiry_ranking(self->inquiry);
    gboolean has_ranking = ranking && ranking->threads->len;
    g_autofree char *summary = has_ranking ? pmon_what_ran_summary(self->inquiry) : NULL;
    const char *hint = ranking ? pmon_what_ran_hint(self->inquiry) : NULL;
    g_free(self->summary);
    self->summary = ranking && pmon_inquiry_is_late(self->inquiry)
                        ? g_strdup(_("Looking up names…"))
                    : summary ? g_strjoin(" ", summary, hint, NULL)
                              : g_strdup(hint ? hint : "");
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->status), self->summary);
    const char *threads = pmon_inquiry_threads_name(self->inquiry);
    /* Translators: %s is a thread's name, or "3 threads". */
    g_autofree char *filter = threads ? g_strdup_printf(_("Only %s"), threads) : NULL;
    gtk_label_set_text(self->filter, filter ? filter : "");
    gtk_widget_set_visible(self->filter_button, filter != NULL);
    if (filter)
        gtk_accessible_update_property(GTK_ACCESSIBLE(self->filter_button),
                                       GTK_ACCESSIBLE_PROPERTY_LABEL, filter, -1);
    show_cuts(self, ranking);
    show_notes(self, has_ranking);
    show_flame(self);
}

static void pmon_what_ran_footer_finalize(GObject *object)
{
    g_free(PMON_WHAT_RAN_FOOTER(object)->summary);
    G_OBJECT_CLASS(pmon_what_ran_footer_parent_class)->finalize(object);
}

static void pmon_what_ran_footer_class_init(PmonWhatRanFooterClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = pmon_what_ran_footer_finalize;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/perfmonitor/PerfMonitor/what_ran_footer.ui");
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRanFooter, notes_row);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRanFooter, status_row);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRanFooter, filter_button);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRanFooter, zoom_button);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRanFooter, remedy_button);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRanFooter, notes);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRanFooter, all_notes);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRanFooter, filter);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRanFooter, status);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRanFooter, cuts);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRanFooter, matched);
}

static void pmon_what_ran_footer_init(PmonWhatRanFooter *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    /* A menu button puts its child in a box that is centred. */
    gtk_widget_set_halign(gtk_widget_get_parent(GTK_WIDGET(self->notes)), GTK_ALIGN_FILL);
}

GtkWidget *pmon_what_ran_footer_new(PmonInquiry *inquiry, PmonFlameView *flame)
{
    PmonWhatRanFooter *self = g_object_new(PMON_TYPE_WHAT_RAN_FOOTER, NULL);
    self->inquiry = inquiry;
    self->flame = flame;
    self->chooser = pmon_sampled_chooser_new(pmon_inquiry_scene(inquiry));
    self->summary = g_strdup("");
    gtk_box_prepend(GTK_BOX(self->status_row), self->chooser);
    g_signal_connect_object(inquiry, "changed", G_CALLBACK(refresh), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(flame, "changed", G_CALLBACK(show_flame), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(gtk_widget_get_ancestor(GTK_WIDGET(flame), GTK_TYPE_STACK),
                            "notify::visible-child", G_CALLBACK(show_flame), self,
                            G_CONNECT_SWAPPED);
    refresh(self);
    return GTK_WIDGET(self);
}
