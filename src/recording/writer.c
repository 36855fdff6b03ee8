#include "recording/writer.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/printable.h"
#include "model/unit.h"
#include "recording/json_header.h"
#include "recording/json_reasons.h"

/* Less than this between two frames would not show in six decimals of a second. */
#define MIN_GAP_NS 2000

struct PmonWriter {
    PmonSink sink;
    int fd;
    char *name;
    PmonFormat format;
    PmonSchema *schema;
    gboolean is_file, has_header, has_counted, has_rows;
    PmonJsonReasons *reasons;
    GString *buffer;
    GString *row_start; /* the times, which a frame's rows share */
    gint64 origin_ns, end_ns;
    /* The date and the zone around the milliseconds, kept while the second lasts. */
    gint64 second;
    char *date, *zone;
};

static char separator(const PmonWriter *writer)
{
    return writer->format == PMON_FORMAT_CSV ? ',' : '\t';
}

static void append_title(PmonWriter *writer, const char *raw)
{
    g_autofree char *title = pmon_printable(raw);
    g_autoptr(GString) cell = g_string_new(title);
    /* A spreadsheet would run these as a formula. */
    if (*title && strchr("=+-@'", *title))
        g_string_prepend_c(cell, '\'');
    if (writer->format == PMON_FORMAT_CSV ? strpbrk(title, ",;\"") != NULL : *title == '"') {
        g_string_replace(cell, "\"", "\"\"", 0);
        g_string_append_c(g_string_prepend_c(cell, '"'), '"');
    }
    g_string_append(g_string_append_c(writer->buffer, separator(writer)), cell->str);
}

static char *counted_heading(const PmonColumn *column)
{
    const char *mode = column->user_only ? ":u" : "";
    if (!column->core_types)
        return g_strconcat(column->name, mode, " counted [%]", NULL);
    return g_strdup_printf("%s%s counted %son %s [%%]", column->name, mode,
                           column->takes_turns ? "in turns " : "", column->core_types);
}

static gboolean tells_counted(const PmonSchema *schema, guint column)
{
    return schema->share || schema->columns[column].core_types;
}

static void append_table_header(PmonWriter *writer)
{
    const PmonSchema *schema = writer->schema;
    if (schema->has_wall_time)
        g_string_append_printf(writer->buffer, PMON_TITLE_TIME "%c", separator(writer));
    g_string_append(writer->buffer, PMON_TITLE_ELAPSED);
    if (pmon_schema_is_split(schema))
        append_title(writer, schema->entities[0].kind == PMON_ENTITY_CPU ? PMON_TITLE_CPU
                                                                         : PMON_TITLE_CORE);
    for (guint i = 0; i < schema->n_columns; i++) {
        g_autofree char *heading = pmon_column_heading(&schema->columns[i]);
        append_title(writer, heading);
    }
    for (guint i = 0; i < schema->n_columns; i++) {
        g_autofree char *heading = counted_heading(&schema->columns[i]);
        if (tells_counted(schema, i))
            append_title(writer, heading);
    }
}

static void ensure_header(PmonWriter *writer)
{
    if (writer->has_header || !writer->schema)
        return;
    writer->has_header = TRUE;
    for (guint i = 0; i < writer->schema->n_columns; i++)
        writer->has_counted |= tells_counted(writer->schema, i);
    if (writer->format == PMON_FORMAT_JSONL) {
        g_autofree char *header = pmon_json_header_print(writer->schema);
        g_string_append(writer->buffer, header);
    } else {
        append_table_header(writer);
    }
    g_string_append_c(writer->buffer, '\n');
}

static void take_schema(PmonSink *sink, const PmonSchema *schema)
{
    PmonWriter *writer = (PmonWriter *)sink;
    if (writer->has_header)
        return;
    pmon_schema_set(&writer->schema, schema);
    for (guint i = 0; i < schema->n_columns; i++) {
        if (schema->columns[i].unit_may_come)
            return;
    }
    ensure_header(writer);
}

static void follow_date(PmonWriter *writer, gint64 second)
{
    if (writer->date && writer->second == second)
        return;
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(second);
    writer->second = second;
    g_clear_pointer(&writer->date, g_free);
    g_clear_pointer(&writer->zone, g_free);
    /* A file that was read may have had times beyond the calendar's ends. */
    if (!time)
        return;
    writer->date = g_date_time_format(time, "%Y-%m-%dT%H:%M:%S");
    writer->zone = g_date_time_format(time, "%:z");
}

