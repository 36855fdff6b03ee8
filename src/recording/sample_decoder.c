#include "recording/sample_decoder.h"

#include "recording/sample_tables.h"

/* Each batch defines its stacks anew, so the more it has, the larger it must be to be quick. */
#define SAMPLES_PER_CALL 8
#define MIN_FULL_BATCH (1 << 19)
#define MAX_FULL_BATCH (1 << 22)

struct PmonSampleDecoder {
    gint64 origin_ns;
    PmonBatchFunc deliver;
    gpointer data;
    PmonSampleTables *tables;
    PmonSampleBatch *batch; /* NULL from a flush until the next state */
    gint64 started_ns;      /* since the last reset */

    /* Of the message in hand. */
    gboolean was_reset, has_state;
    PmonCodedPast past; /* but its thread is an ID */
    gboolean has_thread;
};

PmonSampleDecoder *pmon_sample_decoder_new(gint64 origin_ns, PmonBatchFunc deliver, gpointer data)
{
    PmonSampleDecoder *decoder = g_new(PmonSampleDecoder, 1);
    *decoder = (PmonSampleDecoder){
        .origin_ns = CLAMP(origin_ns, -PMON_CODED_LARGEST, PMON_CODED_LARGEST),
        .deliver = deliver,
        .data = data,
        .tables = pmon_sample_tables_new(),
    };
    return decoder;
}

void pmon_sample_decoder_free(PmonSampleDecoder *decoder)
{
    g_clear_pointer(&decoder->batch, pmon_sample_batch_unref);
    pmon_sample_tables_free(decoder->tables);
    g_free(decoder);
}

void pmon_sample_decoder_flush(PmonSampleDecoder *decoder)
{
    g_autoptr(PmonSampleBatch) batch = g_steal_pointer(&decoder->batch);
    if (batch)
        decoder->deliver(batch, decoder->data);
}

static gint64 since_origin(const PmonSampleDecoder *decoder, gint64 time_ns)
{
    gint64 origin_ns = decoder->origin_ns;
    return CLAMP(time_ns, origin_ns, origin_ns + PMON_CODED_LARGEST) - origin_ns;
}

/* Flags that are not known are a later release's, and can be done without. */
static guint64 get_flags(PmonWire *wire)
{
    return pmon_wire_get(wire, G_MAXUINT64);
}

static const PmonReason *or_unexplained(const PmonReason *reason)
{
    return reason ? reason : pmon_verdict(PMON_REASON_SAMPLES_UNEXPLAINED).reason;
}

static PmonVerdict get_verdict(PmonSampleDecoder *decoder, PmonWire *wire)
{
    PmonStatus status = pmon_wire_get(wire, PMON_STATUS_INVALID);
    guint64 flags = get_flags(wire);
    const PmonReason *reason = pmon_sample_tables_reason(decoder->tables, wire);
    return (PmonVerdict){
        .status = status,
        .unlockable = flags & PMON_CODED_UNLOCKABLE,
        .is_contended = flags & PMON_CODED_CONTENDED,
        .is_exhausted = flags & PMON_CODED_EXHAUSTED,
        .reason = status == PMON_STATUS_OK ? reason : or_unexplained(reason),
    };
}

