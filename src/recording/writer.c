#include "recording/writer.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <json-glib/json-glib.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/text.h"
#include "model/unit.h"

struct PmonWriter {
    int fd;
    char *name;
    PmonFormat format;
    guint n_columns;
    gboolean is_file, has_rows;
    gboolean *has_counted; /* for each column; NULL if none has */
    PmonCpus *row_cpus;    /* NULL without a cpu column */
    GString *buffer;
    gint64 origin_ns, end_ns;
    /* The date and the zone around the milliseconds, kept while the second lasts. */
    gint64 second;
    char *date, *zone;
};

gboolean pmon_format_parse(const char *text, PmonFormat *format)
{
    static const char *const names[] = {"tsv", "csv", "jsonl"};
    const char *dot = strrchr(text, '.');
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        if (pmon_text_equal(dot ? dot + 1 : text, names[i])) {
            *format = i;
            return TRUE;
        }
    }
    return FALSE;
}

static char separator(const PmonWriter *writer)
{
    return writer->format == PMON_FORMAT_CSV ? ',' : '\t';
}

static void append_title(PmonWriter *writer, const char *title)
{
    g_autoptr(GString) cell = g_string_new(title);
    g_strdelimit(cell->str, "\t\r\n", ' ');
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

static gboolean *columns_with_counted(const PmonLayout *layout)
{
    g_autofree gboolean *has_counted = g_new(gboolean, layout->n_columns);
    gboolean any = FALSE;
    for (guint i = 0; i < layout->n_columns; i++)
        any |= has_counted[i] = layout->share || layout->columns[i].core_types;
    return any ? g_steal_pointer(&has_counted) : NULL;
}

static void append_table_header(PmonWriter *writer, const PmonLayout *layout)
{
    g_string_append(writer->buffer, "time");
    append_title(writer, "elapsed_s");
    if (layout->per_cpu)
        append_title(writer, "cpu");
    for (guint i = 0; i < layout->n_columns; i++) {
        g_autofree char *heading = pmon_column_heading(&layout->columns[i]);
        append_title(writer, heading);
    }
    for (guint i = 0; writer->has_counted && i < layout->n_columns; i++) {
        g_autofree char *heading = counted_heading(&layout->columns[i]);
        if (writer->has_counted[i])
            append_title(writer, heading);
    }
}

static JsonObject *column_to_json(const PmonColumn *column)
{
    JsonObject *object = json_object_new();
    g_autofree char *name = g_strconcat(column->name, column->user_only ? ":u" : "", NULL);
    json_object_set_string_member(object, "name", name);
    json_object_set_string_member(object, "spec", column->spec);
    json_object_set_string_member(object, "title", column->title);
    json_object_set_string_member(object, "unit", column->unit);
    json_object_set_string_member(object, "scope", pmon_scope_name(column->scope));
    g_autofree char *itself = g_strdup_printf("{%s}", column->spec);
    json_object_set_string_member(object, "formula", column->formula ? column->formula : itself);
    if (column->core_types) {
        json_object_set_string_member(object, "core_types", column->core_types);
        json_object_set_boolean_member(object, "in_turns", column->takes_turns);
    }
    return object;
}

static void append_json_header(PmonWriter *writer, const PmonLayout *layout)
{
    JsonObject *header = json_object_new();
    JsonArray *cpus = json_array_new(), *columns = json_array_new();
    for (guint i = 0; layout->cpus && i < layout->cpus->len; i++)
        json_array_add_int_element(cpus, pmon_cpus_at(layout->cpus, i));
    for (guint i = 0; i < layout->n_columns; i++)
        json_array_add_object_element(columns, column_to_json(&layout->columns[i]));
    json_object_set_string_member(header, "format", "perfmonitor");
    json_object_set_int_member(header, "version", PMON_RECORDING_VERSION);
    json_object_set_string_member(header, "processor", layout->processor);
    json_object_set_array_member(header, "cpus", cpus);
    json_object_set_array_member(header, "columns", columns);
    g_autoptr(JsonNode) root = json_node_new(JSON_NODE_OBJECT);
    json_node_take_object(root, header);
    g_autofree char *text = json_to_string(root, FALSE);
    g_string_append(writer->buffer, text);
}

PmonWriter *pmon_writer_new(int fd, const char *name, const PmonLayout *layout)
{
    struct stat status;
    PmonWriter *writer = g_new(PmonWriter, 1);
    *writer = (PmonWriter){
        .fd = fd,
        .name = g_filename_display_name(name),
        .format = layout->format,
        .n_columns = layout->n_columns,
        .has_counted = columns_with_counted(layout),
        .is_file = fstat(fd, &status) == 0 && S_ISREG(status.st_mode),
        .row_cpus = layout->per_cpu ? g_array_copy((PmonCpus *)layout->cpus) : NULL,
        .buffer = g_string_new(NULL),
    };
    (layout->format == PMON_FORMAT_JSONL ? append_json_header : append_table_header)(writer,
                                                                                     layout);
    g_string_append_c(writer->buffer, '\n');
    return writer;
}

void pmon_writer_free(PmonWriter *writer)
{
    g_clear_pointer(&writer->row_cpus, g_array_unref);
    g_string_free(writer->buffer, TRUE);
    g_free(writer->has_counted);
    g_free(writer->name);
    g_free(writer->date);
    g_free(writer->zone);
    g_free(writer);
}

static void append_time(PmonWriter *writer, gint64 wall_us, gint64 elapsed_us)
{
    if (!writer->date || writer->second != wall_us / G_USEC_PER_SEC) {
        writer->second = wall_us / G_USEC_PER_SEC;
        g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(writer->second);
        g_free(writer->date);
        g_free(writer->zone);
        writer->date = g_date_time_format(time, "%Y-%m-%dT%H:%M:%S");
        writer->zone = g_date_time_format(time, "%:z");
    }
    gboolean json = writer->format == PMON_FORMAT_JSONL;
    char text[128];
    g_snprintf(text, sizeof text, "%s%s.%03d%s%s%" G_GINT64_FORMAT ".%06d",
               json ? "{\"time\":\"" : "", writer->date, (int)(wall_us % G_USEC_PER_SEC / 1000),
               writer->zone,
               json                                ? "\",\"elapsed_s\":"
               : writer->format == PMON_FORMAT_CSV ? ","
                                                   : "\t",
               elapsed_us / G_USEC_PER_SEC, (int)(elapsed_us % G_USEC_PER_SEC));
    g_string_append(writer->buffer, text);
}

/* NULL @cells are a gap. */
static void append_numbers(PmonWriter *writer, const char *json_key, const PmonCell *cells,
                           gboolean counted)
{
    gboolean json = writer->format == PMON_FORMAT_JSONL;
    g_string_append(writer->buffer, json ? json_key : "");
    for (guint i = 0; i < writer->n_columns; i++) {
        if (counted && !json && !writer->has_counted[i])
            continue;
        g_string_append_c(writer->buffer, !json ? separator(writer) : i ? ',' : '[');
        if (cells && !isnan(cells[i].value))
            pmon_append_number(writer->buffer, counted ? 100 * cells[i].counted : cells[i].value);
        else if (json)
            g_string_append(writer->buffer, "null");
    }
    g_string_append(writer->buffer, json ? "]" : "");
}

static void append_rows(PmonWriter *writer, const PmonFrame *frame, gint64 end_ns, gboolean is_gap)
{
    gboolean json = writer->format == PMON_FORMAT_JSONL;
    for (guint row = 0; row < frame->n_entities; row++) {
        const PmonCell *cells = is_gap ? NULL : frame->cells + row * frame->n_columns;
        append_time(writer, frame->wall_us - (frame->end_ns - end_ns) / 1000,
                    (end_ns - writer->origin_ns + 500) / 1000);
        if (writer->row_cpus)
            g_string_append_printf(writer->buffer, "%c%s%d", json ? ',' : separator(writer),
                                   json ? "\"cpu\":" : "", pmon_cpus_at(writer->row_cpus, row));
        append_numbers(writer, ",\"values\":", cells, FALSE);
        if (writer->has_counted)
            append_numbers(writer, ",\"counted\":", cells, TRUE);
        for (guint i = 0; json && i < writer->n_columns; i++)
            g_string_append_printf(
                writer->buffer, "%s\"%s\"", i ? "," : ",\"statuses\":[",
                pmon_status_name(cells ? cells[i].verdict.status : PMON_STATUS_OK));
        g_string_append(writer->buffer, json ? "]}\n" : "\n");
    }
}

void pmon_writer_add(PmonWriter *writer, const PmonFrame *frame)
{
    if (!writer->has_rows)
        writer->origin_ns = frame->start_ns;
    else if (frame->start_ns - writer->end_ns > 2000)
        append_rows(writer, frame, frame->start_ns, TRUE);
    append_rows(writer, frame, frame->end_ns, FALSE);
    writer->has_rows = TRUE;
    writer->end_ns = frame->end_ns;
}

gsize pmon_writer_pending(const PmonWriter *writer)
{
    return writer->buffer->len;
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

gboolean pmon_writer_flush(PmonWriter *writer, GError **error)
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
            g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(failure),
                        _("Cannot write to %s: %s."), writer->name, g_strerror(failure));
        }
    }
    g_string_truncate(writer->buffer, 0);
    return !failure;
}
