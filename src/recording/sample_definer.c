#include "recording/sample_definer.h"

#include "model/text.h"

/* A thread or a location as it was last told. */
typedef struct {
    guint32 number, size;
    char body[];
} Told;

typedef struct {
    GHashTable *told; /* by ID */
    GString *section;
    guint32 last_id;
} Table;

struct PmonDefiner {
    GString *const *sections;
    GHashTable *texts, *reasons; /* their numbers */
    Table threads, locations;
    PmonSampleBatch *calls; /* only for its index of calls */
    GArray *depths;         /* of guint16, by a call's number */
    gsize cost;

    /* The definition in hand. */
    GString *body;
    gsize body_cost;
};

static Table table_new(GString *section)
{
    return (Table){.told = g_hash_table_new_full(NULL, NULL, NULL, g_free), .section = section};
}

PmonDefiner *pmon_definer_new(GString *const *sections)
{
    PmonDefiner *definer = g_new(PmonDefiner, 1);
    *definer = (PmonDefiner){
        .sections = sections,
        .texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .reasons = g_hash_table_new(NULL, NULL),
        .threads = table_new(sections[PMON_SECTION_THREADS]),
        .locations = table_new(sections[PMON_SECTION_LOCATIONS]),
        .calls = pmon_sample_batch_new(),
        .depths = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(guint16)), 1),
        .body = g_string_new(NULL),
    };
    return definer;
}

void pmon_definer_free(PmonDefiner *definer)
{
    g_hash_table_unref(definer->texts);
    g_hash_table_unref(definer->reasons);
    g_hash_table_unref(definer->threads.told);
    g_hash_table_unref(definer->locations.told);
    pmon_sample_batch_unref(definer->calls);
    g_array_unref(definer->depths);
    g_string_free(definer->body, TRUE);
    g_free(definer);
}

static gsize kept_length(const char *text)
{
    return text ? pmon_text_length_within(text, PMON_CODED_TEXT_BYTES) : 0;
}

guint32 pmon_definer_text(PmonDefiner *definer, const char *text)
{
    guint32 number = text ? GPOINTER_TO_UINT(g_hash_table_lookup(definer->texts, text)) : 0;
    if (number || !text)
        return number;
    gsize length = kept_length(text);
    if (text[length]) {
        g_autofree char *shortened = g_strndup(text, length);
        return pmon_definer_text(definer, shortened);
    }
    GString *section = definer->sections[PMON_SECTION_TEXTS];
    pmon_wire_put(section, length);
    g_string_append(section, text);
    definer->cost += PMON_CODED_ENTRY_COST + length;
    number = g_hash_table_size(definer->texts) + 1;
    g_hash_table_insert(definer->texts, g_strdup(text), GUINT_TO_POINTER(number));
    return number;
}

static void begin_body(PmonDefiner *definer)
{
    g_string_truncate(definer->body, 0);
    definer->body_cost = PMON_CODED_ENTRY_COST;
}

static void put_text(PmonDefiner *definer, const char *text)
{
    pmon_wire_put(definer->body, pmon_definer_text(definer, text));
    definer->body_cost += kept_length(text);
}

static void append_body(PmonDefiner *definer, GString *section)
{
    g_string_append_len(section, definer->body->str, (gssize)definer->body->len);
    definer->cost += definer->body_cost;
}

guint32 pmon_definer_reason(PmonDefiner *definer, const PmonReason *reason)
{
    guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(definer->reasons, reason));
    if (number || !reason)
        return number;
    guint32 cause = pmon_definer_reason(definer, reason->cause);
    begin_body(definer);
    put_text(definer, reason->name);
    put_text(definer, pmon_reason_text(reason));
    pmon_wire_put(definer->body, cause);
    for (const char *const *argument = reason->arguments; *argument; argument++)
        put_text(definer, *argument);
    put_text(definer, NULL);
    append_body(definer, definer->sections[PMON_SECTION_REASONS]);
    number = g_hash_table_size(definer->reasons) + 1;
    g_hash_table_insert(definer->reasons, (gpointer)reason, GUINT_TO_POINTER(number));
    return number;
}

/* Tells the body in hand, unless it is what @id has already. */
static guint32 define(PmonDefiner *definer, Table *table, guint32 id)
{
    const GString *body = definer->body;
    const Told *known = g_hash_table_lookup(table->told, GUINT_TO_POINTER(id));
    if (known && known->size == body->len && !memcmp(known->body, body->str, body->len))
        return known->number;
    pmon_wire_put(table->section, known ? known->number : 0);
    if (!known) {
        pmon_wire_put_step(table->section, table->last_id, id);
        table->last_id = id;
    }
    append_body(definer, table->section);

    Told *told = g_malloc(sizeof(Told) + body->len);
    told->number = known ? known->number : g_hash_table_size(table->told) + 1;
    told->size = body->len;
    memcpy(told->body, body->str, body->len);
    g_hash_table_insert(table->told, GUINT_TO_POINTER(id), told);
    return told->number;
}

guint32 pmon_definer_thread(PmonDefiner *definer, const PmonSampledThread *thread)
{
    guint32 advice = pmon_definer_reason(definer, thread->advice);
    begin_body(definer);
    pmon_wire_put(definer->body, thread->run);
    pmon_wire_put_step(definer->body, 0, thread->pid);
    pmon_wire_put_step(definer->body, thread->pid, thread->tid);
    put_text(definer, thread->program);
    put_text(definer, thread->name);
    pmon_wire_put(definer->body, advice);
    return define(definer, &definer->threads, thread->id);
}

guint32 pmon_definer_location(PmonDefiner *definer, const PmonLocation *location)
{
    gboolean is_secret = !g_strcmp0(location->module, PMON_KERNEL_MODULE);
    guint n_lines = MIN(location->n_lines, PMON_MAX_LINES);
    begin_body(definer);
    put_text(definer, location->module);
    pmon_wire_put(definer->body, is_secret ? 0 : location->offset);
    put_text(definer, location->function);
    pmon_wire_put(definer->body, n_lines);
    for (guint i = 0; i < n_lines; i++) {
        if (i + 1 < n_lines)
            put_text(definer, location->lines[i].function);
        put_text(definer, location->lines[i].file);
        pmon_wire_put(definer->body, location->lines[i].number);
        definer->body_cost += PMON_CODED_ENTRY_COST;
    }
    return define(definer, &definer->locations, location->id);
}

guint32 pmon_definer_call(PmonDefiner *definer, PmonCall call)
{
    guint16 depth = g_array_index(definer->depths, guint16, call.caller) + 1;
    if (depth >= PMON_MAX_STACK_DEPTH)
        return 0;
    guint32 number = pmon_sample_batch_define_call(definer->calls, call);
    if (number == definer->depths->len) {
        GString *section = definer->sections[PMON_SECTION_CALLS];
        pmon_wire_put(section, call.caller ? number - call.caller : 0);
        pmon_wire_put(section, call.location);
        g_array_append_val(definer->depths, depth);
        definer->cost += PMON_CODED_ENTRY_COST;
    }
    return number;
}

gsize pmon_definer_cost(const PmonDefiner *definer)
{
    return definer->cost;
}
