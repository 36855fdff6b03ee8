"""More Events…"""
import json
import re
import shutil

from support.desktop import wait_for
from support.paths import MACHINES
from window.user import FOUR, events, machine


def open_browser(window):
    window.press("ctrl+f")
    return window.wait_dialog("Events")


def wait_spec(window, spec):
    def shown():
        return window.wait_node("^Spec", "text").text()
    wait_for(lambda: shown() == spec, lambda: f"{spec!r}, not {shown()!r}")


def test_search_masks_modes_and_formulas(user):
    window = user.launch(*events(*FOUR))
    dialog = open_browser(window)
    window.type("netburst::TC_deliver")
    wait_spec(window, "netburst::TC_deliver_mode")
    window.click_node("^DD$", "check box", dialog)
    window.click_node("^DB$", "check box", dialog)
    window.click_node("^User mode", "", dialog)
    wait_spec(window, "netburst::TC_deliver_mode:DD:DB:u")
    window.wait_node("config.*0x")
    window.click_node("Graph It", window=dialog)
    window.wait_closed("Events")
    user.wait_setting("Graph1.Event", "netburst::TC_deliver_mode:DD:DB:u")
    window.wait_graph(0, "TC_deliver_mode", "processor")

    open_browser(window)
    window.keys("alt+s", "ctrl+a")
    window.type("twice=2*{interupts}")
    window.wait_node("interupts.*interrupts", "label")
    assert not window.wait_node("Graph It", "button").has("SENSITIVE")
    window.keys("Return", "ctrl+a")
    window.type("<i>twice=2*{interrupts}")
    window.wait_node("It can be counted here")
    window.keys("Return")
    window.wait_closed("Events")
    window.wait_graph(0, "<i>twice")

    open_browser(window)
    window.type("RETRANSMITS tcp")
    wait_spec(window, "os.tcp.retransmits")
    window.keys("Escape")
    window.wait_closed("Events")
    window.wait_graph(0, "<i>twice")


def test_import(user):
    good, bad = user.home / "mine.json", user.home / "wrong.json"
    good.write_text(json.dumps([{"EventName": "MY.EVENT", "EventCode": "0xa3", "UMask": "0x14"}]))
    bad.write_text("[1, 2")
    window = user.launch(*machine("skylake"), *events(*FOUR))
    open_browser(window)
    window.keys("alt+i")
    window.answer_file("Import a Vendor's Events or Metrics", good)
    window.wait_node("The list is imported")
    window.wait_dialog("Events")
    window.type("my.eve")
    wait_spec(window, "MY.EVENT")
    window.wait_node("0x14a3")
    window.keys("alt+i")
    window.answer_file("Import a Vendor's Events or Metrics", bad)
    window.wait_node("wrong.json.*not valid JSON")


def test_devices_with_awkward_names(user, tmp_path):
    root = shutil.copytree(MACHINES / "vm", tmp_path / "root")
    (root / "proc/net").mkdir(exist_ok=True)
    (root / "proc/net/dev").write_text("heading\nheading\n" + "".join(
        f"{name}:{' 0' * 16}\n" for name in ("a,{<b>", "wan", "WAN")))
    window = user.launch("--sysroot", str(root), *events(*FOUR))
    for typed, spec, title in (("rx-bytes@a", "os.net.rx-bytes@a%2C%7B<b>", "(a,{<b>)"),
                               ("os.net.rx-bytes@wan", "os.net.rx-bytes@wan", "(wan)")):
        open_browser(window)
        window.type(typed)
        wait_spec(window, spec)
        window.keys("Return")
        window.wait_closed("Events")
        user.wait_setting("Graph1.Event", spec)
        window.wait_graph(0, title)


def test_a_formula_is_completed_and_previewed(user):
    window = user.launch(*events(*FOUR))
    open_browser(window)
    window.wait_node("· countable", "")
    window.keys("alt+s", "ctrl+a")
    window.type("x=os.memory.total/2")
    window.wait_node(r"in braces: x=\{os.memory.total\}/2")
    window.keys("ctrl+a")
    window.type("x={os.memory.tot")
    window.keys("Tab")
    window.type("//2")
    window.keys("Left", "Left")
    window.click_node("Search events", "", window.dialog("Events"))
    window.keys("ctrl+a")
    window.type("os.memory.total")
    wait_spec(window, "x={os.memory.total}//2")
    window.keys("Return")
    wait_spec(window, "x={os.memory.total}/{os.memory.total}/2")
    window.wait_node(r"(?s)^\{os.memory.total\} = \d+ B.*x = 0.5$")


def test_countable_events_come_first_and_a_family_narrows_the_list(user):
    window = user.launch(*events(*FOUR))
    dialog = open_browser(window)

    def states():
        return re.findall("· (countable|locked|unavailable)\n",
                          "".join(node.name for node in window.nodes("label")))
    shown = wait_for(states, "the rows")
    assert shown[0] == "countable" and shown == sorted(shown)
    window.type("bytes")
    window.wait_node("^os.net.rx-bytes ", "label")
    window.click_node("^Show one family", "", dialog)
    families = [row.children[0].children[0].name
                for row in window.wait_node("^Disk$", "label").parent.parent.parent.children]
    window.keys(*["Down"] * families.index("Disk"), "Return")
    window.wait_gone("^os.net.rx-bytes ", "label")
    window.wait_node("^os.disk.read-bytes ", "label")
