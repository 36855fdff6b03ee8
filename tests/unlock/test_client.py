"""The client's failures, with a mock as the only pkexec on PATH."""
import errno
import os
import select
import shutil
import subprocess

import pytest

from support import unlock

HELLO = "os.write(0, struct.pack('Ii', 0x706d6f6e, 1))\n"


class Client:
    def __init__(self, folder):
        self.folder = folder
        self.program = unlock.stage(folder / "src")
        self.env = {"PATH": str(folder), "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={folder}/no-bus"}

    def mock(self, code):
        pkexec = self.folder / "pkexec"
        pkexec.write_text(f"#!/usr/bin/python3\nimport os, socket, struct, sys, time\n{code}\n")
        pkexec.chmod(0o755)

    def run(self, *steps, wrapper=()):
        done = subprocess.run([*wrapper, self.program, *steps], env=self.env, text=True,
                              capture_output=True, timeout=60)
        assert done.returncode in (0, 1) and done.stderr == ""
        return unlock.results(done.stdout)


@pytest.fixture
def client(tmp_path):
    return Client(tmp_path)


@pytest.mark.parametrize("code, error, words", [
    ("sys.exit(126)", unlock.DISMISSED, "cancelled"),
    ("os.write(2, b'Not authorized'); sys.exit(127)", unlock.NOT_AUTHORISED, "not authorised"),
    ("os.write(2, b'No authentication agent found.'); sys.exit(127)", unlock.NO_AGENT, "agent"),
    ("os.write(2, b'No bus \\xff' + b'.' * 999999); sys.exit(127)", unlock.FAILED, "No bus"),
    ("import signal; signal.signal(2, signal.SIG_DFL); os.kill(os.getpid(), 2)",
     unlock.DISMISSED, "cancelled"),
    ("sys.exit(3)", unlock.HELPER_DIED, "status 3"),
    ("os.kill(os.getpid(), 9)", unlock.HELPER_DIED, "signal 9"),
    ("os.write(0, struct.pack('Ii', 0x706d6f6e, 99)); os.read(0, 1)", unlock.FAILED, "version"),
    ("os.write(0, b'?'); os.read(0, 1)", unlock.FAILED, "version")])
def test_failed_start(client, code, error, words):
    client.mock(code)
    got = client.run("start")
    assert got["error"] == error
    assert words in got["message"]


def test_no_pkexec(client):
    assert client.run("start")["error"] == unlock.NO_PKEXEC


def test_no_helper(client):
    client.mock(HELLO)
    shutil.rmtree(client.folder / "src" / "helper")
    assert client.run("start")["error"] == unlock.NO_HELPER


def test_no_new_privileges(client):
    client.mock(HELLO)
    got = client.run("start", wrapper=[shutil.which("setpriv"), "--no-new-privs"])
    assert got["error"] == unlock.NO_SETUID


def test_not_silent_without_a_bus(client):
    client.mock(HELLO)
    assert client.run("silent") == {"silent": 0}


@pytest.mark.parametrize("steps, mode", [
    (["start"], "counting"),
    (["sampling", "start-in-terminal"], "sampling")])
def test_arguments(client, steps, mode):
    seen = client.folder / "arguments"
    client.mock(f"open('{seen}', 'w').write(repr(sys.argv[1:]))\n{HELLO}")
    client.run(*steps)
    helper = client.folder / "src" / "helper" / "perfmonitor-helper"
    assert seen.read_text() == repr(["--disable-internal-agent", str(helper), mode])


def test_cancelling_ends_the_prompt(client):
    os.mkfifo(client.folder / "alive")
    alive = os.open(client.folder / "alive", os.O_RDONLY | os.O_NONBLOCK)
    client.mock(f"os.write(os.open('{client.folder}/alive', os.O_WRONLY), b'.'); time.sleep(99)")
    with subprocess.Popen([client.program, "start-until-input"], env=client.env, text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert select.select([alive], [], [], 60)[0] and os.read(alive, 1) == b"."
        print(file=process.stdin, flush=True)
        assert select.select([alive], [], [], 60)[0] and os.read(alive, 1) == b""
        assert unlock.results(process.communicate(timeout=60)[0])["error"] == unlock.CANCELLED
    os.close(alive)


@pytest.mark.parametrize("behaviour", [
    "sys.exit()",
    "os.read(0, 999)",
    "os.read(0, 999); os.write(0, b'noise'); os.read(0, 999)",
    "os.read(0, 999); os.write(0, struct.pack('Ii', 0x706d6f70, 0)); os.read(0, 999)",
    "while os.read(0, 999): pass"], ids=["gone", "dies", "noise", "no-counter", "stuck"])
def test_lost_helper(client, behaviour):
    client.mock(HELLO + behaviour)
    assert client.run("start", "cpu", "thread", "await-exit") == {
        "start": 0, "cpu": -errno.EPIPE, "thread": -errno.EPIPE, "await-exit": 0}


def test_exit_is_noticed_while_idle(client):
    client.mock(HELLO)
    assert client.run("start", "await-exit") == {"start": 0, "await-exit": 0}
