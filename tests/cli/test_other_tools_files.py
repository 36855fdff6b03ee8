"""The interval files of perf stat, as the real perf writes them, and Intel PCM's CSV."""
import json
import re
import subprocess

import pytest
from pytest import approx

from cli.driving import CPUS, TOUCH_PAGES, environment, need_permission, need_tool, pmon

EVENTS = "page-faults,task-clock,software/config=2,period=5/"


def summary(path, **options):
    report = json.loads(pmon("summary", "--json", path, **options).stdout)
    return {column["name"]: column for column in report["columns"]}


def perf(path, *words, env=None):
    need_tool("perf")
    done = subprocess.run(["perf", "stat", "-I", "20", "-o", path, *map(str, words)],
                          env=environment(env), capture_output=True, text=True)
    if done.returncode:
        pytest.skip(f"perf does not work here: {done.stderr}")
    return path.read_text()


@pytest.mark.parametrize("has_comma", [False, True])
@pytest.mark.parametrize("form", ["-x,", "-x;", "-j"])
def test_a_program_by_perf(tmp_path, form, has_comma, request):
    need_permission("own_programs")
    env = request.getfixturevalue("comma_locale") if has_comma else None
    text = perf(tmp_path / "out", form, "-e", EVENTS, "sh", "-c",
                f"sleep 0.1; {TOUCH_PAGES} 20000", env=env)
    assert ("100,00" in text) == has_comma
    columns = list(summary(tmp_path / "out").values())
    faults, clock, raw = columns
    assert faults["total"] == approx(20000, rel=0.03) and raw["total"] == approx(faults["total"])
    assert raw["name"].startswith("software/config=2,period=5/") and clock["unit"] == "ns/s"
    written = re.findall(r'(\d+)[.,](\d+)(?:.msec|", "unit" : "msec)', text)
    assert clock["total"] == approx(1e6 * sum(float(".".join(parts)) for parts in written))
    assert text.count("<not counted>") >= 3
    assert sum(column["values"] for column in columns) == len(
        re.findall("page-faults|task-clock|software/", text)) - text.count("<not counted>")


@pytest.mark.parametrize("form", ["-x,", "-j"])
@pytest.mark.parametrize("split, label", [
    ("-A", "(cpu "), ("--per-core", "(core "), ("--per-socket", "(S0)")])
def test_cpus_by_perf(tmp_path, form, split, label, comma_locale):
    need_permission()
    perf(tmp_path / "out", form, "-a", split, "--summary", "-e", "cpu-clock", "sleep", 0.1,
         env=comma_locale)
    columns = summary(tmp_path / "out")
    assert label in next(iter(columns))
    assert sum(column["mean"] for column in columns.values()) >= 0.9e9 * len(CPUS)


