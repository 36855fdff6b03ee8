/* Each kind of spec, and what is said about a wrong one. */
#include "bench.h"

#include "catalog/pmu_format.h"

#define INVALID PMON_STATUS_INVALID
#define UNSUPPORTED PMON_STATUS_UNSUPPORTED

typedef struct {
    const char *machine, *spec, *spelt;
} Good;

static const Good good[] = {
    {"skylake", "CPU-Cycles", "g0"},
    {"skylake", " instructions:U ", "g1:u"},
    {"skylake", "instructions:u:k", "g1"},
    {"skylake", "perf::cycles:k", "g0:k"},
    {"skylake", "l1-DCACHE-load-misses", "g10000"},
    {"skylake", "page-faults", "software*1.2"},
    {"skylake", "IPC:u", "(g1:u/g0:u)"},
    {"skylake", "OS.Net.RX-bytes@eth0", "OS.Net.RX-bytes@eth0"},
    {"skylake", "r01d1", "1d1"},
    {"skylake", "R0x1D1:k", "1d1:k"},
    {"skylake", "cpu/event=0xd1,umask=0x01/", "1d1"},
    {"skylake", "CPU/Event=14, umask=1, cmask=1, inv/u", "180010e:u"},
    {"skylake", "cpu/r1d1/", "1d1"},
    {"skylake", "cpu/event=0xb7,umask=1,offcore_rsp=0x10003c0002/", "1b7,10003c0002"},
    {"skylake", "cpu/mem-loads,ldlat=30/", "1cd,1e"},
    {"skylake", "cpu/ldlat=30,mem-loads/", "1cd,1e"},
    {"skylake", "mem-loads", "1cd,3"},
    {"skylake", "msr/aperf/", "msr*1.1"},
    {"zen4", "cpu/event=0x18e,umask=0x1f/", "100001f8e"},
    {"neoverse", "armv8_pmuv3_0/l2d_cache/", "16"},
    {"skylakex-2s", "uncore_imc/cas_count_read/", "uncore_imc_0*6.304"},
    {"skylakex-2s", "imc_3/cas_count_write/", "uncore_imc_3*1.c04"},
    {"skylakex-2s", "imc_free_running/read/", "uncore_imc_free_running_0*2.30ff"},
    {"skylakex-2s", "uncore_upi/event=2,umask=0x10f/", "uncore_upi_0*2.100000f02"},
    {"vm", "r1c0", "1c0"},
    {"skylake", "x=1+2*{r1}-{r2}/4", "((1+(2*1))-(2/4))"},
    {"skylake", "x = -( {r1} - .5e1 ) * {ipc}", "((-(1-5))*(g1/g0))"},
    {"skylake", "x={cpu/event=0xa,umask=1/}/{cycles:u}", "(10a/g0:u)"},
};

static const Good good_in_libpfm[] = {
    {"skylake", "mem_load_retired:l1_hit", "1d1"},
    {"skylake", "MEM_LOAD_RETIRED.L1_HIT:u", "1d1:u"},
    {"skylake", "MEM_LOAD_RETIRED:L1_HIT:u:k", "1d1"},
    {"skylake", "skl::UOPS_ISSUED:ANY:c=1:i", "180010e"},
    {"skylake", "hsw::OFFCORE_RESPONSE_0:DMND_RFO:L3_HITM:L3_HITE:L3_HITS:SNP_HITM",
     "1b7,10001c0002"},
    {"zen4", "RETIRED_OPS", "c1"},
    {"skylakex-2s", "UNC_M_CAS_COUNT:RD", "uncore_imc_0*6.304"},
    {"skylakex-2s", "skx_unc_imc2::UNC_M_CAS_COUNT:WR", "uncore_imc_2*1.c04"},
};

typedef struct {
    const char *spec;
    PmonStatus status;
    const char *words;
} Bad;

