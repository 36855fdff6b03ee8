"""OS counters, from a /proc that the test writes."""
import json
import re
import shutil
import subprocess

import pytest

from cli.driving import command, events, need_tool, pmon, running
from support.paths import MACHINES
from support.rows import Rows, totals

# Each <N> becomes 1000 at first and 1000 + N later, so a count gives N and a level 1000 + N.
FILES = {
    "proc/stat": """\
        cpu  <0> <0> <0> <0> <0> <0> <0> <0> 0 0
        cpu0 <1> <2> <4> <8> <16> <32> <64> <128> <256> <512>
        cpu1 <100> <0> <0> <0> <0> <0> <0> <0> 0 0
        intr <5> 0
        ctxt <11>
        processes <12>
        procs_running <13>
        procs_blocked <14>""",
    "proc/interrupts": """\
                   CPU0       CPU1
          0:       <1>        <2>   IO-APIC   2-edge      timer
        LOC:       <4>        <8>   Local timer interrupts
        ERR:       <16>
        MIS:       <32>""",
    "proc/softirqs": "CPU0 CPU1\nHI: <1> <2>\nTIMER: <10> <20>",
    "sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq": "<100>",
    "sys/devices/system/cpu/cpu1/cpufreq/scaling_cur_freq": "<300>",
    **{f"proc/pressure/{name}": f"some avg10=1.00 avg60=2.00 avg300=3.00 total=<{total}>\n"
                                "full avg10=1.00 avg60=2.00 avg300=3.00 total=<7>"
       for name, total in (("cpu", 100), ("memory", 200), ("io", 300))},
    "proc/meminfo": "\n".join(f"{name}: <{i}> kB" for i, name in enumerate(
        "MemTotal MemFree MemAvailable Cached SwapCached SwapTotal SwapFree Dirty AnonPages Slab "
        "Committed_AS".split())),
    "proc/vmstat": "pgpgin <1>\npgpgout <2>\npswpin <3>\npswpout <4>\npgfault <5>\npgmajfault <6>",
    "proc/diskstats": """\
          7 0 loop0 <9> <9> <9> <9> <9> <9> <9> <9> <9> <9> <9>
          8 0 sda <1> <2> <3> <4> <5> <6> <7> <8> <9> <10> <11>
          8 1 sda1 <1> <2> <3> <4> <5> <6> <7> <8> <9> <10> <11>
        259 0 nvme0n1 <100> <200> <300> <400> <500> <600> <700> <800> <900> <0> <0>
        259 1 nvme0n1p1 <9> <9> <9> <9> <9> <9> <9> <9> <9> <9> <9>
        253 0 dm-0 <9> <9> <9> <9> <9> <9> <9> <9> <9> <9> <9>""",
    "proc/net/dev": """\
        Inter-|   Receive                    |  Transmit
         face |bytes packets errs drop fifo frame compressed multicast|bytes packets errs drop
            lo: <1> <2> <3> <4> 0 0 0 0 <5> <6> <7> <8> 0 0 0 0
          eth0:<10> <20> <30> <40> 0 0 0 0 <50> <60> <70> <80> 0 0 0 0""",
    "proc/net/snmp": """\
        Ip: Forwarding InReceives OutRequests
        Ip: 1 <1> <2>
        Tcp: MaxConn ActiveOpens PassiveOpens CurrEstab InSegs OutSegs RetransSegs OutRsts
        Tcp: -1 <3> <4> <5> <6> <7> <8> <9>
        Udp: InDatagrams NoPorts InErrors OutDatagrams
        Udp: <10> <11> <12> <13>
        UdpLite: InDatagrams NoPorts InErrors OutDatagrams
        UdpLite: <99> <99> <99> <99>""",
    "proc/sysvipc/sem": "key semid perms nsems uid\n-5 0 600 <1> 0\n7 1 600 <2> 0",
    "proc/sysvipc/msg": "key msqid perms cbytes qnum lspid\n-5 0 600 <9> <4> 0",
    "proc/sysvipc/shm": "key shmid perms size cpid\n-5 0 600 <5> 9",
    "proc/locks": """\
        1: POSIX  ADVISORY  WRITE 10 08:01:7 0 EOF
        1: -> POSIX  ADVISORY  WRITE 11 08:01:7 0 EOF
        2: FLOCK  ADVISORY  READ 12 08:01:8 0 EOF""",
}
EXPECTED = {
    "cpu": {"busy-time": 2.03, "user-time": 1.03, "system-time": 1, "iowait-time": 0.16,
            "steal-time": 1.28, "total-time": 3.55, "interrupts": 15, "softirqs": 33,
            "interrupts@LOC": 12, "softirqs@TIMER": 30,
            "frequency": 1_200_000},
    "sched": {"context-switches": 11, "forks": 12, "run-queue": 1013, "blocked": 1014,
              "cpu-pressure": 0.01, "memory-pressure": 0.02, "io-pressure": 0.03},
    "memory": {name: 1024 * (1000 + line) for name, line in {
        "total": 0, "free": 1, "available": 2, "cached": 3, "dirty": 7, "anonymous": 8, "slab": 9,
        "committed": 10}.items()},
    "swap": {"total": 1024 * 1005, "free": 1024 * 1006, "in-pages": 3, "out-pages": 4},
    "paging": {"in-bytes": 1024, "out-bytes": 2048, "faults": 5, "major-faults": 6},
    "disk": {"reads": 101, "read-bytes": 512 * 303, "writes": 505, "write-bytes": 512 * 707,
             "in-flight": 2909, "reads@sda1": 1},
    "net": {"rx-bytes": 10, "rx-packets": 20, "rx-errors": 30, "rx-drops": 40, "tx-bytes": 50,
            "tx-packets": 60, "tx-errors": 70, "tx-drops": 80, "rx-bytes@lo": 1},
    "ip": {"in-packets": 1, "out-packets": 2},
    "tcp": {"connects": 3, "accepts": 4, "established": 1005, "in-segments": 6, "out-segments": 7,
            "retransmits": 8, "resets": 9},
    "udp": {"in-datagrams": 10, "errors": 12, "out-datagrams": 13},
    "ipc": {"semaphores": 2003, "messages": 1004, "shared-memory": 1005, "file-locks": 2,
            "file-lock-waiters": 1},
}


