"""However pmon is asked to end, it does, with all that was counted and the right status."""
import contextlib
import os
import pty
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest

from cli.driving import (PATIENCE_S, command, environment, need_permission, pmon, running,
                         wait_for_lines)
from support.rows import Rows

DEFAULTS = ["env", "--default-signal"]
ENDING = [signal.Signals["SIG" + name] for name in
          "HUP INT QUIT USR1 USR2 PIPE ALRM TERM XCPU XFSZ VTALRM PROF IO PWR RTMIN RTMAX".split()]
RECORD = ["record", "-e", "os.memory.total"]
# Says its number, and then sleeps.
SLEEPER = ["sh", "-c", "echo $$; exec sleep 600"]


@pytest.fixture(params=["record", "stat", "profile"])
def watch(request, path):
    need_permission("own_programs")
    return [request.param, "-e", "page-faults", "-o", path, "--"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "output"


def status_field(pid, name):
    return Path(f"/proc/{pid}/status").read_text().split(f"\n{name}:\t")[1].split()[0]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def wait_for_handlers(process):
    wait_until(lambda: int(status_field(process.pid, "SigCgt"), 16) >> signal.SIGTERM - 1 & 1)


@pytest.mark.parametrize("number", ENDING, ids=lambda number: number.name)
def test_signal_writes_the_interval_in_progress(number, path):
    with running(command(*RECORD, "-I", 60_000, "-o", path, wrap=DEFAULTS)) as process:
        wait_for_lines(path, 1)
        process.send_signal(number)
        assert process.wait(PATIENCE_S) == 0
    assert len(Rows(path.read_text())) == 1


@pytest.mark.parametrize("number", [signal.SIGALRM, signal.SIGPIPE, signal.SIGRTMIN],
                         ids=lambda number: number.name)
def test_signal_ends_the_command_and_leaves_the_result(watch, number, path):
    with running(command(*watch, *SLEEPER, wrap=DEFAULTS), stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(number)
        assert process.wait(PATIENCE_S) == 128 + number
    assert "page-faults" in path.read_text()


def test_ignored_signals_stay_so_but_a_script_can_interrupt_its_job(path):
    with running(command(*RECORD, "-I", 5, "-o", path, wrap=["env", "--ignore-signal"])) as process:
        wait_for_lines(path, 1)
        ignored = int(status_field(process.pid, "SigIgn"), 16)
        assert [number.name for number in ENDING if not ignored >> number - 1 & 1] == [
            "SIGINT", "SIGTERM"]
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_S) == 0


@pytest.mark.parametrize("how", ["--ignore-signal=CHLD", "--block-signal=CHLD"])
def test_commands_status_survives_the_handling_of_sigchld(watch, how):
    pmon(*watch, "sh", "-c", "exit 42", wrap=["env", how], status=42)
    look = ["grep", "^Sig[BI]", "/proc/self/status"]
    assert pmon(*watch, *look, wrap=["env", how]).stdout == subprocess.check_output(
        ["env", how, *look], text=True)


def test_stopped_command_is_ended_too(watch):
    with running(command(*watch, *SLEEPER), stdout=subprocess.PIPE) as process:
        sleeper = int(process.stdout.readline())
        os.kill(sleeper, signal.SIGSTOP)
        wait_until(lambda: status_field(sleeper, "State") == "T")
        process.terminate()
        assert process.wait(PATIENCE_S) == 128 + signal.SIGTERM


@contextlib.contextmanager
def leading_a_terminal(*args):
    master, slave = pty.openpty()
    argv = command(*args, wrap=[*DEFAULTS, "setsid", "--ctty"])
    with open(master, "r+b", buffering=0) as terminal, running(
            argv, stdin=slave, stdout=slave, stderr=subprocess.DEVNULL) as process:
        os.close(slave)
        terminal.readline()
        yield process, terminal


def test_closed_terminal_reaches_the_command(watch, path):
    with leading_a_terminal(*watch, *SLEEPER) as (process, terminal):
        terminal.close()
        assert process.wait(PATIENCE_S) == 128 + signal.SIGHUP
    assert "page-faults" in path.read_text()


def test_ctrl_c_reaches_a_command_that_left_our_group(watch):
    script = f"import os; os.setpgid(0, 0); os.execvp('sh', {SLEEPER})"
    with leading_a_terminal(*watch, sys.executable, "-S", "-c", script) as (process, terminal):
        terminal.write(b"\x03")
        assert process.wait(PATIENCE_S) == 128 + signal.SIGINT


def full_pipe():
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(writer, bytes(4096))
    os.set_blocking(writer, True)
    return reader, writer


def stopped_terminal():
    master, slave = pty.openpty()
    termios.tcflow(slave, termios.TCOOFF)
    return master, slave


def test_stalled_output_does_not_outlast_a_signal():
    """All at once, since each takes seconds."""
    need_permission("own_programs")
    sleep = ["-e", "page-faults", "--", "sleep", "600"]
    cases = [(RECORD, [], 1), (RECORD, ["env", "--block-signal=ALRM"], 1),
             *(([way, *sleep], [], 143) for way in ("record", "stat", "profile"))]
    with contextlib.ExitStack() as stack:
        runs = []
        for stall in (full_pipe, stopped_terminal):
            far_end, stalled = stall()
            stack.callback(os.close, far_end)
            stack.callback(os.close, stalled)
            for args, wrap, status in cases:
                process = stack.enter_context(
                    running(command(*args, wrap=wrap), stdout=stalled, stderr=subprocess.PIPE))
                runs.append((process, status))
            runs.append((stack.enter_context(
                running(command(*RECORD), stdout=stalled, stderr=stalled)), 1))
        for process, _ in runs:
            wait_for_handlers(process)
            process.terminate()
        for process, status in runs:
            assert process.wait(PATIENCE_S) == status, process.args
            assert not process.stderr or "stalled for 3 seconds" in process.stderr.read()


def test_output_that_moves_again_in_time_gets_everything():
    reader, writer = full_pipe()
    with open(reader, "rb") as output, subprocess.Popen(command(*RECORD), stdout=writer,
                                                        env=environment()) as process:
        os.close(writer)
        wait_for_handlers(process)
        process.terminate()
        assert len(Rows(output.read().lstrip(b"\0").decode())) >= 1
        assert process.wait(PATIENCE_S) == 0
