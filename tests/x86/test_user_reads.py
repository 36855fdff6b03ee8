"""The library's reads without a system call."""
import math

import pytest

from support.user_reads import assert_only_its_own_thread_reads_registers, ways
from x86 import known
from x86.guests import guest

SWITCH = "/sys/bus/event_source/devices/cpu/rdpmc"
PLAIN = [guest("skylake"), guest("zen4")]
for each in PLAIN:
    each.add("user-reads", f"""
        user_reads ipc >allowed
        user_reads task-clock >software
        echo 0 >{SWITCH}; user_reads ipc >forbidden; echo 1 >{SWITCH}
    """)
HYBRID = guest("alderlake")
HYBRID.add("user-reads", """
    for cpu in 0 2; do
        taskset -c 0 user_reads 'x={cpu_core/instructions/}/{cpu_core/cycles/}' $cpu >p-on-$cpu
        taskset -c 0 user_reads ipc $cpu >both-on-$cpu
    done
""")


@pytest.mark.parametrize("machine", [each.param() for each in PLAIN])
def test_a_thread_reads_its_own_counters(machine):
    ipc = pytest.approx(known.values(machine.model, 0)["ipc"], rel=0.01)
    for name, calls in ("allowed", 0), ("forbidden", 1):
        assert_only_its_own_thread_reads_registers(
            ways(machine["user-reads"].text(name)), ipc, calls)
    assert ways(machine["user-reads"].text("software"))["own"][:2] == (1, "ok")


@pytest.mark.parametrize("machine", [HYBRID.param()])
def test_the_other_type_of_core_takes_a_read(machine):
    def own(name):
        return ways(machine["user-reads"].text(name))["own"]

    p, e = (pytest.approx(known.values("alderlake", kind)["ipc"], rel=0.01) for kind in (0, 1))
    assert own("p-on-0")[1:] == ("ok", p)
    assert own("p-on-2")[0] > 0 and math.isnan(own("p-on-2")[2])
    assert (own("both-on-0"), own("both-on-2")) == ((1, "ok", p), (1, "ok", e))
