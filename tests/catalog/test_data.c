/* The built-in data files, which the product reads without checking. */
#include "bench.h"

#include "catalog/formula.h"
#include "catalog/metric_files.h"
#include "catalog/models.h"
#include "catalog/presets.h"
#include "catalog/titles.h"

#define MAX_FAMILY_SIZE 12

static void check_metric(const PmonKeyFile *common, const PmonKeyFile *file, const char *metric)
{
    static const char *const known[] = {
        "Title",      "TitleSmt", "Unit",   "Explanation", "Family",    "Combine", "Formula",
        "FormulaSmt", "Axis",     "Sample", "Parent",      "Threshold", "Advice",  NULL};
    static const char *const required[] = {"Title", "Family", "Explanation"};
    for (guint i = 0; !pmon_metric_is_term(metric) && i < G_N_ELEMENTS(required); i++)
        g_assert_true(g_key_file_has_key(common->keys, metric, required[i], NULL));
    g_auto(GStrv) keys = g_key_file_get_keys(file->keys, metric, NULL, NULL);
    for (char **key = keys; *key; key++) {
        g_assert_true(g_strv_contains(known, *key));
        g_autofree char *value = pmon_key_file_get(file, metric, *key);
        if (g_str_equal(*key, "Combine") || g_str_equal(*key, "Axis"))
            g_assert_true(g_regex_match_simple("^(sum|mean|once|share|success)$", value, 0, 0));
        g_auto(GStrv) parts = g_strsplit(g_str_has_prefix(*key, "Formula") ? value : "", "|", -1);
        for (char **part = parts; *part; part++) {
            g_autoptr(PmonMeasure) trial = pmon_measure_new(metric);
            pmon_formula_parse(*part, 0, NULL, trial);
            g_assert_cmpstr(pmon_reason_text(trial->verdict.reason), ==, NULL);
        }
    }
}

static void test_metric_files(void)
{
    g_autoptr(PmonKeyFile) common = pmon_built_in_file("metrics/common.metrics");
    g_autofree char *folder = g_test_build_filename(G_TEST_DIST, "..", "data", "metrics", NULL);
    g_auto(GStrv) on_disk = pmon_list_folder(folder);
    g_auto(GStrv) compiled = pmon_built_in_names("metrics");
    g_assert_cmpuint(g_strv_length(on_disk), ==, g_strv_length(compiled));
    for (char **name = on_disk; *name; name++) {
        g_autofree char *path = g_strconcat("metrics/", *name, NULL);
        g_autoptr(PmonKeyFile) file = pmon_built_in_file(path);
        g_assert_nonnull(file);
        g_autofree char *stem = g_strndup(*name, strcspn(*name, "."));
        g_autofree char *patterns = pmon_model_patterns("Metrics", stem);
        g_assert_nonnull(patterns);
        g_autofree char *parent = pmon_key_file_get(file, "Processor", "Inherits");
        g_autofree char *parent_file = g_strconcat(parent ? parent : "", ".metrics", NULL);
        g_assert_true(g_str_equal(stem, "common") ||
                      g_strv_contains((const char **)compiled, parent_file));
        g_auto(GStrv) groups = g_key_file_get_groups(file->keys, NULL);
        for (char **group = groups; *group; group++) {
            if (!g_str_equal(*group, "Processor"))
                check_metric(common, file, *group);
        }
    }
}

static void test_families_fit_a_menu(void)
{
    g_autoptr(Bench) bench = bench_new("skylakex-2s", NULL);
    g_autoptr(GPtrArray) entries = pmon_catalog_list(bench->catalog, bench->type, TRUE);
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < entries->len; i++) {
        const char *family = ((PmonEntry *)entries->pdata[i])->family;
        int size = GPOINTER_TO_INT(g_hash_table_lookup(sizes, family)) + 1;
        g_assert_cmpint(size, <=, MAX_FAMILY_SIZE);
        g_hash_table_insert(sizes, (gpointer)family, GINT_TO_POINTER(size));
    }
}

static void test_model_patterns(void)
{
    g_autoptr(PmonKeyFile) file = pmon_built_in_file("models.ini");
    g_autoptr(GRegex) form =
        g_regex_new("^(\\*|(GenuineIntel|AuthenticAMD|HygonGenuine|CentaurHauls|Shanghai|arm)"
                    "(-([0-9A-F*?]|\\[[-0-9A-F]+\\])+){1,3}(@cpu(_core|_atom|_lowpower)?)?)$",
                    0, 0, NULL);
    g_auto(GStrv) groups = g_key_file_get_groups(file->keys, NULL);
    for (char **group = groups; *group; group++) {
        g_auto(GStrv) keys = g_key_file_get_keys(file->keys, *group, NULL, NULL);
        for (char **key = keys; *key; key++) {
            g_auto(GStrv) list = g_key_file_get_string_list(file->keys, *group, *key, NULL, NULL);
            for (char **pattern = list; *pattern; pattern++)
                g_assert_true(g_regex_match(form, *pattern, 0, NULL));
            g_autofree char *path = g_strdup_printf("metrics/%s.metrics", *key);
            g_autoptr(PmonKeyFile) metrics = pmon_built_in_file(path);
            g_assert_true(metrics || !g_str_equal(*group, "Metrics"));
        }
    }
}

static void assert_all_known(const Bench *bench, GStrv specs)
{
    g_assert_cmpuint(g_strv_length(specs), >=, PMON_GRAPHS);
    for (char **spec = specs; *spec; spec++) {
        g_autoptr(PmonMeasure) measure = resolve(bench, *spec);
        /* A processor has one of l1i-success and l1i-misses. */
        if (!g_str_equal(*spec, "l1i-misses"))
            g_assert_cmpstr(pmon_reason_text(measure->verdict.reason), ==, NULL);
    }
}

static void test_presets(void)
{
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    g_autoptr(GPtrArray) presets = pmon_presets_load(bench->catalog);
    g_assert_cmpuint(presets->len, ==, 8);
    for (guint i = 0; i < presets->len; i++)
        assert_all_known(bench, ((PmonPreset *)presets->pdata[i])->specs);
    const PmonTarget targets[] = {{PMON_TARGET_CPUS}, {PMON_TARGET_PROCESS}, {.cgroup = "/"}};
    for (guint i = 0; i < G_N_ELEMENTS(targets); i++) {
        g_auto(GStrv) specs = pmon_first_run_specs(&targets[i]);
        g_auto(GStrv) served = pmon_served_specs(&targets[i]);
        assert_all_known(bench, specs);
        assert_all_known(bench, served);
    }
}

static void test_recorded_os_counters(void)
{
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    for (const PmonOsCounter *counter = pmon_os_counters; counter->name; counter++) {
        g_autoptr(PmonMeasure) live = resolve(bench, counter->name);
        g_auto(PmonColumn) recorded = {.name = g_strdup(counter->name),
                                       .unit = g_strdup(counter->unit)};
        pmon_titles_fill_in(&recorded, 1);
        g_assert_cmpint(recorded.scope, ==, live->column.scope);
        g_assert_cmpstr(recorded.explanation, ==, live->column.explanation);
    }
}

int main(int argc, char **argv)
{
    bench_init_tests(&argc, &argv);
    g_test_add_func("/data/metric-files", test_metric_files);
    g_test_add_func("/data/families", test_families_fit_a_menu);
    g_test_add_func("/data/models", test_model_patterns);
    g_test_add_func("/data/presets", test_presets);
    g_test_add_func("/data/recorded-os-counters", test_recorded_os_counters);
    return g_test_run();
}
