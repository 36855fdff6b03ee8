"""Someone with folders of their own, who launches windows."""
import configparser
import os

from support.desktop import wait_for
from support.paths import MACHINES, PERFMONITOR
from support.rows import Rows
from window.driver import Window

ENVIRONMENT = {
    "LC_ALL": "C.UTF-8", "LANGUAGE": "", "GTK_USE_PORTAL": "0", "GTK_A11Y": "atspi",
    # GTK leaks too, and a stack that ends inside GLib does not say whose a leak is.
    "ASAN_OPTIONS": "detect_leaks=0",
}
# Anyone may count these, on any machine.
FOUR = ("cpu-busy", "interrupts", "os.sched.forks", "os.memory.available")
# Only a Pentium 4 has this event.
LACKING = "netburst::TC_deliver_mode:DD"


def events(*specs):
    return [word for spec in specs for word in ("-e", spec)]


def machine(name):
    return ["--sysroot", MACHINES / name]


class User:
    def __init__(self, desktop, home, cleanup):
        self.desktop, self.home, self._cleanup = desktop, home, cleanup
        self.temp, self.records, self.config = home / "tmp", home / "records", home / "config"
        self.env = {**ENVIRONMENT, "HOME": home, "TMPDIR": self.temp,
                    "XDG_RUNTIME_DIR": home / "run", "XDG_CONFIG_HOME": self.config,
                    "XDG_DATA_HOME": home / "data", "XDG_CACHE_HOME": desktop.folder / "cache"}
        self.temp.mkdir()
        (home / "run").mkdir(0o700)
        self._launches = 0

    def start(self, argv, env=None, **options):
        """Starts a command line that becomes a window. It is checked and ended after the test."""
        self._launches += 1
        window = Window.launch(self.desktop, argv, {**self.env, **(env or {})},
                               self.home / f"errors{self._launches}", start_new_session=True,
                               **options)
        self._cleanup.callback(window.end_children)
        self._cleanup.callback(window.close)
        if "DISPLAY" in self.desktop.env:
            self._cleanup.callback(window.point_away)
        return window

    def launch(self, *arguments, **options):
        return self.start([PERFMONITOR, "--record-dir", self.records, *arguments], **options).wait()

    def ini(self, core=0):
        return self.temp / f"PerfMon{core}.ini"

    def settings(self, core=0):
        parser = configparser.ConfigParser(interpolation=None)
        parser.optionxform = str
        parser.read(self.ini(core))
        return {f"{group}.{key}": value for group in parser for key, value in parser[group].items()}

    def wait_setting(self, key, value, core=0):
        wait_for(lambda: self.settings(core).get(key) == value,
                 lambda: f"{key}={value} in {self.settings(core)}")

    def recordings(self):
        return sorted(self.records.glob("pmon_*.txt"), key=os.path.getmtime)


def wait_rows(path, count):
    """Waits until a recording that is being written has more than @count rows."""
    wait_for(lambda: path.read_text().count("\n") > count + 1, f"{count} rows in {path}")


def read_rows(path):
    return Rows(path.read_text())
