/* Batches as messages, and messages that no encoder wrote. */
#include "recording/sample_coding.h"
#include "recording/sample_decoder.h"
#include "recording/sample_encoder.h"
#include "rig.h"
#include "sample_rig.h"

#define ORIGIN_NS PMON_NS_PER_S
#define FIRST_FILLER_ID 1000
#define STEP_NS (100 * PMON_NS_PER_MS)

/* An encoder whose messages go straight to a decoder. */
typedef struct {
    PmonSampleEncoder *encoder;
    PmonSampleDecoder *decoder;
    Ledger *ledger;
    guint n_messages;
    gsize bytes;
} Link;

static void deliver(PmonSampleBatch *batch, gpointer ledger)
{
    /* These names would take the ledger long, and no sample refers to them. */
    for (guint i = batch->locations->len; i-- > 0;) {
        const PmonLocation *location = &g_array_index(batch->locations, PmonLocation, i);
        if (location->id >= FIRST_FILLER_ID)
            g_array_remove_index(batch->locations, i);
    }
    pmon_sink_samples(ledger, batch);
}

static void pass_on(const GString *message, gpointer data)
{
    Link *link = data;
    link->n_messages++;
    link->bytes += message->len;
    g_assert_true(pmon_sample_decoder_add(link->decoder, message->str, message->len));
}

static Link *link_new(void)
{
    Link *link = g_new0(Link, 1);
    link->ledger = ledger_new(0);
    link->encoder = pmon_sample_encoder_new(pass_on, link);
    link->decoder = pmon_sample_decoder_new(ORIGIN_NS, deliver, link->ledger);
    return link;
}

static void link_free(Link *link)
{
    pmon_sample_encoder_free(link->encoder);
    pmon_sample_decoder_free(link->decoder);
    ledger_free(link->ledger);
    g_free(link);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Link, link_free)

static void send_at_once(Link *link, const PmonSampleBatch *batch)
{
    pmon_sample_encoder_add(link->encoder, batch);
    pmon_sample_encoder_flush(link->encoder);
    pmon_sample_decoder_flush(link->decoder);
}

static void assert_same(const Ledger *got, const Ledger *sent)
{
    g_autofree char *got_text = ledger_all(got);
    g_autofree char *sent_text = ledger_all(sent);
    g_assert_cmpstr(got_text, ==, sent_text);
    g_assert_cmpint(got->sampling.started_ns, ==, sent->sampling.started_ns);
}

static void test_any_batches(void)
{
    for (guint round = 0; round < (g_test_slow() ? 2000U : 30U); round++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(g_test_rand_int());
        g_autoptr(Link) link = link_new();
        g_autoptr(Ledger) sent = ledger_new(ORIGIN_NS);
        gint64 started_ns = ORIGIN_NS, now_ns = ORIGIN_NS;
        for (guint count = g_rand_int_range(dice, 1, 12); count > 0; count--, now_ns += STEP_NS) {
            started_ns = g_rand_int_range(dice, 0, 5) ? started_ns : now_ns;
            g_autoptr(PmonSampleBatch) batch =
                invent_batch(dice, started_ns, now_ns, now_ns + STEP_NS);
            pmon_sink_samples(&sent->sink, batch);
            pmon_sample_encoder_add(link->encoder, batch);
            if (count == 1 || g_rand_boolean(dice))
                pmon_sample_encoder_flush(link->encoder);
            if (count == 1 || g_rand_boolean(dice))
                pmon_sample_decoder_flush(link->decoder);
        }
        assert_same(link->ledger, sent);
    }
}

static void test_names_are_sent_once(void)
{
    g_autofree char *name = g_strnfill(1000, 'f');
    g_autoptr(Link) link = link_new();
    for (gint64 now_ns = ORIGIN_NS; now_ns < ORIGIN_NS + 10 * STEP_NS; now_ns += STEP_NS) {
        g_autoptr(PmonSampleBatch) batch = plain_batch(ORIGIN_NS, now_ns, now_ns + STEP_NS, name);
        pmon_sample_encoder_add(link->encoder, batch);
        pmon_sample_encoder_flush(link->encoder);
    }
    g_assert_cmpuint(link->bytes, <, 2000);
    pmon_sample_decoder_flush(link->decoder);
    g_assert_cmpuint(link->ledger->samples->len, ==, 10);
    g_assert_cmpuint(link->ledger->n_batches, ==, 1);
}

