#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/ending.h"
#include "model/descriptor.h"
#include "model/error.h"
#include "model/printable.h"

#define OPEN_FLAGS (O_WRONLY | O_CLOEXEC | O_NOCTTY)

struct PmonOutput {
    char *path; /* NULL for standard output */
    int fd;
    gboolean owns_fd;
    gboolean is_staged; /* fd is a file in memory, until its first content moves to path */
};

/* Through a link that pointed nowhere, it is the link's target that was made. */
static void remove_new_file(const char *path)
{
    g_autofree char *made = realpath(path, NULL);
    if (made)
        unlink(made);
}

/* Does not empty the file, and does not wait for a named pipe's reader. */
static int open_or_create(const char *path, gboolean *is_new)
{
    int fd = open(path, OPEN_FLAGS | O_NONBLOCK);
    *is_new = fd < 0 && errno == ENOENT;
    return *is_new ? open(path, OPEN_FLAGS | O_CREAT, 0666) : fd;
}

static int wait_for_reader(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        pmon_say(_("Waiting for a program to read %s."), path);
    return open(path, OPEN_FLAGS);
}

/* As with -o /dev/stdout. Emptying that file would take the command's output with it. */
static int own_stream_to(const struct stat *file)
{
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        struct stat stream;
        if (!fstat(fd, &stream) && stream.st_dev == file->st_dev && stream.st_ino == file->st_ino)
            return fd;
    }
    return -1;
}

static gboolean open_path(PmonOutput *output)
{
    gboolean is_new;
    int fd = open_or_create(output->path, &is_new);
    if (fd < 0 && errno == ENXIO)
        fd = wait_for_reader(output->path);
    struct stat status;
    if (fd < 0 || fstat(fd, &status))
        return FALSE;
    if (S_ISREG(status.st_mode)) {
        close(fd);
        if (is_new)
            remove_new_file(output->path);
        fd = own_stream_to(&status);
        output->is_staged = fd < 0;
    }
    output->fd = output->is_staged ? memfd_create("first-result", MFD_CLOEXEC) : fd;
    output->owns_fd = output->fd > STDERR_FILENO;
    return output->fd >= 0;
}

static gboolean fail(const PmonOutput *output, int cause, GError **error)
{
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), _("Cannot write to %s: %s."),
                pmon_output_name(output), g_strerror(cause));
    return FALSE;
}

PmonOutput *pmon_output_open(const char *path, GError **error)
{
    g_autoptr(PmonOutput) output = g_new(PmonOutput, 1);
    *output = (PmonOutput){.path = pmon_cli_result_fd() == STDOUT_FILENO && g_strcmp0(path, "-")
                                       ? g_strdup(path)
                                       : NULL,
                           .fd = pmon_cli_result_fd()};
    if (output->path && !open_path(output)) {
        fail(output, errno, error);
        return NULL;
    }
    pmon_ending_watch_output(output->fd);
    return g_steal_pointer(&output);
}

PmonOutput *pmon_output_append_to(const char *path, GError **error)
{
    g_autoptr(PmonOutput) output = pmon_output_open(path, error);
    if (output && output->is_staged) {
        close(output->fd);
        output->fd = open(path, OPEN_FLAGS | O_CREAT | O_APPEND, 0666);
        output->is_staged = FALSE;
        output->owns_fd = output->fd >= 0;
        pmon_ending_watch_output(output->fd);
    }
    return !output || output->fd >= 0 || fail(output, errno, error) ? g_steal_pointer(&output)
                                                                    : NULL;
}

PmonOutput *pmon_output_adopt(int fd, GError **error)
{
    if (pmon_cli_result_fd() != STDOUT_FILENO)
        return pmon_output_open(NULL, error);
    int flags = fcntl(fd, F_GETFL);
    /* Ours are closed by an exec, so one of the caller's is not. */
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY || fcntl(fd, F_GETFD) & FD_CLOEXEC) {
        pmon_fail_usage(error, _("Descriptor %d is not open for writing. Add %d>FILE."), fd, fd);
        return NULL;
    }
    pmon_ending_watch_output(fd);
    return g_memdup2(&(PmonOutput){.fd = fd}, sizeof(PmonOutput));
}

void pmon_output_free(PmonOutput *output)
{
    if (output->owns_fd)
        close(output->fd);
    g_free(output->path);
    g_free(output);
}

/* In place, so that the file keeps its links, owner and readers. Returns 0 or an errno. */
static int replace_content(int file, int staged, gsize size)
{
    g_autofree char *bytes = g_malloc(size);
    if (pread(staged, bytes, size, 0) < 0)
        return errno;
    /* A full disk must show before the earlier content is gone. */
    if (fallocate(file, FALLOC_FL_KEEP_SIZE, 0, (off_t)size) &&
        (errno == ENOSPC || errno == EDQUOT))
        return errno;
    return ftruncate(file, 0) ? errno : pmon_write_all(file, bytes, size);
}

static int leave_stage(PmonOutput *output)
{
    off_t size = lseek(output->fd, 0, SEEK_CUR);
    if (!size)
        return 0;
    gboolean is_new;
    int file = open_or_create(output->path, &is_new);
    if (file < 0)
        return errno;
    int failure = replace_content(file, output->fd, size);
    if (!failure)
        dup3(file, output->fd, O_CLOEXEC);
    else if (is_new)
        remove_new_file(output->path);
    close(file);
    output->is_staged = failure != 0;
    return failure;
}

gboolean pmon_output_commit(PmonOutput *output, GError *failure, GError **error)
{
    if (!failure) {
        int cause = output->is_staged ? leave_stage(output) : 0;
        return !cause || fail(output, cause, error);
    }
    if (pmon_ending_gave_up_output())
        pmon_fail(error, _("Cannot write to %s: it was stalled for %d seconds. The rest is lost."),
                  pmon_output_name(output), PMON_OUTPUT_PATIENCE_S);
    else if (!g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_PIPE))
        g_propagate_error(error, g_error_copy(failure));
    g_error_free(failure);
    return FALSE;
}

gboolean pmon_output_write_bytes(PmonOutput *output, const char *bytes, gsize size, GError **error)
{
    GError *failure = NULL;
    int cause = pmon_write_all(output->fd, bytes, size);
    if (cause)
        fail(output, cause, &failure);
    return pmon_output_commit(output, failure, error);
}

gboolean pmon_output_write(PmonOutput *output, const GString *text, GError **error)
{
    g_autofree char *printable = pmon_printable_lines(text->str);
    return pmon_output_write_bytes(output, printable, strlen(printable), error);
}

gboolean pmon_output_is_own_file(const PmonOutput *output)
{
    return output->is_staged;
}

int pmon_output_fd(const PmonOutput *output)
{
    return output->fd;
}

const char *pmon_output_name(const PmonOutput *output)
{
    return output->path ? output->path : _("the output");
}

int pmon_cli_print(GString *text, GError **error)
{
    g_autoptr(GString) owned = text;
    GError *failure = NULL;
    pmon_output_write(&(PmonOutput){.fd = pmon_cli_result_fd()}, owned, &failure);
    if (!failure)
        return PMON_EXIT_OK;
    g_propagate_error(error, failure);
    return PMON_EXIT_FAILURE;
}
