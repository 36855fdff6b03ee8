"""The shipped units under the real systemd, at Debian's perf_event_paranoid of 3."""
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from exporter.serving import samples
from support.paths import RELEASE, SOURCE
from x86 import bed, known

PROGRAMS = ["/usr/lib/systemd/systemd", "/usr/bin/systemd-sysusers", "/usr/bin/systemctl"]
# Its sandboxes need a root that can be moved, which the first one cannot.
SCRIPT = """
    echo 3 >/proc/sys/kernel/perf_event_paranoid
    mkdir /new; mount -t tmpfs none /new
    cp -a /usr /bin /lib* /etc /build /new; cp -a /tmp/root/usr /tmp/root/etc /new
    cd /new; mkdir -p dev proc sys run tmp var/tmp out; mount --bind /out out
    mount -t devtmpfs none dev; mount -t sysfs none sys; mount -t cgroup2 none sys/fs/cgroup
    container=guest unshare -pfm sh -c 'mount --move . / && exec chroot . \\
        /usr/lib/systemd/systemd --unit=check.service --log-target=kmsg'
    dmesg >/out/log
"""
CHECK = """
    systemctl start perfmonitor-exporter
    fetch() { until wget -qO /out/$1 127.0.0.1:9739/metrics && grep -q 'enabled.* [1-9]' /out/$1
        do sleep 1; done; }
    fetch machine
    cat /proc/$(systemctl show -P MainPID perfmonitor-exporter)/status >/out/exporter
    cat /proc/$(pidof perfmonitor-helper)/status >/out/helper
    as_user pmon serve --helper /run/perfmonitor-helper.socket 2>/out/stranger
    mkdir -p /etc/default; echo 'ARGS="-G check"' >/etc/default/perfmonitor-exporter
    systemctl restart perfmonitor-exporter
    fetch cgroup
    systemctl stop perfmonitor-exporter; sleep 1
    { pidof perfmonitor-helper; ls /run/perfmonitor*; } >/out/left
"""


def system_files():
    files = {}
    for program in PROGRAMS:
        needed = re.findall(r"=> (\S+)", subprocess.check_output(["ldd", program], text=True))
        for path in program, *needed:
            files[re.sub("^/lib/", "/usr/lib/", path)] = Path(path)
    for unit in (*RELEASE.glob("data/*.service"), *SOURCE.glob("data/systemd/*.socket")):
        text = re.sub(r"=/\S+/(pmon|perfmonitor-helper) ", lambda found: "=/build/src/"
                      + "helper/" * (found[1] != "pmon") + found[1] + " ", unit.read_text())
        files[f"/etc/systemd/system/{unit.name}"] = text
    for name in "sysinit", "basic":
        files[f"/etc/systemd/system/{name}.target"] = "[Unit]\n"
    files["/etc/systemd/system/check.service"] = (
        "[Unit]\nSuccessAction=exit-force\nFailureAction=exit-force\n"
        "[Service]\nType=oneshot\nTimeoutStartSec=60\nEnvironment=PATH=/build/src:/usr/bin\n"
        "StandardOutput=append:/out/said\nExecStart=/usr/bin/sh /etc/check\n")
    files["/etc/check"] = CHECK
    return {f"root{path}": content for path, content in files.items()}


@pytest.mark.full
def test_the_exporter_has_no_capabilities_and_counts():
    if not shutil.which("systemd-sysusers"):
        pytest.skip("this needs systemd")
    files = bed.run(SCRIPT, "zen4", files=system_files()).files
    text = {name: content.decode(errors="replace") for name, content in files.items()}
    assert "left" in text, text["log"][-3000:] + text.get("said", "")
    for name in "machine", "cgroup":
        page = samples(text[name])
        dividend, divisor = (page[f'perfmonitor_ratio_{part}_total{{event="ipc"}}']
                             for part in ("dividend", "divisor"))
        assert dividend / divisor == pytest.approx(known.values("zen4")["ipc"], rel=0.02)
    assert 'cgroup="/system.slice/check.service"' in text["cgroup"]
    assert re.findall(r"Cap\w+:\t(\w+)", text["exporter"]) == ["0" * 16] * 5
    assert "Uid:\t0" not in text["exporter"] and "Seccomp:\t2" in text["exporter"]
    assert f"CapEff:\t{1 << 21:016x}" in text["helper"]
    assert "Permission denied" in text["stranger"]
    assert not text["left"]
