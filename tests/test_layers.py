"""The sources keep the rules of docs/architecture.md, and each rule catches what it is for."""
import pytest

from support import layers
from support.paths import SOURCE


def include(*headers):
    return "".join(f'#include "{header}"\n' for header in headers)


def function(name, body=""):
    return f"int {name}(void)\n{{\n    {body}\n}}\n"


# Comes close to every rule, and breaks none.
SOUND = {
    "helper/main.c": function("main", 'open("/proc/self/status", 0);'),
    "host/host.h": "#include <glib.h>\n",
    "host/host.c": include("host/host.h") + function("pmon_host_read", 'fopen("/proc/stat", "r");'),
    "catalog/os_counters.c": 'static const Row rows[] = {{"forks", "/proc/stat"}};\n',
    "catalog/kinds.h": "int pmon_first(void);\nint pmon_second(void);\n",
    "catalog/first.c": include("catalog/kinds.h") + function("pmon_first", "pmon_second();"),
    "catalog/second.c": include("catalog/kinds.h", "host/host.h") + function(
        "pmon_second", """pmon_host_read(f(')'), "/sys/%s", "pmon_first"); /* "/proc/1" */"""),
    "monitor/plan.h": "",
    "monitor/monitor.h": "",
    "monitor/monitor.c": include("monitor/monitor.h", "monitor/plan.h"),
    "feed/feed.h": "",
    "feed/feed.c": include("feed/provider.h"),
    "feed/provider.h": include("feed/feed.h"),
    "feed/local.h": "",
    "feed/local.c": include("feed/local.h", "monitor/monitor.h"),
    "session/session.h": "",
    "session/session.c": include("session/session.h", "feed/local.h"),
    "cli/cli.h": "",
    "ui/window.c": "#include <gtk/gtk.h>\n" + include("session/session.h"),
}

FAULTS = {
    "new folder": (layers.misplaced_files, {"extras/extra.c": ""}),
    "no folder": (layers.misplaced_files, {"main.c": ""}),
    "lower layer": (layers.includes_from_below, {"host/a.c": include("monitor/monitor.h")}),
    "other front end": (layers.includes_from_below, {"ui/a.c": include("cli/cli.h")}),
    "way up": (layers.includes_from_below, {"host/a.c": include("../cli/cli.h")}),
    "bare name": (layers.includes_without_folder, {"monitor/a.c": include("plan.h")}),
    "circle of two": (layers.circles, {"monitor/plan.c": include("monitor/monitor.h")}),
    "circle of three": (layers.circles, {"monitor/plan.c": include("monitor/ring.h"),
                                         "monitor/ring.h": "",
                                         "monitor/ring.c": include("monitor/monitor.h")}),
    "circle of headers": (layers.circles, {"model/a.h": include("model/b.h"),
                                           "model/b.h": include("model/a.h")}),
    "circle behind a shared header": (layers.circles, {
        "catalog/second.c": include("catalog/kinds.h") + function("pmon_second", "pmon_first();")}),
    "circle through a variable": (layers.circles, {
        "catalog/first.c": "const Kind pmon_kind = {pmon_second};\n",
        "catalog/second.c": function("pmon_second", "pmon_kind.run();")}),
    "circle through an inline function": (layers.circles, {
        "catalog/kinds.h": "static inline " + function("pmon_both", "pmon_first();")}),
    "open": (layers.second_doors, {"ui/a.c": function("f", 'open("/proc/self/exe", 0);')}),
    "path made first": (layers.second_doors, {
        "profile/a.c": function("f", 'g_strdup_printf("%s/sys/kernel", root);')}),
    "path kept first": (layers.second_doors, {"source/a.c": 'const char *folder = "/proc";\n'}),
    "path from a macro": (layers.second_doors, {
        "cli/a.c": function("f", "opendir(PMON_PMU_DIR);")}),
    "path from the host": (layers.second_doors, {
        "source/a.c": function("f", "open(pmon_host_path(host, name), 0);")}),
    "table that opens": (layers.second_doors, {
        "catalog/os_counters.c": function("f", 'open("/proc/stat", 0);')}),
    "plan": (layers.readers_of_the_plan, {"api/a.c": include("monitor/plan.h")}),
    "plan through a header": (layers.readers_of_the_plan, {
        "monitor/monitor.h": include("monitor/plan.h")}),
    "GTK in the session": (layers.gtk_outside_the_window, {
        "session/session.h": "#include <gtk/gtk.h>\n"}),
    "GDK in a chart": (layers.gtk_outside_the_window, {"chart/a.c": "#include <gdk/gdk.h>\n"}),
    "raw message": (layers.raw_printing, {"cli/a.c": function("f", 'fprintf(stderr, "%s", a);')}),
    "GLib": (layers.glib_in_libc_only_folders, {"publish/a.c": "#include <glib.h>\n"}),
    "feed through a header": (layers.consumers_that_know_a_feed, {
        "session/session.h": include("feed/local.h")}),
    **{f"{header} in {folder}": (layers.consumers_that_know_a_feed,
                                 {f"{folder}/a.c": include(f"feed/{header}")})
       for folder, header in [("ui", "local.h"), ("chart", "local.h"), ("sink", "file.h"),
                              ("dataset", "provider.h")]},
}


@pytest.fixture(scope="module")
def sources():
    tree = layers.Tree(SOURCE / "src")
    assert "pmon_host_read" in tree.sources["host/host.c"].definitions()
    assert {layers.PRIVATE_TO_MONITOR, *layers.KINDS_OF_FEED} <= tree.sources.keys()
    return tree


@pytest.mark.parametrize("rule", layers.RULES)
def test_sources_keep_the_rule(sources, rule):
    assert rule(sources) == []


def broken_rules(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    return [rule for rule in layers.RULES if rule(layers.Tree(root))]


def test_sound_tree_breaks_no_rule(tmp_path):
    assert broken_rules(tmp_path, SOUND) == []


@pytest.mark.parametrize("fault", FAULTS)
def test_planted_fault_is_caught(tmp_path, fault):
    rule, files = FAULTS[fault]
    assert rule in broken_rules(tmp_path, {**SOUND, **files})


def test_every_rule_has_a_planted_fault():
    assert {rule for rule, _ in FAULTS.values()} == set(layers.RULES)
