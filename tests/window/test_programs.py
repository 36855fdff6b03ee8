"""Following a program, and seeing what ran."""
import re
import subprocess
import time

import pytest

from support.desktop import stop, wait_for
from support.paths import PERFMONITOR, WORKLOADS
from window.panel import Panel, share_in
from window.user import events, machine

pytestmark = pytest.mark.usefixtures("may_count")


@pytest.mark.parametrize("workload, subject", [("-p 1600", "CPU time"),
                                               ("-p -f 800000", "page-faults")])
def test_what_ran_in_each_phase(user, workload, subject):
    window = user.launch(
        "-I", 10, *events("page-faults"), "--", "sh", "-c",
        f'read -r go; exec "$0" {workload}', WORKLOADS / "two_functions",
        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    window.point_away()
    window.press("ctrl+r")
    window.wait_node("Sampling. Drag across")
    if subject != "CPU time":
        window.click_node("CPU time|What ran, by", "combo box")
        window.wait_node("Page faults", "label")
        window.keys("Down", "Return")
        window.wait_gone("^CPU time$", "label")
    with window.process.stdin as gate:
        gate.write(b"\n")
    with window.process.stdout as output:
        start, change, end = (int(output.readline()) / 1e9 for _ in range(3))
    window.wait_graph(0, description="^Ended")

    # The whole history, which ends with the program, is spread across the plot.
    window.press("alt+1")
    window.wait_node("More Events", "menu item")
    window.leave_menu()
    window.press("Home", "ctrl+a", "alt+c")
    panel = Panel(window)
    span = float(window.wait_node("s selected").name.split()[0])
    for name, begin, finish in [("major_work", start, change), ("minor_work", change, end)]:
        margin = (finish - begin) / 10
        window.drag(0, 1 - (end - begin - margin) / span, 1 - (end - finish + margin) / span)
        panel.wait_rows("Functions", lambda rows, name=name: any(
            row[2] == name and share_in(row[1]) > 50 for row in rows))
    window.wait_node(f"Ranked by {subject}")


def test_a_command_ends(user):
    window = user.launch(*events("page-faults"), "--", "sh", "-c", "read -r go; exit 7",
                         stdin=subprocess.PIPE)
    assert re.fullmatch(r"PerfMonitor – sh \(\d+\)", title := window.title())
    window.setting("Interval", "^50 ms")
    window.press("F5")
    window.wait_title(f"{title} – Recording")
    window.process.stdin.close()
    window.wait_title(f"{title} – Ended")
    window.wait_graph(0, "page-faults", "^Ended; min")
    assert user.recordings()[0].name.startswith("pmon_pid")
    assert not user.ini().exists() and not list(user.home.glob("run/perfmonitor/*.lock"))
    assert window.counters() == 0
    assert window.close() == 7

    missing = user.start([PERFMONITOR, "--", user.home / "missing"])
    assert missing.process.wait(30) != 0
    assert "Cannot run missing" in missing.errors()


def test_pid_and_the_chooser(user):
    duration = f"600.{time.monotonic_ns()}"
    with subprocess.Popen(["sleep", duration]) as sleeper:
        try:
            title = f"PerfMonitor – sleep ({sleeper.pid})"
            by_pid = user.launch(*machine("vm"), "-p", sleeper.pid)
            assert by_pid.title() == title
            by_pid.setting("^Core", "^CPU 1")
            by_pid.wait_title("PerfMonitor – CPU 1")
            chosen = user.launch()
            assert chosen.title() == "PerfMonitor – CPU 0"
            chosen.press("F5")
            chosen.setting("Follow a Process")
            chosen.wait_dialog("Follow a Process or Container")
            assert not chosen.wait_node("Follow$", "button").has("SENSITIVE")
            chosen.type(duration)
            wait_for(lambda: chosen.find("Follow$", "button").has("SENSITIVE"), "the button")
            chosen.keys("alt+f")
            follower = chosen.wait_child(title)
            assert chosen.title() == "PerfMonitor – CPU 0 – Recording"
        finally:
            stop(sleeper)
    follower.wait_title(f"{title} – Ended")


def test_the_chooser_puts_the_busy_process_above_a_newer_one(user):
    with subprocess.Popen(["sh", "-c", "while :; do :; done", "spinner"]) as spinner, \
            subprocess.Popen(["sleep", "7654"]) as sleeper:
        try:
            window = user.launch()
            window.setting("Follow a Process")
            window.wait_dialog("Follow a Process or Container")
            window.wait_node(rf"^sh +{spinner.pid} · \S+ · [1-9]\d* % of a CPU")

            def order():
                found = (re.match(r"\S+ +(\d+) · ", node.name) for node in window.nodes())
                pids = [int(row[1]) for row in found if row]
                return [pid for pid in pids if pid in (spinner.pid, sleeper.pid)]
            wait_for(lambda: order()[:1] == [spinner.pid], order)
        finally:
            stop(spinner)
            stop(sleeper)
