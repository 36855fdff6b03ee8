"""Known work gives known counts."""
import json
import sys
from pathlib import Path

import pytest

from cli.driving import (CPUS, TOUCH_PAGES, events, in_namespace, need_permission, need_tool,
                         perf_stat, pmon, stat, two_cores)
from support.paths import WORKLOADS
from support.rows import Rows

PAGES = 200_000


def faults_of_the_machine():
    lines = Path("/proc/vmstat").read_text().splitlines()
    return int(dict(line.split() for line in lines)["pgfault"])


def test_fresh_pages_show_on_their_core_alone():
    need_permission()
    other, own = two_cores()
    for core, expected in ((own, PAGES), (other, 0)):
        before = faults_of_the_machine()
        done = pmon("record", "--core", core["index"], "-e", "page-faults", "-I", 10, "--",
                    "taskset", "-c", own["cpus"][0], TOUCH_PAGES, PAGES)
        # Whatever else ran meanwhile may have run on this core.
        others = faults_of_the_machine() - before - PAGES
        excess = Rows(done.stdout).total("page-faults") - expected
        assert -PAGES / 100 < excess < max(PAGES / 100, others)


def test_threads_and_children_agree_with_perf():
    need_permission("own_programs")
    program = [TOUCH_PAGES, 10_000, 2, 3]
    ours = stat(["page-faults"], *program)["page-faults"]
    recorded = Rows(pmon("record", "-I", 5, "-e", "page-faults", "--", *program).stdout)
    assert ours == pytest.approx(60_000, rel=0.01)
    assert recorded.total(recorded.names[0]) == pytest.approx(ours, rel=0.01)
    assert ours == pytest.approx(perf_stat("page-faults", *program)[0], rel=0.01)


def test_time_stamp_counter_agrees_with_perf():
    need_permission()
    if not Path("/sys/bus/event_source/devices/msr/events/tsc").exists():
        pytest.skip("this machine has no msr PMU")
    rows = Rows(pmon("record", "-C", CPUS[0], "-e", "msr/tsc/", "-n", 3).stdout)
    count, nanoseconds = perf_stat("msr/tsc/", "-C", CPUS[0], "sleep", 0.3)
    assert rows.total("msr/tsc/") / sum(rows.steps()) == pytest.approx(
        1e9 * count / nanoseconds, rel=0.01)


def test_bytes_over_loopback():
    need_tool("ip")
    send = """if True:
        import socket
        own = socket.socket(type=socket.SOCK_DGRAM)
        own.bind(("127.0.0.1", 0))
        for _ in range(500):
            own.sendto(bytes(1000), own.getsockname())
            own.recv(1000)"""
    got = stat(["os.net.rx-bytes@lo", "os.net.tx-packets@lo", "os.net.tx-packets",
                "os.udp.in-datagrams"],
               sys.executable, "-c", send, wrap=in_namespace("net", "ip link set lo up"))
    # UDP and IP headers take 28 bytes. Some kernels count the Ethernet header too.
    assert got.pop("os.net.rx-bytes@lo") in (500 * 1028, 500 * 1042)
    assert got == {"os.net.tx-packets@lo": 500, "os.net.tx-packets": 0, "os.udp.in-datagrams": 500}


def test_semaphores_and_shared_memory():
    got = stat(["os.ipc.semaphores", "os.ipc.shared-memory"], "sh", "-c",
               "(ipcmk -S 5; ipcmk -S 7; ipcmk -M 8192) >/dev/null", wrap=in_namespace("ipc"))
    assert got == {"os.ipc.semaphores": 12, "os.ipc.shared-memory": 8192}


def test_system_calls_by_tracepoint():
    need_permission()
    wrap = in_namespace("mount", "mount -t tracefs tracefs /sys/kernel/tracing\n"
                                 "ls /sys/kernel/tracing/events/syscalls >/dev/null")
    got = stat(["syscalls:sys_enter_getpgid"], sys.executable, "-c",
               "import os\nfor _ in range(12345): os.getpgid(0)", wrap=wrap)
    assert got == {"syscalls:sys_enter_getpgid": 12345}


@pytest.mark.parametrize("specs, work, event", [
    ([], [600], "cpu-clock"), (["page-faults"], ["-f", 200_000], "page-faults")])
def test_profile_ranks_two_functions(specs, work, event):
    need_permission("own_programs")
    ranking = json.loads(
        pmon("profile", "--json", *events(*specs), "--", WORKLOADS / "two_functions", *work).stdout)
    process = ranking["processes"][0]
    assert (ranking["event"], process["name"]) == (event, "two_functions")
    assert process["share"] > 99 and process["pid"] > 0
    assert {function["name"]: function["share"] for function in ranking["functions"][:2]} == \
        pytest.approx({"major_work": 75, "minor_work": 25}, abs=5)
