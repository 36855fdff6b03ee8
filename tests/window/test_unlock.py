"""An ordinary user's window, with real polkitd and pkexec."""
import os
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest

from support import unlock
from support.desktop import stop, wait_for
from support.paths import PERFMONITOR, WORKLOADS
from support.polkit import UID, USER, PolkitBed, only_for
from window.panel import Panel
from window.user import ENVIRONMENT, events

BANNER = "counters need permission"
# Nobody is here to type a password: the question at launch gets "ask", and pkexec gets "yes".
ONLY_WHEN_ASKED = f"""polkit.addRule(function (action, subject) {{
    if (subject.user == "{USER}" && action.lookup("command_line")) return polkit.Result.YES; }});"""


@pytest.fixture
def launch(user):
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) <= 0:
        pytest.skip("anyone may count here")
    with ExitStack() as cleanup:
        def launch_under(rule, *arguments, **env):
            bed = cleanup.enter_context(PolkitBed(rule))
            window = user.start(bed.command([PERFMONITOR, *arguments],
                                            {**ENVIRONMENT, **user.desktop.env, **env}))
            cleanup.callback(window.close)
            return window.wait()
        yield launch_under


def helpers_of(window):
    """Each one's process ID, by its argument."""
    children = {int(pid): Path(f"/proc/{pid}/cmdline").read_text().split("\0")
                for task in Path(f"/proc/{window.pid}/task").iterdir()
                for pid in (task / "children").read_text().split()}
    return {argv[1]: pid for pid, argv in children.items() if argv[0].endswith(unlock.HELPER.name)}


def test_silent_at_launch(launch):
    window = launch("allow", *events("context-switches"))
    window.wait_graph(0, "context-switches")
    assert not window.find(BANNER)
    assert Path(f"/proc/{window.pid}").stat().st_uid == UID
    window.press("ctrl+r")
    window.wait_node("Sampling. Drag across")
    window.setting("Follow a Process")
    window.wait_node("Only root can follow another user's process")


def test_from_denied_to_counting_and_a_helper_that_dies(launch):
    window = launch(ONLY_WHEN_ASKED)
    window.wait_node(BANNER)
    before = window.wait_live()
    assert window.counters() == 0
    window.click_node("Not now")
    window.wait_gone(BANNER)
    window.graph_event(0, "cpu-migrations")
    window.wait_graph(0, "cpu-migrations", "for administrators")
    window.click_node("Unlock$")
    window.wait_graph(0, "cpu-migrations")
    window.wait_gone(BANNER)
    assert window.wait_live()[1:] != before[1:]

    os.kill(helpers_of(window)["counting"], signal.SIGKILL)
    window.wait_node("helper that opens counters has stopped")
    window.wait_live()
    window.graph_event(0, "major-faults")
    window.click_node("Unlock$")
    window.wait_graph(0, "major-faults")

    window.press("ctrl+r")
    window.wait_node("Seeing what ran needs permission")
    window.click_node("Unlock$")
    window.wait_node("Sampling. Drag across")
    window.wait_live()


@pytest.mark.parametrize("action", ["counting", "sampling"])
def test_a_released_rule_gives_what_it_gave_and_unlock_the_stacks(user, tmp_path, action):
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) <= 0:
        pytest.skip("anyone may count here")
    tree = unlock.install(tmp_path / "tree", PERFMONITOR)
    with PolkitBed(only_for(action) + ONLY_WHEN_ASKED, tree=tree) as bed:
        window = user.start(bed.command(["perfmonitor", *events("context-switches")],
                                        {**ENVIRONMENT, **user.desktop.env})).wait()
        window.wait_graph(0 if action == "counting" else 1)
        window.press("ctrl+r")
        window.wait_node("^Call stacks and waits need permission" if action == "sampling"
                         else "^Seeing what ran needs permission")
        assert set(helpers_of(window)) == {action}
        window.click_node("Unlock$")
        window.wait_gone("Unlock$", "button")
        assert set(helpers_of(window)) == {action, "stacks"}
        window.wait_gone("needs? a permission of")
        window.close()


def test_sampling_can_be_had_where_stacks_are_refused(launch):
    window = launch("""polkit.addRule(function (action) {
        if (/ stacks$/.test(action.lookup("command_line"))) return polkit.Result.NO; });"""
                    + ONLY_WHEN_ASKED)
    window.press("ctrl+r")
    window.wait_node("^Seeing what ran needs permission")
    window.click_node("Unlock$")
    window.wait_node("not authorised.*without call stacks")
    window.click_node("Unlock$")
    window.wait_node("^Call stacks and waits need permission")
    assert set(helpers_of(window)) == {"sampling"}


@pytest.mark.full
def test_a_core_with_cut_stacks_offers_to_follow_the_process(user):
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) <= 0:
        pytest.skip("anyone may count here")
    with PolkitBed("allow") as bed:
        busy = bed.popen(["taskset", "-c", "0", WORKLOADS / "two_callers", "callers", "600000"])
        window = user.start(bed.command([PERFMONITOR, "--profile", "--core", "0"],
                                        {**ENVIRONMENT, **user.desktop.env})).wait()
        window.wait_node("Cut stacks.*keeps no frame pointers", "label")
        window.click_node("^Follow two_callers")
        follower = window.wait_child(f"PerfMonitor – two_callers ({busy.pid})")
        panel = Panel(follower)
        panel.flame()
        follower.press("alt+f")
        panel.go_to("main")
        assert not follower.find("^Follow")
        follower.press("ctrl+q")
        window.close()
        stop(busy)


def test_the_heat_map_counts_after_unlock(launch):
    window = launch(ONLY_WHEN_ASKED, "--all-cpus")
    window.press("ctrl+f")
    window.wait_dialog("Events")
    window.type("context-switches")
    window.keys("Return")
    window.wait_closed("Events")
    window.wait_graph(0, "All CPUs: Context switches", "for administrators")
    window.click_node("Unlock$")
    window.wait_graph(0, "All CPUs: Context switches", r"^\d.* mean now")


@pytest.mark.parametrize("rule, message", [("deny", "not authorised"),
                                           ("none", "No authentication agent")])
def test_refusal(launch, rule, message):
    window = launch(rule, "--record-dir", "/usr")
    window.click_node("Unlock$")
    window.wait_node(message)
    window.wait_live()
    wait_for(lambda: window.wait_node("Unlock$", "button").has("SENSITIVE"), "another chance")
    window.press("F5")
    window.wait_node("Cannot record in /usr: Permission denied")
    assert window.title() == "PerfMonitor – CPU 0"


def test_no_pkexec(launch):
    window = launch("allow", PATH="/nowhere")
    window.wait_node("Unlocking needs pkexec")
    window.wait_live()
    assert not window.find("Unlock$", "button")
