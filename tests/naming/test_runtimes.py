"""Real runtimes under pmon profile: the names of their code, and advice on the flags they lack."""
import contextlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cli.driving import PATIENCE_S, command, need_permission, need_tool, pmon, running
from naming.asking import run

NODE_FLAGS = ["--perf-basic-prof", "--interpreted-frames-native-stack"]
JAVA_FLAGS = ["-XX:+PreserveFramePointer", "-XX:+UnlockDiagnosticVMOptions",
              "-XX:+DumpPerfMapAtExit"]
# Each prints its process ID, and works for a fixed time of the CPU.
SCRIPTS = {
    "app.js": """console.log(process.pid)
function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }
function work() { while (process.cpuUsage().user < 400000) fib(25) }
work()""",
    "app.py": """import os, time
print(os.getpid())
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
def work():
    while time.process_time() < 0.3: fib(12)
work()""",
    "App.java": """public class App {
    static long fib(long n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
    public static void main(String[] waits) throws Exception {
        System.out.println(ProcessHandle.current().pid());
        if (waits.length > 0) System.in.read();
        var clock = java.lang.management.ManagementFactory.getThreadMXBean();
        long end = clock.getCurrentThreadCpuTime() + 400_000_000;
        while (clock.getCurrentThreadCpuTime() < end) fib(25);
        if (waits.length > 0) { System.out.println(); System.in.read(); }
    }
}"""}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    need_permission("own_programs")
    folder = tmp_path_factory.mktemp("runtimes")
    for name, text in SCRIPTS.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def java(folder):
    need_tool("java")
    run("javac", "App.java", cwd=folder)
    return "java"


@pytest.fixture(scope="module")
def python():
    # One on the PATH may be a version manager's stand-in for a Python that is not chosen.
    for found in filter(None, (shutil.which(f"python3.{minor}") for minor in range(12, 20))):
        done = subprocess.run([found, "-c", "import sys; print(sys.executable)"],
                              capture_output=True, text=True)
        if done.returncode == 0:
            return done.stdout.strip()
    pytest.skip("this needs Python 3.12 or later")


def remove_map(pid):
    Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)


def profile(folder, *argv, env=None):
    """The folded stacks, and what pmon said."""
    done = pmon("profile", "--format", "folded", "-o", "folded", "--", *argv, cwd=folder, env=env)
    remove_map(int(done.stdout))
    return (folder / "folded").read_text(), done.stderr


def test_node(folder):
    need_tool("node")
    stacks, said = profile(folder, "node", NODE_FLAGS[0], "app.js",
                           env={"NODE_OPTIONS": NODE_FLAGS[1]})
    assert ";work;fib;fib" in stacks and "JS:" not in stacks
    assert "Node" not in said


def test_node_without_flags(folder):
    need_tool("node")
    assert f"start Node with {' '.join(NODE_FLAGS)}." in profile(folder, "node", "app.js")[1]


def test_python(folder, python):
    stacks, said = profile(folder, python, "-X", "perf", "app.py")
    assert any(";<module> app.py;" in line and ";work;" in line and ";fib;" in line
               for line in stacks.splitlines())
    assert "Python" not in said


def test_python_without_flag(folder, python):
    assert "start it with -X perf." in profile(folder, python, "app.py")[1]


def test_python_that_runs_these_tests(folder):
    said = profile(folder, sys.executable, "-X", "perf", "app.py")[1]
    assert ("use Python 3.12 or later" in said) == (sys.version_info < (3, 12))


def test_java_map_at_exit(folder, java):
    stacks, said = profile(folder, java, *JAVA_FLAGS, "App")
    assert ";App.fib(long);App.fib(long)" in stacks
    assert "Java" not in said


@pytest.mark.full
def test_java_without_frame_pointers_has_no_guessed_callers(folder, java):
    stacks, said = profile(folder, java, *JAVA_FLAGS[1:], "App")
    lines = [line for line in stacks.splitlines() if "App.fib" in line]
    assert lines and all(line.startswith("java;[cut];App.fib(long)") for line in lines)
    assert JAVA_FLAGS[0] in said and "jcmd" not in said


@pytest.mark.full
def test_java_map_on_request(folder, java):
    need_tool("jcmd")
    output = folder / "ranking"
    argv = command("profile", "--json", "-o", output, "--", java, JAVA_FLAGS[0], "App", "waits")
    with running(argv, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                 stderr=subprocess.PIPE) as process, contextlib.ExitStack() as cleanup:
        pid = int(process.stdout.readline())
        cleanup.callback(remove_map, pid)
        os.write(process.stdin.fileno(), b"\n")
        process.stdout.readline()
        run("jcmd", pid, "Compiler.perfmap")
        said = process.communicate(timeout=PATIENCE_S)[1]
    assert json.loads(output.read_text())["functions"][0]["name"] == "App.fib(long)"
    assert "jcmd" not in said + output.read_text()
