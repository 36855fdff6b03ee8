"""The What Ran panel: its flame graph, its tables, waits and exports."""
import gzip
import re
import subprocess
from xml.etree import ElementTree

import pytest
from pytest import approx

from support.desktop import wait_for
from support.paths import PMON, WORKLOADS
from window.panel import Panel, share_in
from window.user import events

pytestmark = pytest.mark.usefixtures("may_count")

TWO_CALLERS = WORKLOADS / "two_callers"
POINTS = 5


def profile(user, job, milliseconds=800):
    window = user.launch("--profile", *events("page-faults"), "--", TWO_CALLERS, job, milliseconds)
    window.point_away()
    window.wait_graph(0, description="^Ended")
    window.press("ctrl+a")
    window.wait_node(r"^The selection\. Ranked by CPU time")
    window.press("alt+f")
    return window, Panel(window)


def test_the_flame_graph_by_keyboard_and_pointer(user):
    window, panel = profile(user, "callers")
    frame = panel.go_to("sorting_caller")
    assert share_in(frame) == approx(25, abs=POINTS)
    assert re.search(r"\d+ samples .*two_callers\.c:\d+", frame)
    window.keys("Left")
    assert share_in(panel.wait_frame("direct_caller")) == approx(75, abs=POINTS)
    window.keys("Return", "Right", "Up")
    panel.wait_frame("leaf")
    window.keys("ctrl+c")
    stack = [line[0] for line in panel.clipboard()]
    assert stack[:4] == ["leaf", "direct_caller", "callers", "main"]
    window.click_node("^Show All$")
    window.wait_gone("^Show All$")

    # It is in every stack, and in most of them twice.
    panel.search("caller*")
    assert share_in(window.wait_node("% matched").name) == approx(100, abs=2)
    panel.search("QSORT")
    wait_for(lambda: share_in(window.wait_node("% matched").name) == approx(25, abs=POINTS), "25%")

    window.keys("Escape", "alt+i", "Down")
    panel.wait_frame("leaf")
    window.keys("Down")
    panel.wait_frame("direct_caller")
    window.keys("Home")
    panel.wait_frame("all")
    panel.point(0.5)
    window.wait_node(r"^all · 100\.0 % · \d+ samples")
    window.desktop.xdotool("mousemove_relative", 0, 16, "click", 1)
    window.wait_node("^Show All$")
    panel.wait_frame("leaf")


def test_functions_with_their_callers_and_lines(user):
    window, panel = profile(user, "callers")
    window.keys("alt+c")
    assert share_in(panel.wait_first("Functions", "leaf")[1]) == approx(100, abs=2)
    panel.search("_caller two_")
    window.keys("Return", "3")
    names = [row[2] for row in panel.wait_rows("Functions", lambda rows: "leaf" not in rows[0])]
    assert names == sorted(names, key=str.lower)
    panel.search("ing_caller")
    window.keys("Return", "ctrl+c")
    titles, row = panel.clipboard()
    assert titles == ["Self [%]", "Total [%]", "Samples", "Function", "Module"]
    assert float(row[1]) == approx(25, abs=POINTS) and row[3] == "sorting_caller"

    window.keys("alt+f")
    panel.go_to("leaf")
    window.keys("ctrl+d")
    callers = {row[1]: share_in(row[0]) for row in panel.wait_rows("Callers", bool)}
    assert callers == approx({"direct_caller": 75, "compare": 25}, abs=POINTS)
    window.keys("Return")
    panel.wait_first("Callers", "callers")
    window.click_node("^Callees")
    panel.wait_first("Callees", "leaf")
    window.click_node("^Lines")
    panel.wait_first("Lines", "leaf(0.75 * TURN_MS);")


def test_threads_filter_the_rest_and_the_exports(user):
    window, panel = profile(user, "threads")
    window.keys("alt+t")
    assert share_in(panel.wait_first("Threads", "worker-2")[0]) == approx(75, abs=POINTS)
    window.keys("Down", "Return")
    window.wait_node(r"^Only worker-1 \(\d+\)")

    def n_samples():
        return int(re.search(r"Samples: (\d+)", window.wait_node("^The selection").name)[1])
    wait_for(lambda: n_samples() < 400, "a quarter of the samples")
    filtered = n_samples()
    panel.export("Folded", "Export Folded Stacks", user.home / "a.folded")
    stacks = (user.home / "a.folded").read_text().splitlines()
    assert any(re.match(r"two_callers;.*;worker;leaf \d+$", line) for line in stacks)
    assert not any(";main;" in line for line in stacks)
    window.keys("ctrl+e")
    window.answer_file("Export the Flame Graph as SVG or PNG", user.home / "a.svg")
    window.wait_node("saved as .*a.svg")
    text = " ".join(ElementTree.parse(user.home / "a.svg").getroot().itertext())
    assert "Only worker-1" in text and f"100.0 % · {filtered} samples" in text
    window.click_node("^Only worker-1")
    wait_for(lambda: n_samples() > 3 * filtered, "all the samples")


