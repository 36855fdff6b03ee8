"""The names of symbols: mangled ones, packed ones, and the stubs that have none."""
import lzma
import platform
import re
import string

import pytest

from naming.asking import name, namer, offsets_of, run, symbols

SPELLINGS = {
    "f": "f",
    "_Reader": "_Reader",
    "_Znonsense": "_Znonsense",
    "work.cold": "work.cold",
    "work.part.0": "work.part.0",
    "work.llvm.1234": "work",
    "work.llvm.1234.cold": "work.cold",
    "_ZN6shapes6Circle4drawEi.isra.0": "shapes::Circle::draw(int) [clone .isra.0]",
    "_ZL4workv.llvm.99": "work()",
    "_Z4showRSoSs": "show(std::ostream&, std::string)",
    "_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE": "core::ptr::drop_in_place<u8>",
    "_ZN3app4main28_$u7b$$u7b$closure$u7d$$u7d$17hfedcba9876543210E.llvm.7":
        "app::main::{{closure}}",
    "_RNvCs1234_3app4main": "app::main",
    "_RINvNtCs1234_4core3mem4swapjECs99_3app.llvm.5": "core::mem::swap::<usize>",
}


def library_with(names, folder):
    """Returns it, and the offset of each name."""
    text = "".join(f'.type "{symbol}", %function\n"{symbol}": .long 0\n.size "{symbol}", 4\n'
                   for symbol in names)
    library = folder / "library"
    run("gcc", "-shared", "-nostdlib", "-x", "assembler", "-", "-o", library, input=text)
    found = {symbol.name: symbol.address for symbol in symbols(library)}
    return library, offsets_of(library, [found[symbol] for symbol in names])


def doubling(count):
    """Types of which each holds the one before it twice."""
    return "".join(f"S_IS{digit}_S{digit}_E"
                   for digit in (string.digits + string.ascii_uppercase)[:count])


def test_spellings(tmp_path):
    answers = name(*library_with(SPELLINGS, tmp_path))
    assert [answer.function for answer in answers] == list(SPELLINGS.values())


def test_name_that_swells_is_cut(tmp_path):
    [answer] = name(*library_with(["_Z1f1AIiE" + doubling(36)], tmp_path))
    assert answer.function.startswith("f(A<int>, A<A<int>, A<int> >, ")
    assert answer.function.index("…") == 1024


def test_name_that_takes_years_stays_mangled(tmp_path):
    endless = "_RNvMINvC1a1bFGzzzzzzzzzz_EuEu1c"
    library, offsets = library_with([endless], tmp_path)
    with namer(library) as asked:
        [answer] = asked.ask(offsets)
        if not asked.notes:
            pytest.skip("this libiberty is not held up by it")
        assert answer.function == endless
        assert "failed on one of its symbols" in asked.notes[0]


@pytest.mark.parametrize("kind", ["whole", "cut", "huge"])
def test_mini_debug_info(kind, tmp_path):
    library, offsets = library_with(["hidden"], tmp_path)
    run("objcopy", "--only-keep-debug", library, tmp_path / "mini")
    padding = bytes(65 << 20 if kind == "huge" else 0)
    packed = lzma.compress((tmp_path / "mini").read_bytes() + padding, preset=0)
    (tmp_path / "mini.xz").write_bytes(packed[:-40] if kind == "cut" else packed)
    run("objcopy", "--strip-all", "--add-section", f".gnu_debugdata={tmp_path}/mini.xz", library)
    assert name(library, offsets) == [("hidden" if kind == "whole" else "", [])]


@pytest.mark.parametrize("machine, flags", [
    ("x86_64", []), ("x86_64", ["-fcf-protection", "-Wl,-z,ibtplt"]), ("aarch64", []),
    ("aarch64", ["-Wl,-z,pac-plt"])], ids=["x86", "x86-ibt", "arm64", "arm64-pac"])
def test_stubs(machine, flags, tmp_path):
    prefix = "" if machine == platform.machine() else f"{machine}-linux-gnu-"
    library = tmp_path / "library"
    run(prefix + "gcc", "-shared", "-fPIC", *flags, "-x", "c", "-", "-o", library, input="""
        void first(void), _Z6secondi(int), taken(void);
        void *work(void) { first(); _Z6secondi(1); taken(); return taken; }""")
    stubs = dict(re.findall(r"^(\w+) <(\w+@plt)>:", run(prefix + "objdump", "-dC", library)
                            .replace("second(int)", "second"), re.M))
    answers = name(library, offsets_of(library, [int(address, 16) for address in stubs]))
    assert {"first@plt", "second@plt", "taken@plt"} <= set(stubs.values())
    assert [answer.function for answer in answers] == [
        stub.replace("second", "second(int)") for stub in stubs.values()]
