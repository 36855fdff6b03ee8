"""Where things are. `./dev test` makes both builds; the variables choose others."""
import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
SHARED_DATA = SOURCE.parent / "shared" / "data"
# Under AddressSanitizer and UBSan.
BUILD = Path(os.environ.get("PMON_BUILD", SOURCE / "build" / "asan")).resolve()
# Optimised, as users get it.
RELEASE = Path(os.environ.get("PMON_RELEASE", SOURCE / "build" / "release")).resolve()

PMON = BUILD / "src" / "pmon"
PERFMONITOR = BUILD / "src" / "perfmonitor"
WORKLOADS = BUILD / "tests" / "workloads"
MACHINES = BUILD / "tests" / "machines"
