"""The Debian packages. They are installed only inside a private mount namespace."""
import contextlib
import os
import re
import shutil
import signal
import subprocess
import time

import pytest

from support.paths import SOURCE
from support.polkit import PolkitBed

pytestmark = [pytest.mark.full, pytest.mark.enduring,
              pytest.mark.skipif(not shutil.which("dpkg-buildpackage"), reason="needs dpkg-dev")]

FIRST_RELEASE = "fd3b2fd"
ENTRY = "/usr/share/applications/org.perfmonitor.PerfMonitor.desktop"
# $1 gets what dpkg added to /usr. The overlays' changes vanish with the namespace.
INSTALL = """
    tree=$1; shift
    mount -t tmpfs tmpfs /run
    for folder in usr etc var; do
        mkdir -m 755 /run/$folder /run/$folder-work
        mount -t overlay -o lowerdir=/$folder,upperdir=/run/$folder,workdir=/run/$folder-work \
            overlay /$folder
    done
    [ -z "$EARLIER" ] || dpkg --install "$EARLIER"/*.deb
    dpkg --install "$@"
    cp -a /run/usr "$tree"
"""


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, (done.stdout + done.stderr)[-6000:]
    return done.stdout


def wait_for(find):
    deadline = time.monotonic() + 120
    while not (found := find()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.1)
    return found


def by_name(folder):
    return {path.name.partition("_")[0]: path for path in folder.glob("*.deb")}


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    output(SOURCE / "data" / "debian" / "build.sh", folder)
    return by_name(folder)


@pytest.fixture
def display():
    with contextlib.ExitStack() as cleanup:
        def start(*command, **options):
            process = cleanup.enter_context(subprocess.Popen(command, **options))
            cleanup.callback(process.terminate)
            return process

        server = start("Xvfb", "-displayfd", "1", "-noreset", stdout=subprocess.PIPE, text=True)
        variables = {"DISPLAY": ":" + server.stdout.readline().strip()}
        start("openbox", env={**os.environ, **variables})
        yield variables


class BedWithoutCheckout(PolkitBed):
    def _expose_folders(self):
        self._cover(SOURCE)


def install(packages, tree, rule="none", earlier=""):
    """With "allow", the window unlocks by itself, and that change of events ends a recording."""
    if os.geteuid() != 0 or subprocess.run(["unshare", "--mount", "true"]).returncode:
        pytest.skip("installing needs root and a mount namespace")
    tree.mkdir()
    output("unshare", "--mount", "--propagation=private", "sh", "-ec", INSTALL, "sh", tree,
           *packages, env={**os.environ, "EARLIER": str(earlier)})
    return BedWithoutCheckout(rule, tree)


def launch_and_record(bed, display):
    def xdotool(*words):
        return subprocess.run(["xdotool", *words], env={**os.environ, **display}, text=True,
                              capture_output=True, timeout=120).stdout.strip()

    def rows():
        return [line.split("\t") for path in bed.home.glob("pmon_cpu0_*.txt")
                for line in path.read_text().splitlines()]

    assert bed.run(["ls", "-A", SOURCE]).stdout == ""
    launcher = bed.popen(["gio", "launch", ENTRY], display)
    try:
        window = wait_for(lambda: xdotool("search", "--onlyvisible", "--name", "PerfMonitor.*CPU"))
        wait_for(lambda: xdotool("windowactivate", window, "getactivewindow") == window)
        xdotool("key", "F5")
        wait_for(lambda: len(rows()) > 10)
        xdotool("key", "F5")
        wait_for(lambda: "Recording" not in xdotool("getwindowname", window))
    finally:
        # The launcher has gone, and left the window in its process group.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(launcher.pid, signal.SIGKILL)
    header, *data = rows()
    assert header[:2] == ["time", "elapsed_s"]
    assert {len(row) for row in data} == {len(header)}
    assert any(all(row) for row in data)


def test_lintian_finds_no_error(packages):
    assert len(packages) == 5
    output("lintian", "--allow-root", "--fail-on", "error", *packages.values())


def test_nothing_is_privileged(packages):
    for package in packages.values():
        for line in output("dpkg-deb", "--contents", package).splitlines():
            assert re.match(r"(l.{9}|[-d]rw[-x]r-[-x]r-[-x]) root/root", line)
        # Only a maintainer script could add a mode or a capability later.
        assert not re.search(r"(pre|post)(inst|rm)", output("dpkg-deb", "--info", package))


def test_the_exporter_is_there_and_not_enabled(packages):
    contents = output("dpkg-deb", "--contents", packages["perfmonitor-cli"])
    for name in ("exporter.service", "helper@.service", "helper.socket"):
        assert f"./lib/systemd/system/perfmonitor-{name}" in contents
    assert "perfmonitor.rules.yml" in contents and ".wants" not in contents


def test_dependencies(packages):
    depends = {name: output("dpkg-deb", "--field", path, "Depends")
               for name, path in packages.items()}
    assert "libgtk-4-1" in depends["perfmonitor"]
    assert not re.search("gtk|cairo|pango", depends["perfmonitor-cli"] + depends["libperfmonitor1"])
    assert re.fullmatch(r"libc6 [^,]*", depends["libperfmonitor-publish1"])


def test_command_alone_unlocks_and_records(packages, tmp_path):
    with install([packages["perfmonitor-cli"]], tmp_path / "tree", "allow") as bed:
        done = bed.run(["pmon", "record", "--unlock", "-e", "cpu-clock", "-n", "3"])
    assert done.returncode == 0, done.stderr
    assert float(done.stdout.splitlines()[-1].split("\t")[2]) > 0


def test_window_launches_from_its_desktop_entry(packages, tmp_path, display):
    with install(packages.values(), tmp_path / "tree") as bed:
        launch_and_record(bed, display)
        assert bed.run(["pkg-config", "--cflags", "--libs", "perfmonitor",
                        "perfmonitor-publish"]).returncode == 0


def build_from_a_clone(commit, folder):
    clone = folder.with_name("a clone")
    output("git", "clone", SOURCE.as_uri(), clone)
    if subprocess.run(["git", "-C", clone, "checkout", "--quiet", commit]).returncode:
        pytest.skip(f"this checkout's history lacks {commit}")
    output(clone / "dev", "package")
    (clone / "build" / "package").rename(folder)
    shutil.rmtree(clone)
    return folder


def test_packages_from_a_clone_install_over_the_first_release(tmp_path, display):
    earlier = build_from_a_clone(FIRST_RELEASE, tmp_path / "earlier")
    built = by_name(build_from_a_clone("HEAD", tmp_path / "packages"))
    with install(built.values(), tmp_path / "tree", earlier=earlier) as bed:
        version = built["perfmonitor"].name.split("_")[1]
        assert bed.run(["pmon", "--version"]).stdout.split()[1] == version != "0.1.0"
        launch_and_record(bed, display)
