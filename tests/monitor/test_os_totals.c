/* Totals over devices: each piece of work counts once, whatever comes and goes. */
#include <unistd.h>

#include "monitor/rig.h"

#define NET "proc/net/dev"
#define DISKS "proc/diskstats"
#define INTERRUPTS "proc/interrupts"
#define RX "os.net.rx-bytes"
#define HEADING "Inter-| Receive\n face |bytes packets\n"
#define LINK(name, bytes) name ": " #bytes " 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n"
#define DISK(name, reads) "8 0 " name " " #reads " 0 0 0 0 0 0 0 " #reads " 0 0 0 0 0 0 0 0\n"

/* Makes files under @folder from words such as "eth0/device" and "eth0/ifindex=2". */
static void describe(const Rig *rig, const char *folder, const char *words)
{
    g_auto(GStrv) files = g_strsplit(words, " ", -1);
    for (char **file = files; *file; file++) {
        g_auto(GStrv) parts = g_strsplit(*file, "=", 2);
        g_autofree char *path = g_build_filename(folder, parts[0], NULL);
        g_autofree char *full = g_build_filename(rig->root, path, NULL);
        g_autofree char *parent = g_path_get_dirname(full);
        g_assert_no_errno(g_mkdir_with_parents(parent, 0755));
        rig_write(rig, path, parts[1] ? parts[1] : "");
    }
}

static Rig *rig_with(const char *folder, const char *words)
{
    Rig *rig = rig_new("vm", FAKE_CLOCK_MANUAL);
    describe(rig, "proc", "net/dev");
    describe(rig, folder, words);
    return rig;
}

static void watch(Rig *rig, const char *const *specs, const char *file, const char *text)
{
    rig_write(rig, file, text);
    rig_watch(rig, "0", (PmonRequest){specs, .interval_ms = 1000});
}

/* The first column of the row in which @file turns into @text. */
static PmonCell next(Rig *rig, const char *file, const char *text)
{
    rig_write(rig, file, text);
    rig_stall(rig, 1000);
    pmon_monitor_poll(rig->monitor);
    return rig_last(rig, 0, 0);
}

/* Each name's line gains a power of ten, so the digits of the total tell who counted. */
static double digits_of(Rig *rig, gboolean are_disks, const char *const *names)
{
    g_autoptr(GString) before = g_string_new(are_disks ? "" : HEADING);
    g_autoptr(GString) after = g_string_new(before->str);
    for (guint i = 0; names[i]; i++) {
        const char *start = are_disks ? "8 0 " : "", *end = are_disks ? "" : ":";
        g_string_append_printf(before, "%s%s%s 0\n", start, names[i], end);
        g_string_append_printf(after, "%s%s%s %.0f\n", start, names[i], end, pow(10, i));
    }
    watch(rig, SPECS(are_disks ? "os.disk.reads" : RX), are_disks ? DISKS : NET, before->str);
    return next(rig, are_disks ? DISKS : NET, after->str).value;
}

static void test_interfaces(void)
{
    static const struct {
        const char *files, *names[8];
        double digits;
    } cases[] = {
        /* A bond with a VLAN, a tunnel, and a card with a software device's name. */
        {"a/device veth0/device bond0/lower_a bond0/lower_veth0 v/lower_bond0 eth0/type=65534",
         {"a", "veth0", "bond0", "v", "eth0", "lo"},
         11},
        /* Hyper-V's interface counts its virtual function's traffic too; a radio's monitor. */
        {"eth0/device eth0/lower_vf vf/device mon/device mon/type=803", {"eth0", "vf", "mon"}, 1},
        /* A container, with a VPN and containers of its own. */
        {"eth0/ifindex=2 eth0/iflink=3 tun/ifindex=3 tun/iflink=3 br/lower_in in/ifindex=5 "
         "in/iflink=2 in/master",
         {"eth0", "tun", "br", "in", "lo"},
         1},
        /* A container behind a tap, with a renamed loopback and a pair that leads nowhere. */
        {"tap/type=1 self/type=772 a/ifindex=4 a/iflink=5 b/ifindex=5 b/iflink=4",
         {"tap", "self", "a", "b"},
         1},
        /* /sys is another namespace's. */
        {"enp1s0/device", {"veth0", "lo"}, 1},
        {"lo/type=772", {"lo"}, 0},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Rig) rig = rig_with("sys/class/net", cases[i].files);
        g_assert_cmpfloat(digits_of(rig, FALSE, cases[i].names), ==, cases[i].digits);
    }
}

