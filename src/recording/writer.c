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
#include "recording/json_values.h"
#include "recording/stamps.h"
#include "recording/table_titles.h"

struct PmonWriter {
    PmonSink sink;
    int fd;
    char *name;
    PmonFormat format;
    PmonSchema *schema;
    gboolean is_file, has_header, has_counted, has_weights, has_rows;
    gboolean has_new_units; /* which the next row tells */
    PmonJsonReasons *reasons;
    GString *buffer;
    PmonStamps stamps;
    PmonSampleInlet *samples; /* or NULL */
};

/* What a row has of each cell. */
typedef enum { PART_VALUE, PART_COUNTED, PART_WEIGHT, PART_EXCESS } Part;

static char separator(const PmonWriter *writer)
{
    return writer->format == PMON_FORMAT_CSV ? ',' : '\t';
}

static void ensure_header(PmonWriter *writer)
{
    if (writer->has_header || !writer->schema)
        return;
    writer->has_header = TRUE;
    for (guint i = 0; i < writer->schema->n_columns; i++)
        writer->has_counted |= pmon_tells_counted(writer->schema, i);
    writer->has_weights = pmon_schema_has_weights(writer->schema);
    if (writer->format == PMON_FORMAT_JSONL) {
        g_autofree char *header = pmon_json_header_print(writer->schema);
        g_string_append(writer->buffer, header);
    } else {
        pmon_table_titles_append(writer->buffer, writer->schema, separator(writer));
    }
    g_string_append_c(writer->buffer, '\n');
}

static void note_units(PmonWriter *writer, const PmonSchema *schema)
{
    if (!pmon_schema_continues(schema, writer->schema))
        return;
    for (guint i = 0; i < schema->n_columns; i++)
        writer->has_new_units |=
            !g_str_equal(schema->columns[i].unit, writer->schema->columns[i].unit);
    pmon_schema_set(&writer->schema, schema);
}

static void take_schema(PmonSink *sink, const PmonSchema *schema)
{
    PmonWriter *writer = (PmonWriter *)sink;
    if (writer->has_header) {
        note_units(writer, schema);
        return;
    }
    pmon_schema_set(&writer->schema, schema);
    for (guint i = 0; i < schema->n_columns; i++) {
        if (schema->columns[i].unit_may_come)
            return;
    }
    ensure_header(writer);
}

static void append_times(PmonWriter *writer)
{
    gboolean json = writer->format == PMON_FORMAT_JSONL;
    GString *line = writer->buffer;
    g_string_append(line, json ? "{" : "");
    if (writer->schema->has_wall_time) {
        g_string_append(g_string_append(line, json ? "\"time\":\"" : ""), writer->stamps.time);
        g_string_append_c(g_string_append(line, json ? "\"" : ""), json ? ',' : separator(writer));
    }
    g_string_append(g_string_append(line, json ? "\"elapsed_s\":" : ""), writer->stamps.elapsed);
}

static void append_entity(PmonWriter *writer, const PmonEntity *entity)
{
    if (entity->kind == PMON_ENTITY_WHOLE)
        return;
    if (writer->format != PMON_FORMAT_JSONL) {
        g_string_append_printf(writer->buffer, "%c%d", separator(writer), entity->id);
        if (entity->kind == PMON_ENTITY_THREAD)
            pmon_table_text_append(writer->buffer, separator(writer), entity->name);
    } else if (entity->kind == PMON_ENTITY_THREAD) {
        g_autoptr(JsonNode) node = json_node_init_string(json_node_alloc(), entity->name);
        g_autofree char *name = pmon_json_print(node);
        g_string_append_printf(writer->buffer, ",\"tid\":%d,\"thread_name\":%s", entity->id, name);
    } else if (entity->kind == PMON_ENTITY_CPU) {
        g_string_append_printf(writer->buffer, ",\"cpu\":%d", entity->id);
    } else {
        /* Readers that know no cores tell the rows apart by the first CPU of each. */
        int cpu = entity->cpus ? pmon_cpus_at(entity->cpus, 0) : entity->id;
        g_string_append_printf(writer->buffer, ",\"cpu\":%d,\"core\":%d", cpu, entity->id);
    }
}

/* Not finite where the cell has none. */
static double part_of(const PmonCell *cell, const PmonColumn *column, Part part)
{
    if (part == PART_VALUE)
        return cell->value;
    if (part == PART_COUNTED)
        return isfinite(cell->value) ? 100 * cell->counted : NAN;
    if (column->averaging != PMON_AVERAGE_BY_WEIGHT)
        return NAN;
    return part == PART_WEIGHT ? cell->weight : cell->excess;
}

static void append_numbers(PmonWriter *writer, const char *json_key, const PmonCell *cells,
                           Part part)
{
    gboolean json = writer->format == PMON_FORMAT_JSONL;
    g_string_append(writer->buffer, json ? json_key : "");
    for (guint i = 0; i < writer->schema->n_columns; i++) {
        if (part == PART_COUNTED && !json && !pmon_tells_counted(writer->schema, i))
            continue;
        g_string_append_c(writer->buffer, !json ? separator(writer) : i ? ',' : '[');
        double number = part_of(&cells[i], &writer->schema->columns[i], part);
        if (isfinite(number))
            pmon_append_number(writer->buffer, number);
        else if (json)
            g_string_append(writer->buffer, "null");
    }
    g_string_append(writer->buffer, json ? "]" : "");
}

static void append_weights(PmonWriter *writer, const PmonCell *cells)
{
    append_numbers(writer, ",\"weights\":", cells, PART_WEIGHT);
    gboolean has_excess = FALSE;
    for (guint i = 0; i < writer->schema->n_columns; i++)
        has_excess |= cells[i].excess != 0;
    if (has_excess)
        append_numbers(writer, ",\"excess\":", cells, PART_EXCESS);
}