static void set_row_start(PmonWriter *writer, gint64 wall_us, gint64 elapsed_us)
{
    gboolean json = writer->format == PMON_FORMAT_JSONL;
    g_string_assign(writer->row_start, json ? "{" : "");
    char text[128];
    if (writer->schema->has_wall_time) {
        gint64 part_us = (wall_us % G_USEC_PER_SEC + G_USEC_PER_SEC) % G_USEC_PER_SEC;
        follow_date(writer, (wall_us - part_us) / G_USEC_PER_SEC);
        g_snprintf(text, sizeof text, json ? "\"time\":\"%s.%03d%s\"" : "%s.%03d%s",
                   writer->date ? writer->date : "", (int)(part_us / 1000),
                   writer->zone ? writer->zone : "");
        g_string_append_c(g_string_append(writer->row_start, text), json ? ',' : separator(writer));
    }
    g_snprintf(text, sizeof text, "%s%" G_GINT64_FORMAT ".%06d", json ? "\"elapsed_s\":" : "",
               elapsed_us / G_USEC_PER_SEC, (int)(elapsed_us % G_USEC_PER_SEC));
    g_string_append(writer->row_start, text);
}

static void append_entity(PmonWriter *writer, const PmonEntity *entity)
{
    if (entity->kind == PMON_ENTITY_WHOLE)
        return;
    if (writer->format != PMON_FORMAT_JSONL) {
        g_string_append_printf(writer->buffer, "%c%d", separator(writer), entity->id);
    } else if (entity->kind == PMON_ENTITY_CPU) {
        g_string_append_printf(writer->buffer, ",\"cpu\":%d", entity->id);
    } else {
        /* Readers that know no cores tell the rows apart by the first CPU of each. */
        int cpu = entity->cpus ? pmon_cpus_at(entity->cpus, 0) : entity->id;
        g_string_append_printf(writer->buffer, ",\"cpu\":%d,\"core\":%d", cpu, entity->id);
    }
}

static void append_numbers(PmonWriter *writer, const char *json_key, const PmonCell *cells,
                           gboolean counted)
{
    gboolean json = writer->format == PMON_FORMAT_JSONL;
    g_string_append(writer->buffer, json ? json_key : "");
    for (guint i = 0; i < writer->schema->n_columns; i++) {
        if (counted && !json && !tells_counted(writer->schema, i))
            continue;
        g_string_append_c(writer->buffer, !json ? separator(writer) : i ? ',' : '[');
        if (!isnan(cells[i].value))
            pmon_append_number(writer->buffer, counted ? 100 * cells[i].counted : cells[i].value);
        else if (json)
            g_string_append(writer->buffer, "null");
    }
    g_string_append(writer->buffer, json ? "]" : "");
}

static void append_verdicts(PmonWriter *writer, const PmonCell *cells)
{
    GString *line = writer->buffer;
    gboolean has_gap = FALSE;
    for (guint i = 0; i < writer->schema->n_columns; i++) {
        PmonVerdict verdict = PMON_VERDICT_OK;
        if (isnan(cells[i].value)) {
            verdict = cells[i].verdict;
            has_gap = TRUE;
            if (!verdict.reason)
                verdict.reason = pmon_verdict(PMON_REASON_NOT_RECORDED).reason;
        }
        g_string_append(line, i ? ",\"" : ",\"statuses\":[\"");
        g_string_append_c(g_string_append(line, pmon_verdict_status_name(verdict)), '"');
    }
    for (guint i = 0; has_gap && i < writer->schema->n_columns; i++) {
        g_string_append(line, i ? "," : "],\"reasons\":[");
        if (isnan(cells[i].value) && cells[i].verdict.reason)
            pmon_json_reasons_append(writer->reasons, cells[i].verdict.reason, line);
        else
            g_string_append(line, "null");
    }
    g_string_append(line, "]}");
}

static void append_row(PmonWriter *writer, guint entity, const PmonCell *cells)
{
    g_string_append_len(writer->buffer, writer->row_start->str, (gssize)writer->row_start->len);
    append_entity(writer, &writer->schema->entities[entity]);
    append_numbers(writer, ",\"values\":", cells, FALSE);
    if (writer->has_counted)
        append_numbers(writer, ",\"counted\":", cells, TRUE);
    if (writer->format == PMON_FORMAT_JSONL)
        append_verdicts(writer, cells);
    g_string_append_c(writer->buffer, '\n');
}

static gint64 elapsed_us(const PmonWriter *writer, gint64 time_ns)
{
    return (time_ns - writer->origin_ns + 500) / 1000;
}

