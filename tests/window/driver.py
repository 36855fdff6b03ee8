"""Drives the real window with real clicks and keys, and reads it as a screen reader would."""
import os
import re
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from support.desktop import stop, wait_for
from window.reader import Gone, Node, Reader

NUMBER = re.compile(r"^(≈ )?-?\d")
TROUBLE = re.compile(r"Sanitizer|runtime error|CRITICAL|WARNING")
# The margins of a plot within its graph.
PLOT_LEFT, PLOT_RIGHT = 46, 12


class Window:
    def __init__(self, desktop, process, log):
        self.desktop, self.process, self.log = desktop, process, log
        self.pid = process.pid if process else None
        self.id = self._reader = None

    @classmethod
    def launch(cls, desktop, argv, env, log, **options):
        with open(log, "w") as stream:
            process = subprocess.Popen([str(word) for word in argv], stderr=stream,
                                       env={**os.environ, **desktop.env, **env}, **options)
        return cls(desktop, process, log)

    def wait(self):
        def find():
            assert not self.process or self.process.poll() is None, self.errors()
            return next((id for id, pid, title in self.desktop.windows()
                         if pid == self.pid and title != "Connecting"), None)
        self.id = wait_for(find, "the window")
        return self

    def close(self):
        """Ends the program and checks that it went quietly. Returns its exit status."""
        stop(self.process)
        assert not TROUBLE.search(self.errors()), self.errors()
        return self.process.returncode

    def end_children(self):
        """For a program that was launched in a session of its own."""
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)

    def wait_child(self, title):
        """A window that this one has launched."""
        child = Window(self.desktop, None, self.log)
        child.id, child.pid = wait_for(
            lambda: next(((id, pid) for id, pid, name in self.desktop.windows()
                          if name == title and pid != self.pid), None),
            lambda: f"{title!r} in {self.desktop.windows()}\n{self.errors()}")
        return child

    def counters(self):
        """How many perf descriptors it holds."""
        count = 0
        for link in Path(f"/proc/{self.pid}/fd").iterdir():
            with suppress(FileNotFoundError):
                count += "perf_event" in os.readlink(link)
        return count

    def errors(self):
        return self.log.read_text()

    def title(self):
        return next((title for id, _, title in self.desktop.windows() if id == self.id), "")

    def wait_title(self, title):
        wait_for(lambda: self.title() == title, lambda: f"{title!r}, not {self.title()!r}")

    def nodes(self, role=None):
        self._reader = self._reader or Reader(self.desktop.env["AT_SPI_BUS_ADDRESS"], self.pid)

        def read():
            assert not self.process or self.process.poll() is None, self.errors()
            with suppress(Gone):
                return [self._reader.nodes(role)]
        return wait_for(read, "the widgets to hold still")[0]

    def find(self, pattern, role=None):
        return next((node for node in self.nodes(role) if re.search(pattern, node.name)), None)

    def wait_node(self, pattern, role=None):
        return wait_for(lambda: self.find(pattern, role),
                        lambda: f"{pattern!r} in {self.nodes(role)}\n{self.errors()}")

    def wait_gone(self, pattern, role=None):
        wait_for(lambda: not self.find(pattern, role), f"{pattern!r} to go")

    def graphs(self):
        return [node for node in self.nodes("image") if node.description]

    def wait_live(self):
        """Waits until all four graphs show a number, and returns their names."""
        def live():
            names = [graph.name for graph in self.graphs() if NUMBER.search(graph.description)]
            return len(names) == 4 and names
        return wait_for(live, lambda: f"four numbers in {self.graphs()}")

    def wait_graph(self, index, name="", description=NUMBER):
        def matches():
            graphs = self.graphs()
            return (len(graphs) > index and name in graphs[index].name
                    and re.search(description, graphs[index].description) and graphs[index])
        return wait_for(matches,
                        lambda: f"{name} {description} in {self.graphs()}\n{self.errors()}")

    def focus(self):
        self.desktop.xdotool("windowactivate", "--sync", self.id)

    def keys(self, *keys):
        self.desktop.xdotool("key", *keys)

    def type(self, text):
        self.desktop.xdotool("type", "--delay", 2, "--", text)

    def area(self, node, window=None):
        """Left, top, width and height of a widget on the screen. @window is the one it is in."""
        outer_x, outer_y, outer_width, outer_height = node.window().box()
        x, y, *size = node.box()
        left, top, width, height = self.desktop.geometry(window or self.id)
        return (left + (width - outer_width) // 2 + x - outer_x,
                top + (height - outer_height) // 2 + y - outer_y, *size)

    def point_at(self, graph, share=0.5, depth=0.7):
        """@share runs along the plot, and @depth down the graph."""
        left, top, width, height = self.area(self.wait_graph(graph, description=""))
        plot = width - PLOT_LEFT - PLOT_RIGHT
        self.desktop.xdotool("mousemove", round(left + PLOT_LEFT + share * plot),
                             round(top + depth * height))

    def point_away(self):
        self.desktop.xdotool("mousemove", 0, 0)

    def click(self, graph, button=1, **where):
        self.focus()
        self.point_at(graph, **where)
        self.desktop.xdotool("click", button)

    def click_node(self, pattern, role="button", window=None):
        node = self.wait_node(pattern, role)
        wait_for(lambda: node.box()[2], f"{pattern!r} to be laid out")
        left, top, width, height = self.area(node, window)
        self.desktop.xdotool("mousemove", left + width // 2, top + height // 2, "click", 1)

    def click_item(self, pattern):
        """Clicks an item of the open menu, with no submenu open."""
        self.wait_node(pattern, "menu item")
        [popup] = wait_for(lambda: set(map(int, self.desktop.xdotool(
            "search", "--onlyvisible", "--pid", self.pid).split())) - {self.id}, "the menu")
        self.click_node(pattern, "menu item", popup)

    def drag(self, graph, start, end):
        self.focus()
        self.point_at(graph, start)
        self.desktop.xdotool("mousedown", 1)
        self.point_at(graph, (start + end) / 2)
        self.point_at(graph, end)
        self.desktop.xdotool("mouseup", 1)

    def menu_items(self):
        return self.nodes("menu item")

    def move_to(self, pattern):
        """Walks down the innermost open menu to an item."""
        def innermost():
            items = [item for item in self.menu_items() if item.has("SENSITIVE")]
            menu = max((item.window() for item in items), key=Node.depth, default=None)
            items = [item for item in items if item.window() is menu]
            return any(re.search(pattern, item.name) for item in items) and items
        items = wait_for(innermost, lambda: f"{pattern!r} in {self.menu_items()}")
        goal = next(at for at, item in enumerate(items) if re.search(pattern, item.name))

        def focused():
            self._reader.refresh_states(items)
            return next((at for at, item in enumerate(items) if item.has("FOCUSED")), -1)
        if steps := goal - focused():
            self.keys("--delay", 1, *["Down" if steps > 0 else "Up"] * abs(steps))
        wait_for(lambda: focused() == goal, lambda: f"item {goal}, not {focused()}, of {items}")

    def enter(self, *path):
        """Follows a path through the open menu, by keyboard."""
        for pattern in path:
            self.move_to(pattern)
            self.keys("Return")

    def choose(self, *path):
        self.enter(*path)
        self.wait_gone("", "menu item")

    def open_settings(self):
        self.focus()
        self.point_away()
        self.keys("Menu")

    def setting(self, *path):
        self.open_settings()
        self.choose(*path)

    def leave_menu(self):
        self.desktop.xdotool("mousemove", 1270, 890, "click", 1)
        self.wait_gone("", "menu item")

    def press(self, *keys):
        self.focus()
        self.keys(*keys)

    def dialog(self, title):
        return next((id for id, pid, name in self.desktop.windows()
                     if pid == self.pid and name == title), None)

    def wait_dialog(self, title):
        found = wait_for(lambda: self.dialog(title), lambda: f"{title}\n{self.errors()}")
        self.desktop.xdotool("windowactivate", "--sync", found)
        return found

    def wait_closed(self, title):
        wait_for(lambda: not self.dialog(title), f"{title} to close")

    def answer_file(self, title, path):
        """Types a path into a file chooser."""
        self.wait_dialog(title)
        self.keys("ctrl+l", "ctrl+a")
        self.type(str(path))

        # The chooser ignores Return until it has looked at the folder.
        def is_taken():
            self.keys("Return")
            with suppress(AssertionError):
                return wait_for(lambda: not self.dialog(title), "", timeout=2)
        wait_for(is_taken, f"{title} to close")

    def graph_event(self, graph, spec):
        """Puts any spec on a graph, through the browser."""
        self.click(graph)
        self.click_item("More Events")
        self.wait_dialog("Events")
        self.type(spec)
        self.keys("Return")
        self.wait_closed("Events")
        self.point_away()
