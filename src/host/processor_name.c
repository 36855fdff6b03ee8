#include "host/processor_name.h"

#include "host/built_in.h"

/* The value in "key : value", or NULL if @line has another key or no value. */
static const char *value_of(const char *line, const char *key)
{
    if (!g_str_has_prefix(line, key))
        return NULL;
    const char *colon = line + strlen(key) + strspn(line + strlen(key), " \t");
    const char *value = *colon == ':' ? colon + 1 + strspn(colon + 1, " \t") : "";
    return *value ? value : NULL;
}

static void add_once(GPtrArray *names, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, g_strdup(name));
}

/* Consumes @names. NULL if there are none. */
static char *join(GPtrArray *names)
{
    g_ptr_array_add(names, NULL);
    g_auto(GStrv) list = (GStrv)g_ptr_array_free(names, FALSE);
    return *list ? g_strjoinv(" + ", list) : NULL;
}

static char *distinct_values(GStrv lines, const char *key)
{
    GPtrArray *values = g_ptr_array_new();
    for (char **line = lines; *line; line++) {
        const char *value = value_of(*line, key);
        if (value)
            add_once(values, value);
    }
    return join(values);
}

static char *hex_key(const char *number)
{
    return g_strdup_printf("%X", (guint)g_ascii_strtoull(number, NULL, 0));
}

/* A number stands in for a name that the table lacks. */
static char *look_up(GKeyFile *table, const char *maker, const char *key, const char *number)
{
    g_autofree char *group = hex_key(maker);
    char *name = g_key_file_get_value(table, group, key, NULL);
    return name ? name : g_strdup(number);
}

/* The first maker is named once, and any other with each of its cores. */
static char *arm_name(GStrv lines)
{
    g_autoptr(GKeyFile) table = NULL;
    g_autofree char *first_maker = NULL;
    GPtrArray *cores = g_ptr_array_new();
    const char *implementer = NULL;
    for (char **line = lines; *line; line++) {
        const char *value = value_of(*line, "CPU implementer"), *part = value_of(*line, "CPU part");
        implementer = value ? value : implementer;
        if (!implementer || !part)
            continue;
        table = table ? table : pmon_built_in_keys("arm_cores.ini");
        g_autofree char *key = hex_key(part);
        g_autofree char *maker = look_up(table, implementer, "Maker", implementer);
        g_autofree char *core = look_up(table, implementer, key, part);
        g_autofree char *both = g_strconcat(maker, " ", core, NULL);
        first_maker = first_maker ? first_maker : g_strdup(maker);
        add_once(cores, g_str_equal(maker, first_maker) ? core : both);
    }
    g_autofree char *joined = join(cores);
    return joined ? g_strconcat(first_maker, " ", joined, NULL) : NULL;
}

/* s390 gives its machine type in "processor 0: version = FF, …, machine = 8561". */
static char *s390_name(const char *cpuinfo, GStrv lines)
{
    static const char label[] = "machine = ";
    const char *type = strstr(cpuinfo, label);
    g_autofree char *vendor = type ? distinct_values(lines, "vendor_id") : NULL;
    if (!vendor)
        return NULL;
    type += strlen(label);
    return g_strdup_printf("%s %.*s", vendor, (int)strcspn(type, ",\n"), type);
}

char *pmon_processor_name(const char *cpuinfo)
{
    static const char *const keys[] = {
        "model name", /* Arm without part numbers */
        "Model Name", /* LoongArch */
        "cpu model",  /* MIPS, Alpha */
        "cpu type",   /* SuperH */
        "cpu",        /* POWER, SPARC */
        "CPU",        /* m68k */
        "uarch",      /* RISC-V */
        "isa",        /* RISC-V whose firmware names no core */
    };
    g_auto(GStrv) lines = g_strsplit(cpuinfo, "\n", -1);
    for (char **line = lines; *line; line++)
        g_strchomp(*line);
    char *name = arm_name(lines);
    for (guint i = 0; !name && i < G_N_ELEMENTS(keys); i++)
        name = distinct_values(lines, keys[i]);
    return name ? name : s390_name(cpuinfo, lines);
}
