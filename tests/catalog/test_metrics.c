/* Every built-in hardware metric of every processor, against expected_metrics.ini. */
#include "bench.h"
#include "host/perf.h"

static GKeyFile *expected;

/* Drops the parentheses that left-to-right evaluation with the usual precedence does not need. */
static char *tidy(const char **text, int *precedence)
{
    if (**text != '(') {
        gsize length = strcspn(*text, "+-*/) ");
        /* The star in "power*1.2" is part of a name. */
        if (g_ascii_isalpha(**text) && strspn(*text, "g0123456789abcdef") < length)
            length += 1 + strcspn(*text + length + 1, "+-*/)");
        *text += length;
        *precedence = 3;
        return g_strndup(*text - length, length);
    }
    int left_precedence, right_precedence;
    ++*text;
    g_autofree char *left = tidy(text, &left_precedence);
    char sign = **text;
    *text += sign == ' ' ? strlen(" max ") : 1;
    g_autofree char *right = tidy(text, &right_precedence);
    ++*text;
    *precedence = 3;
    if (sign == ' ')
        return g_strdup_printf("max(%s,%s)", left, right);
    *precedence = sign == '+' || sign == '-' ? 1 : 2;
    gboolean wrap_left = left_precedence < *precedence,
             wrap_right = right_precedence <= *precedence;
    return g_strdup_printf("%s%s%s%c%s%s%s", wrap_left ? "(" : "", left, wrap_left ? ")" : "", sign,
                           wrap_right ? "(" : "", right, wrap_right ? ")" : "");
}

static gboolean is_hardware(const PmonMeasure *measure)
{
    const PmonEvent *event = measure->events->len ? measure->events->pdata[0] : NULL;
    return event && event->codes->len && pmon_event_code(event, 0)->pmu_class != PMON_PMU_SOFTWARE;
}

static void check_offered(const Bench *bench, const char *section, const PmonEntry *entry)
{
    g_autoptr(PmonMeasure) measure = resolve(bench, entry->spec);
    g_assert_cmpint(measure->verdict.status, ==, PMON_STATUS_OK);
    if (!is_hardware(measure))
        return;
    g_autofree char *wanted = inherited_value(expected, section, entry->spec);
    g_autofree char *spelt = spell(measure);
    int precedence;
    g_autofree char *formula = tidy(&(const char *){spelt}, &precedence);
    if (g_strcmp0(formula, wanted) != 0)
        mismatch("%s, %s: %s, and not %s", bench->type->id, entry->spec, formula, wanted);
    if (measure->sample_spec) {
        g_autoptr(PmonMeasure) sample = resolve(bench, measure->sample_spec);
        g_assert_cmpint(sample->verdict.status, ==, PMON_STATUS_OK);
        g_assert_cmpuint(sample->events->len, ==, 1);
        const PmonCode *code = pmon_event_code(sample->events->pdata[0], 0);
        g_assert_true(code->pmu_class == PMON_PMU_CORE && !code->needs_slots);
    }
}

static void check_none_missing(const GPtrArray *entries, const char *section, const char *from)
{
    static const char *const settings[] = {"like", "on", "ids", "core", NULL};
    g_auto(GStrv) keys = g_key_file_get_keys(expected, from, NULL, NULL);
    for (char **key = keys; *key; key++) {
        g_autofree char *value = inherited_value(expected, section, *key);
        if (g_str_equal(*key, "like")) {
            g_autofree char *parent = inherited_value(expected, from, "like");
            check_none_missing(entries, section, parent);
        } else if (*value && !g_strv_contains(settings, *key) && !find_entry(entries, *key)) {
            mismatch("%s is not offered", *key);
        }
    }
}

static void test_processor(gconstpointer section)
{
    g_autofree char *machine = inherited_value(expected, section, "on");
    g_autofree char *id_list = inherited_value(expected, section, "ids");
    g_auto(GStrv) ids = g_strsplit(id_list, ";", -1);
    for (char **id = ids; *id; id++) {
        g_autoptr(Bench) bench = bench_new(machine, *id);
        int core = g_key_file_get_integer(expected, section, "core", NULL);
        bench->type = pmon_core_among(bench->machine->cores, core, NULL)->type;
        g_autoptr(GPtrArray) entries = pmon_catalog_list(bench->catalog, bench->type, TRUE);
        for (guint i = 0; i < entries->len; i++) {
            if (g_str_equal(((PmonEntry *)entries->pdata[i])->pmu, "metric"))
                check_offered(bench, section, entries->pdata[i]);
        }
        check_none_missing(entries, section, section);
    }
}

static void assert_title(const char *machine, const char *id, const char *spec, const char *title)
{
    g_autoptr(Bench) bench = bench_new(machine, id);
    g_autoptr(PmonMeasure) measure = resolve(bench, spec);
    g_assert_cmpstr(measure->column.title, ==, title);
}

