"""Boots a guest, hands it a script, and takes back what that printed and left in /out."""
import base64
import contextlib
import dataclasses
import fcntl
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

from guest import image, xwd

REPORT_SECONDS = 30


@dataclasses.dataclass
class Result:
    returncode: int
    stdout: str
    stderr: str
    files: dict  # name under /out: bytes


def require(tools):
    """Skips the test unless the host has TOOLS, which are {program: its package}."""
    if platform.freedesktop_os_release().get("ID") != "debian":
        pytest.skip("the guest is made of Debian's packages, so it needs a Debian host")
    for tool, package in {"cpio": "cpio", **tools}.items():
        if not shutil.which(tool):
            pytest.skip(f"the guest needs the package {package}")


@contextlib.contextmanager
def locked(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield folder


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


def run(command, base, script, files, screen, timeout):
    """COMMAND starts QEMU with a kernel, and BASE is the initramfs that image.py made."""
    with tempfile.TemporaryDirectory(prefix="pmon-guest-") as folder:
        initramfs = _write_initramfs(
            Path(folder), base, {**(files or {}), "/job/script": script, "/job/screen": screen})
        return _read_result(_boot([*command, "-display", "none", "-monitor", "none", "-serial",
                                   "stdio", "-no-reboot", "-initrd", initramfs], timeout))
