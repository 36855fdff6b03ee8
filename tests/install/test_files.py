"""What `meson install` puts on a system."""
import configparser
import json
import os
import re
import subprocess
from xml.etree import ElementTree

import pytest

from support.paths import RELEASE, SOURCE

APP_ID = "org.perfmonitor.PerfMonitor"


def output(*command):
    done = subprocess.run(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          env={**os.environ, "LC_ALL": "C.UTF-8"})
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    root = tmp_path_factory.mktemp("installed")
    output("meson", "install", "-C", RELEASE, "--no-rebuild", "--destdir", root)
    return next(root.rglob("bin/pmon")).parents[1]


def test_desktop_entry(prefix):
    path = prefix / "share" / "applications" / f"{APP_ID}.desktop"
    assert output("desktop-file-validate", path) == ""
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(path, encoding="utf-8")
    assert "Desktop Action new-window" in entry
    usage = output(prefix / "bin" / "perfmonitor", "--help")
    for group in entry.sections():
        program, *arguments = entry[group]["Exec"].split()
        assert program == "perfmonitor"
        assert all(word == "%f" or word in usage for word in arguments)
    icon = prefix / "share/icons/hicolor/scalable/apps" / f"{entry['Desktop Entry']['Icon']}.svg"
    assert ElementTree.parse(icon).getroot().tag == "{http://www.w3.org/2000/svg}svg"


def test_appstream_metadata(prefix):
    path = prefix / "share" / "metainfo" / f"{APP_ID}.metainfo.xml"
    report = subprocess.run(["appstreamcli", "validate", "--no-net", "--format=yaml", path],
                            capture_output=True, text=True).stdout
    assert "Passed:" in report
    complaints = re.findall(r"tag: (\S+)\s+severity: (?:error|warning)", report)
    # The project has no web site to name.
    assert set(complaints) <= {"url-homepage-missing"}, report


def test_versions_agree():
    version = json.loads(output("meson", "introspect", "--projectinfo", RELEASE))["version"]
    metadata = ElementTree.parse(SOURCE / "data" / f"{APP_ID}.metainfo.xml.in")
    assert metadata.find("releases/release").get("version") == version
    assert (SOURCE / "data/debian/changelog").read_text().startswith(f"perfmonitor ({version}) ")


@pytest.mark.parametrize("name", ["perfmonitor", "pmon"])
def test_man_page_has_every_command_and_option(prefix, name):
    program, page = prefix / "bin" / name, prefix / "share" / "man" / "man1" / f"{name}.1"
    assert output("groff", "-man", "-ww", "-z", page) == ""
    usage = output(program, "--help")
    commands = re.findall(r"^  ([a-z]+) ", usage, re.MULTILINE) if name == "pmon" else []
    usage += "".join(output(program, command, "--help") for command in commands)
    options = {option for pair in re.findall(r"^  (?:(-\S), )?(--[\w-]+)", usage, re.MULTILINE)
               for option in pair if option and not option.startswith("--help-")}
    assert "--event" in options
    text = re.sub(r"\\f[BIR]", "", page.read_text()).replace("\\-", "-")
    headings = " ".join(re.findall(r"^\.TP\n(.*)", text, re.MULTILINE))
    assert options.union(commands) - set(re.findall(r"[\w-]+", headings)) == set()
