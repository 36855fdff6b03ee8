#include "host/os_table.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "host/resources.h"

#define SIZE_LIMIT (64 << 20)
#define READ_SIZE 8192
#define DISK_NAME_FIELD 2
#define DISK_FIELDS 20 /* from Linux 5.5 on */

void pmon_os_table_init(PmonOsTable *table, const PmonHost *host, const char *name,
                        PmonLineKind kind)
{
    *table = (PmonOsTable){.kind = kind};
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
    gboolean in_field = FALSE, at_colons = table->kind != PMON_LINES_OF_DISKS,
             at_equals = table->kind == PMON_LINES_PLAIN;
    for (char *at = table->text->str; *at; at++) {
        gboolean separates = *at == ' ' || *at == '\n' || *at == '\t' || *at == '\r' ||
                             (*at == ':' && at_colons) || (*at == '=' && at_equals);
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

/* A RAID array's name may hold spaces, which make its line longer than the others. */
static void join_disk_names(PmonOsTable *table)
{
    guint lines = pmon_os_table_lines(table), usual = G_MAXUINT;
    for (guint line = 0; line < lines; line++)
        usual = MIN(usual, MAX(pmon_os_table_width(table, line), DISK_FIELDS));
    guint *starts = &g_array_index(table->line_starts, guint, 0);
    for (guint line = 0; line < lines; line++) {
        if (pmon_os_table_width(table, line) <= usual)
            continue;
        guint surplus = pmon_os_table_width(table, line) - usual;
        char **name = &g_array_index(table->fields, char *, starts[line] + DISK_NAME_FIELD);
        for (char *at = name[0]; at < name[surplus]; at++) {
            if (!*at)
                *at = ' ';
        }
        g_array_remove_range(table->fields, starts[line] + DISK_NAME_FIELD + 1, surplus);
        for (guint later = line + 1; later <= lines; later++)
            starts[later] -= surplus;
    }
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
    struct stat status;
    if (table->tells_identity && !fstat(fd, &status))
        table->identity = status.st_ino;
    int error = read_text(table->text, fd);
    close(fd);
    if (error)
        return error;
    split(table);
    if (table->kind == PMON_LINES_OF_DISKS)
        join_disk_names(table);
    return 0;
}

PmonVerdict pmon_os_table_explain(const PmonOsTable *table, int error)
{
    PmonVerdict shortage = pmon_resources_explain(error);
    if (shortage.reason)
        return shortage;
    switch (error) {
    case EACCES:
    case EPERM:
        return pmon_verdict(PMON_REASON_CANNOT_READ, table->path, g_strerror(error));
    case ENOENT:
    case ENOTDIR:
    case EOPNOTSUPP:
        return pmon_verdict(PMON_REASON_NO_SUCH_FILE, table->path);
    default:
        return pmon_verdict(PMON_REASON_CANNOT_OPEN, table->path);
    }
}

PmonOsWriter pmon_os_table_writer(const PmonOsTable *table)
{
    struct statfs status = {0};
    statfs(table->path, &status);
    return status.f_type == PROC_SUPER_MAGIC   ? PMON_WRITTEN_BY_KERNEL
           : status.f_type == FUSE_SUPER_MAGIC ? PMON_WRITTEN_BY_SERVER
                                               : PMON_WRITTEN_EARLIER;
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

const char *pmon_os_table_device(const PmonOsTable *table, guint line)
{
    guint name = table->kind == PMON_LINES_OF_DISKS ? DISK_NAME_FIELD : 0;
    /* Some interrupts have one number for the whole machine, and not one for each CPU. */
    guint number =
        table->kind == PMON_LINES_OF_INTERRUPTS ? pmon_os_table_width(table, 0) : name + 1;
    return g_ascii_isdigit(*pmon_os_table_field(table, line, number))
               ? pmon_os_table_field(table, line, name)
               : NULL;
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
