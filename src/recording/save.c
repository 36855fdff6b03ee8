#include "recording/save.h"

#include <gio/gfiledescriptorbased.h>
#include <glib/gi18n-lib.h>

#include "model/error.h"
#include "recording/sample_writer.h"

static gboolean write_period(const PmonDataset *dataset, gint64 from_ns, gint64 to_ns,
                             GFileOutputStream *stream, const char *path, PmonSampleWriter *samples,
                             GError **error)
{
    PmonFormat format = PMON_FORMAT_TSV;
    pmon_format_parse(path, &format);
    int fd = g_file_descriptor_based_get_fd(G_FILE_DESCRIPTOR_BASED(stream));
    g_autoptr(PmonWriter) writer = pmon_writer_new(fd, path, format);
    pmon_writer_keep_samples(writer, pmon_sample_writer_inlet(samples));
    return pmon_dataset_replay(dataset, from_ns, to_ns, pmon_writer_sink(writer), error);
}

gboolean pmon_recording_save(const PmonDataset *dataset, gint64 from_ns, gint64 to_ns,
                             const char *path, GError **error)
{
    if (!pmon_dataset_schema(dataset))
        return pmon_fail(error, _("There is nothing to save yet."));
    g_autoptr(GFile) file = g_file_new_for_path(path);
    gboolean is_new = !g_file_query_exists(file, NULL);
    gboolean can_have_samples = is_new || g_file_test(path, G_FILE_TEST_IS_REGULAR);
    /* Without this flag, a file with several names is overwritten in place. */
    g_autoptr(GFileOutputStream) stream =
        g_file_replace(file, NULL, FALSE, G_FILE_CREATE_REPLACE_DESTINATION, NULL, error);
    if (!stream)
        return FALSE;
    g_autoptr(PmonSampleWriter) samples =
        can_have_samples ? pmon_sample_writer_new(path, PMON_SAMPLES_APPEAR_WHOLE) : NULL;
    if (write_period(dataset, from_ns, to_ns, stream, path, samples, error) &&
        (!samples || pmon_sample_writer_finish(samples, error)) &&
        g_output_stream_close(G_OUTPUT_STREAM(stream), NULL, error))
        return TRUE;
    /* A cancelled close drops the draft, where any other would put it in the old file's place. */
    g_autoptr(GCancellable) cancelled = g_cancellable_new();
    g_cancellable_cancel(cancelled);
    g_output_stream_close(G_OUTPUT_STREAM(stream), cancelled, NULL);
    if (is_new)
        g_file_delete(file, NULL, NULL);
    return FALSE;
}
