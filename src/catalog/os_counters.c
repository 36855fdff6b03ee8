#include "catalog/os_counters.h"

#include <glib/gi18n-lib.h>

#include "host/device_names.h"
#include "host/process_counts.h"
#include "model/text.h"

#define F(field) (1U << (field))
#define LEVEL PMON_OS_LEVEL
#define MENU PMON_OS_FEATURED

#define TICKS(flags, fields)                                                                       \
    "s/s", 0.01, PMON_OS_COARSE | flags, "/proc/stat", PMON_OS_CPU_LINES, fields
#define CPU_TIME(fields) TICKS(0, fields)
#define STAT(unit, flags, key) unit, 1, flags, "/proc/stat", PMON_OS_KEYED, F(1), key
/* Microseconds of waiting in each second. Every read weighs the CPUs by their whole scheduler ticks
 * of work since the last one, and drops the waiting of those that have none. */
#define PRESSURE(file, key)                                                                        \
    "%", 1e-4, PMON_OS_COARSE, "/proc/pressure/" file, PMON_OS_KEYED, F(8), key
#define MEMORY(flags, key) "B", 1024, LEVEL | flags, "/proc/meminfo", PMON_OS_KEYED, F(1), key
#define VM(flags, key) "1/s", 1, flags, "/proc/vmstat", PMON_OS_KEYED, F(1), key
#define VM_KIB(key) "B/s", 1024, 0, "/proc/vmstat", PMON_OS_KEYED, F(1), key
#define DISK(unit, scale, flags, field)                                                            \
    unit, scale, flags, "/proc/diskstats", PMON_OS_DISKS, F(field)
#define NET(unit, flags, field) unit, 1, flags, "/proc/net/dev", PMON_OS_INTERFACES, F(field)
#define SNMP(unit, flags, key, heading)                                                            \
    unit, 1, flags, "/proc/net/snmp", PMON_OS_HEADED, 0, key, heading
#define IPC(unit, flags, file, field)                                                              \
    unit, 1, LEVEL | flags, "/proc/sysvipc/" file, PMON_OS_TABLE_SUM, F(field)
#define LOCKS(flags, key) "", 1, LEVEL | flags, "/proc/locks", PMON_OS_LINE_COUNT, 0, key
#define CGROUP(unit, scale, flags, file, key)                                                      \
    unit, scale, PMON_OS_OF_CGROUP | flags, file, PMON_OS_KEYED, F(1), key
#define CGROUP_TIME(flags, key) CGROUP("s/s", 1e-6, PMON_OS_COARSE | flags, "cpu.stat", key)
#define CGROUP_PRESSURE(file)                                                                      \
    "%", 1e-4, PMON_OS_OF_CGROUP | PMON_OS_COARSE | MENU, file ".pressure", PMON_OS_KEYED, F(8),   \
        "some"
#define CGROUP_LEVEL(unit, file)                                                                   \
    unit, 1, PMON_OS_OF_CGROUP | LEVEL | MENU, file, PMON_OS_NUMBER, F(0)
#define PROCESS(unit, scale, flags, file, key)                                                     \
    unit, scale, PMON_OS_OF_PROCESS | flags, file, PMON_OS_KEYED, F(1), key
#define PROCESS_MEMORY(flags, key) PROCESS("B", 1024, LEVEL | flags, "status", key)
#define PROCESS_IO(unit, flags, key) PROCESS(unit, 1, flags, "io", key)

