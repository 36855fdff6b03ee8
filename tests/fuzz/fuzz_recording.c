/* Recordings, in each of the three formats. */
#include "recording/reader.h"
#include "rig.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *path = fuzz_write("recording", data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(PmonRecording) recording = pmon_recording_open(path, &error);
    if (!recording) {
        g_assert_true(g_utf8_validate(error->message, -1, NULL));
        return 0;
    }
    gint64 first = pmon_history_first_ns(recording->history);
    gint64 last = pmon_history_last_ns(recording->history);
    g_assert_cmpint(first, <=, last);
    for (guint i = 0; i < recording->n_columns; i++) {
        g_assert_true(g_utf8_validate(recording->columns[i].name, -1, NULL));
        PmonStats stats = pmon_history_stats(recording->history, i, first, last);
        g_assert_true(stats.rows == 0 || stats.min <= stats.max);
    }
    return 0;
}
