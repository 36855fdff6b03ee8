"""A machine named "far": the real ssh, with the real sshd as its proxy command, so without a port.

The far end is this machine, in a mount namespace that gives sshd its folder and its user.
"""
import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support.desktop import wait_for
from support.paths import PMON
from support.unpacked import unpacked

PASSWORD = "open sesame"
HASH = "$5$perfmon$O9Y/ROTYTdA5rPJuNPNcpaVBrHGWk4SdrIrOgwwGXg4"
NOISE = r"printf 'Hi!\033[2J\377\0\nPerfMonitor agent, protocol ?'; echo 'You have mail.' >&2"


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


class Server:
    def __init__(self, folder, pmon=PMON):
        if not shutil.which("ssh"):
            pytest.skip("this needs openssh-client")
        if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
            pytest.skip("sshd's private mounts need root")
        sshd = unpacked("openssh-server") / "usr/sbin/sshd"
        self.folder, self.home, self.bin = folder, folder / "home", folder / "far-bin"
        for name in ("home", "bin", "far-bin"):
            (folder / name).mkdir(parents=True)
        (self.bin / "pmon").symlink_to(pmon)
        for key in ("host_key", "user_key"):
            subprocess.run(["ssh-keygen", "-qN", "", "-t", "ed25519", "-f", folder / key],
                           check=True)
        self.known_hosts = folder / "known_hosts"
        self.known_hosts.write_text("far " + (folder / "host_key.pub").read_text())
        self.set_login(NOISE)
        (folder / "passwd").write_text("root:x:0:0::/root:/bin/sh\n"
                                       "sshd:x:65533:65534::/run/sshd:/bin/false\n"
                                       f"admin:{HASH}:0:0::{self.home}:/bin/sh\n")
        (folder / "sshd_config").write_text(f"""
            HostKey {folder}/host_key
            AuthorizedKeysFile {folder}/user_key.pub
            ForceCommand {folder}/login
            PermitRootLogin yes
            KbdInteractiveAuthentication no
            StrictModes no
            UsePAM no
        """)
        script(folder / "proxy", f"""
            [ -e {folder}/down ] && echo 'ssh: connect to host far port 22: No route to host' >&2 &&
                exit 1
            echo $$ >{folder}/sshd.pid
            exec unshare --mount sh -c 'mount -t tmpfs none /run && mkdir /run/sshd &&
                mount --bind {folder}/passwd /etc/passwd &&
                exec {sshd} -i -f {folder}/sshd_config -E {folder}/sshd.log'
        """)
        (folder / "ssh_config").write_text(f"""
            ProxyCommand {folder}/proxy
            User admin
            IdentityFile {folder}/user_key
            IdentitiesOnly yes
            IdentityAgent none
            UserKnownHostsFile {self.known_hosts}
            GlobalKnownHostsFile /dev/null
            KexAlgorithms curve25519-sha256
        """)
        script(folder / "bin/ssh", f'exec {shutil.which("ssh")} -F {folder}/ssh_config "$@"')
        self.env = {"PATH": f"{folder}/bin:{os.environ['PATH']}"}

    def set_login(self, commands):
        """What the far shell does before it runs the command."""
        kept = " ".join(f"{name}={shlex.quote(value)}" for name, value in os.environ.items()
                        if name.endswith("SAN_OPTIONS"))
        script(self.folder / "login", f"""
            export PATH={self.bin}:/usr/bin:/bin LC_ALL=C.UTF-8 {kept}
            echo $$ >{self.folder}/agent.pid
            {commands}
            eval "$SSH_ORIGINAL_COMMAND"
        """)

    def want_password(self):
        (self.folder / "user_key.pub").unlink()

    def pid(self, name):
        return int((self.folder / f"{name}.pid").read_text())

    def agent_counters(self):
        try:
            return sum("perf_event" in os.readlink(path)
                       for path in Path(f"/proc/{self.pid('agent')}/fd").iterdir())
        except FileNotFoundError:
            return 0

    def cut(self):
        """Returns once the agent has let go of its counters."""
        (self.folder / "down").touch()
        os.kill(self.pid("sshd"), signal.SIGKILL)
        wait_for(lambda: not self.agent_counters(), "the agent's counters to close")

    def mend(self):
        (self.folder / "down").unlink()
