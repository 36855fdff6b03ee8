"""Published counters, as pmon sees them."""
import contextlib
import fcntl
import json
import os
import shlex
import struct
import subprocess
import uuid
from pathlib import Path

import pytest

from support.controls import STEERING, printable, raw
from support.paths import BUILD, PMON

PUBLISHER = BUILD / "tests" / "library" / "publisher"
FIRST_NAME = 64 + 40
FIRST_UNIT, FIRST_DESCRIPTION = FIRST_NAME + 64, FIRST_NAME + 88


class Program:
    def __init__(self, stack):
        self.stack = stack
        self.name = f"test-{uuid.uuid4().hex}"
        self.requests, self.queue = (f"app.{self.name}.{each}" for each in ("requests", "queue"))
        self.segment = Path(f"/dev/shm/perfmonitor.{os.geteuid()}.{self.name}")
        stack.callback(self.segment.unlink, missing_ok=True)

    def command(self, *words):
        return [str(PUBLISHER), self.name, *words]

    def spawn(self, command):
        process = self.stack.enter_context(subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        self.stack.callback(process.kill)
        return process

    def start(self, *words):
        process = self.spawn(self.command(*words))
        assert process.stdout.readline() == "ready\n"
        return process

    def stat(self, *command, specs=()):
        done = pmon("stat", "--json", *(f"--event={spec}" for spec in (
            self.requests, self.queue, *specs)), "--", *command)
        return json.loads(done.stdout)["events"]

    def listed(self):
        return pmon("list", self.name).stdout


@pytest.fixture
def program():
    with contextlib.ExitStack() as stack:
        yield Program(stack)


def pmon(*arguments):
    return subprocess.run([PMON, *arguments], stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, timeout=120)


def tell(process, command):
    print(command, file=process.stdin, flush=True)
    return process.stdout.readline()


def total(rows):
    ends = [0] + [row["elapsed_s"] for row in rows]
    return sum((row["values"][0] or 0) * (end - start)
               for row, start, end in zip(rows, ends, ends[1:]))


@pytest.mark.parametrize("ending", ["exit", "close", "crash"])
def test_a_million_from_four_threads(program, ending):
    requests, queue, half = program.stat(*program.command("threads=250000", ending), specs=[
        f"half={{{program.requests}}}/(2*{{{program.requests}}})"])
    assert (requests["value"], requests["unit"], half["value"]) == (1_000_000, "req", 0.5)
    assert (queue["status"], queue["value"]) == ("offline", None)


def test_short_lived_processes_add_up_and_old_counts_do_not(program):
    subprocess.run(program.command("add=777", "crash"))
    one = shlex.join(program.command("add=1", "fork=2", "close"))
    script = f"for i in $(seq 20); do {one} & done; wait; {one}"
    assert program.stat("sh", "-c", script)[0]["value"] == 63


def test_a_run_without_counts_is_zero_and_no_run_is_offline(program):
    assert program.stat(*program.command("exit"))[0]["value"] == 0
    requests = program.stat("true")[0]
    assert (requests["status"], requests["value"]) == ("offline", None)


@pytest.mark.parametrize("interval", ["1", "60000"])
def test_recording_a_command_keeps_every_count(program, interval):
    done = pmon("record", "-e", program.requests, "-I", interval, "--format", "jsonl", "--",
                *program.command("threads=250000", "close"))
    header, *rows = map(json.loads, done.stdout.splitlines())
    # The file's times are rounded to a microsecond.
    assert total(rows) == pytest.approx(1_000_000, rel=0.002)
    if rows[0]["values"][0] is not None:
        assert header["columns"][0]["unit"] == "req/s"


def test_processes_come_and_go(program):
    recorder = program.spawn([PMON, "record", "-e", program.requests, "-e", program.queue,
                              "-I", "10", "--format", "jsonl"])
    recorder.stdout.readline()
    rows = []

    def wait_for(queue):
        for line in recorder.stdout:
            rows.append(json.loads(line))
            if rows[-1]["values"] == [None if queue is None else 0, queue]:
                return rows[-1]["statuses"]
            assert len(rows) < 6000
        pytest.fail("the recording ended")

    assert wait_for(None) == ["offline", "offline"]
    first = program.start("add=1000", "set=5")
    wait_for(5)
    second = program.start("add=2000", "set=-7")
    wait_for(-2)
    tell(first, "crash")
    wait_for(-7)
    tell(second, "close")
    assert wait_for(None) == ["offline", "offline"]
    program.start("add=4000", "set=1")
    assert wait_for(1) == ["ok", "ok"]
    assert total(rows) == pytest.approx(7000, rel=0.01)
    assert {row["values"][1] for row in rows} <= {None, 0, 5, -2, -7, 1}


def test_a_child_has_its_own_gauges(program):
    parent = program.start("set=5", "fork=100")
    assert program.stat("true")[1]["value"] == 5
    tell(parent, "daemon")
    parent.wait()
    assert program.stat("true")[1]["value"] == 0
    tell(parent, "set=9")
    assert program.stat("true")[1]["value"] == 9
    tell(parent, "exit")


def test_listed_as_text_while_it_runs(program):
    process = program.start()
    listed = pmon("list", program.name, "--json").stdout
    assert program.requests in listed and program.queue in listed
    assert '"<b>Requests</b> & more"' in listed and '"Applications"' in listed
    tell(process, "crash")
    process.wait()
    assert program.requests not in program.listed()


def test_a_crash_leaves_nothing_that_piles_up(program):
    subprocess.run(program.command("crash"))
    subprocess.run([PUBLISHER, program.name + "-next", "close"], check=True)
    assert not list(program.segment.parent.glob(program.segment.name + "*"))


@pytest.mark.parametrize("offset, data, status, words", [
    (0, None, "offline", "damaged"),
    (5000, None, "offline", "damaged"),
    (0, b"\xff" * 57408, "offline", "damaged"),
    (1 << 23, b"x", "offline", "damaged"),
    (8, struct.pack("I", 2), "unsupported", "layout"),
    (64, b"\xff" * 57344, "offline", "does not publish"),
    (FIRST_NAME, b"<b>x</b>\0", "offline", "does not publish"),
], ids=["empty", "cut", "overwritten", "huge", "version", "unterminated", "markup"])
def test_a_corrupt_segment_gives_a_reason(program, offset, data, status, words):
    process = program.start()
    with open(program.segment, "r+b") as segment:
        segment.seek(offset)
        segment.write(data) if data else segment.truncate()
    requests = program.stat("true")[0]
    assert (requests["status"], requests["value"]) == (status, None)
    assert words in requests["reason"]
    assert "<b>" not in program.listed()
    process.kill()
    process.wait()
    assert program.stat(*program.command("add=3", "exit"))[0]["value"] == 3


def test_a_declaration_cannot_steer_the_terminal(program):
    program.start()
    with open(program.segment, "r+b") as segment:
        for offset in FIRST_UNIT, FIRST_DESCRIPTION:
            segment.seek(offset)
            segment.write(raw(f"mark{STEERING}"))
    for command in (["list", program.name], ["stat", "-e", program.requests, "--", "true"],
                    ["record", "-n", "1", "-e", program.requests]):
        assert "mark\ufffd[2J" in printable(subprocess.check_output([PMON, *command]))


def test_a_segment_that_others_may_open_is_refused(program):
    program.start()
    assert program.segment.stat().st_mode & 0o777 == 0o600
    program.segment.chmod(0o666)
    assert program.stat("true")[0]["status"] == "denied"
    assert subprocess.run(program.command("exit"), capture_output=True).stdout == b"EACCES\n"


@pytest.mark.full
def test_no_more_processes_than_blocks(program):
    for _ in range(256):
        program.start("set=1")
    assert program.stat("true")[1]["value"] == 256
    assert subprocess.run(program.command("exit"), capture_output=True).stdout == b"EUSERS\n"


@pytest.mark.parametrize("spec", ["app.", "app.x", "app.x.", "app.<b>.y", "app.x.y@no such user",
                                  "app.x.y:u"])
def test_wrong_specs(spec):
    assert pmon("stat", "-e", spec, "--", "true").returncode == 2


def test_file_size_limit_does_not_end_the_publisher(program):
    for size in (0, 57_407):
        done = subprocess.run(["prlimit", f"--fsize={size}", *program.command("exit")],
                              capture_output=True)
        assert (done.returncode, done.stdout) == (1, b"EFBIG\n")
    subprocess.run(["prlimit", "--fsize=57408", *program.command("exit")], check=True)


def test_publisher_that_stopped_while_joining_holds_up_no_other_for_long(program):
    program.start()
    with open(program.segment, "r+b") as segment:
        fcntl.lockf(segment, fcntl.LOCK_EX, 1)
        done = subprocess.run(program.command("exit"), capture_output=True, timeout=120)
    assert done.stdout == b"ETIMEDOUT\n"
