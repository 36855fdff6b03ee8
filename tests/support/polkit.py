"""Real dbus-daemon, polkitd and pkexec in a private mount and network namespace.

    with PolkitBed("allow") as bed:
        done = bed.run([PMON, "record", "--unlock", "-n", "3"])

Commands run as an ordinary user who exists only inside. /tmp is the host's, so an X server outside
is reached through /tmp/.X11-unix: pass env={"DISPLAY": ...}. Skips the test unless run as root.
"""
import contextlib
import os
import shutil
import stat
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from support.paths import BUILD, RELEASE, SOURCE

USER = "pmon-tester"
UID = 54321
# The user is also polkit's administrator, so this answers a prompt.
PASSWORD = "open sesame"
_PASSWORD_HASH = "$5$bed$.UHFIXmzDO46RR/yTBfv/PuLMAexl.z5lVgH2ZcU5J2"
_POLKITD = Path("/usr/lib/polkit-1/polkitd")


def _answer(result):
    return f"""polkit.addRule(function (action, subject) {{
        if (subject.user == "{USER}") return polkit.Result.{result}; }});"""


def only_for(*actions):
    """A rule that gives these actions of an installed policy without a password."""
    names = [f"org.perfmonitor.PerfMonitor.{action}" for action in actions]
    return f"""polkit.addRule(function (action) {{
        if ({names}.indexOf(action.id) >= 0) return polkit.Result.YES; }});"""


RULES = {"allow": _answer("YES"), "deny": _answer("NO"), "none": ""}


def _skip_if_unavailable():
    if os.geteuid() != 0:
        pytest.skip("the polkit bed needs root")
    for tool in ("unshare", "nsenter", "setpriv", "dbus-daemon", "dbus-send", "pkexec", _POLKITD):
        if not shutil.which(tool):
            pytest.skip(f"the polkit bed needs {tool}")
    if subprocess.run(["unshare", "--mount", "--net", "true"], capture_output=True).returncode:
        pytest.skip("namespaces are forbidden here")


def _is_closed(folder):
    return not folder.stat().st_mode & stat.S_IXOTH


