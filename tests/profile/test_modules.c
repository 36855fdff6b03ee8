/* When symbols are read, and what becomes of names when room is short. */
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "dataset/ranking.h"
#include "profile/modules.h"

typedef struct {
    int wake;
    PmonLoader *loader;
    PmonOutbox *outbox;
    PmonModules *modules;
    PmonSamples *samples;
    PmonOutboxThread process;
} Fixture;

static void set_up(Fixture *fixture, gconstpointer data)
{
    fixture->wake = eventfd(0, EFD_CLOEXEC);
    fixture->loader = pmon_loader_new(NULL, NULL, fixture->wake, &(PmonVerdict){0});
    fixture->outbox = pmon_outbox_new(1, PMON_MAX_OUTBOX_ENTRIES);
    fixture->modules = pmon_modules_new(fixture->loader, fixture->outbox);
    fixture->samples = pmon_samples_new();
    fixture->process.value = (PmonSampledThread){.id = 1, .program = "program"};
}

static void tear_down(Fixture *fixture, gconstpointer data)
{
    pmon_samples_free(fixture->samples);
    pmon_modules_free(fixture->modules);
    pmon_loader_free(fixture->loader);
    pmon_outbox_free(fixture->outbox);
    close(fixture->wake);
}

static void await_symbols(Fixture *fixture)
{
    while (pmon_modules_apply_symbols(fixture->modules) < pmon_modules_requests(fixture->modules))
        eventfd_read(fixture->wake, &(eventfd_t){0});
}

static void load_map(PmonModule *module, const char *text)
{
    int fd = memfd_create("map", MFD_CLOEXEC);
    g_assert_cmpint(write(fd, text, strlen(text)), ==, strlen(text));
    pmon_module_reload(module, fd);
}

static void sample(Fixture *fixture, PmonModule *module, guint64 offset)
{
    PmonSample one = {.time_ns = 2, .weight = 1, .count = 1, .by_cpu_time = TRUE};
    pmon_outbox_add_sample(fixture->outbox, one, &fixture->process,
                           pmon_module_locate(module, offset));
}

static void assert_only(Fixture *fixture, const char *name, guint64 count)
{
    gint64 until_ns;
    g_autoptr(PmonSampleBatch) batch = pmon_outbox_take(fixture->outbox, &until_ns);
    pmon_samples_add(fixture->samples, batch);
    g_autoptr(PmonRanking) ranking = pmon_samples_rank(fixture->samples, 1, 3);
    g_assert_cmpuint(ranking->functions->len, ==, 1);
    g_assert_cmpstr(((PmonRankedFunction *)ranking->functions->pdata[0])->name, ==, name);
    g_assert_cmpuint(ranking->samples, ==, count);
}

static void test_names_follow_the_map(Fixture *fixture, gconstpointer data)
{
    PmonModule *module = pmon_modules_jit(fixture->modules, 1);
    sample(fixture, module, 0x104);
    assert_only(fixture, "[jit]+0x104", 1);
    load_map(module, "100 10 first\n");
    await_symbols(fixture);
    assert_only(fixture, "first", 1);
    /* The process has ended by the time that its last map is read. */
    load_map(module, "100 10 first\n100 10 second\n");
    pmon_module_unref(module);
    await_symbols(fixture);
    assert_only(fixture, "[jit]+0x104", 1);
}

static void test_forgetting_loses_no_name(Fixture *fixture, gconstpointer data)
{
    PmonModule *module = pmon_modules_jit(fixture->modules, 1);
    sample(fixture, module, 1);
    guint64 offset = 1;
    while (!pmon_modules_are_crowded(fixture->modules))
        pmon_module_locate(module, ++offset);
    g_assert_cmpuint(offset, <, PMON_MAX_LOCATION_BYTES / sizeof(PmonLocation));
    load_map(module, "1 1 work\n");
    pmon_modules_forget_locations(fixture->modules);
    await_symbols(fixture);
    pmon_modules_forget_locations(fixture->modules);
    g_assert_false(pmon_modules_are_crowded(fixture->modules));
    sample(fixture, module, 1);
    pmon_module_unref(module);
    assert_only(fixture, "work", 2);
}

static void run_briefly(Fixture *fixture, const char *path)
{
    PmonMapping mapping = {.start = G_MAXSIZE, .path = (char *)path};
    PmonModule *module = pmon_modules_for_mapping(fixture->modules, getpid(), &mapping);
    g_assert_nonnull(module);
    await_symbols(fixture);
    pmon_module_unref(module);
}

static void test_symbols_stay_while_there_is_room(Fixture *fixture, gconstpointer data)
{
    for (int run = 0; run < 3; run++) {
        run_briefly(fixture, "[vdso]");
        pmon_modules_sweep(fixture->modules);
    }
    g_assert_cmpuint(pmon_modules_requests(fixture->modules), ==, 1);
    for (int i = 1; i <= 2 * PMON_MAX_MODULES; i++) {
        g_autofree char *path = g_strdup_printf("/gone/%d", i);
        run_briefly(fixture, path);
        if (i % 100 == 0)
            pmon_modules_sweep(fixture->modules);
    }
    run_briefly(fixture, "[vdso]");
    g_assert_cmpuint(pmon_modules_requests(fixture->modules), ==, 2);
}

static void test_kernel_addresses_stay_secret(Fixture *fixture, gconstpointer data)
{
    const PmonLocation *location =
        &pmon_module_locate(pmon_modules_kernel(fixture->modules), 0x1234)->value;
    g_assert_cmpuint(location->offset, ==, 0);
    g_assert_cmpstr(location->function, ==, "[kernel]");
}

static void add(const char *path, void (*test)(Fixture *fixture, gconstpointer data))
{
    g_test_add(path, Fixture, NULL, set_up, test, tear_down);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add("/modules/names-follow-the-map", test_names_follow_the_map);
    add("/modules/forgetting-loses-no-name", test_forgetting_loses_no_name);
    add("/modules/symbols-stay-while-there-is-room", test_symbols_stay_while_there_is_room);
    add("/modules/kernel-addresses-stay-secret", test_kernel_addresses_stay_secret);
    return g_test_run();
}
