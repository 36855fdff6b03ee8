"""Runs each libFuzzer target from its seeds. An input that fails is kept in build/fuzz/found."""
import os
import subprocess
from pathlib import Path

import pytest

from support.paths import SOURCE

HERE = Path(__file__).parent
BUILD = SOURCE / "build" / "fuzz"
TARGETS = sorted(path.stem.removeprefix("fuzz_") for path in HERE.glob("fuzz_*.c"))
# Each of its runs reads a machine, and counts.
FEWER_RUNS = {"agent": 40}
SECONDS = os.environ.get("PMON_FUZZ_SECONDS", "120")


def fuzz(name, corpus, *options):
    if not (BUILD / "build.ninja").exists():
        pytest.skip("the fuzzers are not built: run tests/run.py fuzzers")
    seeds = [folder for folder in [HERE / "seeds" / name] if folder.exists()]
    for folder in (corpus, BUILD / "found"):
        folder.mkdir(parents=True, exist_ok=True)
    done = subprocess.run(
        [BUILD / "tests" / "fuzz" / f"fuzz_{name}", "-max_len=4096", "-timeout=60",
         f"-artifact_prefix={BUILD}/found/{name}-", *options, corpus, *seeds],
        env={**os.environ, "G_DEBUG": "fatal-warnings", "G_SLICE": "always-malloc",
             "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
             "LSAN_OPTIONS": "intercept_tls_get_addr=0"},
        capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stderr[-6000:]


@pytest.mark.parametrize("name", TARGETS)
def test_seeded(name, tmp_path):
    fuzz(name, tmp_path, "-seed=1", f"-runs={FEWER_RUNS.get(name, 500)}")


@pytest.mark.full
@pytest.mark.enduring
@pytest.mark.parametrize("name", TARGETS)
def test_for_minutes(name):
    fuzz(name, BUILD / "corpus" / name, f"-max_total_time={SECONDS}")