static void read_state(PmonSampleDecoder *decoder, PmonWire *wire)
{
    PmonSampling sampling = {.started_ns = pmon_wire_get_step(wire, 0)};
    gint64 from_ns = pmon_wire_get_step(wire, sampling.started_ns);
    sampling.event = pmon_sample_tables_event(decoder->tables, wire);
    sampling.hertz = pmon_wire_get(wire, G_MAXINT32);
    guint64 flags = get_flags(wire);
    sampling.by_cpu_time = !!(flags & PMON_CODED_BY_CPU_TIME);
    sampling.user_only = !!(flags & PMON_CODED_USER_ONLY);
    sampling.paused = !!(flags & PMON_CODED_PAUSED);
    sampling.has_waits = !!(flags & PMON_CODED_HAS_WAITS);
    sampling.stacks = pmon_wire_get(wire, PMON_STACKS_UNWOUND);
    sampling.fallback = pmon_sample_tables_reason(decoder->tables, wire);
    sampling.slowed = pmon_sample_tables_reason(decoder->tables, wire);
    sampling.verdict = get_verdict(decoder, wire);
    sampling.no_stacks = get_verdict(decoder, wire);
    sampling.no_waits = get_verdict(decoder, wire);
    sampling.no_wait_stacks = get_verdict(decoder, wire);
    if (wire->at < wire->end)
        sampling.imprecise = pmon_sample_tables_reason(decoder->tables, wire);
    if (!pmon_wire_require(wire, decoder->was_reset || sampling.started_ns == decoder->started_ns))
        return;
    if (!decoder->batch) {
        decoder->batch = pmon_sample_batch_new();
        decoder->batch->from_ns = since_origin(decoder, from_ns);
        pmon_sample_tables_fill(decoder->tables, decoder->batch);
    }
    decoder->batch->sampling = sampling;
    decoder->started_ns = sampling.started_ns;
    decoder->past = (PmonCodedPast){.time_ns = from_ns};
    decoder->has_state = TRUE;
}

/* FALSE for one that is left out. */
static gboolean get_period(const PmonSampleDecoder *decoder, PmonWire *wire, gint64 *from_ns,
                           gint64 *to_ns)
{
    gint64 from = pmon_wire_get_step(wire, decoder->started_ns);
    gint64 to = pmon_wire_get_step(wire, from);
    *from_ns = since_origin(decoder, from);
    *to_ns = since_origin(decoder, MAX(from, to));
    return to >= decoder->origin_ns;
}

static void read_span(PmonSampleDecoder *decoder, PmonWire *wire)
{
    PmonSampledSpan span;
    gboolean counts = get_period(decoder, wire, &span.from_ns, &span.to_ns);
    guint64 flags = get_flags(wire);
    span.by_cpu_time = !!(flags & PMON_CODED_BY_CPU_TIME);
    span.user_only = !!(flags & PMON_CODED_USER_ONLY);
    if (!counts || wire->has_fault)
        return;
    GArray *spans = decoder->batch->spans;
    while (spans->len &&
           g_array_index(spans, PmonSampledSpan, spans->len - 1).from_ns >= span.from_ns)
        g_array_set_size(spans, spans->len - 1);
    g_array_append_val(spans, span);
}

static void read_loss(PmonSampleDecoder *decoder, PmonWire *wire)
{
    PmonSampleLoss loss = {0};
    gboolean counts = get_period(decoder, wire, &loss.from_ns, &loss.to_ns);
    guint64 flags = get_flags(wire);
    loss.spares_waits = !!(flags & PMON_CODED_SPARES_WAITS);
    loss.spares_running = !!(flags & PMON_CODED_SPARES_RUNNING);
    loss.count = pmon_wire_get(wire, PMON_CODED_MOST_SAMPLES);
    loss.reason = or_unexplained(pmon_sample_tables_reason(decoder->tables, wire));
    if (counts && !wire->has_fault)
        g_array_append_val(decoder->batch->losses, loss);
}

static double get_weight(PmonWire *wire)
{
    guint64 coded = pmon_wire_get(wire, 2 * PMON_CODED_LARGEST);
    if (coded != PMON_CODED_FRACTION)
        return pmon_wire_require(wire, coded % 2 == 0) ? (double)(coded >> 1) : 0;
    double weight = (PmonCodedDouble){.bits = pmon_wire_get(wire, G_MAXUINT64)}.value;
    return pmon_wire_require(wire, weight >= 0 && weight <= PMON_CODED_LARGEST) ? weight : 0;
}

