#include "profile/jit_names.h"

#include <string.h>

static const char *const script_tags[] = {"Script:", "Eval:", NULL};
static const char *const function_tags[] = {
    "JS:", "LazyCompile:", "Function:", "InterpretedFunction:", NULL};

/* What follows one of @tags at the start of @text, or NULL. */
static char *after_tag(char *text, const char *const *tags)
{
    for (; *tags; tags++) {
        if (g_str_has_prefix(text, *tags))
            return text + strlen(*tags);
    }
    return NULL;
}

/* For code without a name of its own, which would else rank as one with all such code. */
static char *name_by_place(const char *kind, const char *file, guint32 line)
{
    if (!file)
        return g_strdup(kind);
    g_autofree char *base = g_path_get_basename(file);
    return line ? g_strdup_printf("%s %s:%u", kind, base, line)
                : g_strdup_printf("%s %s", kind, base);
}

/* Cuts ":12" off the end of @text. */
static gboolean cut_number(char *text, guint32 *number)
{
    char *colon = strrchr(text, ':');
    guint64 value;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXUINT32, &value, NULL))
        return FALSE;
    *colon = '\0';
    *number = value;
    return TRUE;
}

/* Cuts " FILE:LINE:COLUMN" off @text. Both a name and a file may hold spaces. */
static void cut_place(char *text, PmonJitFunction *function)
{
    if (!strchr(text, ' ') || !cut_number(text, &function->line))
        return;
    cut_number(text, &function->line);
    char *space = strstr(text, " file:///");
    if (!space)
        space = strstr(text, " /");
    if (!space)
        space = strrchr(text, ' ');
    *space = '\0';
    function->file = g_filename_from_uri(space + 1, NULL, NULL);
    if (!function->file && space[1])
        function->file = g_strdup(space + 1);
    if (!function->file)
        function->line = 0;
}

/* WebAssembly's functions end in their number and their compiler. */
static void cut_compiler(char *text)
{
    if (!g_str_has_suffix(text, "-liftoff") && !g_str_has_suffix(text, "-turbofan"))
        return;
    *strrchr(text, '-') = '\0';
    char *dash = strrchr(text, '-');
    if (dash && g_ascii_isdigit(dash[1]))
        *dash = '\0';
}

/* "JS:*fib /app/main.js:2:13", where the mark tells the tier. */
static gboolean parse_node(char *text, PmonJitFunction *function)
{
    char *script = after_tag(text, script_tags);
    char *name = script ? script : after_tag(text, function_tags);
    if (!name)
        return FALSE;
    name += strspn(name, "~^+*'");
    cut_place(name, function);
    cut_compiler(name);
    function->name = *name ? g_strdup(name)
                           : name_by_place(script ? "(top level)" : "(anonymous)", function->file,
                                           script ? 0 : function->line);
    return TRUE;
}

/* "py::Parser.parse:/app/main.py" */
static gboolean parse_python(char *text, PmonJitFunction *function)
{
    char *name = after_tag(text, (const char *const[]){"py::", NULL});
    char *colon = name ? strchr(name, ':') : NULL;
    if (!colon || colon == name)
        return FALSE;
    *colon = '\0';
    function->file = colon[1] ? g_strdup(colon + 1) : NULL;
    /* Every package has a file of that name. */
    g_autofree char *place = g_str_has_suffix(colon + 1, "/__init__.py")
                                 ? g_path_get_dirname(function->file)
                                 : g_strdup(function->file);
    function->name = *name == '<' ? name_by_place(name, place, 0) : g_strdup(name);
    return TRUE;
}

/* "long app.Main$$Lambda$1/0x00007f4e68000a08.apply(int, long)", where the address differs from run
 * to run, and the type would be all that shows in a narrow box. */
static gboolean parse_java(char *text, PmonJitFunction *function)
{
    char *space = strchr(text, ' '), *open = strchr(text, '(');
    if (!space || !open || open < space || !g_str_has_suffix(text, ")") ||
        memchr(text, ':', open - text))
        return FALSE;
    char *name = space + 1, *method = memrchr(name, '.', open - name);
    if (!method || memchr(name, ' ', open - name))
        return FALSE;
    char *address = g_strstr_len(name, method - name, "/0x");
    if (address)
        memmove(address, method, strlen(method) + 1);
    function->name = g_strdup(name);
    return TRUE;
}

PmonJitFunction *pmon_jit_function_parse(const char *text)
{
    PmonJitFunction *function = g_new0(PmonJitFunction, 1);
    g_autofree char *copy = g_strdup(text);
    if (!parse_node(copy, function) && !parse_python(copy, function) && !parse_java(copy, function))
        function->name = g_steal_pointer(&copy);
    return function;
}

void pmon_jit_function_free(PmonJitFunction *function)
{
    g_free(function->name);
    g_free(function->file);
    g_free(function);
}
