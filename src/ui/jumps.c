#include "ui/jumps.h"

#include <glib/gi18n-lib.h>

#include "dataset/peaks.h"

typedef struct {
    gint64 from_ns, to_ns;
} Period;

static void reveal(PmonScene *scene, Period period)
{
    PmonTimeline *timeline = pmon_scene_timeline(scene);
    pmon_timeline_reveal(timeline, pmon_scene_dataset(scene), period.from_ns, period.to_ns);
    timeline->hover = -1;
    pmon_scene_moved(scene);
}

static gboolean rows_of(PmonScene *scene, const PmonSpike *spike, Period *period)
{
    *period = (Period){.from_ns = spike->from_ns, .to_ns = spike->to_ns};
    return pmon_history_snap(pmon_dataset_history(pmon_scene_dataset(scene)), &period->from_ns,
                             &period->to_ns);
}

void pmon_jump_to_spike(PmonScene *scene, const PmonSpike *spike)
{
    Period period;
    if (rows_of(scene, spike, &period))
        reveal(scene, period);
    else
        pmon_session_tell(pmon_scene_session(scene),
                          g_strdup(_("The graphs no longer hold that catch. Its recording does.")),
                          FALSE);
}

static gboolean find_catch(PmonScene *scene, const PmonPeakSearch *search, Period *found)
{
    const PmonTrigger *trigger = pmon_session_trigger(pmon_scene_session(scene));
    gboolean is_found = FALSE;
    const PmonSpike *spike;
    for (guint i = 0; (spike = pmon_trigger_spike(trigger, i)); i++) {
        Period period;
        if (rows_of(scene, spike, &period) &&
            (search->backwards ? period.to_ns <= search->time_ns
                               : !is_found && period.from_ns >= search->time_ns)) {
            *found = period;
            is_found = TRUE;
        }
    }
    return is_found;
}

/* What stands out is what the trigger waits for; or else, for a success rate, a dip. */
static gboolean seeks_dips(PmonScene *scene, guint column)
{
    const PmonTriggerSettings *armed =
        pmon_trigger_settings(pmon_session_trigger(pmon_scene_session(scene)));
    if (armed && armed->condition.column == column &&
        pmon_session_can_catch(pmon_scene_session(scene)))
        return armed->condition.is_below;
    return pmon_scene_schema(scene)->columns[column].axis == PMON_AXIS_SUCCESS;
}

/* From the selection; or without one, through what is in view. */
static void jump(PmonPlot *plot, gboolean backwards, gboolean only_catches)
{
    PmonScene *scene = pmon_plot_scene(plot);
    const PmonView *view = &pmon_scene_timeline(scene)->view;
    Period start, caught = {0}, peak = {0};
    if (!pmon_scene_selection(scene, &start.from_ns, &start.to_ns))
        start = (Period){.from_ns = view->end_ns, .to_ns = view->end_ns - view->span_ns};
    PmonPeakSearch search = {.column = pmon_plot_column(plot),
                             .downwards = seeks_dips(scene, pmon_plot_column(plot)),
                             .backwards = backwards,
                             .time_ns = backwards ? start.from_ns : start.to_ns};
    gboolean has_catch = find_catch(scene, &search, &caught);
    gboolean has_peak = !only_catches && pmon_dataset_find_peak(pmon_scene_dataset(scene), &search,
                                                                &peak.from_ns, &peak.to_ns);
    /* Where the two overlap, the catch stands for both. */
    if (has_peak &&
        (!has_catch || (backwards ? peak.from_ns >= caught.to_ns : peak.to_ns <= caught.from_ns)))
        reveal(scene, peak);
    else if (has_catch)
        reveal(scene, caught);
    else
        gtk_widget_error_bell(GTK_WIDGET(plot));
}

static gboolean on_key(PmonPlots *plots, guint key, guint code, GdkModifierType state)
{
    PmonPlot *plot = pmon_plots_current(plots);
    key = gdk_keyval_to_lower(key);
    if (!plot || (key != GDK_KEY_n && key != GDK_KEY_p) ||
        state & (GDK_CONTROL_MASK | GDK_ALT_MASK))
        return GDK_EVENT_PROPAGATE;
    jump(plot, key == GDK_KEY_p, (state & GDK_SHIFT_MASK) != 0);
    return GDK_EVENT_STOP;
}

void pmon_jumps_add_keys(GtkWidget *widget, PmonPlots *plots)
{
    GtkEventController *keys = gtk_event_controller_key_new();
    g_signal_connect_object(keys, "key-pressed", G_CALLBACK(on_key), plots, G_CONNECT_SWAPPED);
    gtk_widget_add_controller(widget, keys);
}
