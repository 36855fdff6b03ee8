"""What a screen reader is told, over AT-SPI. Questions go out together, as each takes a while."""
from gi.repository import Gio, GLib

ACCESSIBLE = "org.a11y.atspi.Accessible"
# From atspi-constants.h.
ROLES = {7: "check box", 8: "check menu item", 11: "combo box", 16: "dialog", 23: "frame",
         27: "image", 29: "label", 33: "menu", 35: "menu item", 43: "push button",
         44: "radio button", 45: "radio menu item", 61: "text", 62: "toggle button", 79: "text"}
STATES = {"CHECKED": 4, "FOCUSED": 12, "SENSITIVE": 24}
WINDOW_COORDINATES = 1
MAX_TEXT = 1000


class Gone(Exception):
    """A widget went away while we looked."""


class Node:
    """What a widget said at one moment."""

    def __init__(self, reader, address, parent):
        self.reader, self.address, self.parent = reader, address, parent
        self.role = self.name = self.description = ""
        self.states, self.children = 0, []

    def has(self, state):
        return bool(self.states >> STATES[state] & 1)

    def box(self):
        """Left, top, width and height within its window."""
        return self.reader.ask([(*self.address, "org.a11y.atspi.Component", "GetExtents",
                                 GLib.Variant("(u)", [WINDOW_COORDINATES]))])[0]

    def text(self):
        return self.reader.ask([(*self.address, "org.a11y.atspi.Text", "GetText",
                                 GLib.Variant("(ii)", [0, MAX_TEXT]))])[0]

    def depth(self):
        return self.parent.depth() + 1 if self.parent else 0

    def window(self):
        """The window or menu that it is in."""
        return self if self.role == "menu" or self.depth() == 1 else self.parent.window()

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    def __repr__(self):
        return f"{self.role}: {self.name!r} {self.description!r}"


class Reader:
    def __init__(self, address, pid):
        self._pid, self._application = pid, None
        self._bus = Gio.DBusConnection.new_for_address_sync(
            address, Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT
            | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION, None, None)

    def ask(self, questions):
        """Each question is a name, a path, an interface, a method and its arguments."""
        results = {}
        for index, question in enumerate(questions):
            self._bus.call(*question, None, Gio.DBusCallFlags.NONE, -1, None,
                           lambda _, result, at: results.update({at: result}), index)
        while len(results) < len(questions):
            GLib.MainContext.default().iteration(True)
        try:
            return [self._bus.call_finish(results[at]).unpack()[0] for at in range(len(questions))]
        except GLib.Error as error:
            raise Gone(error.message) from error

    def _find_application(self):
        [applications] = self.ask([("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root",
                                    ACCESSIBLE, "GetChildren", None)])
        pids = self.ask([("org.freedesktop.DBus", "/", "org.freedesktop.DBus",
                          "GetConnectionUnixProcessID", GLib.Variant("(s)", [name]))
                         for name, _ in applications])
        if self._pid not in pids:
            raise Gone("the program is not on the bus")
        return applications[pids.index(self._pid)]

    def _fill(self, nodes, questions):
        answers = self.ask([(*node.address, *question) for node in nodes for question in questions])
        return zip(nodes, *[iter(answers)] * len(questions))

    def refresh_states(self, nodes):
        for node, states in self._fill(nodes, [(ACCESSIBLE, "GetState", None)]):
            node.states = states[0]

    def nodes(self, role=None):
        """The program's widgets in reading order, or those with @role in their role's name."""
        self._application = self._application or self._find_application()
        root = Node(self, self._application, None)
        level = [root]
        while level:
            for node, number, children in self._fill(level, [(ACCESSIBLE, "GetRole", None),
                                                             (ACCESSIBLE, "GetChildren", None)]):
                node.role = ROLES.get(number, "other")
                node.children = [Node(self, child, node) for child in children]
            # The inside of a choice only repeats its name.
            level = [child for node in level for child in node.children if "radio" not in node.role]
        wanted = [node for node in root.walk() if node.role and (role or "") in node.role]
        return self.refresh(wanted)

    def refresh(self, nodes):
        for node, name, description, states in self._fill(nodes, [
                *(("org.freedesktop.DBus.Properties", "Get",
                   GLib.Variant("(ss)", [ACCESSIBLE, key]))
                  for key in ("Name", "Description")), (ACCESSIBLE, "GetState", None)]):
            node.name, node.description, node.states = name, description, states[0]
        return nodes
