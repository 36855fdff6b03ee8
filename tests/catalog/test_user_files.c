/* The user's metric files and presets. */
#include "bench.h"

#include "catalog/presets.h"

#define INVALID PMON_STATUS_INVALID

static void test_own_metric(void)
{
    write_config("a.metrics", "\xef\xbb\xbf[MPKI]\r\ntitle = Misses\r\nUnit=x\r\n"
                              "FORMULA=1000*{r1}/{instruction-rate}\r\nSample=r1\r\n"
                              "[either]\nFormula={cpu/absent/} | {r2}\nSample=r7 | r8\n"
                              "[ipc]\nTitle=Mine\nFormula={r3}\n"
                              "[cycles]\nFormula={r4}\n");
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    assert_problem(bench, NULL);
    assert_spelt(bench, "mpki", "((1000*1)/g1)");
    assert_spelt(bench, "clock", "g0");
    g_autoptr(PmonMeasure) either = resolve(bench, "either");
    g_assert_cmpstr(either->column.formula, ==, "{r2}");
    g_assert_cmpstr(either->sample_spec, ==, "r8");
    g_autoptr(GPtrArray) entries = pmon_catalog_list(bench->catalog, bench->type, TRUE);
    g_assert_cmpstr(find_entry(entries, "MPKI")->title, ==, "Misses");
    g_assert_cmpstr(find_entry(entries, "MPKI")->family, ==, "Your metrics");
    g_assert_cmpstr(find_entry(entries, "ipc")->title, ==, "Mine");
}

static void test_match_and_inherit(void)
{
    write_config("a.metrics", "[Processor]\nMatch=GenuineIntel-6-FE\nInherits=Skylake\n");
    write_config("b.metrics", "[Processor]\nMatch=AuthenticAMD-*\n[amd]\nFormula={r1}\n");
    g_autoptr(Bench) bench = bench_new("unknown", NULL);
    assert_problem(bench, NULL);
    assert_spelt(bench, "coherency", "4d2");
    assert_refused(bench, "amd", INVALID, "Unknown event");
}

static void test_the_rest_still_load(void)
{
    write_config("a.metrics",
                 "[one]\nFormula={r1} | {r1}+\n[two]\nFormla={r2}\n[good]\nFormula={r3}\n"
                 "[a b]\nFormula={r4}\n[four]\nFormula={r5}\nCombine=max\n[five]\n");
    write_config("b.metrics", "[x]\nFormula={r1}\nnonsense\n");
    write_config("c.metrics", "[Processor]\nInherits=skylaek\n");
    write_config("d.metrics", "[x]\nTitle=caf\xe9\n");
    write_config("e.metrics", "[outer]\nFormula={inner}\n[inner]\nFormula={cylces}\n");
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    assert_problem(bench, "*/a.metrics, line 2: At character 13: expected a number*");
    assert_problem(bench, "*/a.metrics, line 4: “Formla” is not a key*Nearest names: Formula*");
    assert_problem(bench, "*/a.metrics, line 7: A metric's name*");
    assert_problem(bench, "*/a.metrics, line 11: Combine must be one of*");
    assert_problem(bench, "*/a.metrics, line 12: This metric has no Formula.");
    assert_problem(bench, "*/b.metrics, line 3: expected*");
    assert_problem(bench, "*/c.metrics, line 2: *Nearest names: skylake*");
    assert_problem(bench, "*/d.metrics, line 2: this is not UTF-8*");
    assert_problem(bench, NULL);
    assert_spelt(bench, "good", "3");
    assert_refused(bench, "outer", INVALID,
                   "e.metrics, line 4: Unknown event “cylces”. Nearest names: cycles");
}

