"""Released flags, JSON keys and names of metrics are still there, and users' files still load."""
import json
import re
import subprocess

import pytest

from cli.driving import environment, need_permission, pmon
from released.stored import HERE, assert_holds, kinds_of, load
from support.paths import MACHINES, PERFMONITOR, PMON, WORKLOADS

FLAGS, KEYS = load("flags.json"), load("keys.json")
USERS_FILES = {"XDG_CONFIG_HOME": str(HERE / "config")}


def words_of(line):
    return [word.format(machines=MACHINES, workloads=WORKLOADS, here=HERE) for word in line.split()]


def flags_in(help_text):
    """Such as "-e" and "--event=", where the sign says that it takes a value."""
    return re.findall(r"(?:^  |(?<=^  -\w), )(-\w|--[\w-]+=?)", help_text, re.M)


def documents_in(text):
    """One JSON value, or one on each line."""
    return [json.loads(text)] if text.startswith("{\n") else map(json.loads, text.splitlines())


@pytest.mark.parametrize("command", FLAGS)
def test_flags(command):
    name, *words = command.split()
    program = {"pmon": PMON, "perfmonitor": PERFMONITOR}[name]
    if not program.exists():
        pytest.skip("this build has no window")
    text = subprocess.check_output([program, *words, "--help"], env=environment(), text=True)
    assert set(FLAGS[command].split()) <= set(flags_in(text))


@pytest.mark.parametrize("command", KEYS)
def test_json_keys(command):
    if command.startswith("profile"):
        need_permission("own_programs")
    today = {}
    for document in documents_in(pmon(*words_of(command)).stdout):
        for path, kind in kinds_of(document):
            today.setdefault(path, set()).add(kind)
    assert KEYS[command].keys() <= today.keys()
    assert {path: today[path] for path, kind in KEYS[command].items()
            if not today[path] <= {kind, "null"}} == {}


@pytest.mark.parametrize("machine, names", load("metrics.json").items())
def test_metrics_keep_their_names(machine, names):
    listed = json.loads(pmon("list", "--json", "--sysroot", MACHINES / machine).stdout)
    assert set(names.split()) <= {event["spec"] for event in listed["events"]}


@pytest.mark.parametrize("spec, released", load("encoded.json").items())
def test_spec_means_the_same(spec, released):
    done = pmon("encode", "--json", "--sysroot", MACHINES / "skylake", spec, env=USERS_FILES)
    assert done.stderr == ""
    assert_holds(json.loads(done.stdout), released)


def test_users_metric_and_preset_are_listed():
    def listed(pattern):
        done = pmon("list", "--json", "--sysroot", MACHINES / "skylake", pattern, env=USERS_FILES)
        assert done.stderr == ""
        return json.loads(done.stdout)

    [metric] = listed("my-mpki")["events"]
    assert (metric["family"], metric["description"]) == (
        "Caches", "Completed loads that missed the first-level cache.")
    [preset] = listed("Mein Größtes")["presets"]
    assert preset["name"] == "Mein Größtes"
    assert preset["events"] == ["cpu-busy", "my-mpki", "half={interrupts}/2", "os.net.rx-bytes@lo"]
