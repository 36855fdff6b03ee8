"""The What Ran panel, as a screen reader finds it."""
import re

from support.desktop import wait_for


def share_in(text):
    return float(re.search(r"([\d.]+) %", text)[1])


class Panel:
    def __init__(self, window):
        self.window = window

    def rows(self, table):
        """The cells of each row of the table with that name."""
        views = [node for node in self.window.nodes() if node.name == table and node.role == "other"
                 and len(node.children) == 2]
        return [[cell.name for cell in row.walk() if cell.role == "label"]
                for view in views for row in view.children[1].children]

    def wait_rows(self, table, condition):
        def matching():
            rows = self.rows(table)
            return rows and condition(rows) and rows
        return wait_for(matching, lambda: f"{table}: {self.rows(table)}\n{self.window.errors()}")

    def wait_first(self, table, name):
        return self.wait_rows(table, lambda rows: name in rows[0])[0]

    def flame(self):
        return self.window.wait_node("^Flame graph$", "image")

    def wait_frame(self, pattern):
        """What is said of the frame at the flame graph's cursor."""
        return wait_for(lambda: re.match(pattern, text := self.flame().description) and text,
                        lambda: f"{pattern!r}, not {self.flame()}\n{self.window.errors()}")

    def search(self, text):
        self.window.keys("ctrl+f", "BackSpace")
        self.window.type(text)

    def go_to(self, name):
        """Puts the flame graph's cursor on the widest frame of a function."""
        self.search(name)
        self.window.keys("Return")
        return self.wait_frame(f"{name}, ")

    def point(self, across, *then):
        """At the flame graph's top row."""
        left, top, width, _ = self.window.area(self.flame())
        self.window.desktop.xdotool("mousemove", round(left + across * width), top + 8, *then)

    def clipboard(self):
        """Pastes it into the search field, and clears that again."""
        self.window.keys("slash", "ctrl+a", "BackSpace", "ctrl+v")
        text = wait_for(lambda: next((node.text() for node in self.window.nodes("text")
                                      if node.name.startswith("Search") and node.text()), None),
                        "the clipboard")
        self.window.keys("Escape")
        return [line.split("\t") for line in text.splitlines()]

    def export(self, item, title, path):
        self.window.keys("Menu")
        self.window.choose(item)
        self.window.answer_file(title, path)
        self.window.wait_node(f"saved as .*{path.name}")
        self.window.focus()
