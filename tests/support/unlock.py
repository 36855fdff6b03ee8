"""Running tests/unlock/unlock_client.c."""
import shutil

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


def results(output):
    """Each step's last result."""
    pairs = (line.split(" ", 1) for line in output.splitlines())
    return {step: value if step == "message" else int(value) for step, value in pairs}