static void read_sample(PmonSampleDecoder *decoder, PmonWire *wire)
{
    PmonCodedPast *past = &decoder->past;
    guint flags = pmon_wire_get(wire, (PMON_N_STACK_ENDS << PMON_CODED_STACK_END_SHIFT) - 1);
    guint state = flags >> PMON_CODED_STATE_SHIFT & 3;
    decoder->has_thread |= !!(flags & PMON_CODED_NEW_THREAD);
    if (!pmon_wire_require(wire, state <= PMON_PREEMPTED && decoder->has_thread))
        return;
    past->time_ns = pmon_wire_get_step(wire, past->time_ns);
    PmonSample sample = {
        .time_ns = since_origin(decoder, past->time_ns),
        .by_cpu_time = state == PMON_RUNNING && flags & PMON_CODED_BY_CPU_TIME,
        .state = state,
        .stack_end = flags >> PMON_CODED_STACK_END_SHIFT,
    };
    pmon_sample_tables_read_stack(decoder->tables, wire, &sample);
    if (flags & PMON_CODED_NEW_THREAD)
        past->thread = pmon_sample_tables_thread(decoder->tables, wire);
    if (flags & PMON_CODED_NEW_WEIGHT)
        past->weights[state] = get_weight(wire);
    sample.thread = past->thread;
    sample.weight = past->weights[state];
    sample.count = flags & PMON_CODED_HAS_COUNT ? pmon_wire_get(wire, PMON_CODED_MOST_SAMPLES) : 1;
    if (state != PMON_RUNNING)
        sample.weight = MIN(sample.weight, (double)sample.time_ns);
    if (past->time_ns >= decoder->origin_ns && !wire->has_fault)
        g_array_append_val(decoder->batch->samples, sample);
}

static void read_samples(PmonSampleDecoder *decoder, PmonWire *wire)
{
    guint first = decoder->batch->samples->len;
    while (pmon_wire_has_more(wire))
        read_sample(decoder, wire);
    pmon_sample_tables_look_up_stacks(decoder->tables, first);
}

static void read_section(PmonSampleDecoder *decoder, PmonSection section, PmonWire *wire)
{
    if (section == PMON_SECTION_RESET) {
        pmon_sample_decoder_flush(decoder);
        pmon_sample_tables_reset(decoder->tables);
        decoder->was_reset = TRUE;
        return;
    }
    if (section == PMON_SECTION_STATE) {
        read_state(decoder, wire);
        return;
    }
    pmon_wire_require(wire, section < PMON_SECTION_STATE || decoder->has_state);
    while (pmon_wire_has_more(wire)) {
        if (section == PMON_SECTION_SAMPLES)
            read_samples(decoder, wire);
        else if (section == PMON_SECTION_SPANS)
            read_span(decoder, wire);
        else if (section == PMON_SECTION_LOSSES)
            read_loss(decoder, wire);
        else
            pmon_sample_tables_define(decoder->tables, section, wire);
    }
}

gboolean pmon_sample_decoder_add(PmonSampleDecoder *decoder, const void *message, gsize size)
{
    PmonWire wire = pmon_wire_of(message, size);
    pmon_wire_require(&wire, size <= PMON_CODED_MESSAGE_BYTES);
    decoder->was_reset = decoder->has_state = decoder->has_thread = FALSE;
    for (guint64 next = 0; pmon_wire_has_more(&wire);) {
        guint64 section = pmon_wire_get(&wire, G_MAXUINT32);
        PmonWire part = pmon_wire_get_part(&wire, size);
        if (pmon_wire_require(&wire, section >= next) && section < PMON_N_SECTIONS)
            read_section(decoder, section, &part);
        pmon_wire_require(&wire, !part.has_fault);
        next = section + 1;
    }
    if (!pmon_wire_require(&wire, decoder->has_state))
        return FALSE;
    const PmonSampleBatch *batch = decoder->batch;
    guint full = CLAMP(SAMPLES_PER_CALL * batch->calls->len, MIN_FULL_BATCH, MAX_FULL_BATCH);
    if (batch->samples->len + batch->spans->len + batch->losses->len >= full)
        pmon_sample_decoder_flush(decoder);
    return TRUE;
}
