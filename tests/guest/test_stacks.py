"""Call stacks and waits on arm64, whose vDSO and signal frames have no unwind tables."""
import pytest

from guest.session import Session
from support.folded import Folded

FROM_MAIN = r"^two_callers;_start;[^[]*;main;"
LEAF = r";leaf(;|$)"
SCRIPTS = {
    "callers": "pmon profile --format folded -o stacks.txt -- two_callers callers 400",
    "threads": "pmon profile -g --json -o ranking.json -- two_callers threads 400",
    "signal": "pmon profile --format folded -o stacks.txt -- two_callers signal 60",
    "clock": "pmon profile --format folded -o stacks.txt -- two_callers clock 100",
    "waits": "pmon profile --waits --format folded -o stacks.txt -- two_callers waits 400",
    "unlocked": """
        as_user pmon profile --unlock -a --format folded -o with.txt -- two_callers_fp callers 200
        as_user pmon profile --unlock -a --format folded -o without.txt -- two_callers deep 60
    """,
}


@pytest.fixture(scope="module")
def guest():
    return Session(SCRIPTS)


def test_callers(guest):
    stacks = Folded(guest["callers"].text("stacks.txt"))
    assert stacks.share(FROM_MAIN + "callers;direct_caller" + LEAF, LEAF) == \
        pytest.approx(75, abs=5)
    assert stacks.share(FROM_MAIN + "callers;sorting_caller;[^[]+;compare" + LEAF, LEAF) == \
        pytest.approx(25, abs=5)


def test_threads(guest):
    threads = guest["threads"].json("ranking.json")["threads"]
    assert {thread["name"]: thread["share"] for thread in threads[:2]} == \
        pytest.approx({"worker-2": 75, "worker-1": 25}, abs=5)


def test_signal_handler(guest):
    stacks = Folded(guest["signal"].text("stacks.txt"))
    assert stacks.share(FROM_MAIN + "signalled;.+;handler" + LEAF, LEAF) > 95


def test_vdso(guest):
    stacks = Folded(guest["clock"].text("stacks.txt"))
    in_vdso = r"(__kernel_clock_gettime|\[vdso\])"
    assert stacks.share(in_vdso) > 10
    assert stacks.share(FROM_MAIN + "reads_clock;[^;]*clock_gettime;" + in_vdso, in_vdso) > 95


def test_waits(guest):
    stacks = Folded(guest["waits"].text("stacks.txt"))
    assert stacks.share(FROM_MAIN + ".*;long_wait;") == pytest.approx(75, abs=5)
    assert stacks.share(FROM_MAIN + ".*;short_wait;") == pytest.approx(25, abs=5)


def test_frame_pointers_of_an_unlocked_machine(guest):
    kept = Folded(guest["unlocked"].text("with.txt"))
    assert kept.share(";main;callers;direct_caller" + LEAF, LEAF) == pytest.approx(75, abs=5)
    assert kept.share(";main;callers;sorting_caller;.+;compare" + LEAF, LEAF) == \
        pytest.approx(25, abs=5)
    omitted = Folded(guest["unlocked"].text("without.txt"))
    assert omitted.share(r"^two_callers;\[cut\]" + LEAF, LEAF) == 100
