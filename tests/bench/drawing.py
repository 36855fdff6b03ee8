"""The window, beside GNOME System Monitor's Resources tab."""
import ctypes
import json
import time
from contextlib import ExitStack, contextmanager

from bench.measure import (MACHINES, PERFMONITOR, PROGRAMS, WORKLOADS, cpu_share, memory_mib,
                           output, running, take_turns)
from support.desktop import Desktop, wait_for

WINDOWS = {"ours": [PERFMONITOR], "theirs": ["gnome-system-monitor", "--show-resources-tab"]}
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
        desktop.xdotool("windowsize", window, *SIZE)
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


def window(report, folder, options):
    """Both at once, each on an X server of its own, once their graphs are full."""
    def compare(what, limit):
        shares = take_turns(options.rounds, **{
            name: lambda pids=pids: {"%": 100 * cpu_share(pids, options.seconds)}
            for name, (_, _, pids) in shown.items()})
        report.ratio(what, shares["ours"]["%"], "System Monitor", shares["theirs"]["%"], "%", limit)

    with ExitStack() as stack:
        stack.enter_context(running("bash", "-c", LOAD, WORKLOADS / "touch_pages"))
        shown = {}
        for name, argv in WINDOWS.items():
            (folder / name).mkdir()
            desktop = stack.enter_context(Desktop(folder / name))
            desktop.xdotool("mousemove", 0, 0)
            process, xid, _ = stack.enter_context(window_of(desktop, Screen(desktop), *argv))
            shown[name] = desktop, xid, [process.pid, desktop.server.pid]
        time.sleep(FILL_S)
        compare("window at 100 ms, process and X server", 0.9)
        for desktop, xid, _ in shown.values():
            desktop.xdotool("windowminimize", "--sync", xid)
        time.sleep(1)
        compare("window minimised", 0.5)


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