static const Bad bad[] = {
    {"", INVALID, "name is missing"},
    {"cylces", INVALID, "Nearest names: cycles"},
    {"L2-sucess", INVALID, "Nearest names: l2-success"},
    {"os.net.rx-byte", INVALID, "Nearest names: os.net.rx-bytes"},
    {"cyc\tles", INVALID, "At character 4: a tab"},
    {"\xff%s%n", INVALID, "Unknown event “\xef\xbf\xbd%s%n”"},
    {"os.memory.free@eth0", INVALID, "At character 15: only network"},
    {"os.net.rx-bytes:u", INVALID, "cannot tell user mode"},
    {"package-power:u", INVALID, "cannot tell user mode"},
    {"context-switches:u", UNSUPPORTED, "happens in kernel mode"},
    {"sched:sched_switch", UNSUPPORTED, "need tracefs"},
    {"cpu/event=1", INVALID, "At character 12: the closing /"},
    {"cpu/event=1/x", INVALID, "At character 13: only modifiers"},
    {"x=max(page-faults,1e3)/task-clock", INVALID, "x=max({page-faults},1e3)/{task-clock}"},
    {"cpu/event=0x100/", INVALID, "At character 5: 0x100 is too large"},
    {"cpu/event=1,umsak=2/", INVALID,
     "At character 13: cpu has no event or term “umsak”. Nearest names: umask"},
    {"cpu/event=d1/", INVALID, "not a decimal or 0x number"},
    {"cycles/period=?/", INVALID, "period takes a number"},
    {"cpu/mem-loads=3/", INVALID, "takes no value"},
    {"mrs/tsc/", INVALID, "Nearest names: msr"},
    {"amd_l3/event=4/", UNSUPPORTED, "no PMU “amd_l3”"},
    {"{cycles}", INVALID, "starts with a label"},
    {"x={cycles", INVALID, "At character 3: this { is not closed"},
    {"é={cycles}+", INVALID, "At character 12: expected a number"},
    {"x=({cycles}", INVALID, "At character 12: expected an operator"},
    {"x={cycles}{cycles}", INVALID, "At character 11: expected +"},
    {"x={cycles}*1,5", INVALID, "decimal point"},
    {"x={cycles}*1e999", INVALID, "not a usable number"},
    {"x=1+{cpu/event=z/}", INVALID, "At character 10: “z”"},
    {"x={amd_l3/event=4/}+{cylces}", INVALID, "Nearest names: cycles"},
};

static const Bad bad_in_libpfm[] = {
    {"MEM_LOAD_RETIRED", INVALID, "needs a unit mask: L1_HIT"},
    {"MEM_LOAD_RETIRED:L1_HTI", INVALID,
     "At character 18: this event has no unit mask or modifier “L1_HTI”. Nearest names: L1_HIT"},
    {"MEM_LOAD_RETIRD:L1_HIT", INVALID, "Nearest names: MEM_LOAD_RETIRED:L1_HIT"},
    {"UOPS_ISSUED:ANY,cycles", INVALID, "without commas"},
    {"nope::X", INVALID, "no PMU “nope”"},
    {"netburst::TC_deliver_mode:DD", UNSUPPORTED, "another processor"},
    {"rapl::RAPL_ENERGY_PKG", UNSUPPORTED, "Use package-power"},
};

static void check_specs(const Good *goods, guint n_good, const Bad *bads, guint n_bad)
{
    for (guint i = 0; i < n_good; i++) {
        g_autoptr(Bench) bench = bench_new(goods[i].machine, NULL);
        assert_spelt(bench, goods[i].spec, goods[i].spelt);
    }
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    for (guint i = 0; i < n_bad; i++)
        assert_refused(bench, bads[i].spec, bads[i].status, bads[i].words);
}

static void test_specs(void)
{
    check_specs(good, G_N_ELEMENTS(good), bad, G_N_ELEMENTS(bad));
}

static gboolean skip_without_x86_tables(void)
{
#ifdef __x86_64__
    return FALSE;
#else
    g_test_skip("libpfm4 has x86 tables only on x86");
    return TRUE;
#endif
}

static void test_libpfm(void)
{
    if (!skip_without_x86_tables())
        check_specs(good_in_libpfm, G_N_ELEMENTS(good_in_libpfm), bad_in_libpfm,
                    G_N_ELEMENTS(bad_in_libpfm));
}

/* The bits that the kernel takes from a raw Netburst code. */
static guint64 netburst_code(const Bench *bench, const char *spec)
{
    g_autoptr(PmonMeasure) measure = resolve(bench, spec);
    g_assert_cmpint(measure->verdict.status, ==, PMON_STATUS_OK);
    return pmon_event_code(measure->events->pdata[0], 0)->config[0] & 0x7ffffff001fc0fff;
}

