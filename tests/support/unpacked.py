"""Servers from the host's distribution, unpacked and not installed, so that no service starts."""
import fcntl
import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.paths import SOURCE

CACHE = SOURCE / "build" / "unpacked"


@functools.cache
def unpacked(package):
    """The folder that stands for / in PACKAGE."""
    if not shutil.which("apt-get"):
        pytest.skip(f"{package} is fetched with apt-get")
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "lock", "w") as lock, tempfile.TemporaryDirectory(dir=CACHE) as work:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (CACHE / package).exists():
            done = subprocess.run(["apt-get", "-o", "Acquire::Retries=3", "download", package],
                                  cwd=work, capture_output=True, text=True)
            if done.returncode:
                pytest.skip(f"{package} cannot be downloaded: {done.stderr}")
            subprocess.run(["dpkg-deb", "-x", *Path(work).glob("*.deb"), f"{work}/root"],
                           check=True)
            Path(work, "root").rename(CACHE / package)
    return CACHE / package
