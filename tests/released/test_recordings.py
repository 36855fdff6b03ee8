"""Released recordings open whole, with the figures that their release printed."""
import json

import pytest

from cli.driving import pmon
from released.stored import HERE, assert_holds, load

SUMMARIES = load("summaries.json")


def test_every_recording_has_its_summary():
    assert {path.name for path in (HERE / "recordings").iterdir()} == SUMMARIES.keys()


@pytest.mark.parametrize("name", SUMMARIES)
def test_summary_as_json(name):
    done = pmon("summary", "--json", HERE / "recordings" / name)
    assert done.stderr == ""
    assert_holds(json.loads(done.stdout), SUMMARIES[name]["json"])


@pytest.mark.parametrize("name", SUMMARIES)
def test_summary_as_text_from_a_pipe(name):
    done = pmon("summary", "-", input=(HERE / "recordings" / name).read_text())
    assert done.stderr == ""
    released = SUMMARIES[name]["text"]
    assert [line for line in done.stdout.splitlines() if line in released] == released
