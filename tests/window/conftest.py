"""One desktop for all window tests, and a fresh user for each."""
import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.desktop import Desktop
from window.user import User


@pytest.fixture(scope="session")
def desktop():
    for tool in ("Xvfb", "openbox", "xdotool", "wmctrl", "xwininfo", "dbus-daemon"):
        if not shutil.which(tool):
            pytest.skip(f"the window's tests need {tool}")
    # Its sockets must be within reach of the polkit bed's user.
    with tempfile.TemporaryDirectory(prefix="pmon-desktop-", dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        with Desktop(folder) as running:
            yield running


@pytest.fixture
def user(desktop, tmp_path):
    with ExitStack() as cleanup:
        yield User(desktop, tmp_path, cleanup)


@pytest.fixture
def may_count():
    if os.geteuid() and int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 0:
        pytest.skip("counting a whole CPU needs permission")


@pytest.fixture
def may_mount():
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("a private mount needs root")
