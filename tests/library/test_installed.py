"""Both libraries as a programmer gets them: from a prefix, through pkg-config."""
import os
import re
import subprocess

import pytest

from support.paths import RELEASE, SOURCE

HEADERS = {"perfmonitor": "pmon.h", "perfmonitor-publish": "publish.h"}
COMPILERS = {"c": ["cc", "-std=gnu99"], "c++": ["c++", "-std=c++11"]}
EXAMPLES = {f"{page.name}-{index}": code
            for page in (SOURCE / "docs" / "library.md", SOURCE / "README.md") if page.exists()
            for index, code in enumerate(re.findall(r"^```c\n(.*?)^```", page.read_text(),
                                                    re.S | re.M))}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


class Prefix:
    def __init__(self, root):
        run("meson", "install", "-C", RELEASE, "--no-rebuild", "--destdir", root,
            "--tags", "runtime,devel")
        self.root = root
        self.libraries = next(root.rglob("libperfmonitor.so")).parent
        # Nothing but the prefix: a program needs none of GLib's development files.
        self.env = {**os.environ, "PKG_CONFIG_LIBDIR": self.libraries / "pkgconfig",
                    "PKG_CONFIG_SYSROOT_DIR": root, "LD_LIBRARY_PATH": self.libraries}

    def build_and_run(self, code, language, program):
        names = [name for name, header in HEADERS.items() if f"perfmonitor/{header}" in code]
        flags = run("pkg-config", "--cflags", "--libs", *names, env=self.env).split()
        run(*COMPILERS[language], "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-x", language, "-",
            "-o", program, *flags, input=code)
        return run(program, env=self.env)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return Prefix(tmp_path_factory.mktemp("prefix"))


@pytest.mark.parametrize("language", COMPILERS)
@pytest.mark.parametrize("example", EXAMPLES)
def test_example(prefix, tmp_path, example, language):
    code = EXAMPLES[example]
    output = prefix.build_and_run(code, language, tmp_path / "example")
    if "pmon_csv_write" in code:
        assert output.startswith("time,elapsed_s,") and output.count("\n") == 4
    elif "pmon_value" in code:
        assert re.search(r"\d|nan", output)


@pytest.mark.parametrize("name", HEADERS)
def test_exports_are_the_header_and_the_manual_has_them(prefix, name):
    header = next(prefix.root.rglob(HEADERS[name])).read_text()
    declared = set(re.findall(r"(pmon_\w+)\(", re.sub(r"/\*.*?\*/", "", header, flags=re.S)))
    library = prefix.libraries / f"lib{name}.so"
    symbols = [line.split() for line in run("nm", "-D", "--defined-only", library).splitlines()]
    assert {symbol.split("@")[0] for _, kind, symbol in symbols if kind != "A"} == declared
    assert f"soname: [lib{name}.so.1]" in run("readelf", "-d", library)
    manual = (SOURCE / "docs" / "library.md").read_text()
    assert [function for function in declared if f"`{function}(" not in manual] == []


def test_publishing_needs_only_libc(prefix):
    dynamic = run("readelf", "-d", prefix.libraries / "libperfmonitor-publish.so")
    assert re.findall(r"NEEDED.*\[(lib.*)\]", dynamic) == ["libc.so.6"]


def test_counting_needs_none_of_the_profilers_libraries(prefix):
    dynamic = run("readelf", "-d", prefix.libraries / "libperfmonitor.so")
    needed = set(re.findall(r"NEEDED.*\[(lib.*?)\.so", dynamic))
    assert "libc" in needed and not needed & {"libelf", "libdw", "libz"}


def test_counting_links_nothing_that_takes_over_the_process(prefix):
    imported = run("nm", "-D", "--undefined-only", prefix.libraries / "libperfmonitor.so")
    assert not set(re.findall(r"\w+", imported)) & {
        "exit", "fork", "sigaction", "signal", "pthread_create", "g_thread_new", "g_print",
        "g_printerr", "printf", "fprintf", "puts", "sched_setaffinity", "setlocale"}