/* A decoder refuses more than PMON_CODED_TABLE_COST, so the encoder must forget too. */
static void test_endless_names(void)
{
    enum { COUNT = PMON_CODED_TABLE_COST / PMON_CODED_TEXT_BYTES / PMON_MAX_LINES * 6 / 10 };
    g_autofree char *name = g_strnfill(PMON_CODED_TEXT_BYTES, 'f');
    PmonSourceLine lines[PMON_MAX_LINES];
    for (guint i = 0; i < PMON_MAX_LINES; i++)
        lines[i] = (PmonSourceLine){.function = name, .file = name};
    g_autoptr(PmonSampleBatch) batch = plain_batch(ORIGIN_NS, ORIGIN_NS, ORIGIN_NS + STEP_NS, "f");
    for (guint32 id = FIRST_FILLER_ID; id < FIRST_FILLER_ID + COUNT; id++) {
        PmonLocation location = {
            .id = id, .module = "app", .lines = lines, .n_lines = PMON_MAX_LINES};
        g_array_append_val(batch->locations, location);
    }
    g_autoptr(Link) link = link_new();
    g_autoptr(Ledger) sent = ledger_new(ORIGIN_NS);
    pmon_sample_encoder_add(link->encoder, batch);
    g_array_set_size(batch->locations, 2);
    send_at_once(link, batch);
    g_assert_cmpuint(link->ledger->n_batches, >, 2);
    pmon_sink_samples(&sent->sink, batch);
    pmon_sink_samples(&sent->sink, batch);
    assert_same(link->ledger, sent);
}

static void test_what_is_not_kept(void)
{
    g_autoptr(GString) name = g_string_new("x");
    while (name->len < 2 * (gsize)PMON_CODED_TEXT_BYTES)
        g_string_append(name, "é");
    g_autoptr(PmonSampleBatch) batch = plain_batch(1, 1, ORIGIN_NS + 5, name->str);
    pmon_sample_batch_define_location(
        batch, (PmonLocation){.id = 1, .offset = 0xffffffff81000000, .module = PMON_KERNEL_MODULE});
    const PmonSample usual = g_array_index(batch->samples, PmonSample, 0);
    PmonSample early = usual, stray = usual, wait = usual, deep = usual;
    early.time_ns = ORIGIN_NS - 1;
    stray.thread = 9;
    wait.state = PMON_BLOCKED;
    wait.by_cpu_time = FALSE;
    wait.location = deep.location = PMON_NO_LOCATION;
    for (guint depth = 1; depth < PMON_MAX_STACK_DEPTH; depth++)
        deep.callers = pmon_sample_batch_define_call(batch, (PmonCall){deep.callers, 1});
    g_array_append_vals(batch->samples, (PmonSample[]){early, stray, wait, deep}, 4);

    g_autoptr(Link) link = link_new();
    send_at_once(link, batch);
    g_autofree char *got = ledger_samples(link->ledger);
    g_autofree char *expected =
        g_strdup_printf("5 1x1000 100 app/t(7,8,-) %.*s@app+0 -@[kernel]+0\n"
                        "5 1x5 010 app/t(7,8,-) - -@[kernel]+0\n"
                        "5 1x1000 103 app/t(7,8,-) -\n",
                        PMON_CODED_TEXT_BYTES - 1, name->str);
    g_assert_cmpstr(got, ==, expected);
}

#define BYTES(text)                                                                                \
    {                                                                                              \
        text, sizeof text - 1                                                                      \
    }
#define RESET "\0\0"
#define STATE "\3\x14\2\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
#define THREAD "\6\x08\0\2\0\0\0\0\0\0"

static gboolean decodes(const char *bytes, gsize size, Ledger *ledger)
{
    g_autoptr(PmonSampleDecoder) decoder = pmon_sample_decoder_new(0, deliver, ledger);
    gboolean is_sound = pmon_sample_decoder_add(decoder, bytes, size);
    pmon_sample_decoder_flush(decoder);
    return is_sound;
}

