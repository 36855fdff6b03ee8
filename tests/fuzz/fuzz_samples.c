/* A samples file. Checksums would stop nearly every change at the door, so an input that does not
 * begin as such a file is taken for its pieces: each a letter, a length of two bytes, and that many
 * bytes. What is read goes into a store, and through the encoder again. */
#include "dataset/ranking.h"
#include "recording/pieces.h"
#include "recording/sample_decoder.h"
#include "recording/sample_encoder.h"
#include "recording/sample_reader.h"
#include "recording/sample_rig.h"
#include "rig.h"

typedef struct {
    PmonSink sink;
    PmonSamples *store;
    PmonSampleEncoder *encoder;
    PmonSampleDecoder *decoder;
    Ledger *read;
} Takers;

static void take_batch(PmonSink *sink, const PmonSampleBatch *batch)
{
    Takers *takers = (Takers *)sink;
    pmon_sink_samples(&takers->read->sink, batch);
    pmon_samples_add(takers->store, batch);
    pmon_sample_encoder_add(takers->encoder, batch);
}

static void take_message(const GString *message, gpointer data)
{
    g_assert_true(pmon_sample_decoder_add(((Takers *)data)->decoder, message->str, message->len));
}

static void take_again(PmonSampleBatch *batch, gpointer ledger)
{
    pmon_sink_samples(ledger, batch);
}

static GString *frame_pieces(const uint8_t *data, size_t size)
{
    GString *file = g_string_new(NULL);
    PmonPiecePlace place = {0};
    while (size >= 3) {
        const char *kind = data[0] == 'Z'   ? PMON_PIECE_ORIGIN
                           : data[0] == 'R' ? PMON_PIECE_ROWS
                           : data[0] == 'D' ? PMON_PIECE_END
                           : data[0] == 'n' ? "news"
                                            : PMON_PIECE_SAMPLES;
        gsize length = MIN(size - 3, (gsize)(data[1] | data[2] << 8));
        g_autoptr(GString) content = g_string_new_len((const char *)data + 3, (gssize)length);
        pmon_piece_append(file, &place, kind, content);
        data += 3 + length;
        size -= 3 + length;
    }
    return file;
}

static void read_file(PmonSink *sink, gboolean has_rows)
{
    g_autofree char *recording = g_build_filename(fuzz_folder(), "run", NULL);
    g_autoptr(PmonSampleReader) reader = pmon_sample_reader_new(recording, NULL, sink);
    if (has_rows)
        pmon_sink_frame(pmon_sample_reader_rows(reader), &(PmonFrame){.end_ns = 100000000});
    else
        pmon_sample_reader_forgo_rows(reader);
    pmon_sample_reader_read(reader, PMON_MORE_LATER);
    pmon_sample_reader_read(reader, PMON_MORE_NEVER);
    g_autofree char *warnings = pmon_sample_reader_take_warnings(reader);
    g_assert_true(!warnings || g_utf8_validate(warnings, -1, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const PmonSinkOps ops = {.samples = take_batch}, no_ops;
    g_autoptr(GString) file = size && data[0] == 0x89
                                  ? g_string_new_len((const char *)data, (gssize)size)
                                  : frame_pieces(data, size);
    g_free(fuzz_write("run.samples", file->str, (gssize)file->len));
    read_file(&(PmonSink){&no_ops}, TRUE);

    g_autoptr(PmonSamples) store = pmon_samples_new();
    g_autoptr(Ledger) read = ledger_new(0), read_again = ledger_new(0);
    g_autoptr(PmonSampleDecoder) decoder = pmon_sample_decoder_new(0, take_again, read_again);
    Takers takers = {.sink = {&ops}, .store = store, .decoder = decoder, .read = read};
    g_autoptr(PmonSampleEncoder) encoder = pmon_sample_encoder_new(take_message, &takers);
    takers.encoder = encoder;
    read_file(&takers.sink, FALSE);
    pmon_sample_encoder_flush(encoder);
    pmon_sample_decoder_flush(decoder);
    g_assert_cmpuint(read_again->samples->len, ==, read->samples->len);
    for (gboolean waits = FALSE; waits <= TRUE; waits++)
        pmon_ranking_free(pmon_samples_query(store, &(PmonSampleQuery){.to_ns = PMON_SAMPLES_END,
                                                                       .waits = waits,
                                                                       .lists_functions = TRUE}));
    return 0;
}
