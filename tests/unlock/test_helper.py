"""The helper as a process, over its socket. test_request.c has the full list of refusals."""
import contextlib
import errno
import fcntl
import mmap
import os
import random
import re
import signal
import socket
import struct
import subprocess
import time
from pathlib import Path

import pytest

from support.paths import RELEASE
from support.unlock import HELPER

HELLO, COUNTER, DONE = range(0x706d6f6e, 0x706d6f71)
SOFTWARE, TRACEPOINT = 1, 2
SAMPLE_TIME, SAMPLE_READ, FORMAT_GROUP = 1 << 2, 1 << 4, 1 << 3
IOC_SET_OUTPUT, IOC_SET_FILTER = 0x2405, 0x40082406
CALLER = 54321
# The size of the attr follows the headers that the helper was built with.
ATTR_SIZE = max(map(int, re.findall(r"#define PERF_ATTR_SIZE_VER\d+\s+(\d+)",
                                    Path("/usr/include/linux/perf_event.h").read_text())))

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="the helper needs root to open counters")


def request(pid=-1, cpu=0, type=SOFTWARE, config=0, period=0, sample_type=0, read_format=0):
    attr = struct.pack("IIQQQQ", type, ATTR_SIZE, config, period, sample_type, read_format)
    return struct.pack("ii", pid, cpu) + attr.ljust(ATTR_SIZE, b"\0")


