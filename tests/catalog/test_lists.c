/* Intel's event lists: their fields, and which processor each is for. */
#include "bench.h"

#include <unistd.h>

#include "catalog/vendor_list.h"

#define UNSUPPORTED PMON_STATUS_UNSUPPORTED

/* JSON is easier to read here with single quotes. */
static const char *write_list(const char *name, const char *json)
{
    g_autofree char *text = g_strdelimit(g_strdup(json), "'", '"');
    return write_config(name, text);
}

static const char *write_one_event(const char *name, const char *code)
{
    g_autofree char *json = g_strdup_printf("[{'EventName': 'MY.EVENT', 'EventCode': '%s'}]", code);
    return write_list(name, json);
}

static void test_fields(void)
{
    write_list("mine.json",
               "{'Header': {}, 'Events': ["
               "{'EventName': 'A.B', 'EventCode': '0xA3', 'UMask': '0x14', 'CounterMask': '20', "
               "'Invert': '1'},"
               "{'EventName': 'OFF:request=X', 'EventCode': '0xB7, 0xBB', 'UMask': '0x01',"
               " 'MSRIndex': '0x1a6,0x1a7', 'MSRValue': '0x10003C0002'},"
               "{'EventName': 'INST_RETIRED.ANY', 'EventCode': '0x00', 'UMask': '0x01'},"
               "{'EventName': 'NEW.MSR', 'EventCode': '1', 'MSRIndex': '0x3e0'},"
               "{'EventName': 'BAD.MASK', 'EventCode': '1', 'UMask': '0x100'},"
               "{'EventName': 'NO.CODE'},"
               "{'EventName': 'CPU_CLK_UNHALTED.REF', 'EventCode': '0x3c', 'UMask': '0x01'},"
               "{'EventName': 'U.FREE', 'Unit': 'IIO', 'EventCode': '0', 'CounterType': 'FREERUN'},"
               "{'EventName': 'U.IIO', 'Unit': 'IIO', 'EventCode': '0x83', 'UMask': '4', "
               "'PortMask': '2', 'FCMask': '7'},"
               "{'EventName': 'U.CHA', 'Unit': 'CHA', 'EventCode': '0x35', 'UMask': '0x21',"
               " 'Filter': 'Filter1', 'FILTER_VALUE': '0x40433'},"
               "{'EventName': 'U.UPI', 'Unit': 'UPI LL', 'EventCode': '2', 'UMask': '0xf', "
               "'UMaskExt': '1'},"
               "{'EventName': 'U.WIDE', 'Unit': 'iMC', 'EventCode': '2', 'UMaskExt': '1'},"
               "{'EventName': 'U.GONE', 'Unit': 'SBO', 'EventCode': '2'}]}");
    g_autoptr(Bench) bench = bench_new("skylakex-2s", NULL);
    assert_spelt(bench, "a.b", "148014a3");
    assert_spelt(bench, "A.B:c=2:i=0:e:u", "20414a3:u");
    assert_refused(bench, "A.B:c=256", PMON_STATUS_INVALID, "At character 5: the modifiers");
    assert_refused(bench, "U.IOI", PMON_STATUS_INVALID, "Nearest names: U.IIO");
    assert_spelt(bench, "OFF:request=X:k", "1b7,10003c0002:k");
    assert_spelt(bench, "INST_RETIRED.ANY", "c0");
    assert_spelt(bench, "CPU_CLK_UNHALTED.REF", "13c");
    assert_refused(bench, "U.FREE", UNSUPPORTED, "free-running");
    assert_refused(bench, "NEW.MSR", UNSUPPORTED, "needs a register");
    assert_refused(bench, "BAD.MASK", UNSUPPORTED, "UMask for this event is not a valid");
    assert_refused(bench, "NO.CODE", UNSUPPORTED, "EventCode");
    assert_spelt(bench, "U.IIO", "uncore_iio_0*3.702000000483");
    assert_spelt(bench, "U.CHA", "uncore_cha_0*4.2135,4043300000000");
    assert_spelt(bench, "U.UPI", "uncore_upi_0*2.100000f02");
    assert_refused(bench, "U.WIDE", UNSUPPORTED, "no room");
    assert_refused(bench, "U.GONE", UNSUPPORTED, "no PMU “uncore_sbox”");
    assert_problem(bench, NULL);
}

