"""Programs that were written for the released libraries, and a segment that one of them made."""
import contextlib
import fcntl
import json
import os
import re
import struct
import subprocess
import uuid
from pathlib import Path

import pytest

from cli.driving import PATIENCE_S, command, environment, events, pmon, running
from released.stored import HERE
from support.paths import RELEASE, SOURCE
from support.rows import Rows, totals

HEADERS = {"released": [HERE / "include"],
           "today": [SOURCE / "src" / "api", SOURCE / "src" / "publish"]}
LIBRARIES = [RELEASE / "src" / "api", RELEASE / "src" / "publish"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}


def build(name, headers, folder):
    subprocess.run(["cc", "-std=gnu99", "-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror",
                    *(f"-I{path}" for path in HEADERS[headers]), HERE / "programs" / f"{name}.c",
                    *(f"-L{path}" for path in LIBRARIES),
                    *(f"-Wl,-rpath,{path}" for path in LIBRARIES),
                    "-lperfmonitor", "-lperfmonitor-publish", "-o", folder / name], check=True)
    return folder / name


def segment_of(program):
    return Path(f"/dev/shm/perfmonitor.{os.geteuid()}.{program}")


@pytest.fixture
def program():
    name = f"test-{uuid.uuid4().hex}"
    yield name
    segment_of(name).unlink(missing_ok=True)


def published_by(program, *publishers):
    """The value and unit of each of publish.c's counters, once all @publishers have started."""
    specs = [f"app.{program}.{name}" for name in ("requests", "net.sent", "queue")]
    with running(command("stat", "--json", *events(*specs), "--", "sh", "-c", "echo; read -r _"),
                 **PIPES) as stat, contextlib.ExitStack() as stack:
        assert stat.stdout.readline() == "\n"
        for each in publishers:
            stack.enter_context(each)
        found = totals(stat.communicate("\n", PATIENCE_S)[0])
    return [(found[spec]["value"], found[spec]["unit"]) for spec in specs]


@contextlib.contextmanager
def stored_segment(program):
    """As if its two publishers still ran: they hold bytes 1 to 4."""
    with segment_of(program).open("xb") as file:
        os.fchmod(file.fileno(), 0o600)
        fcntl.fcntl(file, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", fcntl.F_WRLCK, 0, 1, 4, 0))
        file.write((HERE / "segment").read_bytes())
        file.flush()
        yield


@contextlib.contextmanager
def publisher(path, program):
    with running([path, program], **PIPES) as process:
        assert process.stdout.readline() == "ready\n"
        yield
        process.stdin.close()
        assert process.wait(PATIENCE_S) == 0


def test_programs_use_every_released_function():
    def functions(pattern):
        return {name for path in HERE.glob(pattern)
                for name in re.findall(r"(pmon_\w+)\(", path.read_text())}

    assert functions("programs/*.c") == functions("include/perfmonitor/*.h")


@pytest.mark.parametrize("library", ["perfmonitor", "perfmonitor-publish"])
def test_linked_program_finds_its_symbols(library):
    path = next(path for folder in LIBRARIES for path in folder.glob(f"lib{library}.so.1"))
    exported = subprocess.check_output(["nm", "-D", "--defined-only", path], text=True)
    released = (HERE / f"lib{library}.symbols").read_text().split()
    assert set(released) <= set(exported.replace("@@", "@").split())


@pytest.mark.parametrize("headers", HEADERS)
def test_counting_program(tmp_path, program, headers):
    text = subprocess.check_output([build("count", headers, tmp_path), program], text=True,
                                   env=environment())
    today = Rows(text.replace(program, "shop"), ",")
    released = Rows((HERE / "recordings" / "library.csv").read_text(), ",")
    assert today.header == released.header
    for name in ("app.shop.queue", "size", "app.shop-absent.requests"):
        assert today.column(name) == released.column(name)
    assert today.total("app.shop.sent") == pytest.approx(3 * 512, rel=1e-3)


@pytest.mark.parametrize("headers", HEADERS)
def test_publishing_program(tmp_path, program, headers):
    assert published_by(program, publisher(build("publish", headers, tmp_path), program)) == [
        (1000, ""), (4096, "B"), (-3, "jobs")]


def test_segment_is_read(program):
    assert published_by(program, stored_segment(program)) == [(2000, ""), (8192, "B"), (-6, "jobs")]


def test_segment_is_listed(program):
    with stored_segment(program):
        listed = json.loads(pmon("list", "--json", program).stdout)["events"]
    assert {event["spec"].split(".", 2)[2]: event["description"] for event in listed} == {
        "requests": "Requests served", "net.sent": "Größe der Antworten", "queue": "Jobs that wait"}


def test_publisher_joins_a_released_segment(tmp_path, program):
    newcomer = publisher(build("publish", "today", tmp_path), program)
    assert published_by(program, stored_segment(program), newcomer) == [
        (3000, ""), (12288, "B"), (-9, "jobs")]
