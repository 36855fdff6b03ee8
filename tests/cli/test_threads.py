"""-t, lists of processes and threads, and a row for each thread."""
import json
import re
import signal
import subprocess

import pytest

from cli.driving import (PATIENCE_S, command, line_count, need_permission, pmon, running, stop,
                         wait_for_lines)
from support.crew import Crew
from support.desktop import wait_for
from support.rows import Rows

PAGES = 10_000


@pytest.fixture(autouse=True)
def may_count():
    need_permission("own_programs")


def faults(path, target, work):
    """The recording of what WORK causes."""
    with running(command("record", *target, "-I", 20, "-e", "page-faults", "-o", path)) as recorder:
        wait_for_lines(path, 2)
        work()
        wait_for_lines(path, line_count(path) + 2)
        stop(recorder)
    return Rows(path.read_text())


@pytest.mark.parametrize("chosen, share", [("a", 1), ("ac", 5), ("aa", 1)])
def test_threads_are_counted_without_their_siblings(tmp_path, chosen, share):
    with Crew() as crew:
        tids = {name: crew.order("start", name) for name in "abc"}
        rows = faults(tmp_path / "run.txt", ["-t", ",".join(str(tids[name]) for name in chosen)],
                      lambda: [crew.order("touch", name, PAGES << i)
                               for i, name in enumerate("abc")])
    assert rows.total("page-faults") == pytest.approx(share * PAGES, rel=0.01)


def test_a_list_of_processes_is_added_up_and_ends_with_the_last(tmp_path):
    path = tmp_path / "run.txt"
    with Crew() as one, Crew() as other:
        for crew in one, other:
            crew.order("start", "a")
        with running(command("record", "-p", f"{one.pid},{other.pid}", "-I", 20, "-e", "faults",
                             "-o", path)) as recorder:
            for crew in one, other:
                wait_for_lines(path, line_count(path) + 3)
                crew.order("touch", "a", PAGES)
                crew.communicate()
            assert recorder.wait(PATIENCE_S) == 0
    assert Rows(path.read_text()).total("faults") == pytest.approx(2 * PAGES, rel=0.01)


def test_a_thread_that_ends_ends_the_recording(tmp_path):
    path = tmp_path / "run.txt"
    with Crew() as crew:
        with running(command("record", "-t", crew.order("start", "a"), "-o", path)) as recorder:
            wait_for_lines(path, 2)
            crew.order("end", "a")
            assert recorder.wait(PATIENCE_S) == 0


def test_a_thread_is_profiled_without_its_siblings():
    with Crew() as crew:
        tid, _ = crew.order("start", "chosen"), crew.order("start", "other")
        with running(command("profile", "--json", "-t", tid, "--duration", 1),
                     stdout=subprocess.PIPE) as profiler:
            while profiler.poll() is None:
                crew.order("spin", "chosen", 20)
                crew.order("spin", "other", 20)
            threads = json.load(profiler.stdout)["threads"]
    assert [(thread["name"], thread["tid"]) for thread in threads] == [("chosen", tid)]


@pytest.mark.parametrize("name", ["run.txt", "run.csv", "run.jsonl"])
def test_each_thread_has_its_rows_as_it_comes_and_goes(tmp_path, name):
    path = tmp_path / name
    with Crew() as crew:
        early = crew.order("start", "early")
        with running(command("record", "-p", crew.pid, "--per-thread", "-I", 20, "-e", "faults",
                             "-o", path)) as recorder:
            wait_for_lines(path, 3)
            crew.order("touch", "early", PAGES)
            crew.order("end", "early")
            late = crew.order("start", "=late,one")
            wait_for(lambda: path.read_text().count("late,one") > 1, "the new thread")
            crew.order("touch", "=late,one", 2 * PAGES)
            wait_for_lines(path, line_count(path) + 6)
            recorder.send_signal(signal.SIGINT)
            assert recorder.wait(PATIENCE_S) == 0
    summary = json.loads(pmon("summary", "--json", path).stdout)
    columns = {column["name"]: column for column in summary["columns"]}
    assert {name: column["total"] for name, column in columns.items()} == pytest.approx(
        {f"faults (crew {crew.pid})": 0, f"faults (early {early})": PAGES,
         f"faults (=late,one {late})": 2 * PAGES}, abs=100)
    assert (columns[f"faults (early {early})"]["values"]
            < columns[f"faults (crew {crew.pid})"]["values"])
    assert name == "run.jsonl" or not re.search('[,\t]"?=late', path.read_text())


def test_a_short_command_goes_by_its_own_name():
    done = pmon("record", "--per-thread", "-I", 60000, "-e", "faults", "--", "true")
    assert {line.split("\t")[3] for line in done.stdout.splitlines()[1:]} == {"true"}


@pytest.mark.parametrize("words, status, message", [
    (["-t", "1,x"], 2, "-t"), (["-p", "1,-2"], 2, "-p"), (["-t", "4194303"], 1, "4194303"),
    (["-t", "1", "-p", "1"], 2, "one of"), (["--per-thread"], 2, "--per-thread"),
    (["-G", "x", "-t", "1"], 2, "-G")])
def test_mistakes_are_named(words, status, message):
    assert message in pmon("record", "-n", 1, *words, status=status).stderr
