"""Short of descriptors or memory, the window opens or says which, and never aborts."""
import pytest

from support.desktop import wait_for
from support.paths import RELEASE
from window.user import FOUR, events

# A sanitizer needs descriptors and terabytes of its own.
PLAIN_WINDOW = RELEASE / "src" / "perfmonitor"


def opens(user, limit, cause):
    window = user.start(["prlimit", limit, PLAIN_WINDOW, *events(*FOUR)])

    def is_shown():
        return any(pid == window.pid for _, pid, _ in user.desktop.windows())
    wait_for(lambda: window.process.poll() is not None or is_shown(), "the window or its end")
    if window.process.poll() is None:
        window.wait().wait_live()
        return window.close() == 0
    if "error while loading" not in window.errors():
        assert window.process.returncode == 1 and cause in window.errors(), limit
    return False


def test_descriptors(user):
    assert any(opens(user, f"--nofile={count}", "open files") for count in range(20, 64))


@pytest.mark.full
def test_address_space(user):
    assert any(opens(user, f"--as={size << 20}", "memory") for size in range(64, 2048, 16))


@pytest.mark.parametrize("how", ["--ignore-signal=CHLD", "--block-signal=CHLD"])
def test_commands_status_survives_the_handling_of_sigchld(user, how):
    window = user.start(["env", how, PLAIN_WINDOW, *events(*FOUR), "--", "sh", "-c", "exit 42"])
    wait_for(lambda: window.wait().title().endswith("Ended"), "the end of the command")
    assert window.close() == 42
