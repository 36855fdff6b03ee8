"""Known work gives known counts: in the guest, and on the host where it has a PMU."""
import json
import os
import subprocess

import pytest

from guest.session import PRELUDE, Part, Session
from support.paths import RELEASE
from support.rows import totals

LOOP = 60_000_000
COUNTING = f"""
    pmon stat --json -o alone.json -e instructions:u -- known_loop {LOOP}
    pmon record -I 10 -o rows.tsv -e instructions:u -- known_loop {LOOP}
    busy 0
    taskset -c 0 pmon stat --json -o beside.json -e instructions:u -- known_loop {LOOP}
    rest
"""
PROFILE = "pmon profile -e cycles --json -o ranking.json -- two_functions 320"
BUSY = """
    busy 0
    pmon record -I 10 -n 3 -o rows.tsv -e ipc -e clock
    rest
"""
USER = f"""
    as_user pmon record -n 1 -e ipc 2>locked.txt || echo $? >locked.status
    as_user pmon record -n 2 -o first.jsonl 2>first.txt
    as_user pmon record --unlock -I 10 -n 8 -o rows.tsv -e ipc
    as_user pmon stat --unlock --json -o stat.json -e instructions:u -e cs -- known_loop {LOOP}
"""
UNKNOWN = f"""
    pmon stat --json -o stat.json -e instructions:u -e r08:u -e armv8_pmuv3/inst_retired/u \\
        -e armv8_pmuv3/event=0x8/u -e branch-misses -- known_loop {LOOP}
"""


@pytest.fixture(scope="module")
def guest():
    return Session({"counting": COUNTING, "busy": BUSY, "user": USER})


@pytest.fixture(scope="module")
def slow_unknown_guest():
    """Two cycles for each instruction, on a processor that libpfm4 does not know."""
    return Session({"busy": BUSY, "unknown": UNKNOWN, "profile": PROFILE},
                   cpu="cortex-a72", shift=1)


def on_host(script, folder):
    info = subprocess.run([RELEASE / "src/pmon", "info", "--json"], capture_output=True, check=True)
    hardware = json.loads(info.stdout)["hardware"]
    if hardware["status"] != "ok":
        pytest.skip(hardware["reason"])
    path = f"{RELEASE}/src:{RELEASE}/tests/workloads:{os.environ['PATH']}"
    subprocess.run(["sh", "-c", PRELUDE + "trap 'kill $spinner 2>/dev/null || :' EXIT\n" + script],
                   cwd=folder, env={**os.environ, "PATH": path}, check=True)
    return Part({file.name: file.read_bytes() for file in folder.iterdir()})


@pytest.mark.parametrize("place", ["guest", "host"])
def test_loop_of_known_length(place, request, tmp_path):
    part = (on_host(COUNTING, tmp_path) if place == "host"
            else request.getfixturevalue("guest")["counting"])
    counts = [totals(part.text(name))["instructions:u"]["value"]
              for name in ("alone.json", "beside.json")]
    counts.append(part.rows("rows.tsv").total("instructions:u"))
    assert counts == pytest.approx([LOOP] * 3, rel=0.001)


@pytest.mark.parametrize("place", ["guest", "host"])
def test_cycles_rank_two_functions(place, request, tmp_path):
    part = (on_host(PROFILE, tmp_path) if place == "host"
            else request.getfixturevalue("slow_unknown_guest")["profile"])
    ranking = part.json("ranking.json")
    assert ranking["event"] == "cycles"
    assert {function["name"]: function["share"] for function in ranking["functions"][:2]} == \
        pytest.approx({"major_work": 75, "minor_work": 25}, abs=3)


def test_ipc_and_clock_of_a_busy_cpu(guest, slow_unknown_guest):
    for session, ipc in ((guest, 1.0), (slow_unknown_guest, 0.5)):
        rows = session["busy"].rows("rows.tsv")
        assert rows.column("ipc") == pytest.approx([ipc] * 3, rel=0.005)
        assert rows.column("clock") == pytest.approx([1e9] * 3, rel=0.01)


def test_generic_raw_and_sysfs_events_need_no_libpfm(slow_unknown_guest):
    *counted, missing = slow_unknown_guest["unknown"].json("stat.json")["events"]
    assert [event["value"] for event in counted] == pytest.approx([LOOP] * 4, rel=0.001)
    assert (missing["status"], missing["value"]) == ("unsupported", None)


def test_ordinary_user_hears_the_cause_and_the_choices(guest):
    part = guest["user"]
    assert part.text("locked.status") == "1\n"
    for words in ("ipc: denied", "perf_event_paranoid is 3", "--unlock", "root", "cpu-busy"):
        assert words in part.text("locked.txt")
    assert part.rows("first.jsonl").rows[-1]["statuses"] == ["ok"] * 4
    assert "Hardware events are left out" in part.text("first.txt")


def test_ordinary_user_counts_after_unlocking(guest):
    part = guest["user"]
    values = part.rows("rows.tsv").present("ipc")
    assert len(values) == 8 and all(0 < value <= 1.001 for value in values)
    events = totals(part.text("stat.json"))
    assert events["instructions:u"]["value"] == pytest.approx(LOOP, rel=0.001)
    assert events["cs"]["status"] == "ok"
