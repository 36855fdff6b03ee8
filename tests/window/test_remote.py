"""A window on another machine, through the real ssh and sshd."""
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from remote.server import PASSWORD, Server, script
from support.desktop import stop, wait_for
from support.paths import PERFMONITOR, WORKLOADS
from window.panel import Panel, share_in
from window.user import events, machine, read_rows, wait_rows
from x86 import bed, known

pytestmark = pytest.mark.usefixtures("may_count")
COUNTED = events("context-switches", "page-faults", "cpu-busy", "interrupts")


@pytest.fixture
def far(tmp_path):
    return Server(tmp_path / "far")


def test_graphs_recording_and_a_link_that_comes_back(user, far):
    window = user.launch("--host", "far", *COUNTED, env=far.env)
    assert window.title() == "PerfMonitor – CPU 0 on far"
    window.point_away()
    window.wait_live()
    assert far.agent_counters() and not window.counters()
    window.press("F5")
    window.wait_title("PerfMonitor – CPU 0 on far – Recording")
    [path] = user.recordings()
    assert path.name.startswith("pmon_far_cpu0_")
    wait_rows(path, 2)
    far.cut()
    window.wait_graph(0, description="link")
    far.mend()
    window.wait_live()
    wait_rows(path, path.read_text().count("\n"))
    window.press("F5")
    window.wait_title("PerfMonitor – CPU 0 on far")
    values = read_rows(path).column("context-switches")
    assert None in values and None not in (values[0], values[-1])
    window.press("ctrl+g")
    window.wait_graph(0, "All CPUs", r"\d %")
    assert window.close() == 0
    wait_for(lambda: not far.agent_counters(), "the agent's counters to close")


def test_menus_and_browser_are_of_the_far_machine(user, far):
    window = user.launch("--host", "far", *machine("skylake"), env=far.env)
    window.setting("HT Affinity", "^Unit 1")
    wait_for(lambda: "HTAffinity=1" in "".join(
        path.read_text() for path in user.temp.glob("PerfMon0@far.ini")), "the setting")
    assert not user.ini().exists()
    window.press("ctrl+f")
    window.wait_dialog("Events")
    window.type("mem_load_retired l1_miss")
    wait_for(lambda: "MEM_LOAD_RETIRED" in window.wait_node("^Spec", "text").text().upper(),
             "the event")


def test_connect_asks_for_the_host_key_and_the_password(user, far):
    far.want_password()
    far.known_hosts.write_text("")
    here = user.launch(env=far.env)
    here.setting("^File", "^Connect")
    here.wait_dialog("Connect")
    here.type("far")
    here.keys("Return")
    question = here.wait_child("Log In to far")
    question.wait_node("(?s)authenticity of host.*SHA256:")
    question.click_node("Yes")
    wait_for(far.known_hosts.read_text, "the key to be stored")
    question = question.wait_child("Log In to far")
    question.wait_node("admin@far's password")
    question.focus()
    question.type(PASSWORD)
    question.keys("Return")
    here.wait_child("PerfMonitor – CPU 0 on far").wait_live()


def test_a_host_key_is_not_accepted_by_enter(user, far):
    far.known_hosts.write_text("")
    window = user.start([PERFMONITOR, "--host", "far"], far.env)
    window.wait_child("Log In to far").press("Return")
    wait_for(lambda: "The login to far was cancelled" in window.errors(), window.errors)
    window.wait_dialog("PerfMonitor")
    window.keys("Return")
    assert window.process.wait(30) == 1 and not far.known_hosts.read_text()


def test_the_chooser_and_what_ran(user, far):
    with subprocess.Popen([WORKLOADS / "two_functions", "600001"]) as program:
        try:
            window = user.launch("--host", "far", env=far.env)
            window.setting("Follow a Process")
            window.wait_dialog("Follow a Process or Container")
            window.type("two_functions 600001")
            window.keys("Return")
            follower = window.wait_child(f"PerfMonitor – two_functions ({program.pid}) on far")
            follower.press("ctrl+r", "alt+c")
            Panel(follower).wait_rows("Functions", lambda rows: any(
                row[2] == "major_work" and share_in(row[1]) > 50 for row in rows))
        finally:
            stop(program)


@pytest.mark.full
def test_live_ipc_from_the_agent_of_an_x86_guest(user, far):
    bed.require()
    wire = far.folder / "wire"
    for end in "in", "out":
        os.mkfifo(f"{wire}.{end}")
    (far.bin / "pmon").unlink()
    script(far.bin / "pmon", f"cat {wire}.out & cat >{wire}.in; kill $!")
    with ThreadPoolExecutor() as pool, open(f"{wire}.in", "r+b", buffering=0) as to_guest:
        guest = pool.submit(bed.run, """
            exec 3<>/dev/ttyS1; stty raw -echo <&3
            mkfifo input; dd bs=4096 <&3 >input &
            pmon agent <input | dd bs=4096 >&3
        """, "zen4", wire=wire, timeout=150)
        try:
            window = user.start([PERFMONITOR, "--record-dir", user.records, "--host", "far"],
                                far.env)
            window.id = wait_for(lambda: window.dialog("PerfMonitor – CPU 0 on far"),
                                 window.errors, 150)
            window.point_away()
            window.wait_graph(0, "Instructions per cycle")
            window.press("F5")
            [path] = wait_for(user.recordings, "the recording")
            wait_rows(path, 5)
            window.close()
        finally:
            # A serial line has no end, so the agent is given something that it will not take.
            to_guest.write(b"\xff" * 16)
        assert guest.result().returncode == 0
    ipc = read_rows(path).present("ipc")
    assert len(ipc) >= 5
    assert sorted(ipc)[len(ipc) // 2] == pytest.approx(known.values("zen4")["ipc"], rel=0.01)
