"""The command and the library, beside perf and PAPI."""
import json
import os
import shutil
import time
from contextlib import contextmanager, nullcontext

from bench.measure import PMON, PROGRAMS, cpu_share, output, running, take_turns

EVENTS = ["cpu-clock", "page-faults", "context-switches", "cpu-migrations"]
OPTIONS = [word for event in EVENTS for word in ("-e", event)]
CPUS = sorted(os.sched_getaffinity(0))
WATCHED, OTHER = CPUS[-1], CPUS[0]
SETTLE_S = 0.6


@contextmanager
def recording(tool, interval_ms, path):
    """perf starts on another CPU, as a careful user would have it."""
    command = ([PMON, "record"] if tool == "pmon"
               else ["taskset", "-c", OTHER, "perf", "stat", "-x", "\t"])
    command += [*OPTIONS, "-C", WATCHED, "-I", interval_ms, "-o", path]
    with running(*([PROGRAMS / "bare_sampler", WATCHED] if tool == "bare" else command)) as process:
        time.sleep(SETTLE_S)
        assert process.poll() is None, f"{tool} ended"
        yield process


def rows_of(tool, path):
    """Each row's time in seconds, and the nanoseconds that cpu-clock counted in it."""
    lines = [line.split("\t") for line in path.read_text().split("\n")[:-1]]
    if tool == "perf":
        return [(float(cells[0]), None) for cells in lines if cells[3:4] == ["cpu-clock"]]
    times = [0] + [float(cells[1]) for cells in lines[1:]]
    return [(end, float(cells[2] or 0) * (end - start))
            for start, end, cells in zip(times, times[1:], lines[1:])]


def busy(seconds):
    return ["taskset", "-c", WATCHED, PROGRAMS / "time_lost", seconds]


def disturbance(report, folder, options):
    def under(tool):
        with recording(tool, 1, folder / "rows") if tool else nullcontext():
            done = output("taskset", "-c", OTHER, "perf", "stat", "-x,", "-C", WATCHED, "-e",
                          "context-switches", "--", *busy(options.seconds))
        return {"lost": 100 * float(done.stdout),
                "switches": int(done.stderr.split(",")[0]) / options.seconds}

    result = take_turns(options.rounds, none=lambda: under(None), pmon=lambda: under("pmon"),
                        perf=lambda: under("perf"), bare=lambda: under("bare"))

    def added(tool, figure):
        return [own - base for own, base in zip(result[tool][figure], result["none"][figure])]

    report.bound("context switches added to the watched CPU at 1 ms", added("pmon", "switches"),
                 "/s", at_most=20, peer="perf", theirs=added("perf", "switches"))
    what = "time lost by a busy program at 1 ms, above no monitor"
    report.ratio(what, added("pmon", "lost"), "a bare sampler", added("bare", "lost"), "%", 1.15)
    report.ratio(what, added("pmon", "lost"), "perf", added("perf", "lost"), "%", 1)


def per_row(report, folder, options):
    def measure(tool, interval_ms, is_busy):
        with running(*busy(3600)) if is_busy else nullcontext():
            with recording(tool, interval_ms, folder / "rows") as process:
                share = cpu_share([process.pid], options.seconds)
        rows = rows_of(tool, folder / "rows")[:-1]
        rows_per_second = len(rows) / rows[-1][0]
        counted = sum(count or 0 for _, count in rows) / 1e9 / rows[-1][0]
        return {"cpu": 1e6 * share / rows_per_second, "counted": 100 * counted,
                "delivered": min(100, rows_per_second * interval_ms / 10)}

    for interval_ms, is_busy in ((1, True), (1, False), (10, True), (100, True)):
        result = take_turns(options.rounds, pmon=lambda: measure("pmon", interval_ms, is_busy),
                            perf=lambda: measure("perf", interval_ms, is_busy))
        ours, theirs = result["pmon"], result["perf"]
        case = f"at {interval_ms} ms, {'busy' if is_busy else 'idle'} CPU"
        report.ratio(f"process CPU per row {case}", ours["cpu"], "perf", theirs["cpu"], "µs", 0.5)
        if interval_ms == 1:
            report.bound(f"rows delivered {case}", ours["delivered"], "%", at_least=99.5,
                         peer="perf", theirs=theirs["delivered"])
            report.bound(f"time counted {case}", ours["counted"], "%", at_least=99.9)


def start_up(report, folder, options):
    def timed(program):
        silence = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
        start = time.perf_counter()
        pid = os.posix_spawn(program, [program, "stat", "--", "true"], environment,
                             file_actions=silence)
        assert os.waitpid(pid, 0)[1] == 0
        return {"ms": 1e3 * (time.perf_counter() - start)}

    environment, perf = dict(os.environ), shutil.which("perf")
    result = take_turns(8 * options.rounds, pmon=lambda: timed(PMON), perf=lambda: timed(perf))
    report.ratio("`stat -- true`, wall time", result["pmon"]["ms"], "perf", result["perf"]["ms"],
                 "ms", 0.5)


def snapshot(report, folder, options):
    cost = take_turns(options.rounds,
                      run=lambda: json.loads(output(PROGRAMS / "snapshot_cost").stdout))["run"]
    report.ratio("library snapshot", cost["snapshot_ns"], "raw group read", cost["raw_read_ns"],
                 "ns", 1.05)
    report.ratio("library snapshot", cost["snapshot_ns"], "PAPI_read", cost["papi_read_ns"],
                 "ns", 1)
    report.bound("allocations in all snapshots", cost["allocations"], "", at_most=0)
