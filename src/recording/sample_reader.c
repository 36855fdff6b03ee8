#include "recording/sample_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/error.h"
#include "model/printable.h"
#include "recording/pieces.h"
#include "recording/row_marks.h"
#include "recording/sample_decoder.h"
#include "recording/sample_joiner.h"

/* Opening a named pipe would wait for its writer. */
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)

typedef enum { STAGE_SEEKING, STAGE_CHECKING, STAGE_READING, STAGE_OVER } Stage;

struct PmonSampleReader {
    PmonSink rows;
    char *recording, *name;
    int fd;
    Stage stage;
    GString *warnings;
    gboolean has_told_of_end;
    guint n_events_told;

    gboolean has_wall_time, forgoes_rows;
    PmonKinship kinship;
    gint64 last_row_ns, sampled_until_ns;

    PmonPiecePlace place;
    PmonPiece piece;
    PmonSampleDecoder *decoder; /* NULL until the origin is read */
    PmonSampleJoiner *joiner;
    gboolean has_too_many_ids;
};

static gboolean is_samples_file(const char *path)
{
    int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, OPEN_FLAGS) : -1;
    if (fd < 0)
        return FALSE;
    gboolean has_signature = pmon_pieces_have_signature(fd);
    close(fd);
    return has_signature;
}

