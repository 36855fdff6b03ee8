#include <gio/gio.h>

#include "dataset/function.h"
#include "dataset/numbering.h"
#include "dataset/protobuf.h"
#include "dataset/sample_export.h"

/* The fields of profile.proto. Mappings, locations and functions have their ID first. */
enum { ID = 1 };
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
};
enum { TYPE_NAME = 1, TYPE_UNIT = 2 };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2, SAMPLE_LABEL = 3 };
enum { LABEL_KEY = 1, LABEL_TEXT = 2 };
enum { MAPPING_LIMIT = 3, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_INLINES = 10 };
enum { LOCATION_MAPPING = 2, LOCATION_ADDRESS = 3, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_NAME = 2, FUNCTION_FILE = 4 };

typedef struct {
    PmonStoredSample first;
    PmonAmount amount;
} Total;

typedef struct {
    const PmonSampleQuery *query;
    const PmonSampleStacks *stacks;
    PmonNumbering places, kinds;
    GArray *totals;

    GString *profile, *strings;
    GHashTable *string_numbers;
    PmonNumbering mappings, functions, locations;
    GString *room_for_name;
} Writer;

static guint32 string_number(Writer *writer, const char *text)
{
    gpointer number;
    if (g_hash_table_lookup_extended(writer->string_numbers, text, NULL, &number))
        return GPOINTER_TO_UINT(number);
    guint32 next = g_hash_table_size(writer->string_numbers);
    g_hash_table_insert(writer->string_numbers, g_strdup(text), GUINT_TO_POINTER(next));
    pmon_protobuf_text(writer->strings, PROFILE_STRING, text);
    return next;
}

