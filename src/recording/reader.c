#include "recording/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "model/error.h"
#include "model/printable.h"
#include "recording/json_header.h"
#include "recording/json_rows.h"
#include "recording/pcm_rows.h"
#include "recording/perf_line.h"
#include "recording/perf_rows.h"
#include "recording/table_rows.h"

#define READ_SIZE 65536
#define HEADER_LINES 100 /* where a table's header is looked for */

struct PmonReader {
    char *path;
    PmonSink *sink;
    PmonLines *lines;
    guint64 first_line; /* the first that is not blank; 0 until there is one */
    char *above;        /* the last that is not blank, while there is no header */
    char *started;      /* perf's line with the date, or NULL */
    const char *advice; /* for a kind of file that is known, and cannot be read */
    /* After the header: the rows, and one of the formats. */
    PmonRows *rows;
    PmonTableRows *table;
    PmonJsonRows *json;
    PmonPerfRows *perf; /* before the rows, which its first interval makes */
    PmonPcmRows *pcm;
};

static gboolean is_standard_input(const char *path)
{
    return g_str_equal(path, "-");
}

PmonReader *pmon_reader_new(const char *path, PmonSink *sink)
{
    g_autofree char *name =
        is_standard_input(path) ? g_strdup(_("Standard input")) : pmon_printable(path);
    PmonReader *reader = g_new(PmonReader, 1);
    *reader = (PmonReader){.path = g_strdup(path), .sink = sink, .lines = pmon_lines_new(name)};
    return reader;
}

void pmon_reader_free(PmonReader *reader)
{
    g_clear_pointer(&reader->table, pmon_table_rows_free);
    g_clear_pointer(&reader->json, pmon_json_rows_free);
    g_clear_pointer(&reader->perf, pmon_perf_rows_free);
    g_clear_pointer(&reader->pcm, pmon_pcm_rows_free);
    g_free(reader->above);
    g_free(reader->started);
    g_clear_pointer(&reader->rows, pmon_rows_free);
    pmon_lines_free(reader->lines);
    g_free(reader->path);
    g_free(reader);
}

static gboolean fail_without_header(PmonReader *reader, GError **error)
{
    if (!reader->first_line)
        return pmon_fail(error, _("%s is empty, so it is not a recording."), reader->lines->name);
    reader->lines->number = reader->first_line;
    if (reader->advice)
        return pmon_lines_fail(reader->lines, error, "%s", reader->advice);
    return pmon_lines_fail(reader->lines, error,
                           _("This is not a recording: there is no header with an elapsed_s "
                             "column, here or in the first %d lines."),
                           HEADER_LINES);
}

static gboolean begin_json(PmonReader *reader, GError **error)
{
    g_autoptr(PmonSchema) header = pmon_json_header_read(reader->lines, error);
    if (!header)
        return FALSE;
    reader->json = pmon_json_rows_new(header, reader->lines);
    reader->rows = pmon_rows_new(reader->lines, header, reader->sink);
    return TRUE;
}

static gboolean begin_table(PmonReader *reader, char separator, GError **error)
{
    PmonTableHeader *header = pmon_table_header_read(reader->lines, separator, error);
    if (!header)
        return FALSE;
    reader->rows = pmon_rows_new(reader->lines, header->schema, reader->sink);
    reader->table = pmon_table_rows_new(header, reader->lines);
    return TRUE;
}

static const char *advise(const char *line)
{
    if (strstr(line, "Performance counter stats") || strstr(line, "counts unit events"))
        return _("This is perf's table for people. Have perf write intervals as fields: perf stat "
                 "-I 1000 -x, -o FILE.");
    if (strstr(line, "\"counter-value\"") ||
        g_regex_match_simple("^[\\d.,]+([,;|\\t])\\w*\\1[a-zA-Z][^\\s,;|]*\\1([\\d.,]+%\\1)?\\d+"
                             "\\1\\d+[.,]\\d\\d\\1",
                             line, G_REGEX_RAW, 0))
        return _("This has perf's totals, and no intervals. Give perf -I; or to compare runs, use "
                 "“pmon stat -r 5 --json”.");
    return strstr(line, "\"elapsed_s\" :")
               ? _("This is a result of “pmon stat”, which has no rows. “pmon compare” takes two.")
               : NULL;
}

static gboolean seek_other_tools(PmonReader *reader, GError **error)
{
    PmonLines *lines = reader->lines;
    char perfs = pmon_perf_line_separator(lines->text), pcms = pmon_pcm_separator(lines->text);
    if (perfs) {
        reader->perf = pmon_perf_rows_new(lines, reader->sink, perfs, reader->started);
        return pmon_perf_rows_read(reader->perf, &reader->rows, error);
    }
    if (pcms) {
        reader->pcm =
            pmon_pcm_rows_new(lines, reader->sink, pcms, reader->above, &reader->rows, error);
        return reader->pcm != NULL;
    }
    reader->advice = reader->advice ? reader->advice : advise(lines->text);
    if (!reader->started && strcasestr(lines->text, "# started on"))
        reader->started = g_strdup(lines->text);
    if (lines->text[strspn(lines->text, " \t,;|\"")]) {
        g_free(reader->above);
        reader->above = g_strdup(lines->text);
    }
    return TRUE;
}