class PolkitBed:
    """rule: "allow", "deny", "none" (the policy's defaults: a password), or a rule's JavaScript.
    tree: a DESTDIR whose usr/ is laid over /usr, polkit policy included.
    expose: more folders for the user to reach, besides the checkout and the builds.

    `home` is the user's home and working folder, at the same path outside. TMPDIR is `home`/tmp.
    """

    def __init__(self, rule="allow", tree=None, expose=()):
        self._rule = RULES.get(rule, rule)
        self._tree = tree and Path(tree).resolve()
        self._exposed = sorted({Path(folder).resolve() for folder in
                                (SOURCE, BUILD, RELEASE, *expose) if Path(folder).exists()})

    def __enter__(self):
        _skip_if_unavailable()
        with contextlib.ExitStack() as self._cleanup:
            self._state = Path(self._cleanup.enter_context(
                tempfile.TemporaryDirectory(prefix="pmon-polkit-", dir="/tmp")))
            self._state.chmod(0o755)
            self.home = self._folder("home")
            for folder in (self.home, self._folder("home/tmp"), self._folder("home/run", 0o700)):
                os.chown(folder, UID, UID)
            self._make_namespace()
            self._add_user_and_rule()
            if self._tree:
                self._overlay_tree()
            self._expose_folders()
            self._start_daemons()
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *exception):
        self._cleanup.close()

    def command(self, argv, env=None):
        """The command line that runs ARGV as the user. Its process ID becomes ARGV's."""
        variables = {
            "PATH": "/usr/local/bin:/usr/bin:/bin", "LC_ALL": "C.UTF-8", "USER": USER,
            "HOME": self.home, "TMPDIR": self.home / "tmp", "XDG_RUNTIME_DIR": self.home / "run",
            **{name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")},
            **(env or {})}
        return self._inside(
            "setpriv", f"--reuid={UID}", f"--regid={UID}", "--init-groups", "env", "-i", "-C",
            self.home, *(f"{name}={value}" for name, value in variables.items()), *argv)

    def run(self, argv, env=None, timeout=60, **options):
        """Runs ARGV to its end, with no terminal, and captures its output as text."""
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True,
                   "start_new_session": True, **options}
        return subprocess.run(self.command(argv, env), timeout=timeout, **options)

    def popen(self, argv, env=None, **options):
        """Starts ARGV. If it still runs when the bed closes, it is killed."""
        return self._start(self.command(argv, env), **options)

    def _start(self, command, **options):
        process = self._cleanup.enter_context(
            subprocess.Popen(command, **{"start_new_session": True, **options}))
        self._cleanup.callback(process.kill)
        return process

    def _folder(self, name, mode=0o755):
        folder = self._state / name
        folder.mkdir()
        folder.chmod(mode)
        return folder

    def _inside(self, *argv):
        return ["nsenter", f"--target={self._holder.pid}", "--mount", "--net", *map(str, argv)]

    def _as_root(self, *argv):
        subprocess.run(self._inside(*argv), check=True, umask=0o022)

    def _overlay(self, target, *layers):
        lower = ":".join(map(str, layers))
        self._as_root("mount", "-t", "overlay", "-o", f"ro,lowerdir={lower}", "overlay", target)

    def _cover(self, target):
        self._as_root("mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", target)

    def _make_namespace(self):
        self._holder = self._start(
            ["unshare", "--mount", "--net", "--propagation=private", "sh", "-c", "echo; exec cat"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        # Before this line arrives, entering the holder would mean mounting on the host.
        assert self._holder.stdout.readline(), "the namespace could not be made"
        self._cover("/run")

    def _add_user_and_rule(self):
        etc = self._folder("etc")
        files = {
            "passwd": Path("/etc/passwd").read_text()
            + f"{USER}:x:{UID}:{UID}::{self.home}:/bin/sh\n",
            "group": Path("/etc/group").read_text() + f"{USER}:x:{UID}:\n",
            "shadow": f"root:*:19000::::::\n{USER}:{_PASSWORD_HASH}:19000::::::\n"}
        for name, text in files.items():
            (etc / name).write_text(text)
            (etc / name).chmod(0o644)
        self._overlay("/etc", etc, "/etc")
        rules = self._folder("rules")
        (rules / "00-bed.rules").write_text(
            f'polkit.addAdminRule(function () {{ return ["unix-user:{USER}"]; }});\n{self._rule}\n')
        (rules / "00-bed.rules").chmod(0o644)
        self._as_root("mount", "--bind", rules, "/etc/polkit-1/rules.d")

    def _overlay_tree(self):
        top = self._folder("usr")
        # polkitd reads this folder alone, whatever the prefix.
        for name in ("share", "share/polkit-1", "share/polkit-1/actions"):
            actions = self._folder(f"usr/{name}")
        for policy in self._tree.glob("usr/**/polkit-1/actions/*.policy"):
            shutil.copy(policy, actions)
        self._overlay("/usr", top, self._tree / "usr", "/usr")

    def _expose_folders(self):
        """Replaces a closed parent, such as /root, with an open one that holds only our folders."""
        hidden = {}
        for index, folder in enumerate(self._exposed):
            closed = [path for path in (folder, *folder.parents) if _is_closed(path)]
            if closed:
                spare = self._folder(f"spare{index}")
                if _is_closed(folder):
                    self._overlay(spare, self._folder(f"open{index}"), folder)
                else:
                    self._as_root("mount", "--bind", folder, spare)
                hidden[folder] = spare, closed[-1]
        for parent in {parent for _, parent in hidden.values()}:
            self._cover(parent)
        for folder, (spare, _) in hidden.items():
            self._as_root("mkdir", "-p", folder)
            self._as_root("mount", "--bind", spare, folder)

    def _start_daemons(self):
        log = self._cleanup.enter_context(open(self._state / "log", "w"))
        self._as_root("mkdir", "/run/dbus")
        bus = self._start(
            self._inside("dbus-daemon", "--system", "--nofork", "--nopidfile", "--nosyslog",
                         "--print-address"), stdout=subprocess.PIPE, stderr=log)
        address = bus.stdout.readline().decode().strip()
        assert address, (self._state / "log").read_text()
        polkitd = self._start(self._inside("env", "-i", _POLKITD), stdout=log, stderr=log)
        ask = self._inside(
            "dbus-send", f"--bus={address}", "--print-reply", "--dest=org.freedesktop.DBus", "/",
            "org.freedesktop.DBus.GetNameOwner", "string:org.freedesktop.PolicyKit1")
        deadline = time.monotonic() + 60
        while subprocess.run(ask, capture_output=True).returncode:
            assert polkitd.poll() is None and time.monotonic() < deadline, \
                (self._state / "log").read_text()
            time.sleep(0.02)