/* clang-format off */
const PmonOsCounter pmon_os_counters[] = {
    {"os.cpu.busy-time", N_("Busy time"), CPU_TIME(PMON_CPU_BUSY)},
    {"os.cpu.user-time", N_("Time in programs"), CPU_TIME(PMON_CPU_IN_PROGRAMS)},
    {"os.cpu.system-time", N_("Time in the kernel"), CPU_TIME(PMON_CPU_IN_KERNEL)},
    {"os.cpu.iowait-time", N_("Idle time with I/O pending"),
     TICKS(PMON_OS_IOWAIT, F(PMON_CPU_IOWAIT))},
    {"os.cpu.steal-time", N_("Time taken by the hypervisor"), CPU_TIME(F(PMON_CPU_STEAL))},
    {"os.cpu.total-time", N_("Accounted time"), CPU_TIME(PMON_CPU_ALL)},
    {"os.cpu.interrupts", N_("Interrupts"), "1/s", 1, 0, "/proc/interrupts", PMON_OS_CPU_COLUMNS},
    {"os.cpu.softirqs", N_("Soft interrupts"), "1/s", 1, 0, "/proc/softirqs", PMON_OS_CPU_COLUMNS},
    {"os.cpu.frequency", N_("Frequency"), "Hz", 1000, LEVEL,
     "/sys/devices/system/cpu/cpu*/cpufreq/scaling_cur_freq", PMON_OS_CPU_FILE, F(0)},

    {"os.sched.run-queue", N_("Runnable tasks"), STAT("", LEVEL | MENU, "procs_running")},
    {"os.sched.blocked", N_("Tasks waiting for I/O"), STAT("", LEVEL, "procs_blocked")},
    {"os.sched.forks", N_("New processes and threads"), STAT("1/s", MENU, "processes")},
    {"os.sched.context-switches", N_("Context switches"), STAT("1/s", MENU, "ctxt")},
    {"os.sched.cpu-pressure", N_("CPU pressure"), PRESSURE("cpu", "some")},
    {"os.sched.memory-pressure", N_("Memory pressure"), PRESSURE("memory", "some")},
    {"os.sched.io-pressure", N_("I/O pressure"), PRESSURE("io", "some")},

    {"os.memory.available", N_("Available memory"), MEMORY(MENU, "MemAvailable")},
    {"os.memory.total", N_("Total memory"), MEMORY(0, "MemTotal")},
    {"os.memory.free", N_("Unused memory"), MEMORY(0, "MemFree")},
    {"os.memory.cached", N_("Page cache"), MEMORY(MENU, "Cached")},
    {"os.memory.anonymous", N_("Anonymous memory"), MEMORY(0, "AnonPages")},
    {"os.memory.dirty", N_("Memory waiting to be written"), MEMORY(MENU, "Dirty")},
    {"os.memory.slab", N_("Kernel slab memory"), MEMORY(0, "Slab")},
    {"os.memory.committed", N_("Committed memory"), MEMORY(0, "Committed_AS")},

    {"os.paging.faults", N_("Page faults"), VM(MENU, "pgfault")},
    {"os.paging.major-faults", N_("Major page faults"), VM(MENU, "pgmajfault")},
    {"os.paging.in-bytes", N_("Paged in"), VM_KIB("pgpgin")},
    {"os.paging.out-bytes", N_("Paged out"), VM_KIB("pgpgout")},
    {"os.swap.in-pages", N_("Pages swapped in"), VM(MENU, "pswpin")},
    {"os.swap.out-pages", N_("Pages swapped out"), VM(MENU, "pswpout")},
    {"os.swap.free", N_("Free swap"), MEMORY(0, "SwapFree")},
    {"os.swap.total", N_("Total swap"), MEMORY(0, "SwapTotal")},

    {"os.disk.read-bytes", N_("Read from disk"), DISK("B/s", 512, MENU, 5)},
    {"os.disk.write-bytes", N_("Written to disk"), DISK("B/s", 512, MENU, 9)},
    {"os.disk.reads", N_("Disk reads"), DISK("1/s", 1, 0, 3)},
    {"os.disk.writes", N_("Disk writes"), DISK("1/s", 1, 0, 7)},
    {"os.disk.in-flight", N_("Disk requests in progress"), DISK("", 1, LEVEL | MENU, 11)},

    {"os.net.rx-bytes", N_("Received from the network"), NET("B/s", MENU, 1)},
    {"os.net.tx-bytes", N_("Sent to the network"), NET("B/s", MENU, 9)},
    {"os.net.rx-packets", N_("Packets received"), NET("1/s", 0, 2)},
    {"os.net.tx-packets", N_("Packets sent"), NET("1/s", 0, 10)},
    {"os.net.rx-errors", N_("Receive errors"), NET("1/s", 0, 3)},
    {"os.net.tx-errors", N_("Send errors"), NET("1/s", 0, 11)},
    {"os.net.rx-drops", N_("Received packets dropped"), NET("1/s", 0, 4)},
    {"os.net.tx-drops", N_("Outgoing packets dropped"), NET("1/s", 0, 12)},

    {"os.ip.in-packets", N_("IPv4 packets received"), SNMP("1/s", 0, "Ip", "InReceives")},
    {"os.ip.out-packets", N_("IPv4 packets sent"), SNMP("1/s", 0, "Ip", "OutRequests")},
    {"os.tcp.in-segments", N_("TCP segments received"), SNMP("1/s", 0, "Tcp", "InSegs")},
    {"os.tcp.out-segments", N_("TCP segments sent"), SNMP("1/s", 0, "Tcp", "OutSegs")},
    {"os.tcp.retransmits", N_("TCP retransmissions"), SNMP("1/s", MENU, "Tcp", "RetransSegs")},
    {"os.tcp.established", N_("Open TCP connections"), SNMP("", LEVEL | MENU, "Tcp", "CurrEstab")},
    {"os.tcp.connects", N_("TCP connections started"), SNMP("1/s", 0, "Tcp", "ActiveOpens")},
    {"os.tcp.accepts", N_("TCP connections accepted"), SNMP("1/s", 0, "Tcp", "PassiveOpens")},
    {"os.tcp.resets", N_("TCP resets sent"), SNMP("1/s", 0, "Tcp", "OutRsts")},
    {"os.udp.in-datagrams", N_("UDP datagrams received"), SNMP("1/s", 0, "Udp", "InDatagrams")},
    {"os.udp.out-datagrams", N_("UDP datagrams sent"), SNMP("1/s", 0, "Udp", "OutDatagrams")},
    {"os.udp.errors", N_("UDP receive errors"), SNMP("1/s", 0, "Udp", "InErrors")},

    {"os.ipc.semaphores", N_("System V semaphores"), IPC("", MENU, "sem", 3)},
    {"os.ipc.messages", N_("Queued System V messages"), IPC("", 0, "msg", 4)},
    {"os.ipc.shared-memory", N_("System V shared memory"), IPC("B", 0, "shm", 3)},
    {"os.ipc.file-locks", N_("File locks held"), LOCKS(MENU, NULL)},
    {"os.ipc.file-lock-waiters", N_("Tasks waiting for a file lock"), LOCKS(0, "->")},

    {"os.cgroup.cpu-time", N_("CPU time of the cgroup"), CGROUP_TIME(MENU, "usage_usec")},
    {"os.cgroup.user-time", N_("The cgroup's time in programs"), CGROUP_TIME(0, "user_usec")},
    {"os.cgroup.system-time", N_("The cgroup's time in the kernel"), CGROUP_TIME(0, "system_usec")},
    {"os.cgroup.cpu-limit", N_("CPU limit of the cgroup, in CPUs"), "", 1e-6,
     PMON_OS_OF_CGROUP | LEVEL | MENU, "cpu.max", PMON_OS_QUOTA},
    {"os.cgroup.periods", N_("Periods under a CPU limit"),
     CGROUP("1/s", 1, 0, "cpu.stat", "nr_periods")},
    {"os.cgroup.throttled-periods", N_("Throttled periods"),
     CGROUP("1/s", 1, MENU, "cpu.stat", "nr_throttled")},
    {"os.cgroup.throttled-time", N_("Throttled time, added over CPUs"),
     CGROUP_TIME(0, "throttled_usec")},
    {"os.cgroup.cpu-pressure", N_("CPU pressure in the cgroup"), CGROUP_PRESSURE("cpu")},
    {"os.cgroup.memory-pressure", N_("Memory pressure in the cgroup"), CGROUP_PRESSURE("memory")},
    {"os.cgroup.io-pressure", N_("I/O pressure in the cgroup"), CGROUP_PRESSURE("io")},
    {"os.cgroup.memory", N_("Memory of the cgroup"), CGROUP_LEVEL("B", "memory.current")},
    {"os.cgroup.anonymous", N_("Anonymous memory of the cgroup"),
     CGROUP("B", 1, LEVEL, "memory.stat", "anon")},
    {"os.cgroup.cached", N_("Page cache of the cgroup"),
     CGROUP("B", 1, LEVEL, "memory.stat", "file")},
    {"os.cgroup.swap", N_("Swap of the cgroup"), CGROUP_LEVEL("B", "memory.swap.current")},
    {"os.cgroup.memory-high", N_("Slowdowns above memory.high"),
     CGROUP("1/s", 1, 0, "memory.events", "high")},
    {"os.cgroup.memory-max", N_("Times that memory.max was reached"),
     CGROUP("1/s", 1, MENU, "memory.events", "max")},
    {"os.cgroup.oom-kills", N_("Processes killed for want of memory"),
     CGROUP("1/s", 1, 0, "memory.events", "oom_kill")},
    {"os.cgroup.tasks", N_("Threads in the cgroup"), CGROUP_LEVEL("", "pids.current")},

    {"os.process.memory", N_("Resident memory of the process"), PROCESS_MEMORY(MENU, "VmRSS")},
    {"os.process.anonymous", N_("Anonymous memory of the process"), PROCESS_MEMORY(0, "RssAnon")},
    {"os.process.swap", N_("Swap of the process"), PROCESS_MEMORY(0, "VmSwap")},
    {"os.process.threads", N_("Threads of the process"),
     PROCESS("", 1, LEVEL | MENU, "status", "Threads")},
    {"os.process.read-bytes", N_("Read by the process"), PROCESS_IO("B/s", MENU, "rchar")},
    {"os.process.write-bytes", N_("Written by the process"), PROCESS_IO("B/s", MENU, "wchar")},
    {"os.process.disk-read-bytes", N_("Read from disk by the process"),
     PROCESS_IO("B/s", MENU, "read_bytes")},
    {"os.process.disk-write-bytes", N_("Written to disk by the process"),
     PROCESS_IO("B/s", MENU, "write_bytes")},
    {"os.process.cpu-wait", N_("The process's wait for a CPU"),
     PROCESS("ns/s", 1, PMON_OS_COARSE | MENU, PMON_PROCESS_WAITS, NULL)},
    {NULL},
};
/* clang-format on */

