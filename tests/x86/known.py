"""What each metric must read on the bed: the catalog tests' formulas, over rates.ini."""
import configparser
import re

from support.paths import SOURCE
from x86 import rates
from x86.models import MODELS

_EXPECTED = configparser.ConfigParser(interpolation=None)
_EXPECTED.read(SOURCE / "tests/catalog/expected_metrics.ini", encoding="utf-8")

# The kernel's generic events: cycles, instructions, branches and their misses.
GENERIC = {"intel": {0: 0x3c, 1: 0xc0, 4: 0xc4, 5: 0xc5},
           "amd": {0: 0x76, 1: 0xc0, 4: 0xc2, 5: 0xc3},
           "netburst": {0: 0x3a2130001}}
# By the kernel's number for a Netburst event: its register and its own number.
NETBURST = {0x26: 0x3b802, 0x2a: 0x3b803, 0x29: 0x3cc06, 9: 0x3a00c, 8: 0x3ac01, 0x1d: 0x3ca01,
            0: 0x3c401, 1: 0x3b203}
TOPDOWN = 0x8000, 0x8100, 0x8200, 0x8300
# Not the cores', and so the same for every target.
OF_THE_PACKAGE = {"package-power", "memory-bandwidth"}
UNKNOWN_TO_RAPL = {"graniterapids", "sierraforest"}  # Linux's driver does not list them


def _formulas(section):
    own = dict(_EXPECTED[section])
    formulas = {**(_formulas(own["like"]) if "like" in own else {}), **own}
    return {name: text for name, text in formulas.items()
            if text and name not in ("like", "on", "ids", "core")}


def _rate(design, unit, word):
    if word.startswith("amd_l3"):
        return rates.per_second(design, "l3", int(word.split(".")[1], 16))
    code = GENERIC[design][int(word[1:], 16) & 0xff] if word[0] == "g" else int(word, 16)
    if design == "netburst" and word[0] != "g":
        code = NETBURST[code >> 57] << 16 | code >> 41 & 0xffff
    elif design == "intel" and code in TOPDOWN:
        slots = rates.per_second(design, unit, 0x400)
        return slots * rates.per_second(design, "share", code) / 255e6
    return rates.per_second(design, unit, code)


def _of_the_package(model, name):
    """None where the bed has no such device."""
    processor = MODELS[model]
    if name == "package-power":
        return None if model in UNKNOWN_TO_RAPL else 25
    if processor.design == "amd":
        return 64e6 * 2 * (20 + 10)
    if "SERVER_MEMORY" in processor.settings:
        return 64e6 * 6 * (10 + 5)
    return 64e6 * (40 + 20) if processor.settings["BRIDGE"][0] else None


def values(model, core_type=0, threads=1):
    """{metric: its value} over a time in which THREADS logical CPUs of one type are counted."""
    processor = MODELS[model]
    unit = "atom" if core_type else "cpu"
    known = {}
    for name, formula in _formulas(processor.expected[core_type]).items():
        if name in OF_THE_PACKAGE and model != "core2":
            known[name] = _of_the_package(model, name)
            continue

        def rate(match):
            units = 1 if name == "clock" else threads
            return str(_rate(processor.design, unit, match[0]) * units)
        # A number is a code in hex, unless it is a factor or the 1 of "1-".
        known[name] = eval(re.sub(r"amd_l3\*1\.\w+|\b(?!1-|max|0\))\w+\b(?!\*)", rate, formula))
    return {name: value for name, value in known.items() if value is not None}
