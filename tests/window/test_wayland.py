"""The window under a real Wayland compositor, with this system's GTK and with a current one."""
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.desktop import wait_for
from support.paths import PERFMONITOR, SOURCE
from support.wayland import Sway
from window.user import FOUR, User, events, read_rows, wait_rows

CURRENT = ("gtk4 glib json-glib meson ninja pkg-config gcc gxx elfutils expat zlib libxml2 gettext "
           "xorg-xorgproto wayland-protocols xz liblzma-devel zstd bzip2").split()
# What conda-forge lacks, or has too old.
BORROWED = ("include/perfmon", "include/libiberty", "include/microhttpd.h", "lib/*/libiberty.a",
            "include/linux", "include/asm-generic", "include/*-linux-gnu/asm")
BLUE = bytes.fromhex("0072b2")


@pytest.fixture(scope="module")
def with_current_gtk():
    folder = SOURCE / "build" / "current-gtk"
    prefix, borrowed = folder / "prefix", folder / "borrowed"
    if not shutil.which("micromamba"):
        pytest.skip("a current GTK is installed with micromamba")
    install = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", *CURRENT]
    if not prefix.exists() and subprocess.run(install).returncode:
        pytest.skip("a current GTK could not be installed")
    shutil.rmtree(borrowed, ignore_errors=True)
    borrowed.mkdir()
    for pattern in BORROWED:
        path = next(Path("/usr").glob(pattern))
        (borrowed / path.name).symlink_to(path)
    env = {**os.environ, "PATH": f"{prefix}/bin:{os.environ['PATH']}", "LIBRARY_PATH": borrowed,
           "PKG_CONFIG_LIBDIR": f"{prefix}/lib/pkgconfig:{prefix}/share/pkgconfig",
           "CPPFLAGS": f"-isystem {borrowed} -isystem {prefix}/include",
           "LDFLAGS": f"-L{borrowed} -L{prefix}/lib -Wl,-rpath,{prefix}/lib",
           "GETTEXTDATADIRS": "/usr/share/gettext"}
    build = folder / "build"
    if not (build / "build.ninja").exists():
        subprocess.run(["meson", "setup", build, SOURCE, "-Dwerror=true", "-Dtests=false"],
                       env=env, check=True)
    subprocess.run(["ninja", "-k0", "-C", build], env=env, check=True)
    return build / "src" / "perfmonitor"


@pytest.fixture(params=["system", pytest.param("current", marks=pytest.mark.full)])
def program(request):
    if request.param == "current":
        return request.getfixturevalue("with_current_gtk")
    return PERFMONITOR


@pytest.fixture
def user(tmp_path):
    for tool in "sway", "grim", "wtype":
        if not shutil.which(tool):
            pytest.skip(f"the Wayland tests need {tool}")
    if not os.geteuid() and subprocess.run(["unshare", "--user", "true"]).returncode:
        pytest.skip("as root, sway needs a user namespace")
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, Sway(folder, scale=2) as sway:
        with ExitStack() as cleanup:
            yield User(sway, tmp_path, cleanup)


def colours(user):
    user.desktop.run("grim", "-t", "ppm", user.home / "screen.ppm")
    return (user.home / "screen.ppm").read_bytes()


def test_it_draws_records_and_dozes(program, user):
    window = user.start([program, "--record-dir", user.records, *events(*FOUR)],
                        env={"WAYLAND_DEBUG": "client", "GTK_A11Y": "none"}).wait()
    assert window.title() == "PerfMonitor – CPU 0"
    wait_for(lambda: colours(user).count(BLUE) > 500, "the first graph's line")

    def commits():
        """Of the window, and of the panes that show rows between its frames."""
        log = window.errors()
        own = re.search(r"get_xdg_surface\(.*, (wl_surface.\d+)\)", log)[1]
        panes = re.findall(r"get_subsurface\([^,]*, (wl_surface.\d+)", log)
        return log.count(f"{own}.commit"), sum(log.count(f"{pane}.damage") for pane in panes)

    wait_for(lambda: commits()[1] > 8, "rows to be shown without a frame")

    def press_f5():
        # The keyboard is new to the window, which must first learn its layout.
        user.desktop.run("wtype", "-s", 1000, "-k", "F5", "-s", 200)

    def bytes_read():
        return int(Path(f"/proc/{window.pid}/io").read_text().split()[1])

    def reads_rarely():
        """Awake, it reads /proc ten times a second."""
        before = bytes_read()
        subprocess.run(["sleep", "0.5"])
        return bytes_read() == before

    user.desktop.hide(window.id)
    wait_for(reads_rarely, "the hidden window to doze")
    shown = commits()[1]
    user.desktop.show(window.id)
    wait_for(lambda: commits()[1] > shown + 8, "it to wake")

    press_f5()
    [path] = wait_for(user.recordings, "the recording")
    wait_rows(path, 5)
    assert window.close() == 0
    assert min(read_rows(path).column(FOUR[3])) > 1e6