def test_perfs_oddities(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("# started on Mon Jan  5 10:00:00 2026\n\n"
                    "0.5,app-a-7,100,,cycles:u,5,50.00,1.0,GHz\n"
                    "0.5,app-a-7,,,,,,0.5,stalled cycles per insn\n"
                    "0.5,app-a-7,1.50,Joules,power/energy-pkg/,5,100.00,,\n"
                    "1.5,app-a-7,<not supported>,,cycles:u,0,100.00,,\n"
                    "1.5,b-9,300,,cycles:u,5,100.00,,\n"
                    "2.5,b-9,30")
    done = pmon("summary", "--json", path)
    means = {column["name"]: (column["mean"], column["unit"])
             for column in json.loads(done.stdout)["columns"] if column["values"]}
    assert means == {"cycles:u (app-a 7)": (200, "1/s"), "cycles:u (b 9)": (300, "1/s"),
                     "power/energy-pkg/ (app-a 7)": (3, "Joules/s")}
    assert "Line 8 is cut off" in done.stderr


@pytest.mark.parametrize("text, words", [
    ("#  time  counts unit events\n  0.1  76  page-faults\n", "perf stat -I 1000 -x,"),
    ('{"counter-value" : "5.0", "unit" : "", "event" : "cs"}\n', "Give perf -I"),
    ('{\n  "elapsed_s" : 1,\n  "events" : []\n}\n', "pmon compare"),
    ("2.0,5,,cs,9,100.00,,\n1.0,5,,cs,9,100.00,,\n", "line 2: The time goes back"),
    ("1.0,5,,cs,9,100.00,,\nhello\n", "line 2: This is not a line"),
    ("Date,Time,IPC\n2026-01-05,00:01.0,1\n", "not a time with hours"),
    ("Date,Time,IPC\n2026-01-05,10:00:01,1,2\n", "Column 4 has a value but no title"),
])
def test_what_cannot_be_read_says_why(tmp_path, text, words):
    (tmp_path / "file").write_text(text)
    assert words in pmon("summary", tmp_path / "file", status=1).stderr


@pytest.mark.parametrize("text", [
    "System,System,System,System,Socket 0,Socket 0,\nDate,Time,IPC,C0res%,IPC,TEMP,\n"
    "2026-01-05,23:59:59.500,1.20,50,-1.00,N/A,\n2026-01-06,00:00:00.500,1.10,70,0.5,-nan,",
    "System;;;;Socket 0;;\r\nDate;Time;IPC;C0res%;IPC;TEMP;\r\n"
    "05.01.2026;23:59:59,500;1,20;50%;-1;N/A;\r\n06.01.2026;00:00:00,500;1,10;70%;0,5;;\r\n",
], ids=["as written", "older, and saved again"])
def test_pcm(tmp_path, text):
    (tmp_path / "pcm.csv").write_text(text)
    columns = summary(tmp_path / "pcm.csv")
    assert {name: column["mean"] for name, column in columns.items()} == {
        "IPC": approx(1.15), "C0res%": 60, "Socket 0 IPC": 0.5, "Socket 0 TEMP": None}
    assert columns["C0res%"]["unit"] == "%"
    assert "over 2.000 s" in pmon("summary", tmp_path / "pcm.csv").stdout


def test_pcm_of_a_large_machine(tmp_path):
    (tmp_path / "pcm.csv").write_text(
        "System,System," + "".join(f"Core{core}," for core in range(300))
        + "\nDate,Time," + "IPC," * 300 + "\n2026-01-05,10:00:00.000," + "1," * 300 + "\n")
    assert "44 are left out" in pmon("summary", tmp_path / "pcm.csv").stderr


def test_our_own_intervals_keep_their_ratios(tmp_path):
    pmon("stat", "-I", 20, "--interval-count", 3, "-x,", "-o", tmp_path / "a", "-e",
         "half={os.memory.total}/{os.memory.total}/2", "--duration", 30, "-a")
    [column] = json.loads(pmon("summary", "--json", tmp_path / "a").stdout)["columns"]
    assert (column["min"], column["max"], column["total"]) == (0.5, 0.5, None)


@pytest.mark.parametrize("text", [
    "1,000000;1.234;;f;2.410.539;100;;\n2,000000;1.500;;f;2.500.000;100;;\n",
    '1.000000,"1,234",,f,"2,410,539",100,,\n2.000000,"1,500",,f,"2,500,000",100,,\n',
    "1.000000;1.234;;f;2.410.539;100,00;;\n2.000000;1.500;;f;2.500.000;100,00;;\n",
    "Date;Time;INST;IPC;Note\n05.01.2026;10:00:00;0;1,5;checked\n"
    "05.01.2026;10:00:01;1.234;1\n05.01.2026;10:00:02;1.500;1\n"],
    ids=["points", "commas", "time as perf wrote it", "pcm"])
def test_grouped_digits(text, tmp_path):
    (tmp_path / "a").write_text(text)
    assert json.loads(pmon("summary", "--json", tmp_path / "a").stdout)["columns"][0]["max"] == 1500


def test_perfs_totals_are_named(tmp_path):
    (tmp_path / "a").write_text("# started on\n\n49,,page-faults,676498,100.00,,\n")
    assert "perf's totals" in pmon("summary", tmp_path / "a", status=1).stderr
