/* A monitor on a described machine, with the scripted kernel and its manual clock. */
#pragma once

#include "fakes/fake_kernel.h"
#include "monitor/monitor.h"
#include "monitor/plan.h"

#define RIG_ALLOWANCE 400
#define SPECS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define assert_near(value, expected)                                                               \
    g_assert_cmpfloat_with_epsilon((value), (expected), fabs((double)(expected)) * 1e-3 + 1e-9)
#define assert_says(verdict, expected_status, words)                                               \
    G_STMT_START                                                                                   \
    {                                                                                              \
        PmonVerdict given = (verdict);                                                             \
        g_assert_cmpstr(pmon_status_name(given.status), ==, expected_status);                      \
        const char *said = pmon_reason_text(given.reason);                                         \
        g_assert_cmpstr(strstr(said, words) ? words : said, ==, words);                            \
    }                                                                                              \
    G_STMT_END

typedef struct {
    char *root; /* a copy, which a test may change */
    FakeKernel *kernel;
    PmonHost *host;
    PmonMachine *machine;
    PmonCatalog *catalog;
    PmonMonitor *monitor;
    GHashTable *backends;
    GArray *frames;
} Rig;

/* The kernel counts (1 + cpu) million of an event in a second, but 2 million cycles on any CPU. */
Rig *rig_new(const char *machine, FakeClockKind clock);
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

/* Replaces the monitor. @cpus is a list such as "0,4", or NULL for this thread. The interval is
 * 100 ms unless @request has one. */
void rig_watch(Rig *rig, const char *cpus, PmonRequest request);
/* Lets time pass for the backend threads, and then polls, every 10 ms. */
void rig_run(Rig *rig, guint duration_ms);
/* The same with a main loop that never polls. */
void rig_stall(Rig *rig, guint duration_ms);
void rig_write(const Rig *rig, const char *path, const char *text);
/* Sets kernel.perf_event_max_sample_rate, and has the kernel keep to it. */
void rig_allow_samples(Rig *rig, guint per_tick);
void rig_set_online(Rig *rig, int cpu, gboolean is_online);

/* A negative @index counts from the end. */
const PmonFrame *rig_frame(const Rig *rig, int index);
PmonCell rig_last(const Rig *rig, guint entity, guint column);
double rig_seconds(const PmonFrame *frame);
/* What a column of entity 0 went through, such as "ok offline gap ok". Interned. */
const char *rig_phases(const Rig *rig, guint column);
/* Every value in a column of entity 0 is @rate, or absent. Returns the time that they cover. */
double rig_assert_steady(const Rig *rig, guint column, double rate);