static gboolean seek_header(PmonReader *reader, GError **error)
{
    PmonLines *lines = reader->lines;
    if (!lines->ended && lines->more != PMON_MORE_NEVER) {
        pmon_lines_put_back(lines);
        return TRUE;
    }
    char first = lines->text[strspn(lines->text, " \t")];
    if (!first)
        return TRUE;
    reader->first_line = reader->first_line ? reader->first_line : lines->number;
    gboolean is_others_json =
        strcasestr(lines->text, "\"counter-value\"") || g_str_equal(lines->text, "{");
    if (first == '{' && lines->number == reader->first_line && !is_others_json)
        return begin_json(reader, error);
    if (lines->number > HEADER_LINES)
        return fail_without_header(reader, error);
    char separator = pmon_table_header_separator(lines->text);
    if (!separator)
        return seek_other_tools(reader, error);
    if (pmon_lines_can_peek(lines))
        return begin_table(reader, separator, error);
    pmon_lines_put_back(lines);
    return TRUE;
}

static gboolean read_lines(PmonReader *reader, GError **error)
{
    do {
        if (!pmon_lines_next(reader->lines, error))
            return FALSE;
        if (!reader->lines->text)
            break;
        gboolean is_read = reader->table  ? pmon_table_rows_read(reader->table, reader->rows, error)
                           : reader->json ? pmon_json_rows_read(reader->json, reader->rows, error)
                           : reader->perf ? pmon_perf_rows_read(reader->perf, &reader->rows, error)
                           : reader->pcm  ? pmon_pcm_rows_read(reader->pcm, reader->rows, error)
                                          : seek_header(reader, error);
        if (!is_read)
            return FALSE;
    } while (reader->lines->text);
    return TRUE;
}

gboolean pmon_reader_add(PmonReader *reader, const char *bytes, gsize length, PmonMore more,
                         GError **error)
{
    reader->lines->more = more;
    gboolean is_read =
        pmon_lines_add(reader->lines, bytes, length, error) && read_lines(reader, error) &&
        (!reader->perf || pmon_perf_rows_catch_up(reader->perf, &reader->rows, error));
    /* The rows before a damaged one are sound. */
    if (reader->rows)
        pmon_rows_catch_up(reader->rows, is_read ? more : PMON_MORE_NEVER);
    if (is_read && !reader->rows && more == PMON_MORE_NEVER)
        return fail_without_header(reader, error);
    return is_read;
}

gssize pmon_reader_add_from(PmonReader *reader, int fd, GError **error)
{
    char bytes[READ_SIZE];
    gssize length;
    while ((length = read(fd, bytes, sizeof bytes)) < 0) {
        if (errno == EAGAIN) {
            g_poll(&(GPollFD){.fd = fd, .events = G_IO_IN}, 1, -1);
        } else if (errno != EINTR) {
            pmon_fail(error, _("Cannot read %s: %s."), reader->lines->name, g_strerror(errno));
            return -1;
        }
    }
    return pmon_reader_add(reader, bytes, length, PMON_MORE_NOW, error) ? length : -1;
}

void pmon_reader_send_held(PmonReader *reader)
{
    if (reader->rows)
        pmon_rows_catch_up(reader->rows, PMON_MORE_PERHAPS);
}

int pmon_reader_open(const PmonReader *reader, int flags, GError **error)
{
    int fd = is_standard_input(reader->path)
                 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                 : open(reader->path, O_RDONLY | O_CLOEXEC | O_NOCTTY | flags);
    if (fd < 0)
        pmon_fail(error, _("Cannot open %s: %s."), reader->lines->name, g_strerror(errno));
    return fd;
}

gboolean pmon_reader_read_all(PmonReader *reader, GError **error)
{
    int fd = pmon_reader_open(reader, 0, error);
    if (fd < 0)
        return FALSE;
    gssize length;
    do
        length = pmon_reader_add_from(reader, fd, error);
    while (length > 0);
    close(fd);
    return length == 0 && pmon_reader_add(reader, "", 0, PMON_MORE_NEVER, error);
}

const char *pmon_reader_name(const PmonReader *reader)
{
    return reader->lines->name;
}

gboolean pmon_reader_has_header(const PmonReader *reader)
{
    return reader->rows != NULL;
}

guint64 pmon_reader_n_rows(const PmonReader *reader)
{
    return reader->rows ? pmon_rows_count(reader->rows) : 0;
}

char *pmon_reader_take_warnings(PmonReader *reader)
{
    return pmon_lines_take_warnings(reader->lines);
}
