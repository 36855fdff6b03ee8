"""Programs on Alder Lake. CPU 0 is of a P core, and CPU 2 an E core."""
import pytest

from support.rows import totals
from x86 import known
from x86.guests import guest

P, E = known.values("alderlake", 0), known.values("alderlake", 1)
CACHES = "ipc,branch-success,l2-success,l3-success"
# Three quarters of the time on the P core.
BOTH = "sh -c 'taskset -c 0 known_loop 60000000; taskset -c 2 known_loop 20000000'"
MIXED = "task-clock,ipc,flops,cpu_core/event=0xc0/,cpu_atom/event=0xc0/,pooled"
# The same thing by two formulas: a half on the P core's 2000 cycles, a fifth on the E core's 1000.
POOLED = """
    mkdir -p config/perfmonitor; export XDG_CONFIG_HOME=$PWD/config
    define() { printf '[Processor]\\nMatch=*@%s\\n[pooled]\\nFormula=%s\\n' "$1" "$2"; }
    define cpu_core '{ref-cycles}/{cycles}' >config/perfmonitor/p.metrics
    define cpu_atom '1-(1.6*{instructions})/{cycles}' >config/perfmonitor/e.metrics
"""
SCRIPT = f"""{POOLED}
    taskset -c 2 pmon stat --json -o e.json -e {CACHES} -- known_loop 5000000 2>e.txt
    taskset -c 0 pmon stat --json -o p.json -e {CACHES} -- known_loop 5000000
    pmon record -I 10 -o moving.tsv -e {CACHES} -- {BOTH}
    pmon summary --json moving.tsv >summary.json
    pmon stat --json -o mixed.json -e {MIXED} -- {BOTH} 2>mixed.txt
    pmon stat --json -o ratio.json -e 'x={{cpu_core/event=0xc0/}}/{{task-clock}}' -e ipc -- {BOTH}
    pmon stat -o mixed-table.txt -e flops -- {BOTH}
    pmon stat --json -o top-down.json -e topdown-retiring,dtlb-misses,task-clock -- {BOTH}
    taskset -c 0 pmon stat --json -o pinned.json -e flops,cpu_atom/event=0xc0/ -- known_loop 5000000
    pmon stat --share --json -o shared.json -e task-clock,{CACHES},flops,dtlb-misses -- {BOTH}
    as_user pmon stat --unlock --json -o user.json -e task-clock,flops -- {BOTH}
    pmon record -a -n 1 --format jsonl -o all.jsonl -e pooled,dtlb-misses,flops 2>all.txt
    hold_counters 0 9 >holder 2>held
    pmon stat --json -o robbed.json -e cpu_core/event=0xc4/,cpu_atom/event=0xc4/ -- {BOTH} || :
    kill "$(cat holder)"; await held 1
"""
GUESTS = [guest("alderlake"), guest("alderlake", kernel="6.1")]
for each in GUESTS:
    each.add("hybrid", SCRIPT)
pytestmark = pytest.mark.parametrize("machine", [each.param() for each in GUESTS])


def events_of(machine, name):
    return totals(machine["hybrid"].text(f"{name}.json"))


def count_of(machine, name, spec):
    """The total behind a metric that is a rate."""
    seconds = machine["hybrid"].json(f"{name}.json")["elapsed_s"]
    return events_of(machine, name)[spec]["value"] * seconds


def test_only_the_column_that_does_not_fit_is_lost(machine):
    *fitting, last = events_of(machine, "e").values()
    assert [event["value"] for event in fitting] == pytest.approx(
        [E["ipc"], E["branch-success"], E["l2-success"]], rel=0.01)
    assert (last["status"], last["value"]) == ("no-counter", None)
    assert "cpu_atom" in last["reason"] and "another program" not in last["reason"]
    assert last["reason"] in machine["hybrid"].text("e.txt")
    assert [event["value"] for event in events_of(machine, "p").values()] == pytest.approx(
        [P[name] for name in CACHES.split(",")], rel=0.01)


