#include "recording/sample_tables.h"

#include "model/printable.h"

/* Reasons and events are never freed, so one source may bring only so many, counted as in the
 * tables. */
#define MAX_LASTING_COST (4 << 20)
#define LOOK_AHEAD 16

typedef struct {
    const char *text;
    gsize cost;
} Text;

typedef struct {
    const PmonReason *reason;
    guint depth;
} Reason;

/* Each of these three has the number of the last batch that got it. */
typedef struct {
    guint64 batch;
    PmonSampledThread value;
} Thread;

typedef struct {
    guint64 batch;
    PmonLocation value;
} Location;

typedef struct {
    guint64 batch;
    guint32 number_in_batch, depth;
    PmonCall value; /* with the numbers of these tables */
} Call;

struct PmonSampleTables {
    /* By number. The first of each is all zero, and stands for none. */
    GArray *texts, *reasons, *threads, *locations, *calls;
    GPtrArray *blocks; /* what they point at */
    guint32 last_thread_id, last_location_id;
    gsize cost;

    GHashTable *lasting;
    gsize lasting_cost;
    PmonSampleBatch *batch;
    guint64 batch_number;
};

static GArray *table_new(guint entry_size)
{
    return g_array_set_size(g_array_new(FALSE, TRUE, entry_size), 1);
}

PmonSampleTables *pmon_sample_tables_new(void)
{
    PmonSampleTables *tables = g_new(PmonSampleTables, 1);
    *tables = (PmonSampleTables){
        .texts = table_new(sizeof(Text)),
        .reasons = table_new(sizeof(Reason)),
        .threads = table_new(sizeof(Thread)),
        .locations = table_new(sizeof(Location)),
        .calls = table_new(sizeof(Call)),
        .blocks = g_ptr_array_new_with_free_func(g_free),
        .lasting = g_hash_table_new(NULL, NULL),
    };
    return tables;
}

void pmon_sample_tables_free(PmonSampleTables *tables)
{
    g_array_unref(tables->texts);
    g_array_unref(tables->reasons);
    g_array_unref(tables->threads);
    g_array_unref(tables->locations);
    g_array_unref(tables->calls);
    g_ptr_array_unref(tables->blocks);
    g_hash_table_unref(tables->lasting);
    g_free(tables);
}

void pmon_sample_tables_reset(PmonSampleTables *tables)
{
    g_array_set_size(tables->texts, 1);
    g_array_set_size(tables->reasons, 1);
    g_array_set_size(tables->threads, 1);
    g_array_set_size(tables->locations, 1);
    g_array_set_size(tables->calls, 1);
    g_ptr_array_set_size(tables->blocks, 0);
    tables->last_thread_id = tables->last_location_id = 0;
    tables->cost = 0;
}

void pmon_sample_tables_fill(PmonSampleTables *tables, PmonSampleBatch *batch)
{
    tables->batch = batch;
    tables->batch_number++;
}

static guint32 get_number(PmonWire *wire, const GArray *table)
{
    return pmon_wire_get(wire, table->len - 1);
}

static const char *get_text(PmonSampleTables *tables, PmonWire *wire)
{
    const Text *text = &g_array_index(tables->texts, Text, get_number(wire, tables->texts));
    tables->cost += text->cost;
    return text->text;
}

static const char *get_name(PmonSampleTables *tables, PmonWire *wire)
{
    const char *name = get_text(tables, wire);
    return name ? name : PMON_UNKNOWN_NAME;
}

static void note_lasting(PmonSampleTables *tables, gconstpointer interned, gsize cost)
{
    if (g_hash_table_add(tables->lasting, (gpointer)interned))
        tables->lasting_cost += PMON_CODED_ENTRY_COST + cost;
}

const char *pmon_sample_tables_event(PmonSampleTables *tables, PmonWire *wire)
{
    const Text *text = &g_array_index(tables->texts, Text, get_number(wire, tables->texts));
    if (!text->text || !pmon_wire_require(wire, tables->lasting_cost < MAX_LASTING_COST))
        return NULL;
    const char *event = g_intern_string(text->text);
    note_lasting(tables, event, text->cost);
    return event;
}

