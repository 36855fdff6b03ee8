"""What pmon record wrote, pmon summary reads as it was counted."""
import json

import pytest

from cli.driving import TOUCH_PAGES, events, need_permission, pmon
from support.rows import Rows

PAGES = 5000


@pytest.fixture(autouse=True)
def permission():
    need_permission("own_programs")


def summary(path):
    done = pmon("summary", "--json", path)
    assert done.stderr == ""
    return json.loads(done.stdout)["columns"]


@pytest.mark.parametrize("ending", ["txt", "jsonl"])
def test_a_stop_during_the_first_row_loses_no_count(tmp_path, ending):
    path = tmp_path / f"rows.{ending}"
    pmon("record", "-I", 50, "-e", "page-faults", "-o", path, "--", "sh", "-c",
         f"kill -STOP $PPID; {TOUCH_PAGES} {PAGES}; sleep 0.8; kill -CONT $PPID; sleep 0.2")
    rows = Rows(path.read_text())
    assert summary(path)[0]["total"] == pytest.approx(rows.total(rows.names[0]))
    assert summary(path)[0]["total"] > PAGES


def test_json_lines_give_the_ratio_of_totals(tmp_path):
    specs = events("page-faults", "task-clock", "r={page-faults}/{task-clock}")
    for ending in "csv", "jsonl":
        pmon("record", "-I", 5, *specs, "-o", tmp_path / f"rows.{ending}", "--", "sh", "-c",
             f"{TOUCH_PAGES} {PAGES}; for i in 1 2 3 4 5; do sleep 0.01; done")
    faults, clock, ratio = summary(tmp_path / "rows.jsonl")
    assert ratio["averaging"] == "ratio-of-totals"
    assert ratio["mean"] == pytest.approx(faults["total"] / clock["total"], rel=1e-4)
    assert summary(tmp_path / "rows.csv")[2]["averaging"] == "mean-of-rows"
