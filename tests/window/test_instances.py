"""One window for each core, and each core's settings."""
import os
import stat

from support.desktop import wait_for
from support.paths import PERFMONITOR
from window.user import FOUR, LACKING, events, machine


def test_each_launch_takes_the_lowest_free_core(user):
    command = [PERFMONITOR, *machine("smt4")]
    both = [user.start(command), user.start(command)]
    first, second = sorted((window.wait() for window in both), key=lambda window: window.title())
    assert [first.title(), second.title()] == ["PerfMonitor – CPU 0", "PerfMonitor – CPU 1"]

    third = user.start(command).wait()
    third.wait_node("Every core has a PerfMonitor window already")
    third.press("Return")
    assert third.process.wait(30) == 1
    assert "Every core has" in third.errors()

    first.process.kill()
    first.process.wait()
    second.press("ctrl+n")
    second.wait_child("PerfMonitor – CPU 0")


def test_core_menu_and_all_cpus(user):
    user.ini(2).write_text("[Graph1]\nEvent=os.sched.forks\n")
    other = user.launch(*machine("skylake"), "--core", 1)
    window = user.launch(*machine("skylake"))
    window.open_settings()
    window.enter("^Core")
    assert window.wait_node(r"CPU 0 \(logical 0, ?4\)", "menu item").has("CHECKED")
    assert not window.wait_node("CPU 1 .*has a window", "menu item").has("SENSITIVE")
    window.choose("CPU 2")
    window.wait_title("PerfMonitor – CPU 2")
    window.wait_graph(0, "os.sched.forks")

    def click_row(core):
        window.focus()
        left, top, width, height = window.area(window.wait_graph(0, "All CPUs", ""))
        user.desktop.xdotool("mousemove", left + width // 2, top + height * (core + 1) // 5)
        window.wait_graph(0, "All CPUs", f"^CPU {core} ")
        user.desktop.xdotool("click", 1)

    window.press("ctrl+g")
    window.wait_node("^all CPUs$")
    click_row(0)
    window.wait_child("PerfMonitor – CPU 0").press("ctrl+q")
    wait_for(lambda: len(user.desktop.windows()) == 2, "that window to close")
    click_row(1)
    wait_for(lambda: user.desktop.xdotool("getactivewindow") == str(other.id), "CPU 1's window")
    click_row(2)
    window.wait_graph(0, "os.sched.forks", "")


def test_settings_come_back(user):
    user.ini().write_text(f"[General]\nColour=green\n[Graph3]\nEvent={LACKING}\n[Later]\nKey=1\n")
    window = user.launch("-I", 50, *events("os.sched.forks"))
    window.wait_graph(0, "os.sched.forks")
    window.wait_graph(2, "TC_deliver_mode", "processor")
    window.graph_event(1, "os.memory.available")
    user.wait_setting("Graph2.Event", "os.memory.available")
    saved = user.settings()
    assert not {"Graph1.Event", "General.Interval"} & saved.keys()
    assert (saved["General.Colour"], saved["Later.Key"]) == ("green", "1")
    assert saved["Graph3.Event"] == LACKING
    assert stat.S_IMODE(user.ini().stat().st_mode) == 0o600
    window.setting("Interval", "^200 ms")
    window.setting("^More", "Share Counters")
    user.wait_setting("General.ShareCounters", "true")
    assert window.close() == 0

    window = user.launch()
    window.wait_graph(1, "os.memory.available")
    assert "os.sched.forks" not in window.wait_graph(0).name
    window.open_settings()
    window.enter("^More")
    assert window.wait_node("Share Counters", "menu item").has("CHECKED")
    window.leave_menu()
    window.open_settings()
    window.enter("Interval")
    assert window.wait_node("^200 ms", "menu item").has("CHECKED")


def test_unusable_settings_are_reported(user):
    target = user.home / "precious"
    target.write_text("[Graph1]\nEvent=os.sched.forks\n")
    os.symlink(target, user.ini(0))
    user.ini(1).write_text("what is this\n")
    window = user.launch(*machine("vm"), *events(*FOUR))
    window.wait_node("PerfMon0.ini is a link or is not your file")
    window.setting("^Core", "CPU 1")
    window.wait_node("PerfMon1.ini, line 1.*damaged file is kept")
    window.click_node("Close the message")
    window.wait_gone("damaged")


def test_wrong_calls(user):
    for arguments, message in [(events("page-fautls"), "page-faults"), (["-I", 0], "-I"),
                               (events(*FOUR, "ipc"), "four graphs"), (["--core", 4000], "4000"),
                               (["--core", 0, "-p", 1], "Give one of")]:
        window = user.start([PERFMONITOR, *arguments])
        assert window.process.wait(30) == 2
        assert message in window.errors()
    window = user.start([PERFMONITOR], env={"DISPLAY": "", "WAYLAND_DISPLAY": ""})
    assert window.process.wait(30) == 1
    assert "no display" in window.errors()
