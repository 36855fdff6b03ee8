"""Commands and processes: watching them changes nothing for them."""
import os
import signal
import subprocess
import sys

import pytest

from cli.driving import (CPUS, PATIENCE_S, TOUCH_PAGES, command, environment, events,
                         need_permission, pmon, running, wait_for_lines)
from support.rows import Rows, totals

WAYS = {"stat": ["stat"], "record": ["record"], "profile": ["profile"],
        "cpus": ["record", "-C", CPUS[0]]}


@pytest.fixture(params=WAYS)
def watch(request, tmp_path):
    """The arguments before a command."""
    need_permission("whole_cpus" if request.param == "cpus" else "own_programs")
    return [*WAYS[request.param], "-e", "page-faults", "-o", tmp_path / "output", "--"]


def test_streams_and_status_pass_through(watch):
    done = pmon(*watch, "sh", "-c", 'cat; echo "$1" >&2; exit 42', "sh", "--help", input="in",
                status=42)
    assert done.stdout == "in" and "--help\n" in done.stderr


def test_statuses_are_a_shells(watch, tmp_path):
    pmon(*watch, "sh", "-c", "kill -KILL $$", status=128 + signal.SIGKILL)
    assert "Cannot run no-such-program" in pmon(*watch, "no-such-program", status=127).stderr
    assert "Permission denied" in pmon(*watch, tmp_path, status=126).stderr


def test_command_inherits_nothing_of_ours(watch):
    wrap = ["env", "--ignore-signal=USR1,CHLD", "--block-signal=USR2", "prlimit", "--nofile=200:"]
    for look in (["env"], ["ls", "/proc/self/fd"], ["grep", "open files", "/proc/self/limits"],
                 ["grep", "-E", "^(Sig[BIC]|Cpus_allowed|Umask)", "/proc/self/status"]):
        alone = subprocess.check_output([*wrap, *look], env=environment(), text=True)
        # The environment may hold secrets, so a failure shows only the names that differ.
        watched = pmon(*watch, *look, wrap=wrap).stdout
        differing = set(watched.splitlines()) ^ set(alone.splitlines())
        names = [line.split("=")[0] for line in differing]
        assert names == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["INT", "TERM"])
def test_signal_reaches_the_command(watch, number):
    script = ("import signal, sys; wanted = {2, 15}; signal.pthread_sigmask(0, wanted);"
              "print(flush=True); sys.exit(50 + signal.sigwait(wanted))")
    with running(command(*watch, sys.executable, "-c", script), stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(number)
        assert process.wait(PATIENCE_S) == 50 + number
    assert watch[-2].read_text()


def test_process_is_followed_with_its_threads_and_later_children(tmp_path):
    need_permission("own_programs")
    script = f"""if True:
        import mmap, subprocess, sys, threading
        def touch():
            sys.stdin.readline()
            memory = mmap.mmap(-1, 30000 * mmap.PAGESIZE, mmap.MAP_PRIVATE)
            memory.madvise(mmap.MADV_NOHUGEPAGE)
            for page in range(30000):
                memory[page * mmap.PAGESIZE] = 1
        thread = threading.Thread(target=touch)
        thread.start()
        print(flush=True)
        thread.join()
        subprocess.run(["{TOUCH_PAGES}", "20000", "1"])"""
    path = tmp_path / "rows"
    with running([sys.executable, "-c", script], stdin=subprocess.PIPE,
                 stdout=subprocess.PIPE) as program:
        program.stdout.readline()
        with running(command("record", "-p", program.pid, "-I", 10, "-o", path,
                             *events("page-faults", "task-clock"))) as monitor:
            wait_for_lines(path, 1)
            program.stdin.close()
            assert monitor.wait(PATIENCE_S) == 0
    rows = Rows(path.read_text())
    assert None not in rows.column("task-clock")
    assert rows.total(rows.names[0]) == pytest.approx(70_000, rel=0.01)


def test_attaching_to_a_process_that_forks_all_the_time():
    need_permission("own_programs")
    # Its children live until the pipe closes.
    script = """if True:
        import os, time
        print(flush=True)
        for _ in range(400):
            if not os.fork():
                os.read(0, 1)
                os._exit(0)
            time.sleep(0.002)
        os.read(0, 1)"""
    specs = [f"{name}:{mode}" for name in ("faults", "minor-faults", "major-faults")
             for mode in ("uk" if os.geteuid() == 0 else "u")]
    with running([sys.executable, "-S", "-c", script], stdin=subprocess.PIPE,
                 stdout=subprocess.PIPE) as program:
        program.stdout.readline()
        for _ in range(8):
            done = pmon("record", "-p", program.pid, "-n", 1, "-I", 5, *events(*specs))
            assert None not in Rows(done.stdout).rows[0]["values"], done.stderr


def test_event_of_the_whole_machine_is_labelled():
    done = pmon("stat", "--json", "-e", "os.sched.forks", "--", "sh", "-c", "/bin/true; /bin/true")
    event = totals(done.stdout)["os.sched.forks"]
    assert event["value"] >= 1 and not event["own"]
    assert "os.sched.forks" in done.stderr


def test_json_lines_name_the_program_and_reach_a_pipe_while_it_runs():
    with running(command("record", "-e", "os.memory.total", "-I", 20, "--format", "jsonl", "--",
                         "cat"), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        rows = Rows(process.stdout.readline() + process.stdout.readline())
    assert (rows.header["command"], rows.header["interval_ms"], len(rows)) == ("cat", 20, 1)
    assert rows.header["columns"][0]["whole_machine"]
