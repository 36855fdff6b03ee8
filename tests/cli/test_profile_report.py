"""What pmon profile prints: groups, callers, lines, waits and the formats of other tools."""
import json
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from cli.driving import command, environment, need_permission, need_tool, pmon
from support.paths import WORKLOADS

TWO_CALLERS = WORKLOADS / "two_callers"
FLAMEGRAPH = Path(shutil.which("flamegraph.pl") or "/usr/share/perl5/Devel/NYTProf/flamegraph.pl")
MOSTLY = pytest.approx(75, abs=15)


@pytest.fixture(autouse=True)
def permission():
    need_permission("own_programs")


def profile(*options, job="callers", milliseconds=200):
    return pmon("profile", *options, "--", TWO_CALLERS, job, milliseconds).stdout


def named(entries, name):
    return next(entry for entry in entries if entry["name"] == name)


def share_of(pattern, text):
    return float(re.search(rf"([\d.]+)%[^%\n]*{pattern}", text)[1])


def test_table_tells_callers_and_lines():
    table = profile("-g")
    assert "Cut stacks: " in table
    assert share_of("← direct_caller ← callers ← main\n", table) == MOSTLY
    assert re.search(r"← compare ←[^%]*sorting_caller", table)
    assert share_of(r"at two_callers\.c:\d+", table) > 30


def test_json_has_the_call_graph():
    ranking = json.loads(profile("-g", "--format", "json"))
    leaf = named(ranking["call_graph"], "leaf")
    assert named(leaf["callers"], "direct_caller")["share"] == MOSTLY
    assert leaf["lines"][0]["file"].endswith("two_callers.c")
    assert named(ranking["functions"], "leaf")["total"] == leaf["total"]
    assert named(ranking["call_graph"], "main")["total"] > 80
    assert ranking["cut_share"] == pytest.approx(sum(cut["share"] for cut in ranking["cuts"]))
    for key in ("programs", "processes", "threads", "modules", "functions"):
        assert sum(entry["share"] for entry in ranking[key]) == pytest.approx(100)


def test_flat_json_claims_nothing_about_stacks():
    ranking = json.loads(profile("--json", milliseconds=40))
    assert ranking["stacks"] == "none"
    assert not {"cut_share", "call_graph", "total"} & {*ranking, *ranking["functions"][0]}


@pytest.mark.parametrize("options", [[], ["-g"]], ids=["flat", "stacks"])
def test_groups(options):
    table = profile(*options, "--by", "thread", job="threads")
    assert share_of(r"worker-2 \(\d+, in two_callers\)", table) == MOSTLY
    assert re.search(r"\d  two_callers\n.*  leaf\n", profile(*options, "--by", "module"))


def test_processes_add_up_by_program_and_a_short_list_ends_with_the_rest():
    script = f"for i in $(seq 14); do {TWO_CALLERS} callers 20; done"
    by_program = pmon("profile", "--", "sh", "-c", script).stdout
    assert share_of(r"two_callers \(14 processes\)", by_program) > 60
    table = pmon("profile", "--by", "process", "--", "sh", "-c", script).stdout
    rows = re.findall(r"^ *([\d.]+)% +\d+  (\S.*)", table, re.M)
    assert len(rows) == 11 and re.match(r"and \d+ more", rows[-1][1])
    assert sum(float(share) for share, _ in rows) == pytest.approx(100, abs=0.6)


def test_waits():
    ranking = json.loads(profile("--waits", "--json", job="waits"))
    assert ranking["event"] == "off-cpu" and ranking["seconds"] > 0.15
    for entry in (ranking, named(ranking["threads"], "two_callers")):
        assert entry["blocked"] + entry["preempted"] == pytest.approx(100)
    assert re.search(r"\[blocked\]\n.*← long_wait", profile("--waits", job="waits"), re.S)


def test_flamegraph_reads_folded_stacks():
    if not FLAMEGRAPH.exists():
        pytest.skip("this needs flamegraph.pl")
    folded = profile("--format", "folded")
    assert all(re.fullmatch(r"[^;]+(;[^;]+)+ \d+", line) for line in folded.splitlines())
    done = subprocess.run(["perl", FLAMEGRAPH], input=folded, capture_output=True, text=True,
                          check=True)
    assert "Ignored" not in done.stderr
    titles = "\n".join(node.text for node in ElementTree.fromstring(done.stdout).iterfind(
        ".//{*}title"))
    assert float(re.search(r"^direct_caller \(\d+ samples, ([\d.]+)%", titles, re.M)[1]) == MOSTLY


@pytest.mark.parametrize("options, job, kind, function", [
    ("-g", "callers", "cpu", "direct_caller"), ("--waits", "waits", "off-cpu", "long_wait")])
def test_pprof_reads_the_export(options, job, kind, function, tmp_path):
    need_tool("go")
    path = tmp_path / "profile.pb.gz"
    profile(options, "--format", "pprof", "-o", path, job=job)

    def pprof(*words):
        done = subprocess.run(["go", "tool", "pprof", *words, path], capture_output=True, text=True,
                              env={**os.environ, "GOTOOLCHAIN": "local"}, check=True)
        assert done.stderr == ""
        return done.stdout

    top = pprof("-top", "-lines", "-cum")
    assert f"Type: {kind}\n" in top and "File: two_callers\n" in top
    assert share_of(rf"  {function} \S*two_callers\.c:\d+", top) > 20
    assert re.search(r"thread: .*\n.*: two_callers\n", pprof("-tags"))


def test_pprof_is_not_for_a_terminal(tmp_path):
    outer, inner = pty.openpty()
    with open(outer), open(inner) as terminal:
        argv = command("profile", "--format", "pprof", "--", "touch", tmp_path / "x")
        done = subprocess.run(argv, stdout=terminal, stderr=subprocess.PIPE, text=True,
                              env=environment())
    assert done.returncode == 2 and "-o profile.pb.gz" in done.stderr
    assert not (tmp_path / "x").exists()


def test_rate():
    assert 10 <= json.loads(profile("--json", "-F100"))["samples"] <= 100
    assert "no effect" in pmon("profile", "-F", 99, "-e", "page-faults", "--", "true").stderr


def test_duration_ends_the_command():
    assert pmon("profile", "--duration", 0.1, "--", "sleep", 100).stdout.startswith("Ranked by")
    pmon("profile", "--duration", 0.1, "--", "sh", "-c", "kill -STOP $$")
    pmon("profile", "--duration", 100, "--", "false", status=1)
    rows = pmon("record", "--duration", 0.2, "-e", "cpu-busy").stdout.splitlines()
    assert 1 <= len(rows) - 1 <= 2


@pytest.mark.parametrize("words, message", [
    ("-F 0", "from 1 to"), ("-F fast", "from 1 to"), ("--by core", "program, process"),
    ("--format svg", "folded or pprof"), ("--json --format folded", "not both"),
    ("--waits -e page-faults", "does not go with -e"), ("--duration 0", "such as 2.5"),
    ("--duration 1,5", "such as 2.5"), ("--duration nan", "such as 2.5")])
def test_wrong_calls(words, message):
    assert message in pmon("profile", *words.split(), "--", "true", status=2).stderr


def test_an_export_is_alone_on_the_standard_output():
    need_permission("own_programs")
    done = pmon("profile", "--format", "folded", "--", "sh", "-c", "echo hello")
    assert "hello" in done.stderr and "hello" not in done.stdout
