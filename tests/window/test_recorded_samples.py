"""A recording's samples in the window."""
import shutil
import subprocess

import pytest
from pytest import approx

from cli.driving import command, running, wait_for_lines
from support.desktop import wait_for
from support.paths import SOURCE, WORKLOADS
from window.panel import Panel, share_in
from window.user import events

TWO_CALLERS = WORKLOADS / "two_callers"
PINNED = SOURCE / "tests" / "recording" / "version-1"


def show_all(window):
    window.point_away()
    window.wait_graph(0, description="^min")
    window.press("ctrl+a")
    window.wait_node(r"^The selection\. Ranked by")
    window.press("alt+f")
    return Panel(window)


def test_f5_keeps_what_ran_for_later(user, may_count):
    program = shutil.copy(TWO_CALLERS, user.home / "gone")
    live = user.launch("--profile", *events("page-faults"), "--", "sh", "-c",
                       'read -r go; exec "$0" callers 800', program, stdin=subprocess.PIPE)
    live.wait_live()
    live.press("F5")
    wait_for(lambda: live.title().endswith("Recording"), "the recording")
    with live.process.stdin as gate:
        gate.write(b"\n")
    live.wait_node("saved as")
    live.press("ctrl+q")
    live.process.wait()
    program.unlink()

    [path] = user.records.glob("*.samples")
    window = user.launch(path)
    assert window.title() == f"PerfMonitor – {path.stem}"
    frame = show_all(window).go_to("sorting_caller")
    assert share_in(frame) == approx(25, abs=8) and "two_callers.c:" in frame
    assert not window.find("Sampling was off|unfinished")


def test_a_damaged_samples_file_leaves_the_graphs(user):
    path = shutil.copy(PINNED / "run.txt", user.home / "run.txt")
    (user.home / "run.txt.samples").write_text("something else")
    window = user.launch(path)
    window.wait_node("run.txt.samples is damaged")
    window.wait_graph(0, "Page faults", "max 400")
    window.press("ctrl+r")
    window.wait_node("No samples could be read")


@pytest.mark.full
def test_samples_of_a_recording_that_grows(user, may_count):
    path = user.home / "run.txt"
    with running([TWO_CALLERS, "callers", "600000"]) as program, running(
            command("record", "--profile", "-e", "page-faults", "-o", path, "-p", program.pid)):
        wait_for_lines(path, 3)
        window = user.launch(path)
        window.point_away()
        window.press("ctrl+r")
        panel = Panel(window)
        panel.flame()
        window.keys("alt+f")
        before = panel.go_to("sorting_caller")
        wait_for(lambda: panel.wait_frame("sorting_caller") != before, "new samples")
