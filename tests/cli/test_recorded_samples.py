"""record --profile, and profile -i."""
import json
import shutil
import signal
import stat
import subprocess
import time

import pytest

from cli.driving import (PATIENCE_S, command, line_count, need_permission, need_tool, pmon,
                         running, wait_for_lines)
from support.paths import SOURCE, WORKLOADS

TWO_CALLERS = WORKLOADS / "two_callers"
PINNED = SOURCE / "tests" / "recording" / "version-1" / "run.txt"
RECORD = ("record", "--profile", "-e", "task-clock")


def beside(recording):
    return recording.with_name(recording.name + ".samples")


def rank(recording, *options):
    return json.loads(pmon("profile", "--json", "-i", recording, *options).stdout)


def stacks(recording, *options):
    text = pmon("profile", "--format", "folded", "-i", recording, *options).stdout
    return {stack: int(weight) for stack, weight in (line.rsplit(" ", 1)
                                                     for line in text.splitlines())}


def share(weights, part):
    return 100 * sum(weight for stack, weight in weights.items() if part in stack) / sum(
        weights.values())


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Of a program that is gone: first it computes, and then it waits."""
    need_permission("own_programs")
    folder = tmp_path_factory.mktemp("recorded")
    program = shutil.copy(TWO_CALLERS, folder / "gone")
    pmon(*RECORD, "-o", folder / "run.txt", "--",
         "sh", "-c", '"$0" callers 480 && "$0" waits 400', program)
    program.unlink()
    return folder / "run.txt"


@pytest.fixture
def copied(recorded, tmp_path):
    for path in (recorded, beside(recorded)):
        shutil.copy(path, tmp_path / path.name.replace("run", "copy"))
    return tmp_path / "copy.txt"


def test_table_stays_plain_and_samples_private(recorded):
    assert recorded.read_text().startswith("time\telapsed_s\ttask-clock")
    assert stat.S_IMODE(beside(recorded).stat().st_mode) == 0o600
    assert sorted(path.name for path in recorded.parent.iterdir()) == ["run.txt", "run.txt.samples"]


def test_names_and_lines_outlast_the_program(recorded):
    done = pmon("profile", "-g", "-i", recorded)
    assert "at two_callers.c:" in done.stdout and "direct_caller" in done.stdout
    assert "Sampling was off" not in done.stderr
    assert share(stacks(recorded), ";direct_caller;leaf") == pytest.approx(75, abs=12)


def test_pprof_reads_the_export(recorded, tmp_path):
    need_tool("go")
    pmon("profile", "-i", recorded, "--format", "pprof", "-o", tmp_path / "run.pb.gz")
    top = subprocess.run(["go", "tool", "pprof", "-top", "-lines", tmp_path / "run.pb.gz"],
                         capture_output=True, text=True, check=True).stdout
    first = top.split("cum%\n")[1].splitlines()[0]
    assert " leaf " in first and "two_callers.c:" in first


def test_waits_are_recorded(recorded):
    waits = json.loads(pmon("profile", "--json", "--waits", "-i", recorded).stdout)
    assert waits["samples"] > 0
    assert "gone" in [program["name"] for program in waits["programs"]]


def test_periods_add_up_and_match_the_rows(recorded):
    rows = [line.split("\t") for line in recorded.read_text().splitlines()[1:]]
    middle = rows[2][1]
    before, after = rank(recorded, "--to", middle), rank(recorded, "--from", middle)
    assert before["samples"] > 0 and after["samples"] > 0
    assert before["samples"] + after["samples"] == rank(recorded)["samples"]


@pytest.mark.parametrize("name", ["run.csv", "run.jsonl"])
def test_other_formats_and_targets(name, tmp_path):
    need_permission()
    pmon(*RECORD, "-a", "--per-cpu", "-o", tmp_path / name, "--", TWO_CALLERS, "callers", 80)
    assert share(stacks(tmp_path / name), ";leaf") > 0


def test_samples_file_stands_for_its_recording(recorded, copied):
    whole = rank(recorded)["samples"]
    assert rank(beside(copied))["samples"] == whole
    assert pmon("summary", beside(copied)).stdout == pmon("summary", copied).stdout
    copied.unlink()
    assert rank(beside(copied))["samples"] == whole


def test_table_that_was_cut_short_limits_the_period(recorded, copied):
    lines = copied.read_text().splitlines()[:4]
    copied.write_text("\r\n".join(line.replace("\t", ";") for line in lines) + "\r\n")
    assert rank(copied)["samples"] == rank(recorded, "--to", lines[-1].split("\t")[1])["samples"]


def test_stale_samples_are_refused_and_the_table_opens(copied):
    pmon("record", "-e", "task-clock", "-o", copied, "--", "sleep", "0.25")
    assert "belongs to another recording" in pmon("profile", "-i", copied, status=1).stderr
    assert "task-clock" in pmon("summary", copied).stdout


def test_killed_recording_keeps_its_samples(tmp_path):
    need_permission("own_programs")
    path = tmp_path / "run.txt"
    with running([TWO_CALLERS, "callers", str(PATIENCE_S * 1000)]) as program:
        with running(command(*RECORD, "-o", path, "-p", program.pid)) as recorder:
            wait_for_lines(path, 2)
            deadline = time.monotonic() + PATIENCE_S
            while " leaf " not in pmon("profile", "-i", path, status=None).stdout:
                assert time.monotonic() < deadline, "the names never came"
            wait_for_lines(path, line_count(path) + 1)
            recorder.send_signal(signal.SIGKILL)
            recorder.wait()
    done = pmon("profile", "-i", path)
    assert " leaf " in done.stdout and "is unfinished" in done.stderr


@pytest.mark.parametrize("output", [(), ("-o", "-"), ("-o", "/dev/stdout"), ("-o", "/dev/null")])
def test_streams_are_refused(output, tmp_path):
    with open(tmp_path / "out", "w") as file:
        done = subprocess.run(command(*RECORD, *output, "--", "touch", tmp_path / "ran"),
                              stdout=file, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2 and "needs -o FILE" in done.stderr
    assert not (tmp_path / "ran").exists()


def test_unwritable_samples_are_refused_before_the_command_runs(tmp_path):
    need_permission("own_programs")
    (tmp_path / "run.txt").write_text("older")
    (tmp_path / "run.txt.samples").mkdir()
    done = pmon(*RECORD, "-o", tmp_path / "run.txt", "--", "touch", tmp_path / "ran", status=1)
    assert "run.txt.samples: Is a directory" in done.stderr
    assert (tmp_path / "run.txt").read_text() == "older" and not (tmp_path / "ran").exists()


def test_reading_needs_no_machine():
    assert rank(PINNED, "--sysroot", "/nonexistent", "--unlock")["samples"] > 0


@pytest.mark.parametrize("options, status, message", [
    (("-a",), 2, "takes no target"),
    (("-p", "1"), 2, "takes no target"),
    (("-F", "99"), 2, "takes no target"),
    (("--", "true"), 2, "takes no target"),
    (("--from", "0.5"), 2, "lasts from 0.000 s to 0.400 s"),
    (("--from", "0.2", "--to", "0.1"), 2, "less than --to"),
    (("--from", "0,2"), 2, "such as 2.5"),
    (("-e", "cycles"), 1, "has samples by page-faults"),
])
def test_wrong_calls(options, status, message):
    assert message in pmon("profile", "-i", PINNED, *options, status=status).stderr


def test_what_cannot_be_ranked(copied):
    assert "go with -i" in pmon("profile", "--from", "1", status=2).stderr
    assert "needs a file's name" in pmon("profile", "-i", "-", status=2).stderr
    assert "would overwrite" in pmon("profile", "-i", copied, "-o", beside(copied), status=2).stderr
    beside(copied).unlink()
    assert "pmon record --profile" in pmon("profile", "-i", copied, status=1).stderr


def test_waits_that_were_not_recorded():
    done = pmon("profile", "--waits", "-i", PINNED.with_name("flat.txt"), status=1)
    assert "recorded without waits" in done.stderr
