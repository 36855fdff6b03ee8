"""The client and the helper, with real polkitd and pkexec between them."""
import errno
import os
import pty
import re
import select
import subprocess
import termios
import time
from pathlib import Path

import pytest

from support import unlock
from support.paths import SOURCE
from support.polkit import PASSWORD, UID, USER, PolkitBed, only_for


def steps(bed, client, *names):
    done = bed.run([client, *names])
    assert done.stderr == ""
    return unlock.results(done.stdout)


@pytest.fixture
def client(tmp_path):
    return unlock.stage(tmp_path / "src")


@pytest.fixture
def tree(tmp_path):
    return unlock.install(tmp_path, unlock.CLIENT)


def test_from_denied_to_counting(client, tmp_path):
    with PolkitBed("allow", expose=[tmp_path]) as bed:
        got = steps(bed, client, "uninstalled", "direct", "silent", "start", "cpu", "thread",
                    "child", "threads", "addresses", "full-table")
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 0:
        assert got["direct"] == -errno.EACCES
    assert got["uninstalled"] == got["silent"] == 1
    assert min(got["cpu"], got["thread"], got["child"]) > 0
    assert got["addresses"] == -errno.EPERM
    assert got["full-table"] == -errno.EMFILE


def test_helper_outlives_the_thread_that_started_it(client, tmp_path):
    with PolkitBed("allow", expose=[tmp_path]) as bed:
        assert steps(bed, client, "sampling", "start-in-terminal", "addresses")["addresses"] > 0


@pytest.mark.parametrize("rule, start, error", [
    ("deny", "start", unlock.NOT_AUTHORISED),
    ("none", "start", unlock.NO_AGENT),
    ("none", "start-in-terminal", unlock.NO_AGENT)])
def test_refusal(tree, rule, start, error):
    with PolkitBed(rule, tree=tree) as bed:
        got = steps(bed, "unlock_client", "silent", start)
    assert (got["silent"], got["error"]) == (0, error)


def test_documented_rule_gives_counting_but_not_sampling(tree):
    rule = re.search(r"```js\n(.*?)```", (SOURCE / "docs" / "permissions.md").read_text(), re.S)[1]
    with PolkitBed(rule.replace('"perfmon"', f'"{USER}"'), tree=tree) as bed:
        counting = steps(bed, "unlock_client", "uninstalled", "silent", "start", "cpu")
        sampling = steps(bed, "unlock_client", "sampling", "silent", "start")
    assert (counting["uninstalled"], counting["silent"]) == (0, 1)
    assert counting["cpu"] > 0
    assert (sampling["silent"], sampling["error"]) == (0, unlock.NO_AGENT)


@pytest.mark.parametrize("action", ["sampling", "stacks"])
def test_each_action_gives_what_it_names(tree, action):
    with PolkitBed(only_for(action), tree=tree) as bed:
        sampling = steps(bed, "unlock_client", "sampling", "silent", "start", "addresses",
                         "callers")
        stacks = steps(bed, "unlock_client", "stacks", "silent", "start", "addresses", "callers")
    assert sampling["silent"] and sampling["addresses"] > 0 and sampling["callers"] == -errno.EPERM
    if action == "stacks":
        assert stacks["silent"] and min(stacks["addresses"], stacks["callers"]) > 0
    else:
        assert (stacks["silent"], stacks["error"]) == (0, unlock.NO_AGENT)


def test_password_in_the_terminal(tree):
    terminal, device = pty.openpty()
    with PolkitBed("none", tree=tree) as bed:
        client = bed.popen(["setsid", "--ctty", "unlock_client", "start-in-terminal", "cpu"],
                           stdin=device, stdout=subprocess.PIPE, text=True, start_new_session=False)
        screen = b""
        while b"Password" not in screen:
            assert select.select([terminal], [], [], 60)[0], screen
            screen += os.read(terminal, 1000)
        # The agent discards what is typed before it turns the echo off.
        deadline = time.monotonic() + 60
        while termios.tcgetattr(device)[3] & termios.ECHO:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        os.write(terminal, f"{PASSWORD}\n".encode())
        got = unlock.results(client.communicate(timeout=60)[0])
    assert termios.tcgetattr(device)[3] & termios.ECHO
    os.close(terminal)
    os.close(device)
    assert b"performance counters" in screen
    assert got["cpu"] > 0


def test_bed_reaches_a_closed_folder_and_leaves_the_host_alone(tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / "file").write_text("seen\n")
    tmp_path.chmod(0o700)
    with PolkitBed("none", expose=[tmp_path / "project"]) as bed:
        done = bed.run(["sh", "-c", f"id -un; cat {tmp_path}/project/file; touch made"])
        assert done.stdout == f"{USER}\nseen\n"
        assert (bed.home / "made").stat().st_uid == UID
        assert USER not in Path("/etc/passwd").read_text()
    assert not bed.home.exists()
