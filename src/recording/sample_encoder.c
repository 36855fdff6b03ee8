#include "recording/sample_encoder.h"

#include "recording/sample_definer.h"

/* Both leave room for whatever one more step adds. */
#define FULL_MESSAGE_BYTES (PMON_CODED_MESSAGE_BYTES / 4)
#define RESET_COST (PMON_CODED_TABLE_COST / 2)
/* Only a stack whose names alone take tens of megabytes gets here. */
#define LAST_CALL_COST (PMON_CODED_TABLE_COST - PMON_CODED_MESSAGE_BYTES)

struct PmonSampleEncoder {
    PmonMessageFunc send;
    gpointer data;
    PmonDefiner *definer;
    PmonSampling sampling;

    /* The message in hand. */
    gboolean has_news, follows_reset;
    GString *sections[PMON_N_SECTIONS];
    gint64 from_ns;
    PmonCodedPast past;
};

/* A batch's threads or locations, with their numbers since the last reset. */
typedef struct {
    GHashTable *places; /* by ID: the index of the definition that counts, plus one */
    guint32 *numbers;   /* by index; 0 until it is told */
} Defined;

typedef struct {
    PmonSampleEncoder *encoder;
    const PmonSampleBatch *batch;
    Defined threads, locations;
    guint32 *calls; /* likewise, by the batch's numbers */
} Adding;

PmonSampleEncoder *pmon_sample_encoder_new(PmonMessageFunc send, gpointer data)
{
    PmonSampleEncoder *encoder = g_new(PmonSampleEncoder, 1);
    *encoder = (PmonSampleEncoder){.send = send, .data = data};
    for (guint i = 0; i < PMON_N_SECTIONS; i++)
        encoder->sections[i] = g_string_new(NULL);
    encoder->definer = pmon_definer_new(encoder->sections);
    return encoder;
}

void pmon_sample_encoder_free(PmonSampleEncoder *encoder)
{
    pmon_definer_free(encoder->definer);
    for (guint i = 0; i < PMON_N_SECTIONS; i++)
        g_string_free(encoder->sections[i], TRUE);
    g_free(encoder);
}

static guint flag_if(gboolean is_set, guint flag)
{
    return is_set ? flag : 0;
}

static void put_verdict(PmonSampleEncoder *encoder, GString *section, PmonVerdict verdict)
{
    pmon_wire_put(section, verdict.status);
    pmon_wire_put(section, flag_if(verdict.unlockable, PMON_CODED_UNLOCKABLE) |
                               flag_if(verdict.is_contended, PMON_CODED_CONTENDED) |
                               flag_if(verdict.is_exhausted, PMON_CODED_EXHAUSTED));
    pmon_wire_put(section, pmon_definer_reason(encoder->definer, verdict.reason));
}

static void put_state(PmonSampleEncoder *encoder)
{
    GString *section = encoder->sections[PMON_SECTION_STATE];
    const PmonSampling *sampling = &encoder->sampling;
    pmon_wire_put_step(section, 0, sampling->started_ns);
    pmon_wire_put_step(section, sampling->started_ns, encoder->from_ns);
    pmon_wire_put(section, pmon_definer_text(encoder->definer, sampling->event));
    pmon_wire_put(section, sampling->hertz);
    pmon_wire_put(section, flag_if(sampling->by_cpu_time, PMON_CODED_BY_CPU_TIME) |
                               flag_if(sampling->user_only, PMON_CODED_USER_ONLY) |
                               flag_if(sampling->paused, PMON_CODED_PAUSED) |
                               flag_if(sampling->has_waits, PMON_CODED_HAS_WAITS));
    pmon_wire_put(section, sampling->stacks);
    pmon_wire_put(section, pmon_definer_reason(encoder->definer, sampling->fallback));
    pmon_wire_put(section, pmon_definer_reason(encoder->definer, sampling->slowed));
    put_verdict(encoder, section, sampling->verdict);
    put_verdict(encoder, section, sampling->no_stacks);
    put_verdict(encoder, section, sampling->no_waits);
    put_verdict(encoder, section, sampling->no_wait_stacks);
    if (sampling->imprecise)
        pmon_wire_put(section, pmon_definer_reason(encoder->definer, sampling->imprecise));
}

void pmon_sample_encoder_flush(PmonSampleEncoder *encoder)
{
    if (!encoder->has_news)
        return;
    put_state(encoder);
    g_autoptr(GString) message = g_string_new(NULL);
    for (guint i = 0; i < PMON_N_SECTIONS; i++) {
        GString *section = encoder->sections[i];
        if (i == PMON_SECTION_RESET ? !encoder->follows_reset : !section->len)
            continue;
        pmon_wire_put(message, i);
        pmon_wire_put(message, section->len);
        g_string_append_len(message, section->str, (gssize)section->len);
        g_string_truncate(section, 0);
    }
    encoder->has_news = encoder->follows_reset = FALSE;
    encoder->send(message, encoder->data);
}

