"""Every built-in metric and preset against its known value, with the NMI watchdog on."""
import pytest

from support.rows import totals
from x86 import known
from x86.guests import guest
from x86.models import MODELS

GUESTS = [*map(guest, MODELS),
          *(guest(model, kernel="6.1")
            for model in ("skylake", "sapphirerapids", "alderlake", "zen3"))]
# What the kernel cannot count there, and a part of the reason.
REFUSED = {"netburst": {"l2-success": "more counters at once", "dtlb-misses": "nmi_watchdog=0",
                        "trace-cache-build": "more counters at once",
                        "trace-cache-misses": "nmi_watchdog=0"}}
RECORD = "pmon record --format jsonl -n 3 -I 10"
SCRIPT = """
    pmon list --json metric >metrics.json
    pmon list --json presets >presets.json
    pmon list presets | awk '$3 == "{pmu}" {{print $1, $4}}' | while read -r name events; do
        {record} --core {core} -e "$events" -o "$name.jsonl"
    done
    {record} --core {core} -o first-run.jsonl
    taskset -c {cpu} pmon stat --json -o first-run.json -- known_loop 1000000
    for metric in {metrics}; do
        {record} --core {core} -e "$metric" -e page-faults -o "$metric.jsonl" 2>"$metric.txt"
        taskset -c {cpu} pmon stat --json -e "$metric" -e task-clock -o "$metric.json" -- \\
            known_loop $(case $metric in *power) echo 9000000;; *) echo 3000000;; esac) 2>/dev/null
    done
"""


def pmu_of(model, core_type):
    # Linux gives an Alder Lake without E cores the PMUs of a hybrid too.
    has_core_types = MODELS[model].is_hybrid or model == "alderlake-p"
    return ("cpu_core", "cpu_atom")[core_type] if has_core_types else "cpu"


def core_values(machine, core_type):
    return known.values(machine.model, core_type, 1 if core_type else MODELS[machine.model].threads)


CORE_TYPES = [(machine, core_type) for machine in GUESTS
              for core_type in range(len(MODELS[machine.model].expected))]
for each, index in CORE_TYPES:
    each.add(f"metrics{index}", SCRIPT.format(
        record=RECORD, pmu=pmu_of(each.model, index), core=index, cpu=2 * index,
        metrics=" ".join(known.values(each.model, index))))
NETBURST = guest("netburst")
NETBURST.add("shared",
             f"{RECORD} --share -e ipc -e branch-success -e trace-cache-build -o run.jsonl")
on_every_core_type = pytest.mark.parametrize(
    "machine, core_type", [machine.param(core_type) for machine, core_type in CORE_TYPES])


def countable(machine, values):
    return {name: value for name, value in values.items()
            if name not in REFUSED.get(machine.model, {})}


def assert_rows_are_known(rows, values):
    for name in rows.names:
        assert set(rows.column(name, key="statuses")) == {"ok"}, name
        if name in values:
            assert rows.column(name) == pytest.approx([values[name]] * 3, rel=0.01), name


@on_every_core_type
def test_metrics_of_a_core(machine, core_type):
    part = machine[f"metrics{core_type}"]
    values = countable(machine, core_values(machine, core_type))
    assert len(values) >= (5 if machine.model == "netburst" else 6)
    for name in values:
        rows = part.rows(f"{name}.jsonl")
        assert_rows_are_known(rows, values)
        # A share that is held at an end of its range would pass with any codes.
        assert rows.header["columns"][0]["unit"] != "%" or 0 < values[name] < 100, name


@on_every_core_type
def test_metrics_of_a_program(machine, core_type):
    if machine.model == "netburst":
        pytest.skip("Linux restarts a Netburst counter with a stale period, for perf too")
    part = machine[f"metrics{core_type}"]
    for name, value in known.values(machine.model, core_type).items():
        result = part.json(f"{name}.json")
        metric, time = result["events"]
        if metric["own"] and metric["unit"].endswith(("Hz", "/s")):
            value *= time["value"] / 1e9 / result["elapsed_s"]
        assert metric["value"] == pytest.approx(value, rel=0.02), name


@on_every_core_type
def test_defaults_count_together(machine, core_type):
    part = machine[f"metrics{core_type}"]
    rows = part.rows("first-run.jsonl")
    assert rows.names[0] == "ipc" and len(rows.names) == 4
    assert_rows_are_known(rows, core_values(machine, core_type))
    assert [event["status"] for event in totals(part.text("first-run.json")).values()] == ["ok"] * 4


@on_every_core_type
def test_presets_count_together(machine, core_type):
    part, values = machine[f"metrics{core_type}"], core_values(machine, core_type)
    offered = {preset["name"]: preset["events"] for preset in part.json("presets.json")["presets"]
               if preset["pmu"] == pmu_of(machine.model, core_type)}
    assert {"Overview", "Memory", "System"} <= offered.keys()
    assert ("Top-down" in offered) == ("topdown-retiring" in values)
    for name, events in offered.items():
        rows = part.rows(f"{name}.jsonl")
        assert rows.names == events
        assert_rows_are_known(rows, values)


@on_every_core_type
def test_list_says_what_counts(machine, core_type):
    part = machine[f"metrics{core_type}"]
    listed = {event["spec"]: event for event in part.json("metrics.json")["events"]}
    refused = REFUSED.get(machine.model, {})
    for name in core_values(machine, core_type):
        assert listed[name]["status"] == ("no-counter" if name in refused else "ok"), name
    for name, words in refused.items():
        assert words in listed[name]["reason"]
        assert part.text(f"{name}.txt") == f"pmon: {name}: no-counter: {listed[name]['reason']}\n"


@pytest.mark.parametrize("machine", [NETBURST.param()])
def test_netburst_does_not_share_a_selection_register(machine):
    rows = machine["shared"].rows("run.jsonl")
    assert rows.column("ipc") == pytest.approx([core_values(machine, 0)["ipc"]] * 3, rel=0.01)
    assert rows.present("branch-success") == rows.present("trace-cache-build") == []
