"""pmon serve, as a client sees it."""
import contextlib
import socket
import subprocess
import urllib.error

import pytest

from cli.driving import PATIENCE_S, command, events, in_namespace, need_permission, pmon, running
from exporter.serving import get, samples, serving, total
from support.crew import Crew

PAGES = 20_000
LACKING = "netburst::TC_deliver_mode:DD"


def connect(exporter):
    host, port = exporter.address.split(":")
    return socket.create_connection((host, int(port)), PATIENCE_S)


def test_totals_times_and_statuses(comma_locale):
    need_permission("own_programs")
    with Crew() as crew:
        crew.order("start", "a")
        specs = events("page-faults", "minor={minor-faults}/{page-faults}", LACKING)
        # glibc's newlocale() leaks where LOCPATH is set.
        env = {**comma_locale, "ASAN_OPTIONS": "detect_leaks=0"}
        with serving("-p", crew.pid, *specs, env=env) as exporter:
            crew.order("touch", "a", PAGES)
            page = exporter.wait(lambda page: page[total("page-faults")] >= PAGES)
            with get(exporter.address, "/metrics") as answer:
                assert answer.headers["Content-Type"] == "text/plain; version=0.0.4; charset=utf-8"
            with pytest.raises(urllib.error.HTTPError, match="404"):
                get(exporter.address, "/../etc/passwd")
    assert page[total("page-faults")] == pytest.approx(PAGES, rel=0.01)
    for part in "dividend", "divisor":
        [value] = [value for series, value in page.items() if part in series]
        assert value == pytest.approx(PAGES, rel=0.01)
    assert (page['perfmonitor_enabled_seconds_total{event="page-faults"}']
            == page['perfmonitor_counted_seconds_total{event="page-faults"}'] > 0)
    assert total(LACKING) not in page
    assert any(series.startswith(f'perfmonitor_status{{event="{LACKING}",status="unsupported"')
               for series in page)


def test_idle_connections_are_capped_and_dropped():
    with serving("-e", "os.sched.forks") as exporter, contextlib.ExitStack() as stack:
        idle = [stack.enter_context(connect(exporter)) for _ in range(40)]
        idle[0].sendall(b"GET /metr")
        with contextlib.suppress(ConnectionResetError):
            assert idle[0].recv(1) == b""
        stack.close()
        assert total("os.sched.forks") in samples(exporter.text())


def test_loopback_by_default():
    wrap = in_namespace("net", "ip link set lo up")
    with running(command("serve", "-e", "os.sched.forks", wrap=wrap),
                 stderr=subprocess.PIPE) as process:
        assert "http://127.0.0.1:9739/metrics" in process.stderr.readline()
        listening = subprocess.check_output(["nsenter", "-n", f"-t{process.pid}", "ss", "-Hltn"])
    assert listening.split()[3::5] == [b"127.0.0.1:9739"]


def test_addresses_that_will_not_do():
    for address in "9739x", "127.0.0.1:99999", "":
        assert "--listen" in pmon("serve", "--listen", address, status=2).stderr
    with serving("-e", "os.sched.forks") as exporter:
        assert "in use" in pmon("serve", "--listen", exporter.address, status=1).stderr
