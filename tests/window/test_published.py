"""Counters that an application publishes."""
import os
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path

from support.paths import BUILD
from window.user import FOUR, events


@contextmanager
def publishing(name, *commands):
    with subprocess.Popen([BUILD / "tests" / "library" / "publisher", name, *commands],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "ready\n"
        yield


def test_grey_until_the_program_runs(user, request):
    name = f"test-{uuid.uuid4().hex[:12]}"
    segment = Path(f"/dev/shm/perfmonitor.{os.geteuid()}.{name}")
    request.addfinalizer(lambda: segment.unlink(missing_ok=True))
    window = user.launch(*events(f"app.{name}.requests", *FOUR[1:]))
    window.wait_graph(0, "requests", "not running")
    with publishing(name, "set=42"):
        # Only now is it known to be a rate.
        window.wait_graph(0, "requests", r"^0 \w*/s")
        window.click(1)
        window.choose("Applications", f"{name}: queue")
        window.point_away()
        window.wait_graph(1, "queue", "^42")
    window.wait_graph(1, "queue", "not running")
    with publishing(name, "set=7"):
        window.wait_graph(1, "queue", r"^7\.0.*max 42")