static void test_recursion_ends(void)
{
    g_autoptr(GString) text = g_string_new("[self]\nFormula={self}+{self} | {self}\n"
                                           "[ping]\nFormula={pong}\n[pong]\nFormula={PING}\n"
                                           "[sum30]\nFormula={r1}\n[deep40]\nFormula={r1}\n"
                                           "[or30]\nFormula={amd_l3/event=1/}\n");
    for (int i = 0; i < 30; i++) {
        g_string_append_printf(text, "[sum%d]\nFormula={sum%d}+{sum%d}\n", i, i + 1, i + 1);
        g_string_append_printf(text, "[or%d]\nFormula={or%d}|{or%d}\n", i, i + 1, i + 1);
    }
    for (int i = 0; i < 40; i++)
        g_string_append_printf(text, "[deep%d]\nFormula={deep%d}\n", i, i + 1);
    write_config("a.metrics", text->str);
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    assert_refused(bench, "self", INVALID, "self is defined in terms of itself");
    assert_refused(bench, "ping", INVALID, "line 6: The metric ping is defined in terms of itself");
    assert_refused(bench, "sum0", INVALID, "a.metrics, line");
    assert_refused(bench, "or0", INVALID, "at most 1024 times");
    assert_refused(bench, "deep0", INVALID, "32 deep");
    assert_refused(bench, "deep7", INVALID, "32 deep");
    assert_spelt(bench, "deep8", "1");
    g_autoptr(GPtrArray) entries = pmon_catalog_list(bench->catalog, bench->type, TRUE);
    g_assert_cmpint(find_entry(entries, "self")->verdict.status, ==, INVALID);
}

static void test_presets(void)
{
    static const char *const specs[] = {"ipc", "x={r1}*2", "cpu/event=1,umask=2/", "a;b\\n"};
    write_config("presets.ini", "[Short]\nGraph1=ipc\n");
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    g_assert_false(pmon_presets_save(bench->catalog, "a]b", specs, NULL));
    g_assert_true(pmon_presets_save(bench->catalog, " Café ", specs, NULL));
    g_autoptr(GPtrArray) presets = pmon_presets_load(bench->catalog);
    assert_problem(bench, "*/presets.ini, line 1: this preset has no Graph2.");
    const PmonPreset *own = presets->pdata[presets->len - 1];
    g_assert_true(own->is_users);
    g_assert_cmpstr(own->name, ==, "Café");
    for (guint i = 0; i < PMON_GRAPHS; i++)
        g_assert_cmpstr(own->specs[i], ==, specs[i]);

    g_assert_true(pmon_presets_save(bench->catalog, "Café", NULL, NULL));
    g_autoptr(GPtrArray) fewer = pmon_presets_load(bench->catalog);
    g_assert_cmpuint(fewer->len, ==, presets->len - 1);
}

static void test_longest_preset_name(void)
{
    static const char *const specs[] = {"ipc", "ipc", "ipc", "ipc"};
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    g_autoptr(GString) name = g_string_new(NULL);
    for (int i = 0; i < 60; i++)
        g_string_append(name, "é");
    g_assert_true(pmon_presets_save(bench->catalog, name->str, specs, NULL));
    g_assert_false(
        pmon_presets_save(bench->catalog, g_string_append_c(name, 'e')->str, specs, NULL));
}

static void test_broken_presets_are_not_overwritten(void)
{
    static const char *const specs[] = {"ipc", "ipc", "ipc", "ipc"};
    const char *path = write_config("presets.ini", "[Mine]\noops\n");
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    g_assert_false(pmon_presets_save(bench->catalog, "New", specs, NULL));
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_assert_cmpstr(text, ==, "[Mine]\noops\n");
}

int main(int argc, char **argv)
{
    bench_init_tests(&argc, &argv);
    g_test_add_func("/user-files/own-metric", test_own_metric);
    g_test_add_func("/user-files/match-and-inherit", test_match_and_inherit);
    g_test_add_func("/user-files/mistakes", test_the_rest_still_load);
    g_test_add_func("/user-files/recursion", test_recursion_ends);
    g_test_add_func("/user-files/presets", test_presets);
    g_test_add_func("/user-files/longest-preset-name", test_longest_preset_name);
    g_test_add_func("/user-files/broken-presets", test_broken_presets_are_not_overwritten);
    return g_test_run();
}
