"""The page, the rules and the dashboard, under Prometheus's own programs."""
import json
import re
import socket
import subprocess
import threading
import time
import urllib.parse

import pytest

from cli.driving import events, need_permission, running
from exporter.serving import get, serving
from support.crew import Crew
from support.desktop import wait_for
from support.paths import SOURCE
from support.unpacked import unpacked

RULES = SOURCE / "data/prometheus/perfmonitor.rules.yml"
DASHBOARD = json.loads((SOURCE / "data/prometheus/perfmonitor.dashboard.json").read_text())
FAULTS_PER_S, STEPS_PER_S = 5000, 20


def promtool(*args, **options):
    done = subprocess.run([unpacked("prometheus") / "usr/bin/promtool", *args], text=True,
                          capture_output=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("words", [[], ["--per-cpu", *events(
    "cpu-busy", "os.memory.available", "cs", "cs", "x=1000*{cs}/{faults}", "ipc")]])
def test_check_metrics(words):
    need_permission()
    with serving(*words) as exporter:
        exporter.wait(lambda page: any(value for name, value in page.items() if "enabled" in name))
        promtool("check", "metrics", input=exporter.text())


def test_the_rules_add_up_cpus_before_they_divide(tmp_path):
    promtool("check", "rules", RULES)
    parts = {"ipc": [(300, 100), (100, 300)], "l2-success": [(9, 10), (6, 10)],
             "topdown-retiring": [(1, 4), (1, 4)], "l3-success": [(0, 0), (0, 0)]}
    series = [{"series": f'perfmonitor_ratio_{part}_total{{event="{event}",cpu="{cpu}"}}',
               "values": f"0+{step}x20"}
              for event, cpus in parts.items() for cpu, steps in enumerate(cpus)
              for part, step in zip(("dividend", "divisor"), steps)]
    expected = [
        ("instance:perfmonitor_ipc:ratio_rate2m", "", 1),
        ("instance_event:perfmonitor_cache_success:ratio_rate2m", 'event="l2-success"', 0.75),
        ("instance_event:perfmonitor_topdown:ratio_rate2m", 'event="topdown-retiring"', 0.25)]
    (tmp_path / "test.yml").write_text(json.dumps({"rule_files": [str(RULES)], "tests": [{
        "interval": "15s", "input_series": series, "promql_expr_test": [
            {"expr": f"round({name}, 0.25)", "eval_time": "4m",
             "exp_samples": [{"labels": f"{{{labels}}}", "value": value}]}
            for name, labels, value in expected]}]}))
    promtool("test", "rules", tmp_path / "test.yml")


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return "%s:%d" % listener.getsockname()


def query(address, expression):
    try:
        with get(address, "/api/v1/query?query=" + urllib.parse.quote(expression)) as reply:
            return [float(result["value"][1]) for result in json.load(reply)["data"]["result"]]
    except OSError as error:
        assert getattr(error, "code", None) != 400, expression
        return []


def cause_faults(crew, is_over):
    due = time.monotonic()
    while not is_over.wait((due := due + 1 / STEPS_PER_S) - time.monotonic()):
        crew.order("touch", "a", FAULTS_PER_S // STEPS_PER_S)


def test_a_real_prometheus_returns_a_known_rate(tmp_path):
    need_permission("own_programs")
    program, address, is_over = unpacked("prometheus"), free_address(), threading.Event()
    with Crew() as crew, serving("-p", crew.pid) as exporter:
        crew.order("start", "a")
        (tmp_path / "config.yml").write_text(json.dumps({
            "global": {"scrape_interval": "500ms", "evaluation_interval": "1s"},
            "rule_files": [str(RULES)],
            "scrape_configs": [{"job_name": "pmon",
                                "static_configs": [{"targets": [exporter.address]}]}]}))
        worker = threading.Thread(target=cause_faults, args=(crew, is_over))
        worker.start()
        try:
            with running([program / "usr/bin/prometheus", f"--config.file={tmp_path}/config.yml",
                          f"--storage.tsdb.path={tmp_path}/data",
                          f"--web.listen-address={address}"], stderr=subprocess.DEVNULL):
                rate = ('rate(perfmonitor_events_total{event="page-faults"}[4s]) / '
                        'rate(perfmonitor_enabled_seconds_total{event="page-faults"}[4s])')
                wait_for(lambda: query(address, rate) == [pytest.approx(FAULTS_PER_S, rel=0.01)],
                         lambda: query(address, rate), timeout=60)
                targets = [target["expr"] for panel in DASHBOARD["panels"]
                           for target in panel["targets"]]
                wait_for(lambda: sum(bool(query(address, target.replace("$instance", ".*")))
                                     for target in targets) >= 2, "values in the dashboard")
        finally:
            is_over.set()
            worker.join()


def test_the_dashboard_uses_each_rule():
    assert (set(re.findall(r"\w+:perfmonitor_\w+:\w+", json.dumps(DASHBOARD)))
            == set(re.findall(r"record: (\S+)", RULES.read_text())))
