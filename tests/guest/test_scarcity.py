"""Who gets the guest's counters: six general ones, and one for cycles."""
import statistics

import pytest

from guest.session import Session

# Raw events hold a counter each, and read 0.
THREE = "three={r01}+{r02}+{r03}"
TWO = "two={r04}+{r05}"
PAIR = "pair={r10}+{r12}"
FOUR = "four={r01}+{r02}+{r03}+{r13}"
SEVEN = "seven=" + "+".join(f"{{r0{code}}}" for code in range(1, 8))
MANY = [f"m{i}={{instructions}}+{{r0{i}}}" for i in range(1, 7)]

SCRIPTS = {
    "order": f"""
        pmon record -n 12 -o rows.jsonl -e {THREE} -e {TWO} -e {PAIR} -e instructions
        pmon record -n 2 -o large.jsonl -e {SEVEN} -e ipc 2>large.txt
        pmon record -n 2 -o shared.jsonl -e {SEVEN} -e ipc --share 2>shared.txt
        pmon record -n 2 -o same.jsonl -e {THREE} -e {TWO} -e ipc -e instructions -e cycles -e r02
        pmon record -n 2 -o first.jsonl
        pmon stat --json -o stat.json -e {THREE} -e {TWO} -e {PAIR} -e instructions -- true
    """,
    "change": f"""
        drive_monitor "watch full {THREE} {TWO} {PAIR} instructions" "frames 2" \\
            "watch freed page-faults {TWO} {PAIR} instructions" "frames 2" \\
            "watch more {FOUR} {TWO} {PAIR} instructions" "frames 2" \\
            "run pmon info --json >watching.json" pause "run pmon info --json >paused.json"
    """,
    "neighbour": f"""
        hold_counters 0 4 >holder 2>held
        drive_monitor "watch rows instructions {TWO} page-faults" "frames 20" \\
            "run kill $(cat holder)" "frames 25"
        hold_counters 0 6 >holder 2>>held
        pmon record -n 12 -o none.jsonl -e ipc -e page-faults 2>none.txt
        pmon stat --json -o stat.json -e instructions -e page-faults -- true
        kill "$(cat holder)"
        await held 2
    """,
    "release": f"""
        pmon info --json >before.json
        pmon info >before.txt
        pmon record -n 1 -e {THREE} >/dev/null
        pmon info --json >exited.json
        pmon record -o rows -e {THREE} & await rows 2
        pmon info --json >running.json
        kill -9 $!; wait $! || :
        pmon info --json >killed.json
    """,
    "share": f"""
        busy 0
        pmon record --share -n 2 -o rows.jsonl -e {" -e ".join(MANY)}
        rest
        pmon stat --share --json -o stat.json -e {" -e ".join(MANY)} -- known_loop 50000000
    """,
    "profile": """
        hold_counters 0 6 >holder 2>held
        pmon profile -e instructions --json -o ranking.json -- two_functions 240
        kill "$(cat holder)"
        await held 1
    """,
    "timer": f"""
        busy 0
        pmon record -I 1 -n 100 -o busy.tsv -e ipc -e clock -e context-switches
        rest
        pmon record -I 1 -n 1500 -o idle.tsv -e page-faults -e cycles -e {THREE}
    """,
}


@pytest.fixture(scope="module")
def guest():
    return Session(SCRIPTS, shift=2)


def statuses(rows):
    assert len(rows) > 0
    assert all(row["statuses"] == rows.rows[0]["statuses"] for row in rows.rows)
    for row in rows.rows:
        assert [value is not None for value in row["values"]] == [
            status == "ok" for status in row["statuses"]]
    return rows.rows[0]["statuses"]


def free(part, name):
    return part.json(name)["counters"][0]["free"]


def test_top_graphs_run_and_a_lower_one_takes_what_a_pair_cannot_use(guest):
    part = guest["order"]
    assert statuses(part.rows("rows.jsonl")) == ["ok", "ok", "no-counter", "ok"]
    assert "pair: no-counter: No counter is free: the events before this one" in part.text("stderr")
    assert [event["status"] for event in part.json("stat.json")["events"]] == [
        "ok", "ok", "no-counter", "ok"]


