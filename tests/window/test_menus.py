"""The first run, both menus, Pause, presets and the small dialogs."""
import re

from support.desktop import wait_for
from window.user import FOUR, LACKING, events, machine


def checked(window):
    return [item.name for item in window.menu_items() if item.has("CHECKED")]


def test_first_run_and_the_menus(user):
    window = user.launch()
    assert window.title() == "PerfMonitor – CPU 0"
    names = window.wait_live()
    assert len(set(names)) == 4
    assert not user.ini().exists()

    window.click(1)
    window.wait_node("More Events", "menu item")
    [present] = checked(window)
    assert names[1].startswith(present)
    window.choose("^Memory", "[Aa]vailable")
    window.point_away()
    window.wait_graph(1, "os.memory.available")
    user.wait_setting("Graph2.Event", "os.memory.available")
    assert "Graph1.Event" not in user.settings()

    # What was replaced is one click away.
    window.click(1)
    window.wait_node("More Events", "menu item")
    assert checked(window) != [present]
    window.click_item(f"^{present}")
    window.point_away()
    window.wait_graph(1, names[1])

    window.click(3, button=3)
    window.wait_node("^More$", "menu item")
    items = {item.name for item in window.menu_items()} - {"Unlock Counters…"}
    assert {"Event", "HT Affinity", "Core", "Interval", "Record"} <= items and len(items) <= 10
    window.enter("^Event$")
    window.wait_node("More Events", "menu item")
    assert names[3].startswith(checked(window)[0])
    window.leave_menu()

    window.click_node("Settings menu")
    window.choose("^More$", "Shortcuts")
    window.wait_dialog("Shortcuts")
    window.wait_node("Start or stop recording")
    window.keys("Escape")
    window.wait_closed("Shortcuts")
    window.point_away()
    window.press("F10")
    window.choose("^More$", "About")
    window.wait_dialog("About PerfMonitor")
    window.keys("Escape")
    window.wait_closed("About PerfMonitor")

    window.press("alt+1")
    window.wait_node("More Events", "menu item")
    window.keys("Escape")
    window.wait_gone("", "menu item")
    window.keys("Down", "Down", "Return")
    window.wait_node("More Events", "menu item")
    assert names[2].startswith(checked(window)[0])
    window.leave_menu()
    window.press("ctrl+q")
    assert window.process.wait(30) == 0


def test_pause_releases_the_counters(user, may_count):
    window = user.launch(*events("page-faults", "context-switches"))
    window.wait_live()
    held = window.counters()
    assert held >= 2
    window.click(0, button=3)
    window.choose("^More$", "Pause")
    window.point_away()
    window.wait_title("PerfMonitor – CPU 0 – Paused")
    assert window.counters() == 0
    window.wait_graph(0, description="^Paused")
    window.press("ctrl+p")
    window.wait_live()
    assert window.counters() == held


def test_ht_affinity(user):
    window = user.launch(*machine("skylake"), "--core", 1, *events(*FOUR))
    window.wait_node("^logical CPUs 1, ?5$")
    window.press("F5")
    window.wait_title("PerfMonitor – CPU 1 – Recording")
    window.open_settings()
    window.enter("HT Affinity")
    assert window.wait_node("All units").has("CHECKED")
    window.choose(r"Unit 1 \(logical CPU 5\)")
    window.wait_title("PerfMonitor – CPU 1")
    window.wait_node("^logical CPU 5 of 1, ?5$")
    user.wait_setting("General.HTAffinity", "1", core=1)
    window.close()
    user.launch(*machine("skylake"), "--core", 1).wait_node("^logical CPU 5 of")

    window = user.launch(*machine("vm"))
    window.open_settings()
    window.enter("HT Affinity")
    window.wait_node(r"This core has one unit \(logical CPU 0\)")


def test_presets(user):
    window = user.launch(*events(LACKING, *FOUR[1:]))
    window.wait_graph(0, description="processor")
    window.setting("Presets", "Save as Preset")
    window.wait_dialog("Save as Preset")
    window.keys("Return")
    window.wait_gone("A name for these")
    window.type("my_<b>four")
    window.keys("Return")
    window.wait_closed("Save as Preset")

    window.setting("Presets", "^System")
    window.wait_graph(1, "os.sched.run-queue")
    window.setting("Presets", "^my_<b>four")
    window.wait_graph(1, "nterrupts")
    user.wait_setting("Graph1.Event", LACKING)

    [saved] = user.config.glob("perfmonitor/presets*")
    window.open_settings()
    window.enter("Presets", "Remove")
    wait_for(lambda: sum("my_" in item.name for item in window.menu_items()) == 2, "the submenu")
    window.choose("^my_")
    wait_for(lambda: "my_" not in saved.read_text(), "the preset to go")
    window.setting("Presets", "Automatic")
    window.wait_live()
    assert not any(re.match(r"Graph\d", key) for key in user.settings())


def test_menus_of_what_is_off_the_screen(user):
    window = user.launch()
    window.wait_live()
    for left, top, keys in (100, 600, ["alt+4"]), (-300, 50, ["Menu"]), (1000, 50, ["F10"]):
        user.desktop.xdotool("windowmove", "--sync", window.id, left, top)
        window.press(*keys)
        window.wait_node("^More", "menu item")
        window.keys("Escape")
        window.wait_gone("", "menu item")
    assert "CRITICAL" not in window.errors()


def test_the_smallest_window_keeps_its_size(user, may_count):
    window = user.launch()
    window.wait_live()
    user.desktop.resize(window.id, 360, 420)
    window.wait_node("^CPU 0$", "label")
    window.press("F5")
    wait_for(user.recordings, "the recording")
    window.press("F5", "ctrl+r")
    window.wait_node("^The recording is saved")
    window.wait_node("Flame Graph")
    assert user.desktop.geometry(window.id)[2:] == (360, 420)
