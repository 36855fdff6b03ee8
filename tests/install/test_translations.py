"""The text that `./dev pot` gathers, and the translations of it."""
import os
import subprocess
import sys

import pytest

from support.paths import PMON, SOURCE

PO = SOURCE / "po"


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    path = tmp_path_factory.mktemp("po") / "perfmonitor.pot"
    subprocess.run([sys.executable, PO / "update.py", path], check=True)
    return path


@pytest.mark.parametrize("text", [
    "Usage: pmon COMMAND [OPTION]...", "Busy time", "Instructions per cycle, per thread",
    "Instructions completed.", "Top-down", "Read performance counters", "New Window",
    "One key records the values"])
def test_template_holds_text_from_each_kind_of_file(template, text):
    assert f'"{text}' in template.read_text()


def test_each_translation_is_listed_and_well_formed():
    translations = sorted(PO.glob("*.po"))
    assert sorted((PO / "LINGUAS").read_text().split()) == [path.stem for path in translations]
    for path in translations:
        subprocess.run(["msgfmt", "--check-format", "-o", "/dev/null", path], check=True)


@pytest.mark.parametrize("arguments, french", [
    (["--help"], "une ligne de valeurs par intervalle"),
    (["list", "page-faults"], "Accès à de la mémoire"),
    (["list", "cpu-busy"], "part du temps passée à exécuter")])
def test_pmon_speaks_french(comma_locale, arguments, french):
    # C.UTF-8 would not do: recent versions of glibc ignore LANGUAGE in it.
    variables = {**os.environ, **comma_locale, "LANGUAGE": "fr"}
    assert french in subprocess.check_output([PMON, *arguments], env=variables, encoding="utf-8")
