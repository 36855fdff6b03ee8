#include "catalog/intel_list.h"

#include <glib/gi18n-lib.h>
#include <json-glib/json-glib.h>

#include "model/error.h"
#include "model/json_guard.h"
#include "model/printable.h"
#include "model/reason.h"
#include "model/text.h"

#define MAX_NESTING 32

typedef struct {
    JsonObject *object;
    const char *bad_field;
} Fields;

void pmon_intel_list_free(PmonIntelList *list)
{
    g_free(list->path);
    g_free(list->file_name);
    g_array_unref(list->events);
    g_hash_table_unref(list->by_name);
    g_string_chunk_free(list->strings);
    g_free(list);
}

static JsonNode *member(JsonObject *object, const char *key)
{
    JsonNode *node = json_object_get_member(object, key);
    JsonObjectIter iter;
    json_object_iter_init(&iter, object);
    for (const char *name; !node && json_object_iter_next(&iter, &name, &node);) {
        if (!pmon_text_equal(name, key))
            node = NULL;
    }
    return node;
}

static const char *text_field(const Fields *fields, const char *key)
{
    JsonNode *node = member(fields->object, key);
    return node && json_node_get_value_type(node) == G_TYPE_STRING ? json_node_get_string(node)
                                                                   : "";
}

/* Where a field lists alternatives, the first of each go together. */
static guint64 number_field(Fields *fields, const char *key, guint bits)
{
    JsonNode *node = member(fields->object, key);
    guint64 number = 0;
    gboolean good = TRUE;
    if (!node || JSON_NODE_HOLDS_NULL(node))
        return 0;
    if (json_node_get_value_type(node) == G_TYPE_STRING) {
        const char *text = json_node_get_string(node);
        g_autofree char *first = g_strstrip(g_strndup(text, strcspn(text, ",")));
        gboolean unset = !*first || pmon_text_equal(first, "null") || pmon_text_equal(first, "na");
        good = unset || pmon_text_number(first, &number);
    } else {
        good = json_node_get_value_type(node) == G_TYPE_INT64;
        number = good ? json_node_get_int(node) : 0;
    }
    if (!good || (bits < 64 && number >> bits))
        fields->bad_field = key;
    return number;
}

/* An event on a fixed counter carries a placeholder: event 0 with a mask that tells the counter, or
 * on Nehalem and Bonnell one code for all. Returns the event and mask that the kernel knows. */
static guint kernel_code(const char *name, guint listed)
{
    static const struct {
        const char *name;
        guint placeholder, code;
    } fixed[] = {
        /* INST_RETIRED.PREC_DIST shares the placeholder 0x100, and keeps it. */
        {"INST_RETIRED.ANY", 0, 0xc0},          {"CPU_CLK_UNHALTED.THREAD", 0x200, 0x3c},
        {"CPU_CLK_UNHALTED.CORE", 0x200, 0x3c}, {"CPU_CLK_UNHALTED.THREAD_ANY", 0x200, 0x20003c},
        {"CPU_CLK_UNHALTED.REF", 0x300, 0x300}, {"CPU_CLK_UNHALTED.REF_TSC", 0x300, 0x300},
        {"TOPDOWN.SLOTS", 0x400, 0x400},        {"TOPDOWN_BAD_SPECULATION.ALL", 0x500, 0x73},
        {"TOPDOWN_FE_BOUND.ALL", 0x600, 0x19c}, {"TOPDOWN_RETIRING.ALL", 0x700, 0x2c2},
    };
    /* Older efficiency cores give some of these names to general counters' events. */
    guint select = listed & 0xff;
    if (select != 0 && select != 0xa)
        return listed;
    for (guint i = 0; i < G_N_ELEMENTS(fixed); i++) {
        if (pmon_text_equal(name, fixed[i].name))
            return fixed[i].code;
    }
    for (guint i = 0; listed && i < G_N_ELEMENTS(fixed); i++) {
        if (listed == fixed[i].placeholder)
            return fixed[i].code;
    }
    return listed;
}

static void encode_core(Fields *fields, PmonIntelEvent *event)
{
    event->config |= number_field(fields, "AnyThread", 1) << 21 |
                     number_field(fields, "Equal", 1) << 36 |
                     number_field(fields, "UMaskExt", 8) << 40;
    guint listed = event->config & 0xffff;
    event->config = (event->config - listed) | kernel_code(event->name, listed);
    guint64 msr = number_field(fields, "MSRIndex", 32);
    if (msr == 0x1a6 || msr == 0x1a7 || msr == 0x3f6 || msr == 0x3f7)
        event->config1 = number_field(fields, "MSRValue", 64);
    else if (msr)
        event->refusal = pmon_verdict(PMON_REASON_NO_REGISTER);
}

