"""Programs from which the kernel takes its counters give no value, and say why."""
import json
import os
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from cli.driving import (PATIENCE_S, TOUCH_PAGES, command, events, line_count, need_permission,
                         pmon, running, wait_for_lines)
from support.paths import BUILD, PMON
from support.polkit import UID, PolkitBed
from support.rows import Rows, totals

STRANGER = UID + 1
PARANOID = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
# Revision 2, effective, with CAP_NET_BIND_SERVICE.
CAPABILITY = struct.pack("<5I", 0x02000001, 1 << 10, 0, 0, 0)


def copy(source, path, mode):
    shutil.copy(source, path)
    os.chown(path, STRANGER, STRANGER)
    path.chmod(mode)
    return path


@pytest.fixture(scope="module")
def folder():
    """One that any user may enter, where set-ID bits count."""
    need_permission("own_programs")
    if os.geteuid():
        pytest.skip("only root can make another user's programs")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        os.chmod(name, 0o755)
        probe = copy(shutil.which("id"), Path(name, "id"), 0o4755)
        if subprocess.check_output([probe, "-u"]).strip() != b"%d" % STRANGER:
            pytest.skip("set-ID bits have no effect here")
        yield Path(name)


@pytest.fixture(scope="module")
def setuid(folder):
    return copy(TOUCH_PAGES, folder / "guarded", 0o4755)


@pytest.fixture(scope="module")
def bed():
    with PolkitBed("allow") as bed:
        yield bed


def assert_dropped(text, name="guarded"):
    event = next(iter(totals(text).values()))
    assert (event["value"], event["status"]) == (None, "denied")
    assert event["reason_code"] == "privileged-exec" and name in event["reason"]


@pytest.mark.parametrize("script", [
    "exec {} 2000", "{} 2000; :", "({} 1 &); sleep 0.2",
    "for i in $(seq 600); do /bin/true; done; {} 1; :"],
    ids=["itself", "child", "orphan", "among-many"])
def test_total_is_absent(setuid, script):
    done = pmon("stat", "--json", *events("page-faults", "os.sched.forks"), "--", "sh", "-c",
                script.format(setuid))
    assert_dropped(done.stdout)
    assert totals(done.stdout)["os.sched.forks"]["status"] == "ok"


def test_many_ordinary_programs_are_counted(setuid):
    script = "for j in 1 2 3; do for i in $(seq 200); do /bin/true; done & done; wait"
    done = pmon("stat", "--json", "-e", "page-faults", "--", "sh", "-c", script)
    assert totals(done.stdout)["page-faults"]["value"] > 600 * 20


def test_setuid_program_that_changes_nothing_is_counted(folder):
    own = copy(TOUCH_PAGES, folder / "own", 0o755)
    os.chown(own, 0, 0)
    own.chmod(0o4755)
    done = pmon("stat", "--json", "-e", "page-faults", "--", own, 20_000)
    assert totals(done.stdout)["page-faults"]["value"] == pytest.approx(20_000, rel=0.01)


@pytest.mark.skipif(PARANOID > 2, reason="this needs perf_event_paranoid 2 or less")
@pytest.mark.parametrize("kind", ["setgid", "unreadable", "capable"])
def test_other_kinds_for_an_ordinary_user(bed, folder, kind):
    mode = {"setgid": 0o2755, "unreadable": 0o711, "capable": 0o755}[kind]
    program = copy(TOUCH_PAGES, folder / kind, mode)
    if kind == "capable":
        try:
            os.setxattr(program, "security.capability", CAPABILITY)
        except OSError as error:
            pytest.skip(f"no file capabilities here: {error}")
    done = bed.run([PMON, "stat", "--json", "-e", "page-faults", "--", program, 20_000])
    assert_dropped(done.stdout, kind)


@pytest.mark.skipif(PARANOID > 2, reason="this needs perf_event_paranoid 2 or less")
def test_without_records_proc_tells(bed, folder):
    waiter = copy(shutil.which("cat"), folder / "waiter", 0o4755)
    # It has too many threads for the records' share of the descriptors.
    done = bed.run([sys.executable, "-c", f"""if True:
        import os, subprocess, threading
        for _ in range(120):
            threading.Thread(target=threading.Event().wait, daemon=True).start()
        monitor = subprocess.Popen(["prlimit", "--nofile=400", "{PMON}", "record", "-e", "faults",
                                    "-p", str(os.getpid())], stdout=subprocess.PIPE, text=True)
        monitor.stdout.readline()
        with subprocess.Popen(["{waiter}"], stdin=subprocess.PIPE):
            while not monitor.stdout.readline().endswith("\\t\\n"):
                assert monitor.poll() is None
        monitor.terminate()
        monitor.communicate()"""])
    assert "denied: waiter is setuid" in done.stderr


def test_rows_are_absent_while_it_runs(folder, tmp_path):
    reader = copy(shutil.which("head"), folder / "reader", 0o4755)
    path = tmp_path / "rows.jsonl"
    with running(["sh", "-c", f"read line; {reader} -n1; read line"], stdin=subprocess.PIPE,
                 stdout=subprocess.PIPE) as program, running(
            command("record", "-p", program.pid, "-I", 10, "-e", "page-faults", "-o", path),
            stderr=subprocess.PIPE) as monitor:
        for status in ("ok", "denied", "ok"):
            while not line_count(path) > 1 or json.loads(
                    path.read_text().split("\n")[-2])["statuses"] != [status]:
                wait_for_lines(path, line_count(path) + 1)
            program.stdin.write("\n")
            program.stdin.flush()
        assert "where reader started" in monitor.stderr.read()
        assert monitor.wait(PATIENCE_S) == 0
    assert Rows(path.read_text()).phases("page-faults") == ["ok", "denied", "ok"]


def test_profile_says_what_it_lacks(setuid):
    assert "where guarded started" in pmon("profile", "--", "sh", "-c", f"{setuid} 2000; :").stderr


def test_library_gives_no_value(setuid):
    def measure(action):
        return subprocess.check_output(
            [BUILD / "tests/library/measure", "process", action, "page-faults"], text=True).split()
    assert measure(f"{setuid} 2000") == ["denied", "nan"]
    status, value = measure(f"{TOUCH_PAGES} 20000")
    assert status == "ok" and float(value) > 20_000
