#include "host/os_table.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define SIZE_LIMIT (64 << 20)
#define READ_SIZE 8192

void pmon_os_table_init(PmonOsTable *table, const PmonHost *host, const char *name)
{
    table->path = pmon_host_path(host, "%s", name);
    table->text = g_string_new(NULL);
    table->fields = g_array_new(FALSE, FALSE, sizeof(const char *));
    table->line_starts = g_array_new(FALSE, TRUE, sizeof(guint));
    g_array_set_size(table->line_starts, 1);
}

void pmon_os_table_clear(PmonOsTable *table)
{
    g_free(table->path);
    g_string_free(table->text, TRUE);
    g_array_unref(table->fields);
    g_array_unref(table->line_starts);
}

static void end_line(PmonOsTable *table)
{
    if (table->fields->len > g_array_index(table->line_starts, guint, table->line_starts->len - 1))
        g_array_append_val(table->line_starts, table->fields->len);
}

static void split(PmonOsTable *table)
{
    gboolean in_field = FALSE;
    for (char *at = table->text->str; *at; at++) {
        gboolean separates =
            *at == ' ' || *at == '\n' || *at == ':' || *at == '=' || *at == '\t' || *at == '\r';
        if (!separates && !in_field)
            g_array_append_val(table->fields, at);
        if (*at == '\n')
            end_line(table);
        if (separates)
            *at = '\0';
        in_field = !separates;
    }
    end_line(table);
}

static int read_text(GString *text, int fd)
{
    for (gsize length = 0; length < SIZE_LIMIT;) {
        g_string_set_size(text, MAX(length + READ_SIZE, text->allocated_len - 1));
        gssize got = read(fd, text->str + length, text->len - length);
        if (got < 0)
            return errno;
        length += got;
        if (!got) {
            g_string_truncate(text, length);
            return 0;
        }
    }
    return EFBIG;
}

int pmon_os_table_read(PmonOsTable *table)
{
    g_array_set_size(table->fields, 0);
    g_array_set_size(table->line_starts, 1);
    int fd = open(table->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return errno;
    int error = read_text(table->text, fd);
    close(fd);
    if (!error)
        split(table);
    return error;
}

guint pmon_os_table_lines(const PmonOsTable *table)
{
    return table->line_starts->len - 1;
}

guint pmon_os_table_width(const PmonOsTable *table, guint line)
{
    if (line >= pmon_os_table_lines(table))
        return 0;
    return g_array_index(table->line_starts, guint, line + 1) -
           g_array_index(table->line_starts, guint, line);
}

const char *pmon_os_table_field(const PmonOsTable *table, guint line, guint field)
{
    if (field >= pmon_os_table_width(table, line))
        return "";
    return g_array_index(table->fields, const char *,
                         g_array_index(table->line_starts, guint, line) + field);
}

gboolean pmon_os_table_add(const PmonOsTable *table, guint line, guint field, guint64 *sum)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(pmon_os_table_field(table, line, field), 10, 0, G_MAXUINT64,
                                    &number, NULL))
        return FALSE;
    *sum += number;
    return TRUE;
}
