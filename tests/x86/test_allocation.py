"""Sharing, the watchdog, other programs' counters, and reasons that the drivers leave unsaid."""
import pytest

from support.rows import totals
from x86 import known
from x86.guests import guest

TOP_DOWN = "topdown-frontend,topdown-bad-speculation,topdown-backend,topdown-retiring"
RECORD = "pmon record --format jsonl -I 20"
WATCHDOG = "/proc/sys/kernel/nmi_watchdog"
RATE = "/proc/sys/kernel/perf_event_max_sample_rate"
SKYLAKE, ZEN = guest("skylake"), guest("zen4")
SHARING = [guest("sapphirerapids"), guest("alderlake"), ZEN]
NO_UNCORE = guest("zen4", options="initcall_blacklist=amd_uncore_init")
INVALID = {
    "L1-icache-stores": "cannot count this event",
    "msr/event=0x99/": "msr driver has no event with the code 0x99",
    "cpu/event=0xb7,umask=1,offcore_rsp=0xffffffffffffffff/": "config1=0xffffffffffffffff",
}

for each in SHARING:
    each.add("sharing", f"""
        {RECORD} -n 2 --share -o core.jsonl -e {TOP_DOWN}
        taskset -c 0 pmon stat --share --json -o program.json -e {TOP_DOWN} -- known_loop 30000000
    """)
SHARING[0].add("modes", f"""
    {RECORD} -n 1 -o rows.jsonl -e cpu/topdown-retiring/ -e cpu/topdown-fe-bound/u 2>said
""")
SKYLAKE.add("kernel-names", f"""
    slots=cpu/topdown-total-slots/ retired=cpu/topdown-slots-retired/
    {RECORD} -n 2 -o rows.jsonl -e $slots -e "retiring={{$retired}}/{{$slots}}" \\
        -e uncore_cbox/clockticks/
    perf stat -x, -o perf.csv -C 0,1 -e $slots sleep 0.04
    pmon stat --json -o invalid.json -e {" -e ".join(INVALID)} -e page-faults -- true 2>invalid.txt
""")
SKYLAKE.add("watchdog", f"""
    {RECORD} -n 1 -o on.jsonl -e {TOP_DOWN} 2>on.txt
    pmon list presets >presets.txt
    echo 0 >{WATCHDOG}
    {RECORD} -n 1 -o off.jsonl -e {TOP_DOWN}
    echo 1 >{WATCHDOG}
""")
# The program works for a millisecond in every twenty, or with `busy` all the time.
SKYLAKE.add("robbed", f"""
    watch() {{ {RECORD} -p $spinner -o "$1" -e branch-success,l2-success & recorder=$!; }}
    stop() {{ kill $recorder; wait $recorder; rest; }}
    taskset -c 1 sh -c 'while :; do known_loop 300000; usleep 10000; done' & spinner=$!
    watch pinned.jsonl; await pinned.jsonl 5
    hold_counters 1 2 >holder 2>held; sleep 1.2
    kill "$(cat holder)"; await held 1; sleep 0.7
    stop
    busy 1
    watch perf.jsonl; await perf.jsonl 5
    perf stat -p $spinner -e '{{r1d1,r8d1}}' sleep 10 2>/dev/null & rival=$!
    sleep 1.7
    stop; kill $rival
""")
SKYLAKE.add("slow", f"""
    limit() {{
        echo 25 >/proc/sys/kernel/perf_cpu_time_max_percent
        echo "$1" >{RATE}
        echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
    }}
    usual=$(cat {RATE})
    limit 750
    pmon profile --json -o ranking.json -e cycles -- two_functions 160 2>said
    limit "$usual"
""")
ZEN.add("watchdog", f"""
    six='six={{r80}}+{{r81}}+{{ra9}}+{{rc1}}+{{rc2}}+{{rc3}}'
    {RECORD} -n 1 -e "$six" -e page-faults 2>>said >/dev/null
    pmon stat -e "$six" -e page-faults -- true 2>>said >/dev/null
    pmon stat --share --json -e "$six" -o shared.json -- known_loop 20000000
""")
NO_UNCORE.add("module", """
    pmon stat --json -o stat.json -e l3-success,memory-bandwidth,amd_l3/event=4/,cycles -- true
""")
on_skylake = pytest.mark.parametrize("machine", [SKYLAKE.param()])


