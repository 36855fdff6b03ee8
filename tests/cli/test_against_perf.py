"""Callers, threads and waits of an optimised program without frame pointers, beside perf's."""
import collections
import json
import re
import shutil
import subprocess

import pytest

from support.folded import Folded
from support.paths import RELEASE

PMON = RELEASE / "src" / "pmon"
WORKLOAD = RELEASE / "tests" / "workloads" / "two_callers"
CPU_TIME = ["-e", "cpu-clock", "-F", "997"]


def run(*argv):
    return subprocess.run(argv, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def perf(tmp_path):
    """Records a job with some options, and gives the output of another of perf's commands."""
    data = tmp_path / "perf.data"
    if not shutil.which("perf") or subprocess.run(
            ["perf", "record", "-o", data, "-e", "cs:k", "true"], capture_output=True).returncode:
        pytest.skip("perf is missing, or may not sample the kernel")

    def record_and_read(job, options, command):
        run("perf", "record", "-o", data, "--no-buildid-cache", "--no-bpf-event", *options, "--",
            WORKLOAD, job, "2400")
        return run("perf", *command, "-i", data)
    return record_and_read


def reported(text, *names):
    return {name: float(re.search(rf"^ *([\d.]+)%.* {name}( |$)", text, re.M)[1]) for name in names}


def assert_agree(ours, theirs):
    assert list(ours.values()) == pytest.approx([75, 25], abs=5)
    assert ours == pytest.approx(theirs, abs=5)


def test_callers(perf):
    names = ["direct_caller", "sorting_caller"]
    report = perf("callers", CPU_TIME + ["--call-graph", "dwarf", "-m", "8M"],
                  ["report", "--stdio", "--children", "--no-inline", "-g", "none", "-s", "symbol"])
    if "direct_caller" not in report:
        pytest.skip("this perf cannot unwind")
    stacks = Folded(run(PMON, "profile", "--format", "folded", "--", WORKLOAD, "callers", "2400"))
    assert_agree({name: stacks.share(f";main;callers;{name};") for name in names},
                 reported(report, *names))


def test_threads(perf):
    report = perf("threads", CPU_TIME, ["report", "--stdio", "-s", "comm"])
    ranking = json.loads(run(PMON, "profile", "--by", "thread", "--json", "--", WORKLOAD,
                             "threads", "2400"))
    assert_agree({thread["name"]: thread["share"] for thread in ranking["threads"][:2]},
                 reported(report, "worker-2", "worker-1"))


def test_waits(perf):
    """perf report cannot weigh a wait, so perf's own switches and stacks are added up here."""
    names = ["long_wait", "short_wait"]
    script = perf("waits", ["-e", "cs", "-c", "1", "--switch-events", "--call-graph", "dwarf"],
                  ["script", "--show-switch-events", "--no-inline", "-F", "time,ip,sym"])
    seconds = collections.Counter()
    for name, left, back in re.findall(
            r" ((?:long|short)_wait)$.*?([\d.]+): PERF_RECORD_SWITCH OUT"
            r".*?([\d.]+): PERF_RECORD_SWITCH IN",
            script, re.M | re.S):
        seconds[name] += float(back) - float(left)
    if not seconds:
        pytest.skip("this perf cannot unwind")
    stacks = Folded(run(PMON, "profile", "--waits", "--format", "folded", "--", WORKLOAD,
                        "waits", "2400"))
    assert_agree({name: stacks.share(f";main;.*;{name};", r"\[blocked\]") for name in names},
                 {name: 100 * seconds[name] / seconds.total() for name in names})
