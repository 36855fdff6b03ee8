#include "ui/what_ran_offer.h"

#include <glib/gi18n-lib.h>

struct _PmonWhatRanOffer {
    GtkBox parent;
    GtkLabel *label;
    GtkButton *button;
    PmonScene *scene;
    gboolean was_shown; /* so if the panel is not, the user closed it */
};

G_DEFINE_FINAL_TYPE(PmonWhatRanOffer, pmon_what_ran_offer, GTK_TYPE_BOX)

static void refresh(PmonWhatRanOffer *self)
{
    /* What came or went in mid-drag would move the plots under the pointer. */
    if (pmon_scene_timeline(self->scene)->is_dragging)
        return;
    PmonSession *session = pmon_scene_session(self->scene);
    gboolean has_samples = pmon_channel_sampling(pmon_session_shown(session)).started_ns != 0;
    gboolean is_wanted = pmon_scene_selection(self->scene, NULL, NULL) &&
                         !pmon_scene_shows_what_ran(self->scene) &&
                         !pmon_scene_baseline(self->scene);
    self->was_shown |= pmon_scene_shows_what_ran(self->scene);
    if (is_wanted && has_samples && !self->was_shown) {
        pmon_scene_show_what_ran(self->scene, TRUE);
        return;
    }
    is_wanted &= has_samples || pmon_session_can_sample(session);
    gtk_widget_set_visible(GTK_WIDGET(self), is_wanted);
    if (!is_wanted)
        return;
    gtk_label_set_text(self->label,
                       has_samples ? _("There are samples.") : _("To see what runs, sample it."));
    gtk_button_set_label(self->button, has_samples ? _("Show What Ran") : _("Start Sampling"));
}

static void pmon_what_ran_offer_class_init(PmonWhatRanOfferClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/perfmonitor/PerfMonitor/what_ran_offer.ui");
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRanOffer, label);
    gtk_widget_class_bind_template_child(widget_class, PmonWhatRanOffer, button);
}

static void pmon_what_ran_offer_init(PmonWhatRanOffer *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *pmon_what_ran_offer_new(PmonScene *scene)
{
    PmonWhatRanOffer *self = g_object_new(PMON_TYPE_WHAT_RAN_OFFER, NULL);
    self->scene = scene;
    pmon_scene_follow(scene, "moved", G_CALLBACK(refresh), self);
    return GTK_WIDGET(self);
}
