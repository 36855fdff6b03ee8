"""The commands with --host, through the real ssh and sshd."""
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from cli.driving import (PATIENCE_S, TOUCH_PAGES, command, events, line_count, need_permission,
                         pmon, running, stop, wait_for_lines)
from remote.server import script
from support.desktop import wait_for
from support.paths import MACHINES, PMON, WORKLOADS
from support.rows import Rows, totals

PAGES = 100_000
AWKWARD = ["two words", "it's", '"; exit 9 #', "$HOME", "*", "a\nb", "", "é"]


def far_pmon(far, name, *args, **options):
    return pmon(name, "--host", "far", *args, env=far.env, **options)


def recording(far, path, *args, **options):
    return running(command("record", "--host", "far", "-o", path, *args), far.env, **options)


def test_known_count_with_a_noisy_login_and_awkward_arguments(far, tmp_path):
    need_permission("own_programs")
    program = ["sh", "-c", f'printf "%s\\0" "$@" >words; exec {TOUCH_PAGES} {PAGES}', "sh",
               *AWKWARD]
    done = far_pmon(far, "stat", "--json", "-e", "page-faults", "--", *program)
    assert totals(done.stdout)["page-faults"]["value"] == pytest.approx(PAGES, rel=0.01)
    assert (far.home / "words").read_text().split("\0")[:-1] == AWKWARD
    assert not done.stderr

    (far.home / "words").unlink()
    far_pmon(far, "record", "-I", 20, "-e", "page-faults", "-o", "run.jsonl", "--", *program,
             cwd=tmp_path)
    rows = Rows((tmp_path / "run.jsonl").read_text())
    assert rows.total("page-faults") == pytest.approx(PAGES, rel=0.01)
    assert rows.header["host"] == "far"
    assert (far.home / "words").read_text().split("\0")[:-1] == AWKWARD


def test_a_commands_output_and_status_come_back(far):
    done = far_pmon(far, "stat", "-e", "os.sched.forks", "--", "sh", "-c",
                    "echo out; echo err >&2; exit 7", status=7)
    assert "out\n" in done.stdout and "err\n" in done.stderr
    assert "Cannot run" in far_pmon(far, "record", "--", "/missing", status=127).stderr


def test_the_events_and_cores_are_the_far_machines(far):
    for words in (["info", "--json"], ["list", "--json"], ["encode", "ipc"]):
        words += ["--sysroot", MACHINES / "skylake"]
        assert far_pmon(far, *words).stdout == pmon(*words).stdout
    assert "nonsense" in far_pmon(far, "record", "-e", "nonsense", status=2).stderr


def test_samples_are_recorded_here_with_their_names(far, tmp_path):
    need_permission("own_programs")
    path = tmp_path / "run.txt"
    far_pmon(far, "record", "--profile", "-o", path, "--", WORKLOADS / "two_functions", 600)
    functions = json.loads(pmon("profile", "--json", "-i", path).stdout)["functions"]
    assert [function["name"] for function in functions[:2]] == ["major_work", "minor_work"]


def test_a_cut_link_is_a_gap_and_comes_back(far, tmp_path):
    need_permission()
    path = tmp_path / "run.jsonl"
    with recording(far, path, "-I", 50, "-e", "context-switches",
                   stderr=subprocess.PIPE) as process:
        wait_for_lines(path, 4)
        assert far.agent_counters()
        far.cut()
        wait_for(lambda: "link" in path.read_text().splitlines()[-1], "a gap")
        far.mend()
        wait_for(far.agent_counters, "counters again")
        wait_for(lambda: '"statuses":["ok"]' in path.read_text().splitlines()[-1], "values again")
        stop(process)
        assert "far" in process.stderr.read()
    rows = Rows(path.read_text())
    gaps = [i for i, value in enumerate(rows.column("context-switches")) if value is None]
    assert 0 < gaps[0] and gaps == list(range(gaps[0], gaps[-1] + 1))
    assert all(step > 0 for step in rows.steps())


def test_a_stalled_link_loses_no_count(far, tmp_path):
    need_permission("own_programs")
    path, gate = tmp_path / "run.jsonl", far.home / "gate"
    os.mkfifo(gate)
    program = f"read -r _ <gate; {TOUCH_PAGES} {PAGES}; echo >done; read -r _ <gate"
    with recording(far, path, "-I", 20, "-e", "page-faults", "--", "sh", "-c", program) as process:
        wait_for_lines(path, 3)
        os.kill(far.pid("sshd"), signal.SIGSTOP)
        try:
            gate.write_text("\n")
            wait_for((far.home / "done").exists, "the work")
            time.sleep(0.5)
        finally:
            os.kill(far.pid("sshd"), signal.SIGCONT)
        gate.write_text("\n")
        assert process.wait(PATIENCE_S) == 0
    rows = Rows(path.read_text())
    assert rows.total("page-faults") == pytest.approx(PAGES, rel=0.01)
    assert len(rows.present("page-faults")) == len(rows) > 15


@pytest.mark.full
@pytest.mark.parametrize("columns, interval_ms, seconds", [(250, 1, 3), (1, 50, 8.3)],
                         ids=["full", "far-behind"])
