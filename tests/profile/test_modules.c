/* When symbols are read, and what becomes of names when room is short. */
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "dataset/ranking.h"
#include "profile/jit_map.h"
#include "profile/modules.h"

typedef struct {
    int wake, map;
    PmonLoader *loader;
    PmonOutbox *outbox;
    PmonModules *modules;
    PmonSamples *samples;
    PmonOutboxThread process;
} Fixture;

static void set_up(Fixture *fixture, gconstpointer data)
{
    fixture->wake = eventfd(0, EFD_CLOEXEC);
    fixture->map = memfd_create("map", MFD_CLOEXEC);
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
    close(fixture->map);
}

static void await_symbols(Fixture *fixture)
{
    while (pmon_modules_apply_symbols(fixture->modules) < pmon_modules_requests(fixture->modules))
        eventfd_read(fixture->wake, &(eventfd_t){0});
}

static void write_map(Fixture *fixture, const char *text)
{
    g_assert_cmpint(write(fixture->map, text, strlen(text)), ==, strlen(text));
}

static void rewrite_map(Fixture *fixture, const char *text)
{
    g_assert_no_errno(ftruncate(fixture->map, lseek(fixture->map, 0, SEEK_SET)));
    write_map(fixture, text);
}

static void read_map(Fixture *fixture, PmonModule *module)
{
    pmon_generated_read_map(pmon_module_generated(module), fixture->map);
    await_symbols(fixture);
}

static PmonOutboxLocation *locate(Fixture *fixture, PmonModule *module, guint64 address)
{
    return pmon_generated_locate(pmon_module_generated(module), fixture->map, address,
                                 pmon_jit_map_now());
}

static void sample(Fixture *fixture, PmonModule *module, guint64 address)
{
    PmonSample one = {.time_ns = 2, .weight = 1, .count = 1, .by_cpu_time = TRUE};
    pmon_outbox_add_sample(fixture->outbox, one, &fixture->process,
                           locate(fixture, module, address));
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
    write_map(fixture, "100 10 first\n");
    read_map(fixture, module);
    assert_only(fixture, "first", 1);
    rewrite_map(fixture, "0 10 other\n100 10 first\n");
    read_map(fixture, module);
    assert_only(fixture, "first", 1);
    /* Nothing says which of two snapshots holds for the time between them. */
    rewrite_map(fixture, "0 10 other\n100 10 second\n");
    read_map(fixture, module);
    pmon_module_unref(module);
    assert_only(fixture, "[jit]+0x104", 1);
}

static void test_reused_address(Fixture *fixture, gconstpointer data)
{
    PmonModule *module = pmon_modules_jit(fixture->modules, 1);
    write_map(fixture, "100 10 JS:~first /app.js:3:1\n");
    const PmonLocation *first = &locate(fixture, module, 0x104)->value;
    write_map(fixture, "100 10 second\n");
    const PmonLocation *between = &locate(fixture, module, 0x104)->value;
    const PmonLocation *second = &locate(fixture, module, 0x104)->value;
    read_map(fixture, module);
    g_assert_cmpstr(first->function, ==, "first");
    g_assert_cmpuint(first->n_lines, ==, 1);
    g_assert_cmpstr(first->lines[0].file, ==, "/app.js");
    g_assert_cmpuint(first->lines[0].number, ==, 3);
    g_assert_null(between->function);
    g_assert_cmpstr(second->function, ==, "second");
    pmon_module_unref(module);
}

static void test_forgetting_loses_no_name(Fixture *fixture, gconstpointer data)
{
    PmonModule *module = pmon_modules_jit(fixture->modules, 1);
    write_map(fixture, "1 1 _Z4workv\n");
    sample(fixture, module, 1);
    guint64 address = 1;
    while (!pmon_modules_are_crowded(fixture->modules))
        pmon_generated_locate(pmon_module_generated(module), -1, ++address, 1);
    g_assert_cmpuint(address, <, PMON_MAX_LOCATION_BYTES / sizeof(PmonLocation));
    pmon_modules_forget_locations(fixture->modules);
    g_assert_false(pmon_modules_are_crowded(fixture->modules));
    await_symbols(fixture);
    pmon_modules_forget_locations(fixture->modules);
    sample(fixture, module, 1);
    /* The process has ended by the time that the name comes. */
    pmon_module_unref(module);
    await_symbols(fixture);
    assert_only(fixture, "work()", 2);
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
    add("/modules/reused-address", test_reused_address);
    add("/modules/forgetting-loses-no-name", test_forgetting_loses_no_name);
    add("/modules/symbols-stay-while-there-is-room", test_symbols_stay_while_there_is_room);
    add("/modules/kernel-addresses-stay-secret", test_kernel_addresses_stay_secret);
    return g_test_run();
}
