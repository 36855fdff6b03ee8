/* A session with controls and no display. */
#pragma once

#include "fakes/fake_kernel.h"
#include "session/controls.h"

#define SPECS(...) ((char *const *)(const char *const[]){__VA_ARGS__, NULL})
#define RIG_INTERVAL_MS 10
/* Runs the main loop. The test's own time limit ends a wait in vain. */
#define rig_wait_until(condition)                                                                  \
    while (!(condition))                                                                           \
    g_main_context_iteration(NULL, TRUE)

typedef struct {
    FakeKernel *kernel; /* NULL on the real one */
    char *folder;       /* of settings and recordings */
    PmonSession *session;
    PmonControls *controls;
    guint heard[PMON_SESSION_RESTART + 1]; /* how often each change was announced */
    char *recording;                       /* the last that a notice was about */
} Rig;

/* In place of g_test_init() and g_test_run(). In between, the user's folders are temporary ones:
 * G_TEST_OPTION_ISOLATE_DIRS would do that too, but leaks. */
void rig_init(int *argc, char ***argv);
int rig_run_tests(void);

/* On a described @machine, whose CPU n counts (1 + n) million of every event in a second; or with
 * NULL on this one. Nothing is watched yet. */
Rig *rig_new(const char *machine, char *const *specs);
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

/* These are about the channel that is shown. */
const PmonDataset *rig_dataset(const Rig *rig);
const PmonHistory *rig_history(const Rig *rig);
/* Until it has so many more rows in which its first cell has a value. */
void rig_wait_rows(const Rig *rig, guint count);
PmonStats rig_stats(const Rig *rig, guint entity, guint column);

/* The notices since the last call, a line each. Interned. */
const char *rig_notices(Rig *rig);
/* Follows a shell command. Skips the test, and returns FALSE, where that cannot be counted. */
gboolean rig_follow(Rig *rig, const char *command);