def write_files(root, progress, files=FILES):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(
            re.sub(r"<(\d+)>", lambda found: str(1000 + progress * int(found[1])), text) + "\n")


@pytest.fixture
def root(tmp_path):
    root = shutil.copytree(MACHINES / "vm", tmp_path / "root")
    write_files(root, 0)
    return root


def measure(root, later, specs, *target):
    """The totals while the files of LATER replace those of ROOT."""
    done = pmon("stat", "--sysroot", root, "--json", *target, *events(*specs), "--",
                "sh", "-c", 'cp -rT "$0" "$1"; sleep 0.05', later, root)
    seconds = json.loads(done.stdout)["elapsed_s"]
    return {spec: event["value"] * (seconds if "pressure" in spec else 1)
            for spec, event in totals(done.stdout).items()}


def test_every_counter_in_the_table(root, tmp_path):
    expected = {f"os.{family}.{name}": value
                for family, values in EXPECTED.items() for name, value in values.items()}
    listed = re.findall(r'"(os\.[\w.-]+)"', pmon("list", "os.", "--json").stdout)
    assert ({spec for spec in listed if not spec.startswith(("os.cgroup.", "os.process."))}
            == {spec for spec in expected if "@" not in spec})
    write_files(tmp_path / "later", 1)
    assert measure(root, tmp_path / "later", expected) == pytest.approx(expected)


def test_reset_step_back_and_vanishing_device_are_gaps(root):
    def show(**received):
        (root / "new").write_text("heading\nheading\n" + "".join(
            f"{name}: {count}{' 0' * 15}\n" for name, count in received.items()))
        (root / "new").replace(root / "proc/net/dev")

    def until(is_quiet):
        lines.append(process.stdout.readline())
        while (json.loads(lines[-1])["values"][1] == 0) != is_quiet:
            lines.append(process.stdout.readline())

    def change(**received):
        until(is_quiet=True)
        show(**received)
        until(is_quiet=False)

    one, all_devices = "os.net.rx-bytes@eth0", "os.net.rx-bytes"
    show(lo=0, eth0=4_000_000_000)
    with running(command("record", "--sysroot", root, "-I", 20, "-n", 3000, "--format", "jsonl",
                         *events(one, all_devices)), stdout=subprocess.PIPE) as process:
        lines = [process.stdout.readline()]
        change(lo=100, eth0=4_000_001_000)
        change(lo=100, eth0=50)
        change(lo=100, eth0=49)
        change(lo=9000, eth0=0)
        change(lo=9000)
        change(lo=9000, eth0=3_000_000_000)
        change(lo=9000, eth0=3_000_002_000)
    rows = Rows("".join(lines))
    assert rows.phases(one) == ["ok", "offline", "ok"]
    assert min(rows.present(one) + rows.present(all_devices)) == 0
    assert rows.column(all_devices).count(None) == 5
    assert rows.column(all_devices, key="statuses").count("gap") == 5
    assert rows.total(one) == pytest.approx(3000, rel=0.01)
    assert rows.total(all_devices) == pytest.approx(3000, rel=0.01)


