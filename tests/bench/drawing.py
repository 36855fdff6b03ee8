"""The window, beside GNOME System Monitor's Resources tab."""
import ctypes
import json
import tempfile
import time
from contextlib import ExitStack, contextmanager
from functools import partial

from bench.measure import (MACHINES, PERFMONITOR, PROGRAMS, WORKLOADS, cpu_seconds, cpu_share,
                           memory_mib, output, running, take_turns)
from support.desktop import Desktop, wait_for
from support.wayland import Sway

WINDOWS = {"ours": [PERFMONITOR], "theirs": ["gnome-system-monitor", "--show-resources-tab"]}
DESKTOPS = {"X11": Desktop, "Wayland": Sway, "Wayland at 200%": partial(Sway, scale=2)}
SIZE = (630, 600)
# The time that System Monitor's graphs span; ours span half of it.
FILL_S = 60
# Bursts of page faults keep all four graphs moving.
LOAD = 'while :; do "$0" $((RANDOM % 4000)); sleep 0.0$((RANDOM % 9)); done'


class Screen:
    """Looks at the pixels, which is the one sign of a first frame that all toolkits give."""
    SIDE = 240

    def __init__(self, desktop):
        self.xlib = ctypes.CDLL("libX11.so.6")
        for function in (self.xlib.XOpenDisplay, self.xlib.XGetImage, self.xlib.XDefaultRootWindow):
            function.restype = ctypes.c_void_p
        self.display = ctypes.c_void_p(self.xlib.XOpenDisplay(desktop.env["DISPLAY"].encode()))
        self.root = ctypes.c_void_p(self.xlib.XDefaultRootWindow(self.display))
        self.corner = [int(side) // 2 - self.SIDE for side in desktop.size.split("x")]

    def shows_content(self):
        image = ctypes.c_void_p(self.xlib.XGetImage(self.display, self.root, *self.corner,
                                                    self.SIDE, self.SIDE, ctypes.c_ulong(-1), 2))
        data = ctypes.c_void_p.from_address(image.value + 16)
        shades = set(ctypes.string_at(data, 4 * self.SIDE ** 2)[1::28])
        self.xlib.XFree(data)
        self.xlib.XFree(image)
        return len(shades) > 16


def private(desktop):
    return {**desktop.env, "GSETTINGS_BACKEND": "memory",
            **{name: str(desktop.folder) for name in ("HOME", "TMPDIR", "XDG_RUNTIME_DIR")}}


@contextmanager
def window_of(desktop, screen, *argv):
    """Yields the process, its window and the milliseconds to its first frame."""
    wait_for(lambda: not screen.shows_content(), "an empty screen")
    start = time.perf_counter()
    with running(*argv, env=private(desktop)) as process:
        while not screen.shows_content():
            assert process.poll() is None, f"{argv[0]} ended"
            time.sleep(0.003)
        first_frame_ms = 1e3 * (time.perf_counter() - start)
        window = wait_for(desktop.windows, "the window")[0][0]
        desktop.resize(window, *SIZE)
        time.sleep(1.5)
        yield process, window, first_frame_ms


def launch(report, folder, options):
    """Each alone, since PSS shares out the libraries that two programs have in common."""
    def measure(argv):
        with window_of(desktop, screen, *argv) as (process, _, first_frame_ms):
            return {"ms": first_frame_ms, "MiB": memory_mib(process.pid)}

    with Desktop(folder) as desktop:
        screen = Screen(desktop)
        result = take_turns(options.rounds, ours=lambda: measure(WINDOWS["ours"]),
                            theirs=lambda: measure(WINDOWS["theirs"]))
    for unit, what in (("MiB", "window's memory (PSS)"), ("ms", "time to first frame")):
        report.ratio(what, result["ours"][unit], "System Monitor", result["theirs"][unit],
                     unit, 0.7)


def open_window(stack, folder, kind, argv):
    """On a desktop of its own. Returns that, the window, and the processes to measure."""
    desktop = stack.enter_context(kind(tempfile.mkdtemp(dir=folder)))
    if kind is Desktop:
        desktop.xdotool("mousemove", 0, 0)
    process = stack.enter_context(running(*argv, env=private(desktop)))
    window = wait_for(desktop.windows, "the window")[0][0]
    desktop.resize(window, *SIZE)
    return desktop, window, [process.pid, desktop.server.pid]


def shares_of(shown, rounds, seconds):
    """Each one's per cent of a CPU in each round, all over the same seconds."""
    result = {name: [] for name in shown}
    for _ in range(rounds):
        before = {name: sum(map(cpu_seconds, pids)) for name, (_, _, pids) in shown.items()}
        start = time.monotonic()
        time.sleep(seconds)
        for name, (_, _, pids) in shown.items():
            used = sum(map(cpu_seconds, pids)) - before[name]
            result[name].append(100 * used / (time.monotonic() - start))
    return result


@contextmanager
def under_load():
    with ExitStack() as stack:
        stack.enter_context(running("bash", "-c", LOAD, WORKLOADS / "touch_pages"))
        yield stack


def window(report, folder, options):
    """All at once, each with a display server of its own, once their graphs are full."""
    def compare(what, limit):
        shares = shares_of(shown, options.rounds, options.seconds)
        for name in DESKTOPS:
            report.ratio(f"{what}, {name}", shares[name, "ours"], "System Monitor",
                         shares[name, "theirs"], "%", limit)

    with under_load() as stack:
        shown = {(name, whose): open_window(stack, folder, kind, argv)
                 for name, kind in DESKTOPS.items() for whose, argv in WINDOWS.items()}
        time.sleep(FILL_S)
        compare("window and display server", 0.6)
        for desktop, each, pids in shown.values():
            desktop.hide(each)
            # An idle sway uses more than either program.
            pids.remove(desktop.server.pid)
        time.sleep(4)
        compare("hidden window alone", 0.5)


def first_seconds(report, folder, options):
    def measure(argv):
        with under_load() as stack:
            _, _, pids = open_window(stack, folder, Desktop, argv)
            time.sleep(2)
            return {"%": 100 * cpu_share(pids, 4)}

    result = take_turns(options.rounds, ours=lambda: measure(WINDOWS["ours"]),
                        theirs=lambda: measure(WINDOWS["theirs"]))
    report.ratio("window and X server, seconds 2 to 6", result["ours"]["%"], "System Monitor",
                 result["theirs"]["%"], "%", 0.9)


def states(report, folder, options):
    """Beside the plain, live window."""
    grey = [word for mask in ("DD", "DB", "DI", "BD")
            for word in ("-e", f"netburst::TC_deliver_mode:{mask}")]
    cases = {"all graphs grey": (grey, 0.1), "paused": ([], 0.1),
             "a finished program": (["--", "sleep", 1], 0.1),
             "stacks and the flame graph": (["--profile"], 2), "live": ([], None)}
    with under_load() as stack:
        shown = {name: open_window(stack, folder, Desktop, [PERFMONITOR, *arguments])
                 for name, (arguments, _) in cases.items()}
        time.sleep(FILL_S / 2)
        desktop, _, _ = shown["paused"]
        desktop.xdotool("key", "ctrl+p")
        time.sleep(2)
        shares = shares_of(shown, options.rounds, 2 * options.seconds)
    for name, (_, limit) in cases.items():
        if limit:
            report.ratio(f"window, {name}", shares[name], "live", shares["live"], "%", limit)


def browser(report, folder, options):
    events = [{"EventName": f"EVENT_{number // 8}.MASK_{number % 8}",
               "EventCode": hex(number % 256), "UMask": hex(1 << number % 8),
               "BriefDescription": f"Counts the operations of kind {number} that completed"}
              for number in range(10_000)]
    path = folder / "events.json"
    path.write_text(json.dumps({"Events": events}))
    with Desktop(folder) as desktop:
        cost = take_turns(options.rounds, run=lambda: json.loads(output(
            PROGRAMS / "browser_cost", MACHINES / "skylake", path, env=private(desktop)).stdout))
    report.bound("browser with 10,000 events: open", cost["run"]["open_ms"], "ms", at_most=100)
    report.bound("browser with 10,000 events: slowest letter", cost["run"]["filter_ms"], "ms",
                 at_most=100)
