#include "chart/axis.h"
#include "pixels.h"

#define S PMON_NS_PER_S

static void assert_ticks(PmonAxis kind, double min, double max, const char *expected)
{
    PmonValueAxis axis = {0};
    PmonTick ticks[PMON_MAX_TICKS];
    pmon_value_axis_fit(&axis, kind, min, max, 112);
    guint count = pmon_value_axis_ticks(&axis, "", 112, ticks);
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < count; i++)
        g_string_append_printf(text, "%s|", ticks[i].label);
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_value_ticks(void)
{
    assert_ticks(PMON_AXIS_RATE, 2100, 3100, "0|1 k|2 k|3 k|4 k|");
    assert_ticks(PMON_AXIS_RATE, 0, 0, "0|0.2|0.4|0.6|0.8|1|");
    assert_ticks(PMON_AXIS_RATE, 0, 1.8e-4, "0|50 µ|100 µ|150 µ|200 µ|");
    assert_ticks(PMON_AXIS_RATE, -3, 3, "-4|-2|0|2|4|");
    assert_ticks(PMON_AXIS_SHARE, 50, 100, "0|20|40|60|80|100|");
    assert_ticks(PMON_AXIS_SHARE, 50, 100.4, "0|20|40|60|80|100|");
    assert_ticks(PMON_AXIS_SHARE, 50, 103, "0|50|100|150|");
    assert_ticks(PMON_AXIS_SUCCESS, 97.2, 99.1, "97|98|99|100|");
    assert_ticks(PMON_AXIS_SUCCESS, 0, 100, "0|20|40|60|80|100|");
    assert_ticks(PMON_AXIS_RATE, NAN, NAN, "");
}

static void test_axis_is_steady(void)
{
    for (int percent = 100; percent < 1000; percent += 7) {
        PmonValueAxis axis = {0};
        int changes = 0;
        for (int i = 0; i < 20; i++)
            changes +=
                pmon_value_axis_fit(&axis, PMON_AXIS_RATE, 0, percent * (1 + i % 2 * 0.2), 99);
        g_assert_cmpint(changes, <=, 2);
        axis.locked = TRUE;
        g_assert_false(pmon_value_axis_fit(&axis, PMON_AXIS_RATE, 0, 1e9, 99));
        axis.locked = FALSE;
        g_assert_true(pmon_value_axis_fit(&axis, PMON_AXIS_RATE, 0, percent / 4.0, 99));
    }
}

static void test_zoom_and_pan(void)
{
    PmonView view = PMON_VIEW_LIVE;
    pmon_view_clamp(&view, 0, 100 * S);
    gint64 pointed = pmon_view_time(&view, 100, 400);
    pmon_view_zoom(&view, 0.5, 0.25, 0, 100 * S);
    g_assert_cmpfloat(pmon_view_x(&view, pointed, 400), ==, 100);
    g_assert_false(view.live);
    pmon_view_pan(&view, -99, 0, 100 * S);
    g_assert_cmpint(pmon_view_time(&view, 0, 400), ==, 0);
    pmon_view_pan(&view, 99, 0, 100 * S);
    g_assert_true(view.live);
    pmon_view_zoom(&view, 1e30, 0.5, 0, 100 * S);
    g_assert_cmpint(view.span_ns, ==, 100 * S);
    pmon_view_zoom(&view, 0, 0.5, 0, 100 * S);
    g_assert_cmpint(view.span_ns, ==, PMON_VIEW_MIN_SPAN_NS);
}

static void assert_times(PmonView view, PmonTimeBase base, const char *expected)
{
    PmonTimeAxis axis;
    pmon_time_axis_init(&axis, &view, base, 460);
    g_autoptr(GString) text = g_string_new("");
    for (guint i = 0; i < axis.n_ticks; i++)
        g_string_append_printf(text, "%s|", axis.ticks[i].label);
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_time_labels(void)
{
    PmonView live = {77 * S, 30 * S, TRUE};
    PmonTimeBase ago = {PMON_TIME_AGO, live.end_ns};
    assert_times(live, ago, "−30 s|−20 s|−10 s|now|");
    assert_times(live, (PmonTimeBase){PMON_TIME_ELAPSED, 0}, "50 s|60 s|70 s|");
    live.span_ns = 3600 * S;
    assert_times(live, ago, "−60 min|−45 min|−30 min|−15 min|now|");
    assert_times((PmonView){5 * S, S}, pmon_time_of_day(5 * S, G_TIME_SPAN_DAY),
                 "23:59:59.0|23:59:59.5|00:00:00.0|");
}

int main(int argc, char **argv)
{
    g_setenv("TZ", "UTC", TRUE);
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/axes/value-ticks", test_value_ticks);
    g_test_add_func("/axes/steady", test_axis_is_steady);
    g_test_add_func("/axes/zoom-and-pan", test_zoom_and_pan);
    g_test_add_func("/axes/time-labels", test_time_labels);
    return g_test_run();
}
