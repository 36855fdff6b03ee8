#include "recording/sample_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/printable.h"
#include "recording/pieces.h"
#include "recording/sample_encoder.h"

#define FLUSH_PERIOD_US (300 * G_TIME_SPAN_MILLISECOND)
#define FULL_ROWS_BYTES (64 << 10)
/* Sampling may never begin. Until it does, the first few million rows must do. */
#define EARLY_ROWS_BYTES (8 << 20)

struct PmonSampleWriter {
    PmonSampleInlet inlet;
    char *path;
    PmonSampleWriting writing;
    int fd;      /* -1 until the file is made */
    char *draft; /* its name until it has the right one */
    int failure; /* an errno */
    gint64 flushed_us;

    PmonSampleEncoder *encoder;
    gboolean has_samples, has_origin;
    GPtrArray *early; /* of GString: messages from before the origin was known */
    GString *rows;
    PmonRowMark last_row;
    GString *unwritten;
    PmonPiecePlace place;
};

static void add_piece(PmonSampleWriter *writer, const char *kind, const GString *content)
{
    pmon_piece_append(writer->unwritten, &writer->place, kind, content);
}

static void end_rows(PmonSampleWriter *writer)
{
    if (writer->rows->len)
        add_piece(writer, PMON_PIECE_ROWS, writer->rows);
    g_string_truncate(writer->rows, 0);
    writer->last_row = (PmonRowMark){0};
}

/* Rows go first, so that any part of the file that has samples also tells whose they are. */
static void add_message(const GString *message, gpointer data)
{
    PmonSampleWriter *writer = data;
    if (!writer->has_origin) {
        g_ptr_array_add(writer->early, g_string_new_len(message->str, (gssize)message->len));
        return;
    }
    end_rows(writer);
    add_piece(writer, PMON_PIECE_SAMPLES, message);
}

static void free_string(gpointer string)
{
    g_string_free(string, TRUE);
}

PmonSampleWriter *pmon_sample_writer_new(const char *recording, PmonSampleWriting writing)
{
    PmonSampleWriter *writer = g_new(PmonSampleWriter, 1);
    *writer = (PmonSampleWriter){
        .path = g_strconcat(recording, PMON_SAMPLES_ENDING, NULL),
        .writing = writing,
        .fd = -1,
        .encoder = pmon_sample_encoder_new(add_message, writer),
        .early = g_ptr_array_new_with_free_func(free_string),
        .rows = g_string_new(NULL),
        .unwritten = g_string_new(NULL),
    };
    return writer;
}

void pmon_sample_writer_free(PmonSampleWriter *writer)
{
    if (writer->fd >= 0)
        close(writer->fd);
    if (writer->fd >= 0 && writer->draft)
        unlink(writer->draft);
    pmon_sample_encoder_free(writer->encoder);
    g_ptr_array_unref(writer->early);
    free_string(writer->rows);
    free_string(writer->unwritten);
    g_free(writer->draft);
    g_free(writer->path);
    g_free(writer);
}

/* A new file that is renamed follows no link, and keeps nobody's right to read an earlier one. */
static int make_draft(const char *path, char **draft)
{
    g_autofree char *folder = g_path_get_dirname(path);
    *draft = g_build_filename(folder, ".pmon-XXXXXX", NULL);
    struct stat status;
    gboolean exists = lstat(path, &status) == 0;
    if (!exists && errno != ENOENT)
        return -1;
    if (exists && S_ISDIR(status.st_mode)) {
        errno = EISDIR;
        return -1;
    }
    return g_mkstemp_full(*draft, O_WRONLY | O_CLOEXEC, 0600);
}

static gboolean fail(const PmonSampleWriter *writer, int cause, GError **error)
{
    g_autofree char *name = pmon_printable(writer->path);
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), _("Cannot write to %s: %s."),
                name, g_strerror(cause));
    return FALSE;
}

gboolean pmon_sample_writer_check(const PmonSampleWriter *writer, GError **error)
{
    g_autofree char *draft = NULL;
    int fd = make_draft(writer->path, &draft);
    if (fd < 0)
        return fail(writer, errno, error);
    unlink(draft);
    close(fd);
    return TRUE;
}

