"""Nothing piles up while events change, and recording and pausing go on and off."""
import json
import os
import subprocess

import pytest

from support.desktop import Desktop
from support.paths import BUILD, RELEASE


def soak(build, seconds, folder, *mode):
    with Desktop(folder) as desktop:
        env = {**os.environ, **desktop.env, "XDG_RUNTIME_DIR": str(folder), "HOME": str(folder),
               "ASAN_OPTIONS": "detect_leaks=0"}
        done = subprocess.run([build / "tests/soak/soak", str(seconds), folder, *mode], env=env,
                              capture_output=True, text=True, timeout=seconds + 120)
    print(done.stdout)
    assert done.returncode == 0 and "CRITICAL" not in done.stderr, done.stderr
    checkpoints = [json.loads(line) for line in done.stdout.splitlines()]
    # GLib's idle pool threads come and go, so these may fall but not rise.
    for key in ("descriptors", "threads"):
        assert max(point[key] for point in checkpoints[5:]) <= max(
            point[key] for point in checkpoints[:5])
    recordings = list(folder.glob("pmon_cpu0_*.txt"))
    assert len(recordings) >= checkpoints[-1]["steps"] // 2
    for path in recordings:
        text = path.read_text()
        assert text.endswith("\n") and {line.count("\t") for line in text.splitlines()} == {5}
        path.unlink()
    return checkpoints


def test_descriptors_and_threads_stay_level(tmp_path):
    soak(BUILD, 4, tmp_path)


@pytest.mark.full
@pytest.mark.enduring
def test_ten_minutes(tmp_path):
    checkpoints = soak(RELEASE, 600, tmp_path)
    assert checkpoints[-1]["steps"] >= 1000
    resident = [point["resident"] for point in checkpoints if point["is_full"]]
    assert len(resident) >= 2 and resident[-1] - resident[0] < 2 << 20


@pytest.mark.full
@pytest.mark.enduring
def test_five_minutes_of_looking_for_causes(tmp_path):
    if os.geteuid():
        pytest.skip("sampling a whole CPU needs root")
    checkpoints = soak(RELEASE, 300, tmp_path, "causes")
    assert len(list(tmp_path.glob("catch_*.samples"))) >= checkpoints[-1]["steps"] // 4
    # The history, which is not full yet, grows by about 1 MB in each half minute.
    assert checkpoints[-1]["allocated"] - checkpoints[4]["allocated"] < 16 << 20
    assert checkpoints[-1]["resident"] - checkpoints[4]["resident"] < 48 << 20
