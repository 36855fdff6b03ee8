"""Taking turns, and reporting medians with their spread."""
import os
import subprocess
import time
from contextlib import contextmanager
from statistics import median

from support.desktop import stop
from support.paths import RELEASE

PMON = RELEASE / "src" / "pmon"
PERFMONITOR = RELEASE / "src" / "perfmonitor"
PROGRAMS = RELEASE / "tests" / "bench"
MACHINES = RELEASE / "tests" / "machines"
WORKLOADS = RELEASE / "tests" / "workloads"


def words(argv):
    return [str(word) for word in argv]


@contextmanager
def running(*argv, env=None, **options):
    process = subprocess.Popen(words(argv), env={**os.environ, **(env or {})},
                               **{"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL,
                                  **options})
    try:
        yield process
    finally:
        stop(process)


def output(*argv, env=None):
    return subprocess.run(words(argv), env={**os.environ, **(env or {})}, check=True,
                          capture_output=True, text=True)


def cpu_seconds(pid):
    """All threads' time on a CPU, to the nanosecond."""
    return time.clock_gettime(~pid << 3 | 2)


def cpu_share(pids, seconds):
    before, start = sum(map(cpu_seconds, pids)), time.monotonic()
    time.sleep(seconds)
    return (sum(map(cpu_seconds, pids)) - before) / (time.monotonic() - start)


def memory_mib(pid, key="Pss"):
    with open(f"/proc/{pid}/smaps_rollup") as lines:
        return next(int(line.split()[1]) for line in lines if line.startswith(key + ":")) / 1024


def take_turns(rounds, **contenders):
    """Each contender gives a dict of figures. Returns result[name][figure] as a list by round."""
    result = {name: {} for name in contenders}
    order = list(contenders)
    for _ in range(rounds):
        for name in order:
            for figure, value in contenders[name]().items():
                result[name].setdefault(figure, []).append(value)
        order = order[1:] + order[:1]
    return result


def spread(values, unit=""):
    middle = f"{median(values):.4g} {unit}".strip()
    return f"{middle} ({min(values):.4g} to {max(values):.4g})"


class Report:
    """A Markdown table, printed as it grows."""

    def __init__(self):
        self.misses = 0
        print("| what | PerfMonitor | beside | ratio | target | met |\n" + "| --- " * 6 + "|")

    def _row(self, what, ours, theirs, ratio, target, is_met):
        self.misses += not is_met
        print(f"| {what} | {ours} | {theirs} | {ratio} | {target} | {'yes' if is_met else 'NO'} |",
              flush=True)

    def ratio(self, what, ours, peer, theirs, unit, limit):
        ratios = [own / other for own, other in zip(ours, theirs) if other > 0] or [float("nan")]
        self._row(what, spread(ours, unit), f"{peer}: {spread(theirs, unit)}", spread(ratios),
                  f"at most {limit}", median(ratios) <= limit)

    def bound(self, what, ours, unit, at_most=None, at_least=None, peer="", theirs=None):
        is_met = median(ours) <= at_most if at_least is None else median(ours) >= at_least
        target = f"at most {at_most}" if at_least is None else f"at least {at_least}"
        self._row(what, spread(ours, unit), f"{peer}: {spread(theirs, unit)}" if theirs else "", "",
                  f"{target} {unit}".strip(), is_met)