static void set_origin(PmonSampleWriter *writer, gint64 origin_ns)
{
    g_autoptr(GString) origin = g_string_new(NULL);
    pmon_wire_put_step(origin, 0, origin_ns);
    add_piece(writer, PMON_PIECE_ORIGIN, origin);
    writer->has_origin = TRUE;
    for (guint i = 0; i < writer->early->len; i++)
        add_message(writer->early->pdata[i], writer);
    g_ptr_array_set_size(writer->early, 0);
}

static void add_row(PmonSampleInlet *inlet, gint64 origin_ns, PmonRowMark row)
{
    PmonSampleWriter *writer = (PmonSampleWriter *)inlet;
    if (writer->failure || (!writer->has_samples && writer->unwritten->len >= EARLY_ROWS_BYTES))
        return;
    if (writer->rows->len >= FULL_ROWS_BYTES)
        end_rows(writer);
    pmon_row_mark_put(writer->rows, &writer->last_row, row);
    if (!writer->has_origin)
        set_origin(writer, origin_ns);
}

static void take_samples(PmonSink *sink, const PmonSampleBatch *batch)
{
    PmonSampleWriter *writer = (PmonSampleWriter *)sink;
    writer->has_samples |= batch->spans->len || batch->samples->len || batch->losses->len;
    if (writer->has_samples && !writer->failure)
        pmon_sample_encoder_add(writer->encoder, batch);
    /* A replay comes faster than the clock would end its pieces. */
    if (writer->has_samples && !writer->failure && writer->writing == PMON_SAMPLES_APPEAR_WHOLE)
        pmon_sample_encoder_flush(writer->encoder);
}

/* This and the next return 0 or an errno. */
static int write_out(PmonSampleWriter *writer)
{
    if (writer->fd < 0 && (writer->fd = make_draft(writer->path, &writer->draft)) < 0)
        return errno;
    for (GString *bytes = writer->unwritten; bytes->len;) {
        gssize written = write(writer->fd, bytes->str, bytes->len);
        if (written < 0 && errno != EINTR)
            return errno;
        g_string_erase(bytes, 0, MAX(written, 0));
    }
    return 0;
}

static int name_draft(PmonSampleWriter *writer)
{
    if (writer->draft && rename(writer->draft, writer->path) != 0)
        return errno;
    g_clear_pointer(&writer->draft, g_free);
    return 0;
}

static gboolean write_all(PmonSampleWriter *writer, gboolean is_last, GError **error)
{
    if (!writer->has_samples || !writer->has_origin)
        return TRUE;
    if (writer->failure)
        return fail(writer, writer->failure, error);
    pmon_sample_encoder_flush(writer->encoder);
    end_rows(writer);
    if (is_last) {
        g_autoptr(GString) nothing = g_string_new(NULL);
        add_piece(writer, PMON_PIECE_END, nothing);
    }
    writer->failure = write_out(writer);
    if (!writer->failure && (is_last || writer->writing == PMON_SAMPLES_GROW_IN_PLACE))
        writer->failure = name_draft(writer);
    writer->flushed_us = g_get_monotonic_time();
    return !writer->failure || fail(writer, writer->failure, error);
}

static gboolean flush(PmonSink *sink, gboolean is_urgent, GError **error)
{
    PmonSampleWriter *writer = (PmonSampleWriter *)sink;
    return (!is_urgent && g_get_monotonic_time() - writer->flushed_us < FLUSH_PERIOD_US) ||
           write_all(writer, FALSE, error);
}

PmonSampleInlet *pmon_sample_writer_inlet(PmonSampleWriter *writer)
{
    static const PmonSinkOps ops = {.samples = take_samples, .flush = flush};
    if (writer)
        writer->inlet = (PmonSampleInlet){.sink = {&ops}, .add_row = add_row};
    return writer ? &writer->inlet : NULL;
}

gboolean pmon_sample_writer_finish(PmonSampleWriter *writer, GError **error)
{
    return write_all(writer, TRUE, error);
}
