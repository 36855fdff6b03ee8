#include "host/sleepers.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define MAX_LINE_BYTES 512

static gsize read_at(PmonThread thread, const char *name, guint64 offset, void *bytes, gsize size)
{
    g_autofree char *path =
        g_strdup_printf("/proc/%d/task/%d/%s", thread.folder, thread.folder, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    errno = 0;
    gssize length = pread(fd, bytes, size, offset);
    close(fd);
    return MAX(length, 0);
}

char *pmon_sleeper_function(PmonThread thread)
{
    char name[MAX_LINE_BYTES];
    gsize length = read_at(thread, "wchan", 0, name, sizeof name);
    return length && *name != '0' ? g_strndup(name, length) : NULL;
}

gboolean pmon_sleeper_registers(PmonThread thread, guint64 *stack_pointer, guint64 *pc)
{
    /* "running", or the number of a system call and its arguments, and then these two. */
    char line[MAX_LINE_BYTES];
    line[read_at(thread, "syscall", 0, line, sizeof line - 1)] = '\0';
    g_auto(GStrv) fields = g_strsplit(line, " ", -1);
    guint count = g_strv_length(fields);
    *stack_pointer = count < 3 ? 0 : g_ascii_strtoull(fields[count - 2], NULL, 16);
    *pc = count < 3 ? 0 : g_ascii_strtoull(fields[count - 1], NULL, 16);
    return *pc != 0;
}

gsize pmon_sleeper_read(PmonThread thread, guint64 address, void *bytes, gsize size)
{
    return read_at(thread, "mem", address, bytes, size);
}
