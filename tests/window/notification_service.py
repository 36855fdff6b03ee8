"""A desktop's notification service. It prints each body, and clicks the last one for each line of
its input."""
import sys

from gi.repository import Gio, GLib

NAME, PATH = "org.freedesktop.Notifications", "/org/freedesktop/Notifications"
INTERFACE = Gio.DBusNodeInfo.new_for_xml(
    f'<node><interface name="{NAME}"><method name="Notify">'
    + "".join(f'<arg type="{kind}"/>' for kind in ("s", "u", "s", "s", "s", "as", "a{sv}", "i"))
    + '<arg type="u" direction="out"/></method></interface></node>').interfaces[0]
actions = []


def notify(bus, sender, path, interface, method, arguments, call):
    actions.append(arguments[5][0])
    call.return_value(GLib.Variant("(u)", (len(actions),)))
    print(arguments[4], flush=True)


def click(stream, condition):
    if not sys.stdin.readline():
        sys.exit()
    bus.emit_signal(None, PATH, NAME, "ActionInvoked",
                    GLib.Variant("(us)", (len(actions), actions[-1])))
    return True


bus = Gio.bus_get_sync(Gio.BusType.SESSION)
bus.register_object(PATH, INTERFACE, notify)
Gio.bus_own_name_on_connection(bus, NAME, Gio.BusNameOwnerFlags.NONE,
                               lambda *_: print("ready", flush=True))
GLib.io_add_watch(sys.stdin, GLib.PRIORITY_DEFAULT, GLib.IO_IN | GLib.IO_HUP, click)
GLib.MainLoop().run()