def test_a_slow_link_is_a_gap(far, tmp_path, columns, interval_ms, seconds):
    need_permission("own_programs")
    path = tmp_path / "run.jsonl"
    specs = events(*(f"c{i}={i + 1}*{{task-clock}}" for i in range(columns)))
    with recording(far, path, "-I", interval_ms, *specs, "--", "sleep", 600) as process:
        wait_for_lines(path, 3)
        os.kill(far.pid("sshd"), signal.SIGSTOP)
        time.sleep(seconds)
        os.kill(far.pid("sshd"), signal.SIGCONT)
        wait_for(lambda: "link-slow" in path.read_text(), "the gap")
        wait_for_lines(path, line_count(path) + 2)
        process.terminate()
        process.wait(PATIENCE_S)
    values = Rows(path.read_text()).column("c0")
    assert None in values and None not in (values[0], values[-1])


@pytest.mark.full
def test_rows_that_were_dropped_at_the_end_are_a_gap_too(far, tmp_path):
    need_permission("own_programs")
    path = tmp_path / "run.jsonl"
    with recording(far, path, "-e", "task-clock", "--", "sleep", 9) as process:
        wait_for_lines(path, 3)
        os.kill(far.pid("sshd"), signal.SIGSTOP)
        time.sleep(7.3)
        os.kill(far.pid("sshd"), signal.SIGCONT)
        assert process.wait(PATIENCE_S) == 0
    assert Rows(path.read_text()).rows[-1]["elapsed_s"] >= 9


@pytest.mark.full
def test_a_pager_does_not_lose_the_link(far):
    with running(command("stat", "--host", "far", "-e", "os.sched.forks", "-o", "/dev/null", "--",
                         "seq", 10**6), far.env, stdout=subprocess.PIPE) as process:
        time.sleep(24)
        assert len(process.stdout.readlines()) == 10**6
        assert process.wait(PATIENCE_S) == 0


def test_a_core_that_is_gone_after_a_reconnection_says_so(far, tmp_path):
    root, path = tmp_path / "root", tmp_path / "run.jsonl"
    root.symlink_to(MACHINES / "cpus32")
    with recording(far, path, "--sysroot", root, "-C", 31, "-e", "os.sched.forks") as process:
        wait_for_lines(path, 2)
        root.unlink()
        root.symlink_to(MACHINES / "vm")
        far.cut()
        far.mend()
        wait_for(lambda: "far cannot count this. Logical CPU 31 is offline" in path.read_text(),
                 path.read_text)
        stop(process)


@pytest.mark.full
def test_a_silent_link_frees_the_counters(far, tmp_path):
    need_permission()
    path = tmp_path / "run.jsonl"
    with recording(far, path, *events("context-switches")) as process:
        wait_for_lines(path, 3)
        frozen, agent = far.pid("sshd"), far.pid("agent")
        os.kill(frozen, signal.SIGSTOP)
        try:
            wait_for(lambda: not os.path.exists(f"/proc/{agent}/exe"), "the agent to end")
        finally:
            os.kill(frozen, signal.SIGKILL)
        wait_for(lambda: far.pid("agent") != agent and far.agent_counters(), "another agent")
        wait_for_lines(path, line_count(path) + 3)
        stop(process)
    assert Rows(path.read_text()).column("context-switches")[-2] is not None


def test_missing_permission_says_what_to_do_there(far):
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) < 1:
        pytest.skip("anybody may count a whole CPU here")
    far.set_login(f"cd {PMON.parent}; exec setpriv --reuid 65534 --clear-groups ./pmon agent")
    said = far_pmon(far, "record", "-n", 1, "-e", "page-faults", status=1).stderr
    assert "Connect as root@far" in said and "--unlock" not in said


def stand_in(far, text):
    (far.bin / "pmon").unlink()
    script(far.bin / "pmon", text)


TROUBLES = {
    "unreachable": (lambda far: (far.folder / "down").touch(), "Cannot reach far.*No route"),
    "no-pmon": (lambda far: far.set_login("PATH=/nowhere"), "Install the package perfmonitor-cli"),
    "flood": (lambda far: far.set_login("yes | head -c 3000000"), "start-up files"),
    "newer": (lambda far: stand_in(far, r"printf '\nPerfMonitor agent, protocol 99\n'; cat"),
              "protocol 99.*Update PerfMonitor on this machine"),
    "released": (lambda far: stand_in(far, "echo 'pmon: There is no command “agent”.' >&2; exit 2"),
                 "too old"),
    "unknown-key": (lambda far: far.known_hosts.write_text(""), "host key of far is not known"),
    "changed-key": (lambda far: far.known_hosts.write_text(
        "far " + (far.folder / "user_key.pub").read_text()), "host key of far has changed"),
    "password": (lambda far: far.want_password(), "ssh-copy-id far"),
}


@pytest.mark.parametrize("name", TROUBLES)
def test_each_trouble_says_what_to_do(far, name):
    arrange, message = TROUBLES[name]
    arrange(far)
    keys = far.known_hosts.read_text()
    done = far_pmon(far, "info", status=1, start_new_session=True)
    assert re.search(message, done.stderr)
    assert len(done.stderr.splitlines()) == 1
    assert far.known_hosts.read_text() == keys


@pytest.mark.parametrize("host", ["-oProxyCommand=true", "", "two words", "a\nb"])
def test_what_is_no_host_never_reaches_ssh(tmp_path, host):
    script(tmp_path / "ssh", f"echo >{tmp_path}/ran")
    pmon("info", f"--host={host}", env={"PATH": str(tmp_path)}, status=2)
    assert not (tmp_path / "ran").exists()


def test_the_top_down_tree_is_the_far_machines(far):
    options = "--sysroot", MACHINES / "vm", "-C", 0, "--duration", 0.1
    here = pmon("topdown", *options, status=1).stderr
    assert "no hardware counters" in here and here.count("\n") == 1
    assert far_pmon(far, "topdown", *options, status=1).stderr == here
