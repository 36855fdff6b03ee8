"""-o FILE is neither made nor replaced until there is a result to put in it."""
import os
import subprocess

import pytest

from cli.driving import PATIENCE_S, command, in_namespace, need_permission, pmon, running

EARLIER = "an earlier result\n" * 100


@pytest.fixture(params=["record", "stat", "profile"])
def way(request):
    need_permission("own_programs")
    return [request.param, "-e", "page-faults"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "output"


@pytest.mark.parametrize("rest, wrap, status", [
    (["--", "no-such-program"], [], 127),
    (["--", "/"], [], 126),
    (["-e", "cpu/no=such/x", "--", "true"], [], 2),
    (["--", "true"], ["prlimit", "--fsize=10"], 1),
], ids=["mistyped", "not-runnable", "wrong-event", "size-limit"])
def test_failure_leaves_the_file_as_it_was(way, path, rest, wrap, status):
    pmon(*way, "-o", path, *rest, wrap=wrap, status=status)
    assert not path.exists()
    path.write_text(EARLIER)
    pmon(*way, "-o", path, *rest, wrap=wrap, status=status)
    assert path.read_text() == EARLIER


def test_full_disk_leaves_no_empty_file(way, path):
    folder = path.parent
    script = f"mount -t tmpfs -o size=4k tmpfs {folder}; echo full >{folder}/other"
    wrap = [*in_namespace("mount", script), "sh", "-c", f'"$@"; s=$?; ls {folder}; exit $s', "sh"]
    done = pmon(*way, "-o", path, "--", "true", wrap=wrap, status=1)
    assert "No space left on device" in done.stderr and done.stdout == "other\n"


def test_result_replaces_the_content_in_place(way, path):
    path.write_text(EARLIER)
    link = path.with_name("link")
    os.link(path, link)
    pmon(*way, "-o", path, "--", "true")
    assert "page-faults" in link.read_text() and "earlier" not in link.read_text()


def test_link_that_points_nowhere_stays(way, path):
    target = path.with_name("target")
    path.symlink_to(target)
    pmon(*way, "-o", path, "--", "no-such-program", status=127)
    assert path.is_symlink() and not target.exists()
    pmon(*way, "-o", path, "--", "true")
    assert "page-faults" in target.read_text()


def test_unwritable_file_is_refused_before_the_command_runs(way, path):
    done = pmon(*way, "-o", path / "below", "--", "echo", "ran", status=1)
    assert "No such file or directory" in done.stderr and not done.stdout


def test_own_stream_keeps_what_the_command_wrote(way, path):
    with path.open("w") as stream:
        subprocess.run(command(*way, "-o", "/dev/stdout", "--", "echo", "ran"), stdout=stream,
                       check=True, timeout=PATIENCE_S)
    assert "ran\n" in path.read_text() and "page-faults" in path.read_text()


def test_named_pipe_waits_for_its_reader_and_says_so(way, path):
    os.mkfifo(path)
    with running(command(*way, "-o", path, "--", "true"), stderr=subprocess.PIPE) as process:
        assert any("Waiting for a program to read" in line for line in process.stderr)
        assert "page-faults" in path.read_text()
        assert process.wait(PATIENCE_S) == 0


def test_closed_streams_stay_closed(way, path):
    closed = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"]
    pmon(*way, "-o", path, "--", "test", "!", "-e", "/proc/self/fd/2", wrap=closed)
    assert "page-faults" in path.read_text()
    pmon(*way, "--", "true", wrap=closed, status=1)
