"""The dev script, and how it counts results."""
import json
import os
import re
import subprocess

import pytest

from support.paths import SOURCE
from support.tally import Tally


def dev(*arguments):
    headless = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    return subprocess.run([SOURCE / "dev", *arguments], env=headless, cwd="/", text=True,
                          capture_output=True)


@pytest.mark.parametrize("arguments", [[], ["nonsense"], ["test", "--ful"], ["pot", "fr"],
                                       ["test", "--quick", "--full"]])
def test_wrong_call(arguments):
    done = dev(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Usage: ./dev" in done.stderr


@pytest.mark.full
def test_run_without_a_display_counts_in_the_terminal():
    done = dev("run")
    assert done.returncode == 0, done.stderr
    assert "no display" in done.stderr
    header, *rows = (line.split("\t") for line in done.stdout.splitlines())
    assert (len(header), len(rows)) == (6, 10)
    assert float(rows[-1][1]) > 4.9


def test_dev_installs_what_the_packages_build_with():
    field = re.search(r"Build-Depends:(.*?)\n\S", (SOURCE / "data/debian/control").read_text(),
                      re.DOTALL)[1]
    names = {item.split()[0].removesuffix("-compat") for item in field.split(",")}
    assert names - set(re.findall(r"[\w.+-]+", (SOURCE / "dev").read_text())) == set()


@pytest.mark.parametrize("result, tap, expected", [
    ("OK", "1..3\nok 1 /a\nok 2 /b # SKIP no PMU\nok 3 /c\n", "2 passed, 0 failed, 1 skipped"),
    ("FAIL", "ok 1 /a\nnot ok 2 /b\nnot ok 3 /c\n", "1 passed, 2 failed, 0 skipped"),
    ("ERROR", "ok 1 /a\nBail out!\n", "1 passed, 1 failed, 0 skipped"),
    ("TIMEOUT", "", "0 passed, 1 failed, 0 skipped"),
    ("SKIP", "", "0 passed, 0 failed, 1 skipped"),
    ("OK", "", "1 passed, 0 failed, 0 skipped")])
def test_meson_subtests_are_counted(result, tap, expected):
    tally = Tally()
    tally.add_meson_log("asan", json.dumps({"name": "x", "result": result, "stdout": tap}))
    assert str(tally) == expected


def test_pytest_cases_are_counted():
    tally = Tally()
    tally.add_junit("""<testsuite><testcase/><testcase><skipped/></testcase>
        <testcase><failure/></testcase><testcase><skipped/><error/></testcase></testsuite>""")
    assert str(tally) == "1 passed, 2 failed, 1 skipped"
