"""pmon record --when, on real programs. tests/sink has the shapes of spikes."""
import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from cli.driving import (PATIENCE_S, TOUCH_PAGES, command, in_namespace, need_permission,
                         need_tool, pmon, running, stop)
from support.paths import RELEASE, SOURCE, WORKLOADS
from support.rows import Rows

SPIKE = WORKLOADS / "spike"
FAULTS = 60000
NEVER = ["-e", "os.sched.forks", "--when", "os.sched.forks>1e12"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}


@contextlib.contextmanager
def catching(folder, *arguments, program=SPIKE):
    """Of a program that has said that it is ready."""
    need_permission("own_programs")
    with running(command("record", "-o", folder, *arguments, "--", program, FAULTS),
                 **PIPES) as process:
        assert process.stdout.readline() == "ready\n"
        yield process


def spike(process):
    process.stdin.write("\n")
    process.stdin.flush()
    assert process.stdout.readline() == "done\n"


def next_catch(process):
    path, summary = process.stdout.readline().split("\t")
    return Path(path), summary


def test_one_spike_gives_one_file_that_stands_alone(tmp_path):
    folder, program = tmp_path / "new" / "caught", shutil.copy(SPIKE, tmp_path)
    with catching(folder, "--profile", "--when", "Page-Faults > 5k", "--before", "0,5", "--after",
                  "1", program=program) as process:
        time.sleep(1.5)
        spike(process)
        path, summary = next_catch(process)
        time.sleep(0.5)
        assert process.communicate(timeout=PATIENCE_S)[0] == "" and process.returncode == 0
    os.remove(program)
    assert sorted(os.listdir(folder)) == [path.name, path.name + ".samples"]
    assert re.search(r"page-faults reached \d.*top function: .*cause_spike", summary)
    rows = Rows(path.read_text())
    assert FAULTS - 1 <= rows.total("page-faults") <= FAULTS + 20
    start, end = re.search(r"_at_(.*)-(.*)s\.txt$", path.name).groups()
    assert float(start) >= 0.499 and rows.rows[-1]["elapsed_s"] >= float(end) + 0.999

    folded = pmon("profile", "-i", path, "--from", start, "--to", end, "--format", "folded").stdout
    assert re.search(r"^spike;.*;main;cause_spike\b", folded, re.M)
    need_tool("go")
    pmon("profile", "-i", path, "--format", "pprof", "-o", tmp_path / "spike.pb.gz")
    top = subprocess.run(["go", "tool", "pprof", "-top", "-cum", tmp_path / "spike.pb.gz"],
                         capture_output=True, text=True, check=True).stdout
    assert "cause_spike" in top


def test_count_ends_the_catching(tmp_path):
    (tmp_path / "other").write_text("kept")
    with catching(tmp_path, "-e", "page-faults", "--when", "page-faults>5k", "--before", 0.2,
                  "--after", 0.5, "--count", 2, "--format", "jsonl") as process:
        paths = []
        for _ in range(2):
            spike(process)
            paths.append(next_catch(process)[0])
        spike(process)
        assert process.communicate(timeout=PATIENCE_S)[0] == ""
    assert sorted(tmp_path.iterdir()) == [*paths, tmp_path / "other"]
    assert Rows(paths[1].read_text()).total("page-faults") == pytest.approx(FAULTS, abs=20)


@pytest.mark.parametrize("ending", ["exit", "signal"])
def test_the_end_of_the_run_saves_the_catch_in_progress(tmp_path, ending):
    with catching(tmp_path, "-e", "page-faults", "--when", "page-faults>5k", "--after", 600,
                  "-I", 1000) as process:
        spike(process)
        if ending == "signal":
            process.terminate()
        else:
            process.stdin.close()
        path, _ = next_catch(process)
    assert Rows(path.read_text()).total("page-faults") >= FAULTS


def test_sigusr2_fires_it_and_spares_the_command(tmp_path):
    with catching(tmp_path, *NEVER, "--after", 0.1) as process:
        for _ in range(2):
            process.send_signal(signal.SIGUSR2)
            assert "fired by hand" in next_catch(process)[1]
        spike(process)
        process.communicate(timeout=PATIENCE_S)
    assert process.returncode == 0 and len(os.listdir(tmp_path)) == 2
    blocked = pmon("record", *NEVER, "-o", tmp_path, "--", "grep", "SigBlk", "/proc/self/status")
    assert not int(blocked.stdout.split()[1], 16) >> signal.SIGUSR2 - 1 & 1


