"""The folders of src/ depend on each other in one direction only."""
import re

from support.paths import SOURCE

LAYERS = ["helper", "publish", "model", "host", "catalog", "source", "monitor", "profile",
          "dataset", "recording", "feed", "sink", "settings", "session", "chart"]
FRONT_ENDS = ["api", "cli", "ui"]
LIBC_ONLY = ["helper", "publish"]
SRC = SOURCE / "src"


def includes():
    """Each (file, its folder, a header that it includes)."""
    found = [(str(path.relative_to(SRC)), path.relative_to(SRC).parts[0], header)
             for path in sorted(SRC.rglob("*.[ch]"))
             for header in re.findall(r'^\s*#\s*include\s*["<](.*?)[">]', path.read_text(), re.M)]
    assert found
    return found


def test_every_folder_has_its_place():
    assert {path.name for path in SRC.iterdir() if path.is_dir()} <= {*LAYERS, *FRONT_ENDS}
    assert list(SRC.glob("*.[ch]")) == []


def test_folder_includes_only_those_above_it():
    def allowed(folder):
        return [folder, *(LAYERS if folder in FRONT_ENDS else LAYERS[:LAYERS.index(folder)])]

    assert [(file, header) for file, folder, header in includes()
            if ".." in header or ((SRC / header).exists()
                                  and header.split("/")[0] not in allowed(folder))] == []


def test_only_the_window_knows_gtk():
    assert [(file, header) for file, folder, header in includes()
            if folder != "ui" and re.match(r"(gtk|gdk|gsk)\b", header)] == []


def test_helper_and_publisher_know_no_glib():
    assert [(file, header) for file, folder, header in includes()
            if folder in LIBC_ONLY and re.match(r"(glib|gio|json-glib)\b", header)] == []
