"""pmon encode, on described machines."""
import json
import os
import subprocess

import pytest

from machines.describe import make_tree
from support.paths import MACHINES, PMON


@pytest.fixture
def encode(tmp_path):
    def run(machine, spec, *options):
        return subprocess.run(
            [PMON, "encode", spec, "--json", "--sysroot", MACHINES / machine, *options],
            env={**os.environ, "XDG_CONFIG_HOME": str(tmp_path), "LC_ALL": "C.UTF-8"},
            capture_output=True, text=True, timeout=60)
    return run


def counters(result):
    assert result.returncode == 0, result.stderr
    return sorted((counter["pmu"], int(counter["config"], 16), counter["cpus"])
                  for counter in json.loads(result.stdout)["counters"])


def test_each_memory_controller_is_opened_once_per_socket(encode):
    assert counters(encode("skylakex-2s", "memory-bandwidth")) == [
        (f"uncore_imc_{box}", config, [0, 4]) for box in range(6) for config in (0x304, 0xc04)]


def test_hybrid_cores_get_their_own_codes(encode):
    assert counters(encode("alderlake", "coherency")) == [
        ("cpu_atom", 0x20d1, [4, 5, 6, 7]), ("cpu_core", 0x4d2, [0, 1, 2, 3])]


def test_an_event_used_twice_is_one_counter_on_the_online_cpus(encode):
    online = [0, 3, 4, 6, 7]
    assert counters(encode("sparse", "l1d-success")) == [
        ("cpu", 0x1d1, online), ("cpu", 0x8d1, online)]


@pytest.mark.parametrize("model, config", [
    ("AuthenticAMD-25-21-0", 0xf03), ("AuthenticAMD-25-74-1", 0x1f03),
    ("AuthenticAMD-26-44-0", 0xf03)])
def test_the_model_comes_from_the_tree(encode, tmp_path, model, config):
    tree = make_tree(tmp_path / "root", "zen4", id=model, cores=1)
    assert counters(encode(tree, "flops")) == [("cpu", config, [0, 1])]


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="libpfm4 has x86 tables only on x86")
def test_another_processors_event_encodes_with_its_masks(encode):
    [(_, config, _)] = counters(encode("vm", "netburst::TC_deliver_mode:DD:DB"))
    assert config & 0x7ffffff001fc0fff == 0x60000000000


def test_event_list(encode, tmp_path):
    path = tmp_path / "skylake_core.json"
    path.write_text(json.dumps([{"EventName": "MY.EVENT", "EventCode": "0x12", "UMask": "0x34"}]))
    assert counters(encode("skylake", "my.event", "--event-list", path)) == [
        ("cpu", 0x3412, list(range(8)))]
    assert "another processor" in encode("zen4", "my.event", "--event-list", path).stderr


def test_a_wrong_metric_is_named_and_the_rest_load(encode, tmp_path):
    (tmp_path / "perfmonitor").mkdir()
    (tmp_path / "perfmonitor/my.metrics").write_text("[a]\nFormula={r1}+\n[b]\nFormula={r2}\n")
    result = encode("vm", "b")
    assert counters(result) == [("cpu", 2, [0, 1])]
    assert "my.metrics, line 2: At character 6" in result.stderr


@pytest.mark.parametrize("spec, words", [
    ("l2-sucess", "Nearest names: l2-success"), ("x={cycles}+", "At character 12")])
def test_a_wrong_spec_is_a_wrong_call(encode, spec, words):
    result = encode("skylake", spec)
    assert result.returncode == 2
    assert words in result.stderr