static void test_wrong_messages(void)
{
    static const struct {
        const char *bytes;
        gsize size;
    } wrong[] = {
        BYTES(""),
        BYTES(STATE),                                         /* a new start without a reset */
        BYTES(RESET THREAD),                                  /* no state */
        BYTES(RESET STATE STATE),                             /* out of order */
        BYTES(RESET STATE "\6\x09\0"),                        /* longer than the message */
        BYTES(RESET "\1\2\5a" STATE),                         /* a text that is */
        BYTES(RESET "\2\4\0\0\1\0" STATE),                    /* a reason that causes itself */
        BYTES(RESET "\1\2\1a\2\x09\1\1\0\1\1\1\1\1\0" STATE), /* five arguments */
        BYTES(RESET STATE "\7\6\0\0\0\0\0\0"),                /* a location with the ID 0 */
        BYTES(RESET STATE "\7\6\0\2\0\0\0\x41"),              /* 65 lines */
        BYTES(RESET STATE "\x08\2\1\0"),                      /* a caller before the first */
        BYTES(RESET STATE THREAD "\x09\4\0\0\0\0"),           /* no thread */
        BYTES(RESET STATE THREAD "\x09\5\2\0\0\0\2"),         /* another thread */
        BYTES(RESET STATE THREAD "\x09\5\2\0\1\0\1"),         /* another location */
        BYTES(RESET STATE THREAD "\x09\5\x32\0\0\0\1"),       /* a fourth state */
        BYTES(RESET STATE THREAD "\x09\x10\6\0\0\0\1\1"       /* a weight that is no number */
                                 "\xff\xff\xff\xff\xff\xff\xff\xff\xff\1"),
    };
    for (guint i = 0; i < G_N_ELEMENTS(wrong); i++) {
        g_autoptr(Ledger) ledger = ledger_new(0);
        g_test_message("case %u", i);
        g_assert_false(decodes(wrong[i].bytes, wrong[i].size, ledger));
        g_assert_cmpuint(ledger->samples->len, ==, 0);
    }
}

static void test_text_is_cleaned_and_news_are_skipped(void)
{
    static const char message[] = RESET "\1\5\4a\x1b\xff\n" STATE "\6\x08\0\2\0\0\0\1\0\0"
                                        "\x09\5\2\0\0\0\1"
                                        "\x63\3new";
    g_autoptr(Ledger) ledger = ledger_new(0);
    g_assert_true(decodes(message, sizeof message - 1, ledger));
    g_autofree char *got = ledger_samples(ledger);
    g_assert_cmpstr(got, ==, "1 1x0 000 a\uFFFD\uFFFD /[unknown](0,0,-) -\n");
}

static void append_section(GString *message, PmonSection section, const GString *content)
{
    pmon_wire_put(message, section);
    pmon_wire_put(message, content->len);
    g_string_append_len(message, content->str, (gssize)content->len);
}

static gboolean decodes_calls(guint count, guint distance)
{
    g_autoptr(GString) calls = g_string_new(NULL);
    for (guint i = 0; i < count; i++)
        g_string_append_c(g_string_append_c(calls, (char)MIN(i, distance)), 0);
    g_autoptr(GString) message = g_string_new_len(RESET STATE, sizeof RESET STATE - 1);
    append_section(message, PMON_SECTION_CALLS, calls);
    g_autoptr(Ledger) ledger = ledger_new(0);
    return decodes(message->str, message->len, ledger);
}

/* A few bytes can name a long text many times. */
static gboolean decodes_threads(guint count)
{
    g_autoptr(GString) text = g_string_new(NULL), threads = g_string_new(NULL);
    pmon_wire_put(text, PMON_CODED_TEXT_BYTES);
    g_string_append_printf(text, "%*s", PMON_CODED_TEXT_BYTES, "");
    for (guint i = 0; i < count; i++)
        g_string_append_len(threads, "\0\0\0\0\0\1\1\0", 8);
    g_autoptr(GString) message = g_string_new_len(RESET, sizeof RESET - 1);
    append_section(message, PMON_SECTION_TEXTS, text);
    g_string_append_len(message, STATE, sizeof STATE - 1);
    append_section(message, PMON_SECTION_THREADS, threads);
    static const PmonSinkOps no_ops;
    g_autoptr(PmonSampleDecoder) decoder =
        pmon_sample_decoder_new(0, deliver, &(PmonSink){&no_ops});
    return pmon_sample_decoder_add(decoder, message->str, message->len);
}

static void test_limits(void)
{
    g_assert_true(decodes_calls(PMON_MAX_STACK_DEPTH - 1, 1));
    g_assert_false(decodes_calls(PMON_MAX_STACK_DEPTH, 1));
    g_assert_true(decodes_threads(100));
    g_assert_false(decodes_threads(PMON_CODED_TABLE_COST / PMON_CODED_TEXT_BYTES / 2));
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    g_test_add_func("/sample-coding/any-batches", test_any_batches);
    g_test_add_func("/sample-coding/names-once", test_names_are_sent_once);
    g_test_add_func("/sample-coding/endless-names", test_endless_names);
    g_test_add_func("/sample-coding/not-kept", test_what_is_not_kept);
    g_test_add_func("/sample-coding/wrong-messages", test_wrong_messages);
    g_test_add_func("/sample-coding/cleaned", test_text_is_cleaned_and_news_are_skipped);
    g_test_add_func("/sample-coding/limits", test_limits);
    return g_test_run();
}
