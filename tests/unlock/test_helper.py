"""The helper as a process, over its socket. test_request.c has the full list of refusals."""
import contextlib
import errno
import fcntl
import mmap
import os
import random
import re
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from support.paths import RELEASE
from support.unlock import HELPER

HELLO, COUNTER, DONE = range(0x706d6f6e, 0x706d6f71)
SOFTWARE, TRACEPOINT = 1, 2
SAMPLE_TIME, SAMPLE_READ, FORMAT_GROUP = 1 << 2, 1 << 4, 1 << 3
SAMPLE_TID, SAMPLE_CALLCHAIN, SAMPLE_REGS_USER, SAMPLE_STACK_USER = 1 << 1, 1 << 5, 1 << 12, 1 << 13
INHERIT = 1 << 1
IOC_SET_OUTPUT, IOC_SET_FILTER = 0x2405, 0x40082406
CALLER = 54321
# The size of the attr follows the headers that the helper was built with.
ATTR_SIZE = max(map(int, re.findall(r"#define PERF_ATTR_SIZE_VER\d+\s+(\d+)",
                                    Path("/usr/include/linux/perf_event.h").read_text())))

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="the helper needs root to open counters")


def request(pid=-1, cpu=0, type=SOFTWARE, config=0, period=0, sample_type=0, read_format=0,
            flags=0, registers=0, stack_bytes=0):
    attr = struct.pack("IIQQQQQ32xQI", type, ATTR_SIZE, config, period, sample_type, read_format,
                       flags, registers, stack_bytes)
    return struct.pack("ii", pid, cpu) + attr.ljust(ATTR_SIZE, b"\0")


def memory_request(pid, cpu=-1, **fields):
    return request(pid, cpu, period=10**6, registers=1, stack_bytes=64,
                   sample_type=SAMPLE_TID | SAMPLE_REGS_USER | SAMPLE_STACK_USER, **fields)


class Helper:
    def __init__(self, cleanup, mode="counting", wrapper=()):
        self.cleanup = cleanup
        self.socket, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.socket.settimeout(60)
        with theirs:
            self.process = subprocess.Popen([*wrapper, HELPER, mode], stdin=theirs,
                                            env={"PKEXEC_UID": str(CALLER)})
        assert self.socket.recv(99) == struct.pack("Ii", HELLO, 1)

    def ask(self, message, *fds):
        """Returns a descriptor, which is closed after the test, or -errno."""
        socket.send_fds(self.socket, [message], fds)
        return self.answer()

    def answer(self):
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


@contextlib.contextmanager
def running(*arguments):
    with contextlib.ExitStack() as cleanup:
        started = Helper(cleanup, *arguments)
        with started.socket:
            yield started
        assert started.process.wait(60) == 0


@pytest.fixture
def helper():
    with running() as started:
        yield started


@pytest.fixture
def stacks():
    with running("stacks") as started:
        yield started


def with_suid_dumpable(path):
    """A helper for stacks that alone sees PATH as that setting."""
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("namespaces are forbidden here")
    return running("stacks", [shutil.which("unshare"), "--mount", "/bin/sh", "-c",
                              'mount --bind "$0" /proc/sys/fs/suid_dumpable && exec "$@"', path])


