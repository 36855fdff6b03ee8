"""pmon stat -r, and pmon compare with its gate."""
import json
import random
import signal
import statistics
import subprocess

import pytest
from pytest import approx

from cli.driving import (PATIENCE_S, TOUCH_PAGES, command, need_permission, pmon, running,
                         wait_for_lines)
from support.paths import WORKLOADS

LIMIT = "--fail-if", "page-faults>+2%"


def write_result(path, extra=None, **columns):
    events = [{"spec": spec, "value": None, "runs": runs} for spec, runs in columns.items()]
    path.write_text(json.dumps({"events": events, **(extra or {})}))
    return path


def write_recording(path, rates, step=1):
    rows = "".join(f"{step * (row + 1)}\t{'' if rate is None else rate}\n"
                   for row, rate in enumerate(rates))
    path.write_text("elapsed_s\tfaults [1/s]\n" + rows)
    return path


def compare(*args, **options):
    return json.loads(pmon("compare", "--json", *args, **options).stdout)


def test_the_gate_on_a_real_program(tmp_path):
    need_permission("own_programs")
    for name, pages in {"base": 4000, "same": 4000, "worse": 4200, "better": 3600}.items():
        pmon("stat", "-r", 5, "--json", "-o", name, "-e", "page-faults", TOUCH_PAGES, pages,
             cwd=tmp_path)
    [event] = json.loads((tmp_path / "base").read_text())["events"]
    assert len(event["runs"]) == 5 and event["value"] == approx(statistics.mean(event["runs"]))
    assert event["deviation"] == approx(statistics.stdev(event["runs"]))
    [change] = compare("base", "worse", *LIMIT, status=3, cwd=tmp_path)["events"]
    assert 4 < change["low"] < change["change"] < change["high"] < 6
    pmon("compare", "base", "same", *LIMIT, cwd=tmp_path)
    assert "lower" in pmon("compare", "base", "better", *LIMIT, cwd=tmp_path).stdout
    pmon("compare", "base", "better", "--fail-if", "page-faults<-2%", status=3, cwd=tmp_path)


def test_repeats_have_hooks_statuses_and_a_spread(tmp_path):
    done = pmon("stat", "-r3", "-e", "duration_time", "--pre", "echo a >>log", "--post",
                "echo c >>log", "sh", "-c", "echo b >>log; test $(wc -l <log) != 5", cwd=tmp_path,
                status=1)
    assert (tmp_path / "log").read_text().split() == list("abc" * 3)
    assert "Run 2 ended with the status 1" in done.stderr
    assert "duration_time  (± " in done.stdout and "Means of 3 runs" in done.stdout
    assert "--pre ended with the status 9" in pmon(
        "stat", "-n", "--pre", "exit 9", "true", status=1).stderr