static void test_titles_say_what_is_shown(void)
{
    assert_title("skylake", NULL, "l2-success", "L2 cache success, all requests");
    assert_title("icelake", NULL, "l2-success", "L2 cache success, loads");
    assert_title("icelake", NULL, "l3-success", "L3 cache success, loads");
    assert_title("alderlake", NULL, "l3-success", "L3 cache success, all requests");
    assert_title("skylakex-2s", NULL, "flops", "Floating-point operations, double precision");
    assert_title("vm", "GenuineIntel-6-55-4", "flops", "Floating-point operations");
    assert_title("skylake", NULL, "ipc", "Instructions per cycle, per thread");
    assert_title("vm", NULL, "ipc:u", "Instructions per cycle, user mode");
}

/* Equal titles let the core types of a hybrid share a column. */
static void test_hybrids_agree_on_titles(gconstpointer id)
{
    g_autoptr(Bench) bench = bench_new("arrowlake-h", id);
    g_autoptr(GPtrArray) big = pmon_catalog_list(bench->catalog, bench->type, TRUE);
    guint compared = 0;
    for (guint t = 0; t < bench->machine->types->len; t++) {
        const PmonCoreType *type = bench->machine->types->pdata[t];
        g_autoptr(GPtrArray) own = pmon_catalog_list(bench->catalog, type, TRUE);
        for (guint i = 0; type != bench->type && i < own->len; i++) {
            const PmonEntry *entry = own->pdata[i], *other = find_entry(big, entry->spec);
            if (other)
                g_assert_cmpstr(entry->title, ==, other->title);
            compared += other && g_str_equal(entry->spec, "memory-stalls");
        }
    }
    /* Only Arrow Lake-H really has the third type. */
    g_assert_cmpuint(compared, ==, 1 + g_str_has_prefix(id, "GenuineIntel-6-C5"));
}

static void assert_scope(const char *machine, const char *spec, PmonScope scope)
{
    g_autoptr(Bench) bench = bench_new(machine, NULL);
    g_autoptr(PmonMeasure) measure = resolve(bench, spec);
    g_assert_cmpint(measure->verdict.status, ==, PMON_STATUS_OK);
    g_assert_cmpint(measure->column.scope, ==, scope);
}

static void test_scopes(void)
{
    assert_scope("skylake", "r20003c", PMON_SCOPE_CORE);
    assert_scope("skylake", "topdown-backend", PMON_SCOPE_THREAD);
    assert_scope("skylake", "cstate_core/c6-residency/", PMON_SCOPE_CORE);
    assert_scope("skylake", "package-power", PMON_SCOPE_PACKAGE);
    assert_scope("netburst", "trace-cache-build", PMON_SCOPE_CORE);
    assert_scope("zen4", "l3-success", PMON_SCOPE_PACKAGE);
    assert_scope("vm", "x={instructions}/{os.net.rx-bytes}", PMON_SCOPE_SYSTEM);
}

static void test_top_down_needs_slots(void)
{
    g_autoptr(Bench) bench = bench_new("icelake", NULL);
    g_autoptr(PmonMeasure) measure = resolve(bench, "topdown-retiring");
    g_assert_cmpuint(measure->events->len, >=, 4);
    for (guint i = 0; i < measure->events->len; i++)
        g_assert_true(pmon_event_code(measure->events->pdata[i], 0)->needs_slots);
}

static void test_absent_metrics_say_why(void)
{
    g_autoptr(Bench) unknown = bench_new("unknown", NULL);
    assert_refused(unknown, "l2-success", PMON_STATUS_UNSUPPORTED, "No events are known");
    assert_refused(unknown, "topdown-backend", PMON_STATUS_UNSUPPORTED, "lacks an event");
    assert_refused(unknown, "package-power", PMON_STATUS_UNSUPPORTED, "modprobe rapl");
    assert_refused(unknown, "memory-bandwidth", PMON_STATUS_UNSUPPORTED, "modprobe intel_uncore");
    assert_refused(unknown, "package-power", PMON_STATUS_UNSUPPORTED, "no PMU “power”");
}

static void test_missing_amd_module_is_named(void)
{
    g_autoptr(Bench) bare = bench_new("zen4-without-module", NULL);
    assert_refused(bare, "l3-success", PMON_STATUS_UNSUPPORTED, "modprobe amd_uncore");
    assert_refused(bare, "memory-bandwidth", PMON_STATUS_UNSUPPORTED, "modprobe amd_uncore");
    g_autoptr(Bench) virtual = bench_new("vm", NULL);
    g_autoptr(PmonMeasure) measure = resolve(virtual, "l3-success");
    g_assert_cmpstr(pmon_reason_text(measure->verdict.reason), ==,
                    "This machine has no PMU “amd_l3”.");
}

