/* PerfMonX.ini in a folder that others can write to. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "host/host.h"
#include "settings/settings.h"

#define IPC_FIRST "[Graph1]\nEvent=ipc\n"
#define NOBODY 65534

/* Both are emptied after each test. GLib's own isolation of folders leaks. */
static char *shared_dir, *runtime_dir;

static const char *folder(void)
{
    return shared_dir;
}

static void empty(const char *path)
{
    g_auto(GStrv) names = pmon_list_folder(path);
    for (char **name = names; *name; name++) {
        g_autofree char *inner = g_build_filename(path, *name, NULL);
        g_assert_no_errno(g_remove(inner));
    }
}

static void run_and_clean(gconstpointer test)
{
    ((GTestFunc)test)();
    empty(shared_dir);
    empty(runtime_dir);
}

static char *write_file(const char *name, const char *text)
{
    char *path = g_build_filename(folder(), name, NULL);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
    return path;
}

static void assert_holds(const char *path, const char *expected)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_assert_cmpstr(text, ==, expected);
}

static void assert_first_event(const PmonSettings *settings, const char *expected)
{
    g_autofree char *spec = pmon_settings_event(settings, 0);
    g_assert_cmpstr(spec, ==, expected);
}

static void assert_problem(PmonSettings *settings, const char *pattern)
{
    g_autofree char *problem = pmon_settings_take_problem(settings);
    g_assert_nonnull(problem);
    g_assert_true(g_pattern_match_simple(pattern, problem));
}

static void test_round_trip(void)
{
    static const char formula[] = "a; b=1000*{cpu/event=0x1,umask=2/}/{instructions}";
    g_autoptr(PmonSettings) settings = pmon_settings_load(folder(), 3);
    pmon_settings_set_event(settings, 0, formula);
    pmon_settings_set_interval(settings, 7);
    pmon_settings_set_sibling(settings, 1);
    for (const char *name = "abcdefd"; *name; name++)
        pmon_settings_add_recent(settings, (char[]){*name, 0});
    pmon_settings_save(settings);

    g_autoptr(PmonSettings) again = pmon_settings_load(folder(), 3);
    g_autoptr(PmonSettings) other_core = pmon_settings_load(folder(), 2);
    g_auto(GStrv) recent = pmon_settings_recent(again);
    assert_first_event(again, formula);
    assert_first_event(other_core, NULL);
    g_assert_cmpuint(pmon_settings_interval(again), ==, 7);
    g_assert_cmpint(pmon_settings_sibling(again), ==, 1);
    g_assert_cmpstrv(recent, ((const char *[]){"d", "f", "e", "c", "b", NULL}));
    g_assert_null(pmon_settings_take_problem(again));
}

static void test_typed_by_hand(void)
{
    g_free(write_file("PerfMon0.ini", "\xef\xbb\xbf[general]\r\ninterval = 20 \r\n"
                                      "HTAffinity=ALL\r\n\r\n[GRAPH1]\r\nevent=\"ipc\"\r\n"));
    g_autoptr(PmonSettings) settings = pmon_settings_load(folder(), 0);
    g_assert_null(pmon_settings_take_problem(settings));
    g_assert_cmpuint(pmon_settings_interval(settings), ==, 20);
    assert_first_event(settings, "ipc");
}

static void assert_left_alone(const char *path)
{
    g_autoptr(PmonSettings) settings = pmon_settings_load(folder(), 0);
    assert_problem(settings, "*is a link or is not your file*");
    assert_first_event(settings, NULL);
    pmon_settings_set_event(settings, 0, "clock");
    pmon_settings_save(settings);
    assert_holds(path, IPC_FIRST);
    g_autoptr(PmonSettings) again = pmon_settings_load(folder(), 0);
    assert_first_event(again, "clock");
}

static void test_symlink(void)
{
    g_autofree char *target = write_file("precious", IPC_FIRST);
    g_autofree char *path = g_build_filename(folder(), "PerfMon0.ini", NULL);
    g_assert_no_errno(symlink(target, path));
    assert_left_alone(path);
    g_assert_true(g_file_test(path, G_FILE_TEST_IS_SYMLINK));
}

static void test_another_users_file(void)
{
    g_autofree char *path = write_file("PerfMon0.ini", IPC_FIRST);
    if (geteuid() == NOBODY || chown(path, NOBODY, NOBODY))
        g_test_skip("giving a file away needs root");
    else
        assert_left_alone(path);
}

static void test_damaged_file_is_kept(void)
{
    g_free(write_file("PerfMon0.ini", IPC_FIRST "what is this\n"));
    g_autoptr(PmonSettings) settings = pmon_settings_load(folder(), 0);
    assert_problem(settings, "*line 3*kept as*");
    assert_first_event(settings, NULL);
    g_autoptr(GDir) listing = g_dir_open(folder(), 0, NULL);
    g_autofree char *aside = g_build_filename(folder(), g_dir_read_name(listing), NULL);
    g_assert_nonnull(strstr(aside, ".damaged-"));
    assert_holds(aside, IPC_FIRST "what is this\n");
}

static void test_wrong_value_spares_the_rest(void)
{
    g_free(write_file("PerfMon0.ini", IPC_FIRST "[General]\nInterval=0\n"));
    g_autoptr(PmonSettings) settings = pmon_settings_load(folder(), 0);
    assert_problem(settings, "*line 4: Interval*");
    g_assert_cmpuint(pmon_settings_interval(settings), ==, PMON_DEFAULT_INTERVAL_MS);
    g_autoptr(PmonSettings) again = pmon_settings_load(folder(), 0);
    assert_first_event(again, "ipc");
    g_assert_null(pmon_settings_take_problem(again));
}

static void test_failed_save_is_reported(void)
{
    g_autofree char *not_a_folder = write_file("file", "");
    g_autoptr(PmonSettings) settings = pmon_settings_load(not_a_folder, 0);
    pmon_settings_save(settings);
    assert_problem(settings, "The settings could not be saved*");
}

int main(int argc, char **argv)
{
    shared_dir = g_dir_make_tmp(NULL, NULL);
    runtime_dir = g_dir_make_tmp(NULL, NULL);
    g_setenv("XDG_RUNTIME_DIR", runtime_dir, TRUE);
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/settings/round-trip", test_round_trip, run_and_clean);
    g_test_add_data_func("/settings/typed-by-hand", test_typed_by_hand, run_and_clean);
    g_test_add_data_func("/settings/symlink", test_symlink, run_and_clean);
    g_test_add_data_func("/settings/another-users-file", test_another_users_file, run_and_clean);
    g_test_add_data_func("/settings/damaged-file-is-kept", test_damaged_file_is_kept,
                         run_and_clean);
    g_test_add_data_func("/settings/wrong-value-spares-the-rest", test_wrong_value_spares_the_rest,
                         run_and_clean);
    g_test_add_data_func("/settings/failed-save-is-reported", test_failed_save_is_reported,
                         run_and_clean);
    int status = g_test_run();
    g_rmdir(shared_dir);
    g_rmdir(runtime_dir);
    return status;
}
