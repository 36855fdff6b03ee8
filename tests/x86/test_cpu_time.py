"""CPU time from a real kernel, on a CPU that has nothing else to do."""
import pytest

from x86.guests import guest

MACHINE = guest("skylake")
MACHINE.add("cpu-time", """
    watch() {
        taskset -c 1 bursts $2 &
        taskset -c 0 pmon record -C 1 -I 100 -n 10 -o $1.tsv -e cpu-busy -e os.cpu.busy-time
        wait
    }
    watch burst "100000 330000 1"
    watch in-step "1000 4000 270"
""")
pytestmark = pytest.mark.parametrize("machine", [MACHINE.param()])


def test_burst_is_in_its_own_rows(machine):
    rows = machine["cpu-time"].rows("burst.tsv")
    busy = rows.column("cpu-busy")
    assert max(busy) >= 50 and sum(busy[:3] + busy[5:]) <= 10
    assert rows.total("os.cpu.busy-time") == pytest.approx(0.1, abs=0.011)


def test_work_in_step_with_the_timer_tick(machine):
    """The ticks alone give nothing, or four times too much."""
    rows = machine["cpu-time"].rows("in-step.tsv")
    assert rows.total("os.cpu.busy-time") == pytest.approx(0.25, abs=0.045)
