/* Recordings, in each of the three formats: whole, and in pieces with pauses between them. */
#include <fcntl.h>

#include "dataset/dataset.h"
#include "recording/reader.h"
#include "recording/writer.h"
#include "rig.h"

static void check(const PmonDataset *dataset)
{
    const PmonSchema *schema = pmon_dataset_schema(dataset);
    const PmonHistory *history = pmon_dataset_history(dataset);
    gint64 first = pmon_history_first_ns(history), last = pmon_history_last_ns(history);
    g_assert_cmpint(first, <=, last);
    for (guint i = 0; i < schema->n_columns; i++) {
        g_assert_true(g_utf8_validate(schema->columns[i].name, -1, NULL));
        g_assert_true(g_utf8_validate(schema->columns[i].title, -1, NULL));
        PmonStats stats =
            pmon_history_stats(history, pmon_dataset_series(dataset, 0, i), first, last);
        g_assert_true(stats.rows == 0 || stats.min <= stats.max);
    }
    static int nowhere = -1;
    nowhere = nowhere < 0 ? open("/dev/null", O_WRONLY | O_CLOEXEC) : nowhere;
    g_autoptr(PmonWriter) writer = pmon_writer_new(nowhere, "nowhere", PMON_FORMAT_JSONL);
    g_assert_true(pmon_dataset_replay(dataset, first, last, pmon_writer_sink(writer), NULL));
}

static void read_in_pieces(const char *text, size_t size, size_t piece)
{
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(FALSE);
    g_autoptr(PmonReader) reader = pmon_reader_new("recording", pmon_dataset_sink(dataset));
    g_autoptr(GError) error = NULL;
    for (size_t done = 0; done < size && !error; done += piece) {
        PmonMore more = done / piece % (pmon_reader_has_header(reader) ? 4 : 3);
        pmon_reader_add(reader, text + done, MIN(piece, size - done), more, &error);
    }
    if (error || !pmon_reader_add(reader, "", 0, PMON_MORE_NEVER, &error))
        g_assert_true(g_utf8_validate(error->message, -1, NULL));
    else
        check(dataset);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_in_pieces((const char *)data, size, size);
    read_in_pieces((const char *)data, size, 1 + size / 13);
    return 0;
}
