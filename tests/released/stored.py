"""The stored files, and comparing today's output with them."""
import json
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def load(name):
    return json.loads((HERE / name).read_text())


def assert_holds(today, released, path=""):
    """Objects may have gained keys. All else is as it was."""
    if isinstance(released, dict):
        assert released.keys() <= today.keys(), path
        for key, value in released.items():
            assert_holds(today[key], value, f"{path}.{key}")
    elif isinstance(released, list):
        assert len(today) == len(released), path
        for index, value in enumerate(released):
            assert_holds(today[index], value, f"{path}[{index}]")
    elif isinstance(released, float):
        assert today == pytest.approx(released, rel=1e-9, abs=0), path
    else:
        assert today == released, path


def kinds_of(value, path=""):
    """Each place in a JSON value, with what it holds: (".events[].value", "number")."""
    kinds = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number",
             float: "number", type(None): "null"}
    yield path, kinds[type(value)]
    if isinstance(value, dict):
        for key, member in value.items():
            yield from kinds_of(member, f"{path}.{key}")
    elif isinstance(value, list):
        for element in value:
            yield from kinds_of(element, f"{path}[]")