def test_metric_larger_than_the_pmu_says_so_or_takes_turns(guest):
    assert statuses(guest["order"].rows("large.jsonl")) == ["no-counter", "ok"]
    assert "more counters at once than the processor has" in guest["order"].text("large.txt")
    shared = guest["order"].rows("shared.jsonl")
    assert statuses(shared) == ["ok", "ok"] and shared.rows[-1]["counted"][0] < 100


def test_graphs_with_the_same_event_share_a_counter(guest):
    rows = guest["order"].rows("same.jsonl")
    assert statuses(rows) == ["ok"] * 6
    for row in rows.rows:
        ipc, instructions, cycles = row["values"][2:5]
        assert ipc == pytest.approx(instructions / cycles, rel=1e-4)


def test_first_run_picks_four_that_count(guest):
    rows = guest["order"].rows("first.jsonl")
    assert rows.names[0] == "ipc"
    assert rows.rows[-1]["statuses"] == ["ok"] * 4


def test_changing_a_graph_moves_counters(guest):
    part = guest["change"]
    assert statuses(part.rows("full.jsonl")) == ["ok", "ok", "no-counter", "ok"]
    assert statuses(part.rows("freed.jsonl")) == ["ok"] * 4
    assert statuses(part.rows("more.jsonl")) == ["ok", "ok", "no-counter", "no-counter"]


def test_pause_exit_and_kill_free_every_counter(guest):
    assert [free(guest["change"], f"{name}.json") for name in ("watching", "paused")] == [0, 6]
    assert [free(guest["release"], f"{name}.json")
            for name in ("before", "exited", "running", "killed")] == [6, 6, 3, 6]
    text = guest["release"].text("before.txt")
    assert "6 general on logical CPUs 0" in text and "NMI watchdog" in text


def test_grey_graph_starts_when_another_process_lets_go(guest):
    rows = guest["neighbour"].rows("rows.jsonl")
    assert rows.phases("two") == ["no-counter", "ok"]
    first = next(row for row in rows.rows if row["values"][1] is not None)
    assert 0 < first["elapsed_s"] - rows.rows[19]["elapsed_s"] < 2


def test_retrying_disturbs_nobody(guest):
    part = guest["neighbour"]
    assert None not in part.rows("rows.jsonl").column("instructions")
    assert part.text("held") == "undisturbed\n" * 2


def test_another_process_is_named_as_the_cause(guest):
    part = guest["neighbour"]
    assert statuses(part.rows("none.jsonl")) == ["no-counter", "ok"]
    assert "another program holds them" in part.text("none.txt")
    assert [event["status"] for event in part.json("stat.json")["events"]] == ["no-counter", "ok"]


def test_sharing_estimates_every_graph(guest):
    rows = guest["share"].rows("rows.jsonl")
    assert statuses(rows) == ["ok"] * 6
    for row in rows.rows:
        assert row["values"] == pytest.approx([250e6] * 6, rel=0.05)
        assert row["counted"] == pytest.approx([50] * 6, abs=15)
    report = guest["share"].json("stat.json")
    for event in report["events"]:
        assert event["value"] * report["elapsed_s"] == pytest.approx(50e6, rel=0.05)
        assert event["counted"] == pytest.approx(50, abs=10)


def test_profile_uses_cpu_time_when_no_counter_is_free(guest):
    part = guest["profile"]
    ranking = part.json("ranking.json")
    assert (ranking["event"], ranking["functions"][0]["name"]) == ("cpu-clock", "major_work")
    assert "CPU time" in part.text("stderr")
    assert part.text("held") == "undisturbed\n"


def test_kernel_times_a_group_with_hardware_members(guest):
    rows = guest["timer"].rows("busy.tsv")
    assert rows.column("ipc") == pytest.approx([0.25] * 100, rel=0.02)
    assert statistics.median(rows.steps()) == pytest.approx(0.001, rel=0.02)
    # A thread that woke for each row would switch twice each time.
    assert rows.total("context-switches") < 50


def test_idle_cpu_loses_no_row_and_no_count(guest):
    rows = guest["timer"].rows("idle.tsv")
    assert len(rows.present("cycles")) == 1500
    assert rows.rows[-1]["elapsed_s"] == pytest.approx(1.5, rel=0.01)
    assert rows.total("cycles") == pytest.approx(1e9 * rows.rows[-1]["elapsed_s"], rel=0.005)
