"""pmon summary, on recordings as they were written and as other programs saved them again."""
import json
import subprocess

import pytest

from support.paths import PMON

PLAIN = """time\telapsed_s\tipc\tpage-faults [1/s]
2026-12-25T11:43:07.100+01:00\t0.100000\t1.50000\t1000.50
2026-12-25T11:43:07.200+01:00\t0.200000\t\t2000.50
2026-12-25T11:43:07.300+01:00\t0.300000\t2.50000\t6000.50
"""
GERMAN = PLAIN.replace("\t", ";").replace(".", ",")
QUOTED = "".join('"' + line.replace(";", '","') + '"\r\n' for line in GERMAN.splitlines())


@pytest.fixture(name="run")
def run_fixture(tmp_path):
    def run(content, *options):
        path = tmp_path / "recording"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return subprocess.run([PMON, "summary", path, *options], capture_output=True, text=True)
    return run


def figures(result):
    assert result.returncode == 0, result.stderr
    summary = json.loads(result.stdout)
    return summary["rows"], {c["name"]: [c["min"], c["mean"], c["max"], c["total"]]
                             for c in summary["columns"]}


@pytest.mark.parametrize("content", [
    PLAIN, GERMAN, QUOTED, PLAIN.rstrip(), PLAIN.replace("\t", ","), PLAIN.replace("\n", "\r"),
    PLAIN.encode("utf-8-sig"), PLAIN.encode("utf-16"),
    "My run;;;\n;;;\n" + GERMAN.replace("\n", ";;\n;;;\n"),
    GERMAN.replace("000,50", ".000,50"), PLAIN.replace("000.50", ",000.50"),
    PLAIN.replace("2026-12-25T", "01/02/2026 "), PLAIN.replace("\t\t", "\t#N/A\t"),
], ids=lambda content: "")
def test_every_spelling_gives_the_same(run, content):
    result = run(content, "--json")
    assert figures(result) == (3, {"ipc": [1.5, 2, 2.5, None],
                                   "page-faults": pytest.approx([1000.5, 3000.5, 6000.5, 900.15])})
    assert not result.stderr


@pytest.mark.parametrize("content, cause", [
    ("", "is empty"),
    ("a,b\n1,2\n", "line 1: This is not a recording"),
    (b"PK\3\4\0\0", "line 1: This is not plain text"),
    ('{"a": 1}\n', "line 1: This is not a recording"),
    ("x" * 2**21, "line 1: The line is longer"),
    ("elapsed_s;a\n1;1,234\n", "could have decimals or thousands"),
    (PLAIN.replace("2.50000", "2,5"), "line 4"),
    (PLAIN.replace("2.50000", "###"), "is not a number"),
    (PLAIN.replace("0.200000", "0.100000"), "line 3: elapsed_s is the same"),
    (PLAIN.replace("0.300000", "0.150000"), "line 4: elapsed_s goes back"),
    (PLAIN + "Total\t0.6\t4\t9001.5\n", "line 5: The row has no time"),
    (PLAIN.replace("0.200000", ""), "line 3: elapsed_s needs"),
    ("elapsed_s,a\n0,1,2,5\n", "line 2: Column 3 has a value but no title"),
], ids=lambda text: "")
def test_what_cannot_be_read_has_its_cause(run, content, cause):
    result = run(content)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr


def test_a_cut_off_number_is_left_out(run):
    result = run(PLAIN[:-6], "--json")
    assert figures(result)[1]["page-faults"][:3] == [1000.5, 1500.5, 2000.5]
    assert "line 4" in result.stderr


@pytest.mark.parametrize("rows, mean", [
    ("1,10\n4,2\n9,\n", 4), ("101,1\n102,2\n103,6\n", 3), ("0,1\n1,2\n2,6\n", 3), ("", None)])
def test_the_mean_is_over_time(run, rows, mean):
    assert figures(run("elapsed_s,a\n" + rows, "--json"))[1]["a"][1] == mean


@pytest.mark.parametrize("ends, total", [
    (["30.000000", "31.000000", "32.0000000000"], 32), (["30.000000", "31.000000", "32.000000"], 3),
    (["30.0000000000", "31.0000000000", "32.0000000000"], 3)])
def test_only_the_writers_mark_vouches_for_a_long_first_row(run, ends, total):
    result = run("elapsed_s,a [1/s]\n" + "".join(f"{end},1\n" for end in ends), "--json")
    assert figures(result)[1]["a"][3] == total
    assert ("start late" in result.stderr) == (total == 3)


def averaging(result):
    return {column["name"]: column["averaging"] for column in json.loads(result.stdout)["columns"]}


def ratio_rows(*rows):
    header = {"columns": [{"name": "r", "averaging": "ratio-of-totals"}]}
    return "".join(json.dumps(line) + "\n" for line in [header, *(
        {"elapsed_s": number, **row} for number, row in enumerate(rows, 1))])


def test_weights_give_the_ratio_of_totals(run):
    content = ratio_rows({"values": [1], "weights": [90]}, {"values": [3], "weights": [10]},
                         {"values": [None], "weights": [0], "excess": [30]})
    result = run(content, "--json")
    assert figures(result)[1]["r"] == [1, 1.5, 3, None]
    assert averaging(result) == {"r": "ratio-of-totals"}
    assert "mean of rows" not in run(content).stdout


def test_rows_that_lost_their_weights(run):
    result = run(ratio_rows({"values": [1]}, {"values": [3]}), "--json")
    assert (figures(result)[1]["r"][1], averaging(result)) == (2, {"r": "mean-of-rows"})
    result = run(ratio_rows({"values": [1], "weights": [1]}, {"values": [3]}))
    assert "line 3: Either every row has “weights”" in result.stderr


@pytest.mark.parametrize("is_table", [True, False])
def test_a_file_without_weights_has_means_of_rows(run, is_table):
    of_rows = {"ipc": "", "l2-success": "%", "mine": "W"}
    over_time = {"mine too": "1/s", "cpu-busy": "%", "clock": "Hz", "os.memory.total": "B",
                 "power/energy-pkg/": "W", "app.server.queue": "jobs"}
    units = {**of_rows, **over_time}
    content = ("\t".join(["elapsed_s", *(f"{name} [{unit}]" for name, unit in units.items())])
               if is_table else
               json.dumps({"columns": [{"name": name, "unit": units[name]} for name in units]}))
    assert averaging(run(content + "\n", "--json")) == {
        **dict.fromkeys(of_rows, "mean-of-rows"), **dict.fromkeys(over_time, "over-time")}
    assert "mean of rows, not a ratio of totals: ipc, l2-success, mine\n" in run(content).stdout


def test_rows_across_many_buffers(run):
    rows = "".join(f"{i + 1},{i}\r\n" for i in range(200001))
    assert figures(run("elapsed_s,a\r\n" + rows, "--json")) == (
        200001, {"a": [0, 100000, 200000, None]})


def test_a_column_of_notes_is_left_out(run):
    result = run("elapsed_s,note,a\n1,,2\n2,build starts,4\n", "--json")
    assert figures(result) == (2, {"a": [2, 3, 4, None]})
    assert "Column 2 holds text" in result.stderr


def test_text(run):
    lines = run(PLAIN).stdout.splitlines()
    assert lines[-1].split() == ["1000.50", "3000.50", "6000.50", "900.150", "page-faults", "[1/s]"]
