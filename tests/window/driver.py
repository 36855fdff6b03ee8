"""Drives the real window with real clicks and keys, and reads it as a screen reader would."""
import os
import re
import subprocess

from support.desktop import stop, wait_for

NUMBER = re.compile(r"^(≈ )?-?\d")


def atspi():
    # It connects on import, so only after the desktop is up.
    import pyatspi
    return pyatspi


def walk(node):
    yield node
    for child in node:
        if child is not None:
            yield from walk(child)


class Node:
    """What an accessible object said at one moment."""

    def __init__(self, accessible):
        accessible.clearCache()
        self.accessible = accessible
        self.role = accessible.getRoleName()
        self.name = accessible.name or ""
        self.description = accessible.description or ""

    def has(self, state):
        self.accessible.clearCache()
        return self.accessible.getState().contains(getattr(atspi(), f"STATE_{state}"))

    def __repr__(self):
        return f"{self.role}: {self.name!r} {self.description!r}"


class Window:
    def __init__(self, desktop, process, log):
        self.desktop, self.process, self.log = desktop, process, log
        self.pid = process.pid if process else None
        self.id = None

    @classmethod
    def launch(cls, desktop, argv, env, log, **options):
        with open(log, "w") as stream:
            process = subprocess.Popen([str(word) for word in argv], stderr=stream,
                                       env={**os.environ, **desktop.env, **env}, **options)
        return cls(desktop, process, log)

    def wait(self):
        def find():
            assert not self.process or self.process.poll() is None, self.errors()
            return next((id for id, pid, _ in self.desktop.windows() if pid == self.pid), None)
        self.id = wait_for(find, "the window")
        return self

    def close(self):
        """Ends the program, and checks that it went quietly."""
        was_running = self.process.poll() is None
        stop(self.process)
        assert not re.search(r"Sanitizer|runtime error|CRITICAL|WARNING", self.errors()), self.errors()
        return self.process.returncode if was_running else None

    def errors(self):
        return self.log.read_text()

    def title(self):
        return next((title for id, _, title in self.desktop.windows() if id == self.id), "")

    def wait_title(self, title):
        wait_for(lambda: self.title() == title, lambda: f"{title!r}, not {self.title()!r}")

    def nodes(self, role=None):
        from gi.repository import GLib
        while GLib.MainContext.default().iteration(False):
            pass
        try:
            root = atspi().Registry.getDesktop(0)
            root.clearCache()
            apps = [app for app in root if app is not None and app.get_process_id() == self.pid]
            for app in apps:
                app.clearCache()
            return [Node(found) for app in apps for found in walk(app)
                    if not role or role in found.getRoleName()]
        except GLib.Error:
            # A widget went away while we looked.
            return []

    def find(self, pattern, role=None):
        return next((node for node in self.nodes(role) if re.search(pattern, node.name)), None)

    def wait_node(self, pattern, role=None):
        return wait_for(lambda: self.find(pattern, role),
                        lambda: f"{pattern!r} in {self.nodes(role)}\n{self.errors()}")

    def graphs(self):
        return [node for node in self.nodes("image") if node.description]

    def wait_graph(self, index, name="", description=NUMBER):
        def matches():
            graphs = self.graphs()
            return (len(graphs) > index and name in graphs[index].name
                    and re.search(description, graphs[index].description) and graphs[index])
        return wait_for(matches, lambda: f"{name} {description} in {self.graphs()}\n{self.errors()}")

    def focus(self):
        self.desktop.xdotool("windowactivate", "--sync", self.id)

    def keys(self, *keys):
        self.desktop.xdotool("key", *keys)

    def type(self, text):
        self.desktop.xdotool("type", "--", text)

    def area(self, node):
        """Left, top, width and height of a widget of the main window, on the screen."""
        box = node.accessible.queryComponent().getExtents(atspi().WINDOW_COORDS)
        left, top, width, _ = self.desktop.geometry(self.id)
        border = (width - self.graphs()[0].accessible.queryComponent().getExtents(
            atspi().WINDOW_COORDS).width) // 2
        return left + border + box.x, top + border + box.y, box.width, box.height

    def point_at(self, graph, share=0.5, depth=0.7):
        """@share runs along the plot, and @depth down the graph."""
        left, top, width, height = self.area(self.graphs()[graph])
        self.desktop.xdotool("mousemove", round(left + 46 + share * (width - 58)),
                             round(top + depth * height))

    def point_away(self):
        self.desktop.xdotool("mousemove", 0, 0)

    def click(self, graph, button=1, **where):
        self.focus()
        self.point_at(graph, **where)
        self.desktop.xdotool("click", button)

    def click_button(self, pattern):
        left, top, width, height = self.area(self.wait_node(pattern, "button"))
        self.desktop.xdotool("mousemove", left + width // 2, top + height // 2, "click", 1)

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
        """Walks down the open menu to an item."""
        item = self.wait_node(pattern, "menu item")
        siblings = [node for node in self.menu_items()]
        for _ in range(2 * len(siblings) + 2):
            before = [node.name for node in siblings if node.has("FOCUSED")]
            if any(re.search(pattern, name) for name in before):
                return item
            self.keys("Down")
            wait_for(lambda: [node.name for node in siblings if node.has("FOCUSED")] != before,
                     "the focus to move")
        raise AssertionError(f"{pattern!r} never had the focus")

    def choose(self, *path):
        """Follows a path through the open menu, by keyboard."""
        for pattern in path:
            self.move_to(pattern)
            self.keys("Return")
        wait_for(lambda: not self.menu_items(), "the menu to close")

    def wait_dialog(self, title):
        found = wait_for(lambda: next((id for id, pid, name in self.desktop.windows()
                                       if pid == self.pid and name == title), None), title)
        self.desktop.xdotool("windowactivate", "--sync", found)
        return found
