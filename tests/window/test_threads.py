"""The heat map of a program's threads, and following a container."""
import shutil

import pytest

from support.crew import Crew
from support.desktop import wait_for
from support.paths import MACHINES
from window.user import events

pytestmark = pytest.mark.usefixtures("may_count")


def test_threads_come_and_go_and_a_click_graphs_one(user):
    with Crew() as crew:
        early = crew.order("start", "early")
        window = user.launch("-p", crew.pid, *events("task-clock"))
        window.setting("Find the Cause", "Each Thread")
        window.wait_graph(0, "Each thread: ")
        window.point_at(0, share=0.99, depth=0.9)
        window.wait_graph(0, description=rf"^early \({early}\): ")
        late = crew.order("start", "<b>late")
        crew.order("end", "early")

        def points_at_late():
            for share in 0.98, 0.99:
                window.point_at(0, share=share, depth=0.9)
            return window.graphs()[0].description.startswith(f"<b>late ({late}): ")
        wait_for(points_at_late, window.graphs)
        window.click(0, depth=0.9)
        child = window.wait_child(f"PerfMonitor – <b>late ({late})")
        child.point_away()
        child.wait_live()
        crew.order("end", "<b>late")
        child.wait_title(f"PerfMonitor – <b>late ({late}) – Ended")
        window.press("Down", "Down", "Return")
        window.wait_node(f"thread {early}")
        window.press("ctrl+h")
        window.wait_live()


def test_the_chooser_lists_containers_with_their_load(user, tmp_path):
    root = tmp_path / "machine"
    hierarchy, identity = root / "sys/fs/cgroup", "3f2a9c81b07e" + "0" * 52
    for name in ("", "system.slice", "system.slice/nginx.service",
                 f"system.slice/docker-{identity}.scope"):
        folder = hierarchy / name
        folder.mkdir(parents=True)
        (folder / "cgroup.procs").write_text("1\n" if "/" in name else "")
        (folder / "cgroup.events").write_text("populated 1\n")
        (folder / "cpu.stat").write_text("usage_usec 5\n")
    shutil.copytree(MACHINES / "vm", root, symlinks=True, dirs_exist_ok=True)
    (root / "proc/self").mkdir(exist_ok=True)
    (root / "proc/self/mounts").write_text("none /sys/fs/cgroup cgroup2 rw 0 0\n")
    window = user.launch("--sysroot", root)
    window.setting("Follow a Process")
    window.wait_dialog("Follow a Process or Container")
    window.keys("alt+c")
    window.wait_node(r"^nginx.service +0 % of a CPU")
    window.type("3f2a")
    window.wait_gone("^nginx")
    window.keys("Return")
    window.wait_child("PerfMonitor – docker 3f2a9c81b07e")
