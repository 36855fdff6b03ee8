"""Whatever text comes in, every command's output, messages and files are printable."""
import json
import shutil
import subprocess

import pytest

from cli.driving import PATIENCE_S, command, environment, need_permission
from machines.describe import make_tree
from support.controls import IN_UNICODE, STEERING, printable, raw

# No output may have a line that starts with this.
FORGED = "forged"
TEXT = f"mark{IN_UNICODE}"
GROUP = TEXT.replace("[", "")
LINES = f"{TEXT}\r\n{FORGED}"
NAME = f"mark{STEERING}\n{FORGED}"
# A spec may have no ASCII control.
LABEL = "mark\x9b\u202e\u2028\udcff"
FAULTS = "={page-faults}"
LIST = ("--event-list", f"{NAME}.json")
SYSROOT = ("--sysroot", "root")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    reason = {"code": LINES, "text": LINES}
    column = {key: LINES for key in ("name", "spec", "title", "unit", "formula", "core_types")}
    files = {
        "perfmonitor/own.metrics": f"[own]\nTitle={TEXT}\nUnit={TEXT}\nFamily={TEXT}\n"
                                   f"Explanation={TEXT}\nFormula={{page-faults}}\n"
                                   f"[wrong]\nFormula={{{TEXT}}}\n",
        "bad/perfmonitor/a.metrics": f"[{GROUP}]\nFormula=1\n[b]\n{GROUP}=1\nAxis={TEXT}\n",
        f"bad/perfmonitor/{NAME}.metrics": "=",
        "perfmonitor/presets.ini": f"[{GROUP}]\n" + "".join(f"Graph{i}={TEXT}\n" for i in "1234"),
        LIST[1]: json.dumps({"Events": [
            {"EventCode": "0xD1", "EventName": f"ZZ.{LINES}", "BriefDescription": LINES},
            {"EventCode": "0xD1", "EventName": "ZZ.BOX", "Unit": LINES}]}),
        "broken.json": f'{{"Events": {TEXT}}}',
        "titles.tsv": f"elapsed_s\t{TEXT} [{TEXT}]\n1\t1\n",
        "cell.tsv": f"elapsed_s\ta\n1\t1\n2\tmark{STEERING}\n",
        "header.jsonl": json.dumps({"columns": [column], "command": LINES}) + "\n"
        + json.dumps({"elapsed_s": 1, "values": [None], "reasons": [reason]}) + "\n",
        f"{NAME}.txt": "",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(raw(text))
    shutil.copy(shutil.which("sh"), folder / NAME)
    describe_machine(folder / "root")
    return folder


def describe_machine(root):
    make_tree(root, "skylake")
    cpuinfo = root / "proc/cpuinfo"
    cpuinfo.write_bytes(raw(f"model name\t: mark{STEERING}\n") + cpuinfo.read_bytes().replace(
        b"model name\t: ", raw(f"model name\t: mark{STEERING}")))
    devices = root / "sys/bus/event_source/devices"
    for pmu in ("box", NAME):
        for name, text in {"type": "77", "cpumask": "0", "format/event": "config:0-7",
                           "events/ticks": "event=1", "events/ticks.unit": NAME,
                           f"events/{NAME}": "event=2"}.items():
            (devices / pmu / name).parent.mkdir(parents=True, exist_ok=True)
            (devices / pmu / name).write_bytes(raw(text))
    (root / "proc/net").mkdir(exist_ok=True)
    (root / "proc/net/dev").write_bytes(raw(f"\n\nmark{STEERING}:{' 1' * 16}\n"))


def output(home, *args, config="."):
    done = subprocess.run(command(*args), cwd=home, capture_output=True, timeout=PATIENCE_S,
                          env=environment({"XDG_CONFIG_HOME": str(home / config)}))
    assert done.returncode in (0, 1, 2, 127), done.stderr
    if "--json" in args and done.stdout:
        json.loads(done.stdout)
    text = printable(done.stdout + done.stderr)
    assert not any(line.startswith(FORGED) for line in text.splitlines())
    return text


REPORTS = [
    ("list", "own"), ("list", "wrong"), ("list", "presets"), ("list", NAME),
    ("list", *SYSROOT, *LIST, "ZZ."), ("list", *SYSROOT, "box"), ("list", *SYSROOT, "mark"),
    ("list", "--event-list", "broken.json"), ("list", "--event-list", NAME + "?"),
    ("info", *SYSROOT), ("info", "--sysroot", NAME), ("info", f"--{NAME}"),
    ("encode", "own"), ("encode", "wrong"), ("encode", NAME), ("encode", LABEL + FAULTS),
    ("encode", *SYSROOT, "box/ticks/"),
    ("summary", "titles.tsv"), ("summary", "cell.tsv"), ("summary", "header.jsonl"),
    ("summary", f"{NAME}.txt"), ("summary", NAME + "?"),
]
COUNTS = [
    ("stat", "-e", "own", "--", "true"), ("stat", "-e", LABEL + FAULTS, "--", "true"),
    ("stat", "-e", NAME, "--", "true"), ("stat", "-e", "page-faults", "--", NAME + "?"),
    ("stat", "-e", "page-faults", "-o", f"{NAME}/a", "--", "true"),
    ("profile", "-e", LABEL, "--", "true"),
    ("profile", "--", f"./{NAME}", "-c", "i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done"),
]


@pytest.mark.parametrize("form", [(), ("--json",)], ids=["text", "json"])
@pytest.mark.parametrize("args", REPORTS + COUNTS, ids=lambda args: args[0])
def test_reports(home, args, form):
    if args in COUNTS:
        need_permission("own_programs")
    assert "mark" in output(home, args[0], *form, *args[1:])


@pytest.mark.parametrize("args", [(NAME,), ("record", "-C", TEXT), ("record", "-I", TEXT),
                                  ("record", "--format", TEXT)], ids=lambda args: "")
def test_usage(home, args):
    assert "\ufffd" in output(home, *args)


def test_problems_of_metric_files(home):
    assert output(home, "list", "b", config="bad").count("mark") >= 2


@pytest.mark.parametrize("ending", ["tsv", "csv", "jsonl"])
def test_recordings(home, ending):
    need_permission("own_programs")
    path = home / f"out.{ending}"
    output(home, "record", "-e", "own", "-e", LABEL + FAULTS, "-e", f"os.net.rx-bytes@{LABEL}",
           "-o", path, "--", f"./{NAME}", "-c", ":")
    assert printable(path.read_bytes()).count("mark") >= 3
    assert len(json.loads(output(home, "summary", "--json", path))["columns"]) == 3
