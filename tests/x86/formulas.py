"""The vendors' top-down formulas in plain Python, as fractions of the slots or of the cycles.

Each takes `rate`, which gives a code's rate on one logical CPU; the keys follow "topdown-".
"""
import json
import re

from support.paths import SHARED_DATA


def skylake(rate, smt):
    cycles = rate(0x3c)
    slots = 4 * (rate(0x20003c) / 2 if smt else cycles)
    recovery = 4 * (rate(0x20010d) / 2 if smt else rate(0x10d))
    frontend, retiring = rate(0x19c) / slots, rate(0x2c2) / slots
    bad = (rate(0x10e) - rate(0x2c2) + recovery) / slots
    backend = 1 - frontend - bad - retiring
    latency = 4 * rate(0x400019c) / slots
    mispredicts = bad * rate(0xc5) / (rate(0xc5) + rate(0x10401c3))
    heavy = (rate(0x2c2) + rate(0x4c2) - rate(0xc0)) / slots
    on_loads, on_stores = rate(0x140014a3), rate(0x40a6)
    memory = backend * (on_loads + on_stores) / (
        rate(0x40004a3) + rate(0x2a6) + retiring * rate(0x4a6) + on_stores)
    past_l1, past_l2, past_l3 = (rate(code) / cycles for code in (0xc000ca3, 0x50005a3, 0x60006a3))
    hits = rate(0x2d1) * (1 + rate(0x40d1) / rate(0x8d1))
    l2 = hits / (hits + rate(0x1000248)) * (past_l1 - past_l2)
    return {**_tree(frontend, bad, retiring, backend, latency, mispredicts, heavy, memory),
            "l1": on_loads / cycles - past_l1, "l2": l2, "l3": past_l2 - past_l3,
            "dram": past_l3 + past_l1 - past_l2 - l2, "stores": on_stores / cycles}


def golden_cove(rate):
    retiring, _, frontend, backend, heavy, mispredicts, latency, memory = (
        rate(0x8000 + (byte << 8)) / 255 for byte in range(8))
    dropped = rate(0x10ad) / rate(0x400)
    bad = 1 - (frontend - dropped + backend + retiring)
    on_loads, past_l1, past_l2, past_l3, on_stores = (
        rate(code) / rate(0x3c) for code in (0x50021a6, 0x3000347, 0x5000547, 0x9000947, 0x20040a6))
    return {**_tree(frontend - dropped, bad, retiring, backend, latency - dropped, mispredicts,
                    heavy, memory),
            "l1": on_loads - past_l1, "l2": past_l1 - past_l2, "l3": past_l2 - past_l3,
            "dram": past_l3, "stores": on_stores}


def gracemont(rate):
    def of_slots(code):
        return rate(code) / (5 * rate(0x3c))

    def at_retirement(code):
        correction = max(rate(0x734) - rate(0x8105), 0)
        return (rate(code) - correction * rate(code) / rate(0x734)) / rate(0x3c)
    frontend, retiring, backend = map(of_slots, (0x71, 0xc2, 0x74))
    stores = of_slots(0x274) * rate(0x104) / rate(0x704)
    return {**_tree(frontend, 1 - frontend - retiring - backend, retiring, backend,
                    of_slots(0x7271), of_slots(0x473), of_slots(0x1c2),
                    min(backend, rate(0xff05) / rate(0x3c) + stores)),
            "fetch-bandwidth": of_slots(0x8d71), "clears": of_slots(0x373),
            "l1": rate(0xf405) / rate(0x3c), "l2": at_retirement(0x134), "l3": at_retirement(0x234),
            "dram": at_retirement(0x434), "stores": stores}


def zen4(rate):
    slots = 6 * rate(0x76)
    bad, retiring = (rate(0x7aa) - rate(0xc1)) / slots, rate(0xc1) / slots
    backend = rate(0x100001ea0) / slots
    return {**_tree(rate(0x1000001a0) / slots, bad, retiring, backend,
                    6 * rate(0x1060001a0) / slots, bad * rate(0xc3) / (rate(0xc3) + rate(0x96)),
                    retiring * rate(0x1000000c2) / rate(0xc1),
                    backend * rate(0xa2d6) / rate(0x2d6)),
            "smt": rate(0x1000060a0) / slots}


def _tree(frontend, bad, retiring, backend, latency, mispredicts, heavy, memory):
    return {"frontend": frontend, "fetch-latency": latency, "fetch-bandwidth": frontend - latency,
            "bad-speculation": bad, "mispredicts": mispredicts, "clears": bad - mispredicts,
            "retiring": retiring, "heavy": heavy, "light": retiring - heavy,
            "backend": backend, "memory": memory, "core": backend - memory}


class IntelsFile:
    """One of Intel's metric files, with Python as the evaluator."""
    REGISTER = ("RETIRING", "BAD_SPECULATION", "FRONTEND_BOUND", "BACKEND_BOUND",
                "HEAVY_OPERATIONS", "BRANCH_MISPREDICTS", "FETCH_LATENCY", "MEMORY_BOUND")
    FIXED = {0x100: 0xc0, 0x200: 0x3c, 0x200200: 0x20003c}

    def __init__(self, stem):
        self.paths = [SHARED_DATA / "intel-perfmon" / f"{stem}_{kind}.json"
                      for kind in ("metrics", "core")]
        metrics, events = (json.loads(path.read_text()) for path in self.paths)
        self.level_3 = {f"tma_{metric['MetricName'].lower()}": metric
                        for metric in metrics["Metrics"]
                        if metric["Level"] == 3 and metric.get("ParentCategory")}
        self._events = {event["EventName"]: event for event in events["Events"]}

    def code(self, name):
        name, *suffixes = name.split(":")
        if name.startswith("PERF_METRICS."):
            return 0x8000 + (self.REGISTER.index(name.split(".")[1]) << 8)
        fields = {key: int(self._events[name].get(key, "0").split(",")[0], 0) for key in (
            "EventCode", "UMask", "EdgeDetect", "AnyThread", "Invert", "CounterMask")}
        for letter, number in re.findall(r"\b([cei])(\d+)\b", " ".join(suffixes)):
            fields[{"c": "CounterMask", "e": "EdgeDetect", "i": "Invert"}[letter]] = int(number)
        code = sum(value << shift for value, shift in zip(fields.values(), (0, 8, 18, 21, 23, 24)))
        return self.FIXED.get(code, code)

    def codes(self):
        return {self.code(event["Name"]) for metric in self.level_3.values()
                for event in metric["Events"]}

    def value(self, name, rate):
        def count(code):
            return rate(0x400) * rate(code) / 255 if code & 0xfff8ff == 0x8000 else rate(code)
        metric = self.level_3[name]
        known = {"HYPERTHREADING_ON": 1, "THREADS_PER_CORE": 2, "20": 20}
        names = {**{event["Alias"]: count(self.code(event["Name"])) for event in metric["Events"]},
                 **{constant["Alias"]: known[constant["Name"]] for constant in metric["Constants"]}}
        return eval(metric["Formula"].replace("> =", ">="), names)
