"""A private desktop: Xvfb, a window manager and an accessibility bus."""
import os
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

REGISTRY = next(path for path in map(Path, ("/usr/libexec/at-spi2-registryd",
                                            "/usr/lib/at-spi2-core/at-spi2-registryd", "/"))
                if path.exists())
# Anonymous, so that a user who exists only in a namespace can connect.
BUS = """<busconfig><type>session</type><listen>unix:dir={folder}</listen>
<auth>ANONYMOUS</auth><allow_anonymous/>
<limit name="max_replies_per_connection">100000</limit>
<policy context="default"><allow user="*"/><allow own="*"/>
<allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"""


def wait_for(condition, what, timeout=30):
    """The first true value of condition()."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, \
            f"Gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.05)
    return value


def stop(process):
    process.terminate()
    try:
        process.wait(20)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


class Desktop:
    def __init__(self, folder, size="1280x900"):
        self.folder = Path(folder)
        self.size = size
        self.env = {}
        self._stack = ExitStack()

    def _start(self, *argv):
        process = subprocess.Popen(argv, env={**os.environ, "HOME": str(self.folder), **self.env},
                                   stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self._stack.callback(process.stdout.close)
        self._stack.callback(stop, process)
        return process

    def __enter__(self):
        self.server = self._start("Xvfb", "-displayfd", "1", "-screen", "0", f"{self.size}x24",
                                  "-nolisten", "tcp", "-noreset")
        self.env["DISPLAY"] = ":" + self.server.stdout.readline().strip()
        config = self.folder / "bus.conf"
        config.write_text(BUS.format(folder=self.folder))
        bus = self._start("dbus-daemon", f"--config-file={config}", "--print-address")
        address = bus.stdout.readline().strip()
        self.env.update(DBUS_SESSION_BUS_ADDRESS=address, AT_SPI_BUS_ADDRESS=address,
                        GDK_BACKEND="x11", GSETTINGS_BACKEND="memory", GIO_USE_VFS="local")
        self._start(str(REGISTRY))
        self._start("openbox")
        wait_for(lambda: self.run("wmctrl", "-m"), "the window manager")
        wait_for(lambda: "true" in self.run(
            "dbus-send", "--print-reply", "--dest=org.freedesktop.DBus", "/",
            "org.freedesktop.DBus.NameHasOwner", "string:org.a11y.atspi.Registry"), "the registry")
        return self

    def __exit__(self, *exception):
        self._stack.close()

    def run(self, *argv):
        return subprocess.run([str(word) for word in argv], env={**os.environ, **self.env},
                              capture_output=True, text=True, timeout=60).stdout.strip()

    def xdotool(self, *words):
        return self.run("xdotool", *words)

    def windows(self):
        """Each managed window's (id, pid, title)."""
        rows = (line.split(None, 4) for line in self.run("wmctrl", "-lp").splitlines())
        return [(int(row[0], 16), int(row[2]), row[4] if len(row) > 4 else "") for row in rows]

    def geometry(self, window):
        """Left, top, width and height on the screen."""
        facts = dict(line.strip().rsplit(":", 1) for line in
                     self.run("xwininfo", "-id", window).splitlines() if ":" in line)
        return tuple(int(facts[key]) for key in
                     ("Absolute upper-left X", "Absolute upper-left Y", "Width", "Height"))

    def resize(self, window, width, height):
        self.xdotool("windowsize", window, width, height)

    def hide(self, window):
        self.xdotool("windowminimize", "--sync", window)

    def screenshot(self, path, window="root"):
        self.run("import", "-window", window, path)
