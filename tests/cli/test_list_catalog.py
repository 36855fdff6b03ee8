"""pmon list, on described machines."""
import os
import subprocess

import pytest

from support.paths import MACHINES, PMON


@pytest.fixture
def listing(tmp_path):
    def run(machine, pattern):
        return subprocess.run(
            [PMON, "list", pattern, "--sysroot", MACHINES / machine],
            env={**os.environ, "XDG_CONFIG_HOME": str(tmp_path), "LC_ALL": "C.UTF-8"},
            capture_output=True, text=True, timeout=60).stdout
    return run


def test_only_measurable_metrics_are_offered(listing):
    assert "l2-success" in listing("skylake", "SUCCESS")
    unknown = listing("unknown", "success")
    assert "branch-success" in unknown
    assert "l2-success" not in unknown


def test_numbered_boxes_are_listed_once(listing):
    assert listing("skylakex-2s", "cas_count_read").count("/cas_count_read/") == 1


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="libpfm4 has x86 tables only on x86")
def test_unit_masks_are_listed(listing):
    text = listing("vm", "netburst::TC_deliver_mode")
    for mask in ("DD", "DB", "DI", "BD", "BB", "BI", "ID", "IB"):
        assert mask in text
