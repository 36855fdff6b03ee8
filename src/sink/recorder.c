#include "sink/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "host/install.h"
#include "model/error.h"
#include "recording/pieces.h"
#include "recording/sample_writer.h"

#define FLUSH_PERIOD_US (400 * G_TIME_SPAN_MILLISECOND)

struct PmonRecorder {
    PmonSink sink;
    int fd;
    char *path;
    PmonSchema *schema;
    PmonWriter *writer;
    PmonSampleWriter *samples;
    gint64 flushed_us;
    gboolean is_outdated;
};

char *pmon_recorder_folder(const char *folder)
{
    if (folder)
        return g_canonicalize_filename(folder, NULL);
    char *uninstalled = pmon_uninstalled_dir();
    if (uninstalled)
        return uninstalled;
    const char *documents = g_get_user_special_dir(G_USER_DIRECTORY_DOCUMENTS);
    g_autofree char *usual =
        documents ? g_strdup(documents) : g_build_filename(g_get_home_dir(), "Documents", NULL);
    return g_strdup(g_file_test(usual, G_FILE_TEST_IS_DIR) ? usual : g_get_home_dir());
}

static int create_file(const char *folder, const char *label, char **path)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *stamp = g_date_time_format(now, "%m_%d_%H_%M");
    for (guint number = 1;; number++) {
        g_autofree char *suffix = number > 1 ? g_strdup_printf("_%u", number) : g_strdup("");
        g_autofree char *name = g_strdup_printf("pmon_%s_%s%s.txt", label, stamp, suffix);
        g_free(*path);
        *path = g_build_filename(folder, name, NULL);
        g_autofree char *samples = g_strconcat(*path, PMON_SAMPLES_ENDING, NULL);
        if (g_file_test(samples, G_FILE_TEST_EXISTS))
            continue;
        int fd = open(*path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0 || errno != EEXIST)
            return fd >= 0 ? fd : -errno;
    }
}

static void take_schema(PmonSink *sink, const PmonSchema *schema)
{
    PmonRecorder *recorder = (PmonRecorder *)sink;
    recorder->is_outdated |= !pmon_schema_continues(schema, recorder->schema);
    if (!recorder->is_outdated && pmon_schema_has_threads(schema))
        pmon_sink_schema(pmon_writer_sink(recorder->writer), schema);
}

static void take_frame(PmonSink *sink, const PmonFrame *frame)
{
    PmonRecorder *recorder = (PmonRecorder *)sink;
    if (!recorder->is_outdated)
        pmon_sink_frame(pmon_writer_sink(recorder->writer), frame);
}

static void take_samples(PmonSink *sink, const PmonSampleBatch *batch)
{
    pmon_sink_samples(pmon_writer_sink(((PmonRecorder *)sink)->writer), batch);
}

static gboolean flush(PmonSink *sink, gboolean is_urgent, GError **error)
{
    PmonRecorder *recorder = (PmonRecorder *)sink;
    gint64 now_us = g_get_monotonic_time();
    if (!is_urgent && now_us - recorder->flushed_us < FLUSH_PERIOD_US)
        return TRUE;
    recorder->flushed_us = now_us;
    return pmon_sink_flush(pmon_writer_sink(recorder->writer), is_urgent, error);
}

PmonRecorder *pmon_recorder_start(const char *folder, const char *label, const PmonSchema *schema,
                                  GError **error)
{
    static const PmonSinkOps ops = {
        .schema = take_schema, .frame = take_frame, .samples = take_samples, .flush = flush};
    g_autofree char *chosen = pmon_recorder_folder(folder);
    g_autofree char *path = NULL;
    int fd = g_mkdir_with_parents(chosen, 0777) ? -errno : create_file(chosen, label, &path);
    if (fd < 0) {
        pmon_fail(error, _("Cannot record in %s: %s."), chosen, g_strerror(-fd));
        return NULL;
    }
    g_autoptr(PmonRecorder) recorder = g_new(PmonRecorder, 1);
    *recorder = (PmonRecorder){
        .sink = {&ops},
        .fd = fd,
        .path = g_strdup(path),
        .schema = pmon_schema_ref(schema),
        .writer = pmon_writer_new(fd, path, PMON_FORMAT_TSV),
        .samples = pmon_sample_writer_new(path, PMON_SAMPLES_GROW_IN_PLACE),
    };
    pmon_writer_keep_samples(recorder->writer, pmon_sample_writer_inlet(recorder->samples));
    pmon_sink_schema(pmon_writer_sink(recorder->writer), schema);
    if (flush(&recorder->sink, TRUE, error))
        return g_steal_pointer(&recorder);
    g_unlink(recorder->path);
    return NULL;
}

void pmon_recorder_free(PmonRecorder *recorder)
{
    pmon_writer_free(recorder->writer);
    pmon_sample_writer_free(recorder->samples);
    pmon_schema_unref(recorder->schema);
    close(recorder->fd);
    g_free(recorder->path);
    g_free(recorder);
}

PmonSink *pmon_recorder_sink(PmonRecorder *recorder)
{
    return &recorder->sink;
}

gboolean pmon_recorder_finish_samples(PmonRecorder *recorder, GError **error)
{
    return pmon_sample_writer_finish(recorder->samples, error);
}

const char *pmon_recorder_path(const PmonRecorder *recorder)
{
    return recorder->path;
}

gboolean pmon_recorder_is_outdated(const PmonRecorder *recorder)
{
    return recorder->is_outdated;
}
