"""Recordings that are still being written."""
import os
import subprocess

import pytest

from cli.driving import in_namespace
from support.controls import IN_UNICODE, STEERING, printable, raw
from support.desktop import stop
from support.paths import PERFMONITOR, PMON

HEADER = "time\telapsed_s\tpage-faults [1/s]\n"


def row(second):
    return f"2026-01-02T03:04:{second:02}.000+00:00\t{second}\t{second}\n"


def test_a_growing_file(user):
    path = user.home / "growing.txt"
    path.write_text(HEADER + row(1) + row(2))
    window = user.launch(path)
    window.point_away()
    window.wait_graph(0, "Page faults", r"max 2\.00")
    window.wait_node("every 1 s")
    with open(path, "a", buffering=1) as file:
        file.write(row(3))
        window.wait_graph(0, "Page faults", r"max 3\.00")
        file.write(row(4))
    window.wait_graph(0, "Page faults", r"max 4\.00")
    window.wait_node("^4 rows · 2026-01-0")


@pytest.mark.parametrize("what", ["watches", "instances"])
def test_a_file_is_followed_when_inotify_is_used_up(user, what):
    path = user.home / "growing.txt"
    path.write_text(HEADER + row(1) + row(2))
    os.utime(path, (0, 0))
    # A user namespace has limits of its own.
    wrap = in_namespace("map-root-user", f"echo 0 >/proc/sys/user/max_inotify_{what}")
    window = user.start([*wrap, PERFMONITOR, path]).wait()
    window.point_away()
    window.wait_graph(0, "Page faults", r"max 2\.00")
    with open(path, "a") as file:
        file.write(row(3))
    window.wait_graph(0, "Page faults", r"max 3\.00")


def test_control_characters_reach_no_label_or_terminal(user):
    path = user.home / f"name{STEERING}.txt"
    path.write_bytes(raw(HEADER.replace("page-faults", f"title{IN_UNICODE}") + row(1) + row(2)))
    window = user.launch(path)
    window.wait_graph(0, "title\ufffd", "^min")
    with open(path, "ab") as file:
        file.write(raw(row(3).replace("\t3\n", f"\tcell{STEERING}\n") + row(4)))
    window.wait_node("cell\ufffd")
    assert "name\ufffd" in printable(raw(window.title()))
    printable(raw("".join(node.name for node in window.nodes())))
    assert "cell\ufffd" in printable(window.log.read_bytes())


def test_a_pipe_that_is_silent_at_first(user):
    window = user.start([PERFMONITOR, "-"], stdin=subprocess.PIPE).wait()
    assert window.title() == "PerfMonitor – Standard Input"
    window.wait_node("No rows have come yet")
    window.press("ctrl+s", "ctrl+e", "ctrl+l", "F5", "alt+1", "Menu", "Home")
    window.point_away()
    with window.process.stdin as pipe:
        pipe.write((HEADER + row(1) + row(2)).encode())
    window.wait_graph(0, "Page faults", r"^min 1\.00 .*max 2\.00")


def test_pmon_record_through_a_pipe(user):
    with subprocess.Popen([PMON, "record", "-I", "20", "-e", "os.memory.total", "-e", "interrupts"],
                          stdout=subprocess.PIPE) as recorder:
        try:
            window = user.launch("-", stdin=recorder.stdout)
            window.point_away()
            window.wait_graph(0, "os.memory.total", r"^\d.* now; min")
            window.press("F5")
            window.wait_title("PerfMonitor – Standard Input – Recording")
        finally:
            stop(recorder)
    window.wait_graph(0, "os.memory.total", "^min")
    window.wait_node("saved as .*pmon_copy_")
