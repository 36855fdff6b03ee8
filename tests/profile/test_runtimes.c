/* Maps of generated code, the names in them, and the flags that make runtimes write them. */
#include <glib/gstdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "profile/jit_map.h"
#include "profile/runtime_flags.h"

#define PLENTY (1 << 24)

typedef struct {
    int fd;
    PmonJitMap *map;
} Fixture;

static void set_up(Fixture *fixture, gconstpointer data)
{
    *fixture = (Fixture){memfd_create("map", MFD_CLOEXEC), pmon_jit_map_new()};
}

static void tear_down(Fixture *fixture, gconstpointer data)
{
    pmon_jit_map_free(fixture->map);
    close(fixture->fd);
}

static void append(Fixture *fixture, const char *text)
{
    g_assert_cmpint(write(fixture->fd, text, strlen(text)), ==, strlen(text));
}

/* Returns a time after all that was written before, for which the map has been read. */
static gint64 catch_up(Fixture *fixture)
{
    pmon_jit_map_read(fixture->map, fixture->fd, PLENTY, PLENTY);
    gint64 now_ns = pmon_jit_map_now();
    g_assert_cmpint(pmon_jit_map_read(fixture->map, fixture->fd, PLENTY, PLENTY), ==,
                    PMON_JIT_MAP_SAME);
    return now_ns;
}

static const char *name_at(const Fixture *fixture, guint64 address, gint64 time_ns)
{
    const PmonJitFunction *function = pmon_jit_map_find(fixture->map, address, time_ns);
    return function ? function->name : NULL;
}

#define assert_name(address, time_ns, expected)                                                    \
    g_assert_cmpstr(name_at(fixture, address, time_ns), ==, expected)

static void test_lines(Fixture *fixture, gconstpointer data)
{
    g_autofree char *overlong = g_strnfill(20000, '1');
    append(fixture, "100 10 f\n0x200 0x10 with space\r\nnonsense\n\nffffffffffffffff 10 wraps\n");
    append(fixture, overlong);
    catch_up(fixture);
    append(fixture, " 10 long\n500 10 after\n600 10 unfinish");
    catch_up(fixture);
    assert_name(0xff, 0, NULL);
    assert_name(0x10f, 0, "f");
    assert_name(0x110, 0, NULL);
    assert_name(0x200, 0, "with space");
    assert_name(0x500, 0, "after");
    assert_name(0x600, 0, NULL);
    assert_name(G_MAXUINT64, 0, NULL);
    append(fixture, "ed\n");
    catch_up(fixture);
    assert_name(0x600, 0, "unfinished");
}

static void test_reuse(Fixture *fixture, gconstpointer data)
{
    append(fixture, "100 30 old\n200 10 JS:~f /a.js:1:1\n");
    gint64 before_ns = catch_up(fixture);
    append(fixture, "110 10 new\n208 20 JS:*f /a.js:1:1\n");
    gint64 after_ns = catch_up(fixture);
    assert_name(0x110, before_ns, NULL);
    assert_name(0x110, 0, NULL);
    assert_name(0x110, after_ns, "new");
    assert_name(0x10f, before_ns, "old");
    assert_name(0x120, before_ns, "old");
    /* Another tier of the same function leaves no doubt. */
    assert_name(0x208, 0, "f");
    /* What has not been read may have replaced it. */
    assert_name(0x110, G_MAXINT64, NULL);
}

static void test_long_map(Fixture *fixture, gconstpointer data)
{
    for (int i = 1; i <= 5000; i++) {
        g_autofree char *line = g_strdup_printf("%x0 10 function %d\n", i, i);
        append(fixture, line);
    }
    pmon_jit_map_read(fixture->map, fixture->fd, 1, PLENTY);
    assert_name(0x10, 0, NULL);
    catch_up(fixture);
    assert_name(0x10, 0, "function 1");

    append(fixture, "10 10 one too many\n");
    pmon_jit_map_read(fixture->map, fixture->fd, PLENTY, pmon_jit_map_bytes(fixture->map));
    assert_name(0x20, catch_up(fixture), NULL);
}

static void test_names(void)
{
    static const struct {
        const char *text, *name, *file;
        guint32 line;
    } cases[] = {
        {"JS:*fib /app/a.js:2:13", "fib", "/app/a.js", 2},
        {"JS:^get size /my app/a.js:7:1", "get size", "/my app/a.js", 7},
        {"JS:+'f file:///my%20app/a.mjs:3:1", "f", "/my app/a.mjs", 3},
        {"LazyCompile:~read node:fs:12", "read", "node:fs", 12},
        {"JS:~ /app/a.js:6:49", "(anonymous) a.js:6", "/app/a.js", 6},
        {"Eval:~ /app/a.js:1:1", "(top level) a.js", "/app/a.js", 1},
        {"JS:*made :1:15", "made"},
        {"JS:add-3-turbofan", "add"},
        {"RegExp:a+b c.d(e)", "RegExp:a+b c.d(e)"},
        {"py::A.work:/my app/a:b.py", "A.work", "/my app/a:b.py"},
        {"py::<module>:/app/a.py", "<module> a.py", "/app/a.py"},
        {"py::<module>:/lib/json/__init__.py", "<module> json", "/lib/json/__init__.py"},
        {"long app.Hot.mid(long, int[])", "app.Hot.mid(long, int[])"},
        {"int Hot$$Lambda$1/0x00007f4e68000a08.apply(int)", "Hot$$Lambda$1.apply(int)"},
        {"StubRoutines (1)", "StubRoutines (1)"},
        {"void [App] App.Main::Run()", "void [App] App.Main::Run()"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PmonJitFunction) function = pmon_jit_function_parse(cases[i].text);
        g_assert_cmpstr(function->name, ==, cases[i].name);
        g_assert_cmpstr(function->file, ==, cases[i].file);
        g_assert_cmpuint(function->line, ==, cases[i].line);
    }
}

