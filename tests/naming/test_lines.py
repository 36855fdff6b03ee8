"""Source lines and inlined calls, wherever compilers put them, and what damage does."""
import os
import random
import re
import shutil
import signal
from pathlib import Path

import pytest

from cli.driving import need_tool
from naming.asking import (SOURCES, Line, addresses_in, line_of, name, name_code, namer,
                           offsets_of, run)

DAMAGED = ("Source lines of program are missing. Its debug information is damaged, is of a form "
           "that this libdw does not know, or takes more than 1 GiB or 10 s to read.")


def build(folder, source, compiler, *flags):
    """Compiles by a relative path from another folder. Returns the program and its source."""
    (folder / "build").mkdir(exist_ok=True)
    shutil.copy(SOURCES / f"{source}.in", folder / source)
    run(compiler, *flags, f"../{source}", "-o", "program", cwd=folder / "build")
    return folder / "build" / "program", str(folder / source)


class Program:
    def __init__(self, folder, compiler="gcc", *flags):
        self.path, self.source = build(folder, "inlined.c", compiler, "-O2", "-g", *flags)
        self.folder = self.path.parent
        self.addresses = addresses_in(self.path, "^outer$")
        self.offsets = offsets_of(self.path, self.addresses)

    def shell(self, script):
        run("sh", "-ec", script, cwd=self.folder)

    def check(self, answers):
        assert {answer.function for answer in answers} == {"outer"}
        assert all(answer.lines and not answer.lines[-1].function for answer in answers)
        assert [Line(function, self.source, line_of("inlined.c.in", function or "outer"))
                for function in ["inner", "middle", ""]] in [answer.lines for answer in answers]

    def check_without_lines(self, answers):
        assert answers == [("outer", [])] * len(self.offsets)


@pytest.fixture
def program(tmp_path):
    return Program(tmp_path)


@pytest.mark.parametrize("command", [
    "gcc -gdwarf-4", "gcc -gdwarf-5", "gcc -gz", "gcc -gz=zlib-gnu", "gcc -gsplit-dwarf",
    "gcc -gsplit-dwarf -gdwarf-4", "gcc -flto", "gcc -no-pie", "gcc -g1", "clang -gdwarf-4",
    "clang -gdwarf-5", "clang -gsplit-dwarf", "clang -gline-tables-only"])
def test_each_kind_of_dwarf(command, tmp_path):
    program = Program(tmp_path, *command.split())
    program.check(name(program.path, program.offsets))


def test_every_address_agrees_with_addr2line(program):
    for address, answer in zip(program.addresses, name(program.path, program.offsets)):
        told = run("addr2line", "-fie", program.path, hex(address))
        assert [(line.function or answer.function, str(line.number))
                for line in answer.lines] == re.findall(r"(\w+)\n.*:(\d+)", told)


@pytest.mark.parametrize("strip", ["--strip-all", "--strip-debug"])
def test_debug_link(program, strip):
    program.shell("objcopy --only-keep-debug --compress-debug-sections program program.debug;"
                  f"objcopy {strip} --add-gnu-debuglink=program.debug program")
    program.check(name(program.path, program.offsets))


def test_c_library_by_its_build_id():
    library = next(line.split()[-1] for line in open("/proc/self/maps") if "/libc.so" in line)
    build_id = re.search(r"Build ID: (..)(\w+)", run("readelf", "-n", library))
    if not Path(f"/usr/lib/debug/.build-id/{build_id[1]}/{build_id[2]}.debug").exists():
        pytest.skip("this needs libc6-dbg")
    start = re.search(r"(\w+) T calloc@|(\w+) W calloc@", run("nm", "-D", library))
    [answer] = name(library, offsets_of(library, [int(start[1] or start[2], 16)]))
    assert answer.lines[-1].file == "malloc/malloc.c"


@pytest.mark.parametrize("link", ["{folder}/shared.debug", "shared.debug"])
def test_alternate_file(program, link):
    need_tool("dwz")
    program.shell("cp program twin; dwz -m shared.debug -M "
                  f"{link.format(folder=program.folder)} program twin")
    program.check(name(program.path, program.offsets))
    program.shell("cp twin shared.debug")
    program.check_without_lines(name(program.path, program.offsets))


def test_missing_dwo_file_leaves_the_line(tmp_path):
    program = Program(tmp_path, "gcc", "-gsplit-dwarf")
    program.shell("rm *.dwo")
    assert [Line("", program.source, line_of("inlined.c.in", "inner"))] in [
        answer.lines for answer in name(program.path, program.offsets)]


