"""The OS counters that are a process's own."""
import json
import sys

from pytest import approx

from cli.driving import CPUS, pmon
from support.rows import Rows

CROWD = """
import hashlib, threading, time
held = b"a" * 50_000_000
def work():
    end = time.monotonic() + 1
    while time.monotonic() < end:
        hashlib.sha256(held)
for _ in range(3):
    threading.Thread(target=work).start()
"""


def stat(*arguments, **options):
    return json.loads(pmon("stat", "--json", *arguments, **options).stdout)["events"]


def test_a_commands_input_and_output_in_all():
    read, written = stat("-e", "os.process.read-bytes,os.process.write-bytes", "--",
                         "dd", "if=/dev/zero", "of=/dev/null", "bs=1M", "count=50", "status=none")
    assert [read["value"], written["value"]] == [approx(50 << 20, abs=1e5)] * 2
    assert read["own"]


def test_memory_threads_and_waiting_for_one_cpu():
    rows = Rows(pmon("record", "-e", "os.process.memory,os.process.threads,os.process.cpu-wait",
                     "--", "taskset", "-c", CPUS[0], sys.executable, "-c", CROWD).stdout)
    memory, threads, wait = (max(filter(None, rows.column(name))) for name in rows.names)
    assert 50e6 < memory < 100e6 and threads == 4 and wait > 1e9


def test_cpus_have_none():
    own, _ = stat("-e", "os.process.memory,os.memory.total", "-a", "--duration", 0.01)
    assert (own["value"], own["reason_code"]) == (None, "needs-process")
