"""Containers and services. Cgroups are made only here, in the guest."""
import pytest

from guest.session import Session
from support.rows import totals

PAGES, LOOP = 20_000, 100_000_000
ID = "3f2a9c81b07e" + "5" * 52
SET_UP = f"""
    root=/sys/fs/cgroup
    service=$root/system.slice/web.service container=$root/system.slice/docker-{ID}.scope
    [ -e $root/cgroup.procs ] || mount -t cgroup2 none $root
    mkdir -p $service/worker $container $root/neighbour
    echo +cpu +memory | tee $root/cgroup.subtree_control >$root/system.slice/cgroup.subtree_control
    echo 'echo $$ >"$1/cgroup.procs"; shift; exec "$@"' >/usr/bin/inside
    sed -i '1i#!/bin/sh' /usr/bin/inside; chmod +x /usr/bin/inside
    more() {{ await "$1" $(($(wc -l <"$1") + $2)); }}
"""
NEIGHBOUR = """
    inside $root/neighbour sh -c 'while :; do touch_pages 500; done' & spinner=$!
"""
SCRIPTS = {name: SET_UP + script for name, script in {
    "neighbour": NEIGHBOUR + f"""
        pmon stat --json -G web -e page-faults -- inside $service/worker touch_pages {PAGES} >unit
        pmon stat --json -G 3f2a -e instructions:u -- inside $container known_loop {LOOP} >id
        pmon stat --json -G /system.slice -e faults -- inside $container touch_pages {PAGES} >path
        pmon stat --json -a -e page-faults -- inside $container touch_pages {PAGES} >all
        pmon profile --json -G web.service -- inside $service/worker known_loop {LOOP} >profile
        rest
        pmon stat -G nginx -- true 2>unknown || echo $? >unknown.status
    """,
    "restart": f"""
        pmon record -G web.service -e page-faults -e os.cgroup.cpu-time -o run.jsonl & recorder=$!
        await run.jsonl 3
        inside $service/worker touch_pages {PAGES}
        more run.jsonl 3
        rmdir $service/worker $service
        more run.jsonl 4
        mkdir $service
        until tail -1 run.jsonl | grep -q '"ok","ok"'; do sleep 0.1; done
        inside $service touch_pages {PAGES}
        more run.jsonl 3
        rmdir $service; mkdir $service
        more run.jsonl 5
        until tail -1 run.jsonl | grep -q '"ok","ok"'; do sleep 0.1; done
        inside $service touch_pages {PAGES}
        more run.jsonl 3
        kill $recorder; wait $recorder
    """,
    "throttled": """
        echo 20000 100000 >$container/cpu.max
        inside $container known_loop 1000000000000 & spinner=$!
        sleep 0.3
        pmon record -G 3f2a9c -I 1000 -n 1 -e ipc -e cgroup-throttled -e os.cgroup.cpu-time \\
            -e os.cgroup.throttled-periods -e os.cgroup.memory -e os.cgroup.cpu-pressure \\
            -e os.cgroup.cpu-limit -o run.jsonl
        rest
        echo max >$container/cpu.max
        pmon record -G 3f2a9c -n 1 -e os.cgroup.cpu-limit -e os.cgroup.memory -o free.jsonl
    """,
    "helper": f"""
        echo 3 >/proc/sys/kernel/perf_event_paranoid
        as_user pmon record -G web -n 1 -e page-faults -e os.cgroup.memory \\
            --format jsonl >locked || :
        as_user pmon record --unlock -G web -e page-faults --format jsonl >unlocked.jsonl & user=$!
        await unlocked.jsonl 3
        inside $service touch_pages {PAGES}
        more unlocked.jsonl 3
        ps -o args | grep 'perfmonitor-helpe[r]' >helper
        kill $user; wait $user
    """,
}.items()}


@pytest.fixture(scope="module")
def guest():
    return Session(SCRIPTS)


def value(part, name):
    [event] = totals(part.text(name)).values()
    return event["value"]


def test_a_known_count_beside_a_busy_neighbour(guest):
    part = guest["neighbour"]
    assert value(part, "unit") == pytest.approx(PAGES, rel=0.01)
    assert value(part, "path") == pytest.approx(PAGES, rel=0.01)
    assert value(part, "id") == pytest.approx(LOOP, rel=0.01)
    assert value(part, "all") > 1.3 * PAGES
    assert "There is no cgroup “nginx”" in part.text("unknown")
    assert part.text("unknown.status") == "2\n"


def test_the_profile_leaves_out_the_neighbour(guest):
    programs = guest["neighbour"].json("profile")["programs"]
    assert programs[0]["name"] == "known_loop" and programs[0]["share"] > 90
    assert "touch_pages" not in [program["name"] for program in programs]


def test_a_restart_is_a_gap_and_counting_goes_on(guest):
    rows = guest["restart"].rows("run.jsonl")
    assert rows.header["cgroup"] == "/system.slice/web.service"
    assert rows.total("page-faults") == pytest.approx(3 * PAGES, rel=0.01)
    for name in rows.names:
        pattern = "".join("_" if value is None else "#" for value in rows.column(name))
        assert len(pattern.replace("_", " ").split()) == 3, pattern


def test_throttling_beside_ipc(guest):
    rows = guest["throttled"].rows("run.jsonl")
    values = {name: rows.column(name)[0] for name in rows.names}
    assert values["ipc"] == pytest.approx(1, rel=0.05)
    assert values["cgroup-throttled"] >= 80
    assert values["os.cgroup.throttled-periods"] == pytest.approx(10, abs=2)
    assert values["os.cgroup.memory"] > 0 and values["os.cgroup.cpu-pressure"] > 50
    assert values["os.cgroup.cpu-limit"] == pytest.approx(0.2)


def test_no_cpu_limit_is_not_a_limit_of_zero(guest):
    assert guest["throttled"].rows("free.jsonl").column("os.cgroup.cpu-limit") == [None]
    assert "no-cpu-limit" in guest["throttled"].text("free.jsonl")


def test_the_helper_opens_a_cgroup_under_its_own_action(guest):
    part = guest["helper"]
    assert part.rows("locked").column("page-faults") == [None]
    assert part.rows("unlocked.jsonl").total("page-faults") == pytest.approx(PAGES, rel=0.01)
    assert part.text("helper").split()[-1] == "cgroups"
