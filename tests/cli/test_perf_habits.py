"""What perf's users type."""
import json
import re
import subprocess

import pytest
from pytest import approx

from cli.driving import (CPUS, TOUCH_PAGES, command, environment, in_namespace, need_permission,
                         need_tool, pmon)
from support.paths import MACHINES, WORKLOADS

# Those of perf-stat(1) in Linux 6.12, with a value where they take one.
STAT_OPTIONS = """-i --no-inherit -b1 --bpf-counters --bpf-attr-map=x --pfm-events=cs --no-scale -d
    --detailed -ddd -r2 --repeat=2 -B --big-num --no-big-num -A --no-aggr -n --null -v -x; --table
    --for-each-cgroup=x --append --log-fd=2 --control=fd:3 --pre=true --post=true -I100
    --interval-clear --timeout=100 --metric-only --per-socket --per-die --per-cluster
    --per-cache=l3 --per-core --per-thread --per-node -D1 -T --metric-no-group --metric-no-merge
    --metric-no-threshold --quiet -Mcpu-busy -MTopdownL1 --no-merge --hybrid-merge --topdown
    --record-tpebs --td-level=2 --smi-cost --all-kernel --all-user --percore-show-thread --summary
    --no-csv-summary --cputype=core -j --sync record report""".split()
LIST_OPTIONS = """-d --desc --no-desc -v --long-desc --debug --details --deprecated --unit=cpu -j
    -ofile --raw-dump hw sw cache hwcache metric metricgroup""".split()


def specs_of(*args, **options):
    done = pmon("stat", "--json", *args, "true", **options)
    return [event["name"].removesuffix(":u") for event in json.loads(done.stdout)["events"]]


@pytest.mark.parametrize("name, options", [("stat", STAT_OPTIONS), ("list", LIST_OPTIONS)])
def test_each_option_works_or_names_another_way(name, options):
    for option in options:
        words = ["-e", "duration_time", "-a", option, "true"] if name == "stat" else [option, "cyc"]
        done = pmon(name, *words, status=None)
        assert done.returncode in (0, 2) and "Unknown" not in done.stderr, option
        assert not done.returncode or re.search(r"\. \S.*\.$|, use ", done.stderr), done.stderr


def test_a_command_without_dashes_keeps_its_own_options():
    done = pmon("stat", "-ne", "x", "-x,", "--log-fd", 2, "echo", "-e", "--", "-aI5", "--json")
    assert done.stdout == "-- -aI5 --json\n" and ",ns,duration_time," in done.stderr


def test_the_fields_are_perfs():
    need_permission("own_programs")
    need_tool("perf")
    words = ["stat", "-r3", "-x", "\\t", "-e", "page-faults,task-clock", "--log-fd", "1",
             str(TOUCH_PAGES), "5000"]
    perfs, ours = ([line.split("\t") for line in subprocess.check_output(
        argv, env=environment(), text=True).splitlines() if line and line[0] != "#"]
        for argv in (["perf", *words], command(*words)))
    assert len(ours) == len(perfs) == 2
    for own, other in zip(ours, perfs):
        assert len(own) == len(other) and own[1:3] == other[1:3] and own[5] == other[5]
        assert own[3].endswith("%") and other[3].endswith("%")
    assert int(ours[0][0]) == approx(int(perfs[0][0]), rel=0.01)
    assert int(ours[1][4]) == approx(1e6 * float(ours[1][0]), rel=0.05)


def test_intervals_add_up_and_open_again(tmp_path):
    need_permission()
    path = tmp_path / "out.csv"
    pmon("stat", "-aAI20", "-x,", "--interval-count", 4, "-e", "cs,duration_time", "-o", path)
    lines = [line.split(",") for line in path.read_text().splitlines()]
    assert len({line[0] for line in lines}) == 4 and lines[0][1] == f"CPU{CPUS[0]}"
    passed = sum(int(line[2]) for line in lines if line[4] == "duration_time" and line[2][0] != "<")
    assert passed == approx(1e9 * float(lines[-1][0]), abs=10)
    columns = json.loads(pmon("summary", "--json", path).stdout)["columns"]
    assert sum(column["total"] for column in columns if column["name"].startswith("cs")) == approx(
        sum(int(line[2]) for line in lines if line[4] == "cs"))
    pmon("stat", "-n", "--append", "-o", path, "true")
    assert len(path.read_text().splitlines()) == len(lines) + 2
    assert "not open for writing" in pmon("stat", "-n", "--log-fd", 57, "true", status=2).stderr


