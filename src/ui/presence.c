#include "ui/presence.h"

/* Both, so that neither a slow frame nor a long interval passes for hiding. */
#define PATIENCE_US (2 * G_TIME_SPAN_SECOND)
#define PATIENCE_REQUESTS 4

struct PmonPresence {
    PmonScene *scene;
    GdkSurface *surface;
    guint requests; /* since the last frame */
    gint64 first_request_us;
    gboolean is_starved;
    guint telling;
};

static void tell_scene(gpointer data)
{
    PmonPresence *presence = data;
    GdkToplevelState state = gdk_toplevel_get_state(GDK_TOPLEVEL(presence->surface));
    presence->telling = 0;
    pmon_scene_set_unseen(presence->scene,
                          presence->is_starved || state & GDK_TOPLEVEL_STATE_MINIMIZED);
}

/* Later, since it opens the counters anew, and their rows may be what is being handled. */
static void note_change(PmonPresence *presence)
{
    if (!presence->telling)
        presence->telling = g_idle_add_once(tell_scene, presence);
}

static void on_frame(PmonPresence *presence)
{
    if (presence->is_starved)
        note_change(presence);
    presence->is_starved = FALSE;
    presence->requests = 0;
}

PmonPresence *pmon_presence_new(PmonScene *scene, GdkSurface *surface)
{
    PmonPresence *presence = g_new0(PmonPresence, 1);
    *presence = (PmonPresence){.scene = scene, .surface = surface};
    g_signal_connect_swapped(surface, "notify::state", G_CALLBACK(note_change), presence);
    g_signal_connect_swapped(gdk_surface_get_frame_clock(surface), "before-paint",
                             G_CALLBACK(on_frame), presence);
    return presence;
}

void pmon_presence_free(PmonPresence *presence)
{
    g_signal_handlers_disconnect_by_data(presence->surface, presence);
    g_signal_handlers_disconnect_by_data(gdk_surface_get_frame_clock(presence->surface), presence);
    g_clear_handle_id(&presence->telling, g_source_remove);
    g_free(presence);
}

void pmon_presence_expect_frame(PmonPresence *presence)
{
    gint64 now_us = g_get_monotonic_time();
    /* A widget that was not drawn since its last request makes no new one. */
    gdk_frame_clock_request_phase(gdk_surface_get_frame_clock(presence->surface),
                                  GDK_FRAME_CLOCK_PHASE_PAINT);
    if (!presence->requests++)
        presence->first_request_us = now_us;
    if (presence->requests > PATIENCE_REQUESTS &&
        now_us - presence->first_request_us > PATIENCE_US) {
        presence->is_starved = TRUE;
        note_change(presence);
    }
}

gboolean pmon_presence_awaits_frame(const PmonPresence *presence)
{
    return presence->requests > 0;
}