static void test_netburst(void)
{
    if (skip_without_x86_tables())
        return;
    g_autoptr(Bench) bench = bench_new("netburst", NULL);
    g_autoptr(GPtrArray) entries =
        pmon_catalog_list_qualified(bench->catalog, bench->type, "netburst::");
    const GArray *masks = find_entry(entries, "netburst::TC_deliver_mode")->masks;
    const char *names[] = {"DD", "DB", "DI", "BD", "BB", "BI", "ID", "IB"};
    g_assert_cmpuint(masks->len, ==, G_N_ELEMENTS(names));
    for (guint i = 0; i < G_N_ELEMENTS(names); i++)
        g_assert_cmpstr(g_array_index(masks, PmonChoice, i).name, ==, names[i]);
    g_assert_cmphex(netburst_code(bench, "netburst::TC_deliver_mode:DD:DB:DI"), ==, 0xe0000000000);
    g_assert_cmphex(netburst_code(bench, "instr_retired:NBOGUSNTAG:NBOGUSTAG"), ==,
                    netburst_code(bench, "instruction-rate"));
    g_assert_cmphex(
        netburst_code(bench, "BSQ_cache_reference:RD_2ndL_HITS:RD_2ndL_HITE:RD_2ndL_HITM"), ==,
        netburst_code(bench, "l2-success"));
}

static char *repeat(const char *start, const char *part, guint count, const char *end)
{
    GString *text = g_string_new(start);
    while (count--)
        g_string_append(text, part);
    return g_string_free(g_string_append(text, end), FALSE);
}

static void test_limits(void)
{
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    g_autofree char *longest = repeat("", "x", PMON_MAX_SPEC_LENGTH - 5, "={r1}");
    assert_spelt(bench, longest, "1");
    g_autofree char *too_long = repeat("x", longest, 1, "");
    assert_refused(bench, too_long, INVALID, "at most 1024 bytes");
    g_autofree char *closing = repeat("{r1}", ")", PMON_MAX_DEPTH, "");
    g_autofree char *deepest = repeat("x=", "(", PMON_MAX_DEPTH, closing);
    assert_spelt(bench, deepest, "1");
    g_autofree char *too_deep = repeat("x=-", "(", PMON_MAX_DEPTH, closing);
    assert_refused(bench, too_deep, INVALID, "more than 32 deep");
    g_autofree char *too_many = repeat("x=", "{ipc}+", 150, "1");
    assert_refused(bench, too_many, INVALID, "the limit is 512");
}

static void test_sysfs_formats(void)
{
    guint64 config[3] = {0xffff};
    g_assert_cmpint(pmon_format_place("config:0-7,32-35", 0x18e, config), ==, PMON_TERM_PLACED);
    g_assert_cmphex(config[0], ==, 0x10000ff8e);
    g_assert_cmpint(pmon_format_place("config2:0-63", G_MAXUINT64, config), ==, PMON_TERM_PLACED);
    g_assert_cmphex(config[2], ==, G_MAXUINT64);
    g_assert_cmpint(pmon_format_place("config1:5", 2, config), ==, PMON_TERM_TOO_LARGE);
    const char *unreadable[] = {"", "config", "config:", "config:60-64", "config9:0", "config:7-0"};
    for (guint i = 0; i < G_N_ELEMENTS(unreadable); i++)
        g_assert_cmpint(pmon_format_place(unreadable[i], 1, config), ==, PMON_TERM_UNKNOWN);
}

static void test_scale_and_unit(void)
{
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    g_autoptr(PmonMeasure) energy = resolve(bench, "power/energy-pkg/");
    g_assert_cmpstr(energy->column.unit, ==, "Joules/s");
    g_assert_cmpfloat(((PmonEvent *)energy->events->pdata[0])->scale, ==, 0x1p-32);
    g_autoptr(PmonMeasure) named = resolve(bench, "cpu/event=1,name=mine/");
    g_assert_cmpstr(named->column.name, ==, "mine");
}

int main(int argc, char **argv)
{
    bench_init_tests(&argc, &argv);
    g_test_add_func("/specs/kinds", test_specs);
    g_test_add_func("/specs/libpfm", test_libpfm);
    g_test_add_func("/specs/netburst", test_netburst);
    g_test_add_func("/specs/limits", test_limits);
    g_test_add_func("/specs/sysfs-formats", test_sysfs_formats);
    g_test_add_func("/specs/scale-and-unit", test_scale_and_unit);
    return g_test_run();
}