def test_a_commands_times():
    done = pmon("stat", "--json", "-e", "duration_time,user_time,system_time",
                WORKLOADS / "two_functions", 200)
    report = json.loads(done.stdout)
    duration, user, system = (event["value"] for event in report["events"])
    assert duration == approx(1e9 * report["elapsed_s"]) and not done.stderr
    assert 2e8 <= 1.1 * (user + system) <= 1.2 * duration
    assert "only" not in pmon("record", "-n", 1, "-e", "user_time,duration_time").stderr
    assert "Use task-clock" in pmon("record", "-e", "user_time", "--", "true", status=1).stderr


@pytest.mark.parametrize("text, names", [
    ("faults,mpki=1000*{faults}/{task-clock}", ["faults", "mpki"]),
    ("a/b=min(1,{faults})/2,x=max({faults},2),faults", ["a/b", "x", "faults"]),
    ("{faults,task-clock},g{minor-faults}:u", ["faults", "task-clock", "minor-faults"]),
    ("{software/config=2,name=one/,faults/period=9,name='a,b:c=1'/}:W", ["one", "a,b:c=1"]),
    ("faults:ppp,faults:P,faults:uD", ["faults:ppp", "faults:P", "faults:uD"]),
])
def test_lists_and_groups(text, names):
    need_permission("own_programs")
    assert specs_of("-e", text) == names


def test_a_pattern_gives_each_tracepoint_or_their_sum():
    need_permission()
    wrap = in_namespace("mount", "mount -t tracefs none /sys/kernel/tracing")
    done = pmon("stat", "--json", "-e", "sched:sched_process_e*,all={sched:sched_process_e*}",
                "-e", "duration_time", "true", wrap=wrap)
    *each, total, duration = (event["value"] for event in json.loads(done.stdout)["events"])
    assert each == [1, 1] and total * duration / 1e9 == approx(2, rel=1e-4)
    assert "Unknown event" in pmon("stat", "-e", "sched:no*", "true", wrap=wrap, status=2).stderr


@pytest.mark.parametrize("machine, spelt, plain", [
    ("alderlake", "cpu_*/cycles/pp", "cycles"),
    ("skylake", "cycles:ukhpp", "cycles"),
    ("skylake", "cpu/event=0xc3,period=1003/Su", "rc3:u"),
    ("skylake", "r1c3/cmask=2/", "r20001c3"),
    ("skylake", "MEM_LOAD_RETIRED:L1_HIT:e:c=1:pp", "MEM_LOAD_RETIRED:L1_HIT:e:c=1"),
    ("skylake", "LLC-misses", "LLC-load-misses"),
    ("skylake", "l1d-miss-write", "L1-dcache-store-misses"),
    ("skylake", "Data-TLB-speculative-read", "dTLB-prefetches"),
    ("skylakex-2s", "*imc*/cas_count_read/", "uncore_imc/cas_count_read/"),
    ("skylakex-2s", "uncore_imc_*/event=4/", "uncore_imc/event=4/"),
])
def test_spellings_encode_alike(machine, spelt, plain):
    def counters(spec):
        report = json.loads(pmon("encode", "--json", "--sysroot", MACHINES / machine, spec).stdout)
        return [{**counter, "event": None} for counter in report["counters"]]
    assert counters(spelt) == counters(plain)


@pytest.mark.parametrize("spec, words", [
    ("cycles:G", "with -p"), ("cycles:h", "Use :u"), ("cycles:R", "--event-list"),
    ("cpu/event=1,percore=1/", "--per-core"), ("cycles/call-graph=fp/", "profile -g"),
    ("cpu/event=1,freq=99/", "profile -F"), ("cpu/event=1,period=x/", "a number"),
    ("mem:0x1000:w", "breakpoints"), ("uncore_*/event=1/", "Name one"),
    ("faults/umask=1/", "only name="), ("cyclez:pp", "“cyclez”"),
])
def test_spellings_that_are_refused_say_what_to_do(spec, words):
    assert words in pmon("encode", "--sysroot", MACHINES / "skylakex-2s", spec, status=2).stderr


def test_a_period_is_kept_when_sampling():
    need_permission("own_programs")
    report = json.loads(pmon("profile", "--json", "-e", "page-faults/period=500/", "--",
                             TOUCH_PAGES, 10000).stdout)
    assert report["samples"] == approx(20, abs=2)
