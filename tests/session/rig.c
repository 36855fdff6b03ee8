#include "session/rig.h"

#include "feed/local_computer.h"
#include "host/signals.h"

static char *home;

void rig_init(int *argc, char ***argv)
{
    home = g_dir_make_tmp("pmon-session-XXXXXX", NULL);
    g_setenv("XDG_CONFIG_HOME", home, TRUE);
    g_setenv("XDG_RUNTIME_DIR", home, TRUE);
    pmon_signals_start();
    pmon_program_remember_start();
    g_test_init(argc, argv, NULL);
}

int rig_run_tests(void)
{
    int status = g_test_run();
    g_spawn_sync(NULL, (char **)SPECS("rm", "-r", home), NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                 NULL, NULL, NULL, NULL);
    return status;
}

static double rate_of(const struct perf_event_attr *attr, int cpu)
{
    return 1e6 * (1 + MAX(cpu, 0));
}

/* A listener may look at any time, so it must never find a change half made. */
static void on_change(PmonSessionChange change, gpointer data)
{
    Rig *rig = data;
    rig->heard[change]++;
    g_assert_nonnull(pmon_dataset_schema(rig_dataset(rig)));
    g_assert_true(pmon_channel_is_started(pmon_session_shown(rig->session)) ||
                  pmon_dataset_flow(rig_dataset(rig)) == PMON_FLOW_ENDED);
}

Rig *rig_new(const char *machine, char *const *specs)
{
    Rig *rig = g_new0(Rig, 1);
    g_autofree char *root =
        machine ? g_test_build_filename(G_TEST_BUILT, "machines", machine, NULL) : NULL;
    if (machine) {
        rig->kernel = fake_kernel_new(root, FAKE_CLOCK_REAL);
        fake_kernel_set_rates(rig->kernel, rate_of);
    }
    rig->folder = g_mkdtemp(g_build_filename(home, "XXXXXX", NULL));
    PmonContextOptions options = {.sysroot = root,
                                  .kernel = machine ? fake_kernel_get(rig->kernel) : NULL};
    rig->session = pmon_session_new(rig->folder);
    rig->controls = pmon_controls_new(
        rig->session, pmon_local_computer_new(pmon_context_new(&options, NULL)), rig->folder);
    g_assert_true(pmon_controls_override(rig->controls, specs, RIG_INTERVAL_MS, NULL));
    pmon_session_add_listener(rig->session, on_change, rig);
    return rig;
}

void rig_free(Rig *rig)
{
    pmon_controls_free(rig->controls);
    pmon_session_free(rig->session);
    g_clear_pointer(&rig->kernel, fake_kernel_free);
    g_free(rig->recording);
    g_free(rig->folder);
    g_free(rig);
}

const PmonDataset *rig_dataset(const Rig *rig)
{
    return pmon_channel_dataset(pmon_session_shown(rig->session));
}

const PmonHistory *rig_history(const Rig *rig)
{
    return pmon_dataset_history(rig_dataset(rig));
}

PmonStats rig_stats(const Rig *rig, guint entity, guint column)
{
    return pmon_history_stats(rig_history(rig),
                              pmon_dataset_series(rig_dataset(rig), entity, column), G_MININT64,
                              G_MAXINT64);
}

void rig_wait_rows(const Rig *rig, guint count)
{
    guint64 goal = rig_stats(rig, 0, 0).rows + count;
    rig_wait_until(rig_stats(rig, 0, 0).rows >= goal);
}

const char *rig_notices(Rig *rig)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (PmonNotice *notice; (notice = pmon_session_take_notice(rig->session));
         pmon_notice_free(notice)) {
        g_string_append_printf(text, "%s\n", notice->text);
        g_free(rig->recording);
        rig->recording = g_strdup(notice->recording);
    }
    return g_intern_string(text->str);
}

gboolean rig_follow(Rig *rig, const char *command)
{
    PmonProgramChoice choice = {.command = SPECS("sh", "-c", command)};
    g_assert_true(pmon_controls_watch_program(rig->controls, &choice, NULL));
    const PmonReason *refusal = pmon_dataset_schema(rig_dataset(rig))->columns[0].verdict.reason;
    if (refusal) {
        g_test_skip(pmon_reason_text(refusal));
        pmon_followed_signal(pmon_controls_watched(rig->controls)->program, SIGKILL);
    }
    return !refusal;
}
