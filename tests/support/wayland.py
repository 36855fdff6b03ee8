"""A private Wayland desktop: sway, which draws into memory."""
import json
import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

from support.desktop import stop, wait_for

CONFIG = """output HEADLESS-1 resolution {width}x{height} scale {scale}
xwayland disable
swaybg_command -
for_window [app_id=".*"] floating enable
"""


def below(node):
    for child in node["nodes"] + node["floating_nodes"]:
        yield child
        yield from below(child)


class Sway:
    def __init__(self, folder, scale=1):
        self.folder, self.scale = Path(folder), scale
        self.env = {"XDG_RUNTIME_DIR": str(self.folder), "GDK_BACKEND": "wayland",
                    "GSETTINGS_BACKEND": "memory", "GIO_USE_VFS": "local", "GTK_A11Y": "none",
                    "NO_AT_BRIDGE": "1", "DBUS_SESSION_BUS_ADDRESS": "disabled:"}
        self._stack = ExitStack()

    def __enter__(self):
        config = self.folder / "sway.conf"
        config.write_text(CONFIG.format(width=round(1280 * self.scale),
                                        height=round(900 * self.scale), scale=self.scale))
        # sway refuses to run as root.
        as_user = [] if os.geteuid() else ["unshare", "--map-user=1000", "--map-group=1000"]
        self.server = subprocess.Popen(
            [*as_user, "sway", "--config", config], stderr=subprocess.DEVNULL,
            env={"PATH": os.environ["PATH"], **self.env, "WLR_BACKENDS": "headless",
                 "WLR_RENDERER": "pixman", "WLR_LIBINPUT_NO_DEVICES": "1"})
        self._stack.callback(stop, self.server)
        for variable, name in ("WAYLAND_DISPLAY", "wayland-?"), ("SWAYSOCK", "sway-ipc.*"):
            self.env[variable] = str(wait_for(lambda: list(self.folder.glob(name)), "sway")[0])
        wait_for(lambda: "HEADLESS" in self.run("swaymsg", "-t", "get_outputs"), "its screen")
        return self

    def __exit__(self, *exception):
        self._stack.close()

    def run(self, *argv):
        return subprocess.run([str(word) for word in argv], env={**os.environ, **self.env},
                              capture_output=True, text=True, timeout=60).stdout.strip()

    def windows(self):
        """Each window's (id, pid, title)."""
        tree = json.loads(self.run("swaymsg", "-t", "get_tree"))
        return [(node["id"], node["pid"], node["name"]) for node in below(tree) if "pid" in node]

    def resize(self, window, width, height):
        self.run("swaymsg", f"[con_id={window}] resize set {width} {height}, move position center")

    def hide(self, window):
        self.run("swaymsg", f"[con_id={window}] move scratchpad")

    def show(self, window):
        self.run("swaymsg", f"[con_id={window}] scratchpad show")

    def screenshot(self, path):
        self.run("grim", path)
