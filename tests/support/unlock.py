"""Running tests/unlock/unlock_client.c."""
import re
import shutil
from pathlib import Path

import pytest

from support.paths import BUILD

HELPER = BUILD / "src" / "helper" / "perfmonitor-helper"
CLIENT = BUILD / "tests" / "unlock" / "unlock_client"

# PmonUnlockError, and the client's word for G_IO_ERROR_CANCELLED.
DISMISSED, NOT_AUTHORISED, NO_AGENT, NO_PKEXEC, NO_HELPER, NO_SETUID, HELPER_DIED, FAILED = range(8)
CANCELLED = -1


def stage(folder):
    """Makes FOLDER look like BUILD/src, with the client where pmon would be. Returns the client."""
    (folder / "helper").mkdir(parents=True)
    shutil.copy(HELPER, folder / "helper")
    shutil.copy(BUILD / "src" / "perfmonitor-uninstalled", folder)
    return shutil.copy(CLIENT, folder)


def install(folder, *programs):
    """Puts the helper and the real policy where they are installed, and PROGRAMS in /usr/bin."""
    policy = BUILD / "data" / "org.perfmonitor.PerfMonitor.policy"
    helper = re.search(r'exec\.path">/([^<]+)', policy.read_text())[1]
    if not helper.startswith("usr/"):
        pytest.skip("this build's prefix is outside /usr")
    for source, path in [(HELPER, helper), (policy, f"usr/share/polkit-1/actions/{policy.name}"),
                         *((program, f"usr/bin/{Path(program).name}") for program in programs)]:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, folder / path)
    return folder


def results(output):
    """Each step's last result."""
    pairs = (line.split(" ", 1) for line in output.splitlines())
    return {step: value if step == "message" else int(value) for step, value in pairs}
