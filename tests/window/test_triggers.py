"""Catch When…, its line and marks, and the keys that go to peaks."""
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from support.desktop import stop, wait_for
from support.paths import WORKLOADS
from window.driver import PLOT_LEFT, PLOT_RIGHT
from window.user import FOUR, events, read_rows

FAULTS = 20000
# But for those in a first or last row that stays under the threshold.
ALL_FAULTS = r"total (19\d|200)\d\d "
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}


@contextmanager
def talking_to(*argv, **options):
    with subprocess.Popen(argv, **PIPES, **options) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            stop(process)


def prompt(process):
    process.stdin.write("\n")
    process.stdin.flush()


def fill_in(window, threshold, after):
    window.wait_dialog("Catch When")
    window.type(threshold)
    window.keys("Tab", "Tab", "Tab")
    window.type(after)
    window.keys("Return")


def threshold_of(window):
    return float(re.search(r"> ([\d.]+)", window.wait_node("cpu-busy > ").name)[1])


def test_a_spike_is_saved_and_announced_while_minimised(user, may_count):
    service = Path(__file__).with_name("notification_service.py")
    with talking_to(WORKLOADS / "spike", str(FAULTS)) as program, \
            talking_to(sys.executable, service, env=user.desktop.env) as notifications:
        window = user.launch("-p", program.pid, *events("page-faults"))
        window.wait_graph(0, "page-faults")
        window.click(0)
        window.choose("Catch When")
        fill_in(window, "5 kHz", "1")
        window.wait_node("is not a value in 1/s")
        window.keys("Escape")
        window.wait_closed("Catch When")
        window.press("ctrl+t")
        fill_in(window, "5k", "1")
        window.wait_node("Waiting to catch page-faults > 5 k/s")

        user.desktop.xdotool("windowminimize", "--sync", window.id)
        prompt(program)
        assert "page-faults reached" in notifications.stdout.readline()
        [path] = user.records.iterdir()
        assert FAULTS - 1 <= read_rows(path).total("page-faults") <= FAULTS + 20
        assert not window.find("selected")
        wait_for(lambda: prompt(notifications) or window.find("s selected"), "the selection")
        window.wait_graph(0, "page-faults", ALL_FAULTS)

        window.press("Escape")
        window.wait_gone("s selected")
        window.press("shift+p")
        window.wait_graph(0, "page-faults", ALL_FAULTS)
        window.graph_event(0, "major-faults")
        window.wait_node("page-faults is no longer counted")
        window.wait_gone("Waiting to catch")


def test_the_threshold_moves_by_pointer_and_keys(user):
    window = user.launch(*events(*FOUR))
    window.wait_live()
    window.press("ctrl+t")
    fill_in(window, "1000%", "600")
    window.wait_node("No value meets cpu-busy > 1000")
    window.keys("Escape")
    window.wait_closed("Catch When")
    window.press("ctrl+t")
    fill_in(window, "0%", "600")
    window.wait_closed("Catch When")
    window.press("alt+Down")
    assert threshold_of(window) == 0

    def drag_along():
        left, top, width, height = window.area(window.wait_graph(0))
        x, y = left + width // 2, top + height - 4
        user.desktop.xdotool("mousemove", x, y, "mousedown", 1, "mousemove", x + 20, y,
                             "mousemove", left + width - 2, y, "mouseup", 1)
        return window.find("s selected")
    wait_for(drag_along, "a selection")
    window.press("Escape")
    window.wait_gone("s selected")

    def drag_up():
        left, top, width, height = window.area(window.wait_graph(0))
        x, y = left + width // 2, top + height - 4
        user.desktop.xdotool("mousemove", x, y, "mousedown", 1, "mousemove", x, y - 20,
                             "mousemove", x, y - 40, "mouseup", 1)
        return threshold_of(window)
    dragged = wait_for(drag_up, "the line to move")
    assert not window.find("selected") and not window.menu_items()
    window.press("alt+Up", "alt+Up")
    wait_for(lambda: threshold_of(window) > dragged, "a higher threshold")
    window.press("ctrl+shift+t")
    window.wait_gone("cpu-busy > ")


def test_peaks_and_the_mark_in_a_file(user):
    values = [900 if row in (20, 21, 22, 80) else 10 + row % 3 for row in range(100)]
    path = user.home / "catch_at_5.000-5.200s.txt"
    path.write_text("elapsed_s\tx [1/s]\n" + "".join(
        f"{(row + 1) / 10:.6f}\t{value:.6f}\n" for row, value in enumerate(values)))
    window = user.launch(path)
    graph = window.wait_graph(0, description="")
    window.wait_node("selected, 2 rows")
    window.press("Escape")
    window.wait_gone("selected")
    for key, rows in ("n", "3 rows"), ("n", "2 rows"), ("n", "1 row"), ("shift+p", "2 rows"), \
            ("p", "3 rows"):
        window.press(key)
        window.wait_node(f"selected, {rows}")
    window.press("Escape")
    window.wait_gone("selected")

    def click_mark():
        left, top, width, height = window.area(graph)
        user.desktop.xdotool("mousemove", left + PLOT_LEFT + (width - PLOT_LEFT - PLOT_RIGHT) * 51
                             // 100, top + height + 4, "click", 1)
        return window.find("selected, 2 rows")
    wait_for(click_mark, "the catch")
