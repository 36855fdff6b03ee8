"""The top-down tree on Linux's own drivers, against perf and against the vendors' formulas."""
import random
import re

import pytest

from support.paths import SHARED_DATA
from x86 import formulas, rates
from x86.guests import guest
from x86.models import MODELS

SKYLAKE, SAPPHIRE, ALDER, ZEN = map(guest, ("skylake", "sapphirerapids", "alderlake", "zen4"))
# Linux gives each group a turn of 4 ms, and a few dozen of them need this long.
TOPDOWN = "pmon topdown --json --duration 0.4"
POINTS = 0.3


def rate_in(machine, unit="cpu", own=None):
    def rate(code):
        key = "share" if code & 0xfff8ff == 0x8000 else unit
        return (own or {}).get(f"{key}.{code:x}") or rates.per_second(
            MODELS[machine.model].design, key, code) / 1e6
    return rate


def shares(report):
    return {node["name"].removeprefix("topdown-"): node["share"] for node in report["nodes"]}


def percentages(fractions):
    assert all(0 < fraction < 1 for fraction in fractions.values()), fractions
    return pytest.approx({name: 100 * part for name, part in fractions.items()}, abs=POINTS)


SKYLAKE.add("topdown", f"""
    {TOPDOWN} --level 3 --core 0 -o smt.json
    {TOPDOWN} --core 0 -o followed.json
    pmon stat --json -e topdown-memory,task-clock -o whole.json -- true
    pmon stat --json --share -e topdown-memory -o shared.json -- known_loop 50000000
    echo off >/sys/devices/system/cpu/smt/control
    {TOPDOWN} --level 3 --core 0 -o single.json
    echo on >/sys/devices/system/cpu/smt/control
""")
ALDER.add("topdown", f"""
    {TOPDOWN} --level 3 --core 0 -o big.json
    {TOPDOWN} --level 3 --core 1 -o little.json
    {TOPDOWN} --level 2 -C 0,2 -o both.json
    taskset -c 2 pmon topdown --json --level 2 -o program.json -- known_loop 50000000
""")
ZEN.add("topdown", f"{TOPDOWN} --level 2 --core 0 -o core.json 2>errors")


@pytest.mark.parametrize("machine, name, expected", [
    (SKYLAKE, "smt", formulas.skylake(rate_in(SKYLAKE), smt=True)),
    (SKYLAKE, "single", formulas.skylake(rate_in(SKYLAKE), smt=False)),
    (ALDER, "big", formulas.golden_cove(rate_in(ALDER))),
    (ALDER, "little", formulas.gracemont(rate_in(ALDER, "atom"))),
    (ZEN, "core", formulas.zen4(rate_in(ZEN)))], ids=lambda each: str(each)[:12])
def test_every_node_equals_the_vendors_formula(machine, name, expected):
    assert shares(machine["topdown"].json(f"{name}.json")) == percentages(expected)


@pytest.mark.parametrize("machine", [ALDER])
def test_both_types_of_core_count_by_their_slots(machine):
    big, little = formulas.golden_cove(rate_in(ALDER)), formulas.gracemont(rate_in(ALDER, "atom"))
    weight = 10000 / (10000 + 5 * 1000)
    both = shares(machine["topdown"].json("both.json"))
    assert len(both) == 12
    assert both == percentages({name: weight * big[name] + (1 - weight) * little[name]
                                for name in both})
    assert shares(machine["topdown"].json("program.json")) == percentages(
        {name: little[name] for name in both})


@pytest.mark.parametrize("machine", [SKYLAKE])
def test_what_takes_turns_says_so(machine):
    part = machine["topdown"]
    nodes = {node["name"]: node for node in part.json("followed.json")["nodes"]}
    assert "topdown-fetch-latency" not in nodes
    assert nodes["topdown-memory"]["estimate"] and 5 < nodes["topdown-memory"]["counted"] < 50
    assert "Share counters" in part.json("whole.json")["events"][0]["reason"]
    [shared] = part.json("shared.json")["events"]
    expected = 100 * formulas.skylake(rate_in(SKYLAKE), smt=True)["memory"]
    assert shared["value"] == pytest.approx(expected, abs=POINTS) and shared["counted"] < 50


def register(*parts):
    return {f"share.{0x8000 + (byte << 8):x}": part for byte, part in enumerate(parts)}


MEMORY_BOUND = {**register(50, 15, 25, 165, 5, 12, 15, 140), "cpu.50021a6": 1200,
                "cpu.3000347": 1100, "cpu.5000547": 1050, "cpu.9000947": 900}
MISPREDICTING = register(60, 125, 35, 35, 5, 118, 25, 15)
TIED = register(45, 20, 95, 95, 5, 10, 80, 80)
IMPOSSIBLE = {**MEMORY_BOUND, "cpu.9000947": 2600}
TO_MEMORY, TO_MISPREDICTS, TO_TIE, TO_IMPOSSIBLE = map(
    SAPPHIRE.add_rates, (MEMORY_BOUND, MISPREDICTING, TIED, IMPOSSIBLE))