static void make_virtual(const Rig *rig, const char *name)
{
    g_autofree char *place = g_strconcat("../devices/virtual/block/", name, NULL);
    g_autofree char *link = g_build_filename(rig->root, "sys/block", name, NULL);
    g_assert_no_errno(symlink(place, link));
}

static void test_disks(void)
{
    g_autoptr(Rig) rig = rig_with(
        "sys/block", "sda/device mdisk/device cciss!c0d0/device dm-0/slaves/sda1 nvme0n1/device "
                     "nvme0c0n1/hidden=1 nvme0c1n1/hidden=1 nvme1n1/device");
    describe(rig, "sys/devices/virtual/block", "zd0/size nbd0/pid");
    make_virtual(rig, "zd0");
    make_virtual(rig, "nbd0");
    g_assert_cmpfloat(
        digits_of(rig, TRUE, SPECS("sda", "mdisk", "cciss/c0d0", "sda1", "dm-0", "zd0", "nbd0")),
        ==, 111);
    g_assert_cmpfloat(digits_of(rig, TRUE, SPECS("nvme0c0n1", "nvme0c1n1", "nvme0n1", "nvme1n1")),
                      ==, 1011);
    g_assert_cmpfloat(digits_of(rig, TRUE, SPECS("nbd0", "zd0")), ==, 1);

    watch(rig, SPECS("os.disk.in-flight"), DISKS, DISK("sda", 1));
    g_assert_cmpfloat(next(rig, DISKS, DISK("sda", 2) DISK("sda1", 2) DISK("mdisk", 3)).value, ==,
                      5);
}

static void test_devices_change(void)
{
    g_autoptr(Rig) rig = rig_with("sys/class/net", "a/device a/ifindex=2 b/device b/ifindex=3 "
                                                   "c/device c/ifindex=3 veth/ifindex=9");
    static const struct {
        const char *text;
        double total;
    } steps[] = {
        {LINK("a", 10) LINK("veth", 500), 10},
        /* A card comes with a past, works, is renamed, is reset, is listed twice, and goes. */
        {LINK("a", 20) LINK("b", 9000), 10},
        {LINK("a", 30) LINK("b", 9100), 110},
        {LINK("c", 9200) LINK("a", 40), 110},
        {LINK("a", 50) LINK("c", 0), 10},
        {LINK("a", 60) LINK("c", 100) LINK("c", 100), 110},
        {LINK("a", 70), 10},
        /* Nothing is known of the only card's row. */
        {LINK("a", 5), NAN},
        {LINK("veth", 0), NAN},
        {LINK("veth", 500), 0},
    };
    watch(rig, SPECS(RX), NET, LINK("a", 0));
    for (guint i = 0; i < G_N_ELEMENTS(steps); i++) {
        PmonCell cell = next(rig, NET, steps[i].text);
        if (isnan(steps[i].total))
            assert_says(cell.verdict, "ok", "came, went or was reset");
        else
            g_assert_cmpfloat(cell.value, ==, steps[i].total);
    }
}

static void test_device_is_described_late(void)
{
    g_autoptr(Rig) rig = rig_with("sys/block", "sda/device");
    watch(rig, SPECS("os.disk.reads"), DISKS, DISK("sda", 0));
    g_assert_cmpfloat(next(rig, DISKS, DISK("sda", 1) DISK("sdb", 0)).value, ==, 1);
    describe(rig, "sys/block", "sdb/device");
    g_assert_cmpfloat(next(rig, DISKS, DISK("sda", 2) DISK("sdb", 10)).value, ==, 11);
}