@pytest.fixture
def unreadable_env():
    """The kernel takes a program that its user cannot read as it takes a setuid one."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        path = shutil.copy("/usr/bin/env", folder)
        os.chmod(path, 0o711)
        yield path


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


@needs_root
@pytest.mark.parametrize("mode", ["counting", "sampling"])
def test_released_actions_give_no_stacks(mode):
    with running(mode) as helper:
        own = helper.child(become(CALLER, CALLER, 1)).pid
        assert helper.ask(memory_request(own)) == -errno.EPERM
        for target in (own, -1), (-1, 0):
            assert helper.ask(request(*target, period=10**6)) >= 0
            assert helper.ask(request(*target, period=10**6, sample_type=SAMPLE_CALLCHAIN)) == \
                -errno.EPERM


@needs_root
def test_a_cpu_gives_callers_but_no_memory(stacks):
    leader = stacks.ask(request(period=10**6, sample_type=SAMPLE_CALLCHAIN))
    assert leader >= 0
    assert stacks.ask(memory_request(-1, 0)) == -errno.EPERM
    own = stacks.child(become(CALLER, CALLER, 1)).pid
    assert stacks.ask(memory_request(own, 0), leader) == -errno.EINVAL
    assert stacks.ask(memory_request(-1, 0), stacks.ask(memory_request(own, 0))) == -errno.EPERM


@needs_root
def test_memory_of_the_callers_own_processes_only(stacks):
    def answer(code):
        return stacks.ask(memory_request(stacks.child(code).pid))

    before = stacks.descriptors()
    assert answer(become(CALLER, CALLER, 1)) >= 0
    for code in ("", become(CALLER + 1, CALLER + 1, 1), become(CALLER, 0, 1), become(0, CALLER, 1),
                 become(CALLER, CALLER, 0)):
        assert answer(code) == -errno.EACCES
    assert stacks.descriptors() == before


@needs_root
def test_no_memory_of_a_process_with_capabilities(stacks):
    keep_capabilities = "ctypes.CDLL(None).prctl(8, ctypes.c_long(1)); "
    capable = stacks.child(keep_capabilities + become(CALLER, CALLER, 1)).pid
    assert stacks.ask(request(capable, -1)) >= 0
    assert stacks.ask(memory_request(capable)) == -errno.EACCES
    own_namespace = "; ctypes.CDLL(None).unshare(0x10000000)"
    contained = stacks.child(become(CALLER, CALLER, 1) + own_namespace).pid
    assert stacks.ask(memory_request(contained)) >= 0


@needs_root
@pytest.mark.parametrize("setting, is_given", [("0", True), ("1", False), ("2", True)])
def test_no_memory_where_setuid_programs_keep_their_counters(tmp_path, setting, is_given):
    (tmp_path / "setting").write_text(setting + "\n")
    with with_suid_dumpable(tmp_path / "setting") as helper:
        answer = helper.ask(memory_request(helper.child(become(CALLER, CALLER, 1)).pid))
    assert answer >= 0 if is_given else answer == -errno.EACCES


@needs_root
@pytest.mark.parametrize("is_privileged", [False, True])
def test_a_privileged_program_between_the_checks(tmp_path, unreadable_env, is_privileged):
    env = unreadable_env if is_privileged else "/usr/bin/env"
    os.mkfifo(tmp_path / "setting")
    with with_suid_dumpable(tmp_path / "setting") as helper:
        child = helper.child(become(CALLER, CALLER, 1) + "\nprint(); os.read(0, 1)\n"
                             f"os.execl('{env}', 'env', 'sh', '-c', 'echo; read line')")
        helper.socket.send(memory_request(child.pid))
        # The helper has checked the owner, and waits to read this.
        with open(tmp_path / "setting", "w") as setting:
            os.write(child.stdin.fileno(), b"\n")
            assert child.stdout.readline()
            setting.write("0\n")
        answer = helper.answer()
        assert helper.ask(request(child.pid, -1)) >= 0
    assert answer == -errno.EACCES if is_privileged else answer >= 0


@needs_root
@pytest.mark.parametrize("is_privileged", [False, True])
def test_a_privileged_child_inherits_nothing(stacks, unreadable_env, is_privileged):
    env = unreadable_env if is_privileged else "/usr/bin/env"
    child = stacks.child(become(CALLER, CALLER, 1) + "\nprint(); os.read(0, 1)\n"
                         f"os.spawnl(os.P_WAIT, '{env}', 'env', 'sh', '-c', "
                         "'echo; read line; i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done; "
                         "echo; read line')")
    fd = stacks.ask(memory_request(child.pid, flags=INHERIT))
    readings = []
    for _ in range(2):
        os.write(child.stdin.fileno(), b"\n")
        assert child.stdout.readline()
        readings += struct.unpack("Q", os.read(fd, 8))
    # Its parent may still have been on its way to wait for it.
    assert (readings[1] - readings[0] < 5 * 10**6) == is_privileged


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


IN_CGROUP = struct.pack("I", DONE + 1)


@pytest.fixture
def cgroup():
    """The root of the host's hierarchy, which is only read."""
    mounts = re.findall(r"^\S+ (\S+) cgroup2 ", Path("/proc/mounts").read_text(), re.M)
    if not mounts:
        pytest.skip("no cgroup2 hierarchy is mounted")
    folder = os.open(mounts[0], os.O_RDONLY)
    yield folder
    os.close(folder)


def announce(helper, *fds):
    socket.send_fds(helper.socket, [IN_CGROUP], fds)
    kind, value = struct.unpack("Ii", helper.socket.recv(99))
    assert kind == DONE
    return value


@pytest.mark.parametrize("mode", ["counting", "sampling"])
def test_actions_that_promise_no_cgroups_give_none(mode, cgroup):
    with running(mode) as helper:
        assert announce(helper, cgroup) == errno.EBADMSG


@needs_root
def test_a_cgroup_is_counted_and_no_more(cgroup):
    with running("cgroups") as helper, open("/dev/null") as other:
        before = helper.descriptors()
        assert announce(helper) == announce(helper, other.fileno()) == errno.EBADF
        for refused in (request(pid=os.getpid()), request(period=10**6, sample_type=SAMPLE_TID)):
            assert announce(helper, cgroup) == 0
            assert helper.ask(refused) == -errno.EPERM
        assert announce(helper, cgroup) == 0
        # A host may keep the perf_event controller in an older hierarchy.
        assert (answer := helper.ask(request())) > 0 or answer == -errno.ENOENT
        assert announce(helper) == errno.EBADF and helper.descriptors() == before
