"""An ordinary user's stacks, with real polkitd and pkexec."""
import os
import re
from pathlib import Path

import pytest

from support import unlock
from support.paths import PMON, WORKLOADS
from support.polkit import PolkitBed, only_for

CPU = min(os.sched_getaffinity(0))
FOLDED = ["pmon", "profile", "--unlock", "--format", "folded"]


@pytest.fixture
def tree(tmp_path):
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) <= 0:
        pytest.skip("anyone may sample here")
    return unlock.install(tmp_path, PMON)


def stacks_of(bed, *arguments):
    done = bed.run([*FOLDED, *arguments])
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_rule_for_sampling_gives_flat_profiles_only(tree):
    with PolkitBed(only_for("sampling"), tree=tree) as bed:
        assert bed.run(["pmon", "profile", "--unlock", "-a", "--", "true"]).returncode == 0
        for call in (FOLDED, ["pmon", "profile", "--unlock", "-g"],
                     ["pmon", "profile", "--unlock", "--waits"],
                     ["pmon", "record", "--unlock", "--profile", "-o", "run.txt"]):
            done = bed.run([*call, "-a", "--", "true"])
            assert done.returncode == 1 and "authentication agent" in done.stderr


def test_a_core_has_frame_pointer_stacks_and_an_own_process_whole_ones(tree):
    with PolkitBed(only_for("stacks"), tree=tree) as bed:
        with_pointers, without = (
            stacks_of(bed, "-C", str(CPU), "--", "taskset", "-c", str(CPU), WORKLOADS / name,
                      "callers", "200") for name in ("two_callers_fp", "two_callers"))
        own = stacks_of(bed, "--", "sh", "-c", f"echo | {WORKLOADS}/spike 30000")
        waits = stacks_of(bed, "--waits", "--", WORKLOADS / "two_callers", "waits", "200")
    assert re.search(r"^two_callers_fp;.*;main;.*;leaf ", with_pointers, re.M)
    assert re.search(r"^two_callers;\[cut\];leaf ", without, re.M)
    assert not re.search(r"^two_callers;.*;main;.*;leaf ", without, re.M)
    # Only the kernel can be below this function. Its names are for root.
    assert re.search(r"^spike;_start;.*;main;cause_spike;", own, re.M)
    assert re.search(r"^two_callers;_start;.*;long_wait;", waits, re.M)
