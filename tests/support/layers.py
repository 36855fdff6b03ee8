"""The rules of src/. Each takes a tree of sources, and gives a list of what breaks it."""
import graphlib
import re
from pathlib import Path

LAYERS = ["helper", "publish", "model", "host", "catalog", "source", "monitor", "profile",
          "dataset", "recording", "feed", "remote", "sink", "settings", "session", "chart"]
FRONT_ENDS = ["api", "cli", "ui"]
LIBC_ONLY = ["helper", "publish"]
PRIVATE_TO_MONITOR = "monitor/plan.h"
KINDS_OF_FEED = ["feed/local.h", "feed/file.h", "feed/provider.h", "feed/offer_kind.h",
                 "remote/link.h"]
BLIND_TO_FEEDS = ["ui", "chart", "sink", "dataset"]
# A table of counters, whose files host/os_table.c opens.
ONLY_NAMES_KERNEL_FILES = "catalog/os_counters.c"

# The first makes text printable, and the others print only their own words.
MAY_PRINT = ["model/say.c", "cli/main.c", "ui/main.c"]
PRINTING = (r"\b(?:(?:g_)?v?[fd]?printf|f?puts|f?putc|putchar|perror|g_print|g_printerr"
            r"|g_message|g_warning)\s*\(")

STRING = r'"(?:\\.|[^"\\\n])*"' + r"|'(?:\\.|[^'\\\n])*'"


class Source:
    def __init__(self, root, path):
        self.name = str(path.relative_to(root))
        self.folder = self.name.split("/")[0]
        self.module = str(Path(self.name).with_suffix(""))
        self.text = re.sub(rf"({STRING})|/\*.*?\*/|//[^\n]*", lambda found: found[1] or " ",
                           path.read_text(), flags=re.S)
        self.includes = re.findall(r'^\s*#\s*include\s*["<](.*?)[">]', self.text, re.M)

    def definitions(self):
        """The functions and variables that others can link to."""
        outermost = r"^(?!static|typedef|extern)(?:\w[^;(=\n]*[ *])?(pmon_\w+)\s*[(=;[]"
        return re.findall(outermost, self.text, re.M) if self.name.endswith(".c") else []

    def mentions(self):
        """In a header only the bodies of inline functions count, and not the declarations."""
        code = re.sub(STRING, "", self.text)
        if self.name.endswith(".h"):
            code = "".join(re.findall(r"^\{.*?^\}", code, re.S | re.M))
        return set(re.findall(r"\bpmon_\w+", code))

    def kernel_paths(self):
        """Each path in /proc or /sys, with the function that it is handed to, or None."""
        calls = []
        for token in re.finditer(rf"{STRING}|PMON_PMU_DIR|(\w*)\s*\(|\)", self.text):
            if token[1] is not None:
                calls.append(token[1])
            elif token[0] == ")":
                calls.pop()
            elif re.match(r'"(%s)?/(proc|sys)["/]|PMON_PMU_DIR', token[0]):
                yield token[0], calls[-1] if calls else None


class Tree:
    def __init__(self, root):
        self.root = root
        self.sources = {source.name: source
                        for source in (Source(root, path) for path in sorted(root.rglob("*.[ch]")))}

    def __iter__(self):
        return iter(self.sources.values())

    def headers_seen_by(self, source):
        """Those that it includes, and those that they include."""
        seen, waiting = set(), list(source.includes)
        while waiting:
            header = waiting.pop()
            if header not in seen and header in self.sources:
                waiting += self.sources[header].includes
            seen.add(header)
        return seen

    def inclusions(self, is_bound, is_forbidden):
        return [(source.name, header) for source in self if is_bound(source)
                for header in sorted(self.headers_seen_by(source)) if is_forbidden(header)]


def misplaced_files(tree):
    return [source.name for source in tree if source.folder not in LAYERS + FRONT_ENDS]


def includes_from_below(tree):
    def allowed(folder):
        return [folder, *(LAYERS[:LAYERS.index(folder)] if folder in LAYERS else LAYERS)]

    return [(source.name, header) for source in tree for header in source.includes
            if ".." in header or (header in tree.sources
                                  and header.split("/")[0] not in allowed(source.folder))]


def includes_without_folder(tree):
    """These would escape the other rules."""
    return [(source.name, header) for source in tree for header in source.includes
            if str(Path(source.name).with_name(Path(header).name)) in tree.sources
            and "/" not in header]


def rings_in(needs):
    found = []
    while True:
        try:
            graphlib.TopologicalSorter({key: sorted(needs[key]) for key in needs}).prepare()
            return found
        except graphlib.CycleError as error:
            ring = error.args[1][::-1]
            found.append(" -> ".join(ring))
            needs[ring[-2]].remove(ring[-1])


def circles(tree):
    """x.c and x.h are one module. It needs what it includes and what it calls, so a header that
    declares the functions of several files hides no circle. A header without a .c file is a part
    of each module that includes it."""
    needs = {source.module: set() for source in tree if source.name.endswith(".c")}
    owners = {name: source.module for source in tree for name in source.definitions()}
    for source in tree:
        seen = [tree.sources[name] for name in tree.headers_seen_by(source) & tree.sources.keys()]
        parts = [source, *(header for header in seen if header.module not in needs)]
        if source.module in needs:
            needs[source.module] |= ({header.module for header in seen} | {
                owners.get(name) for part in parts for name in part.mentions()
            }) & needs.keys() - {source.module}
    return rings_in(needs) + rings_in({source.name: set(source.includes) for source in tree})


def second_doors(tree):
    """Outside host/, a path in /proc or /sys goes straight to a function of host/host.h."""
    outside = [source for source in tree if source.folder not in ["host", *LIBC_ONLY]]
    return [*((source.name, path) for source in outside for path, call in source.kernel_paths()
              if not (call.startswith("pmon_host_") if call
                      else source.name == ONLY_NAMES_KERNEL_FILES)),
            *((source.name, "pmon_host_path") for source in outside
              if "pmon_host_path" in source.mentions())]


def readers_of_the_plan(tree):
    return tree.inclusions(lambda source: source.folder != "monitor", PRIVATE_TO_MONITOR.__eq__)


def gtk_outside_the_window(tree):
    return tree.inclusions(lambda source: source.folder != "ui", re.compile(r"g[tds]k\b").match)


def glib_in_libc_only_folders(tree):
    return tree.inclusions(lambda source: source.folder in LIBC_ONLY,
                           re.compile(r"(glib|gio|json-glib)\b").match)


def consumers_that_know_a_feed(tree):
    return tree.inclusions(lambda source: source.folder in BLIND_TO_FEEDS,
                           KINDS_OF_FEED.__contains__)


def raw_printing(tree):
    """All else prints through pmon_say() or pmon_output_write()."""
    return [(source.name, call) for source in tree
            if source.name not in MAY_PRINT and source.folder not in LIBC_ONLY
            for call in re.findall(PRINTING, re.sub(STRING, "", source.text))]


RULES = [misplaced_files, includes_from_below, includes_without_folder, circles, second_doors,
         readers_of_the_plan, gtk_outside_the_window, glib_in_libc_only_folders,
         consumers_that_know_a_feed, raw_printing]
