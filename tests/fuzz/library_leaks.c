/* Leaks inside libraries. Their stacks are too short for a suppression file to name them. */
#include <json-glib/json-glib.h>

void __lsan_disable(void);
void __lsan_enable(void);
void __sanitizer_malloc_hook(const volatile void *block, size_t size);
__typeof__(g_intern_string) __real_g_intern_string, __wrap_g_intern_string;
__typeof__(json_from_string) __real_json_from_string, __wrap_json_from_string;
__typeof__(json_parser_load_from_data) __real_json_parser_load_from_data,
    __wrap_json_parser_load_from_data;

/* GLib abandons its table of interned strings, on purpose, each time that it grows. */
const char *__wrap_g_intern_string(const char *text)
{
    __lsan_disable();
    const char *interned = __real_g_intern_string(text);
    __lsan_enable();
    return interned;
}

/* JSON-GLib 1.6 loses the second of two values at the top level. */
gboolean __wrap_json_parser_load_from_data(JsonParser *parser, const char *data, gssize length,
                                           GError **error)
{
    __lsan_disable();
    gboolean has_loaded = __real_json_parser_load_from_data(parser, data, length, error);
    __lsan_enable();
    return has_loaded;
}

JsonNode *__wrap_json_from_string(const char *text, GError **error)
{
    __lsan_disable();
    JsonNode *root = __real_json_from_string(text, error);
    __lsan_enable();
    return root;
}

/* GLib's first table of interned strings is made before main(), as the first block of its size. */
void __sanitizer_malloc_hook(const volatile void *block, size_t size)
{
    static const volatile void *volatile first_table;
    if (!first_table && size == 2048 * sizeof(char *))
        first_table = block;
}
