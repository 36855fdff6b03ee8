/* Encodings against vendors' data in ../shared/data, which is not part of the project. */
#include "bench.h"
#include "vendor_data.h"

#include "catalog/libpfm.h"
#include "catalog/models.h"
#include "model/text.h"

#define NETBURST_MASK 0x7ffffff001fc0fff

static GStrv shared_lines(const char *folder, const char *name)
{
    g_autofree char *path = shared_file(folder, name);
    g_autofree char *text = path ? pmon_text_load(path, PMON_KEY_FILE_LIMIT, NULL) : NULL;
    return text ? pmon_text_lines(text) : NULL;
}

/* These differ only in unit-mask bits to which the vendor gives no meaning. */
static guint64 compared_bits(const char *pmu, const char *event)
{
    if (g_str_equal(pmu, "netburst"))
        return NETBURST_MASK;
    if (g_str_equal(event, "L1_DTLB_AND_L2_DTLB_MISS"))
        return ~(guint64)0x700;
    gboolean is_zen_2_or_3 = g_str_has_suffix(pmu, "zen2") || g_str_has_suffix(pmu, "zen3");
    return is_zen_2_or_3 && g_str_equal(event, "RETIRED_SSE_AVX_FLOPS:ANY") ? ~(guint64)0xf000
                                                                            : G_MAXUINT64;
}

static void test_libpfm_encodings(void)
{
    enum { PMU, EVENT, CONFIG, CONFIG1, AGREEMENT };
    g_auto(GStrv) lines = shared_lines(".", "encodings.tsv");
    guint checked = 0;
    for (guint i = 1; lines && lines[i]; i++) {
        g_auto(GStrv) row = g_strsplit(lines[i], "\t", -1);
        const PmonPfmPmu *pmu = pmon_pfm_pmu(row[PMU]);
        if (!pmu || g_str_equal(row[AGREEMENT], "lacks it") || strstr(row[PMU], "rapl"))
            continue;
        PmonPfmCode code;
        g_assert_cmpstr(pmon_pfm_encode(pmu, row[EVENT], &code), ==, NULL);
        guint64 difference = code.config[0] ^ g_ascii_strtoull(row[CONFIG], NULL, 16);
        if (difference & compared_bits(row[PMU], row[EVENT]) ||
            code.config[1] != g_ascii_strtoull(row[CONFIG1], NULL, 16))
            mismatch("%s: got %" G_GINT64_MODIFIER "x, %" G_GINT64_MODIFIER "x", lines[i],
                     code.config[0], code.config[1]);
        checked++;
    }
    g_assert_true(!lines || checked);
    g_test_message("%u encodings checked", checked);
}

/* The table in models.ini must choose as Intel's map file does. */
static void test_list_names(void)
{
    g_auto(GStrv) lines = shared_lines("intel-perfmon", "mapfile.csv");
    for (guint i = 1; lines && lines[i]; i++) {
        g_auto(GStrv) row = g_strsplit(lines[i], ",", -1);
        if (!g_str_has_suffix(row[3], "core") || g_str_equal(row[3], "offcore"))
            continue;
        char *stepping = strchr(row[0], '[');
        g_autofree char *id =
            stepping ? g_strdup_printf("%.*s%c", (int)(stepping - row[0]), row[0], stepping[1])
                     : g_strconcat(row[0], "-1", NULL);
        PmonPmu pmu = {!*row[6]                      ? "cpu"
                       : g_str_equal(row[6], "Core") ? "cpu_core"
                       : g_str_equal(row[6], "Atom") ? "cpu_atom"
                                                     : "cpu_lowpower"};
        g_autofree char *stem = g_path_get_basename(row[2]);
        *strrchr(stem, '_') = '\0';
        g_autofree char *patterns = pmon_model_patterns("VendorLists", stem);
        if (!patterns || !pmon_model_matches(patterns, &(PmonCoreType){.pmu = &pmu, .id = id}))
            mismatch("%s", lines[i]);
    }
}

typedef struct {
    const char *file, *machine;
    int cpu;
    const char *id;
} List;

static void test_list(gconstpointer data)
{
    const List *list = data;
    g_autofree char *path = shared_file("intel-perfmon", list->file);
    if (!path)
        return;
    g_autoptr(Bench) bench = bench_new(list->machine, list->id);
    bench->type = pmon_machine_core_of(bench->machine, list->cpu)->type;
    g_assert_true(pmon_catalog_add_list(bench->catalog, path, NULL));
    assert_problem(bench, NULL);
    g_autoptr(JsonArray) events = listed_events(path);
    guint total = json_array_get_length(events);
    for (guint i = 0; i < total; i++) {
        JsonObject *event = json_array_get_object_element(events, i);
        const char *name = listed_text(event, "EventName");
        g_autoptr(PmonMeasure) measure = resolve(bench, name);
        if (measure->verdict.status != PMON_STATUS_OK) {
            mismatch("%s: %s", name, pmon_reason_text(measure->verdict.reason));
            continue;
        }
        const PmonCode *code = pmon_event_code(measure->events->pdata[0], 0);
        if (code->config[0] != listed_config(event) || code->config[1] != listed_config1(event))
            mismatch("%s: %" G_GINT64_MODIFIER "x", name, code->config[0]);
    }
    g_test_message("%s: %u events", list->file, total);
}

int main(int argc, char **argv)
{
    static const List lists[] = {
        {"skylakex_core.json", "skylakex-2s"},
        {"skylakex_uncore.json", "skylakex-2s"},
        {"skylakex_uncore_experimental.json", "skylakex-2s"},
        {"alderlake_goldencove_core.json", "alderlake"},
        {"alderlake_gracemont_core.json", "alderlake", 4},
        {"sandybridge_core.json", "sandybridge"},
        {"graniterapids_core.json", "graniterapids"},
        {"clearwaterforest_core.json", "graniterapids", 0, "GenuineIntel-6-DD-1"},
        {"arrowlake_lioncove_core.json", "arrowlake-h"},
        {"arrowlake_skymont_core.json", "arrowlake-h", 4},
        {"arrowlake_crestmont_core.json", "arrowlake-h", 12},
        {"pantherlake_darkmont_core.json", "arrowlake-h", 4, "GenuineIntel-6-CC-2"},
    };
    bench_init_tests(&argc, &argv);
    g_test_add_func("/vendor-data/libpfm", test_libpfm_encodings);
    g_test_add_func("/vendor-data/list-names", test_list_names);
    for (guint i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autofree char *name = g_strconcat("/vendor-data/", lists[i].file, NULL);
        g_test_add_data_func(name, &lists[i], test_list);
    }
    return g_test_run();
}
