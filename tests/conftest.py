"""Fixtures for any test."""
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def comma_locale(tmp_path_factory):
    """Variables for a locale that writes 1,5, with messages in English."""
    if not shutil.which("localedef") or not Path("/usr/share/i18n/locales/de_DE").exists():
        pytest.skip("a decimal-comma locale needs the package locales")
    folder = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8"], check=True)
    variables = {"LOCPATH": str(folder), "LC_ALL": "de_DE.UTF-8", "LANGUAGE": "en"}
    assert subprocess.check_output(["/usr/bin/printf", "%.1f", "1"], env=variables) == b"1,0"
    return variables