def test_a_drag_offers_sampling_and_a_stall_leads_to_its_waits(user):
    window = user.launch("-I", 20, *events("page-faults"), "--", "sh", "-c",
                         'read -r go; exec "$0" stall 100', TWO_CALLERS,
                         stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    panel = Panel(window)
    window.wait_live()
    assert not window.find("Flame Graph|Start Sampling")
    window.drag(0, 0.5, 1)
    window.click_node("Start Sampling")
    window.wait_node("Sampling began after this period")
    window.click_node("Show What Is in View")
    window.wait_gone("s selected")
    with window.process.stdin as gate, window.process.stdout as output:
        gate.write(b"\n")
        gate.flush()
        output.readline()

        def selects_only_the_stall():
            window.press("Escape", "shift+Left")
            window.wait_node("s selected")
            # The program's start may be too short for a sample, but not for a page fault.
            return ("total 0 in the selection" in window.wait_graph(0, description="").description
                    and window.find("Nothing ran in this period"))
        wait_for(selects_only_the_stall, "a period in which nothing ran")
        window.click_node("Show What Waited")
        window.point_away()
        window.wait_node("Ranked by time off the CPU")
        window.keys("alt+c")
        panel.wait_rows("Functions", lambda rows: any("wants_lock" in row for row in rows[:6]))
        window.keys("alt+f")
        assert share_in(panel.go_to("wants_lock")) == approx(50, abs=POINTS)
        panel.search("[blocked]")
        wait_for(lambda: share_in(window.wait_node("% matched").name) == 100, "only blocked time")
        window.keys("Escape", "Escape")
        window.wait_gone("s selected")
        window.keys("F5")
        wait_for(lambda: window.title().endswith("Recording"), "the recording")


@pytest.mark.full
def test_choices_outlast_new_samples_in_a_small_window(user):
    window = user.launch("--", TWO_CALLERS, "callers", 600000)
    window.desktop.xdotool("windowsize", "--sync", window.id, 100, 100)
    size = window.desktop.geometry(window.id)[2:]
    window.point_away()
    window.press("ctrl+r")
    panel = Panel(window)
    panel.flame()
    window.keys("alt+f")
    before = panel.go_to("sorting_caller")
    window.keys("Return")
    wait_for(lambda: panel.wait_frame("sorting_caller") != before, "new samples")
    assert window.find("^Show All$") and window.find("% matched")
    window.keys("ctrl+d")
    before = panel.wait_first("Callers", "callers")
    panel.wait_rows("Callers", lambda rows: rows[0] != before and "callers" in rows[0])
    window.keys("alt+t")
    assert window.desktop.geometry(window.id)[2:] == size
    window.keys("ctrl+r")
    window.wait_gone("Flame Graph")


@pytest.mark.full
def test_an_ended_program_keeps_its_samples_and_exports_them(user):
    window, panel = profile(user, "too-deep", 300)
    window.wait_node(r"Cut stacks: \d\d.*%\. The stack")
    window.keys("ctrl+r")
    window.wait_gone("Flame Graph")
    window.click_node("Show What Ran")
    panel.flame()
    window.keys("alt+f")
    assert share_in(panel.go_to(r"descend")) > 90
    panel.export("pprof", "Export for pprof", user.home / "a.pb.gz")
    assert b"descend" in gzip.decompress((user.home / "a.pb.gz").read_bytes())
    panel.export("Flame Graph", "Export the Flame Graph as SVG or PNG", user.home / "a.png")
    assert (user.home / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.full
def test_a_drag_opens_the_samples_of_a_recording(user):
    path = user.home / "sampled.txt"
    subprocess.run([PMON, "record", "--profile", "-e", "page-faults", "-I", "10", "-o", path, "--",
                    TWO_CALLERS, "callers", "400"], check=True)
    window = user.launch(path)
    window.wait_graph(0, description="^min")
    assert not window.find("Flame Graph")
    window.drag(0, 0.1, 0.9)
    panel = Panel(window)
    panel.flame()
    window.keys("alt+f")
    panel.go_to("direct_caller")
    window.keys("ctrl+d")
    window.click_node("^Lines")
    window.wait_node("The source is this machine's")
    assert not window.find("What ran, by")


def test_a_recording_without_samples_says_so(user):
    path = user.home / "plain.txt"
    subprocess.run([PMON, "record", "-e", "cpu-busy", "-I", "10", "-o", path, "--", "sleep", "0.1"],
                   check=True)
    window = user.launch(path)
    window.press("ctrl+a")
    window.wait_node("s selected")
    assert not window.find("Flame Graph|Start Sampling")
    window.keys("ctrl+r")
    window.wait_node("This recording has no samples")
