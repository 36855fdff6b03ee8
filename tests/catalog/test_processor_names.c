/* Processors' names, from /proc/cpuinfo as each architecture writes it. */
#include "bench.h"

#define ARM(maker, part)                                                                           \
    "CPU implementer\t: " maker "\nCPU variant\t: 0x1\nCPU part\t: " part "\n\n"

typedef struct {
    const char *label, *cpuinfo, *name;
} Example;

static const Example examples[] = {
    {"x86", "vendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel name\t: AMD EPYC\n", "AMD EPYC"},
    {"x86-unnamed", "vendor_id\t: GenuineIntel\ncpu family\t: 6\n", "GenuineIntel-6-0-0"},
    {"neoverse", ARM("0x41", "0xd0c") ARM("0x41", "0xd0c"), "ARM Neoverse-N1"},
    {"big-little", ARM("0x41", "0xd05") ARM("0x41", "0xd0b") ARM("0x41", "0xd05"),
     "ARM Cortex-A55 + Cortex-A76"},
    {"apple", ARM("0x61", "0x022") ARM("0x61", "0x023"), "Apple Icestorm-M1 + Firestorm-M1"},
    {"two-makers", ARM("0x41", "0xd07") ARM("0x4e", "0x003") ARM("0x41", "0xd07"),
     "ARM Cortex-A57 + NVIDIA Denver-2"},
    {"part-zero", ARM("0x50", "0x000"), "APM X-Gene"},
    {"unknown-part", ARM("0xc0", "0xfff"), "Ampere 0xfff"},
    {"unknown-maker", ARM("0x99", "0xd0c"), "0x99 0xd0c"},
    {"arm32", "model name\t: ARMv7 Processor rev 4 (v7l)\n" ARM("0x41", "0xd03"), "ARM Cortex-A53"},
    {"power", "cpu\t\t: POWER9, altivec supported\nclock\t\t: 2300MHz\nmodel\t\t: 8335-GTH\n",
     "POWER9, altivec supported"},
    {"s390",
     "vendor_id       : IBM/S390\nprocessor 0: version = FF,  identification = 0133E8,  "
     "machine = 8561\n\ncpu number      : 0\n",
     "IBM/S390 8561"},
    {"risc-v", "hart\t\t: 1\nisa\t\t: rv64imafdc\nuarch\t\t: sifive,u74-mc\n", "sifive,u74-mc"},
    {"risc-v-unnamed", "isa\t\t: rv64imafdc\nuarch\t\t:\n", "rv64imafdc"},
    {"mips", "cpu model\t\t: MIPS 24Kc V7.4\nisa\t\t\t: mips1 mips2\n", "MIPS 24Kc V7.4"},
    {"loongarch", "CPU Family\t\t: Loongson-64bit\nModel Name\t\t: Loongson-3A5000\n",
     "Loongson-3A5000"},
    {"nothing", "CPU part\t: 0xd0c\ncpu", "unknown"},
};

static void test_name(gconstpointer data)
{
    const Example *example = data;
    g_autofree char *cpuinfo = g_strconcat("processor\t: 0\n", example->cpuinfo, NULL);
    write_config("../root/sys/devices/system/cpu/online", "0");
    g_autofree char *proc = g_path_get_dirname(write_config("../root/proc/cpuinfo", cpuinfo));
    g_autofree char *root = g_path_get_dirname(proc);
    g_autoptr(PmonHost) host = pmon_host_new(root, NULL);
    g_autoptr(PmonMachine) machine = pmon_machine_read(host, NULL);
    g_assert_cmpstr(machine->name, ==, example->name);
}

int main(int argc, char **argv)
{
    bench_init_tests(&argc, &argv);
    for (guint i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *path = g_strconcat("/processor-names/", examples[i].label, NULL);
        g_test_add_data_func(path, &examples[i], test_name);
    }
    return g_test_run();
}
