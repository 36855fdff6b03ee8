"""What needs hardware counters, CPUs that go offline, or a second user."""
import json

import pytest

from guest import bed
from support.user_reads import assert_only_its_own_thread_reads_registers, ways


def results(text):
    return [(status, float(value)) for status, value in map(str.split, text.decode().splitlines())]


def test_a_loop_of_known_length_beside_a_busy_neighbour():
    done = bed.run("""
        while :; do :; done &
        measure thread loop instructions:u context-switches >/out/thread
        measure process loop instructions:u context-switches >/out/process
        as_user measure thread loop instructions:u >/out/denied
        user_reads instructions:u >/out/forbidden
        echo 1 >/proc/sys/kernel/perf_user_access
        user_reads instructions:u >/out/allowed
        measure thread loop instructions:u cycles >/out/registers
    """, shift=3)
    assert (done.returncode, done.stderr) == (0, "")
    for target in ("thread", "process"):
        instructions, switches = results(done.files[target])
        assert instructions == ("ok", pytest.approx(20_000_000, rel=0.001))
        assert switches[1] > 0
    assert done.files["denied"] == b"denied nan\n"
    assert results(done.files["registers"])[0] == ("ok", pytest.approx(20_000_000, rel=0.001))
    for name, calls in ("forbidden", 1), ("allowed", 0):
        assert_only_its_own_thread_reads_registers(
            ways(done.files[name].decode()), pytest.approx(2_000_000, rel=0.02), calls)


def test_offline_cpus_and_other_users():
    done = bed.run("""
        cpu=/sys/devices/system/cpu/cpu1/online
        measure machine true cpu-clock >/out/steady
        measure machine "sleep 1; echo 0 >$cpu; echo 1 >$cpu" cpu-clock >/out/one
        measure machine "echo 0 >$cpu; echo 1 >$cpu" cpu-clock page-faults >/out/two

        mkfifo ready orders
        as_user publisher shop set=7 <orders >ready &
        exec 3>orders 4<ready
        read -r _ <&4
        pmon list app.shop >/out/list
        pmon stat --json -e app.shop.queue@user -e app.shop.queue -- true >/out/root
        as_user pmon stat --json -e app.shop.queue -e app.shop.queue@root -- true >/out/user
        as_user mv /dev/shm/perfmonitor.1000.shop /dev/shm/perfmonitor.0.shop
        pmon stat --json -e app.shop.queue -- true >/out/foreign
        publisher shop exit >/out/publisher
    """, smp=2, shift=None)
    assert [status for name in ("steady", "one", "two") for status, _ in results(done.files[name])
            ] == ["ok", "offline", "offline", "offline"]

    def events(name):
        return [(each["status"], each["value"]) for each in json.loads(done.files[name])["events"]]

    assert b"app.shop.queue@user" in done.files["list"]
    assert events("root") == [("ok", 7), ("offline", None)]
    assert events("user") == [("ok", 7), ("denied", None)]
    assert events("foreign") == [("denied", None)]
    assert done.files["publisher"] == b"EACCES\n"
