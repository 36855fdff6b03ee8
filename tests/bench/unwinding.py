"""What call stacks cost, beside perf's."""
import resource
import subprocess

from bench.measure import PMON, WORKLOADS, output, take_turns, words
from support.paths import SOURCE


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def own_seconds(folder, *commands):
    """The CPU time of the commands, without that of the workload that the first one runs."""
    before = children_seconds()
    for command in commands:
        subprocess.run(words(command), cwd=folder, check=True, stdout=subprocess.DEVNULL,
                       stderr=subprocess.DEVNULL)
    workload = sum(map(float, (folder / "times").read_text().split()))
    return {"seconds": children_seconds() - before - workload}


def compilation():
    flags = output("pkg-config", "--cflags", "gio-unix-2.0", "json-glib-1.0").stdout.split()
    return ["gcc", "-O2", "-g", "-c", "-D_GNU_SOURCE", '-DGETTEXT_PACKAGE="perfmonitor"',
            f"-I{SOURCE}/src", *flags, *sorted((SOURCE / "src" / "monitor").glob("*.c"))]


def workloads(options):
    return {
        "one busy thread": [WORKLOADS / "two_callers", "callers", int(options.seconds * 2500)],
        "a build": compilation(),
    }


def perf_record(*target):
    return ["perf", "record", "-o", "perf.data", "--no-buildid-cache", "-e", "cpu-clock",
            "-F", "997", "--call-graph", "dwarf", *target]


def stacks(report, folder, options):
    for name, workload in workloads(options).items():
        timed = ["--", "/usr/bin/time", "-o", "times", "-f", "%U %S", *workload]
        record = perf_record(*timed)
        result = take_turns(
            options.rounds,
            ours=lambda: own_seconds(folder, [PMON, "profile", "-g", *timed]),
            perf=lambda: own_seconds(folder, record, ["perf", "report", "--stdio", "--no-inline"]))
        report.ratio(f"CPU time for the stacks of {name}", result["ours"]["seconds"],
                     "perf record and report", result["perf"]["seconds"], "s", 0.5)