static void test_long_period_leaves_no_device_out(void)
{
    g_autoptr(Rig) rig = rig_with("sys/block", "sda/device sdb/device");
    rig_write(rig, DISKS, DISK("sda", 0) DISK("sdb", 0));
    rig_watch(rig, "0", (PmonRequest){SPECS("os.disk.reads"), .interval_ms = 2000});
    rig_stall(rig, 1000);
    assert_says(next(rig, DISKS, DISK("sda", 1)).verdict, "ok", "came, went or was reset");
}

static double interrupts_in(Rig *rig, const char *spec, const char *lines)
{
    g_autoptr(GRegex) count = g_regex_new("<\\d+>", 0, 0, NULL);
    g_autofree char *before = g_regex_replace_literal(count, lines, -1, 0, "0", 0, NULL);
    g_autofree char *after = g_strdelimit(g_strdup(lines), "<>", ' ');
    watch(rig, SPECS(spec), INTERRUPTS, before);
    return next(rig, INTERRUPTS, after).value;
}

static void test_interrupts(void)
{
    static const char x86[] = "CPU0 CPU1\n 9: <1> 0 IO-APIC 9-edge a=b:c, [NMI] 7\n"
                              "NMI: <10> 0 Non-maskable interrupts\nPMI: <10> 0 Performance\n"
                              "CAL: <100> 0 Function call interrupts\nTLB: <90> 0 TLB shootdowns\n"
                              "RTR: <5> 0 APIC ICR\nMCP: <5> 0 Machine check polls\nERR: <5>\n";
    static const char s390[] = "CPU0\nEXT: <1>\nI/O: <10>\nAIO: <100>\n 3: <100> PCI-MSI mlx5\n"
                               "CLK: <1> [EXT] Clock\nDAS: <10> [I/O] DASD\nMSI: <100> [AIO] MSI\n"
                               "NMI: <1000> [NMI] Machine Check\nRST: <10000> [CPU] CPU Restart\n";
    static const char power[] = "CPU0 CPU1\nLOC: <1> 0 Local timer\nLOC: <10> 0 Local timer\n"
                                "PMI: <100> 0 Performance\nNMI: <1000> 0 System Reset\nBAD: <5>\n";
    g_autoptr(Rig) rig = rig_new("vm", FAKE_CLOCK_MANUAL);
    g_assert_cmpfloat(interrupts_in(rig, "interrupts", x86), ==, 111);
    g_assert_cmpfloat(interrupts_in(rig, "os.cpu.interrupts@tlb", x86), ==, 90);
    g_assert_cmpfloat(interrupts_in(rig, "interrupts", s390), ==, 11111);
    g_assert_cmpfloat(interrupts_in(rig, "os.cpu.interrupts@I/O", s390), ==, 10);
    g_assert_cmpfloat(interrupts_in(rig, "interrupts", power), ==, 1111);
    g_assert_cmpfloat(interrupts_in(rig, "os.cpu.interrupts@LOC", power), ==, 11);

    /* A count wraps; a driver frees its line, and takes it again. */
    watch(rig, SPECS("interrupts", "os.cpu.interrupts@9"), INTERRUPTS,
          "CPU0\n9: 700 a\nLOC: 4294967290 b\n");
    g_assert_cmpfloat(next(rig, INTERRUPTS, "CPU0\n9: 700 a\nLOC: 4 b\n").value, ==, 10);
    g_assert_cmpfloat(next(rig, INTERRUPTS, "CPU0\nLOC: 14 b\n").value, ==, 10);
    assert_says(rig_last(rig, 0, 1).verdict, "offline", "no device 9");
    g_assert_cmpfloat(next(rig, INTERRUPTS, "CPU0\n9: 700 a\nLOC: 24 b\n").value, ==, 10);
    next(rig, INTERRUPTS, "CPU1\n9: 0 a\nLOC: 0 b\n");
    assert_says(rig_last(rig, 0, 1).verdict, "offline", "CPU 0 is offline");
}

