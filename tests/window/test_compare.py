"""One run over another, and two periods of one history."""
import re
import subprocess

import pytest

from support.paths import PMON, WORKLOADS
from window.panel import Panel
from window.user import events


def write_recording(path, rates):
    path.write_text("elapsed_s\tfaults [1/s]\n" + "".join(
        f"{row + 1}\t{rate}\n" for row, rate in enumerate(rates)))
    return path


def wait_change(window, *row):
    Panel(window).wait_rows("Changes", lambda rows: list(row) in rows)


def sign_of(row):
    return next(sign[1] for cell in row if (sign := re.match(r"\(?([+-])\d", cell)))


def test_one_run_over_another_with_an_offset(user):
    before = write_recording(user.home / "before.txt", [100] * 5 + [400] * 5 + [100] * 10)
    after = write_recording(user.home / "after.txt", [100] * 10 + [200] * 5 + [100] * 5)
    window = user.launch(before, after)
    window.point_away()
    wait_change(window, "Page faults, total", "3.50 k", "2.50 k", "-28.57%")
    window.drag(0, 0.52, 0.73)
    wait_change(window, "Page faults", "100 /s", "200 /s", "+100.00%")

    left, top, width, _ = window.area(window.wait_node(r"^before\.txt: drag to shift"))
    start = left + width // 3
    user.desktop.xdotool("mousemove", start, top + 9, "mousedown", 1, "mousemove", start + 40,
                         top + 9, "mousemove", start + (width - 58) // 4, top + 9, "mouseup", 1)
    window.wait_node(r"^before\.txt, shifted by \+(4\.9|5\.0)")
    wait_change(window, "Page faults", "400 /s", "200 /s", "-50.00%")
    window.press("alt+f")
    window.wait_node("^The baseline has no samples")
    window.click_node("End the comparison")
    window.wait_gone(r"^before\.txt")


def test_compare_with_from_the_menu_and_perfs_file(user):
    perfs = user.home / "perf.csv"
    perfs.write_text("1.0,300,,faults,9,100.00,,\n1.0,1,,cs,9,100.00,,\n"
                     "2.0,300,,faults,9,100.00,,\n2.0,1,,cs,9,100.00,,\n")
    window = user.launch(perfs)
    window.wait_node("^Context switches")
    window.setting("Find the Cause", "Compare With")
    window.answer_file("Compare With", write_recording(user.home / "ours.txt", [200, 200]))
    wait_change(window, "Page faults", "200 /s", "300 /s", "+50.00%")
    wait_change(window, "Context switches: only after", "–", "1.00 /s", "–")


@pytest.mark.usefixtures("may_count")
def test_the_differential_flame_graph(user):
    for name, ms in ("a.txt", 200), ("b.txt", 600):
        subprocess.run([PMON, "record", "--profile", "-I", "20", "-e", "task-clock", "-o", name,
                        "--", WORKLOADS / "two_functions", str(ms)], cwd=user.home, check=True)
    window = user.launch(user.home / "a.txt", user.home / "b.txt")
    window.point_away()
    window.wait_node("^a.txt")
    window.press("alt+f")
    panel = Panel(window)
    panel.wait_frame(r"\w+, \+\d+ ms, from \d+ ms to \d+ ms$")
    window.keys("alt+c")
    assert sign_of(panel.wait_first("Changed functions", "major_work")) == "+"


@pytest.mark.usefixtures("may_count")
def test_two_periods_of_a_live_history(user):
    window = user.launch("--profile", "-I", 20, *events("task-clock"), "--",
                         WORKLOADS / "two_functions", "-p", 1200, stdout=subprocess.DEVNULL)
    window.point_away()
    window.wait_graph(0, description="^Ended")
    window.press("Home")
    window.drag(0, 0.1, 0.4)
    window.click_node("Baseline$")
    window.wait_node("^Drag across another period")
    window.drag(0, 0.9, 0.99)
    Panel(window).wait_rows("Changes", lambda rows: any(
        row[0] == "CPU time" and "%" in row[3] for row in rows))
    window.press("alt+c")
    rows = Panel(window).wait_rows("Changed functions", lambda rows: len(rows) > 1)
    signs = {row[0]: sign_of(row) for row in rows}
    assert (signs["major_work"], signs["minor_work"]) == ("-", "+")
    window.press("ctrl+shift+m")
    window.wait_node(r"^The selection\. Ranked by CPU time")
