"""Measures PerfMonitor and its peers in turns. Run it as root on an otherwise idle machine."""
import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path

PARTS = {
    "disturbance": "counting", "per_row": "counting", "start_up": "counting",
    "snapshot": "counting", "launch": "drawing", "window": "drawing", "browser": "drawing",
    "first_seconds": "drawing", "states": "drawing",
    "recordings": "reopening", "samples_file": "reopening", "stacks": "unwinding",
    "samples": "ranking", "scale": "scaling", "link": "servers", "scrape": "servers",
}


def main():
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=2, help="of one measurement")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    if len(os.sched_getaffinity(0)) < 2:
        parser.error("the benchmark needs two CPUs")
    paranoid = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
    if os.geteuid() and paranoid > 0:
        parser.error("perf may not count a whole CPU for this user; run the benchmark as root")

    sys.path[0] = str(Path(__file__).resolve().parents[1])
    os.environ["LC_ALL"] = "C.UTF-8"
    report = importlib.import_module("bench.measure").Report()
    for part in options.parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            module = importlib.import_module(f"bench.{PARTS[part]}")
            getattr(module, part)(report, Path(folder), options)
    print(f"\nMedians of {options.rounds} rounds, with their range. "
          f"Targets missed: {report.misses}.")


if __name__ == "__main__":
    main()