/* A mapping claims to have all its names, or pprof would look for its file by the base name. */
static guint32 mapping_id(Writer *writer, const char *module)
{
    guint32 file = string_number(writer, module), number;
    if (pmon_numbering_add(&writer->mappings, file, &number)) {
        g_autoptr(GString) mapping = g_string_new(NULL);
        pmon_protobuf_number(mapping, ID, number + 1);
        pmon_protobuf_number(mapping, MAPPING_LIMIT, G_MAXINT64);
        pmon_protobuf_number(mapping, MAPPING_FILE, file);
        for (guint field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
            pmon_protobuf_number(mapping, field, TRUE);
        pmon_protobuf_nest(writer->profile, PROFILE_MAPPING, mapping);
    }
    return number + 1;
}

/* Without a system name, pprof leaves the name as it is. */
static guint32 function_id(Writer *writer, const char *name, const char *file)
{
    guint32 name_number = string_number(writer, name);
    guint32 file_number = string_number(writer, file ? file : ""), number;
    if (pmon_numbering_add(&writer->functions, pmon_pair(name_number, file_number), &number)) {
        g_autoptr(GString) function = g_string_new(NULL);
        pmon_protobuf_number(function, ID, number + 1);
        pmon_protobuf_number(function, FUNCTION_NAME, name_number);
        pmon_protobuf_number(function, FUNCTION_FILE, file_number);
        pmon_protobuf_nest(writer->profile, PROFILE_FUNCTION, function);
    }
    return number + 1;
}

static void put_location(Writer *writer, guint32 id, const PmonLocation *location)
{
    g_autoptr(GString) message = g_string_new(NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    pmon_protobuf_number(message, ID, id);
    if (location->module)
        pmon_protobuf_number(message, LOCATION_MAPPING, mapping_id(writer, location->module));
    pmon_protobuf_number(message, LOCATION_ADDRESS, location->offset);
    for (guint i = 0; i < MAX(location->n_lines, 1); i++) {
        PmonSourceLine source = location->n_lines ? location->lines[i] : (PmonSourceLine){0};
        const char *name = pmon_location_function(location, i, writer->room_for_name);
        pmon_protobuf_number(line, LINE_FUNCTION, function_id(writer, name, source.file));
        pmon_protobuf_number(line, LINE_NUMBER, source.number);
        pmon_protobuf_nest(message, LOCATION_LINE, line);
    }
    pmon_protobuf_nest(writer->profile, PROFILE_LOCATION, message);
}

/* Locations are told apart by their addresses. */
static guint32 location_id(Writer *writer, const PmonLocation *location)
{
    guint32 number;
    if (pmon_numbering_add(&writer->locations, (guintptr)location, &number))
        put_location(writer, number + 1, location);
    return number + 1;
}

static void put_stack(Writer *writer, GString *ids, const PmonStoredSample *sample)
{
    static const PmonLocation cut = {.function = PMON_CUT_NAME};
    for (PmonCall call = {.caller = sample->stack}; call.caller;) {
        call = pmon_sample_stacks_call(writer->stacks, call.caller);
        const PmonLocation *location =
            pmon_sample_names_location(writer->stacks->names, call.location);
        pmon_wire_put(ids, location_id(writer, location));
    }
    if (pmon_stack_is_cut(sample->stack_end))
        pmon_wire_put(ids, location_id(writer, &cut));
}

/* Labels and types are both a pair of texts. */
static void put_texts(Writer *writer, GString *message, guint field, const char *first,
                      const char *second)
{
    G_STATIC_ASSERT((int)LABEL_KEY == TYPE_NAME && (int)LABEL_TEXT == TYPE_UNIT);
    g_autoptr(GString) pair = g_string_new(NULL);
    pmon_protobuf_number(pair, LABEL_KEY, string_number(writer, first));
    pmon_protobuf_number(pair, LABEL_TEXT, string_number(writer, second));
    pmon_protobuf_nest(message, field, pair);
}

static void put_sample(Writer *writer, const Total *total)
{
    const PmonSampledThread *thread =
        pmon_sample_names_thread(writer->stacks->names, total->first.thread);
    g_autoptr(GString) message = g_string_new(NULL);
    g_autoptr(GString) numbers = g_string_new(NULL);
    put_stack(writer, numbers, &total->first);
    pmon_protobuf_nest(message, SAMPLE_LOCATIONS, numbers);
    pmon_wire_put(numbers, total->amount.samples);
    pmon_wire_put(numbers, MIN(total->amount.weight, (double)(G_MAXINT64 / 2)));
    pmon_protobuf_nest(message, SAMPLE_VALUES, numbers);
    put_texts(writer, message, SAMPLE_LABEL, "program", thread->program);
    put_texts(writer, message, SAMPLE_LABEL, "thread", thread->name);
    /* As texts, since pprof scales and rounds the labels that are numbers. */
    if (thread->pid) {
        put_texts(writer, message, SAMPLE_LABEL, "pid", PMON_DECIMAL(thread->pid));
        put_texts(writer, message, SAMPLE_LABEL, "tid", PMON_DECIMAL(thread->tid));
    }
    if (total->first.state != PMON_RUNNING)
        put_texts(writer, message, SAMPLE_LABEL, "state",
                  total->first.state == PMON_BLOCKED ? "blocked" : "preempted");
    pmon_protobuf_nest(writer->profile, PROFILE_SAMPLE, message);
}

/* pprof takes the first mapping for the program's own file. */
static void put_first_mapping(Writer *writer)
{
    const Total *largest = NULL;
    for (guint i = 0; i < writer->totals->len; i++) {
        const Total *total = &g_array_index(writer->totals, Total, i);
        if (!largest || total->amount.weight > largest->amount.weight)
            largest = total;
    }
    if (!largest)
        return;
    const PmonSampleNames *names = writer->stacks->names;
    const char *program = pmon_sample_names_thread(names, largest->first.thread)->program;
    const char *module = NULL;
    for (PmonCall call = {.caller = largest->first.stack};
         call.caller && !(module && g_str_has_prefix(module, program));) {
        call = pmon_sample_stacks_call(writer->stacks, call.caller);
        module = pmon_sample_names_location(names, call.location)->module;
    }
    if (module)
        mapping_id(writer, module);
}

static void put_heading(Writer *writer, const PmonSampling *sampling, const PmonCoverage *coverage,
                        gboolean of_waits)
{
    gboolean by_time = of_waits || coverage->by_cpu_time;
    const char *type = of_waits ? "off-cpu" : by_time ? "cpu" : sampling->event;
    const char *unit = by_time ? "nanoseconds" : "count";
    GString *profile = writer->profile;
    put_texts(writer, profile, PROFILE_SAMPLE_TYPE, of_waits ? "waits" : "samples", "count");
    put_texts(writer, profile, PROFILE_SAMPLE_TYPE, type, unit);
    put_texts(writer, profile, PROFILE_PERIOD_TYPE, type, unit);
    if (by_time && !of_waits && sampling->hertz)
        pmon_protobuf_number(profile, PROFILE_PERIOD, 1000000000 / sampling->hertz);
    if (coverage->from_ns < coverage->to_ns && coverage->to_ns != PMON_SAMPLES_END)
        pmon_protobuf_number(profile, PROFILE_DURATION,
                             (guint64)coverage->to_ns - coverage->from_ns);
}

static void add_sample(const PmonStoredSample *sample, gpointer data)
{
    Writer *writer = data;
    if (!pmon_sample_query_admits(writer->query,
                                  pmon_sample_names_thread(writer->stacks->names, sample->thread)))
        return;
    guint32 kind;
    pmon_numbering_add(
        &writer->kinds,
        pmon_pair(sample->thread, sample->state << 1 | pmon_stack_is_cut(sample->stack_end)),
        &kind);
    Total *total =
        pmon_numbering_element(&writer->places, pmon_pair(kind, sample->stack), writer->totals);
    total->first = *sample;
    pmon_amount_add(&total->amount,
                    (PmonAmount){.weight = sample->weight, .samples = sample->count});
}

static GBytes *gzip(const GString *bytes)
{
    g_autoptr(GZlibCompressor) compressor = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 3);
    g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();
    g_autoptr(GOutputStream) stream =
        g_converter_output_stream_new(memory, G_CONVERTER(compressor));
    g_autoptr(GError) error = NULL;
    if (!g_output_stream_write_all(stream, bytes->str, bytes->len, NULL, NULL, &error) ||
        !g_output_stream_close(stream, NULL, &error))
        g_error("%s", error->message); /* only memory can run out */
    return g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(memory));
}