static void reset(PmonSampleEncoder *encoder)
{
    pmon_sample_encoder_flush(encoder);
    pmon_definer_free(encoder->definer);
    encoder->definer = pmon_definer_new(encoder->sections);
    encoder->follows_reset = TRUE;
}

/* Comes before each record. */
static void open_message(const Adding *adding)
{
    PmonSampleEncoder *encoder = adding->encoder;
    gsize size = 0;
    for (guint i = 0; i < PMON_N_SECTIONS; i++)
        size += encoder->sections[i]->len;
    if (size >= FULL_MESSAGE_BYTES)
        pmon_sample_encoder_flush(encoder);
    if (encoder->has_news)
        return;
    encoder->has_news = TRUE;
    encoder->from_ns = adding->batch->from_ns;
    encoder->past = (PmonCodedPast){.time_ns = encoder->from_ns};
}

/* Comes where no number is in hand, since a reset voids them all. */
static void make_room(Adding *adding)
{
    const PmonSampleBatch *batch = adding->batch;
    if (pmon_definer_cost(adding->encoder->definer) >= RESET_COST) {
        reset(adding->encoder);
        memset(adding->threads.numbers, 0, (batch->threads->len + 1) * sizeof(guint32));
        memset(adding->locations.numbers, 0, (batch->locations->len + 1) * sizeof(guint32));
        memset(adding->calls, 0, (batch->calls->len + 1) * sizeof(guint32));
    }
    open_message(adding);
}

static guint place_of(const Defined *defined, guint32 id)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(defined->places, GUINT_TO_POINTER(id)));
}

/* This and the next give 0 for one that the batch does not define. */
static guint32 tell_thread(Adding *adding, guint32 id)
{
    guint place = place_of(&adding->threads, id);
    if (place && !adding->threads.numbers[place])
        adding->threads.numbers[place] = pmon_definer_thread(
            adding->encoder->definer,
            &g_array_index(adding->batch->threads, PmonSampledThread, place - 1));
    return adding->threads.numbers[place];
}

static guint32 tell_location(Adding *adding, guint32 id)
{
    guint place = id == PMON_NO_LOCATION ? 0 : place_of(&adding->locations, id);
    if (place && !adding->locations.numbers[place]) {
        open_message(adding);
        adding->locations.numbers[place] = pmon_definer_location(
            adding->encoder->definer,
            &g_array_index(adding->batch->locations, PmonLocation, place - 1));
    }
    return adding->locations.numbers[place];
}

/* 0 for a stack that is beyond the limits. */
static guint32 tell_calls(Adding *adding, guint32 innermost)
{
    PmonDefiner *definer = adding->encoder->definer;
    guint32 untold[PMON_MAX_STACK_DEPTH], count = 0, known = innermost;
    for (; known && !adding->calls[known] && count < G_N_ELEMENTS(untold); count++) {
        untold[count] = known;
        known = pmon_sample_batch_call(adding->batch, known)->caller;
    }
    guint32 number = adding->calls[known];
    while (count-- > 0) {
        guint32 id = pmon_sample_batch_call(adding->batch, untold[count])->location;
        PmonCall call = {.caller = number, .location = tell_location(adding, id)};
        number = adding->calls[untold[count]] = pmon_definer_call(definer, call);
        if (!number || pmon_definer_cost(definer) >= LAST_CALL_COST)
            return 0;
    }
    return number;
}

static void put_weight(GString *section, double weight)
{
    guint64 whole = (guint64)weight;
    gboolean is_whole = (double)whole == weight;
    pmon_wire_put(section, is_whole ? 2 * whole : PMON_CODED_FRACTION);
    if (!is_whole)
        pmon_wire_put(section, (PmonCodedDouble){.value = weight}.bits);
}

