"""The whole machine: four graphs of all cores together, and the heat map."""
import os
import re
import subprocess
from datetime import datetime, timedelta, timezone

from support.desktop import stop, wait_for
from support.paths import WORKLOADS
from window.panel import Panel
from window.user import FOUR, events, read_rows, wait_rows

N_CPUS = os.cpu_count()


def test_all_cores(user):
    window = user.launch("--machine", *events(*FOUR))
    assert window.title() == "PerfMonitor – All Cores"
    window.wait_live()
    window.wait_node("every 100 ms")
    # It has taken no core.
    other = user.launch()
    assert other.title() == "PerfMonitor – CPU 0"
    other.setting("^Core", "^All Cores")
    other.wait_title("PerfMonitor – All Cores")
    other.setting("Interval", "^50 ms")
    user.wait_setting("General.Interval", "50", core="All")
    window.press("F5")
    window.wait_title("PerfMonitor – All Cores – Recording")
    [path] = user.recordings()
    assert re.fullmatch(r"pmon_all(_\d\d){4}\.txt", path.name)
    wait_rows(path, 2)
    assert read_rows(path).names == list(FOUR)


def test_the_heat_map_is_recorded_saved_and_ranked(user, may_count):
    window = user.launch("--all-cpus")
    window.point_away()
    window.press("ctrl+r", "F5")
    window.wait_node("Sampling. Drag across")
    [path] = wait_for(user.recordings, "the recording")
    assert path.name.startswith("pmon_percpu_")
    with subprocess.Popen([WORKLOADS / "two_functions", "100000"]) as busy:
        try:
            wait_rows(path, path.read_text().count("\n") + 25 * N_CPUS)
        finally:
            stop(busy)
    window.press("F5", "ctrl+a")
    window.wait_graph(0, "All CPUs", "selection mean; min")
    window.wait_node("^The selection. Of all CPUs")
    window.press("alt+f")
    panel = Panel(window)
    panel.search("major_work")
    window.wait_node(r"^(?!0\.0 )[\d.]+ % matched")
    panel.go_to("major_work")
    window.press("F6")
    n_rows = int(re.search(r"(\d+) rows", window.wait_node("s selected").name)[1])
    window.press("ctrl+s")
    window.answer_file("Save Selection", user.home / "part.txt")
    window.wait_node("saved as .*part.txt")
    for saved in path, user.home / "part.txt":
        assert saved.read_text().startswith("time\telapsed_s\tcpu\tcpu-busy [%]\n")
    assert (user.home / "part.txt").read_text().count("\n") == 1 + n_rows * N_CPUS
    window.press("ctrl+e")
    window.answer_file("Export as PNG or SVG", user.home / "map.png")
    window.wait_node("picture is saved")
    user.launch(path).wait_graph(0, "All CPUs", "^min")


def test_a_recording_of_512_cpus(user):
    """For 20 s each CPU counts its number; but CPU 300 has a spike, and the 16th second a gap."""
    start = datetime(2026, 1, 2, tzinfo=timezone.utc)
    path = user.home / "big.txt"
    with open(path, "w") as file:
        file.write("time\telapsed_s\tcpu\tpage-faults [1/s]\tsecond\n")
        for second in range(1, 21):
            time = (start + timedelta(seconds=second)).isoformat(timespec="milliseconds")
            for cpu in range(512):
                value = {(6, 300): 9000}.get((second, cpu), "" if second == 16 else cpu)
                file.write(f"{time}\t{second}\t{cpu}\t{value}\t{second}\n")
    window = user.launch(path)
    window.point_away()
    window.wait_graph(0, "All CPUs: Page faults", r"^min 0 .*max 9\.00 k")
    window.focus()
    window.keys("--delay", 1, *["Down"] * 301)
    window.wait_graph(0, description=r"^Logical CPU 300: min 300 .*max 9\.00 k")

    window.point_at(0, 0.125, depth=0.3)
    found = window.wait_graph(0, description=r"^Logical CPU (\d+): \1 /s at pointer")
    assert 50 < int(re.search(r"\d+", found.description)[0]) < 200
    window.point_at(0, 0.775, depth=0.3)
    window.wait_graph(0, description=r"^Logical CPU \d+: – at pointer; \w")
    window.drag(0, 0.01, 0.09)
    window.point_away()
    window.wait_node(r"^2\.00 s selected, 2 rows")
    window.wait_graph(0, description=f"total {2 * sum(range(512))} in the selection")
    window.click(0)
    window.click_item("^second")
    window.point_away()
    window.wait_graph(0, "All CPUs: second", r"^1\.50 mean of selected rows")