def test_an_interrupted_run_is_left_out(tmp_path):
    script = "echo >>log; test $(wc -l <log) -lt 3 || exec sleep 60"
    with running(command("stat", "-r", 0, "--json", "-n", "sh", "-c", script), cwd=tmp_path,
                 stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        wait_for_lines(tmp_path / "log", 3)
        process.send_signal(signal.SIGTERM)
        out, said = process.communicate(timeout=PATIENCE_S)
    assert len(json.loads(out)["elapsed_runs_s"]) == 2 and "Run 3 was interrupted" in said


@pytest.mark.parametrize("before, after, limit, status, words", [
    ([100.5, 110, 90], [104, 114.5, 94], "x>+2%", 4, "within the noise; more runs"),
    ([100], [200], "x>+2%", 4, "one run cannot tell"),
    ([100, 101], [None, 100], "x>+2%", 4, "no value after"),
    ([100, 101], [100, 101], "y>+2%", 4, "neither side has"),
    ([0, 0, 0], [0, 0, 0], "x>+2%", 0, "kept"),
    ([0, 0, 0], [50, 51, 52], "X > 2 %", 3, "exceeded"),
    ([-100.5, -100.4, -100.6], [-90.5, -90.4, -90.6], "x>+5%", 3, "+9.95%"),
    ([100.5, 100.4, 100.6], [99.5, 99.4, 99.6], "x>-2%", 3, "exceeded"),
    ([1, 2], [1, 2], "x<2%", 2, "a sign"),
    ([1, 2], [1, 2], "x>2", 2, "in per cent"),
    ([1, "2"], [1, 2], "x>2%", 1, "a number or null"),
])
def test_limits(tmp_path, before, after, limit, status, words):
    done = pmon("compare", write_result(tmp_path / "a", x=before),
                write_result(tmp_path / "b", x=after), "--fail-if", limit, status=status)
    assert words in done.stdout + done.stderr


def test_what_differs_is_said(tmp_path):
    before = write_result(tmp_path / "a", {"processor": "One", "command": "old"}, x=[1], gone=[1])
    after = tmp_path / "b"
    after.write_text(json.dumps({"processor": "Two", "cpus": [0, 1], "exit_status": 1, "events": [
        {"spec": "x", "value": 2, "counted": 50}, {"spec": "new", "value": 1}]}))
    report = compare(before, after, "--fail-if", "gone>1%", status=4)
    assert (report["only_before"], report["only_after"]) == (["gone"], ["new"])
    assert [event["change"] for event in report["events"]] == [100]
    assert report["warnings"] == [
        "The machines differ: One, and Two.", "The targets differ: old, and CPUs 0, 1.",
        "In a run after, the command failed.",
        "x was counted for 100% of the time before, and for 50% after."]


def test_results_among_a_commands_output_and_through_a_pipe(tmp_path):
    text = "".join(pmon("stat", "--json", "-n", "printf", "{noise").stdout for _ in range(2))
    (tmp_path / "two").write_text("\ufeff" + text.replace("\n", "\r\n"))
    report = compare(tmp_path / "two", "-", input=text)
    assert (report["runs_before"], report["runs_after"]) == (2, 2)
    assert report["events"][0]["result"] == "noise"
    assert "cut off" in pmon("compare", tmp_path / "two", "-", input=text[:-9], status=1).stderr


def test_a_recording_is_one_run_and_a_folder_several(tmp_path):
    dice = random.Random(1)
    for side, mean, rows in ("a", 1000, 200), ("b", 2000, 100):
        (tmp_path / side).mkdir()
        for run in range(4):
            write_recording(tmp_path / side / f"{run}.txt",
                            [dice.gauss(mean, 10) for _ in range(rows)])
    report = compare("a/0.txt", "b/0.txt", "--fail-if", "faults>+2%", status=4, cwd=tmp_path)
    [rate], [total] = report["events"], report["totals"]
    assert rate["change"] == approx(100, abs=1) and total["change"] == approx(0, abs=1)
    assert (rate["low"], rate["high"], rate["result"]) == (None, None, "one-run")
    assert "The lengths differ" in report["warnings"][0]
    pmon("compare", "a", "b", "--fail-if", "faults rate>+2%", status=3, cwd=tmp_path)
    pmon("compare", "a", "b", "--fail-if", "faults total>+2%", cwd=tmp_path)
    gaps = write_recording(tmp_path / "gaps", [1000, None])
    assert compare(gaps, gaps)["totals"][0]["before"] is None
    assert "two of a kind" in pmon("compare", gaps, write_result(tmp_path / "r", x=[1]),
                                   status=1).stderr


def test_the_functions_that_changed_most(tmp_path):
    need_permission("own_programs")
    renamed = tmp_path / "renamed"
    renamed.write_bytes((WORKLOADS / "two_functions").read_bytes())
    renamed.chmod(0o755)
    for name, program, ms in ("a", WORKLOADS / "two_functions", 200), ("b", renamed, 600):
        pmon("record", "--profile", "-e", "task-clock", "-o", tmp_path / name, "--", program, ms)
    functions = compare("a", "b", cwd=tmp_path)["functions"]
    assert [function["name"] for function in functions[:2]] == ["major_work", "minor_work"]
    assert functions[0]["after"] == approx(3 * functions[0]["before"], rel=0.3)
    assert functions[0]["beyond_sampling_error"]
    assert "major_work  renamed\n" in pmon("compare", "a", "b", cwd=tmp_path).stdout


def test_appended_results_are_runs(tmp_path):
    for _ in range(3):
        pmon("stat", "--json-output", "--append", "-o", tmp_path / "a", "-n", "true")
    assert compare(tmp_path / "a", tmp_path / "a")["runs_before"] == 3


@pytest.mark.parametrize("before, after, status",
                         [(0, 139, 4), (139, 139, 4), (0, 1, 4), (1, 1, 0)])
def test_a_broken_run_keeps_no_limit(before, after, status, tmp_path):
    compare(write_result(tmp_path / "a", {"exit_status": before}, x=[900, 901, 902]),
            write_result(tmp_path / "b", {"exit_status": after}, x=[90, 91, 92]),
            "--fail-if", "x>+2%", status=status)


@pytest.mark.parametrize("name, status", [("x", 4), ("x total", 3), ("x rate", 0)])
def test_a_slower_recording_does_not_hide_its_total(name, status, tmp_path):
    for side, rate, rows in ("a", 1000, 2), ("b", 500, 6):
        (tmp_path / side).mkdir()
        for run in range(3):
            (tmp_path / side / str(run)).write_text("elapsed_s\tx [1/s]\n" + "".join(
                f"{row + 1}\t{rate + run}\n" for row in range(rows)))
    compare(tmp_path / "a", tmp_path / "b", "--fail-if", f"{name}>+2%", status=status)


def test_a_run_that_ends_in_the_delay_has_no_result():
    done = pmon("stat", "-n", "-D", 60_000, "--json", "true", status=1)
    assert "delay" in done.stderr and not done.stdout
