"""Running pmon, and skipping what this host cannot do."""
import contextlib
import functools
import json
import os
import shutil
import subprocess
import time

import pytest

from support.paths import PMON, WORKLOADS
from support.rows import totals

TOUCH_PAGES = WORKLOADS / "touch_pages"
CPUS = sorted(os.sched_getaffinity(0))
PATIENCE_S = 60


def command(*args, wrap=()):
    return [str(word) for word in (*wrap, PMON, *args)]


def environment(extra=None):
    return {**os.environ, "LC_ALL": "C.UTF-8", "XDG_CONFIG_HOME": "/nonexistent", **(extra or {})}


def events(*specs):
    return [word for spec in specs for word in ("-e", spec)]


def pmon(*args, status=0, wrap=(), env=None, **options):
    done = subprocess.run(command(*args, wrap=wrap), env=environment(env), capture_output=True,
                          text=True, timeout=PATIENCE_S, **options)
    assert status in (None, done.returncode), done.stderr
    return done


def stat(specs, *program, **options):
    """Each spec's value."""
    done = pmon("stat", "--json", *events(*specs), "--", *program, **options)
    return {spec: event["value"] for spec, event in totals(done.stdout).items()}


@contextlib.contextmanager
def running(argv, env=None, **options):
    with subprocess.Popen(argv, env=environment(env), text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def line_count(path):
    # pmon tries a new output file and removes it, so one that exists may be gone when it is read.
    try:
        return path.read_bytes().count(b"\n")
    except FileNotFoundError:
        return 0


def wait_for_lines(path, count):
    deadline = time.monotonic() + PATIENCE_S
    while line_count(path) < count:
        assert time.monotonic() < deadline, "the lines never came"
        time.sleep(0.01)


def stop(process):
    process.terminate()
    assert process.wait(PATIENCE_S) == 0


@functools.cache
def info():
    return json.loads(pmon("info", "--json").stdout)


def need_permission(kind="whole_cpus"):
    if info()[kind]["status"] != "ok":
        pytest.skip(info()[kind]["reason"])


def two_cores():
    cores = [core for core in info()["cores"] if core["cpus"][0] in CPUS]
    if len(cores) < 2:
        pytest.skip("this needs two cores")
    return cores[:2]


def need_tool(name):
    if not shutil.which(name):
        pytest.skip(f"this needs {name}")


def in_namespace(kind, script=":"):
    """What to put before a command to run it in a private namespace, after `script`."""
    argv = ["unshare", f"--{kind}", "sh", "-ec", f'{script}\nexec "$@"', "sh"]
    done = subprocess.run([*argv, "true"], capture_output=True, text=True)
    if done.returncode:
        pytest.skip(f"no private {kind} namespace here: {done.stderr}")
    return argv


def perf_stat(event, *target):
    """The count and the nanoseconds that it took."""
    need_tool("perf")
    done = subprocess.run(["perf", "stat", "-x;", "-e", event, *map(str, target)], text=True,
                          env=environment(), capture_output=True)
    if done.returncode:
        pytest.skip(f"perf does not work here: {done.stderr}")
    fields = done.stderr.splitlines()[-1].split(";")
    return int(fields[0]), int(fields[3])