const PmonReason *pmon_sample_tables_reason(PmonSampleTables *tables, PmonWire *wire)
{
    return g_array_index(tables->reasons, Reason, get_number(wire, tables->reasons)).reason;
}

static guint32 give_thread(PmonSampleTables *tables, Thread *thread)
{
    if (thread->batch != tables->batch_number)
        pmon_sample_batch_define_thread(tables->batch, thread->value);
    thread->batch = tables->batch_number;
    return thread->value.id;
}

static guint32 give_location(PmonSampleTables *tables, guint32 number)
{
    Location *location = &g_array_index(tables->locations, Location, number);
    if (number && location->batch != tables->batch_number)
        pmon_sample_batch_define_location(tables->batch, location->value);
    location->batch = tables->batch_number;
    return location->value.id;
}

static guint32 give_call(PmonSampleTables *tables, guint32 number)
{
    Call *call = &g_array_index(tables->calls, Call, number);
    if (number && call->batch != tables->batch_number) {
        PmonCall given = {.caller = give_call(tables, call->value.caller),
                          .location = give_location(tables, call->value.location)};
        call->number_in_batch = g_array_append_val(tables->batch->calls, given)->len;
        call->batch = tables->batch_number;
    }
    return call->number_in_batch;
}

guint32 pmon_sample_tables_thread(PmonSampleTables *tables, PmonWire *wire)
{
    guint32 number = get_number(wire, tables->threads);
    return pmon_wire_require(wire, number != 0)
               ? give_thread(tables, &g_array_index(tables->threads, Thread, number))
               : 0;
}

void pmon_sample_tables_read_stack(PmonSampleTables *tables, PmonWire *wire, PmonSample *sample)
{
    sample->location = get_number(wire, tables->locations);
    sample->callers = get_number(wire, tables->calls);
}

void pmon_sample_tables_look_up_stacks(PmonSampleTables *tables, guint first)
{
    PmonSample *samples = (PmonSample *)tables->batch->samples->data;
    for (guint i = first, end = tables->batch->samples->len; i < end; i++) {
        const PmonSample *later = &samples[MIN(i + LOOK_AHEAD, end - 1)];
        __builtin_prefetch(&g_array_index(tables->locations, Location, later->location));
        __builtin_prefetch(&g_array_index(tables->calls, Call, later->callers));
        samples[i].location = give_location(tables, samples[i].location);
        samples[i].callers = give_call(tables, samples[i].callers);
    }
}

static void define_text(PmonSampleTables *tables, PmonWire *wire)
{
    PmonWire bytes = pmon_wire_get_part(wire, PMON_CODED_TEXT_BYTES);
    gsize length = bytes.end - bytes.at;
    Text text = {.text = pmon_printable_field((const char *)bytes.at, length), .cost = length};
    g_ptr_array_add(tables->blocks, (gpointer)text.text);
    g_array_append_val(tables->texts, text);
    tables->cost += length;
}

static void define_reason(PmonSampleTables *tables, PmonWire *wire)
{
    gsize cost_before = tables->cost;
    const char *code = get_name(tables, wire);
    const char *text = get_text(tables, wire);
    Reason cause = g_array_index(tables->reasons, Reason, get_number(wire, tables->reasons));
    const char *arguments[PMON_MAX_REASON_ARGUMENTS + 1];
    for (guint i = 0; (arguments[i] = get_text(tables, wire)); i++) {
        if (!pmon_wire_require(wire, i < PMON_MAX_REASON_ARGUMENTS))
            return;
    }
    if (!pmon_wire_require(wire, cause.depth < PMON_CODED_REASON_DEPTH))
        return;
    Reason reason = {.reason = tables->lasting_cost < MAX_LASTING_COST
                                   ? pmon_reason_restore(code, arguments, cause.reason, text)
                                   : pmon_verdict(PMON_REASON_SAMPLES_UNEXPLAINED).reason,
                     .depth = cause.depth + 1};
    note_lasting(tables, reason.reason, tables->cost - cost_before);
    g_array_append_val(tables->reasons, reason);
}