@pytest.mark.parametrize("machine", [each.param() for each in SHARING])
def test_shared_columns_that_fit_together_do_not_take_turns(machine):
    values = [known.values(machine.model)[name] for name in TOP_DOWN.split(",")]
    for row in machine["sharing"].rows("core.jsonl").rows:
        assert (row["values"], row["counted"]) == (pytest.approx(values, rel=0.01), [100] * 4)
    events = totals(machine["sharing"].text("program.json")).values()
    assert [event["value"] for event in events] == pytest.approx(values, rel=0.01)
    assert [event["counted"] for event in events] == pytest.approx([100] * 4, abs=0.01)


@pytest.mark.parametrize("machine", [SHARING[0].param()])
def test_top_down_in_other_modes_blames_no_other_program(machine):
    assert machine["modes"].rows("rows.jsonl").rows[0]["statuses"] == ["ok", "no-counter"]
    assert "No counter is free: the events" in machine["modes"].text("said")


@on_skylake
def test_slots_of_a_core_are_perfs(machine):
    part = machine["kernel-names"]
    count, _, _, running_ns, *_ = part.text("perf.csv").splitlines()[-1].split(",")
    slots, retiring, clock = part.rows("rows.jsonl").rows[-1]["values"]
    # perf adds up the two threads' times too.
    assert slots == pytest.approx(float(count) / (int(running_ns) / 2e9), rel=0.01)
    assert retiring == pytest.approx(0.4, rel=0.01)
    assert clock is not None


@on_skylake
def test_an_invalid_argument_gets_its_cause(machine):
    part = machine["kernel-names"]
    events = totals(part.text("invalid.json"))
    for spec, words in INVALID.items():
        assert words in events[spec]["reason"]
        assert f"{spec}: unsupported: {events[spec]['reason']}\n" in part.text("invalid.txt")


@on_skylake
def test_the_watchdog_is_named_where_turning_it_off_helps(machine):
    part = machine["watchdog"]
    assert "no-counter" in part.rows("on.jsonl").rows[0]["statuses"]
    assert all("kernel.nmi_watchdog=0" in line for line in part.text("on.txt").splitlines())
    assert part.rows("off.jsonl").rows[0]["statuses"] == ["ok"] * 4
    # Eight events never fit four counters.
    assert "l3-success, dtlb-misses. No counter is free: the events" in part.text("presets.txt")


@pytest.mark.parametrize("machine", [ZEN.param()])
def test_one_event_has_one_reason_for_every_target(machine):
    lines = machine["watchdog"].text("said").splitlines()
    assert len(lines) == 2 and len(set(lines)) == 1
    assert "The NMI watchdog holds a counter that this needs" in lines[0]
    assert 0 < machine["watchdog"].json("shared.json")["events"][0]["counted"] < 100


@on_skylake
def test_a_robbed_program_keeps_the_columns_that_fit(machine):
    rows = machine["robbed"].rows("pinned.jsonl")
    states = [tuple(value is not None for value in row["values"]) for row in rows.rows]
    assert states.count((True, False)) >= 20
    assert (True, True) in states[-5:]
    assert rows.present("branch-success") == pytest.approx(
        [95] * len(rows.present("branch-success")), rel=0.01)


@on_skylake
def test_the_same_when_perf_follows_the_program(machine):
    assert machine["robbed"].rows("perf.jsonl").rows[-2]["statuses"] == ["ok", "no-counter"]


@on_skylake
def test_the_profiler_keeps_under_the_kernels_limit(machine):
    ranking = machine["slow"].json("ranking.json")
    assert (ranking["event"], ranking["functions"][0]["name"]) == ("cycles", "major_work")
    assert "375 samples a second, since kernel.perf_event_max_sample_rate is 750" in (
        machine["slow"].text("said"))


@pytest.mark.parametrize("machine", [NO_UNCORE.param()])
def test_the_missing_module_is_named(machine):
    *absent, cycles = totals(machine["module"].text("stat.json")).values()
    assert cycles["status"] == "ok"
    for event in absent:
        assert (event["status"], "modprobe amd_uncore" in event["reason"]) == ("unsupported", True)
