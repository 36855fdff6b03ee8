"""Building small programs, and naming their code through name_offsets.c."""
import collections
import contextlib
import re
import subprocess
from pathlib import Path

from cli.driving import need_tool, running
from support.paths import BUILD

SOURCES = Path(__file__).with_name("sources")

Line = collections.namedtuple("Line", "function file number")
Named = collections.namedtuple("Named", "function lines")
Symbol = collections.namedtuple("Symbol", "name address size")


def run(*argv, **options):
    need_tool(str(argv[0]))
    done = subprocess.run([str(word) for word in argv], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def symbols(program, tool="nm"):
    rows = (line.split() for line in run(tool, "-S", "--defined-only", program).splitlines())
    return [Symbol(row[3], int(row[0], 16), int(row[1], 16))
            for row in rows if len(row) == 4 and row[2] in "tTwW"]


def addresses_in(program, pattern):
    return [address for symbol in symbols(program) if re.search(pattern, symbol.name)
            for address in range(symbol.address, symbol.address + symbol.size)]


def offsets_of(program, addresses):
    offset, start = re.search(r"LOAD +(\S+) +(\S+).* R E ", run("readelf", "-lW", program)).groups()
    return [address - int(start, 16) + int(offset, 16) for address in addresses]


def line_of(source, mark):
    lines = (SOURCES / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))


class Namer:
    def __init__(self, process):
        self.process, self.notes = process, []

    def ask(self, offsets):
        print(*offsets, file=self.process.stdin, flush=True)
        answers = []
        while (row := self.process.stdout.readline()) != "\n":
            assert row, "the namer has ended"
            function, *rest = row[1:-1].split("\t")
            if row[0] == "!":
                self.notes.append(function)
            else:
                answers.append(Named(function, [Line(rest[at], rest[at + 1], int(rest[at + 2]))
                                                for at in range(0, len(rest), 3)]))
        return answers

    def children(self):
        return [int(pid) for task in Path(f"/proc/{self.process.pid}/task").iterdir()
                for pid in (task / "children").read_text().split()]


@contextlib.contextmanager
def namer(program, wrap=(), env=None):
    with running([*wrap, BUILD / "tests/profile/name_offsets", program], env=env,
                 stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Namer(process)
        process.stdin.close()
        assert process.wait() == 0


def name(program, offsets):
    with namer(program) as asked:
        answers = asked.ask(offsets)
        assert not asked.notes
        return answers


def name_code(program, pattern):
    """Each byte of the functions whose symbols match."""
    return name(program, offsets_of(program, addresses_in(program, pattern)))
