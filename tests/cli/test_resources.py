"""Whatever runs out, pmon counts or names it, and never aborts or blames something else."""
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from cli.driving import PATIENCE_S, environment, events, need_permission, need_tool, pmon, running
from support import unlock
from support.paths import RELEASE

# A sanitizer needs descriptors, threads and terabytes of its own.
PLAIN_PMON = RELEASE / "src" / "pmon"
SPECS = events("page-faults", "task-clock", "os.sched.forks")
ROW = ["-n", 1, "-I", 1]
CALLS = {
    "info": ["info"],
    "list": ["list", "page-faults"],
    "encode": ["encode", "skl::UOPS_ISSUED:ANY"],
    "summary": ["summary", "{recording}"],
    "stat": ["stat", *SPECS, "-o", "{output}", "--", "true"],
    "record-core": ["record", *SPECS, *ROW, "-o", "{output}"],
    "record-cpu": ["record", *SPECS, *ROW, "-C", min(os.sched_getaffinity(0))],
    "record-all": ["record", *SPECS, *ROW, "-a", "--per-cpu"],
    "record-process": ["record", *SPECS, *ROW, "-p", "{pid}"],
    "record-command": ["record", *SPECS, "-o", "{output}", "--", "true"],
    "profile-command": ["profile", "-o", "{output}", "--", "true"],
    "profile-all": ["profile", "-a", "--", "true"],
}
QUICK = ["stat", "record-all", "record-process", "profile-command"]
EVERY_CALL = [name if name in QUICK else pytest.param(name, marks=pytest.mark.full)
              for name in CALLS]


@pytest.fixture(scope="module")
def threaded():
    script = """if True:
        import sys, threading
        threading.Thread(target=sys.stdin.read).start()
        print(flush=True)"""
    with running([sys.executable, "-S", "-c", script], stdin=subprocess.PIPE,
                 stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process.pid


@pytest.fixture
def sweep(name, threaded, tmp_path):
    """Runs the call under rising limits, until it no longer meets one."""
    need_permission()
    recording, output = tmp_path / "recording", tmp_path / "output"
    recording.write_text("elapsed_s\ta\n1\t1\n")
    args = [str(word).format(recording=recording, output=output, pid=threaded)
            for word in CALLS[name]]

    def run(wrap):
        output.unlink(missing_ok=True)
        return subprocess.run([*wrap, PLAIN_PMON, *args], env=environment(), text=True,
                              capture_output=True, timeout=PATIENCE_S)

    def run_all(wraps, cause):
        usual = run([]).stderr.splitlines()
        for wrap in wraps:
            done = run(wrap)
            if done.returncode == 127 and "error while loading" in done.stderr:
                continue
            new = [line for line in done.stderr.splitlines() if line not in usual]
            assert not any("unsupported" in line or "offline" in line for line in new), wrap
            if done.returncode == 0 and cause not in done.stderr:
                return
            assert done.returncode in (0, 1), (wrap, done.stderr)
            assert done.returncode == 0 or not output.exists()
            assert cause in done.stderr, wrap
        pytest.fail("no limit was high enough")
    return run_all


@pytest.mark.parametrize("name", EVERY_CALL)
def test_descriptors(sweep):
    sweep((["prlimit", f"--nofile={count}"] for count in range(4, 10_000)), "open files")


@pytest.mark.parametrize("name", EVERY_CALL)
def test_address_space(sweep):
    sweep((["prlimit", f"--as={mebibytes << 20}"] for mebibytes in range(8, 10_000, 2)),
          "not enough memory")


@pytest.fixture
def stranger():
    """A user with no processes who may count, and reach the build."""
    need_tool("setpriv")
    user = random.randrange(100_000, 1 << 30)
    wrap = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups",
            "--inh-caps=+perfmon,+dac_override", "--ambient-caps=+perfmon,+dac_override"]
    if subprocess.run([*wrap, "true"], capture_output=True).returncode:
        pytest.skip("becoming another user needs root")
    return wrap


@pytest.mark.parametrize("name", EVERY_CALL)
def test_threads(sweep, stranger):
    sweep(([*stranger, "prlimit", f"--nproc={count}"] for count in range(1, 10_000)),
          "processes and threads")


def test_functions_keep_their_names_at_the_lowest_limit_that_samples():
    need_permission("own_programs")
    argv = [PLAIN_PMON, "profile", "--json", "--", RELEASE / "tests/workloads/two_functions", "100"]

    def functions(*wrap):
        done = subprocess.run([*wrap, *argv], env=environment(), capture_output=True,
                              timeout=PATIENCE_S)
        ranked = [] if done.returncode else json.loads(done.stdout)["functions"]
        return [function["name"] for function in ranked]
    lowest = next(filter(None, (functions("prlimit", f"--nofile={n}") for n in range(13, 10_000))))
    assert functions()[0] in lowest


def test_soft_limit_is_raised_and_the_hard_one_explained():
    need_permission("own_programs")
    specs = events(*(f"software/config=2,config1={number}/u" for number in range(100)))

    def results(limits):
        done = pmon("stat", "--json", *specs, "--", "true", wrap=["prlimit", f"--nofile={limits}"])
        return {(event["status"], event["reason_code"])
                for event in json.loads(done.stdout)["events"]}
    assert results("16:1000") == {("ok", None)}
    assert results("64") == {("ok", None), ("no-counter", "file-limit")}


@pytest.mark.parametrize("how", ["--ignore-signal=CHLD", "--block-signal=CHLD"])
def test_pkexecs_status_survives_the_handling_of_sigchld(stranger, how):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        # The user must find both programs without any privilege.
        os.chmod(folder, 0o755)
        unlock.stage(Path(folder))
        program = shutil.copy(PLAIN_PMON, folder)
        pkexec = Path(folder, "pkexec")
        pkexec.write_text("#!/bin/sh\nexit 126\n")
        pkexec.chmod(0o755)
        argv = [*stranger, "env", how, f"PATH={folder}", program, "info", "--unlock"]
        done = subprocess.run(argv, env=environment(), text=True, capture_output=True,
                              timeout=PATIENCE_S)
    assert done.returncode == 1 and "prompt was cancelled" in done.stderr