def test_recording_goes_on_across_the_types(machine):
    rows = machine["hybrid"].rows("moving.tsv")
    ipc = rows.column("ipc")
    assert None not in ipc
    assert [ipc[1], ipc[-1]] == pytest.approx([P["ipc"], E["ipc"]], rel=0.01)
    share = rows.column("l3-success counted on cpu_core [%]")
    assert (share[1], share[-1], rows.column("l3-success")[-1]) == (100, None, None)
    columns = machine["hybrid"].json("summary.json")["columns"]
    assert [column["name"] for column in columns] == CACHES.split(",")


def test_each_type_counts_what_it_can_and_says_its_share(machine):
    events = events_of(machine, "mixed")
    seconds = events["task-clock"]["value"] / 1e9
    on_p, on_e = events["cpu_core/event=0xc0/"], events["cpu_atom/event=0xc0/"]
    assert (on_p["core_types"], on_e["core_types"]) == ("cpu_core", "cpu_atom")
    assert on_p["counted"] == pytest.approx(75, abs=3)
    assert on_p["counted"] + on_e["counted"] == pytest.approx(100, abs=0.1)
    for event, values in (on_p, P), (on_e, E):
        assert event["value"] == pytest.approx(
            values["instruction-rate"] * seconds * event["counted"] / 100, rel=0.01)
    assert count_of(machine, "mixed", "flops") == pytest.approx(
        P["flops"] * seconds * on_p["counted"] / 100, rel=0.01)
    assert events["ipc"]["counted"] == 100 and "core_types" not in events["ipc"]
    assert "flops: counted only while the program is on" in machine["hybrid"].text("mixed.txt")
    assert "on cpu_core cores only: 7" in machine["hybrid"].text("mixed-table.txt")


def test_a_part_of_the_time_is_not_divided_by_all_of_it(machine):
    ratio, _ = events_of(machine, "ratio").values()
    assert ratio["value"] is None and "cpu_atom" in ratio["reason"]


def test_different_formulas_give_the_ratio_of_the_totals(machine):
    events = events_of(machine, "mixed")
    on_p = events["cpu_core/event=0xc0/"]["counted"] / 100
    cycles = 2000 * on_p, 1000 * (1 - on_p)
    assert events["pooled"]["value"] == pytest.approx(
        (0.5 * cycles[0] + 0.2 * cycles[1]) / sum(cycles), rel=0.005)
    retiring = events_of(machine, "top-down")["topdown-retiring"]
    assert (retiring["value"], retiring["counted"]) == (pytest.approx(40, rel=0.01), 100)


def test_a_program_that_stays_on_one_type(machine):
    flops, other = events_of(machine, "pinned").values()
    assert (flops["status"], flops["counted"]) == ("ok", 100)
    assert (other["status"], other["value"]) == ("unsupported", None)


def test_sharing_scales_each_type_by_its_own_time(machine):
    events = events_of(machine, "shared")
    seconds = events["task-clock"]["value"] / 1e9
    assert events["dtlb-misses"]["counted"] < 90
    assert count_of(machine, "shared", "dtlb-misses") == pytest.approx(
        seconds * (0.75 * P["dtlb-misses"] + 0.25 * E["dtlb-misses"]), rel=0.03)
    assert count_of(machine, "shared", "flops") == pytest.approx(
        seconds * 0.75 * P["flops"], rel=0.03)


def test_through_the_helper(machine):
    events = events_of(machine, "user")
    assert not events["flops"]["user_only"]
    assert count_of(machine, "user", "flops") == pytest.approx(
        events["task-clock"]["value"] / 1e9 * 0.75 * P["flops"], rel=0.03)


def test_cpus_of_both_types_together(machine):
    rows = machine["hybrid"].rows("all.jsonl")
    assert rows.rows[0]["values"] == [
        pytest.approx((0.5 * 4000 + 0.2 * 2000) / 6000, rel=0.005),
        pytest.approx(2 * P["dtlb-misses"] + 2 * E["dtlb-misses"], rel=0.01), None]
    assert "flops: unsupported: On cpu_atom cores" in machine["hybrid"].text("all.txt")


def test_taken_counters_are_not_mistaken_for_time_on_the_other_type(machine):
    assert events_of(machine, "robbed")["cpu_core/event=0xc4/"]["value"] is None
