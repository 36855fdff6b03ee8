"""Exit statuses, messages, and the shape of the output."""
import json
from datetime import datetime

import pytest

from cli.driving import events, pmon
from support.rows import Rows

LEVEL = "os.memory.total"
ABSENT = "os.net.rx-bytes@no-such-device"


@pytest.mark.parametrize("args, words", [
    ("", "Usage"), ("recrod", "record"), ("record --nope", "--nope"),
    ("record -I 0", "1 to 60000"), ("record -I 60001", "1 to 60000"), ("record -I 1.5", "1.5"),
    ("record -n 0", "-n takes"), ("record --format xml", "xml"), ("record -C x", "-C takes"),
    ("record -C 8000", "offline or absent"), ("record --core 8000", "no core 8000"),
    ("record -a -C 0", "one of"), ("record -p 1 -- true", "does not go with -p"),
    ("record --", "Usage"),
    ("record --per-cpu -- true", "--per-cpu"), ("record -e page-fualts", "page-faults"),
    ("record -e a={cycles", "a={cycles"), ("record" + " -e cs" * 257, "at most 256"),
    ("profile -e page-fualts -- true", "page-faults"),
    ("record sleep 1", "“sleep” is not an option. To run it, put -- before it."),
    ("profile -g true", "put -- before it"), ("topdown true", "put -- before it"),
    ("stat", "Say what to watch"), ("topdown", "Say what to watch"),
    ("stat -p 1 sleep 1", "use --duration"), ("stat -a -p 1", "Give only one of"),
    ("summary --host far run.txt", "without --host"),
], ids=lambda value: value[:30])
def test_wrong_call(args, words):
    done = pmon(*args.split(), status=2)
    assert words in done.stderr and done.stdout == ""


@pytest.mark.parametrize("args, words", [
    (f"record -e {ABSENT}", "Nothing can be counted"),
    (f"record -e {LEVEL} -o /nonexistent/file", "Cannot write to /nonexistent/file"),
    (f"record -e {LEVEL} -o /dev/full", "No space left"),
    (f"stat -e {LEVEL} -o /dev/full -- true", "No space left"),
    ("record -p 2147483647", "no process"), ("info --sysroot /nonexistent", "list of CPUs"),
])
def test_failure(args, words):
    assert words in pmon(*args.split(), status=1).stderr


@pytest.mark.parametrize("name", ["record", "stat"])
def test_wrong_call_runs_nothing_and_keeps_the_file(name, tmp_path):
    (tmp_path / "old").write_text("kept")
    pmon(name, "-e", "nonsense", "-o", "old", "--", "touch", "ran", status=2, cwd=tmp_path)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"old": "kept"}


@pytest.mark.parametrize("name", ["info", "record", "stat", "profile"])
def test_help(name):
    assert name in pmon("--help").stdout
    assert "--sysroot" in pmon(name, "--help").stdout


@pytest.mark.parametrize("ending, delimiter", [("txt", "\t"), ("csv", ","), ("jsonl", None)])
@pytest.mark.parametrize("locale", ["plain", "comma"])
def test_columns_stay_in_place(locale, ending, delimiter, request, tmp_path):
    path = tmp_path / f"rows.{ending}"
    done = pmon("record", "-n", 3, "-I", 10, "-o", path,
                *events(ABSENT, f"a,b=1.5*{{{LEVEL}}}/{{{LEVEL}}}", ABSENT + "2", LEVEL),
                env=request.getfixturevalue("comma_locale") if locale == "comma" else None)
    rows = Rows(path.read_text(), delimiter)
    assert rows.names == [ABSENT, "a,b", ABSENT + "2", LEVEL]
    assert [row["values"][:3] for row in rows.rows] == [[None, 1.5, None]] * 3
    assert min(rows.column(LEVEL)) > 1e6 and min(rows.steps()) > 0
    assert datetime.fromisoformat(rows.rows[0]["time"]).tzinfo
    assert "“a” is no event" in done.stderr.splitlines()[0]
    assert [line.split(": ")[1:3] for line in done.stderr.splitlines()[1:]] == [
        [ABSENT, "offline"], [ABSENT + "2", "offline"]]


def test_missing_total_has_a_status_and_a_code():
    report = json.loads(pmon("stat", "--json", *events(LEVEL, f"x={{{LEVEL}}}/0", ABSENT), "--",
                             "true").stdout)
    assert [(event["status"], event["reason_code"], event["reason"] is None, event["value"] is None)
            for event in report["events"]] == [("ok", None, True, False),
                                               ("gap", "zero-divisor", False, True),
                                               ("offline", "no-such-device", False, True)]


def test_totals_take_no_thread():
    done = pmon("stat", "-o", "/dev/null", *events(LEVEL), "--", "sh", "-c", "ls /proc/$PPID/task")
    assert len(done.stdout.split()) == 1


def test_summary_does_not_read_the_machine():
    done = pmon("summary", "--json", "--sysroot", "/nonexistent", "-",
                input="elapsed_s\tx\n1\t2.5\n")
    assert json.loads(done.stdout)["columns"][0]["mean"] == 2.5


def test_totals_keep_their_decimal_point(comma_locale):
    args = ["stat", *events(f"x=1.5*{{{LEVEL}}}/{{{LEVEL}}}", ABSENT)]
    report = json.loads(pmon(*args, "--json", "--", "true", env=comma_locale).stdout)
    assert [(event["status"], event["value"]) for event in report["events"]] == [
        ("ok", 1.5), ("offline", None)]
    lines = pmon(*args, "--", "true", env=comma_locale).stdout.splitlines()
    assert [line.split()[0] for line in lines[:2]] == ["1.50000", "offline"]


def test_first_run_has_four_live_columns():
    rows = Rows(pmon("record", "-n", 3, "--format", "jsonl").stdout)
    assert rows.rows[-1]["statuses"] == ["ok"] * 4
    assert None not in rows.rows[-1]["values"]


def test_options_are_taken_as_perf_takes_them():
    formula = "a,b={os.memory.free}"
    done = pmon("record", "-n2", "-I10", f"-e{LEVEL},cpu/event=1,umask=2/,os.memory.free",
                "-e", formula, "-e", f"-n={{{LEVEL}}}")
    rows = Rows(done.stdout)
    assert rows.names == [LEVEL, "cpu/event=1,umask=2/", "os.memory.free", "a,b", "'-n"]
    assert len(rows) == 2


def test_help_has_the_command_before_its_options_and_no_host_that_is_refused():
    assert "pmon record [OPTION…] [-- CMD...]" in pmon("record", "--help").stdout
    assert "--host" in pmon("list", "--help").stdout
    assert "--host" not in pmon("summary", "--help").stdout