def test_a_condition_out_of_range_waits_for_sigusr2(tmp_path):
    with running(command("record", "-a", "--per-cpu", "-e", "cpu-busy", "--when", "cpu-busy>100%",
                         "--after", 0, "-o", tmp_path), stderr=subprocess.PIPE, **PIPES) as process:
        assert "only SIGUSR2" in process.stderr.readline()
        process.send_signal(signal.SIGUSR2)
        path, _ = next_catch(process)
        stop(process)
    assert json.loads(pmon("summary", "--json", path).stdout)["rows"] >= 1


@pytest.mark.parametrize("arguments, status, message", [
    (["-e", "cpu-busy", "--when", "ipc<1"], 2, "names no column"),
    (["--when", "no-such-event>1"], 2, "no-such-event"),
    (["--when", "cpu-busy"], 2, "not a condition"),
    (["-e", "cpu-busy", "-e", "netburst::TC_deliver_mode:DD", "--when",
      "netburst::TC_deliver_mode:DD>1"], 1, "can never be met"),
    ([*NEVER, "--before", "-1"], 2, "--before"),
    ([*NEVER, "--after", "2h"], 2, "--after"),
    ([*NEVER, "--count", "0"], 2, "--count"),
    ([*NEVER, "-e", "cpu-busy", "-I", 1, "--before", 3600, "--after", 3600], 2, "8000000 values"),
    ([*NEVER, "-o", "-"], 2, "-o FOLDER"),
    ([*NEVER, "-o", "/dev/null"], 1, "Cannot save catches"),
    ([*NEVER, *NEVER], 2, "Give one --when"),
    (["--before", 1], 2, "go with --when")])
def test_refused_at_the_start(tmp_path, arguments, status, message):
    done = pmon("record", "-o", "caught", *arguments, "--", "touch", "ran", status=status,
                cwd=tmp_path)
    assert message in done.stderr and not os.listdir(tmp_path)


def test_a_full_disk_leaves_no_part_of_a_catch(tmp_path):
    need_permission("own_programs")
    full = in_namespace("mount", f"mount -t tmpfs -o size=4k tmpfs {tmp_path}; "
                        f"echo > {tmp_path}/filler")
    done = pmon("record", "-e", "page-faults", "--when", "page-faults>5k", "-o", tmp_path, "--",
                TOUCH_PAGES, 5000, status=1,
                wrap=[*full, "sh", "-c", f'"$@" || {{ ls -A {tmp_path}; exit 1; }}', "sh"])
    assert "could not be saved" in done.stderr and "No space left" in done.stderr
    assert done.stdout == "filler\n"


def test_a_failure_is_told_while_the_command_runs(tmp_path):
    need_permission("own_programs")
    argv = [RELEASE / "src" / "pmon", "record", "-e", "page-faults", "--when", "page-faults>5k",
            "--after", "0", "-o", "caught", "--", "sh", "-c",
            f"rmdir caught; touch caught; {TOUCH_PAGES} 5000; read -r _"]
    with running(argv, cwd=tmp_path, stderr=subprocess.PIPE, **PIPES) as process:
        assert "runs on without being recorded" in str(process.stderr.readline())
        assert process.poll() is None


def footprint(pid):
    """Its private memory in bytes, and its descriptors."""
    status = Path(f"/proc/{pid}/status").read_text()
    return 1024 * int(re.search(r"RssAnon:\s+(\d+)", status)[1]), len(os.listdir(f"/proc/{pid}/fd"))


def least_footprint(pid, seconds):
    """Memory swings as a cache fills and empties. A file of code is open while it is read."""
    footprints = []
    for _ in range(round(seconds * 4)):
        time.sleep(0.25)
        footprints.append(footprint(pid))
    return tuple(map(min, zip(*footprints)))


# Not "enduring": the memory follows the pace of the build, which other load would change.
@pytest.mark.full
def test_armed_for_ten_minutes_of_a_build(tmp_path):
    need_permission("own_programs")
    seconds = int(os.environ.get("PMON_SOAK_SECONDS", 600))
    build = (f"while :; do for file in {SOURCE}/tests/workloads/*.c; do "
             "cc -O2 -D_GNU_SOURCE -pthread -o built $file && rm built; done; done")
    argv = [RELEASE / "src" / "pmon", "record", "--profile", *NEVER, "--before", "5", "--after",
            "1", "-o", "caught", "--", "sh", "-c", build]
    with running(argv, cwd=tmp_path, **PIPES) as process:
        footprints = []
        for _ in range(20):
            footprints.append(least_footprint(process.pid, seconds / 20))
            process.send_signal(signal.SIGUSR2)
            assert "top function" in next_catch(process)[1]
        process.terminate()
        process.wait(PATIENCE_S)
    print(footprints)
    memory, descriptors = zip(*footprints)
    assert min(descriptors[-5:]) <= max(descriptors[:5])
    assert min(memory[-5:]) <= max(memory[2:7]) + (1 << 20)
