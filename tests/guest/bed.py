"""Runs a shell script on Debian's arm64 kernel under QEMU, which emulates a PMU.

    done = bed.run("as_user pmon stat --unlock -e instructions:u -- touch_pages 10")

The script runs as root in busybox's sh, in /tmp. On its PATH are pmon, the programs of
tests/workloads and tests/guest, and a pkexec that always says yes. `as_user COMMAND` runs as an
ordinary user. Files left in /out come back. With gui=True there are also the window, an X server,
xdotool and `screenshot NAME`, which comes back as NAME.png.

The first call downloads and builds into build/guest. Where that cannot work, the test is skipped.
"""
import base64
import contextlib
import dataclasses
import fcntl
import functools
import io
import platform
import re
import shutil
import subprocess
import tarfile
import tempfile
import threading
from pathlib import Path

import pytest

from guest import cross, image, packages, xwd
from support.paths import SOURCE

CACHE = SOURCE / "build" / "guest"
TOOLS = {"qemu-system-aarch64": "qemu-system-arm", "cpio": "cpio",
         f"{cross.TRIPLET}-gcc": "gcc-aarch64-linux-gnu"}
# Two cores of two threads: the siblings are 0-1 and 2-3.
SMT = "4,cores=2,threads=2"
REPORT_SECONDS = 30


@dataclasses.dataclass
class Result:
    returncode: int
    stdout: str
    stderr: str
    files: dict  # name under /out: bytes


def _skip_if_unavailable():
    if platform.freedesktop_os_release().get("ID") != "debian":
        pytest.skip("the guest is made of Debian's packages, so it needs a Debian host")
    for tool, package in TOOLS.items():
        if not shutil.which(tool):
            pytest.skip(f"the guest needs the package {package}")


@functools.cache
def prepare(gui=False):
    """Returns the kernel's path and the initramfs, made once in each process."""
    _skip_if_unavailable()
    folder = CACHE / ("gui" if gui else "cli")
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        sysroot = packages.sysroot(folder, gui)
        build, files = cross.build_programs(folder, sysroot, gui)
        return (next(sysroot.glob("boot/vmlinuz-*")),
                image.make_image(folder, sysroot, build, files, gui))


def _write_initramfs(folder, base, files):
    tree, archive = folder / "tree", folder / "initramfs"
    for name, content in files.items():
        path = tree / Path("/tmp", name).relative_to("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            (shutil.copytree if content.is_dir() else shutil.copy)(content, path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    image.open_to_all(tree)
    # The kernel unpacks one archive after another.
    archive.write_bytes(base)
    image.pack(tree, archive)
    return archive


def _boot(command, timeout):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, bufsize=0) as qemu:
        chunks = []
        reader = threading.Thread(target=lambda: chunks.append(qemu.stdout.read()))
        reader.start()
        try:
            reader.join(timeout)
            if reader.is_alive():
                with contextlib.suppress(BrokenPipeError):
                    qemu.stdin.write(b"\n")
                reader.join(REPORT_SECONDS)
        finally:
            qemu.kill()
            reader.join()
    return chunks[0].decode(errors="replace")


def _read_result(console):
    found = re.search(r"<result>(.*)</result>", console, re.S)
    if not found:
        raise RuntimeError(f"The guest gave no result. Its console:\n{console[-6000:]}")
    with tarfile.open(fileobj=io.BytesIO(base64.b64decode(found[1]))) as archive:
        sent = {member.name: archive.extractfile(member).read()
                for member in archive if member.isfile()}
    status, stdout, stderr = (sent.pop(f"result/{name}", b"").decode(errors="replace")
                              for name in ("status", "stdout", "stderr"))
    if "result/late" in sent:
        raise TimeoutError(f"The script did not end. It printed:\n{stdout}\n{stderr}")
    files = {name.removeprefix("out/"): content for name, content in sent.items()}
    for name in [name for name in files if name.endswith(".xwd")]:
        files[name.removesuffix(".xwd") + ".png"] = xwd.to_png(files.pop(name))
    return Result(int(status), stdout, stderr, files)


def run(script, cpu="cortex-a57", smp=1, shift=0, files=None, timeout=120, gui=False,
        screen="800x700", skip_idle=True):
    """cpu, smp: as for QEMU. Counts are exact only with smp=1.
    shift: an instruction takes 2**shift ns. With None, time is real and instructions do not count.
    files: {path in the guest, from /tmp: text, bytes or the Path of a file or folder}.
    timeout: in the host's seconds; TimeoutError then carries the output so far.
    skip_idle: the guest's clock jumps over time in which every CPU sleeps.
    """
    kernel, base = prepare(gui)
    icount = [] if shift is None else ["-icount", f"shift={shift}" + ",sleep=off" * skip_idle]
    with tempfile.TemporaryDirectory(prefix="pmon-guest-") as folder:
        initramfs = _write_initramfs(
            Path(folder), base, {**(files or {}), "/job/script": script, "/job/screen": screen})
        return _read_result(_boot([
            "qemu-system-aarch64", "-M", "virt,gic-version=3", "-accel", "tcg", "-cpu", cpu,
            "-smp", str(smp),
            "-m", "1536" if gui else "512", *icount, "-nic", "none", "-display", "none",
            "-monitor", "none", "-serial", "stdio", "-no-reboot", "-kernel", kernel,
            "-initrd", initramfs,
            "-append", "console=ttyAMA0 quiet panic=-1 cryptomgr.notests"], timeout))
