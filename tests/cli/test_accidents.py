"""Whatever befalls a recording, it has whole rows, and the right totals or a marked gap."""
import fcntl
import os
import resource
import signal
import statistics
import subprocess
import time
from datetime import datetime

import pytest

from cli.driving import (CPUS, PATIENCE_S, command, events, in_namespace, line_count,
                         need_permission, pmon, running, stop, two_cores, wait_for_lines)
from support.paths import BUILD, RELEASE
from support.rows import Rows

# A CPU's clock counts a thousand million a second whatever runs, so any loss or spike shows.
RECORD = ["record", "-C", CPUS[-1], *events("page-faults", "cpu-clock", "os.sched.forks")]


@pytest.fixture(autouse=True)
def permission():
    need_permission()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "rows"


def assert_true_to_the_clock(rows):
    """Returns the seconds that are not gaps."""
    seconds = sum(step for rate, step in zip(rows.column("cpu-clock"), rows.steps())
                  if rate is not None)
    assert min(rows.steps()) > 0
    assert rows.total("cpu-clock") == pytest.approx(1e9 * seconds, rel=0.01)
    assert statistics.median(rows.present("cpu-clock")) == pytest.approx(1e9, rel=0.01)
    return seconds


def test_kill_leaves_whole_rows(path):
    with running(command(*RECORD, "-I", 1, "-o", path)):
        wait_for_lines(path, 100)
    assert_true_to_the_clock(Rows(path.read_text()))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_ends_with_a_last_short_row(number, path):
    with running(command(*RECORD, "-I", 60_000, "-o", path,
                         wrap=["env", "--default-signal"])) as process:
        wait_for_lines(path, 1)
        time.sleep(0.1)
        process.send_signal(number)
        assert process.wait(PATIENCE_S) == 0
    rows = Rows(path.read_text())
    assert len(rows) == 1 and None not in rows.rows[0]["values"]
    assert assert_true_to_the_clock(rows) >= 0.1


@pytest.mark.parametrize("interval", [1, 100])
def test_stop_and_continue(interval, path):
    with running(command(*RECORD, "-I", interval, "-o", path)) as process:
        wait_for_lines(path, 2)
        process.send_signal(signal.SIGSTOP)
        time.sleep(1.5)
        process.send_signal(signal.SIGCONT)
        wait_for_lines(path, line_count(path) + 1)
        stop(process)
    rows = Rows(path.read_text())
    assert_true_to_the_clock(rows)
    assert sum(rows.steps()) > 1.5
    assert None not in rows.column("os.sched.forks")


def small_pipe():
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    return open(reader), open(writer, "w")


def test_slow_pipe_merges_rows_and_loses_nothing():
    reader, writer = small_pipe()
    with reader, running(command(*RECORD, "-I", 1, "-n", 2600), stdout=writer,
                         stderr=subprocess.PIPE) as process:
        writer.close()
        text = reader.readline()
        time.sleep(3)
        rows = Rows(text + reader.read())
        assert process.wait(PATIENCE_S) == 0
        assert "too slow" in process.stderr.read() or max(rows.steps()) < 0.5
    assert assert_true_to_the_clock(rows) > 2.6


def test_closed_pipe_ends_quietly():
    with running(command(*RECORD, "-I", 10), stdout=subprocess.PIPE,
                 stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(PATIENCE_S), process.stderr.read()) == (0, "")


def test_stalled_pipe_gets_whole_rows():
    reader, writer = small_pipe()
    with reader, running(command(*RECORD, "-I", 1), stdout=writer) as process:
        writer.close()
        text = reader.readline() + reader.readline()
        time.sleep(0.5)
        process.terminate()
        assert process.wait(PATIENCE_S) in (0, 1)
        assert len(Rows(text + reader.read())) > 0


def test_full_disk_leaves_whole_rows(path):
    wrap = [*in_namespace("mount", f"mount -t tmpfs -o size=8k tmpfs {path.parent}"),
            "sh", "-c", f'"$@"; status=$?; cat {path}; exit $status', "sh"]
    done = pmon(*RECORD, "-I", 1, "-o", path, wrap=wrap, status=1)
    assert "No space left on device" in done.stderr
    assert len(Rows(done.stdout)) > 50


def test_changed_wall_clock_moves_only_the_time_column(path):
    flag = path.with_name("set-back")
    # A sanitizer's runtime would have to be the first library.
    argv = [RELEASE / "src" / "pmon", *map(str, RECORD), "-I", "20", "-o", path]
    with running(argv, env={"LD_PRELOAD": str(BUILD / "tests/cli/libwall_clock.so"),
                            "SET_BACK_IF": str(flag)}) as process:
        wait_for_lines(path, 2)
        flag.touch()
        wait_for_lines(path, line_count(path) + 1)
        stop(process)
    rows = Rows(path.read_text())
    starts = [datetime.fromisoformat(row["time"]).timestamp() - row["elapsed_s"]
              for row in rows.rows]
    assert starts[0] - starts[-1] == pytest.approx(86400, abs=5)
    assert assert_true_to_the_clock(rows) == pytest.approx(sum(rows.steps()))


@pytest.mark.parametrize("wrap", [[], ["taskset", "-c", CPUS[-1]], ["taskset", "-c", CPUS[0]]],
                         ids=["free", "on-the-watched-cpu", "on-another"])
def test_millisecond_rows_lose_no_count(wrap, path):
    pmon(*RECORD, "-I", 1, "-n", 1500, "-o", path, wrap=wrap)
    rows = Rows(path.read_text())
    # Only a backend thread that was kept waiting for a long time leaves a gap.
    assert len(rows) == 1500 and len(rows.present("cpu-clock")) > 1490
    assert statistics.median(rows.steps()) == pytest.approx(0.001, rel=0.05)
    assert_true_to_the_clock(rows)


@pytest.mark.parametrize("leader", ["page-faults", "task-clock", "cpu-clock"])
def test_kernel_takes_the_samples_whatever_leads_the_group(leader, path):
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_nvcsw
    pmon("record", "-C", CPUS[-1], "-e", leader, "-I", 1, "-n", 1000, "-o", path)
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_nvcsw - before < 500
    assert statistics.median(Rows(path.read_text()).steps()) == pytest.approx(0.001, rel=0.05)


def test_our_threads_keep_off_the_watched_core(path):
    core = two_cores()[1]
    with running(command("record", "--core", core["index"], "-o", path)) as process:
        wait_for_lines(path, 2)
        threads = os.listdir(f"/proc/{process.pid}/task")
        assert len(threads) >= 2
        assert all(os.sched_getaffinity(int(thread)).isdisjoint(core["cpus"]) for thread in threads)