GBytes *pmon_samples_to_pprof(PmonSamples *samples, const PmonSampleQuery *query)
{
    g_autoptr(GArray) totals = g_array_new(FALSE, TRUE, sizeof(Total));
    g_autoptr(GString) profile = g_string_new(NULL);
    g_autoptr(GString) strings = g_string_new(NULL);
    g_autoptr(GString) room_for_name = g_string_new(NULL);
    g_autoptr(GHashTable) string_numbers =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const PmonSampleContents *contents = pmon_samples_borrow(samples);
    Writer writer = {
        .stacks = pmon_sample_store_stacks(contents->store),
        .query = query,
        .totals = totals,
        .profile = profile,
        .strings = strings,
        .string_numbers = string_numbers,
        .room_for_name = room_for_name,
    };
    string_number(&writer, "");
    g_auto(PmonCoverage) coverage = pmon_sample_contents_scan(contents, query, add_sample, &writer);
    put_heading(&writer, &contents->sampling, &coverage, query->waits);
    put_first_mapping(&writer);
    for (guint i = 0; i < totals->len; i++)
        put_sample(&writer, &g_array_index(totals, Total, i));
    pmon_samples_return(samples);

    PmonNumbering *numberings[] = {&writer.places, &writer.kinds, &writer.mappings,
                                   &writer.functions, &writer.locations};
    for (guint i = 0; i < G_N_ELEMENTS(numberings); i++)
        pmon_numbering_clear(numberings[i]);
    return gzip(g_string_append_len(profile, strings->str, strings->len));
}