PmonLineKind pmon_os_counter_line_kind(const PmonOsCounter *counter)
{
    switch (counter->layout) {
    case PMON_OS_INTERFACES:
        return PMON_LINES_OF_INTERFACES;
    case PMON_OS_DISKS:
        return PMON_LINES_OF_DISKS;
    case PMON_OS_CPU_COLUMNS:
        return PMON_LINES_OF_INTERRUPTS;
    default:
        return PMON_LINES_PLAIN;
    }
}

const PmonOsCounter *pmon_os_counter_find(const char *spec)
{
    g_autofree char *name = g_strndup(spec, strcspn(spec, "@"));
    for (const PmonOsCounter *counter = pmon_os_counters; counter->name; counter++) {
        if (pmon_text_equal(counter->name, name))
            return counter;
    }
    return NULL;
}

char *pmon_os_counter_title(const PmonOsCounter *counter, const char *device)
{
    if (!device)
        return g_strdup(_(counter->title));
    g_autofree char *name = pmon_device_name_unescape(device);
    g_autofree char *shown = pmon_device_name_display(name);
    return g_strdup_printf("%s (%s)", _(counter->title), shown);
}

PmonScope pmon_os_counter_scope(const PmonOsCounter *counter)
{
    return pmon_os_counter_is_per_cpu(counter) ||
                   counter->flags & (PMON_OS_OF_CGROUP | PMON_OS_OF_PROCESS)
               ? PMON_SCOPE_THREAD
               : PMON_SCOPE_SYSTEM;
}

char *pmon_os_counter_explanation(const PmonOsCounter *counter)
{
    return g_strdup_printf(counter->flags & PMON_OS_OF_CGROUP
                               ? _("Counted by the kernel in the cgroup's %s.")
                           : counter->flags & PMON_OS_OF_PROCESS
                               ? _("Counted by the kernel in the process's file %s, without its "
                                   "running children.")
                               : _("Counted by the kernel in %s."),
                           counter->file);
}

const char *pmon_os_counter_family(const PmonOsCounter *counter)
{
    static const char *const families[][2] = {
        {"os.cpu.", N_("CPU load")},        {"os.sched.", N_("Scheduler")},
        {"os.memory.", N_("Memory")},       {"os.paging.", N_("Memory")},
        {"os.swap.", N_("Memory")},         {"os.disk.", N_("Disk")},
        {"os.ipc.", N_("Synchronisation")}, {"os.cgroup.", N_("Container or service")},
        {"os.process.", N_("Process")},
    };
    for (guint i = 0; i < G_N_ELEMENTS(families); i++) {
        if (g_str_has_prefix(counter->name, families[i][0]))
            return _(families[i][1]);
    }
    return _("Network");
}
