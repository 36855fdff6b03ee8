"""The real window on the guest's emulated PMU."""
import statistics

import pytest

from guest import bed
from support.paths import SOURCE
from support.rows import Rows

# Another program holds four of the six counters and instructions one, but the last graph needs two.
SCRIPT = """
    hold_counters 0 4 >holder 2>held
    perfmonitor -I 100 --record-dir /out -e ipc -e instructions -e page-faults \\
        -e 'l1-refills={r01}+{r03}' 2>/out/errors &
    window=$!
    until xdotool search --onlyvisible --name 'CPU 0' >id; do sleep 1; done
    sleep 1
    xdotool windowmove "$(head -1 id)" 0 0 windowfocus "$(head -1 id)"
    xdotool mousemove 400 10 key F5 plus plus
    for millions in 150 40 300 80 20 200 60 250 100 180; do
        known_loop "${millions}000000"
        two_functions -f "${millions}0"
        sleep 0.5
    done
    screenshot window
    kill $window
    wait $window
"""


@pytest.mark.full
def test_live_ipc_and_a_grey_graph():
    done = bed.run(SCRIPT, gui=True, screen="520x640", timeout=1200)
    # This is the picture in docs/images/emulated.png.
    (SOURCE / "build" / "guest" / "window.png").write_bytes(done.files["window.png"])
    assert done.returncode == 0, done.stderr
    assert b"CRITICAL" not in done.files["errors"]
    [recording] = [content for name, content in done.files.items() if name.startswith("pmon_cpu0")]
    rows = Rows(recording)
    busy = [ipc for ipc, rate in zip(rows.column("ipc"), rows.column("instructions"))
            if rate and rate > 0.95e9]
    assert statistics.median(busy) == pytest.approx(1, abs=0.05)
    assert not rows.present("l1-refills")
