"""The guest bed itself, and unlocking on a kernel that refuses everything."""
import errno
import struct
import zlib

import pytest

from guest import bed
from support import unlock


def test_ordinary_user_counts_instructions_through_the_helper():
    done = bed.run("""
        cat /proc/sys/kernel/perf_event_paranoid >/out/paranoid
        as_user unlock_client instructions direct >/out/locked
        as_user unlock_client start instructions cpu child threads
    """)
    assert (done.returncode, done.stderr, done.files["paranoid"]) == (0, "", b"3\n")
    assert unlock.results(done.files["locked"].decode()) == {
        "instructions": -errno.EACCES, "direct": -errno.EACCES}
    got = unlock.results(done.stdout)
    assert got["instructions"] == pytest.approx(20_000_000, rel=0.001)
    assert min(got["cpu"], got["child"]) > 0


def test_files_status_and_topology():
    done = bed.run("""
        cat note /sys/devices/system/cpu/cpu3/topology/thread_siblings_list
        touch_pages 10 && as_user id -un >&2
        exit 7
    """, smp=bed.SMT, files={"note": "hello\n"})
    assert (done.returncode, done.stdout, done.stderr) == (7, "hello\n2-3\n", "user\n")


@pytest.mark.full
def test_timeout_tells_what_was_printed():
    with pytest.raises(TimeoutError, match="so far"):
        bed.run("echo so far; while :; do :; done", timeout=30)


@pytest.mark.full
def test_screenshot():
    done = bed.run("""
        mkfifo drawn
        as_user red_window >drawn &
        read -r line <drawn
        screenshot window
    """, gui=True, screen="400x300", timeout=600)
    png = done.files["window.png"]
    assert struct.unpack_from(">II", png, 16) == (400, 300)
    pixels = zlib.decompress(png[41:-16])
    assert pixels.count(b"\xff\x00\x00" * 10) > 100
    assert b"\xff\xff\xff" * 5 in pixels
