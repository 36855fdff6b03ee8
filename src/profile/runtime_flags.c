/* Each runtime takes its options up to the script or class; what follows is the program's own. */
#include "profile/runtime_flags.h"

#include <string.h>
#include <unistd.h>

#include "host/code_files.h"

#define MAX_OPTION_FILE_BYTES (1 << 20)
#define NODE_MAP "--perf-basic-prof"
#define NODE_FRAMES "--interpreted-frames-native-stack"

/* The options whose value is the next word. */
static const char *const node_valued[] = {"-r",
                                          "--require",
                                          "--import",
                                          "--loader",
                                          "--experimental-loader",
                                          "-e",
                                          "--eval",
                                          "-p",
                                          "--print",
                                          "-pe",
                                          "-C",
                                          "--conditions",
                                          "--env-file",
                                          "--title",
                                          "--input-type",
                                          "--inspect-port",
                                          "--watch-path",
                                          "--test-reporter",
                                          "--disable-warning",
                                          NULL};
static const char *const java_valued[] = {"-cp",
                                          "-classpath",
                                          "--class-path",
                                          "-p",
                                          "--module-path",
                                          "--upgrade-module-path",
                                          "--add-modules",
                                          "--limit-modules",
                                          "--add-exports",
                                          "--add-opens",
                                          "--add-reads",
                                          "--patch-module",
                                          "--enable-native-access",
                                          "--source",
                                          NULL};

PmonRuntimeKind pmon_runtime_kind_of(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (g_str_equal(name, "libjvm.so"))
        return PMON_RUNTIME_JAVA;
    if (g_str_equal(name, "node") || g_str_equal(name, "nodejs") ||
        g_str_has_prefix(name, "libnode.so"))
        return PMON_RUNTIME_NODE;
    name += g_str_has_prefix(name, "lib") ? strlen("lib") : 0;
    if (g_str_has_prefix(name, "python2."))
        return PMON_RUNTIME_OLD_PYTHON;
    guint64 minor = g_str_has_prefix(name, "python3.")
                        ? g_ascii_strtoull(name + strlen("python3."), NULL, 10)
                        : 0;
    return minor >= 12 ? PMON_RUNTIME_PYTHON
           : minor     ? PMON_RUNTIME_OLD_PYTHON
                       : PMON_RUNTIME_UNKNOWN;
}

/* With quotes and comments, as far as they are the shell's. None for a NULL @text. */
static GStrv split_words(const char *text)
{
    g_autofree char *plain = g_strdelimit(g_strdup(text ? text : ""), "\r", ' ');
    GStrv words;
    return g_shell_parse_argv(plain, NULL, &words, NULL) ? words
                                                         : g_strsplit_set(plain, " \t\n", -1);
}

static void note_node_options(PmonRuntimeFlags *flags, GStrv words)
{
    for (; *words && **words == '-' && !g_str_equal(*words, "--"); words++) {
        g_autofree char *option = g_strdelimit(g_strdup(*words), "_", '-');
        if (g_str_has_prefix(option, NODE_MAP))
            flags->lacks_map = FALSE;
        else if (g_str_equal(option, NODE_FRAMES))
            flags->lacks_interpreted_frames = FALSE;
        else if (words[1] && *words[1] != '-' && g_strv_contains(node_valued, option))
            words++;
    }
}

static PmonRuntimeFlags read_node(GStrv arguments, GStrv environment)
{
    /* A title, such as npm gives itself, is written over the arguments and padded with NULs. */
    guint count = g_strv_length(arguments);
    gboolean is_retitled = !*arguments[count - 1] || (count == 1 && strchr(arguments[0], ' '));
    PmonRuntimeFlags flags = {.lacks_map = TRUE, .lacks_interpreted_frames = !is_retitled};
    g_auto(GStrv) options = split_words(g_environ_getenv(environment, "NODE_OPTIONS"));
    note_node_options(&flags, options);
    note_node_options(&flags, arguments + 1);
    return flags;
}

typedef struct {
    pid_t pid;
    PmonRuntimeFlags flags;
    gboolean is_unsure, is_in_file, awaits_value, has_reached_class;
} JavaOptions;

static void note_java_options(JavaOptions *java, GStrv words);

static gboolean is_switch(const char *word, const char *name)
{
    return (g_str_has_prefix(word, "-XX:+") || g_str_has_prefix(word, "-XX:-")) &&
           g_str_equal(word + strlen("-XX:+"), name);
}

static void note_java_file(JavaOptions *java, const char *path)
{
    int fd = java->is_in_file ? -1 : pmon_open_as_process(java->pid, path);
    java->is_unsure |= fd < 0;
    if (fd < 0)
        return;
    g_autofree char *text = g_malloc0(MAX_OPTION_FILE_BYTES + 1);
    java->is_unsure |= (gsize)read(fd, text, MAX_OPTION_FILE_BYTES) >= MAX_OPTION_FILE_BYTES;
    close(fd);
    g_auto(GStrv) words = split_words(text);
    java->is_in_file = TRUE;
    note_java_options(java, words);
    java->is_in_file = FALSE;
}

