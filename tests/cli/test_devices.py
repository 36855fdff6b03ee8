"""Interfaces and disks by any name, and the total inside a real network namespace."""
import json
import os
import shutil
import sys

import pytest

from cli.driving import events, in_namespace, need_tool, pmon
from support.paths import MACHINES

INTERFACES = [b"a", b"A", b"a,b", b"a=b", b"a}", b"{a}", b"x={a}", b"a@b", b"a|b", b"1.5", b"[a]",
              b'"a;\\', b"\xff\xfe", b"\x1b[2J", "wän".encode(), "\x9b".encode(), b"-a#"]
DISKS = [b"sda", b"cciss/c0d0", b"md_host:u", b"md_a b 1", b"md_a=1,2", b"md_50%", b"loop0"]
RX, READS = "os.net.rx-bytes", "os.disk.reads"


def write_devices(root, progress):
    (root / "proc/net").mkdir(parents=True, exist_ok=True)
    (root / "proc/net/dev").write_bytes(b"Inter-| Receive\n face |bytes\n" + b"".join(
        b"%6s:%d%s\n" % (name, progress * gain, b" 0" * 15)
        for gain, name in enumerate(INTERFACES, 1)))
    (root / "proc/diskstats").write_bytes(b"".join(
        b"   8  0 %s %d%s\n" % (name, progress * gain, b" 0" * 16)
        for gain, name in enumerate(DISKS, 1)))


@pytest.fixture
def root(tmp_path):
    root = shutil.copytree(MACHINES / "vm", tmp_path / "root")
    write_devices(root, 0)
    write_devices(tmp_path / "later", 1)
    return root


def gains(root, specs):
    write_devices(root, 0)
    report = json.loads(pmon("stat", "--sysroot", root, "--json", *events(*specs), "--",
                             "cp", "-rT", root.with_name("later"), root).stdout)
    return [event["value"] * (report["elapsed_s"] if event["name"] == "f" else 1)
            for event in report["events"]]


@pytest.mark.parametrize("counter, names", [(RX, INTERFACES), (READS, DISKS)])
def test_any_name_can_be_chosen(root, counter, names):
    expected = pytest.approx(range(1, len(names) + 1))
    listed = [event["spec"] for event in json.loads(
        pmon("list", "--sysroot", root, "--json", counter + "@").stdout)["events"]]
    assert all(spec.isprintable() for spec in listed)
    typed = [f"{counter}@{os.fsdecode(name)}" for name in names]
    for specs in (listed, typed):
        assert gains(root, specs) == expected
        assert gains(root, ["f={%s}" % spec for spec in specs]) == expected
    assert gains(root, [",".join(listed)]) == expected


def test_names_in_a_list_and_in_other_spellings(root):
    assert gains(root, [f"{RX}@a,b,{READS}@cciss/c0d0,{READS}@cciss!c0d0,{READS}@SDA"]) == [
        3, 2, 2, 1]


def test_names_survive_a_recording(root, tmp_path):
    listed = json.loads(pmon("list", "--sysroot", root, "--json", RX + "@").stdout)["events"]
    specs = [event["spec"] for event in listed]
    assert listed[2]["title"] == "Received from the network (a,b)"
    for path in (tmp_path / f"rows.{ending}" for ending in ("tsv", "csv", "jsonl")):
        pmon("record", "--sysroot", root, "-I", 10, "-n", 2, "-o", path, *events(*specs))
        columns = json.loads(pmon("summary", path, "--json").stdout)["columns"]
        assert [column["name"] for column in columns] == specs


# /sys stays that of the host. The far end of "out=1" is in the outer of two private namespaces.
CONTAINER = """
    ip link add name out=1 type veth peer name far netns $PPID
    nsenter -t $PPID -n ip link set dev far up
    ip link add name left type veth peer name right
    ip link add name bridge0 type bridge
    ip link add name inner type veth peer name guest netns $PPID
    nsenter -t $PPID -n ip link set dev guest up
    ip link set dev inner master bridge0
    for name in lo out=1 left right bridge0 inner; do ip link set dev $name up; done
    exec "$@"
"""
SEND = """if True:
    import socket
    for name in ("lo", "out=1", "left", "inner"):
        raw = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
        raw.bind((name, 0))
        for _ in range(100):
            raw.send(bytes(100))"""


def test_total_in_a_container_is_what_leaves_it():
    need_tool("ip")
    need_tool("nsenter")
    outer = in_namespace("net", "ip link add type veth; ip link add type bridge")
    names = ["", "@out=1", "@lo", "@left", "@inner"]
    done = pmon("stat", "--json", *events(*(f"os.net.tx-packets{name}" for name in names)), "--",
                sys.executable, "-c", SEND,
                wrap=[*outer, "sh", "-c", 'unshare --net sh -ec "$0" sh "$@"; exit $?', CONTAINER])
    total, outward, *others = (event["value"] for event in json.loads(done.stdout)["events"])
    assert total == outward and min(outward, *others) >= 100