char *pmon_recording_path(const char *path, GError **error)
{
    gboolean has_signature = !g_str_equal(path, "-") && is_samples_file(path);
    if (g_str_has_suffix(path, PMON_SAMPLES_ENDING)) {
        g_autofree char *recording = g_strndup(path, strlen(path) - strlen(PMON_SAMPLES_ENDING));
        /* A damaged or unreadable one is known by the recording beside it. */
        if (has_signature || g_file_test(recording, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&recording);
    } else if (has_signature) {
        pmon_fail(error,
                  _("%s holds the samples of a recording. Give it that recording's name with "
                    "“.samples” added, and open the recording."),
                  path);
        return NULL;
    }
    return g_strdup(path);
}

static void take_schema(PmonSink *sink, const PmonSchema *schema)
{
    ((PmonSampleReader *)sink)->has_wall_time = schema->has_wall_time;
}

static void take_frame(PmonSink *sink, const PmonFrame *frame)
{
    PmonSampleReader *reader = (PmonSampleReader *)sink;
    pmon_kinship_add_row(&reader->kinship,
                         pmon_row_mark(frame->end_ns, frame->wall_us, reader->has_wall_time));
}

PmonSampleReader *pmon_sample_reader_new(const char *recording, const char *event, PmonSink *sink)
{
    static const PmonSinkOps ops = {.schema = take_schema, .frame = take_frame};
    g_autofree char *path = g_strconcat(recording, PMON_SAMPLES_ENDING, NULL);
    PmonSampleReader *reader = g_new(PmonSampleReader, 1);
    *reader = (PmonSampleReader){
        .rows = {&ops},
        .recording = g_strdup(recording),
        .name = pmon_printable(path),
        .fd = -1,
        .warnings = g_string_new(NULL),
        .piece = {.content = g_string_new(NULL)},
        .joiner = pmon_sample_joiner_new(event, sink),
    };
    return reader;
}

void pmon_sample_reader_free(PmonSampleReader *reader)
{
    if (reader->fd >= 0)
        close(reader->fd);
    g_clear_pointer(&reader->decoder, pmon_sample_decoder_free);
    pmon_sample_joiner_free(reader->joiner);
    g_string_free(reader->piece.content, TRUE);
    g_string_free(reader->warnings, TRUE);
    g_free(reader->recording);
    g_free(reader->name);
    g_free(reader);
}

G_GNUC_PRINTF(2, 3)
static void warn(PmonSampleReader *reader, const char *format, ...)
{
    g_string_append(reader->warnings, reader->warnings->len ? " " : "");
    va_list args;
    va_start(args, format);
    g_string_append_vprintf(reader->warnings, format, args);
    va_end(args);
}

/* Says why no more is read. */
static void give_up(PmonSampleReader *reader, PmonPieceResult result)
{
    const char *name = reader->name;
    if (result == PMON_PIECE_UNREADABLE)
        warn(reader, _("Cannot read %s: %s."), name, g_strerror(errno));
    else if (result == PMON_PIECE_NO_SIGNATURE)
        warn(reader, _("%s is damaged, or is no samples file."), name);
    else if (result == PMON_PIECE_NEWER)
        warn(reader,
             _("%s was written by a newer PerfMonitor. Update this one to see its samples."), name);
    else if (reader->sampled_until_ns)
        warn(reader, _("%s is damaged, so the samples from about %.1f s on are missing."), name,
             (double)reader->sampled_until_ns / 1e9);
    else
        warn(reader, _("%s is damaged, so its samples are missing."), name);
    reader->stage = STAGE_OVER;
}

static void open_beside(PmonSampleReader *reader, const char *recording)
{
    g_autofree char *path = g_strconcat(recording, PMON_SAMPLES_ENDING, NULL);
    reader->fd = open(path, OPEN_FLAGS);
    int cause = errno;
    if (reader->fd < 0 && (cause == ENOENT || cause == ENAMETOOLONG))
        return;
    g_free(reader->name);
    reader->name = pmon_printable(path);
    reader->stage = reader->forgoes_rows ? STAGE_READING : STAGE_CHECKING;
    struct stat status;
    errno = cause;
    if (reader->fd < 0 || fstat(reader->fd, &status))
        give_up(reader, PMON_PIECE_UNREADABLE);
    else if (!S_ISREG(status.st_mode))
        give_up(reader, PMON_PIECE_NO_SIGNATURE);
}

/* Beside the name that was given, or else beside the file that it links to. */
static void seek_file(PmonSampleReader *reader)
{
    open_beside(reader, reader->recording);
    g_autofree char *real =
        reader->stage == STAGE_SEEKING ? realpath(reader->recording, NULL) : NULL;
    if (real)
        open_beside(reader, real);
}

/* FALSE if the piece in hand is wrong. */
static gboolean read_marks(PmonSampleReader *reader)
{
    PmonWire wire = pmon_wire_of(reader->piece.content->str, reader->piece.content->len);
    for (PmonRowMark mark = {0}; pmon_row_mark_get(&wire, &mark);) {
        reader->last_row_ns = mark.end_us * 1000;
        if (reader->stage == STAGE_CHECKING)
            pmon_kinship_weigh(&reader->kinship, mark);
    }
    return !wire.has_fault;
}

static gboolean is_kind(const PmonSampleReader *reader, const char *kind)
{
    return g_str_equal(reader->piece.kind, kind);
}

/* Looks ahead through the marks, since the recording's first rows may have been deleted. */
static void check_kinship(PmonSampleReader *reader, PmonMore more)
{
    const PmonKinship *kinship = &reader->kinship;
    PmonPieceResult result;
    do {
        result = pmon_piece_read(reader->fd, &reader->place, PMON_PIECE_ROWS, &reader->piece);
        if (result == PMON_PIECE_READ && !read_marks(reader))
            result = PMON_PIECE_DAMAGED;
    } while (result == PMON_PIECE_READ && pmon_kinship_wants_marks(kinship));

    if (kinship->n_matched && !kinship->is_refuted) {
        if (!kinship->is_certain)
            warn(reader, _("The recording's times were rounded, so %s may be another's."),
                 reader->name);
        reader->stage = STAGE_READING;
        reader->place = (PmonPiecePlace){0};
        reader->last_row_ns = 0;
    } else if (kinship->is_refuted ||
               (result == PMON_PIECE_INCOMPLETE && is_kind(reader, PMON_PIECE_END))) {
        warn(reader, _("%s belongs to another recording, so its samples are left out."),
             reader->name);
        reader->stage = STAGE_OVER;
    } else if (result != PMON_PIECE_INCOMPLETE) {
        give_up(reader, result);
    } else if (more == PMON_MORE_NEVER && !reader->has_told_of_end) {
        warn(reader, _("%s ends before the recording's first row."), reader->name);
        reader->has_told_of_end = TRUE;
    }
}

static void join(PmonSampleBatch *batch, gpointer data)
{
    PmonSampleReader *reader = data;
    if (batch->spans->len)
        reader->sampled_until_ns =
            g_array_index(batch->spans, PmonSampledSpan, batch->spans->len - 1).to_ns;
    if (!reader->has_too_many_ids)
        reader->has_too_many_ids = !pmon_sample_joiner_add(reader->joiner, batch);
}

static PmonPieceResult take_piece(PmonSampleReader *reader)
{
    const GString *content = reader->piece.content;
    gboolean is_sound = TRUE;
    if (is_kind(reader, PMON_PIECE_SAMPLES)) {
        is_sound =
            reader->decoder && pmon_sample_decoder_add(reader->decoder, content->str, content->len);
    } else if (is_kind(reader, PMON_PIECE_ROWS)) {
        is_sound = read_marks(reader);
    } else if (is_kind(reader, PMON_PIECE_ORIGIN)) {
        PmonWire wire = pmon_wire_of(content->str, content->len);
        gint64 origin_ns = pmon_wire_get_step(&wire, 0);
        is_sound = !reader->decoder && !wire.has_fault;
        if (is_sound)
            reader->decoder = pmon_sample_decoder_new(origin_ns, join, reader);
    } else if (is_kind(reader, PMON_PIECE_END)) {
        reader->stage = STAGE_OVER;
    } else if (!g_ascii_islower(reader->piece.kind[0])) {
        return PMON_PIECE_NEWER;
    }
    return is_sound ? PMON_PIECE_READ : PMON_PIECE_DAMAGED;
}

static void tell_other_events(PmonSampleReader *reader)
{
    const GPtrArray *events = pmon_sample_joiner_left_out(reader->joiner);
    for (; reader->n_events_told < events->len; reader->n_events_told++)
        warn(reader, _("%s has samples by %s, which pmon profile -i ranks if -e names it."),
             reader->name, (const char *)events->pdata[reader->n_events_told]);
}

static void read_pieces(PmonSampleReader *reader, PmonMore more)
{
    PmonPieceResult result;
    do {
        result = pmon_piece_read(reader->fd, &reader->place, NULL, &reader->piece);
        if (result == PMON_PIECE_READ)
            result = take_piece(reader);
    } while (result == PMON_PIECE_READ && reader->stage == STAGE_READING);
    int cause = errno;
    if (reader->decoder)
        pmon_sample_decoder_flush(reader->decoder);
    errno = cause;
    if (result != PMON_PIECE_READ && result != PMON_PIECE_INCOMPLETE)
        give_up(reader, result);
    if (reader->has_too_many_ids) {
        warn(reader, _("%s has too many threads or addresses, so its last samples are missing."),
             reader->name);
        reader->stage = STAGE_OVER;
    }
    if (reader->stage == STAGE_READING && more == PMON_MORE_NEVER && !reader->has_told_of_end) {
        warn(reader, _("%s is unfinished: its samples end at about %.1f s."), reader->name,
             (double)reader->sampled_until_ns / 1e9);
        reader->has_told_of_end = TRUE;
    }
    if (reader->stage == STAGE_OVER || more >= PMON_MORE_PERHAPS)
        pmon_sample_joiner_pause(reader->joiner);
    tell_other_events(reader);
}

void pmon_sample_reader_read(PmonSampleReader *reader, PmonMore more)
{
    if (reader->stage == STAGE_SEEKING && (reader->kinship.n_rows || reader->forgoes_rows))
        seek_file(reader);
    if (reader->stage == STAGE_CHECKING)
        check_kinship(reader, more);
    if (reader->stage == STAGE_READING)
        read_pieces(reader, more);
    if (reader->stage == STAGE_OVER)
        g_clear_pointer(&reader->decoder, pmon_sample_decoder_free);
}

PmonSink *pmon_sample_reader_rows(PmonSampleReader *reader)
{
    return &reader->rows;
}

void pmon_sample_reader_forgo_rows(PmonSampleReader *reader)
{
    reader->forgoes_rows = TRUE;
}

char *pmon_sample_reader_take_warnings(PmonSampleReader *reader)
{
    char *warnings = reader->warnings->len ? g_strdup(reader->warnings->str) : NULL;
    g_string_truncate(reader->warnings, 0);
    return warnings;
}

const char *pmon_sample_reader_name(const PmonSampleReader *reader)
{
    return reader->name;
}

gboolean pmon_sample_reader_has_samples(const PmonSampleReader *reader)
{
    return pmon_sample_joiner_has_kept_any(reader->joiner);
}

gint64 pmon_sample_reader_last_row_ns(const PmonSampleReader *reader)
{
    return reader->last_row_ns;
}