static void append_verdicts(PmonWriter *writer, const PmonCell *cells)
{
    GString *line = writer->buffer;
    gboolean has_gap = FALSE;
    for (guint i = 0; i < writer->schema->n_columns; i++) {
        PmonVerdict verdict = PMON_VERDICT_OK;
        if (!isfinite(cells[i].value)) {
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
        if (!isfinite(cells[i].value) && cells[i].verdict.reason)
            pmon_json_reasons_append(writer->reasons, cells[i].verdict.reason, line);
        else
            g_string_append(line, "null");
    }
    g_string_append(line, "]");
}

static void finish_json_row(PmonWriter *writer, const PmonCell *cells)
{
    if (writer->has_weights)
        append_weights(writer, cells);
    append_verdicts(writer, cells);
    if (writer->has_new_units) {
        g_autofree char *units = pmon_json_units_print(writer->schema);
        g_string_append_printf(writer->buffer, ",\"units\":%s", units);
        writer->has_new_units = FALSE;
    }
    g_string_append_c(writer->buffer, '}');
}

static void append_row(PmonWriter *writer, guint entity, const PmonCell *cells)
{
    append_times(writer);
    append_entity(writer, &writer->schema->entities[entity]);
    append_numbers(writer, ",\"values\":", cells, PART_VALUE);
    if (writer->has_counted)
        append_numbers(writer, ",\"counted\":", cells, PART_COUNTED);
    if (writer->format == PMON_FORMAT_JSONL)
        finish_json_row(writer, cells);
    g_string_append_c(writer->buffer, '\n');
}

static void begin_interval(PmonWriter *writer, gint64 end_ns, gint64 wall_us)
{
    PmonStamps *stamps = &writer->stamps;
    pmon_stamps_advance(stamps, end_ns, wall_us);
    if (writer->samples)
        writer->samples->add_row(
            writer->samples, stamps->origin_ns,
            pmon_row_mark(stamps->written_ns, wall_us, writer->schema->has_wall_time));
}

static void append_gap_before(PmonWriter *writer, const PmonFrame *frame)
{
    g_autofree PmonCell *cells = g_new(PmonCell, frame->n_columns);
    for (guint i = 0; i < frame->n_columns; i++)
        cells[i] = pmon_cell_gap(PMON_REASON_NOT_WATCHED);
    begin_interval(writer, frame->start_ns,
                   frame->wall_us - (frame->end_ns - frame->start_ns) / 1000);
    for (guint entity = 0; entity < frame->n_entities; entity++)
        append_row(writer, entity, cells);
}

static gboolean is_of_absent_thread(const PmonCell *cells, guint n_columns)
{
    for (guint i = 0; i < n_columns; i++) {
        if (cells[i].verdict.reason && cells[i].verdict.reason->code == PMON_REASON_THREAD_ABSENT)
            return TRUE;
    }
    return FALSE;
}

/* A thread has rows only while it runs, but every interval has one. */
static void append_rows(PmonWriter *writer, const PmonFrame *frame)
{
    gboolean has_row = FALSE;
    for (guint entity = 0; entity < frame->n_entities; entity++) {
        const PmonCell *cells = frame->cells + (gsize)entity * frame->n_columns;
        if (is_of_absent_thread(cells, frame->n_columns))
            continue;
        append_row(writer, entity, cells);
        has_row = TRUE;
    }
    if (!has_row)
        append_row(writer, 0, frame->cells);
}

static void take_frame(PmonSink *sink, const PmonFrame *frame)
{
    PmonWriter *writer = (PmonWriter *)sink;
    ensure_header(writer);
    if (!writer->has_rows)
        pmon_stamps_start(&writer->stamps, frame->start_ns);
    if (frame->n_entities != writer->schema->n_entities ||
        frame->n_columns != writer->schema->n_columns ||
        frame->end_ns <= MAX(frame->start_ns, writer->stamps.end_ns))
        return;
    if (pmon_stamps_see_gap(&writer->stamps, frame->start_ns, frame->end_ns))
        append_gap_before(writer, frame);
    begin_interval(writer, frame->end_ns, frame->wall_us);
    append_rows(writer, frame);
    writer->has_rows = TRUE;
}

static void take_samples(PmonSink *sink, const PmonSampleBatch *batch)
{
    PmonWriter *writer = (PmonWriter *)sink;
    if (writer->samples)
        pmon_sink_samples(&writer->samples->sink, batch);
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
    /* Samples go first: whoever follows the recording looks for them when it grows. */
    gboolean is_kept =
        !writer->samples || pmon_sink_flush(&writer->samples->sink, is_urgent, error);
    int failure = pmon_writer_drain(writer);
    if (failure && is_kept)
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(failure),
                    _("Cannot write to %s: %s."), writer->name, g_strerror(failure));
    return is_kept && !failure;
}

PmonWriter *pmon_writer_new(int fd, const char *name, PmonFormat format)
{
    static const PmonSinkOps ops = {
        .schema = take_schema, .frame = take_frame, .samples = take_samples, .flush = flush};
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
    };
    return writer;
}

void pmon_writer_free(PmonWriter *writer)
{
    g_clear_pointer(&writer->schema, pmon_schema_unref);
    pmon_json_reasons_free(writer->reasons);
    g_string_free(writer->buffer, TRUE);
    g_free(writer->name);
    g_free(writer);
}

void pmon_writer_keep_samples(PmonWriter *writer, PmonSampleInlet *samples)
{
    writer->samples = samples;
}

PmonSink *pmon_writer_sink(PmonWriter *writer)
{
    return &writer->sink;
}