static void test_fixed_counters(void)
{
    static const struct {
        const char *name, *event, *mask, *code;
    } events[] = {
        {"INST_RETIRED.ANY", "0", "0", "c0"},
        {"INST_RETIRED.PREC_DIST", "0", "1", "100"},
        {"CPU_CLK_UNHALTED.CORE", "0xA", "0", "3c"},
        {"CPU_CLK_UNHALTED.THREAD_ANY", "0", "2", "20003c"},
        {"CPU_CLK_UNHALTED.REF", "0xA", "0", "300"},
        {"TOPDOWN.SLOTS", "0", "4", "400"},
        {"TOPDOWN_BAD_SPECULATION.ALL", "0", "5", "73"},
        {"TOPDOWN_FE_BOUND.ALL", "0", "6", "19c"},
        {"RENAMED.CYCLES", "0", "2", "3c"},
        {"RENAMED.RETIRING", "0", "7", "2c2"},
        {"TOPDOWN_RETIRING.ALL", "0x72", "0", "72"},
        {"NOT.FIXED", "0xA", "5", "50a"},
        {"ALL.ZERO", "0", "0", "0"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(events); i++) {
        g_autofree char *json = g_strdup_printf(
            "[{'EventName': '%s', 'EventCode': '%s', 'UMask': '%s', 'Counter': '%u'}]",
            events[i].name, events[i].event, events[i].mask, i);
        write_list("mine.json", json);
        g_autoptr(Bench) bench = bench_new("icelake", NULL);
        assert_spelt(bench, events[i].name, events[i].code);
    }
}

static void test_unit_names(void)
{
    static const struct {
        const char *machine, *unit, *counter, *code;
    } events[] = {
        {"graniterapids", "MDF", "0", "uncore_mdf_sbo_0*2.1"},
        {"graniterapids", "iMC_DCLK", "0", "uncore_imc_0*2.1"},
        {"arrowlake-h", "HAC_CBO", "0", "uncore_hac_cbox_0*2.1"},
        {"arrowlake-h", "CBO", "0", "uncore_cbox_0*2.1"},
        {"arrowlake-h", "iMPH-U", "0", "uncore_arb*1.1"},
        {"arrowlake-h", "NCU", "FIXED", "uncore_cncu*1.ff"},
        {"sandybridge", "ARB", "0", "uncore_arb*1.1"},
        {"sandybridge", "ARB", "Fixed", "uncore_cbox_0*1.ff"},
        {"xeon-max", "MDF", "0", "uncore_mdf_0*2.1"},
        {"xeon-max", "MCHBM", "0", "uncore_hbm_0*2.1"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(events); i++) {
        g_autofree char *json = g_strdup_printf(
            "[{'EventName': 'MY.EVENT', 'EventCode': '1', 'Unit': '%s', 'Counter': '%s'}]",
            events[i].unit, events[i].counter);
        write_list("mine.json", json);
        g_autoptr(Bench) bench = bench_new(events[i].machine, NULL);
        assert_spelt(bench, "MY.EVENT", events[i].code);
    }
}

static void test_mapfile_picks_the_lists(void)
{
    write_config(
        "perfmon/mapfile.csv",
        "Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name\n"
        "GenuineIntel-6-9,V1,/X/events/other.json,core,,,\n"
        "GenuineIntel-6-9A,V1,/X/events/big.json,hybridcore,0x40,0x1,Core\n"
        "GenuineIntel-6-9A,V1,/X/events/little.json,hybridcore,0x20,0x1,Atom\n"
        "GenuineIntel-6-9A,V1,/X/metrics/m.json,fp_arith_inst,,,\n");
    write_config("perfmon/X/events/other.json", "never read");
    write_config("perfmon/X/metrics/m.json", "never read");
    write_one_event("perfmon/X/events/big.json", "0x11");
    write_one_event("perfmon/X/events/little.json", "0x22");
    g_autoptr(Bench) bench = bench_new("alderlake", NULL);
    assert_spelt(bench, "MY.EVENT", "11");
    bench->type = pmon_machine_core_of(bench->machine, 7)->type;
    assert_spelt(bench, "MY.EVENT", "22");
    assert_problem(bench, NULL);
}

static void test_mapfile_from_a_spreadsheet(void)
{
    write_config("perfmon/mapfile.csv", "\"EventType\";Filename;Family-model\r\n"
                                        "core; /X/events/a.json ;GenuineIntel-6-55-[01234]\r\n");
    write_one_event("perfmon/X/events/a.json", "0x11");
    g_autoptr(Bench) bench = bench_new("skylakex-2s", NULL);
    assert_spelt(bench, "MY.EVENT", "11");
}

static void test_repository_added_twice(void)
{
    g_autofree char *folder = g_path_get_dirname(
        write_config("../perfmon/mapfile.csv", "GenuineIntel-6-55,V1,/X/events/a.json,core\n"));
    write_one_event("../perfmon/X/events/a.json", "0x11");
    g_autoptr(Bench) bench = bench_new("skylakex-2s", NULL);
    g_assert_true(pmon_catalog_add_list(bench->catalog, folder, NULL));
    g_assert_true(pmon_catalog_add_list(bench->catalog, folder, NULL));
    assert_spelt(bench, "MY.EVENT", "11");
}

static void test_lists_for_others(void)
{
    g_autoptr(Bench) skylake = bench_new("skylakex-2s", NULL);
    const char *path = write_one_event("../cascadelakex_core.json", "1");
    g_assert_true(pmon_catalog_add_list(skylake->catalog, path, NULL));
    assert_problem(skylake, "cascadelakex_core.json is for another processor*");
    assert_refused(skylake, "MY.EVENT", UNSUPPORTED, "another processor");

    g_autoptr(Bench) hybrid = bench_new("alderlake", NULL);
    path = write_one_event("../alderlake_gracemont_core.json", "1");
    g_assert_true(pmon_catalog_add_list(hybrid->catalog, path, NULL));
    assert_problem(hybrid, NULL);
    assert_refused(hybrid, "MY.EVENT", UNSUPPORTED, "another type of core");
}

static void test_import_lasts(void)
{
    g_autoptr(Bench) first = bench_new("skylake", NULL);
    const char *path = write_one_event("../skylake_uncore_experimental.json", "5");
    g_assert_true(pmon_catalog_import_list(first->catalog, path, NULL));
    g_autoptr(Bench) second = bench_new("skylake", NULL);
    g_autoptr(PmonMeasure) measure = resolve(second, "MY.EVENT");
    g_assert_cmpstr(measure->column.title, ==, "MY.EVENT (experimental)");
}

static void assert_rejected(const Bench *bench, const char *path, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_assert_false(pmon_catalog_add_list(bench->catalog, path, &error));
    g_assert_nonnull(strstr(error->message, path));
    g_assert_nonnull(strstr(error->message, words));
}

static void test_wrong_files(void)
{
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    assert_rejected(bench, write_list("../a.json", ""), "not one of Intel's");
    assert_rejected(bench, write_list("../a.json", "{'Events': [1, {}]}"), "not one of Intel's");
    assert_rejected(bench, write_list("../a.json", "[{'EventName' 1}]"), "not valid JSON");
    g_autofree char *deep = g_strnfill(100000, '[');
    const char *disguises[] = {"/* \" */", "['\\', ", "[\"\\u\" \", ", "[\"\\ud800\" \", "};
    for (guint i = 0; i < G_N_ELEMENTS(disguises); i++) {
        g_autofree char *hidden = g_strconcat(disguises[i], deep, NULL);
        assert_rejected(bench, write_config("../a.json", hidden), "nested more than");
    }
    const char *path = write_list("../a.json", deep);
    assert_rejected(bench, path, "nested more than");
    g_assert_cmpint(truncate(path, PMON_VENDOR_LIST_LIMIT + 1), ==, 0);
    assert_rejected(bench, path, "larger than the limit");
}

int main(int argc, char **argv)
{
    bench_init_tests(&argc, &argv);
    g_test_add_func("/lists/fields", test_fields);
    g_test_add_func("/lists/fixed-counters", test_fixed_counters);
    g_test_add_func("/lists/unit-names", test_unit_names);
    g_test_add_func("/lists/mapfile", test_mapfile_picks_the_lists);
    g_test_add_func("/lists/spreadsheet", test_mapfile_from_a_spreadsheet);
    g_test_add_func("/lists/added-twice", test_repository_added_twice);
    g_test_add_func("/lists/for-others", test_lists_for_others);
    g_test_add_func("/lists/import", test_import_lasts);
    g_test_add_func("/lists/wrong-files", test_wrong_files);
    return g_test_run();
}
