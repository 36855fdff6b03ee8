"""Runs a shell script on Debian's arm64 kernel under QEMU, which emulates a PMU.

    done = bed.run("as_user pmon stat --unlock -e instructions:u -- touch_pages 10")

The script runs as root in busybox's sh, in /tmp. On its PATH are pmon, the programs of
tests/workloads and tests/guest, and a pkexec that always says yes. `as_user COMMAND` runs as an
ordinary user. Files left in /out come back. With gui=True there are also the window, an X server,
xdotool and `screenshot NAME`, which comes back as NAME.png.

The first call downloads and builds into build/guest. Where that cannot work, the test is skipped.
"""
import functools

from guest import cross, image, packages, qemu
from support.paths import SOURCE

CACHE = SOURCE / "build" / "guest"
TOOLS = {"qemu-system-aarch64": "qemu-system-arm", f"{cross.TRIPLET}-gcc": "gcc-aarch64-linux-gnu"}
KERNEL = "linux-image-cloud-arm64"
BASE = ["busybox-static", "libc6-dev", "libglib2.0-dev", "libjson-glib-dev", "libpfm4-dev",
        "libdw-dev", "libiberty-dev", "liblzma-dev", "libmicrohttpd-dev", "libc-bin"]
GUI = ["libgtk-4-dev", "xvfb", "xdotool", "fonts-dejavu-core"]
# Two cores of two threads: the siblings are 0-1 and 2-3.
SMT = "4,cores=2,threads=2"


@functools.cache
def prepare(gui=False):
    """Returns the kernel's path and the initramfs, made once in each process."""
    qemu.require(TOOLS)
    with qemu.locked(CACHE / ("gui" if gui else "cli")) as folder:
        sysroot = packages.sysroot(folder, "arm64", KERNEL, BASE + GUI if gui else BASE)
        build, files = cross.build_programs(folder, sysroot, gui)
        return (next(sysroot.glob("boot/vmlinuz-*")),
                image.make_image(folder, image.Origin(sysroot, cross.TRIPLET), build, files, gui,
                                 [sysroot / "usr/bin/busybox"]))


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
    return qemu.run(["qemu-system-aarch64", "-M", "virt,gic-version=3", "-accel", "tcg",
                     "-cpu", cpu, "-smp", str(smp), "-m", "1536" if gui else "512", *icount,
                     "-nic", "none", "-kernel", kernel,
                     "-append", "console=ttyAMA0 quiet panic=-1 cryptomgr.notests"],
                    base, script, files, screen, timeout)
