/* Settings as release 0.1.0 saved them. */
#include <glib/gstdio.h>

#include "settings/settings.h"

static char *stored_text(const char *name)
{
    char *text = NULL;
    g_assert_true(g_file_get_contents(
        g_test_get_filename(G_TEST_DIST, "released", "settings", name, NULL), &text, NULL, NULL));
    return text;
}

/* Loads a copy, since only the user's own file is read. Saving it must lose nothing. */
static PmonSettings *load(guint core)
{
    g_autofree char *name = g_strdup_printf("PerfMon%u.ini", core);
    g_autofree char *folder = g_dir_make_tmp("pmon-released-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = stored_text(name);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
    PmonSettings *settings = pmon_settings_load(folder, core);
    pmon_settings_save(settings);
    g_assert_null(pmon_settings_take_problem(settings));
    g_autofree char *saved = NULL;
    g_assert_true(g_file_get_contents(path, &saved, NULL, NULL));
    g_assert_cmpstr(saved, ==, text);
    g_assert_cmpint(g_unlink(path), ==, 0);
    g_assert_cmpint(g_rmdir(folder), ==, 0);
    return settings;
}

static void assert_events(const PmonSettings *settings, const char *const *expected)
{
    for (guint i = 0; i < PMON_GRAPHS; i++) {
        g_autofree char *spec = pmon_settings_event(settings, i);
        g_assert_cmpstr(spec, ==, expected[i]);
    }
}

static void test_every_key(void)
{
    g_autoptr(PmonSettings) settings = load(1);
    assert_events(settings, (const char *[]){"ipc", "cpu/event=0xd1,umask=0x01/",
                                             "größe=1000*{cache-misses}/{instructions:u}",
                                             "os.net.rx-bytes@eth0"});
    g_assert_cmpuint(pmon_settings_interval(settings), ==, 250);
    g_assert_cmpint(pmon_settings_sibling(settings), ==, 1);
    g_assert_true(pmon_settings_share(settings));
    g_auto(GStrv) recent = pmon_settings_recent(settings);
    const char *expected[] = {"cpu/event=0xd1,umask=0x01/",
                              "MEM_LOAD_RETIRED:L1_HIT",
                              "syscalls:sys_enter_futex",
                              "app.shop.requests",
                              "r01d1",
                              NULL};
    g_assert_cmpstrv(recent, expected);
}

static void test_automatic_graphs(void)
{
    g_autoptr(PmonSettings) settings = load(0);
    assert_events(settings, (const char *[]){NULL, NULL, "page-faults", NULL});
    g_assert_cmpuint(pmon_settings_interval(settings), ==, 1);
    g_assert_cmpint(pmon_settings_sibling(settings), ==, PMON_ALL_SIBLINGS);
    g_assert_false(pmon_settings_share(settings));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/released/settings/every-key", test_every_key);
    g_test_add_func("/released/settings/automatic-graphs", test_automatic_graphs);
    return g_test_run();
}
