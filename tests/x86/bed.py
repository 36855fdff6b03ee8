"""Runs a shell script on Debian's amd64 kernel, under a QEMU that pmu/ has given an x86 PMU.

    done = bed.run("pmon stat -e ipc -- known_loop 1000000", model="alderlake")

The guest is as guest/bed.py describes, but runs the host's own release build, and has perf. The NMI
watchdog is on. Every event happens at the steady rate of rates.ini, three quarters of it in user
mode, so the counts hold under any load of the host.

The first call downloads into build/x86. Where the bed cannot work, the test is skipped.
"""
import functools
import lzma
import platform
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from guest import cross, image, packages, qemu
from support.paths import RELEASE, SOURCE
from x86 import rates
from x86.models import MODELS

CACHE = SOURCE / "build" / "x86"
QEMU = "qemu-system-x86_64"
KERNELS = {"6.12": "linux-image-6.12-amd64", "6.1": "linux-image-amd64"}
# A guest has died with garbage in its flags just after an emulated cmpxchg16b, so it has no cx16.
FEATURES = "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt,+rdtscp,-hypervisor,-svm,-cx16"
# All from mitigations on leave out what only makes the boot slow.
OPTIONS = ("console=ttyS0 quiet panic=-1 tsc=reliable mitigations=off "
           "cryptomgr.notests initcall_blacklist=jent_mod_init,bpf_tcp_ca_kfunc_init")
# Emulated interrupts are slow, and the kernel would lower its sample rate for that.
PRELUDE = "echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent\n"
_preparing = threading.Lock()


def require():
    if platform.machine() != "x86_64":
        pytest.skip("the x86 bed runs the host's own programs, so it needs an x86-64 host")
    qemu.require({QEMU: "qemu-system-x86", "perf": "linux-perf"})
    if "version 7.2." not in subprocess.check_output([QEMU, "--version"], text=True):
        pytest.skip("the emulated x86 PMU works only in QEMU 7.2, which Debian 12 has")


@functools.cache
def _kernel(version):
    """Returns the folder that the kernel and busybox are unpacked in."""
    with qemu.locked(CACHE / version) as folder:
        return packages.sysroot(folder, "amd64", KERNELS[version], ["busybox-static"])


@functools.cache
def _image(busybox, gui):
    files = [path for path in cross.programs_of(RELEASE)
             if gui or path.name not in ("perfmonitor", "red_window")]
    with qemu.locked(CACHE / ("gui" if gui else "cli")) as folder:
        return image.make_image(folder, image.Origin(Path("/"), "x86_64-linux-gnu"), RELEASE, files,
                                gui, [busybox, Path(shutil.which("perf"))])


def _modules(root):
    return {f"/modules/{path.name.removesuffix('.xz')}":
            lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path
            for path in root.glob("usr/lib/modules/*/kernel/arch/x86/events/**/*.ko*")}


def run(script, model, kernel="6.12", options="", files=None, timeout=300, gui=False,
        screen="800x700", wire=None, phases=None):
    """model: of models.py. options: for the kernel.
    wire: the named pipes WIRE.in and WIRE.out become /dev/ttyS1, and idle time takes its time.
    phases: other rates, as for rates.as_variable().
    The others are as for guest/bed.py.
    """
    require()
    with _preparing:
        root = _kernel(kernel)
        base = _image(root / "usr/bin/busybox", gui)
    processor = MODELS[model]
    variables = {"LD_PRELOAD": RELEASE / "tests/x86/x86-pmu.so", **processor.variables(),
                 "BED_RATES": rates.as_variable(processor.design, phases or {})}
    devices = ["-chardev", f"pipe,id=wire,path={wire}",
               "-device", "isa-serial,chardev=wire,index=1"] if wire else []
    return qemu.run(["env", *(f"{name}={value}" for name, value in variables.items()), QEMU,
                     "-M", "pc", "-accel", "tcg", "-nodefaults", *devices,
                     "-icount", "shift=0" if wire else "shift=0,sleep=off",
                     "-cpu", f"{FEATURES},{processor.cpuid},model-id=Emulated {model}",
                     *processor.smp(), "-m", "2048" if gui else "768",
                     "-kernel", next(root.glob("boot/vmlinuz-*")),
                     "-append", f"{OPTIONS} {options}"],
                    base, PRELUDE + script, {**_modules(root), **(files or {})}, screen, timeout)
