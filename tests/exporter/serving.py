"""Running pmon serve, and reading its page."""
import contextlib
import re
import subprocess
import urllib.request

from cli.driving import PATIENCE_S, command, running, stop
from support.desktop import wait_for

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def get(address, path):
    return _direct.open(f"http://{address}{path}", timeout=PATIENCE_S)


def samples(text):
    """{'name{labels}': value}"""
    pairs = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    assert len(dict(pairs)) == len(pairs), "a series comes twice"
    return {series: float(value) for series, value in pairs}


def total(event):
    return f'perfmonitor_events_total{{event="{event}"}}'


class Exporter:
    def __init__(self, address):
        self.address = address

    def text(self):
        with get(self.address, "/metrics") as answer:
            return answer.read().decode()

    def wait(self, condition):
        """Returns the first samples that meet CONDITION."""
        return wait_for(lambda: condition(page := samples(self.text())) and page, self.text)


@contextlib.contextmanager
def serving(*args, env=None):
    with running(command("serve", "--listen", "127.0.0.1:0", *args), env,
                 stderr=subprocess.PIPE) as process:
        said = ""
        while not (found := re.search("http://(.*)/metrics", said)):
            said += (line := process.stderr.readline())
            assert line, said
        yield Exporter(found[1])
        stop(process)
