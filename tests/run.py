"""The stages of `./dev test`. They run one after another, so that no build disturbs a count."""
import argparse
import json
import os
import re
import subprocess
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor

from support.paths import SOURCE
from support.tally import Tally

JOBS = len(os.sched_getaffinity(0))
SANITIZED = ["-Db_lundef=false", "-Dbuildtype=debug"]
BUILDS = {
    "release": ["-Dwerror=true"],
    "asan": ["-Dwerror=true", "-Db_sanitize=address,undefined", *SANITIZED],
    "tsan": ["-Dwerror=true", "-Db_sanitize=thread", "-Dgui=false", *SANITIZED],
    "fuzz": ["-Dc_args=-fsanitize=fuzzer-no-link", "-Db_sanitize=address,undefined", "-Dgui=false",
             *SANITIZED],
}
# The analyser spends most of its time on functions whose paths it cannot exhaust anyway.
BRIEF_ANALYSIS = [f"--extra-arg={word}" for word in
                  ("-Xclang", "-analyzer-config", "-Xclang", "max-nodes=30000")]
# With the analyser goes its undoing of -Werror, and clang takes g_autoptr variables for unused.
NO_ANALYSIS = ["--checks=-clang-analyzer-*", "--extra-arg=-Wno-error"]
# Short of --full, the analyser reads only the code that is privileged or faces another machine.
ALWAYS_ANALYSED = ("src/helper/", "src/publish/", "src/remote/")
# Only --full runs these under ThreadSanitizer: they have one thread, or others use the same ones.
SPARED_TSAN = re.compile("helper-|catalog_|chart-|history|peaks|stack-store|"
                         "recording_(reader|writer|round|any|sample_)|"
                         "profile-(stacks|shares|names)")
# These hold under any load, so they run side by side.
EMULATED = [["tests/guest"], ["tests/x86", "tests/fuzz"]]
# So do the tests here that have the mark "enduring".
ENDURING = [["tests/soak"], ["tests/install"]]


def quietly(*command, **options):
    """Shows the output only of a command that fails."""
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="replace", **options)
    if done.returncode:
        print(done.stdout)
    return done.returncode == 0


def files(*patterns):
    return sorted(str(path.relative_to(SOURCE)) for folder in ("src", "data", "po", "tests")
                  for pattern in patterns for path in (SOURCE / folder).rglob(pattern))


class Run:
    def __init__(self, is_full):
        self.is_full = is_full
        self.tally = Tally()

    def build(self, name, target="all", **variables):
        folder = SOURCE / "build" / name
        is_set_up = (folder / "build.ninja").exists() or quietly(
            "meson", "setup", folder, *BUILDS[name], env={**os.environ, **variables})
        self.tally.add(f"build/{name}",
                       is_set_up and quietly("ninja", "-C", folder, "-k0", f"-j{JOBS}", target))

    def style(self):
        for command in (["clang-format", "--dry-run", "--Werror", *files("*.c", "*.h")],
                        ["shellcheck", "dev", ".ci/run", *files("*.sh", "*.bash")],
                        ["flake8", *files("*.py")]):
            self.tally.add(command[0], quietly(*command))

    def lint(self):
        self.style()
        # A file that is built in several variants is analysed in one.
        commands = json.loads((SOURCE / "build/release/compile_commands.json").read_text())
        folder = SOURCE / "build" / "tidy"
        folder.mkdir(exist_ok=True)
        (folder / "compile_commands.json").write_text(
            json.dumps(list({entry["file"]: entry for entry in commands}.values())))

        def tidy(path):
            depth = ([] if self.is_full else BRIEF_ANALYSIS if path.startswith(ALWAYS_ANALYSED)
                     else NO_ANALYSIS)
            return quietly("clang-tidy", "--quiet", "-p", folder, *depth, path)

        with ThreadPoolExecutor(JOBS) as pool:
            self.tally.add("clang-tidy", all(list(pool.map(tidy, files("*.c")))))

    def _count(self, name, commands, add):
        """Runs COMMANDS, which are {log: command}, at once, and hands each log to ADD. A failure
        that a log lacks still counts."""
        for log in commands:
            log.unlink(missing_ok=True)
        running = {log: subprocess.Popen(command, stdin=subprocess.DEVNULL)
                   for log, command in commands.items()}
        for log, status in [(log, process.wait()) for log, process in running.items()]:
            failures_before = len(self.tally.failures)
            add(log.read_text())
            if status and len(self.tally.failures) == failures_before:
                self.tally.add(f"{name} (status {status})", False)

    def meson_test(self, name):
        folder = SOURCE / "build" / name
        tests = json.loads((folder / "meson-info" / "intro-tests.json").read_text())
        chosen = [test["name"] for test in tests if not SPARED_TSAN.match(test["name"])
                  and "full" not in str(test["suite"])]
        command = ["meson", "test", "-C", folder, "--no-rebuild", "--print-errorlogs",
                   "--num-processes=1",
                   "--test-args=-m=slow" if self.is_full else "--no-suite=full",
                   *(chosen if name == "tsan" and not self.is_full else [])]
        self._count(name, {folder / "meson-logs" / "testlog.json": command},
                    lambda text: self.tally.add_meson_log(name, text))

    def pytest(self, *selections, marks="not enduring"):
        commands = {}
        for number, selection in enumerate(selections):
            log = SOURCE / "build" / f"pytest{number}.xml"
            commands[log] = [sys.executable, "-m", "pytest", *selection, "-q", "--durations=10",
                             "--continue-on-collection-errors", f"--junitxml={log}",
                             "-m", marks if self.is_full else "not full"]
        self._count("pytest", commands, self.tally.add_junit)

    def endure(self):
        fuzzing = [f"tests/fuzz/test_fuzz.py::test_for_minutes[{path.stem.removeprefix('fuzz_')}]"
                   for path in sorted(SOURCE.glob("tests/fuzz/fuzz_*.c"))]
        if self.is_full:
            self.pytest(*ENDURING, fuzzing[::2], fuzzing[1::2], marks="enduring")


