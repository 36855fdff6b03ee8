"""Opening large recordings, and the size of their samples."""
import time

from bench.measure import PMON, PROGRAMS, output, take_turns
from bench.unwinding import perf_record, workloads


def write_recording(path, rows):
    with open(path, "w") as file:
        file.write("time\telapsed_s\tipc\tl2-success [%]\tpage-faults [1/s]\tclock [Hz]\n")
        for row in range(1, rows + 1):
            file.write(f"2026-01-01T10:{row // 60000 % 60:02}:{row % 60000 / 1000:06.3f}+00:00\t"
                       f"{row / 1000:.6f}\t{1 + row % 997 / 997:.5f}\t{90 + row % 89 / 10:.4f}\t"
                       f"{row % 1009 * 7.5:.3f}\t{3_000_000_000 + row}\n")


def recordings(report, folder, options):
    def summarise(rows):
        start = time.perf_counter()
        # A child of ours would report this interpreter's peak as its own.
        done = output("/usr/bin/time", "-f", "%M", PMON, "summary", folder / f"{rows}.txt")
        return {"s": time.perf_counter() - start, "MB": int(done.stderr) * 1024 / 1e6}

    for rows in (100_000, 1_000_000):
        write_recording(folder / f"{rows}.txt", rows)
    result = take_turns(options.rounds, small=lambda: summarise(100_000),
                        large=lambda: summarise(1_000_000))
    for unit, figure, limit in (("s", "time", 2), ("MB", "peak memory", 150)):
        report.bound(f"opening a million rows, {figure}", result["large"][unit], unit,
                     at_most=limit)
        report.ratio(f"opening a million rows, {figure}", result["large"][unit], "100,000 rows",
                     result["small"][unit], unit, 12)


def samples_file(report, folder, options):
    def size(name, *command):
        output("env", "-C", folder, *command)
        return {"MB": (folder / name).stat().st_size / 1e6}

    def open_hour(kind):
        start = time.perf_counter()
        output(PMON, "profile", "-i", folder / kind, "--from", 3599)
        return {"s": time.perf_counter() - start}

    for name, workload in workloads(options).items():
        result = take_turns(
            options.rounds,
            ours=lambda: size("run.txt.samples", PMON, "record", "--profile", "-o", "run.txt", "--",
                              *workload),
            perf=lambda: size("perf.data", *perf_record("--", *workload)))
        report.ratio(f"the samples file of {name}", result["ours"]["MB"], "perf.data",
                     result["perf"]["MB"], "MB", 0.02)
    for kind in ("server", "compiler"):
        output(PROGRAMS / "record_hour", kind, folder / kind)
        result = take_turns(options.rounds, ours=lambda: open_hour(kind))
        report.bound(f"opening an hour of a {kind}'s samples", result["ours"]["s"], "s", at_most=2)