static void put_sample(Adding *adding, const PmonSample *sample)
{
    make_room(adding);
    guint32 thread = tell_thread(adding, sample->thread);
    guint32 location = tell_location(adding, sample->location);
    if (!thread || (sample->location && !location) || sample->callers > adding->batch->calls->len ||
        !(sample->weight >= 0 && sample->weight <= PMON_CODED_LARGEST))
        return;
    guint32 callers = tell_calls(adding, sample->callers);
    guint stack_end = sample->callers && !callers ? PMON_CUT_TOO_DEEP : sample->stack_end;

    GString *section = adding->encoder->sections[PMON_SECTION_SAMPLES];
    PmonCodedPast *past = &adding->encoder->past;
    guint flags = flag_if(sample->by_cpu_time, PMON_CODED_BY_CPU_TIME) |
                  flag_if(thread != past->thread, PMON_CODED_NEW_THREAD) |
                  flag_if(sample->weight != past->weights[sample->state], PMON_CODED_NEW_WEIGHT) |
                  flag_if(sample->count != 1, PMON_CODED_HAS_COUNT);
    pmon_wire_put(section, flags | sample->state << PMON_CODED_STATE_SHIFT |
                               stack_end << PMON_CODED_STACK_END_SHIFT);
    pmon_wire_put_step(section, past->time_ns, sample->time_ns);
    pmon_wire_put(section, location);
    pmon_wire_put(section, callers);
    if (flags & PMON_CODED_NEW_THREAD)
        pmon_wire_put(section, thread);
    if (flags & PMON_CODED_NEW_WEIGHT)
        put_weight(section, sample->weight);
    if (flags & PMON_CODED_HAS_COUNT)
        pmon_wire_put(section, sample->count);
    past->time_ns = sample->time_ns;
    past->thread = thread;
    past->weights[sample->state] = sample->weight;
}

static GString *put_period(Adding *adding, PmonSection kind, gint64 from_ns, gint64 to_ns)
{
    make_room(adding);
    GString *section = adding->encoder->sections[kind];
    pmon_wire_put_step(section, adding->encoder->sampling.started_ns, from_ns);
    pmon_wire_put_step(section, from_ns, to_ns);
    return section;
}

static void put_coverage(Adding *adding)
{
    const PmonSampleBatch *batch = adding->batch;
    for (guint i = 0; i < batch->spans->len; i++) {
        const PmonSampledSpan *span = &g_array_index(batch->spans, PmonSampledSpan, i);
        pmon_wire_put(put_period(adding, PMON_SECTION_SPANS, span->from_ns, span->to_ns),
                      flag_if(span->by_cpu_time, PMON_CODED_BY_CPU_TIME) |
                          flag_if(span->user_only, PMON_CODED_USER_ONLY));
    }
    for (guint i = 0; i < batch->losses->len; i++) {
        const PmonSampleLoss *loss = &g_array_index(batch->losses, PmonSampleLoss, i);
        GString *section = put_period(adding, PMON_SECTION_LOSSES, loss->from_ns, loss->to_ns);
        pmon_wire_put(section, flag_if(loss->spares_waits, PMON_CODED_SPARES_WAITS) |
                                   flag_if(loss->spares_running, PMON_CODED_SPARES_RUNNING));
        pmon_wire_put(section, MIN(loss->count, PMON_CODED_MOST_SAMPLES));
        pmon_wire_put(section, pmon_definer_reason(adding->encoder->definer, loss->reason));
    }
}

G_STATIC_ASSERT(offsetof(PmonSampledThread, id) == 0 && offsetof(PmonLocation, id) == 0);

static guint32 id_at(GArray *definitions, guint index)
{
    return *(guint32 *)(definitions->data + (gsize)index * g_array_get_element_size(definitions));
}

static Defined defined_new(GArray *definitions)
{
    Defined defined = {.places = g_hash_table_new(NULL, NULL),
                       .numbers = g_new0(guint32, definitions->len + 1)};
    for (guint i = 0; i < definitions->len; i++)
        g_hash_table_insert(defined.places, GUINT_TO_POINTER(id_at(definitions, i)),
                            GUINT_TO_POINTER(i + 1));
    return defined;
}

static void defined_clear(Defined *defined)
{
    g_hash_table_unref(defined->places);
    g_free(defined->numbers);
}

/* Also those that no sample refers to: they are new names for earlier samples. */
static void tell_all(Adding *adding, GArray *definitions, guint32 (*tell)(Adding *, guint32))
{
    for (guint i = 0; i < definitions->len; i++) {
        make_room(adding);
        tell(adding, id_at(definitions, i));
    }
}

void pmon_sample_encoder_add(PmonSampleEncoder *encoder, const PmonSampleBatch *batch)
{
    if (batch->sampling.started_ns != encoder->sampling.started_ns)
        reset(encoder);
    encoder->sampling = batch->sampling;
    Adding adding = {
        .encoder = encoder,
        .batch = batch,
        .threads = defined_new(batch->threads),
        .locations = defined_new(batch->locations),
        .calls = g_new0(guint32, batch->calls->len + 1),
    };
    make_room(&adding);
    put_coverage(&adding);
    for (guint i = 0; i < batch->samples->len; i++)
        put_sample(&adding, &g_array_index(batch->samples, PmonSample, i));
    tell_all(&adding, batch->threads, tell_thread);
    tell_all(&adding, batch->locations, tell_location);
    defined_clear(&adding.threads);
    defined_clear(&adding.locations);
    g_free(adding.calls);
}