/* Its one PMU would give the E cores the codes of the P cores. */
static void test_hybrid_that_the_kernel_does_not_know(void)
{
    g_autoptr(Bench) bench = bench_new("too-new", NULL);
    assert_refused(bench, "l2-success", PMON_STATUS_UNSUPPORTED, "No events are known");
    assert_spelt(bench, "ipc", "(g1/g0)");
}

static void test_generic_events_on_big_little_use_the_pmus_own_codes(void)
{
    g_autoptr(Bench) bench = bench_new("big-little", NULL);
    for (guint i = 0; i < bench->machine->types->len; i++) {
        bench->type = bench->machine->types->pdata[i];
        assert_spelt(bench, "ipc", "(8/11)");
        g_autoptr(PmonMeasure) cycles = resolve(bench, "cycles");
        g_assert_cmpuint(pmon_event_code(cycles->events->pdata[0], 0)->type, ==,
                         bench->type->pmu->type);
    }
    assert_spelt(bench, "L1-dcache-load-misses", "3");
}

static void test_apple_excludes_guests(void)
{
    static const char *const machines[] = {"neoverse", "apple"};
    for (guint i = 0; i < G_N_ELEMENTS(machines); i++) {
        g_autoptr(Bench) bench = bench_new(machines[i], NULL);
        g_autoptr(PmonMeasure) cycles = resolve(bench, "cycles");
        g_assert_cmpuint(pmon_perf_attr(pmon_event_code(cycles->events->pdata[0], 0)).exclude_guest,
                         ==, i);
    }
}

static void test_events_go_only_to_the_boxes_that_have_them(void)
{
    g_autoptr(Bench) bench = bench_new("sandybridge", NULL);
    assert_spelt(bench, "uncore_cbox/event=0x22/", "uncore_cbox_0*3.22");
    assert_spelt(bench, "uncore_cbox/clockticks/", "uncore_cbox_0*1.ff");
    assert_spelt(bench, "uncore_cbox/lookups/", "uncore_cbox_2*1.34");
    g_autoptr(GPtrArray) entries = pmon_catalog_list(bench->catalog, bench->type, FALSE);
    g_assert_nonnull(find_entry(entries, "uncore_cbox/lookups/"));
}

static void test_which_formulas_pool(void)
{
    static const struct {
        const char *spec;
        int kind;
    } cases[] = {
        {"x=({r1}+2*{r2})/4", PMON_POOL_BY_ADDING},
        {"x=100*(1-{r1}/(5*{r2}))", PMON_POOL_BY_DIVISOR},
        {"x={r1}+1", PMON_POOL_NEVER},
        {"x={r1}*{r2}/{r3}", PMON_POOL_NEVER},
        {"x={r1}/{r2}+{r3}/{r4}", PMON_POOL_NEVER},
        {"x=1/(1+{r1}/{r2})", PMON_POOL_NEVER},
    };
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PmonMeasure) measure = resolve(bench, cases[i].spec);
        g_assert_cmpint(pmon_measure_pooling(measure).kind, ==, cases[i].kind);
    }
}

int main(int argc, char **argv)
{
    bench_init_tests(&argc, &argv);
    g_autoptr(GKeyFile) file = expected = load_expectations("expected_metrics.ini");
    g_auto(GStrv) sections = g_key_file_get_groups(file, NULL);
    for (char **section = sections; *section; section++) {
        g_autofree char *name = g_strconcat("/metrics/codes/", *section, NULL);
        g_test_add_data_func(g_strdelimit(name, " ", '-'), *section, test_processor);
    }
    g_test_add_func("/metrics/titles", test_titles_say_what_is_shown);
    g_test_add_data_func("/metrics/titles-agree/meteor-lake", "GenuineIntel-6-AA-4",
                         test_hybrids_agree_on_titles);
    g_test_add_data_func("/metrics/titles-agree/lunar-lake", "GenuineIntel-6-BD-1",
                         test_hybrids_agree_on_titles);
    g_test_add_data_func("/metrics/titles-agree/arrow-lake", "GenuineIntel-6-C5-2",
                         test_hybrids_agree_on_titles);
    g_test_add_data_func("/metrics/titles-agree/panther-lake", "GenuineIntel-6-CC-2",
                         test_hybrids_agree_on_titles);
    g_test_add_func("/metrics/scopes", test_scopes);
    g_test_add_func("/metrics/slots", test_top_down_needs_slots);
    g_test_add_func("/metrics/absent", test_absent_metrics_say_why);
    g_test_add_func("/metrics/amd-module", test_missing_amd_module_is_named);
    g_test_add_func("/metrics/unknown-hybrid", test_hybrid_that_the_kernel_does_not_know);
    g_test_add_func("/metrics/pooling", test_which_formulas_pool);
    g_test_add_func("/events/big-little", test_generic_events_on_big_little_use_the_pmus_own_codes);
    g_test_add_func("/events/apple", test_apple_excludes_guests);
    g_test_add_func("/events/unequal-boxes", test_events_go_only_to_the_boxes_that_have_them);
    return g_test_run();
}
