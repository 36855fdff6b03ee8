"""What bash, zsh and fish offer."""
import os
import pty
import select
import shlex
import subprocess
import time

import pytest

from cli.driving import PATIENCE_S, environment, need_tool
from support.paths import PMON, SOURCE

SCRIPTS = SOURCE / "data" / "completion"
CASES = [("pmon topd", "pmon topdown"),
         ("pmon stat --log-f", "pmon stat --log-fd"),
         ("pmon stat -e cs,page-fau", "pmon stat -e cs,page-faults"),
         ("pmon record --event=os.tcp.retr", "pmon record --event=os.tcp.retransmits"),
         ("pmon profile --by thr", "pmon profile --by thread"),
         ("pmon encode os.net.rx-bytes@l", "pmon encode os.net.rx-bytes@lo"),
         ("perfmonitor -e duration_t", "perfmonitor -e duration_time")]


def variables(home):
    return environment({"PATH": f"{PMON.parent}:{os.environ['PATH']}", "HOME": str(home),
                        "XDG_CONFIG_HOME": str(home), "TERM": "dumb", "PS1": "ready>"})


def type_with_tab(argv, setup, home):
    """Each case's line once the shell has completed it."""
    ours, theirs = pty.openpty()
    with subprocess.Popen(["setsid", "--ctty", *argv], stdin=theirs, stdout=theirs, stderr=theirs,
                          env=variables(home), cwd=home) as shell:
        os.write(ours, f"{setup}\n".encode())
        # Ctrl+A goes to the start of the line.
        for line, _ in CASES:
            os.write(ours, f"{line}\t\x01echo >>lines \n".encode())
        os.write(ours, b"exit\n")
        deadline = time.monotonic() + PATIENCE_S
        while shell.poll() is None and time.monotonic() < deadline:
            if select.select([ours], [], [], 0.05)[0]:
                os.read(ours, 4096)
        shell.kill()
    os.close(ours)
    os.close(theirs)
    return (home / "lines").read_text().splitlines()


@pytest.mark.parametrize("argv, setup", [
    (["bash", "--norc", "-i"], f". {SCRIPTS}/pmon.bash"),
    (["zsh", "-f", "-i"], f"bindkey -e; fpath=({SCRIPTS} $fpath); autoload compinit; compinit -u")],
    ids=["bash", "zsh"])
def test_a_tab_completes_the_line(argv, setup, tmp_path):
    need_tool(argv[0])
    assert type_with_tab(argv, setup, tmp_path) == [whole for _, whole in CASES]


def test_fish_offers_one_choice(tmp_path):
    need_tool("fish")
    script = f"source {SCRIPTS}/pmon.fish;" + "".join(
        f"complete -C {shlex.quote(line)};" for line, _ in CASES)
    done = subprocess.run(["fish", "--no-config", "-c", script], env=variables(tmp_path), text=True,
                          capture_output=True, cwd=tmp_path)
    assert not done.stderr
    assert [line.split("\t")[0] for line in done.stdout.splitlines()] == [
        whole.split()[-1] for _, whole in CASES]
