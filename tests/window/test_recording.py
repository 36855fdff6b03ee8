"""F5."""
import re
import shutil
import signal
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from support.desktop import wait_for
from support.paths import PERFMONITOR
from window.user import FOUR, LACKING, events, read_rows, wait_rows

IDLE, RECORDING = "PerfMonitor – CPU 0", "PerfMonitor – CPU 0 – Recording"


def test_start_stop_and_stop_on_change(user):
    # The names of this minute and the next ones are taken.
    user.records.mkdir()
    taken = [user.records / f"pmon_cpu0_{datetime.now() + timedelta(minutes=ahead):%m_%d_%H_%M}.txt"
             for ahead in range(5)]
    for path in taken:
        path.write_text("mine")
    window = user.launch(*events("cpu-busy", LACKING, *FOUR[2:]))
    window.wait_graph(1, "TC_deliver_mode", "processor")
    window.wait_graph(2)
    window.press("F5")
    window.wait_title(RECORDING)
    first = user.recordings()[-1]
    assert first.with_name(first.name.removesuffix("_2.txt") + ".txt") in taken
    wait_rows(first, 3)

    window.click(0)
    window.wait_node("More Events", "menu item")
    window.keys("F5")
    window.wait_title(IDLE)
    window.leave_menu()
    window.wait_node(f"saved as {first}")
    rows = read_rows(first)
    assert rows.names == ["cpu-busy", LACKING, *FOUR[2:]]
    assert rows.present("os.memory.available") and not rows.present(LACKING)
    assert all(path.read_text() == "mine" for path in taken)

    # A long path in the message must not force the window to grow.
    user.desktop.xdotool("windowsize", window.id, 700, 600)
    wait_for(lambda: user.desktop.geometry(window.id)[2:] == (700, 600), "the new size")
    wait_for(lambda: window.wait_graph(0).box()[2] > 650, "the new layout")

    window.click_node("Open$")
    window.wait_child(f"PerfMonitor – {first.name}").press("ctrl+q")
    wait_for(lambda: len(user.desktop.windows()) == 1, "the recording's window to close")

    window.click_node("^Record$")
    window.wait_title(RECORDING)
    window.graph_event(1, "interrupts")
    window.wait_title(IDLE)
    window.wait_node("The graphs changed, so the recording has stopped")
    assert read_rows(user.recordings()[-1]).names[1] == LACKING


def test_kill_leaves_whole_rows(user):
    window = user.launch("-I", 1, *events(*FOUR))
    window.press("F5")
    window.wait_title(RECORDING)
    [path] = user.recordings()
    assert re.fullmatch(r"pmon_cpu0(_\d\d){4}\.txt", path.name)
    wait_rows(path, 1000)
    window.process.kill()
    window.process.wait()
    assert len(read_rows(path)) > 1000


def test_default_folders(user):
    program = Path(shutil.copy(PERFMONITOR, user.home / "tmp"))
    window = user.start([program]).wait()
    documents = user.home / "Documents"
    for prepare, folder in [(lambda: None, user.home), (documents.mkdir, documents),
                            (program.with_name("perfmonitor-uninstalled").touch, program.parent)]:
        prepare()
        window.press("F5", "F5")
        window.wait_node(f"saved as {folder}/pmon_cpu0")
        assert len(list(folder.glob("pmon_cpu0*.txt"))) == 1


def test_full_disk(user, may_mount):
    user.records.mkdir()
    window = user.start(["unshare", "--mount", "sh", "-c",
                         'mount -t tmpfs -o size=16k tmpfs "$0" && exec "$@"', user.records,
                         PERFMONITOR, "--record-dir", user.records, "-I", 2, *events(*FOUR)]).wait()
    window.press("F5")
    window.wait_node("No space left.*recording has stopped")
    window.wait_title(IDLE)
    [path] = Path(f"/proc/{window.pid}/root{user.records}").iterdir()
    assert read_rows(path).names == list(FOUR)
    window.wait_live()


def test_columns_stay_in_place_under_a_decimal_comma(user, comma_locale):
    window = user.launch(*events("os.memory.total", LACKING, *FOUR[2:]), env=comma_locale)
    window.wait_graph(0, description=r"^\d+(,\d+)? .B")
    window.press("F5")
    window.wait_title(RECORDING)
    wait_rows(user.recordings()[0], 5)
    window.press("F5")
    window.wait_title(IDLE)
    rows = read_rows(user.recordings()[0])
    assert "," not in user.recordings()[0].read_text()
    assert rows.present("os.memory.total") and not rows.present(LACKING)


@pytest.mark.parametrize("end", ["F5", "ctrl+q", signal.SIGHUP, signal.SIGXCPU])
def test_every_orderly_end_writes_the_interval_in_progress(user, end):
    window = user.launch("-I", 60000, *events(*FOUR))
    window.press("F5")
    window.wait_title(RECORDING)
    window.press(end) if isinstance(end, str) else window.process.send_signal(end)
    window.wait_title(IDLE) if end == "F5" else window.process.wait(30)
    assert len(read_rows(user.recordings()[0]).present("interrupts")) == 1