static void encode_uncore(Fields *fields, PmonIntelEvent *event)
{
    event->config |= number_field(fields, "ExtSel", 1) << 21;
    event->port_mask = number_field(fields, "PortMask", 32);
    event->fc_mask = number_field(fields, "FCMask", 32);
    guint64 extension = number_field(fields, "UMaskExt", 48);
    if (extension && !event->port_mask && !event->fc_mask)
        event->wide_umask = extension << 8 | (event->config >> 8 & 0xff);
    if (pmon_text_equal(text_field(fields, "Filter"), "Filter1"))
        event->config1 = number_field(fields, "FILTER_VALUE", 32) << 32;
    if (pmon_text_equal(text_field(fields, "Counter"), "FIXED") ||
        pmon_text_equal(text_field(fields, "CounterType"), "FIXED"))
        event->config = PMON_INTEL_UNCORE_FIXED;
    if (pmon_text_equal(text_field(fields, "CounterType"), "FREERUN"))
        event->refusal = pmon_verdict(PMON_REASON_FREE_RUNNING);
}

static void add_event(PmonIntelList *list, JsonObject *object)
{
    Fields fields = {object};
    g_autofree char *name = g_strstrip(pmon_printable(text_field(&fields, "EventName")));
    if (!*name)
        return;
    const char *box = text_field(&fields, "Unit");
    PmonIntelEvent event = {
        .name = g_string_chunk_insert(list->strings, name),
        .description =
            g_string_chunk_insert(list->strings, text_field(&fields, "BriefDescription")),
        .box = *box ? g_strstrip(g_string_chunk_insert(list->strings, box)) : NULL,
        .config = number_field(&fields, "EventCode", 8) | number_field(&fields, "UMask", 8) << 8 |
                  number_field(&fields, "EdgeDetect", 1) << 18 |
                  number_field(&fields, "Invert", 1) << 23 |
                  number_field(&fields, "CounterMask", 8) << 24,
    };
    (event.box ? encode_uncore : encode_core)(&fields, &event);
    JsonNode *code = member(object, "EventCode");
    if (!*text_field(&fields, "EventCode") &&
        !(code && json_node_get_value_type(code) == G_TYPE_INT64))
        fields.bad_field = "EventCode";
    if (fields.bad_field)
        event.refusal = pmon_verdict(PMON_REASON_BAD_LIST_FIELD, fields.bad_field);
    g_array_append_val(list->events, event);
}

static JsonArray *find_events(JsonNode *root)
{
    if (root && JSON_NODE_HOLDS_OBJECT(root))
        root = member(json_node_get_object(root), "Events");
    return root && JSON_NODE_HOLDS_ARRAY(root) ? json_node_get_array(root) : NULL;
}

static gboolean read_events(PmonIntelList *list, const char *text, GError **error)
{
    g_autoptr(JsonParser) parser = json_parser_new();
    g_autoptr(GError) syntax = NULL;
    if (!pmon_json_is_shallow(text, MAX_NESTING))
        return pmon_fail(error, _("%s is not valid JSON, or is nested more than %d deep."),
                         list->path, MAX_NESTING);
    if (!json_parser_load_from_data(parser, text, -1, &syntax))
        return pmon_fail(error, _("%s is not valid JSON: %s"), list->path,
                         syntax->message + (g_str_has_prefix(syntax->message, "<data>:")
                                                ? strlen("<data>:")
                                                : 0));
    JsonArray *events = find_events(json_parser_get_root(parser));
    for (guint i = 0; events && i < json_array_get_length(events); i++) {
        JsonNode *node = json_array_get_element(events, i);
        if (JSON_NODE_HOLDS_OBJECT(node))
            add_event(list, json_node_get_object(node));
    }
    return list->events->len ||
           pmon_fail(error,
                     _("%s is not one of Intel's event lists: it has no Events with an EventName."),
                     list->path);
}

PmonIntelList *pmon_intel_list_parse(const char *path, const char *text, GError **error)
{
    g_autoptr(PmonIntelList) list = g_new(PmonIntelList, 1);
    *list = (PmonIntelList){
        .path = g_strdup(path),
        .file_name = g_filename_display_basename(path),
        .events = g_array_new(FALSE, FALSE, sizeof(PmonIntelEvent)),
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .strings = g_string_chunk_new(1 << 16),
    };
    list->is_experimental = strcasestr(list->file_name, "experimental") != NULL;
    if (!read_events(list, text, error))
        return NULL;
    for (guint i = list->events->len; i-- > 0;) {
        PmonIntelEvent *event = &g_array_index(list->events, PmonIntelEvent, i);
        g_hash_table_insert(list->by_name, g_ascii_strdown(event->name, -1), event);
    }
    return g_steal_pointer(&list);
}

PmonIntelList *pmon_intel_list_load(const char *path, GError **error)
{
    g_autofree char *text = pmon_text_load(path, PMON_INTEL_LIST_LIMIT, error);
    return text ? pmon_intel_list_parse(path, text, error) : NULL;
}