static void note_java_options(JavaOptions *java, GStrv words)
{
    for (; *words; words++) {
        /* The JDK's tools, such as javac, pass these on from anywhere. */
        gboolean is_passed_on = g_str_has_prefix(*words, "-J-");
        const char *word = *words + (is_passed_on ? strlen("-J") : 0);
        if (!*word || (java->has_reached_class && !is_passed_on))
            continue;
        if (*word == '@')
            note_java_file(java, word + 1);
        else if (java->awaits_value || g_strv_contains(java_valued, word))
            java->awaits_value = !java->awaits_value;
        else if (*word != '-' || g_str_has_prefix(word, "--module="))
            java->has_reached_class = TRUE;
        else if (g_str_has_prefix(word, "-XX:VMOptionsFile="))
            note_java_file(java, strchr(word, '=') + 1);
        else if (g_str_has_prefix(word, "-XX:Flags="))
            java->is_unsure = TRUE;
        else if (is_switch(word, "PreserveFramePointer"))
            java->flags.lacks_frame_pointers = word[strlen("-XX:")] != '+';
        else if (is_switch(word, "DumpPerfMapAtExit"))
            java->flags.lacks_map = word[strlen("-XX:")] != '+';
    }
}

static PmonRuntimeFlags read_java(pid_t pid, GStrv arguments, GStrv environment)
{
    JavaOptions java = {pid, {.lacks_map = TRUE, .lacks_frame_pointers = TRUE}};
    /* The last has its way. NULL stands for the arguments. */
    const char *sources[] = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", NULL, "_JAVA_OPTIONS"};
    for (guint i = 0; i < G_N_ELEMENTS(sources); i++) {
        g_auto(GStrv) words = sources[i] ? split_words(g_environ_getenv(environment, sources[i]))
                                         : g_strdupv(arguments + 1);
        java.has_reached_class = java.awaits_value = FALSE;
        note_java_options(&java, words);
    }
    java.flags.has_frame_pointers = !java.flags.lacks_frame_pointers;
    java.flags.lacks_frame_pointers &= !java.is_unsure;
    java.flags.lacks_map &= !java.is_unsure;
    return java.flags;
}

static PmonRuntimeFlags read_python(GStrv arguments, GStrv environment)
{
    const char *variable = g_environ_getenv(environment, "PYTHONPERFSUPPORT");
    gboolean by_variable = variable && g_ascii_strtoll(variable, NULL, 10), by_option = FALSE;
    for (GStrv word = arguments + 1; *word && **word == '-' && (*word)[1]; word++) {
        if ((*word)[1] == '-')
            continue;
        /* Letters may be joined, up to one that takes a value. */
        gsize n_plain = strcspn(*word, "cmWX");
        const char *letter = *word + n_plain;
        by_variable &= strcspn(*word, "EI") >= n_plain;
        if (*letter == 'c' || *letter == 'm')
            break;
        const char *value = !*letter ? "" : letter[1] || !word[1] ? letter + 1 : *++word;
        by_option |= *letter == 'X' && g_str_equal(value, "perf");
    }
    return (PmonRuntimeFlags){.lacks_map = !by_option && !by_variable};
}

PmonRuntimeFlags pmon_runtime_flags_read(PmonRuntimeKind kind, pid_t pid, GStrv arguments,
                                         GStrv environment)
{
    if (kind == PMON_RUNTIME_OLD_PYTHON)
        return (PmonRuntimeFlags){.lacks_map = TRUE};
    if (kind == PMON_RUNTIME_UNKNOWN || !arguments || !environment)
        return (PmonRuntimeFlags){0};
    return kind == PMON_RUNTIME_NODE   ? read_node(arguments, environment)
           : kind == PMON_RUNTIME_JAVA ? read_java(pid, arguments, environment)
                                       : read_python(arguments, environment);
}

static PmonVerdict advise_java(pid_t pid, gboolean lacks_map, gboolean lacks_frame_pointers)
{
    if (!lacks_map)
        return pmon_verdict(PMON_REASON_JAVA_LACKS_FRAME_POINTERS);
    return pmon_verdict(lacks_frame_pointers ? PMON_REASON_JAVA_LACKS_BOTH
                                             : PMON_REASON_JAVA_LACKS_MAP,
                        PMON_DECIMAL(pid));
}

const PmonReason *pmon_runtime_advise(PmonRuntimeKind kind, pid_t pid, PmonRuntimeFlags flags,
                                      gboolean has_map)
{
    gboolean lacks_map = flags.lacks_map && !has_map;
    if (!lacks_map && !flags.lacks_frame_pointers && !flags.lacks_interpreted_frames)
        return NULL;
    switch (kind) {
    case PMON_RUNTIME_NODE:
        return (!lacks_map ? pmon_verdict(PMON_REASON_NODE_LACKS_FRAMES)
                           : pmon_verdict(PMON_REASON_NODE_LACKS_MAP, flags.lacks_interpreted_frames
                                                                          ? NODE_MAP " " NODE_FRAMES
                                                                          : NODE_MAP))
            .reason;
    case PMON_RUNTIME_JAVA:
        return advise_java(pid, lacks_map, flags.lacks_frame_pointers).reason;
    case PMON_RUNTIME_PYTHON:
        return pmon_verdict(PMON_REASON_PYTHON_LACKS_MAP).reason;
    default:
        return pmon_verdict(PMON_REASON_PYTHON_TOO_OLD).reason;
    }
}
