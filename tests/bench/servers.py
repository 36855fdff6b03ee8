"""What the link to another machine costs, and a scrape."""
import subprocess
import time
from statistics import median

from bench.measure import MACHINES, PMON, PROGRAMS, cpu_share, running, take_turns
from exporter.serving import Exporter
from remote.server import Server, script

FOUR = ["-e", "context-switches,page-faults,cpu-migrations,minor-faults", "-C", "0", "-I", "100"]
SETTLING_S = 1.5
SCRAPES = 5


def link(report, folder, options):
    far, seconds = Server(folder / "far", PMON), 3 * options.seconds
    taps = [folder / "sent", folder / "received"]
    proxy = (far.folder / "proxy").rename(far.folder / "untapped")
    script(far.folder / "proxy", f"tee {taps[0]} | {proxy} | tee {taps[1]}")

    def link_bytes():
        return sum(tap.stat().st_size for tap in taps)

    def remote(*output):
        with running(PMON, "record", "--host", "far", *FOUR, *output, env=far.env):
            time.sleep(SETTLING_S)
            before, share = link_bytes(), cpu_share([far.pid("agent")], seconds)
            return {"%": 100 * share, "KB/s": (link_bytes() - before) / seconds / 1000}

    def local(*output):
        with running(PMON, "record", *FOUR, *output) as process:
            time.sleep(SETTLING_S)
            return {"%": 100 * cpu_share([process.pid], seconds)}

    for case, output in ("each row at once", []), ("to a file", ["-o", folder / "rows"]):
        result = take_turns(options.rounds, remote=lambda: remote(*output),
                            local=lambda: local(*output))
        report.bound(f"link, both ways and encrypted, {case}", result["remote"]["KB/s"], "KB/s",
                     at_most=2)
        report.ratio(f"the agent's CPU, {case}", result["remote"]["%"], "local",
                     result["local"]["%"], "%", 1.5)


def scrape(report, folder, options):
    def measure(count):
        with running(PROGRAMS / "pmon_scripted", "serve", "--sysroot", MACHINES / f"cpus{count}",
                     "--per-cpu", "--listen", "127.0.0.1:0", stderr=subprocess.PIPE,
                     text=True) as process:
            said = next(line for line in process.stderr if "http://" in line)
            exporter, times = Exporter(said.split("/")[2]), []
            for _ in range(SCRAPES):
                # So that each finds a new reading, for which the page is written afresh.
                time.sleep(1.1)
                start = time.perf_counter()
                assert f'cpu="{count - 1}"' in exporter.text()
                times.append(1e3 * (time.perf_counter() - start))
            return {"ms": median(times)}

    result = take_turns(options.rounds, few=lambda: measure(32), many=lambda: measure(320))
    report.bound("a scrape of 320 CPUs", result["many"]["ms"], "ms", at_most=50)
    report.ratio("a scrape of 320 CPUs", result["many"]["ms"], "32 CPUs", result["few"]["ms"],
                 "ms", 10)
