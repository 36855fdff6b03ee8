"""Makes --sysroot trees from machines.ini and pmus.ini.

As a program: describe.py FOLDER STAMP makes every machine in FOLDER.
As a module: make_tree(tmp_path, "skylake", id="GenuineIntel-6-3C-3", cores=64).
"""
import configparser
import re
import shutil
import sys
from collections import namedtuple
from pathlib import Path

Cpu = namedtuple("Cpu", "number package core kind")
FIRST_DYNAMIC_TYPE = 8


def read_sections(name):
    parser = configparser.ConfigParser(interpolation=None, delimiters="=")
    parser.optionxform = str
    parser.read(Path(__file__).with_name(name), encoding="utf-8")
    return {section: dict(parser[section]) for section in parser.sections()}


MACHINES = read_sections("machines.ini")
PMUS = read_sections("pmus.ini")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{text}\n", encoding="utf-8")


def cpu_list(cpus):
    """The kernel's list form: 0-3,8."""
    runs = []
    for number in sorted(cpu.number for cpu in cpus):
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in runs)


def lay_out(machine):
    per_package, threads = int(machine["cores"]), int(machine["threads"])
    cores = per_package * int(machine["packages"])
    cpus = []
    for number in range(cores * threads):
        core = number % cores if machine["siblings"] == "apart" else number // threads
        cpus.append(Cpu(number, core // per_package, core, "big"))
    small = [kind for kind in ("little", "low_power") for _ in range(int(machine[kind]))]
    return cpus + [Cpu(len(cpus) + i, 0, cores + i, kind) for i, kind in enumerate(small)]


def write_topology(root, present, online):
    folder = root / "sys/devices/system/cpu"
    write(folder / "online", cpu_list(online))
    write(folder / "present", cpu_list(present))
    write(folder / "possible", cpu_list(present))
    for cpu in present:
        own = folder / f"cpu{cpu.number}"
        if cpu.number:
            write(own / "online", int(cpu in online))
        if cpu in online:
            write(own / "topology/physical_package_id", cpu.package)
            write(own / "topology/core_id", cpu.core)
            write(own / "topology/thread_siblings_list",
                  cpu_list(other for other in online if other.core == cpu.core))


def cpuinfo_paragraph(machine, cpu):
    vendor, *numbers = machine["id"].split("-")
    if vendor == "arm":
        fields = {"CPU implementer": f"0x{numbers[0].lower()}", "CPU architecture": 8,
                  "CPU part": f"0x{numbers[1].lower()}"}
    else:
        fields = {"vendor_id": vendor, "cpu family": numbers[0], "model\t": int(numbers[1], 16),
                  "model name": machine["model_name"], "stepping": int(numbers[2], 16),
                  "physical id": cpu.package}
    fields = {"processor": cpu.number, **fields}
    return "".join(f"{key}\t: {value}\n" for key, value in fields.items())


def write_proc(root, machine, online):
    def times(count):
        return " ".join(str(ticks * count) for ticks in (1000, 0, 500, 8000, 20, 5, 5, 0, 0, 0))

    write(root / "proc/cpuinfo", "\n".join(cpuinfo_paragraph(machine, cpu) for cpu in online))
    write(root / "proc/stat", "\n".join([
        f"cpu  {times(len(online))}", *(f"cpu{cpu.number} {times(1)}" for cpu in online),
        "intr 5000", "ctxt 9000", "btime 1700000000", "processes 700", "procs_running 2",
        "procs_blocked 0"]))
    write(root / "proc/sys/kernel/perf_event_paranoid", machine["paranoid"])
    write(root / "proc/sys/kernel/nmi_watchdog", machine["watchdog"])


def pmu_keys(section):
    own = PMUS[section]
    return {**pmu_keys(own["like"]), **own} if "like" in own else own


def box_names(name):
    numbered = re.fullmatch(r"(.*)\{0\.\.(\d+)\}", name)
    return [f"{numbered[1]}{i}" for i in range(int(numbered[2]) + 1)] if numbered else [name]


def first_of_each(domain, online):
    return {getattr(cpu, domain) if domain != "system" else 0: cpu
            for cpu in reversed(online)}.values()


def write_pmus(root, machine, online):
    next_type = FIRST_DYNAMIC_TYPE
    for section in ["software", "tracepoint", "breakpoint", *machine["pmus"].split()]:
        keys = pmu_keys(section)
        for name in box_names(keys.get("name", section)):
            folder = root / "sys/bus/event_source/devices" / name
            write(folder / "type", keys.get("type", next_type))
            next_type += "type" not in keys
            if "cpus" in keys:
                write(folder / "cpus", cpu_list(
                    cpu for cpu in online if keys["cpus"] in ("all", cpu.kind)))
            if "cpumask" in keys:
                write(folder / "cpumask", cpu_list(first_of_each(keys["cpumask"], online)))
            for key in (key for key in keys if "/" in key):
                write(folder / key, keys[key])


def make_tree(root, like="skylake", **changes):
    """Writes the machine `like` under `root`, with `changes` to its keys. Returns `root`."""
    unknown = changes.keys() - MACHINES[like].keys()
    if unknown:
        raise KeyError(f"machines.ini has no key {unknown}")
    root = Path(root)
    machine = {**MACHINES[like], **changes}
    present = lay_out(machine)
    online = [cpu for cpu in present if str(cpu.number) not in str(machine["offline"]).split()]
    write_topology(root, present, online)
    write_proc(root, machine, online)
    write_pmus(root, machine, online)
    return root


def main(folder, stamp):
    for name in MACHINES:
        root = Path(folder, name)
        if root.exists():
            shutil.rmtree(root)
        make_tree(root, name)
    Path(stamp).touch()


if __name__ == "__main__":
    main(*sys.argv[1:])
