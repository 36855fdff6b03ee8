#include "bench.h"

#include <ftw.h>
#include <stdio.h>

/* G_TEST_OPTION_ISOLATE_DIRS would do this, but leaks, which fails the sanitizer. */
static char *scratch;

static int remove_path(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    return remove(path);
}

static void remove_scratch(gpointer unused)
{
    g_assert_cmpint(nftw(scratch, remove_path, 8, FTW_DEPTH | FTW_PHYS), ==, 0);
    g_clear_pointer(&scratch, g_free);
}

static char *config_dir(void)
{
    if (!scratch) {
        scratch = g_dir_make_tmp("pmon-catalog-XXXXXX", NULL);
        g_assert_nonnull(scratch);
        g_test_queue_destroy(remove_scratch, &scratch);
    }
    return g_build_filename(scratch, "config", "perfmonitor", NULL);
}

void bench_init_tests(int *argc, char ***argv)
{
    pmon_catalog_allow_other_processors();
    g_test_init(argc, argv, NULL);
}

Bench *bench_new(const char *machine, const char *id)
{
    g_autofree char *root = g_test_build_filename(G_TEST_BUILT, "machines", machine, NULL);
    g_autoptr(GError) error = NULL;
    Bench *bench = g_new0(Bench, 1);
    bench->host = pmon_host_new(root, NULL);
    bench->machine = pmon_machine_read(bench->host, &error);
    g_assert_no_error(error);
    for (guint i = 0; id && i < bench->machine->types->len; i++) {
        PmonCoreType *type = bench->machine->types->pdata[i];
        g_free(type->id);
        type->id = g_strdup(id);
    }
    /* Whatever processor runs the test. */
    bench->machine->is_foreign = TRUE;
    bench->type = pmon_core_among(bench->machine->cores, 0, NULL)->type;
    g_autofree char *config = config_dir();
    bench->catalog = pmon_catalog_new(bench->machine, config);
    return bench;
}

void bench_free(Bench *bench)
{
    pmon_catalog_free(bench->catalog);
    pmon_machine_free(bench->machine);
    pmon_host_free(bench->host);
    g_free(bench);
}

GKeyFile *load_expectations(const char *name)
{
    GKeyFile *file = g_key_file_new();
    g_autofree char *path = g_test_build_filename(G_TEST_DIST, "catalog", name, NULL);
    g_assert_true(g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL));
    return file;
}

char *inherited_value(GKeyFile *file, const char *section, const char *key)
{
    char *value = g_key_file_get_value(file, section, key, NULL);
    g_autofree char *parent = g_key_file_get_value(file, section, "like", NULL);
    return value || !parent ? value : inherited_value(file, parent, key);
}

const char *write_config(const char *name, const char *text)
{
    g_autofree char *config = config_dir();
    g_autofree char *path = g_canonicalize_filename(name, config);
    g_autofree char *folder = g_path_get_dirname(path);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    /* With these flags, GLib 2.74 leaves the tail of a longer file. */
    remove(path);
    g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return g_intern_string(path);
}

PmonMeasure *resolve(const Bench *bench, const char *spec)
{
    return pmon_catalog_resolve(bench->catalog, bench->type, spec);
}

const PmonEntry *find_entry(const GPtrArray *entries, const char *spec)
{
    for (guint i = 0; i < entries->len; i++) {
        if (g_str_equal(((PmonEntry *)entries->pdata[i])->spec, spec))
            return entries->pdata[i];
    }
    return NULL;
}

static char *spell_event(const PmonEvent *event)
{
    if (!event->codes->len)
        return g_strdup(event->name);
    const PmonCode *code = pmon_event_code(event, 0);
    GString *text = g_string_new(NULL);
    if (code->pmu_class != PMON_PMU_CORE)
        g_string_append_printf(text, "%s*%u.", code->pmu, event->codes->len);
    else if (code->type == PERF_TYPE_HARDWARE || code->type == PERF_TYPE_HW_CACHE)
        g_string_append_c(text, 'g');
    g_string_append_printf(text, "%" G_GINT64_MODIFIER "x", code->config[0]);
    if (code->config[1])
        g_string_append_printf(text, ",%" G_GINT64_MODIFIER "x", code->config[1]);
    g_string_append(text, code->exclude_kernel ? ":u" : code->exclude_user ? ":k" : "");
    return g_string_free(text, FALSE);
}

char *spell(const PmonMeasure *measure)
{
    GQueue stack = G_QUEUE_INIT;
    for (guint i = 0; i < measure->steps->len; i++) {
        const PmonStep *step = &g_array_index(measure->steps, PmonStep, i);
        if (step->kind == PMON_STEP_NUMBER) {
            g_queue_push_head(&stack, g_strdup_printf("%.10g", step->number));
        } else if (step->kind == PMON_STEP_EVENT) {
            g_queue_push_head(&stack, spell_event(measure->events->pdata[step->event]));
        } else if (step->kind == PMON_STEP_CHOOSE) {
            g_autofree char *other = g_queue_pop_head(&stack);
            g_autofree char *condition = g_queue_pop_head(&stack);
            g_autofree char *chosen = g_queue_pop_head(&stack);
            g_queue_push_head(&stack,
                              g_strdup_printf("(%s if %s else %s)", chosen, condition, other));
        } else if (step->kind == PMON_STEP_NEGATE || step->kind >= PMON_STEP_ADD) {
            static const char *const signs[] = {"+",  "-", "*",  "/",  " min ", " max ", "<",
                                                "<=", ">", ">=", "==", "!=",    " and ", " or "};
            gboolean unary = step->kind == PMON_STEP_NEGATE;
            g_autofree char *right = g_queue_pop_head(&stack);
            g_autofree char *left = unary ? g_strdup("") : g_queue_pop_head(&stack);
            const char *sign = unary ? "-" : signs[step->kind - PMON_STEP_ADD];
            g_queue_push_head(&stack, g_strdup_printf("(%s%s%s)", left, sign, right));
        }
    }
    g_assert_cmpuint(stack.length, ==, 1);
    return g_queue_pop_head(&stack);
}

void assert_spelt(const Bench *bench, const char *spec, const char *expected)
{
    g_autoptr(PmonMeasure) measure = resolve(bench, spec);
    if (measure->verdict.status != PMON_STATUS_OK && !measure->is_foreign) {
        mismatch("%s, %s: %s", bench->type->id, spec, pmon_reason_text(measure->verdict.reason));
        return;
    }
    g_autofree char *spelt = spell(measure);
    if (!g_str_equal(spelt, expected))
        mismatch("%s, %s: %s, and not %s", bench->type->id, spec, spelt, expected);
}

void assert_refused(const Bench *bench, const char *spec, PmonStatus status, const char *words)
{
    g_autoptr(PmonMeasure) measure = resolve(bench, spec);
    const char *reason =
        pmon_reason_text(measure->verdict.reason) ? pmon_reason_text(measure->verdict.reason) : "";
    if (measure->verdict.status != status || !strstr(reason, words))
        mismatch("%s, %s: %s “%s”, and not “%s”", bench->type->id, spec,
                 pmon_status_name(measure->verdict.status), reason, words);
}

void assert_problem(const Bench *bench, const char *pattern)
{
    g_autofree char *problem = pmon_catalog_take_problem(bench->catalog);
    if (!pattern || !problem || !g_pattern_match_simple(pattern, problem))
        g_assert_cmpstr(problem, ==, pattern);
}
