"""Several CPUs: the units of a core, hotplug, and sixteen at once."""
import pytest

from guest import bed
from guest.session import Session

PAGES, LOOP = 5000, 20_000_000
# Each is read when asked, and timed by the kernel; alone in its group, and not.
HOTPLUG = {"read": "-C 3 -I 600 -e cycles -e page-faults", "timed": "-C 3 -I 20 -e cycles -e cs",
           "single": "-C 3 -I 20 -e cycles", "rows": "-C 2,3 --per-cpu -e cycles -e interrupts"}
SCRIPTS = {
    "units": "\n".join(f"""
        pmon record {target} -I 10 -o {name}.tsv -e page-faults -e instructions:u -- \\
            taskset -c 3 sh -c 'touch_pages {PAGES}; known_loop {LOOP}'
    """ for name, target in {"all": "--core 1", "own": "-C 3", "sibling": "-C 2"}.items()),
    "hotplug": "\n".join(f"pmon record {options} -o {name}.jsonl & monitors=\"$monitors $!\""
                         for name, options in HOTPLUG.items()) + """
        await read.jsonl 4
        echo 0 >/sys/devices/system/cpu/cpu3/online
        pmon record -C 3 -n 1 2>absent.txt || echo $? >absent.status
        await read.jsonl 7
        echo 1 >/sys/devices/system/cpu/cpu3/online
        await read.jsonl 11
        kill $monitors
        wait
    """,
}


@pytest.fixture(scope="module")
def guest():
    return Session(SCRIPTS, smp=bed.SMT)


def test_load_shows_on_its_unit_and_on_the_core_but_not_on_the_sibling(guest):
    rows = {name: guest["units"].rows(f"{name}.tsv") for name in ("all", "own", "sibling")}
    for name in ("all", "own"):
        assert PAGES <= rows[name].total("page-faults") < PAGES * 1.1
        # The emulator's counts leak between its CPUs.
        assert rows[name].total("instructions:u") > LOOP * 0.8
    assert rows["sibling"].total("page-faults") < PAGES * 0.05
    assert rows["sibling"].total("instructions:u") < LOOP * 0.2


@pytest.mark.parametrize("name", HOTPLUG)
def test_offline_cpu_gives_a_gap_and_then_data(guest, name):
    rows = guest["hotplug"].rows(f"{name}.jsonl")
    cpu = 3 if name == "rows" else None
    for column in rows.names:
        assert rows.phases(column, cpu) == ["ok", "offline", "ok"]
    # An idle CPU counts cycles at 1 GHz here: neither a spike nor a false zero may show.
    whole = [rate for rate in rows.column("cycles", cpu)[:-1] if rate is not None]
    assert whole == pytest.approx([1e9] * len(whole), rel=0.2)
    assert rows.column("cycles", cpu)[-2] is not None


def test_offline_cpu_leaves_its_sibling_counting(guest):
    rows = guest["hotplug"].rows("rows.jsonl")
    assert None not in rows.column("cycles", cpu=2)
    assert guest["hotplug"].text("absent.status") == "2\n"
    assert "Logical CPU 3 is offline" in guest["hotplug"].text("absent.txt")


def test_sixteen_cpus():
    part = Session({"all": f"""
        ulimit -S -n 24
        pmon record -a --per-cpu -I 20 -o rows.tsv -e page-faults -e cycles -e instructions -- \\
            sh -c 'taskset -c 13 touch_pages {PAGES}; sleep 0.2; ulimit -n >limit'
    """}, smp=16)["all"]
    rows = part.rows("rows.tsv")
    assert [row["cpu"] for row in rows.rows] == list(range(16)) * (len(rows) // 16)
    assert len(rows.present("cycles")) == len(rows) >= 16 * 5
    faults = [rows.total("page-faults", cpu) for cpu in range(16)]
    # Starting the programs costs faults too, on any CPU.
    assert PAGES <= faults.pop(13) < PAGES * 1.2
    assert max(faults) < PAGES * 0.2
    assert part.text("limit") == "24\n"
