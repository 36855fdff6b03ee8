"""A limit that is stated is exact: that many work, and one more is refused."""
import json
import os

import pytest

from cli.driving import events, pmon
from support.paths import RELEASE

EVENT = "{os.memory.total}"
MIB = 1 << 20


def assert_exact(attempt, limit, words, **options):
    """`attempt(n)` gives pmon's arguments."""
    assert words not in pmon(*attempt(limit), **options).stderr
    beyond = pmon(*attempt(limit + 1), status=None, **options)
    assert beyond.returncode in (1, 2) and words in beyond.stderr


@pytest.fixture
def config(tmp_path):
    (tmp_path / "perfmonitor").mkdir()
    return tmp_path / "perfmonitor"


def count(spec):
    return ["stat", "-e", spec, "--", "true"]


def steps(number):
    """A formula of that many events, numbers and operators."""
    return "-" * (number % 2 == 0) + EVENT + "+1" * ((number - 1) // 2)


@pytest.mark.parametrize("attempt, limit, words", [
    (lambda n: ["stat", *events(*(f"x{i}={EVENT}" for i in range(n))), "--", "true"], 1024,
     "at most 1024 events"),
    (lambda n: count(f"={EVENT}".rjust(n, "x")), 1024, "at most 1024 bytes"),
    (lambda n: count(f"x={'(' * n}{EVENT}{')' * n}"), 32, "more than 32 deep"),
    (lambda n: count(f"x={steps(n)}"), 512, "the limit is 512"),
    (lambda n: ["record", "-e", f"x={EVENT}", "-I", n, "--", "true"], 60_000, "to 60000"),
    (lambda n: ["record", "-e", f"x={EVENT}", "-I", 1, "-n", n, "--", "true"], 2**31 - 1,
     "to 2147483647"),
], ids=["events", "spec", "parentheses", "steps", "interval", "rows"])
def test_arguments(attempt, limit, words):
    assert_exact(attempt, limit, words)


def metrics(number):
    return "".join(f"[m{i}]\nFormula={EVENT}\n" for i in range(number))


def chain(depth):
    return "".join(f"[m{i}]\nFormula={{m{i + 1}}}\n" for i in range(depth)) + (
        f"[m{depth}]\nFormula={EVENT}\n")


def uses(number):
    """Only alternatives that fail can use so many within the limit on steps."""
    many, rest = divmod(number, 32)
    return (f"[m0]\nFormula={'{b}|' * many}{'{a}|' * rest}{EVENT}\n"
            f"[b]\nFormula={'|'.join(['{a}'] * 31)}\n[a]\nFormula={{absent/event=1/}}\n")


@pytest.mark.parametrize("text, limit, words", [
    (metrics, 2000, "at most 2000 metrics"),
    (lambda n: "[Processor]\nMatch=*\n" + metrics(n), 2000, "at most 2000 metrics"),
    (lambda n: (metrics(1) + "#").ljust(n, "x"), MIB, "larger than the limit"),
    (chain, 32, "32 deep"),
    (uses, 1024, "at most 1024 times"),
    (lambda n: f"[m0]\nFormula={{m1}}\n[m1]\nAxis=share\nFormula={steps(n)}\n", 512,
     "the limit is 512"),
], ids=["metrics", "metrics-and-processor", "size", "depth", "uses", "steps-of-a-share"])
def test_metric_files(config, text, limit, words):
    def attempt(number):
        (config / "a.metrics").write_text(text(number))
        return count("m0")
    assert_exact(attempt, limit, words, env={"XDG_CONFIG_HOME": str(config.parent)})


def event_list(extra):
    event = {"EventName": "MY.EVENT", "EventCode": "0x1", "UMask": "0x1"}
    return f'{{"Extra": {extra}, "Events": [{json.dumps(event)}]}}'


@pytest.mark.parametrize("text, limit, words", [
    (lambda n: event_list("[" * (n - 1) + "]" * (n - 1)), 32, "more than 32 deep"),
    pytest.param(lambda n: event_list("0").ljust(n), 32 * MIB, "larger than the limit",
                 marks=pytest.mark.full),
], ids=["depth", "size"])
def test_event_lists(tmp_path, text, limit, words):
    def attempt(number):
        (tmp_path / "list.json").write_text(text(number))
        return ["info", "--event-list", tmp_path / "list.json"]
    assert_exact(attempt, limit, words)


def table(columns, rows=1):
    titles = "".join(f"\tc{i}" for i in range(columns))
    cells = "\t1" * columns
    return f"elapsed_s{titles}\n" + "".join(f"{i + 1}{cells}\n" for i in range(rows))


def nested_header(depth):
    header, rows = pmon("record", "-e", f"x={EVENT}", "--format", "jsonl", "--",
                        "true").stdout.split("\n", 1)
    return f'{header[:-1]},"extra":{"[" * (depth - 1)}{"]" * (depth - 1)}}}\n{rows}'


def four_on_cpus(number):
    rows = "".join(f"1\t{cpu}\t1\t1\t1\t1\n" for cpu in range(number))
    return f"elapsed_s\tcpu\ta\tb\tc\td\n{rows}"


@pytest.mark.parametrize("text, limit, words", [
    (table, 256, "at most 256 events"),
    (four_on_cpus, 16_384 // 4, "at most 16384"),
    (lambda n: "elapsed_s\t".ljust(n, "a") + "\n1\t1\n", 8 * MIB, "longer than 8 MiB"),
    (lambda n: table(1) + "2\t1".ljust(n) + "\n", MIB, "longer than 1 MiB"),
    (nested_header, 16, "line 1"),
    (lambda n: "A title\n" * n + table(1), 99, "not a recording"),
], ids=["events", "cells", "header", "row", "nesting", "lines-above"])
def test_recordings(tmp_path, text, limit, words):
    def attempt(number):
        (tmp_path / "recording").write_text(text(number))
        return ["summary", tmp_path / "recording"]
    assert_exact(attempt, limit, words)


@pytest.mark.full
def test_values_of_a_recording(tmp_path, monkeypatch):
    # Under a sanitizer, reading them takes minutes.
    monkeypatch.setattr("cli.driving.PMON", RELEASE / "src" / "pmon")
    test_recordings(tmp_path, lambda rows: table(250, rows), 1_000_000, "250 million values")


@pytest.mark.parametrize("name", ["a.metrics", "a.json", "presets.ini"])
def test_named_pipe_among_the_users_files_is_refused(config, name):
    os.mkfifo(config / name)
    done = pmon("list", env={"XDG_CONFIG_HOME": str(config.parent)})
    assert f"{name} is not a file" in done.stderr


def test_named_pipe_as_a_list_or_in_a_described_machine_is_refused(tmp_path):
    pipe = tmp_path / "sys/devices/system/cpu/online"
    pipe.parent.mkdir(parents=True)
    os.mkfifo(pipe)
    assert "is not a file" in pmon("info", "--event-list", pipe, status=1).stderr
    assert "Cannot read" in pmon("info", "--sysroot", tmp_path, status=1).stderr
