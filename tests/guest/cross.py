"""Building the project for the guest."""
import json
import shutil
from pathlib import Path

from guest.packages import call
from support.paths import SOURCE

TRIPLET = "aarch64-linux-gnu"
PROGRAM_FOLDERS = ("src", "tests/workloads", "tests/guest")
OTHER_PROGRAMS = ("unlock_client", "measure", "publisher", "user_reads")


def _cross_file(sysroot):
    libraries = sysroot / "usr" / "lib" / TRIPLET
    compile_args = [f"--sysroot={sysroot}"]
    link_args = compile_args + [f"-L{libraries}", f"-Wl,-rpath-link,{libraries}"]
    # The sysroot's own copies of these are for arm64.
    generators = "\n".join(f"{name} = '{shutil.which(name)}'" for name in (
        "glib-compile-resources", "glib-compile-schemas") if shutil.which(name))
    return f"""[binaries]
c = '{TRIPLET}-gcc'
ar = '{TRIPLET}-ar'
strip = '{TRIPLET}-strip'
pkgconfig = 'pkg-config'
pkg-config = 'pkg-config'
{generators}
[built-in options]
c_args = {compile_args}
c_link_args = {link_args}
[properties]
needs_exe_wrapper = true
sys_root = '{sysroot}'
pkg_config_libdir = ['{libraries}/pkgconfig', '{sysroot}/usr/share/pkgconfig']
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
"""


def _is_wanted(target, build):
    path = Path(target["filename"][0])
    return target["type"] in ("executable", "shared library") and (
        path.name in OTHER_PROGRAMS
        or any(path.is_relative_to(build / folder) for folder in PROGRAM_FOLDERS))


def programs_of(build):
    """The programs and libraries of a build that a guest gets."""
    targets = json.loads((build / "meson-info" / "intro-targets.json").read_text())
    return [Path(target["filename"][0]) for target in targets if _is_wanted(target, build)]


def build_programs(folder, sysroot, gui):
    """Brings FOLDER/build up to date. Returns it, and the programs and libraries for the guest."""
    build, cross = folder / "build", folder / "cross.ini"
    text = _cross_file(sysroot)
    if not (build / "build.ninja").exists() or not cross.exists() or cross.read_text() != text:
        shutil.rmtree(build, ignore_errors=True)
        cross.write_text(text)
        call(["meson", "setup", build, SOURCE, "--cross-file", cross, "-Doptimization=1",
              "-Dgui=" + ("true" if gui else "false")])
    call(["ninja", "-C", build, "build.ninja"])
    files = programs_of(build)
    call(["ninja", "-C", build, *(path.relative_to(build) for path in files)])
    return build, files