SAPPHIRE.add("topdown", f"""
    perf stat -M TopdownL2 -C 0 -x, -o perf.txt -- sleep 0.2
    {TOPDOWN} --level 2 -C 0 -o level2.json
    {TO_TIE}; {TOPDOWN} --core 1 -o tie.json
    {TO_IMPOSSIBLE}; {TOPDOWN} --level 3 --core 1 -o impossible.json
    {TO_MEMORY}
    {TOPDOWN} -o idle.json -- sleep 9
    taskset -c 0 pmon topdown -o program.txt -- sh -c 'known_loop 500000000; exit 7' ||
        echo $? >exit
    pmon profile -C 0 -e topdown-dram --json --duration 0.05 >profile.json
    pmon topdown --json --core 1 --duration 2.5 -o change.json &
    sleep 1; {TO_MISPREDICTS}; wait
    {rates.enter(0)}
""")
on_sapphire_rapids = pytest.mark.parametrize("machine", [SAPPHIRE])


@on_sapphire_rapids
def test_level_2_equals_perfs(machine):
    names = {"memory_bound": "memory", "core_bound": "core", "fetch_latency": "fetch-latency",
             "fetch_bandwidth": "fetch-bandwidth", "branch_mispredicts": "mispredicts",
             "machine_clears": "clears", "heavy_operations": "heavy", "light_operations": "light"}
    perfs = {names[name]: float(value) for value, name in re.findall(
        r"([\d.]+),% +tma_(\w+)", machine["topdown"].text("perf.txt")) if name in names}
    report = machine["topdown"].json("level2.json")
    assert len(perfs) == 8
    assert {name: shares(report)[name] for name in perfs} == pytest.approx(perfs, abs=POINTS)
    assert not any(node["estimate"] for node in report["nodes"])
    assert {"name": "topdown-memory", "parent": "topdown-backend", "level": 2}.items() <= next(
        node for node in report["nodes"] if node["name"] == "topdown-memory").items()


@on_sapphire_rapids
def test_one_run_of_a_program_ends_at_dram(machine):
    text = machine["topdown"].text("program.txt")
    assert machine["topdown"].text("exit") == "7\n"
    assert re.search(r"^> Back-end bound +64\.7 % +\d+ %", text, re.M)
    assert re.search(r"^>     DRAM +45\.0 % +\d\d %  topdown-dram$", text, re.M)
    assert "≈" not in text and "Fetch latency" not in text
    assert "is memory bound (55%), and within it DRAM (45%); touch less memory" in text


@on_sapphire_rapids
def test_it_moves_on_within_two_seconds(machine):
    nodes = {node["name"].removeprefix("topdown-"): node
             for node in machine["topdown"].json("change.json")["nodes"]}
    assert nodes["dram"]["share"] == pytest.approx(45, abs=30)
    assert nodes["mispredicts"]["share"] == pytest.approx(100 * 118 / 255, abs=POINTS)
    # The last 1.5 s of 2.5 s mispredict, and it takes less than 0.7 s of them to notice.
    assert 100 * 0.8 / 2.5 < nodes["mispredicts"]["counted"] < 100 * 1.5 / 2.5


@on_sapphire_rapids
def test_idling_ties_and_impossible_values(machine):
    part = machine["topdown"]
    assert "idle" in part.json("idle.json")["verdict"]
    assert "near tie between back-end bound (37%) and front-end" in part.json("tie.json")["verdict"]
    assert part.json("tie.json")["bottleneck"] is None
    withheld = {node["name"] for node in part.json("impossible.json")["nodes"]
                if node["share"] is None and node["reason_code"] == "out-of-range"}
    assert withheld == {"topdown-dram", "topdown-l3"}


@on_sapphire_rapids
def test_samples_that_cannot_be_precise_say_so(machine):
    assert "takes no precise samples of r20d1" in machine["topdown"].text("profile.json")


def add_random_rates(machine, stem):
    intels = formulas.IntelsFile(stem)
    dice = random.Random(stem)
    own = {f"cpu.{code:x}": dice.randrange(100, 2000) for code in sorted(intels.codes())
           if code != 0x400 and code & 0xfff8ff != 0x8000}
    machine.add_files({f"/lists/{path.name}": path for path in intels.paths})
    machine.add("imported", f"""
        {machine.add_rates(own)}
        pmon stat --json --share --event-list /lists/{intels.paths[0].name} -C 0 --duration 0.6 \\
            -e {",".join(intels.level_3)} -o level3.json
        {rates.enter(0)}
    """)
    return {name: intels.value(name, rate_in(machine, own=own)) for name in intels.level_3}


IMPORTED = {machine: add_random_rates(machine, machine.model) if SHARED_DATA.is_dir() else None
            for machine in (SKYLAKE, SAPPHIRE)}


@pytest.mark.parametrize("machine", IMPORTED)
def test_imported_level_3_equals_intels_formulas(machine):
    if not IMPORTED[machine]:
        pytest.skip("Intel's metric files are not in ../shared/data")
    values = {event["spec"]: event["value"]
              for event in machine["imported"].json("level3.json")["events"]}
    assert len(values) > 20
    assert values == pytest.approx(IMPORTED[machine], rel=0.01, abs=POINTS)
