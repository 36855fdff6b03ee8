#include "ui/flame_input.h"

#include "chart/flame_words.h"
#include "ui/keys.h"

/* GTK repeats the last motion, which must not take the readout from the keyboard's cursor. */
static void on_motion(PmonFlameView *view, double x, double y, GObject *motion)
{
    graphene_point_t *last = g_object_get_data(motion, "last");
    if (!graphene_point_near(last, &GRAPHENE_POINT_INIT(x, y), 0.5F))
        pmon_flame_view_point(view, x, y);
    graphene_point_init(last, x, y);
}

static void on_leave(PmonFlameView *view, GObject *motion)
{
    graphene_point_init(g_object_get_data(motion, "last"), -1, -1);
    pmon_flame_view_point(view, 0, -1);
}

static void on_press(PmonFlameView *view, int n_press, double x, double y, GtkGestureSingle *click)
{
    const PmonFlameBox *box = pmon_flame_view_point(view, x, y);
    const PmonCallNode *node = !box ? NULL : box->is_crowd ? box->node->parent : box->node;
    gtk_widget_grab_focus(GTK_WIDGET(view));
    pmon_flame_view_set_cursor(view, node ? node : pmon_flame_view_cursor(view), FALSE);
    if (node && gtk_gesture_single_get_current_button(click) == GDK_BUTTON_PRIMARY)
        pmon_flame_view_zoom(view, node);
}

void pmon_flame_input_step(PmonFlameView *view, PmonFlameStep step)
{
    gtk_widget_grab_focus(GTK_WIDGET(view));
    pmon_flame_view_set_cursor(
        view, pmon_flame_step(pmon_flame_view_flame(view), pmon_flame_view_cursor(view), step),
        TRUE);
}

void pmon_flame_input_copy(PmonFlameView *view)
{
    const PmonCallNode *cursor = pmon_flame_view_cursor(view);
    g_autofree char *stack =
        cursor ? pmon_frame_describe_stack(pmon_flame_ranking(pmon_flame_view_flame(view)), cursor)
               : NULL;
    if (stack)
        gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(view)), stack);
}

static void zoom(PmonFlameView *view, const PmonCallNode *node, const PmonCallNode *cursor)
{
    pmon_flame_view_zoom(view, node);
    pmon_flame_view_set_cursor(view, cursor, TRUE);
}

static gboolean on_key(PmonFlameView *view, guint key, guint code, GdkModifierType state)
{
    const PmonFlame *flame = pmon_flame_view_flame(view);
    const PmonCallNode *cursor = pmon_flame_view_cursor(view);
    if (!cursor || state & (GDK_CONTROL_MASK | GDK_ALT_MASK))
        return GDK_EVENT_PROPAGATE;
    if (key == GDK_KEY_Left || key == GDK_KEY_Right)
        pmon_flame_input_step(view, key == GDK_KEY_Left ? PMON_FLAME_LEFT : PMON_FLAME_RIGHT);
    else if (key == GDK_KEY_Up || key == GDK_KEY_Down)
        pmon_flame_input_step(view, (key == GDK_KEY_Up) == pmon_flame_is_inverted(flame)
                                        ? PMON_FLAME_TO_PARENT
                                        : PMON_FLAME_TO_CHILD);
    else if (key == GDK_KEY_F3)
        pmon_flame_input_step(view, PMON_FLAME_NEXT_MATCH);
    else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space)
        zoom(view, cursor, cursor);
    else if (key == GDK_KEY_BackSpace)
        zoom(view, pmon_flame_zoomed(flame)->parent, cursor);
    else if (key == GDK_KEY_Home)
        zoom(view, NULL, pmon_flame_follow(flame, NULL));
    else
        return GDK_EVENT_PROPAGATE;
    return GDK_EVENT_STOP;
}

void pmon_flame_input_add(PmonFlameView *view)
{
    GObject *motion = pmon_add_controller(view, gtk_event_controller_motion_new(), "motion",
                                          G_CALLBACK(on_motion), view);
    g_object_set_data_full(motion, "last", g_new0(graphene_point_t, 1), g_free);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), view);
    gtk_gesture_single_set_button(
        pmon_add_controller(view, gtk_gesture_click_new(), "pressed", G_CALLBACK(on_press), view),
        0);
    pmon_add_controller(view, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key),
                        view);
}