static void test_namesake_does_not_stand_in(void)
{
    g_autoptr(Rig) rig = rig_with("sys/class/net", "wan/device");
    watch(rig, SPECS(RX "@wan", RX "@WAN", RX "@Wan"), NET, LINK("WAN", 0) LINK("wan", 0));
    g_assert_cmpfloat(next(rig, NET, LINK("WAN", 100) LINK("wan", 1)).value, ==, 1);
    g_assert_cmpfloat(rig_last(rig, 0, 1).value, ==, 100);
    assert_says(rig_last(rig, 0, 2).verdict, "offline", "no device Wan");
    assert_says(next(rig, NET, LINK("WAN", 200)).verdict, "offline", "no device wan");
}

static void test_iowait_changes_sides(void)
{
    g_autoptr(Rig) rig = rig_new("vm", FAKE_CLOCK_MANUAL);
    watch(rig, SPECS("cpu-iowait", "cpu-busy"), "proc/stat", "cpu0 0 0 0 500 500 0 0 0");
    assert_says(next(rig, "proc/stat", "cpu0 10 0 0 790 300 0 0 0").verdict, "ok", "earlier time");
    assert_near(rig_last(rig, 0, 1).value, 10);
    assert_says(next(rig, "proc/stat", "cpu0 10 0 0 590 600 0 0 0").verdict, "ok", "earlier time");
    assert_near(next(rig, "proc/stat", "cpu0 10 0 0 660 630 0 0 0").value, 30);
}

static void test_cpus_under_lxcfs(void)
{
    static const char idle[] = "cpu 0\ncpu0 0 0 0 0 0 0 0 0\ncpu1 0 0 0 0 0 0 0 0\n";
    g_autoptr(Rig) rig = rig_new("skylake", FAKE_CLOCK_MANUAL);
    PmonRequest request = {SPECS("cpu-busy"), .split = PMON_SPLIT_PER_CPU, .interval_ms = 1000};
    rig_write(rig, "proc/stat", idle);
    rig_write(rig, "sys/devices/system/cpu/online", "1,5");
    rig_watch(rig, "1,5", request);
    assert_near(next(rig, "proc/stat", "cpu0 10 0 0 90 0 0 0 0\ncpu1 70 0 0 30 0 0 0 0").value, 10);
    assert_near(rig_last(rig, 1, 0).value, 70);
    /* The container loses a CPU, and it could be either. */
    assert_says(next(rig, "proc/stat", "cpu0 90 0 0 110 0 0 0 0").verdict, "offline", "lxcfs");

    /* A quota shows fewer CPUs than the container may use. */
    rig_write(rig, "proc/stat", idle);
    rig_write(rig, "sys/devices/system/cpu/online", "1,5-7");
    rig_watch(rig, "1", request);
    assert_says(next(rig, "proc/stat", idle).verdict, "offline", "lxcfs");
    rig_write(rig, "sys/devices/system/cpu/online", "0-7");
    rig_watch(rig, "5", request);
    assert_says(next(rig, "proc/stat", idle).verdict, "offline", "lxcfs");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/once/interfaces", test_interfaces);
    g_test_add_func("/once/disks", test_disks);
    g_test_add_func("/once/interrupts", test_interrupts);
    g_test_add_func("/change/devices", test_devices_change);
    g_test_add_func("/change/described-late", test_device_is_described_late);
    g_test_add_func("/change/long-period", test_long_period_leaves_no_device_out);
    g_test_add_func("/change/namesake", test_namesake_does_not_stand_in);
    g_test_add_func("/cpu/iowait", test_iowait_changes_sides);
    g_test_add_func("/cpu/lxcfs", test_cpus_under_lxcfs);
    return g_test_run();
}