def test_dropped_code_lends_no_lines(tmp_path):
    """The linker puts it at 0, from where it reaches over the code that is kept."""
    (tmp_path / "dropped.h").write_text("#line 1000\nvoid dropped(volatile int *p) {\n"
                                        + "*p = 1;\n" * 2000 + "}\n")
    program = Program(tmp_path, "gcc", "-include", "../dropped.h", "-ffunction-sections",
                      "-Wl,--gc-sections")
    lines = [line for answer in name(program.path, program.offsets) for line in answer.lines]
    assert "inner" in {line.function for line in lines}
    assert max(line.number for line in lines) < 1000


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_inlined_functions_are_spelt_as_their_symbols(compiler, tmp_path):
    program, _ = build(tmp_path, "inlined.cc", compiler, "-O0")
    as_symbols = {answer.function for answer in name_code(program, "^_Z|from_c")}
    assert "shapes::local(char const*, unsigned long, shapes::Circle&)" in as_symbols
    build(tmp_path, "inlined.cc", compiler, "-O2", "-g")
    assert as_symbols == {line.function for answer in name_code(program, "^main$")
                          for line in answer.lines[:-1]}


def test_rust(tmp_path):
    program, source = build(tmp_path, "inlined.rs", "rustc", "-O", "-g", "-Cprefer-dynamic")
    answers = name_code(program, "7inlined5outer")
    assert {answer.function for answer in answers} == {"inlined::outer"}
    _, turn, outer = next(answer.lines[-3:] for answer in answers if len(answer.lines) > 2)
    assert re.fullmatch(r"<?inlined::Wheel<\w+>>?::turn", turn.function)
    assert turn[1:] == (source, line_of("inlined.rs.in", "turn"))
    assert outer == ("", source, line_of("inlined.rs.in", "outer"))


def test_lines_outlast_the_file_and_the_child(program):
    with namer(program.path) as asked:
        asked.ask([0])
        program.path.unlink()
        [child] = asked.children()
        assert Path(f"/proc/{child}/comm").read_text() == "pmon-names\n"
        assert sorted(os.listdir(f"/proc/{child}/fd")) == ["0", "1", "2", "3"]
        assert re.search(r"Max data size +\d", Path(f"/proc/{child}/limits").read_text())
        os.kill(child, signal.SIGKILL)
        program.check(asked.ask(program.offsets))
        assert not asked.notes
        [child] = asked.children()
    assert not Path(f"/proc/{child}").exists()


def test_child_is_deaf_to_ctrl_c(program):
    with namer(program.path) as asked:
        asked.ask([0])
        [child] = asked.children()
        os.kill(child, signal.SIGINT)
        program.check(asked.ask(program.offsets))
        assert asked.children() == [child]


def test_no_child_without_work_for_it(program):
    program.shell("strip --strip-debug program")
    with namer(program.path) as asked:
        program.check_without_lines(asked.ask(program.offsets))
        assert not asked.children()


def test_overwritten_file_lends_no_lines(program):
    with namer(program.path) as asked:
        asked.ask([0])
        program.path.write_bytes(b"")
        program.check_without_lines(asked.ask(program.offsets))
        assert asked.notes == [
            "Source lines of program are missing. Its debug information was overwritten."]


def test_unreadable_dwarf_is_told(program):
    program.shell("echo nonsense, and more of it >junk;"
                  "objcopy --update-section .debug_info=junk program")
    with namer(program.path) as asked:
        program.check_without_lines(asked.ask(program.offsets))
        assert asked.notes == [DAMAGED]


def test_damage_never_costs_the_names(program):
    sound = program.path.read_bytes()
    sections = re.findall(r"\.debug_\w+ +PROGBITS +\w+ (\w+) (\w+)",
                          run("readelf", "-SW", program.path))
    chance = random.Random(1)
    for start, size in sections * 2:
        damaged = bytearray(sound)
        for _ in range(8):
            damaged[int(start, 16) + chance.randrange(int(size, 16))] = chance.randrange(256)
        program.path.write_bytes(damaged)
        with namer(program.path) as asked:
            assert {answer.function for answer in asked.ask(program.offsets)} == {"outer"}


@pytest.mark.full
def test_dwarf_beyond_the_memory_is_told(program):
    program.shell("objcopy --dump-section .debug_str=text program; truncate -s 1100M text;"
                  "objcopy --update-section .debug_str=text program;"
                  "objcopy --compress-debug-sections program; rm text")
    with namer(program.path) as asked:
        program.check_without_lines(asked.ask(program.offsets))
        assert asked.notes == [DAMAGED]


@pytest.mark.full
def test_child_that_hangs_is_given_up(tmp_path):
    program = Program(tmp_path, "gcc", "-gsplit-dwarf")
    program.shell('for file in *.dwo; do rm "$file"; mkfifo "$file"; done')
    with namer(program.path) as asked:
        program.check_without_lines(asked.ask(program.offsets))
        assert asked.notes == [DAMAGED]
