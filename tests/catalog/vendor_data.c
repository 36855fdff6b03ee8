#include "vendor_data.h"

#include "model/text.h"

char *shared_file(const char *folder, const char *name)
{
    g_autofree char *path =
        g_test_build_filename(G_TEST_DIST, "..", "..", "shared", "data", folder, name, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    g_test_skip_printf("%s is absent", name);
    return NULL;
}

JsonArray *listed_events(const char *path)
{
    g_autoptr(JsonParser) parser = json_parser_new();
    g_assert_true(json_parser_load_from_file(parser, path, NULL));
    JsonObject *root = json_node_get_object(json_parser_get_root(parser));
    return json_array_ref(json_object_get_array_member(root, "Events"));
}

const char *listed_text(JsonObject *event, const char *key)
{
    return json_object_get_string_member_with_default(event, key, "");
}

static guint64 field(JsonObject *event, const char *key)
{
    return g_ascii_strtoull(listed_text(event, key), NULL, 0);
}

guint64 listed_config(JsonObject *event)
{
    guint64 config = field(event, "EventCode") | field(event, "UMask") << 8 |
                     field(event, "EdgeDetect") << 18 | field(event, "AnyThread") << 21 |
                     field(event, "ExtSel") << 21 | field(event, "Invert") << 23 |
                     field(event, "CounterMask") << 24;
    guint64 ports = field(event, "PortMask") << 36 | field(event, "FCMask") << 44;
    if (*listed_text(event, "Unit"))
        return pmon_text_equal(listed_text(event, "Counter"), "fixed")
                   ? 0xff
                   : config | (ports ? ports : field(event, "UMaskExt") << 32);
    config |= field(event, "Equal") << 36 | field(event, "UMaskExt") << 40;
    /* The placeholders of the fixed counters. */
    if (g_str_equal(listed_text(event, "EventName"), "INST_RETIRED.ANY"))
        return 0xc0;
    static const guint64 by_mask[] = {0, 0x100, 0x3c, 0x300, 0x400, 0x73, 0x19c, 0x2c2};
    guint64 mask = field(event, "UMask");
    if (!g_str_has_prefix(listed_text(event, "Counter"), "Fixed"))
        return config;
    g_assert_cmpuint(mask, <, G_N_ELEMENTS(by_mask));
    return (config & ~(guint64)0xffff) | by_mask[mask];
}

guint64 listed_config1(JsonObject *event)
{
    if (g_str_equal(listed_text(event, "Filter"), "Filter1"))
        return field(event, "FILTER_VALUE") << 32;
    return field(event, "MSRIndex") ? field(event, "MSRValue") : 0;
}