def test_missing_file_is_unsupported(root):
    (root / "proc/vmstat").unlink()
    done = pmon("record", "--sysroot", root, "-e", "os.paging.faults", status=1)
    assert "unsupported" in done.stderr and "proc/vmstat" in done.stderr


@pytest.mark.parametrize("interval, rows", [(1, 300), (20, 15)])
def test_file_is_read_once_for_each_tick(interval, rows, tmp_path):
    need_tool("strace")
    root = MACHINES / "cpus32"
    done = pmon("record", "--sysroot", root, "-a", "--per-cpu", "-I", interval, "-n", rows,
                *events("cpu-busy", "cpu-user", "os.sched.forks"),
                env={"ASAN_OPTIONS": "detect_leaks=0"},
                wrap=["strace", "-f", "-ttt", "-e", "trace=openat", "-P", root / "proc/stat",
                      "-o", tmp_path / "calls"])
    assert len(Rows(done.stdout)) == 32 * rows
    times = [float(line.split()[1]) for line in (tmp_path / "calls").read_text().splitlines()
             if "openat(" in line]
    span_ms = (times[-1] - times[0]) * 1000
    # CPU time is read apart, in blocks. Opening, the first readings and the last come on top.
    assert 3 < len(times) <= span_ms / max(interval, 10) + span_ms / 100 + 8


def test_every_counter_of_a_cgroup(root, tmp_path):
    pressure = "some avg10=0.00 avg60=0.00 avg300=0.00 total=<%d>\nfull avg10=0.00 total=<1>"
    files = {
        "cpu.stat": "usage_usec <3000>\nuser_usec <2000>\nsystem_usec <1000>\nnr_periods <4>\n"
                    "nr_throttled <5>\nthrottled_usec <6000>",
        "cpu.pressure": pressure % 7000, "memory.pressure": pressure % 8000,
        "io.pressure": pressure % 9000, "memory.current": "10", "memory.swap.current": "11",
        "memory.stat": "anon 12\nfile 13\nfile_mapped 1\nanon_thp 1", "pids.current": "14",
        "cpu.max": "75000 50000",
        "memory.events": "low <1>\nhigh <15>\nmax <16>\noom <1>\noom_kill <17>"}
    expected = {f"os.cgroup.{name}": value for name, value in {
        "cpu-time": 3e-3, "user-time": 2e-3, "system-time": 1e-3, "periods": 4,
        "throttled-periods": 5, "throttled-time": 6e-3, "cpu-pressure": 0.7, "memory-pressure": 0.8,
        "io-pressure": 0.9, "memory": 10, "swap": 11, "anonymous": 12, "cached": 13, "tasks": 14,
        "memory-high": 15, "memory-max": 16, "oom-kills": 17, "cpu-limit": 1.5}.items()}
    assert set(re.findall(r'"(os\.[\w.-]+)"', pmon("list", "os.cgroup.", "--json").stdout)) == set(
        expected)
    for progress, tree in enumerate([root, tmp_path / "later"]):
        write_files(tree, progress, {"proc/self/mounts": "none /sys/fs/cgroup cgroup2 rw 0 0", **{
            f"sys/fs/cgroup/web.service/{name}": text for name, text in files.items()}})
    assert measure(root, tmp_path / "later", expected, "-G", "web") == pytest.approx(expected)
    assert "-G" in pmon("stat", "-e", "os.cgroup.memory", "--", "true", status=None).stderr
