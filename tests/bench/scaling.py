"""32 and 320 logical CPUs on a scripted kernel. Ten times the CPUs may cost ten times as much."""
import time
from contextlib import contextmanager

from bench.drawing import Screen, window_of
from bench.measure import MACHINES, PROGRAMS, cpu_share, memory_mib, running, take_turns
from support.desktop import Desktop


def compare(report, options, what, measure):
    def figures(count):
        with measure(MACHINES / f"cpus{count}") as (process, start_ms):
            return {"ms": start_ms, "%": 100 * cpu_share([process.pid], options.seconds),
                    "MiB": memory_mib(process.pid)}

    result = take_turns(options.rounds, few=lambda: figures(32), many=lambda: figures(320))
    for unit, figure in (("ms", "start-up"), ("%", "CPU"), ("MiB", "memory")):
        report.ratio(f"{what}, 320 CPUs: {figure}", result["many"][unit], "32 CPUs",
                     result["few"][unit], unit, 10)


def size_of(path):
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def scale(report, folder, options):
    @contextmanager
    def record(root):
        start = time.perf_counter()
        with running(PROGRAMS / "pmon_scripted", "record", "--sysroot", root, "-a", "--per-cpu",
                     "-o", folder / "rows") as process:
            while not size_of(folder / "rows"):
                assert process.poll() is None
                time.sleep(0.001)
            start_ms = 1e3 * (time.perf_counter() - start)
            (folder / "rows").unlink()
            time.sleep(0.6)
            yield process, start_ms

    @contextmanager
    def heat_map(root):
        with window_of(desktop, screen, PROGRAMS / "perfmonitor_scripted", "--sysroot", root,
                       "--all-cpus", "-e", "ipc") as (process, _, first_frame_ms):
            yield process, first_frame_ms

    (folder / "rows").unlink(missing_ok=True)
    compare(report, options, "`record -a --per-cpu`", record)
    with Desktop(folder) as desktop:
        screen = Screen(desktop)
        compare(report, options, "All CPUs view", heat_map)