class Helper:
    def __init__(self, cleanup):
        self.cleanup = cleanup
        self.socket, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.socket.settimeout(60)
        with theirs:
            self.process = subprocess.Popen([HELPER, "counting"], stdin=theirs,
                                            env={"PKEXEC_UID": str(CALLER)})
        assert self.socket.recv(99) == struct.pack("Ii", HELLO, 1)

    def ask(self, message, *fds):
        """Returns a descriptor, which is closed after the test, or -errno."""
        socket.send_fds(self.socket, [message], fds)
        reply, received, _, _ = socket.recv_fds(self.socket, 99, 1)
        kind, value = struct.unpack("Ii", reply)
        if kind == DONE:
            assert value > 0 and not received
            return -value
        self.cleanup.callback(os.close, received[0])
        assert (kind, self.socket.recv(99)) == (COUNTER, struct.pack("Ii", DONE, 0))
        return received[0]

    def descriptors(self):
        return sorted(os.listdir(f"/proc/{self.process.pid}/fd"))

    def child(self, code):
        """A process that has run CODE and waits."""
        process = self.cleanup.enter_context(subprocess.Popen(
            ["/usr/bin/python3", "-uc", f"import ctypes, os\n{code}\nprint()\nos.read(0, 1)"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        assert process.stdout.readline()
        return process


@pytest.fixture
def helper():
    with contextlib.ExitStack() as cleanup:
        started = Helper(cleanup)
        yield started
        started.socket.close()
        assert started.process.wait(60) == 0


def become(real, effective, dumpable):
    return (f"os.setresuid({real}, {effective}, {effective}); "
            f"ctypes.CDLL(None).prctl(4, ctypes.c_long({dumpable}))")


def test_links_only_libc():
    dynamic = subprocess.check_output(
        ["readelf", "-d", RELEASE / "src" / "helper" / HELPER.name], text=True)
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)
    assert [name for name in needed if not name.startswith("ld-linux")] == ["libc.so.6"]


def test_imports_nothing_that_runs_programs_or_changes_files():
    imports = subprocess.check_output(
        ["nm", "-Du", RELEASE / "src" / "helper" / HELPER.name], text=True)
    assert "recvmsg" in imports
    assert not re.search(r" (exec|fork|posix_spawn|system|popen|dlopen|creat|fopen|unlink|rename|"
                         r"mkdir|chmod|chown|mount|write)", imports)


@pytest.mark.parametrize("arguments, uid, kind", [
    ([], "1", socket.SOCK_SEQPACKET), (["tracing"], "1", socket.SOCK_SEQPACKET),
    (["counting", "sampling"], "1", socket.SOCK_SEQPACKET), (["counting"], "1", socket.SOCK_STREAM),
    *((["counting"], uid, socket.SOCK_SEQPACKET) for uid in (None, "", "-1", "1x", "4294967296"))])
def test_wrong_start(arguments, uid, kind):
    ours, theirs = socket.socketpair(socket.AF_UNIX, kind)
    with ours, theirs:
        done = subprocess.run([HELPER, *arguments], stdin=theirs, capture_output=True, timeout=60,
                              env={} if uid is None else {"PKEXEC_UID": uid})
    assert done.returncode == 2 and b"pkexec" in done.stderr


def test_survives_ctrl_c(helper):
    helper.process.send_signal(signal.SIGINT)
    assert helper.ask(b"?") == -errno.EBADMSG


@pytest.mark.parametrize("name", ["breakpoint", "kprobe", "uprobe", "intel_pt"])
def test_refuses_this_kernels_tracers(helper, name):
    path = Path("/sys/bus/event_source/devices", name, "type")
    if not path.exists():
        pytest.skip(f"this kernel has no {name} PMU")
    assert helper.ask(request(type=int(path.read_text()))) == -errno.EPERM


@needs_root
def test_finds_a_pmu_by_its_number(helper):
    path = Path("/sys/bus/event_source/devices/msr/type")
    if not path.exists():
        pytest.skip("this kernel has no msr PMU")
    assert helper.ask(request(type=int(path.read_text()))) >= 0


@needs_root
def test_passes_the_kernels_errno_on(helper):
    assert helper.ask(request(cpu=1 << 20)) == -errno.EINVAL
    with open(os.devnull) as no_counter:
        assert helper.ask(request(), no_counter.fileno()) == -errno.EBADF


@needs_root
def test_only_the_callers_processes(helper):
    def answer(code):
        return helper.ask(request(helper.child(code).pid, -1))

    assert answer(become(CALLER, CALLER, 1)) >= 0
    assert answer("") == -errno.EACCES
    assert answer(become(CALLER + 1, CALLER + 1, 1)) == -errno.EACCES
    assert answer(become(CALLER, 0, 1)) == -errno.EACCES
    assert answer(become(0, CALLER, 1)) == -errno.EACCES
    assert answer(become(CALLER, CALLER, 0)) == -errno.EACCES
    assert helper.ask(request(0, -1)) == -errno.EPERM


@needs_root
def test_ended_process(helper):
    child = helper.child(become(CALLER, CALLER, 1))
    child.kill()
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
    assert helper.ask(request(child.pid, -1)) == -errno.ESRCH
    assert helper.ask(request(2**31 - 1, -1)) == -errno.ESRCH


@needs_root
def test_timer_member_writes_to_the_leaders_ring(helper):
    child = helper.child(become(CALLER, CALLER, 1) + "\nprint()\nwhile True: pass")
    helper.cleanup.callback(child.kill)
    leader = helper.ask(request(child.pid, -1, config=2))
    timer = helper.ask(request(child.pid, -1, period=10**6, sample_type=SAMPLE_TIME | SAMPLE_READ,
                               read_format=FORMAT_GROUP), leader)
    with mmap.mmap(leader, 2 * mmap.PAGESIZE) as ring:
        fcntl.ioctl(timer, IOC_SET_OUTPUT, leader)
        deadline = time.monotonic() + 60
        while not struct.unpack_from("Q", ring, 1024)[0]:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        kind, _, _, _, members = struct.unpack_from("IHHQQ", ring, mmap.PAGESIZE)
    assert (kind, members) == (9, 2)


@needs_root
def test_tracepoint_counts_and_takes_no_filter(helper):
    found = subprocess.run(
        ["unshare", "--mount", "sh", "-c", "mount -t tracefs tracefs /sys/kernel/tracing && "
         "cat /sys/kernel/tracing/events/syscalls/sys_enter_getppid/id"], capture_output=True)
    if found.returncode:
        pytest.skip("tracefs with system call events cannot be mounted here")
    child = helper.child(become(CALLER, CALLER, 1) + "\nprint(); os.read(0, 1)\n"
                         "for _ in range(500): os.getppid()")
    fd = helper.ask(request(child.pid, -1, TRACEPOINT, int(found.stdout)))
    with pytest.raises(FileExistsError):
        fcntl.ioctl(fd, IOC_SET_FILTER, b"common_pid == 0\0")
    child.communicate(timeout=60)
    assert struct.unpack("Q", os.read(fd, 8)) == (500,)


def test_bad_messages_neither_crash_nor_leak(helper):
    before = helper.descriptors()
    generator = random.Random(4)
    size = len(request())
    with open(os.devnull) as spare:
        for length in [*range(1, 2 * size), 4096, 100000, *[size] * 2000]:
            fds = [spare.fileno()] * generator.choice([0, 0, 1, 2, 50])
            malformed = length != size or len(fds) > 1
            assert helper.ask(generator.randbytes(length), *fds) == \
                (-errno.EBADMSG if malformed else -errno.EPERM)
    assert helper.descriptors() == before


@needs_root
def test_mutated_requests_neither_crash_nor_leak(helper):
    before = helper.descriptors()
    child = helper.child(become(CALLER, CALLER, 1))
    generator = random.Random(4)
    opened = 0
    for _ in range(500):
        message = bytearray(request(child.pid, -1))
        # The target stays our own child.
        message[generator.randrange(12, len(message))] ^= 1 << generator.randrange(8)
        opened += helper.ask(message) >= 0
    assert 0 < opened < 500
    assert helper.descriptors() == before
