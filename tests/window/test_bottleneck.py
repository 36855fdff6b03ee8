"""The Bottleneck view, on a recording and without a PMU. tests/x86 has it live."""
from datetime import datetime, timedelta, timezone

from window.user import machine

NODES = "frontend", "bad-speculation", "retiring", "backend", "memory", "core", "mispredicts"


def write_recording(path):
    """Ten seconds that wait for memory, and then five that mispredict."""
    start = datetime(2026, 1, 2, tzinfo=timezone.utc)
    lines = ["time\telapsed_s\t" + "\t".join(f"topdown-{name} [%]" for name in NODES)]
    for second in range(1, 16):
        time = (start + timedelta(seconds=second)).isoformat(timespec="milliseconds")
        shares = "10\t5\t15\t70\t60\t10\t" if second <= 10 else "10\t65\t15\t10\t\t\t62"
        lines.append(f"{time}\t{second}\t{shares}")
    path.write_text("\n".join(lines) + "\n")


def test_a_recording_as_a_tree(user):
    write_recording(user.home / "run.txt")
    window = user.launch("--topdown", user.home / "run.txt")
    window.point_away()
    window.wait_node(r"^What stands out is memory bound \(60%\); make the data smaller")
    window.wait_node(r"^Back-end bound: 50\.0 %$")
    window.wait_node(r"^Memory bound: 60\.0 %, 67% counted$")
    assert not window.find("^Branch mispredicts") and not window.find("Find the Code")

    window.drag(0, 0.8, 0.95)
    window.point_away()
    window.wait_node(r"^What stands out is branch mispredicts \(62%\)")
    window.click_node("^Back-end bound: 10", role=None)
    window.wait_node("^Memory bound: –, ")
    window.click_node("Unpin")
    window.wait_gone("^Memory bound: ")
    window.press("ctrl+b")
    window.wait_gone("^What stands out")
    window.wait_graph(1, "bad speculation")


def test_without_a_pmu_it_says_why(user):
    window = user.launch(*machine("vm"))
    window.point_away()
    window.press("ctrl+b")
    window.wait_graph(0, "Bottleneck", "no hardware counters, as in most virtual machines")
    assert len(window.graphs()) == 1 and not window.find("Find the Code")
    window.press("ctrl+b")
    window.wait_graph(3, description="")
