"""Text that would steer a terminal, and the check that none of it came through."""
import re

# The last two are bytes that are not UTF-8, as Python has them in names and arguments.
IN_UNICODE = "\x1b[2J\a\x1f\x7f\x9b\u202e\u2066\u2028"
STEERING = IN_UNICODE + "\udc9b\udcff"
CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def raw(text):
    return text.encode(errors="surrogateescape")


def printable(output):
    """The text of `output`, which is UTF-8 without controls but for tabs and line feeds."""
    text = output.decode()
    assert not CONTROL.search(text), ascii(text)
    return text
