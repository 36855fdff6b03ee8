"""The guest's initramfs."""
import dataclasses
import re
import shutil
import subprocess
from pathlib import Path

from guest.packages import call, make_root

# Loaded by name: to unwind a thread, and as src/host/late.h says.
LOADED_LIBRARIES = ["libgcc_s.so.1", "libpfm.so.4", "libdw.so.1", "libmicrohttpd.so.12"]
DATA = ["usr/lib/locale/C.utf8"]
GUI_PROGRAMS = ["Xvfb", "xkbcomp", "xdotool"]
GUI_DATA = ["etc/fonts", "usr/share/fontconfig", "usr/share/fonts/truetype/dejavu",
            "usr/share/X11", "usr/share/glib-2.0/schemas", "usr/share/icons/hicolor"]


@dataclasses.dataclass
class Origin:
    """Where a guest's libraries, data and X server come from."""
    root: Path
    triplet: str

    def describe(self, program):
        return call([f"{self.triplet}-readelf", "--dynamic", "--segments", program])


def pack(tree, archive):
    names = "\0".join(str(path.relative_to(tree)) for path in sorted(tree.rglob("*")))
    with open(archive, "ab") as output:
        subprocess.run(["cpio", "--create", "--null", "--quiet", "--format=newc", "--owner=0:0"],
                       input=names.encode(), cwd=tree, stdout=output, check=True)


def open_to_all(tree):
    """Whatever the host's umask is, the guest's user can read everything."""
    call(["chmod", "-R", "a+rX", tree])


def _copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def _needed(origin, program):
    return re.findall(r"\(NEEDED\).*\[(.*)\]", origin.describe(program))


def _add_libraries(tree, origin, programs, own_folders):
    libraries = Path("usr/lib") / origin.triplet
    wanted = LOADED_LIBRARIES + [name for path in programs for name in _needed(origin, path)]
    while wanted:
        name = wanted.pop()
        if not (tree / libraries / name).exists():
            places = [folder / name for folder in (*own_folders, origin.root / libraries)]
            source = next((path for path in places if path.exists()), places[-1])
            _copy(source, tree / libraries / name)
            wanted += _needed(origin, source)
    loader = Path(re.search(r"interpreter: /(.*)\]",
                            origin.describe(tree / libraries / "libc.so.6"))[1])
    (tree / loader).parent.mkdir(exist_ok=True)
    (tree / loader).symlink_to(Path("/", libraries, loader.name))


def _add_build(tree, build, files):
    """/build/src is laid out as a build tree, with the tests' programs beside pmon."""
    for path in [*files, build / "src" / "perfmonitor-uninstalled"]:
        inside = path.relative_to(build)
        _copy(path, tree / "build" / (inside if inside.parts[0] == "src" else f"src/{path.name}"))


def make_image(folder, origin, build, files, gui, tools):
    """FILES are of the BUILD, and TOOLS other programs. Returns the archive's bytes."""
    tree, archive = folder / "tree", folder / "initramfs.cpio"
    make_root(tree)
    _copy(Path(__file__).with_name("init.sh"), tree / "init")
    (tree / "init").chmod(0o755)
    _add_build(tree, build, files)
    tools = tools + [origin.root / "usr/bin" / name for name in GUI_PROGRAMS if gui]
    for tool in tools:
        _copy(tool, tree / "usr/bin" / tool.name)
    (tree / "usr/bin/sh").symlink_to("busybox")
    _add_libraries(tree, origin, files + tools, {path.parent for path in files})
    for name in DATA + GUI_DATA if gui else DATA:
        shutil.copytree(origin.root / name, tree / name, symlinks=True)
    if gui:
        call(["glib-compile-schemas", tree / "usr/share/glib-2.0/schemas"])
    open_to_all(tree)
    archive.unlink(missing_ok=True)
    pack(tree, archive)
    image = archive.read_bytes()
    archive.unlink()
    shutil.rmtree(tree)
    return image
