"""Following a program: every thread counts once, and what is left out is said."""
import contextlib
import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cli.driving import (CPUS, PATIENCE_S, TOUCH_PAGES, command, environment, in_namespace,
                         line_count, need_permission, pmon, running, wait_for_lines)
from support.paths import PMON, WORKLOADS
from support.rows import Rows, totals

RESTLESS = WORKLOADS / "restless"
PAGES = 124
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}


@pytest.fixture(autouse=True)
def permission():
    need_permission("own_programs")


def move_on(program):
    program.stdin.write("\n")
    program.stdin.flush()
    return program.stdout.readline()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_sampling(pid):
    with contextlib.suppress(OSError):
        return any(name.read_text() == "pmon-samples\n"
                   for name in Path(f"/proc/{pid}/task").glob("*/comm"))


@contextlib.contextmanager
def attached(way, pid, path, *options):
    """Runs until the program has ended, and leaves its messages in `said`."""
    own = ["-I", 10, "--format", "jsonl"] if way == "record" else ["--json"]
    with open(path, "w") as output, running(
            command(way, "-p", pid, *own, *options), stdout=subprocess.PIPE,
            stderr=subprocess.PIPE) as monitor, running(["cat"], stdin=monitor.stdout,
                                                        stdout=output) as copy:
        wait_until(lambda: line_count(path) if way == "record" else is_sampling(monitor.pid))
        yield monitor
        monitor.said = monitor.stderr.read()
        assert monitor.wait(PATIENCE_S) == copy.wait(PATIENCE_S) == 0


def samples_in(path, function):
    return sum(entry["samples"] for entry in json.loads(path.read_text())["functions"]
               if entry["name"] == function)


def faults(path, first_row=0):
    rows = Rows(path.read_text())
    counts = [rate * step for rate, step in zip(rows.column(rows.names[0]), rows.steps())]
    return sum(counts[first_row:])


def wait_for_a_row_without_faults(path):
    """Returns its index."""
    def last():
        lines = path.read_text().split("\n")[1:-1]
        return len(lines) - 1, json.loads(lines[-1])["values"][0]
    wait_for_lines(path, line_count(path) + 2)
    while (row := last())[1]:
        time.sleep(0.01)
    return row[0]


