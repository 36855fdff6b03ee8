"""The processors that the bed imitates: what QEMU and pmu/ are told of each."""
import dataclasses

ZEN_FEATURES = 0x11c00000  # leaf 0x80000001: topology, and the core, fabric and L3 counters
FULL_WIDTH_WRITES, TOPDOWN_METRICS = 0x2000, 0x8000


@dataclasses.dataclass(frozen=True)
class Model:
    design: str  # also names the section of rates.ini
    cpuid: str
    expected: tuple  # for each core type, its section of catalog/expected_metrics.ini
    settings: dict = dataclasses.field(default_factory=dict)  # BED_NAME: numbers
    threads: int = 2

    @property
    def is_hybrid(self):
        return len(self.expected) > 1

    def smp(self):
        """Two cores. A hybrid has one P core, CPUs 0 and 1, and two E cores, CPUs 2 and 3."""
        if not self.is_hybrid:
            return ["-smp", f"{2 * self.threads},cores=2,threads={self.threads}"]
        # Linux 6.1 hangs at a hole in the APIC ids, unless over eight CPUs are possible.
        return ["-smp", "2,maxcpus=10,cores=5,threads=2",
                *(word for core in (1, 2) for word in (
                    "-device", f"qemu64-x86_64-cpu,socket-id=0,core-id={core},thread-id=0"))]

    def variables(self):
        settings = {"FIRST_ATOM": [2 * self.is_hybrid], **self.settings}
        return {"BED_DESIGN": self.design,
                **{f"BED_{name}": ",".join(f"{number:x}" for number in numbers)
                   for name, numbers in settings.items()}}


def intel(model, stepping, leaf_a, *expected, capabilities=FULL_WIDTH_WRITES, bridge=0, threads=2,
          **more):
    """leaf_a: eax, ecx and edx of CPUID leaf 0xA. bridge: a client's memory controller on PCI."""
    level = 0x23 if "LEAF_23" in more else 0x1a
    return Model("intel",
                 f"vendor=GenuineIntel,family=6,model={model},stepping={stepping},level={level}",
                 expected, {"LEAF_A": [leaf_a[0], 0, *leaf_a[1:]], "CAPABILITIES": [capabilities],
                            "BRIDGE": [bridge], **more}, threads)


def zen(family, model, expected, has_v2=False):
    return Model("amd", f"vendor=AuthenticAMD,family={family},model={model},stepping=1,level=0xd,"
                 "xlevel=0x80000022", (expected,),
                 {"AMD_FEATURES": [ZEN_FEATURES], "AMD_V2": [has_v2]})


def big_core(model, stepping, expected, bridge=0):
    """From Ice Lake on: eight general counters, and the top-down register."""
    return intel(model, stepping, (0x08300805, 0xf, 0x8604), expected, bridge=bridge,
                 capabilities=FULL_WIDTH_WRITES | TOPDOWN_METRICS)


def sixth_version_hybrid(model, efficiency_cores):
    """Ten general counters on a P core, and three fixed ones for top-down on an E core."""
    return intel(model, 1, (0x07300806, 7, 0x8603), "lunar, arrow and panther lake p",
                 efficiency_cores, capabilities=FULL_WIDTH_WRITES | TOPDOWN_METRICS,
                 NATIVE_MODEL=[3], LEAF_23=[0x3ff, 0xf, 0xff, 0x77])


MODELS = {
    "netburst": Model("netburst", "vendor=GenuineIntel,family=15,model=4,stepping=3,level=5",
                      ("netburst",)),
    "core2": intel(0x17, 6, (0x07280202, 0, 0x503), "core 2", capabilities=0, threads=1),
    "sandybridge": intel(0x2a, 7, (0x07300403, 0, 0x603), "sandy bridge", bridge=0x0100),
    "ivybridge": intel(0x3a, 9, (0x07300403, 0, 0x603), "ivy bridge", bridge=0x0150),
    "haswell": intel(0x3c, 3, (0x07300403, 0, 0x603), "haswell", bridge=0x0c00),
    "broadwell": intel(0x3d, 4, (0x07300403, 0, 0x603), "broadwell", bridge=0x1604),
    "skylake": intel(0x5e, 3, (0x07300404, 0, 0x603), "skylake", bridge=0x191f),
    "skylakex": intel(0x55, 4, (0x07300404, 0, 0x603), "skylake-x", SERVER_MEMORY=[1]),
    "icelake": big_core(0x7e, 5, "ice lake", 0x8a02),
    "tigerlake": big_core(0x8d, 1, "ice lake", 0x9a36),
    "sapphirerapids": big_core(0x8f, 8, "sapphire rapids"),
    "alderlake": intel(0x97, 2, (0x07300605, 7, 0x8603), "alder lake p", "alder lake e",
                       bridge=0x4660, NATIVE_MODEL=[1]),
    # Without E cores, like an i5-12400.
    "alderlake-p": big_core(0x97, 5, "alder lake p", 0x4660),
    "alderlake-n": intel(0xbe, 0, (0x07300605, 7, 0x8603), "alder lake e", bridge=0x4660,
                         threads=1),
    "meteorlake": intel(0xaa, 4, (0x07300805, 7, 0x8603), "meteor lake p", "meteor lake e",
                        bridge=0x7d01, NATIVE_MODEL=[2], LEAF_23=[0xff, 0xf, 0xff, 0x7]),
    "lunarlake": sixth_version_hybrid(0xbd, "lunar lake e"),
    "arrowlake": sixth_version_hybrid(0xc6, "arrow lake e"),
    "graniterapids": big_core(0xad, 1, "granite rapids"),
    "sierraforest": intel(0xaf, 3, (0x07300805, 7, 0x8603), "sierra forest", threads=1),
    "k8": Model("amd", "vendor=AuthenticAMD,family=15,model=0x4b,stepping=2,level=1", ("k8",),
                threads=1),
    "zen1": zen(0x17, 0x01, "zen 1"),
    "zen2": zen(0x17, 0x71, "zen 2"),
    "zen3": zen(0x19, 0x21, "zen 3"),
    "zen4": zen(0x19, 0x11, "zen 4", has_v2=True),
    "zen5": zen(0x1a, 0x02, "zen 5", has_v2=True),
    "zen6": zen(0x1a, 0x50, "zen 6", has_v2=True),
}