STAGES = {
    "release": lambda run: run.build("release"),
    "lint": Run.lint,
    "asan": lambda run: run.build("asan"),
    "asan-tests": lambda run: run.meson_test("asan"),
    "fuzzers": lambda run: run.build("fuzz", "fuzzers", CC="clang", CXX="clang++"),
    "emulated": lambda run: run.pytest(*EMULATED),
    "enduring": Run.endure,
    "pytest": lambda run: run.pytest(
        ["tests", *(f"--ignore={folder}" for folders in EMULATED for folder in folders)]),
    "tsan": lambda run: run.build("tsan"),
    "tsan-tests": lambda run: run.meson_test("tsan"),
}
QUICK_STAGES = {
    "style": Run.style,
    "asan": STAGES["asan"],
    "asan-tests": STAGES["asan-tests"],
    "release": lambda run: run.build("release", "src/pmon"),
    "pytest": lambda run: run.pytest(("tests/test_layers.py", "tests/cli", *(
        f"--ignore=tests/cli/test_{name}.py" for name in ("accidents", "endings", "limits")))),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="add the slow tests")
    parser.add_argument("--quick", action="store_true", help="only the engine and the command")
    parser.add_argument("stages", nargs="*", metavar="STAGE", help=", ".join(STAGES))
    options = parser.parse_args()
    stages = QUICK_STAGES if options.quick else STAGES
    if unknown := set(options.stages) - set(stages):
        parser.error(f"there is no stage {unknown.pop()}")

    os.chdir(SOURCE)
    sys.stdout.reconfigure(line_buffering=True)
    # Left alone, UBSan prints its finding and the test passes.
    os.environ.setdefault("UBSAN_OPTIONS", "halt_on_error=1:print_stacktrace=1")
    # LeakSanitizer of GCC 12 and LLVM 14 can misread a late-loaded library's TLS, and crash.
    os.environ.setdefault("LSAN_OPTIONS", "intercept_tls_get_addr=0")
    run, seconds = Run(options.full), {}
    for name in options.stages or stages:
        print(f"== {name}")
        start = time.monotonic()
        try:
            stages[name](run)
        except Exception:
            traceback.print_exc(file=sys.stdout)
            run.tally.add(f"stage {name}", False)
        seconds[name] = time.monotonic() - start

    print("\n" + ", ".join(f"{name} {spent:.0f} s" for name, spent in seconds.items()))
    for failure in run.tally.failures:
        print(f"FAILED {failure}")
    print(run.tally)
    return bool(run.tally.failures)


if __name__ == "__main__":
    sys.exit(main())
