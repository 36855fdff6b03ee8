"""An ordinary user, with real polkit."""
import json
import os
from pathlib import Path

import pytest

from cli.driving import CPUS, TOUCH_PAGES, events, running
from support.paths import PMON, WORKLOADS
from support.polkit import UID, PolkitBed
from support.rows import Rows, totals

PARANOID = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
pytestmark = pytest.mark.skipif(PARANOID < 1, reason="this kernel denies nothing")


@pytest.fixture(scope="module")
def bed():
    with PolkitBed("allow") as bed:
        yield bed


def pmon(bed, *args, status=0):
    done = bed.run([PMON, *args])
    assert done.returncode == status, done.stderr
    return done


@pytest.mark.skipif(PARANOID != 2, reason="this needs perf_event_paranoid 2")
def test_program_is_narrowed_to_user_mode(bed):
    specs = events("page-faults", "context-switches", "task-clock", "page-faults:k")
    done = pmon(bed, "stat", "--json", *specs, "--", TOUCH_PAGES, 20_000)
    faults, switches, clock, kernel = totals(done.stdout).values()
    assert (faults["name"], clock["name"]) == ("page-faults:u", "task-clock")
    assert faults["value"] == pytest.approx(20_000, rel=0.01)
    for event in (switches, kernel):
        assert (event["status"], event["value"]) == ("denied", None)
    assert "user mode only" in done.stderr
    rows = Rows(pmon(bed, "record", *specs, "--", "true").stdout)
    assert rows.names[:2] == ["page-faults:u", "context-switches"]
    assert rows.present("context-switches") == []


@pytest.mark.skipif(PARANOID != 2, reason="this needs perf_event_paranoid 2")
def test_recorded_samples_say_what_is_refused(bed):
    record = ["record", "--profile", "-e", "cpu-busy", "-o", "run.txt"]
    done = pmon(bed, *record, "-a", "--", "echo", "ran", status=1)
    assert "--profile:" in done.stderr and "--unlock" in done.stderr and not done.stdout
    done = pmon(bed, *record, "--", WORKLOADS / "two_callers", "callers", 100)
    assert "Only user mode" in done.stderr and "Some waits lack stacks" in done.stderr
    assert "direct_caller" in pmon(bed, "profile", "-g", "-i", "run.txt").stdout


def test_denied_cpu_names_the_cause_and_the_choices(bed):
    done = pmon(bed, "record", "-e", "page-faults", status=1)
    assert f"perf_event_paranoid is {PARANOID}" in done.stderr and "--unlock" in done.stderr
    assert "--unlock" in pmon(bed, "profile", "-a", "--", "true", status=1).stderr
    assert None not in Rows(pmon(bed, "record", "-n", 3).stdout).rows[-1]["values"]


@pytest.mark.parametrize("options", [[], ["--unlock"]], ids=["locked", "unlocked"])
def test_process_of_another_user_is_refused(bed, options):
    done = pmon(bed, "record", *options, *events("page-faults", "cs"), "-p", os.getpid(), status=1)
    assert done.stderr.count("belongs to another user") == 2 and "--unlock" not in done.stderr


def test_unlocked_command_is_counted_whole_and_stays_the_users(bed):
    done = pmon(bed, "stat", "--unlock", "--json", "-o", "totals", *events("page-faults", "cs"),
                "--", "sh", "-c", f"id -u; sleep 0.01; {TOUCH_PAGES} 50000; exec ls /proc/self/fd")
    assert done.stdout.split() == [str(UID), "0", "1", "2", "3"]
    faults, switches = totals((bed.home / "totals").read_text()).values()
    assert faults["name"] == "page-faults" and switches["value"] > 0
    assert faults["value"] == pytest.approx(50_000, rel=0.02)
    assert (bed.home / "totals").stat().st_uid == UID


def test_millisecond_rows_through_the_helper(bed):
    pmon(bed, "record", "--unlock", "-C", CPUS[-1], "-I", 1, "-n", 1500, "-o", "rows",
         *events("page-faults", "cpu-clock"))
    rows = Rows((bed.home / "rows").read_text())
    assert len(rows) == 1500 and len(rows.present("cpu-clock")) > 1490
    counted = sum(step for step, rate in zip(rows.steps(), rows.column("cpu-clock")) if rate)
    assert rows.total("cpu-clock") == pytest.approx(1e9 * counted, rel=0.005)


def test_unlocked_profile_of_every_cpu(bed):
    done = pmon(bed, "profile", "--unlock", "-a", "--json", "--", WORKLOADS / "two_functions", 300)
    own = next(process for process in json.loads(done.stdout)["processes"]
               if process["name"] == "two_functions")
    assert [function["name"] for function in own["functions"][:2]] == ["major_work", "minor_work"]


def test_another_users_code_says_why_it_has_no_names(bed):
    with running([WORKLOADS / "two_functions", "600000"]):
        done = pmon(bed, "profile", "--unlock", "-a", "--duration", 0.3)
    assert "two_functions" in done.stdout and "major_work" not in done.stdout
    assert "another user's process, sample as root" in done.stderr


def test_refusal_runs_nothing():
    with PolkitBed("deny") as bed:
        for name in ("record", "stat", "profile"):
            done = pmon(bed, name, "--unlock", "--", "touch", "ran", status=1)
            assert done.stdout == "" and "pmon: " in done.stderr
            assert not (bed.home / "ran").exists()
