/* Where a result goes. A file is neither made nor replaced until there is something to put in it.
 */
#pragma once

#include <glib.h>

typedef struct PmonOutput PmonOutput;

/* Standard output for NULL or "-". Fails now if @path could not be written then. */
PmonOutput *pmon_output_open(const char *path, GError **error);
/* The same, but what is in the file stays. */
PmonOutput *pmon_output_append_to(const char *path, GError **error);
/* One that the caller of pmon has opened. */
PmonOutput *pmon_output_adopt(int fd, GError **error);
void pmon_output_free(PmonOutput *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonOutput, pmon_output_free)

/* Makes @text printable. A reader that has seen enough, such as head, makes this and the next fail
 * without an error. */
gboolean pmon_output_write(PmonOutput *output, const GString *text, GError **error);
/* The same for what is not text. */
gboolean pmon_output_write_bytes(PmonOutput *output, const char *bytes, gsize size, GError **error);
/* Must follow whatever is written to the descriptor. Takes that write's @failure, or NULL. */
gboolean pmon_output_commit(PmonOutput *output, GError *failure, GError **error);

/* Before the first commit: whether it is a regular file, and not that of a standard stream. */
gboolean pmon_output_is_own_file(const PmonOutput *output);
int pmon_output_fd(const PmonOutput *output);
/* For messages. */
const char *pmon_output_name(const PmonOutput *output);

/* Writes @text, which it takes, to standard output, and gives the exit status. */
int pmon_cli_print(GString *text, GError **error);
