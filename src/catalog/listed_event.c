#include "catalog/listed_event.h"

#include "catalog/json_fields.h"
#include "model/printable.h"
#include "model/text.h"

typedef struct {
    JsonObject *object;
    const char *bad_field;
} Fields;

/* Where a field lists alternatives, the first of each go together. */
static guint64 number_field(Fields *fields, const char *key, guint bits)
{
    JsonNode *node = pmon_json_member(fields->object, key);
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

static void encode_core(Fields *fields, PmonListedEvent *event)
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

static void encode_uncore(Fields *fields, PmonListedEvent *event)
{
    event->config |= number_field(fields, "ExtSel", 1) << 21;
    event->port_mask = number_field(fields, "PortMask", 32);
    event->fc_mask = number_field(fields, "FCMask", 32);
    guint64 extension = number_field(fields, "UMaskExt", 48);
    if (extension && !event->port_mask && !event->fc_mask)
        event->wide_umask = extension << 8 | (event->config >> 8 & 0xff);
    if (pmon_text_equal(pmon_json_text(fields->object, "Filter"), "Filter1"))
        event->config1 = number_field(fields, "FILTER_VALUE", 32) << 32;
    if (pmon_text_equal(pmon_json_text(fields->object, "Counter"), "FIXED") ||
        pmon_text_equal(pmon_json_text(fields->object, "CounterType"), "FIXED"))
        event->config = PMON_INTEL_UNCORE_FIXED;
    if (pmon_text_equal(pmon_json_text(fields->object, "CounterType"), "FREERUN"))
        event->refusal = pmon_verdict(PMON_REASON_FREE_RUNNING);
}

const char *pmon_listed_core_pmu(JsonObject *object)
{
    static const char *const pmus[] = {"cpu_core", "cpu_atom", "cpu_lowpower", NULL};
    return g_intern_string(pmon_text_find((char **)pmus, pmon_json_text(object, "Unit")));
}

static const char *pmu_of_unit(const char *unit)
{
    static const char *const pmus[][2] = {
        {"", "cpu"}, {"L3PMC", "amd_l3"}, {"DFPMC", "amd_df"}, {"UMCPMC", "amd_umc"}};
    for (guint i = 0; i < G_N_ELEMENTS(pmus); i++) {
        if (pmon_text_equal(unit, pmus[i][0]))
            return pmus[i][1];
    }
    return unit;
}

/* AMD's and Arm's fields lie wherever sysfs says. NULL if one is not a number. */
static char *spell_terms(JsonObject *object)
{
    static const char *const terms[][2] = {
        {"UMask", "umask"},           {"CounterMask", "cmask"},       {"Invert", "inv"},
        {"EdgeDetect", "edge"},       {"EnAllCores", "enallcores"},   {"SliceId", "sliceid"},
        {"ThreadMask", "threadmask"}, {"EnAllSlices", "enallslices"}, {"RdWrMask", "rdwrmask"},
    };
    Fields fields = {object};
    if (!pmon_json_member(object, "EventCode"))
        return NULL;
    g_autoptr(GString) spec = g_string_new(pmu_of_unit(pmon_json_text(object, "Unit")));
    g_string_append_printf(spec, "/event=0x%" G_GINT64_MODIFIER "x",
                           number_field(&fields, "EventCode", 64));
    for (guint i = 0; i < G_N_ELEMENTS(terms); i++) {
        guint64 value = number_field(&fields, terms[i][0], 64);
        if (value)
            g_string_append_printf(spec, ",%s=0x%" G_GINT64_MODIFIER "x", terms[i][1], value);
    }
    return fields.bad_field ? NULL : g_strconcat(spec->str, "/", NULL);
}

gboolean pmon_listed_event_read(JsonObject *object, gboolean is_kernels, GStringChunk *strings,
                                PmonListedEvent *event)
{
    Fields fields = {object};
    g_autofree char *name = g_strstrip(pmon_printable(pmon_json_text(object, "EventName")));
    if (!*name)
        return FALSE;
    const char *core_pmu = pmon_listed_core_pmu(object), *box = pmon_json_text(object, "Unit"),
               *brief = pmon_json_text(object, "BriefDescription");
    g_autofree char *spec = is_kernels ? spell_terms(object) : NULL;
    /* The kernel's copies of Intel's lists join UMaskExt to UMask. */
    guint64 mask = number_field(&fields, "UMask", !is_kernels ? 8 : *box && !core_pmu ? 56 : 16);
    *event = (PmonListedEvent){
        .name = g_string_chunk_insert(strings, name),
        .description = g_string_chunk_insert(
            strings, *brief ? brief : pmon_json_text(object, "PublicDescription")),
        .core_pmu = core_pmu,
        .box = *box && !core_pmu ? g_strstrip(g_string_chunk_insert(strings, box)) : NULL,
        .config = number_field(&fields, "EventCode", 8) | (mask & 0xff) << 8 |
                  number_field(&fields, "EdgeDetect", 1) << 18 |
                  number_field(&fields, "Invert", 1) << 23 |
                  number_field(&fields, "CounterMask", 8) << 24,
        .spec = spec ? g_string_chunk_insert(strings, spec) : NULL,
    };
    const char *filter = pmon_json_text(object, "Filter");
    event->filter = strchr(filter, '=') ? g_string_chunk_insert(strings, filter) : NULL;
    if (event->box)
        event->wide_umask = mask >> 8 ? mask : 0;
    else
        event->config |= mask >> 8 << 40;
    (event->box ? encode_uncore : encode_core)(&fields, event);
    JsonNode *code = pmon_json_member(object, "EventCode");
    gboolean has_code = *pmon_json_text(object, "EventCode") ||
                        (code && json_node_get_value_type(code) == G_TYPE_INT64);
    /* The kernel's copies leave out what is zero. */
    if (!has_code && !is_kernels)
        fields.bad_field = "EventCode";
    if (fields.bad_field)
        event->refusal = pmon_verdict(PMON_REASON_BAD_LIST_FIELD, fields.bad_field);
    return TRUE;
}