static void append_gap_before(PmonWriter *writer, const PmonFrame *frame)
{
    g_autofree PmonCell *cells = g_new(PmonCell, frame->n_columns);
    for (guint i = 0; i < frame->n_columns; i++)
        cells[i] = pmon_cell_gap(PMON_REASON_NOT_WATCHED);
    set_row_start(writer, frame->wall_us - (frame->end_ns - frame->start_ns) / 1000,
                  elapsed_us(writer, frame->start_ns));
    for (guint entity = 0; entity < frame->n_entities; entity++)
        append_row(writer, entity, cells);
}

static void take_frame(PmonSink *sink, const PmonFrame *frame)
{
    PmonWriter *writer = (PmonWriter *)sink;
    ensure_header(writer);
    if (frame->n_entities != writer->schema->n_entities ||
        frame->n_columns != writer->schema->n_columns)
        return;
    if (!writer->has_rows)
        writer->origin_ns = frame->start_ns;
    else if (frame->start_ns - writer->end_ns > MIN_GAP_NS)
        append_gap_before(writer, frame);
    set_row_start(writer, frame->wall_us, elapsed_us(writer, frame->end_ns));
    for (guint entity = 0; entity < frame->n_entities; entity++)
        append_row(writer, entity, frame->cells + (gsize)entity * frame->n_columns);
    writer->has_rows = TRUE;
    writer->end_ns = frame->end_ns;
}

/* A pipe takes up to PIPE_BUF bytes whole or not at all, so its reader never gets half a row. */
static gsize next_piece(const PmonWriter *writer, gsize done)
{
    const char *start = writer->buffer->str + done;
    gsize left = writer->buffer->len - done;
    const char *end = writer->is_file || left <= PIPE_BUF ? NULL : memrchr(start, '\n', PIPE_BUF);
    return end ? (gsize)(end + 1 - start) : left;
}

static void cut_torn_row(const PmonWriter *writer, gsize done)
{
    const char *newline = memrchr(writer->buffer->str, '\n', done);
    off_t torn = newline ? writer->buffer->str + done - newline - 1 : (off_t)done;
    off_t end = lseek(writer->fd, 0, SEEK_CUR) - torn;
    if (writer->is_file && torn && ftruncate(writer->fd, end) == 0)
        lseek(writer->fd, end, SEEK_SET);
}

int pmon_writer_drain(PmonWriter *writer)
{
    int failure = 0;
    for (gsize done = 0; done < writer->buffer->len && !failure;) {
        gssize written = write(writer->fd, writer->buffer->str + done, next_piece(writer, done));
        if (written >= 0) {
            done += written;
        } else if (errno == EAGAIN) {
            g_poll(&(GPollFD){writer->fd, G_IO_OUT}, 1, -1);
        } else if (errno != EINTR) {
            failure = errno;
            cut_torn_row(writer, done);
        }
    }
    g_string_truncate(writer->buffer, 0);
    return failure;
}

static gboolean flush(PmonSink *sink, gboolean is_urgent, GError **error)
{
    PmonWriter *writer = (PmonWriter *)sink;
    if (is_urgent)
        ensure_header(writer);
    int failure = pmon_writer_drain(writer);
    if (failure)
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(failure),
                    _("Cannot write to %s: %s."), writer->name, g_strerror(failure));
    return !failure;
}

PmonWriter *pmon_writer_new(int fd, const char *name, PmonFormat format)
{
    static const PmonSinkOps ops = {.schema = take_schema, .frame = take_frame, .flush = flush};
    struct stat status;
    PmonWriter *writer = g_new(PmonWriter, 1);
    *writer = (PmonWriter){
        .sink = {&ops},
        .fd = fd,
        .name = pmon_printable(name),
        .format = format,
        .is_file = fstat(fd, &status) == 0 && S_ISREG(status.st_mode),
        .reasons = pmon_json_reasons_new(),
        .buffer = g_string_new(NULL),
        .row_start = g_string_new(NULL),
    };
    return writer;
}

void pmon_writer_free(PmonWriter *writer)
{
    g_clear_pointer(&writer->schema, pmon_schema_unref);
    pmon_json_reasons_free(writer->reasons);
    g_string_free(writer->buffer, TRUE);
    g_string_free(writer->row_start, TRUE);
    g_free(writer->name);
    g_free(writer->date);
    g_free(writer->zone);
    g_free(writer);
}

PmonSink *pmon_writer_sink(PmonWriter *writer)
{
    return &writer->sink;
}