/* @command may start with one variable. */
static const PmonReason *advice_on(const char *path, const char *command, gboolean has_map)
{
    g_auto(GStrv) words = NULL;
    g_assert_true(g_shell_parse_argv(command, NULL, &words, NULL));
    char *variable = strchr(words[0], '=') ? words[0] : NULL;
    PmonRuntimeKind kind = pmon_runtime_kind_of(path);
    PmonRuntimeFlags flags =
        pmon_runtime_flags_read(kind, getpid(), words + !!variable, (char *[]){variable, NULL});
    return pmon_runtime_advise(kind, 7, flags, has_map);
}

#define assert_advice(path, command, has_map, expected)                                            \
    G_STMT_START                                                                                   \
    {                                                                                              \
        const PmonReason *advice = advice_on(path, command, has_map);                              \
        g_assert_cmpstr(advice ? advice->name : NULL, ==, expected);                               \
    }                                                                                              \
    G_STMT_END

#define FRAMES "--interpreted-frames-native-stack"

static void test_node_flags(void)
{
    const char *node = "/usr/bin/node";
    g_assert_cmpstr(advice_on(node, "node a.js", FALSE)->arguments[0], ==,
                    "--perf-basic-prof " FRAMES);
    g_assert_cmpstr(advice_on(node, "node " FRAMES " a.js", FALSE)->arguments[0], ==,
                    "--perf-basic-prof");
    assert_advice(node, "node a.js --perf-basic-prof " FRAMES, FALSE, "node-lacks-map");
    assert_advice(node, "node --perf_basic_prof a.js", FALSE, "node-lacks-frames");
    assert_advice(node, "node -r b.js --perf-basic-prof-only-functions " FRAMES " a.js", FALSE,
                  NULL);
    assert_advice("/lib/libnode.so.108", "NODE_OPTIONS=--perf-basic-prof node " FRAMES, FALSE,
                  NULL);
    assert_advice(node, "'npm test' '' ''", TRUE, NULL);
    assert_advice("/usr/bin/node_exporter", "node_exporter", FALSE, NULL);
}

#define POINTERS "-XX:+PreserveFramePointer"

static void test_java_flags(void)
{
    const char *jvm = "/jdk/lib/server/libjvm.so";
    assert_advice(jvm, "java Main", FALSE, "java-lacks-both");
    assert_advice(jvm, "java -jar a.jar " POINTERS, TRUE, "java-lacks-frame-pointers");
    assert_advice(jvm, "java -cp lib " POINTERS " Main", FALSE, "java-lacks-map");
    assert_advice(jvm, "java -Duser=J\xfcrgen " POINTERS " Main", TRUE, NULL);
    assert_advice(jvm, "javac A.java -J" POINTERS, TRUE, NULL);
    assert_advice(jvm, "JAVA_TOOL_OPTIONS='-Xmx1g " POINTERS "' java -XX:+DumpPerfMapAtExit Main",
                  FALSE, NULL);
    assert_advice(jvm, "JAVA_TOOL_OPTIONS=" POINTERS " java -XX:-PreserveFramePointer Main", TRUE,
                  "java-lacks-frame-pointers");
    assert_advice(jvm, "java @/no/such/file Main", FALSE, NULL);

    g_autofree char *path = NULL;
    close(g_file_open_tmp(NULL, &path, NULL));
    g_autofree char *command = g_strdup_printf("java '@%s' Main", path);
    g_assert_true(g_file_set_contents(path, "# " POINTERS "\n-cp lib\n", -1, NULL));
    assert_advice(jvm, command, TRUE, "java-lacks-frame-pointers");
    g_assert_true(g_file_set_contents(path, "-cp lib\r\n" POINTERS "\r\n", -1, NULL));
    assert_advice(jvm, command, TRUE, NULL);
    g_assert_no_errno(g_unlink(path));
}

static void test_python_flags(void)
{
    const char *python = "/usr/lib/libpython3.12.so.1.0";
    assert_advice(python, "python a.py -X perf", FALSE, "python-lacks-map");
    assert_advice(python, "python -m a -X perf", FALSE, "python-lacks-map");
    assert_advice(python, "python -W error -X perf a.py", FALSE, NULL);
    assert_advice(python, "python -uXperf a.py", FALSE, NULL);
    assert_advice(python, "PYTHONPERFSUPPORT=1 python a.py", FALSE, NULL);
    assert_advice(python, "PYTHONPERFSUPPORT=0 python a.py", FALSE, "python-lacks-map");
    assert_advice(python, "PYTHONPERFSUPPORT=1 python -sI a.py", FALSE, "python-lacks-map");
    assert_advice(python, "python a.py", TRUE, NULL);
    assert_advice("/usr/bin/python3.9", "python -X perf a.py", FALSE, "python-too-old");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/runtimes/map/lines", Fixture, NULL, set_up, test_lines, tear_down);
    g_test_add("/runtimes/map/reuse", Fixture, NULL, set_up, test_reuse, tear_down);
    g_test_add("/runtimes/map/long", Fixture, NULL, set_up, test_long_map, tear_down);
    g_test_add_func("/runtimes/names", test_names);
    g_test_add_func("/runtimes/node-flags", test_node_flags);
    g_test_add_func("/runtimes/java-flags", test_java_flags);
    g_test_add_func("/runtimes/python-flags", test_python_flags);
    return g_test_run();
}
