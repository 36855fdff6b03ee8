"""Looking back: zoom, selections, saving, pictures and recordings that are opened again."""
import re
import time
from datetime import datetime, timedelta, timezone
from xml.etree import ElementTree

import pytest

from support.desktop import wait_for
from support.paths import BUILD, PERFMONITOR
from support.rows import Rows
from window.user import FOUR, events, read_rows, wait_rows

TITLE = "PerfMonitor – known.txt"


@pytest.fixture
def known(user):
    """100 s of six columns. The first is 10 a second, but for 900 in the 30th second."""
    start = datetime(2026, 1, 2, tzinfo=timezone.utc)
    lines = ["time\telapsed_s\tpage-faults [1/s]\tramp\tempty\tfour\tfive\tsix_th"] + [
        f"{(start + timedelta(seconds=second)).isoformat(timespec='milliseconds')}\t{second}\t"
        f"{900 if second == 30 else 10}\t{second}\t\t4\t5\t6" for second in range(1, 101)]
    path = user.home / "known.txt"
    path.write_text("\n".join(lines) + "\n")
    return path


def ramp_on_show(window):
    """The first and last second on show or selected, as the second graph tells them."""
    graph = window.wait_graph(1, "ramp", "min")
    found = re.search(r"min ([\d.]+).*max ([\d.]+)", graph.description)
    return float(found[1]), float(found[2])


def wait_ramp(window, condition):
    wait_for(lambda: condition(*ramp_on_show(window)), lambda: f"more than {ramp_on_show(window)}")
    return ramp_on_show(window)


def test_an_opened_recording(user, known):
    window = user.launch(known)
    assert window.title() == TITLE
    assert not list(user.home.glob("run/perfmonitor/*.lock"))
    window.wait_graph(0, "page-faults", "max 900")
    window.wait_graph(2, "empty", "no values")
    assert ramp_on_show(window) == (1, 100)
    assert [graph.name for graph in window.graphs()][3:] == ["four", "five", "six_th"]
    window.click(3)
    window.click_item("six_th")
    window.wait_graph(3, "six_th", "mean of rows 6")
    window.wait_graph(5, "four", "mean of rows 4")

    window.point_at(0, 0.295)
    window.wait_graph(0, description="^900")
    user.desktop.xdotool("click", "--repeat", 4, "--delay", 1, 4)
    first, last = wait_ramp(window, lambda first, last: last - first < 45)
    assert first < 30 < last
    window.wait_graph(0, description="^900")
    window.keys("Right")
    wait_ramp(window, lambda now, _: now > first)
    window.keys("Home")
    wait_ramp(window, lambda *ends: ends == (1, 100))
    window.keys("plus")
    wait_ramp(window, lambda first, last: 20 < first < last < 80)
    window.keys("End", "ctrl+a")
    window.wait_graph(0, description="total 1890")
    window.keys("Escape")
    window.wait_gone("selected")

    window.drag(1, 0.205, 0.405)
    window.wait_node(r"^21\.00 s selected, 21 rows")
    assert not window.menu_items()
    window.click_node("Save…")
    window.answer_file("Save Selection", user.home / "part.txt")
    window.wait_node("saved as .*part.txt")
    assert read_rows(user.home / "part.txt").present("ramp") == list(range(21, 42))

    for name in ("view.png", "view.svg"):
        window.press("ctrl+e")
        window.answer_file("Export as PNG or SVG", user.home / name)
        window.wait_node(f"picture is saved as .*{name}")
    assert (user.home / "view.png").read_bytes().startswith(b"\x89PNG")
    assert ElementTree.parse(user.home / "view.svg").getroot().tag.endswith("svg")
    assert not user.ini().exists()


def test_looking_back_while_counting(user, known):
    window = user.launch("-I", 20, *events(*FOUR))
    window.press("F5")
    window.wait_title("PerfMonitor – CPU 0 – Recording")
    [recording] = user.recordings()
    wait_rows(recording, 60)
    window.press(*["plus"] * 6, "Left", "Left")
    window.wait_node("Looking back")
    wait_rows(recording, len(recording.read_text().splitlines()))
    window.click_node("Live")
    window.wait_gone("Looking back")

    # A changed graph starts empty, and the others keep their past.
    window.graph_event(2, "os.sched.run-queue")
    window.wait_graph(2, "os.sched.run-queue")
    window.setting("^File", "Save History")
    window.answer_file("Save History", user.home / "all.txt")
    window.wait_node("saved as .*all.txt")
    history, before = read_rows(user.home / "all.txt"), read_rows(recording)
    assert len(history.present("os.memory.available")) > len(before)
    assert history.column("os.sched.run-queue")[:len(before)] == [None] * len(before)
    assert history.present("os.sched.run-queue")

    window.press("ctrl+o")
    window.answer_file("Open Recording", known)
    window.wait_child(TITLE).wait_graph(0, "page-faults", "max 900")


def test_what_is_not_a_recording(user):
    (user.home / "letter.txt").write_text("Dear reader,\nhello.\n")
    window = user.start([PERFMONITOR, user.home / "letter.txt"]).wait()
    window.wait_node("letter.txt")
    window.press("Return")
    assert window.process.wait(30) == 1


def test_a_dropped_recording_opens(user, known):
    desktop = user.desktop
    window = user.launch()
    source = user.start([BUILD / "tests/window/drag_source", known],
                        env={"GSK_RENDERER": "cairo", "GDK_DEBUG": "gl-disable"}).wait()
    desktop.xdotool("windowmove", "--sync", source.id, 10, 40)
    window.wait_live()
    left, top, _, _ = desktop.geometry(source.id)
    desktop.xdotool("mousemove", left + 40, top + 40, "mousedown", 1)
    # The two programs agree on a drop over several motions.
    for step in range(1, 16):
        desktop.xdotool("mousemove", left + 40 + 40 * step, top + 40 + 25 * step, "sleep", 0.15)
    desktop.xdotool("mouseup", 1)
    window.wait_child(TITLE)


def test_history_goes_on_while_minimised(user):
    window = user.launch("-e", "interrupts", "-e", "os.memory.total", "-e", "softirqs")
    window.wait_live()
    user.desktop.xdotool("windowminimize", "--sync", window.id)
    time.sleep(3)
    window.focus()
    window.wait_live()
    window.keys("ctrl+s")
    window.answer_file("Save History", user.home / "all.txt")
    wait_rows(user.home / "all.txt", 2)
    rows = Rows((user.home / "all.txt").read_text())
    levels = rows.column("os.memory.total")
    known_s = sum(step for step, level in zip(rows.steps(), levels) if level)
    assert known_s > 3