# The pool has about 1,000 threads, and telling them apart takes two descriptors on each CPU.
has_descriptors = pytest.mark.skipif(
    2100 * os.cpu_count() > min(resource.getrlimit(resource.RLIMIT_NOFILE)[1] // 4, 16384),
    reason="this needs fewer CPUs, or a higher limit on open files")


@has_descriptors
def test_threads_that_start_while_attaching_count_once(tmp_path):
    path = tmp_path / "rows"
    with running([RESTLESS, "pool"], **PIPES) as program:
        program.stdout.readline()
        with attached("record", program.pid, path, "-e", "page-faults") as monitor:
            threads = int(move_on(program))
            quiet = wait_for_a_row_without_faults(path)
            move_on(program)
    assert "may lack threads" not in monitor.said
    assert faults(path, quiet) == pytest.approx(threads * PAGES, abs=PAGES * 0.9)


@has_descriptors
def test_threads_that_start_while_attaching_are_sampled_once(tmp_path):
    path = tmp_path / "profile"
    with running(["taskset", "-c", str(CPUS[0]), RESTLESS, "pool"], **PIPES) as program:
        program.stdout.readline()
        with attached("profile", program.pid, path, "-e", "page-faults") as monitor:
            threads = int(move_on(program))
            move_on(program)
    assert "too fast" not in monitor.said
    assert samples_in(path, "touch_own_pages") == pytest.approx(threads * PAGES // 31, abs=3)


@pytest.mark.parametrize("way", ["record", "profile"])
def test_process_outlives_its_first_thread(way, tmp_path):
    path = tmp_path / "output"
    with running([RESTLESS, "headless"], **PIPES) as program:
        program.stdout.readline()
        with attached(way, program.pid, path, "-e", "task-clock"):
            move_on(program)
    if way == "record":
        assert Rows(path.read_text()).total("task-clock") > 0.25e9
    else:
        assert samples_in(path, "spin_until") > json.loads(path.read_text())["samples"] / 2


@pytest.mark.parametrize("options", [[], ["--children"]], ids=["without", "with"])
@pytest.mark.parametrize("way", ["record", "profile"])
def test_children_that_already_run(way, options, tmp_path):
    path = tmp_path / "output"
    grandchild = f"sleep 0.03; echo; read line; exec {TOUCH_PAGES} 20000"
    with running(["sh", "-c", f"sh -c '({grandchild}); :'; :"], **PIPES) as program:
        program.stdout.readline()
        with attached(way, program.pid, path, "-e", "page-faults", *options) as monitor:
            move_on(program)
    count = faults(path) if way == "record" else json.loads(path.read_text())["samples"] * 31
    assert count == pytest.approx(20_000 if options else 0, abs=500)
    assert ("2 child processes that already run are left out" in monitor.said) == (not options)


def test_children_option_needs_a_process():
    assert "goes with -p" in pmon("record", "--children", "--", "true", status=2).stderr


def test_short_children_keep_their_share_of_a_profile(tmp_path):
    path = tmp_path / "profile"
    done = pmon("profile", "--json", "-o", path, "--", RESTLESS, "brief", 800)
    own, children = map(float, done.stdout.split())
    processes = json.loads(path.read_text())["processes"]
    parent = max(processes, key=lambda process: process["samples"])
    assert "[unsampled]" in [process["name"] for process in processes]
    assert "[unsampled]" in done.stderr
    assert parent["share"] < 100 * own / (own + children) + 15
    assert sum(process["share"] for process in processes) == pytest.approx(100)


def test_long_children_leave_nothing_unsampled():
    done = pmon("profile", "-e", "page-faults", "--", TOUCH_PAGES, 10_000, 1, 2)
    assert "unsampled" not in done.stdout + done.stderr


def test_every_gap_of_a_stopped_recording_has_its_reason(tmp_path):
    need_permission()
    path = tmp_path / "rows.jsonl"
    specs = ["-e", "page-faults", "-e", "cpu-busy"]
    with running(command("record", "-a", "-I", 1, *specs, "-o", path),
                 stderr=subprocess.PIPE) as monitor:
        wait_for_lines(path, 2)
        monitor.send_signal(signal.SIGSTOP)
        time.sleep(1.5)
        monitor.send_signal(signal.SIGCONT)
        monitor.terminate()
        said = monitor.stderr.read()
    for row in Rows(path.read_text()).rows:
        for column, value in enumerate(row["values"]):
            assert (value is None) == (row["statuses"][column] != "ok")
            if value is None:
                code = row["reasons"][column]["code"]
                assert code != "not-recorded"
                assert code != "counts-lost" or "stopped counting for a moment" in said


def in_pid_namespace(script, *options):
    in_namespace("pid")
    return subprocess.run(["unshare", "--pid", "--fork", *options, sys.executable, "-c", script],
                          env=environment(), capture_output=True, text=True, timeout=PATIENCE_S)


@pytest.mark.parametrize("way", ["record", "profile"])
def test_pid_namespace_with_the_outer_proc(way):
    done = in_pid_namespace(f"""if True:
        import glob, subprocess, time
        program = subprocess.Popen(["sh", "-c", "{RESTLESS} headless; :"], stdin=-1, stdout=-1)
        program.stdout.readline()
        time.sleep(0.03)
        words = ["{PMON}", "{way}", "-e", "task-clock", "-p", str(program.pid)]
        subprocess.run(["{PMON}", "record", *words[2:], "-n1"], stdout=subprocess.DEVNULL)
        monitor = subprocess.Popen([*words, "--children"])
        folder = lambda: open("/proc/thread-self/children").read().split()[-1]
        while not any(open(name).read() in ("pmon-backend\\n", "pmon-samples\\n")
                      for name in glob.glob(f"/proc/{{folder()}}/task/*/comm")):
            time.sleep(0.01)
        program.communicate(b"\\n")
        monitor.wait()""")
    assert "1 child process that already runs is left out" in done.stderr
    if way == "record":
        rows = Rows(done.stdout)
        assert rows.total("task-clock") > 0.25e9
    else:
        assert "spin_until" in done.stdout.splitlines()[3] and "restless" in done.stdout


def test_proc_of_a_namespace_that_does_not_hold_us():
    wrap = in_namespace("mount", "unshare --pid --fork mount -t proc proc /proc")
    if subprocess.run(command("--version", wrap=wrap), capture_output=True).returncode:
        pytest.skip("this build, with its sanitizer, needs /proc/self")
    done = pmon("stat", "--json", "-e", "page-faults", "--", TOUCH_PAGES, 20_000, 1, wrap=wrap)
    assert totals(done.stdout)["page-faults"]["value"] == pytest.approx(40_000, rel=0.01)
    assert "Names are missing" in pmon("profile", "--", "true", wrap=wrap).stderr
    with running(["cat"], **PIPES) as program:
        for way in ("record", "profile"):
            done = pmon(way, "-e", "page-faults", "-p", program.pid, wrap=wrap, status=1)
            assert "another PID namespace" in done.stderr
