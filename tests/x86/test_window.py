"""The main job, on Linux's Intel driver: the real window, on a Sapphire Rapids core with SMT."""
import statistics

import pytest

from support.rows import Rows
from x86 import bed, known, rates
from x86.test_topdown import MEMORY_BOUND, MISPREDICTING

# The bed's CPUs count alike, so the instruction rate tells one unit from both.
SCRIPT = """
    perfmonitor -I 100 --record-dir /out -e ipc -e branch-success -e l2-success \\
        -e instruction-rate 2>/out/errors &
    window=$!
    until xdotool search --onlyvisible --name 'CPU 0' >id; do sleep 1; done
    sleep 1
    xdotool windowmove "$(head -1 id)" 0 0 windowfocus "$(head -1 id)" mousemove 400 10
    press() { for key; do xdotool key "$key"; sleep 0.3; done; }
    record() { press F5; sleep 2; press F5; mv /out/pmon_cpu0_*.txt "/out/$1.txt"; }
    record both
    press F10 Down Right Down Return
    record first
    grep HTAffinity /tmp/PerfMon0.ini >/out/setting
    press F10 Down Right Return plus plus F5
    sleep 6
    screenshot window
    press F5
    mv /out/pmon_cpu0_*.txt /out/again.txt
    kill $window
    wait $window
"""


@pytest.mark.full
def test_known_values_affinity_and_recording():
    done = bed.run(SCRIPT, "sapphirerapids", gui=True, screen="520x640", timeout=1800)
    (bed.CACHE / "window.png").write_bytes(done.files["window.png"])
    assert done.returncode == 0, done.stderr
    assert b"CRITICAL" not in done.files["errors"]
    assert done.files["setting"] == b"HTAffinity=0\n"
    for name, threads in ("both", 2), ("first", 1), ("again", 2):
        rows = Rows(done.files[f"{name}.txt"])
        values = known.values("sapphirerapids", threads=threads)
        assert rows.names == ["ipc", "branch-success", "l2-success", "instruction-rate"]
        for metric in rows.names:
            assert len(rows.present(metric)) == len(rows) >= 15
            assert statistics.median(rows.column(metric)) == pytest.approx(values[metric], rel=0.01)


BOTTLENECK = f"""
    {rates.enter(1)}
    perfmonitor --record-dir /out 2>/out/errors &
    window=$!
    until xdotool search --onlyvisible --name 'CPU 0' >id; do sleep 1; done
    sleep 1
    xdotool windowmove "$(head -1 id)" 0 0 windowfocus "$(head -1 id)" mousemove 400 10
    press() {{ for key; do xdotool key "$key"; sleep 0.3; done; }}
    press ctrl+b plus plus F5
    sleep 4
    screenshot memory
    {rates.enter(2)}
    sleep 2
    screenshot mispredicts
    press F5
    mv /out/pmon_cpu0_topdown_*.txt /out/tree.txt
    taskset -c 0 known_loop 1000000000000 &
    press alt+c
    sleep 6
    screenshot code
    kill $window $!
    wait $window
"""


@pytest.mark.full
def test_the_bottleneck_view_follows_a_change():
    done = bed.run(BOTTLENECK, "sapphirerapids", gui=True, screen="520x640", timeout=1800,
                   phases={1: MEMORY_BOUND, 2: MISPREDICTING})
    for name in "memory", "mispredicts", "code":
        (bed.CACHE / f"{name}.png").write_bytes(done.files[f"{name}.png"])
    assert done.returncode == 0, done.stderr
    assert b"CRITICAL" not in done.files["errors"]
    rows = Rows(done.files["tree.txt"])
    assert statistics.median(rows.present("topdown-dram")) == pytest.approx(45, abs=0.3)

    def first_row(name):
        return next(index for index, share in enumerate(rows.column(name)) if (share or 0) > 30)
    assert first_row("topdown-mispredicts") - first_row("topdown-bad-speculation") <= 10