static gint64 get_step_within(PmonWire *wire, gint64 base, gint64 least, gint64 most)
{
    gint64 number = pmon_wire_get_step(wire, base);
    return pmon_wire_require(wire, number >= least && number <= most) ? number : 0;
}

static void define_thread(PmonSampleTables *tables, PmonWire *wire)
{
    guint32 number = get_number(wire, tables->threads);
    PmonSampledThread thread = {.id = g_array_index(tables->threads, Thread, number).value.id};
    if (!number)
        thread.id = tables->last_thread_id =
            get_step_within(wire, tables->last_thread_id, 0, G_MAXUINT32);
    thread.run = pmon_wire_get(wire, G_MAXUINT32);
    thread.pid = (pid_t)get_step_within(wire, 0, G_MININT32, G_MAXINT32);
    thread.tid = (pid_t)get_step_within(wire, thread.pid, G_MININT32, G_MAXINT32);
    thread.program = get_name(tables, wire);
    thread.name = get_name(tables, wire);
    thread.advice = pmon_sample_tables_reason(tables, wire);
    if (wire->has_fault)
        return;
    if (!number)
        number = g_array_set_size(tables->threads, tables->threads->len + 1)->len - 1;
    g_array_index(tables->threads, Thread, number) = (Thread){.value = thread};
    give_thread(tables, &g_array_index(tables->threads, Thread, number));
}

static void get_lines(PmonSampleTables *tables, PmonWire *wire, PmonLocation *location)
{
    location->n_lines = pmon_wire_get(wire, PMON_MAX_LINES);
    if (!location->n_lines)
        return;
    PmonSourceLine *lines = g_new(PmonSourceLine, location->n_lines);
    for (guint i = 0; i < location->n_lines; i++) {
        lines[i].function = i + 1 < location->n_lines ? get_name(tables, wire) : NULL;
        lines[i].file = get_text(tables, wire);
        lines[i].number = pmon_wire_get(wire, G_MAXUINT32);
        tables->cost += PMON_CODED_ENTRY_COST;
    }
    g_ptr_array_add(tables->blocks, lines);
    location->lines = lines;
}

static void define_location(PmonSampleTables *tables, PmonWire *wire)
{
    guint32 number = get_number(wire, tables->locations);
    PmonLocation location = {.id = g_array_index(tables->locations, Location, number).value.id};
    if (!number)
        location.id = tables->last_location_id =
            get_step_within(wire, tables->last_location_id, 1, G_MAXUINT32);
    location.module = get_name(tables, wire);
    location.offset = pmon_wire_get(wire, G_MAXUINT64);
    location.function = get_text(tables, wire);
    get_lines(tables, wire, &location);
    if (wire->has_fault)
        return;
    if (!number)
        number = g_array_set_size(tables->locations, tables->locations->len + 1)->len - 1;
    g_array_index(tables->locations, Location, number) = (Location){.value = location};
    give_location(tables, number);
}

static void define_call(PmonSampleTables *tables, PmonWire *wire)
{
    guint32 distance = get_number(wire, tables->calls);
    Call call = {.value = {.caller = distance ? tables->calls->len - distance : PMON_NO_CALL,
                           .location = get_number(wire, tables->locations)}};
    call.depth = g_array_index(tables->calls, Call, call.value.caller).depth + 1;
    if (pmon_wire_require(wire, call.depth < PMON_MAX_STACK_DEPTH))
        g_array_append_val(tables->calls, call);
}

void pmon_sample_tables_define(PmonSampleTables *tables, PmonSection section, PmonWire *wire)
{
    static void (*const definers[PMON_N_SECTIONS])(PmonSampleTables *, PmonWire *) = {
        [PMON_SECTION_TEXTS] = define_text,     [PMON_SECTION_REASONS] = define_reason,
        [PMON_SECTION_THREADS] = define_thread, [PMON_SECTION_LOCATIONS] = define_location,
        [PMON_SECTION_CALLS] = define_call,
    };
    definers[section](tables, wire);
    tables->cost += PMON_CODED_ENTRY_COST;
    pmon_wire_require(wire, tables->cost <= PMON_CODED_TABLE_COST);
}
