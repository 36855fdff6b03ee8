"""rates.ini, for the emulated PMU and for the tests' expectations."""
import configparser
from pathlib import Path

_FILE = configparser.ConfigParser()
_FILE.read(Path(__file__).with_name("rates.ini"), encoding="utf-8")


def per_second(design, unit, code):
    if unit == "atom" and f"atom.{code:x}" not in _FILE[design]:
        return _FILE[design].getint(f"cpu.{code:x}") // 2 * 1e6
    return int(_FILE[design][f"{unit}.{code:x}"]) * 1e6


def as_variable(design, phases):
    """In the form that pmu/model.c reads. phases: {number from 1: {key of rates.ini: rate}}."""
    return " ".join(f"{key.replace('.', f':{phase:x}:')}:{int(rate):x}"
                    for phase, own in {0: _FILE[design], **phases}.items()
                    for key, rate in own.items())


def enter(phase):
    """The guest's command that changes the rates."""
    return f"pmon stat -C 0 -e r{phase:x}fe -o /dev/null -- true"
