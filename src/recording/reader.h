/* Reads a recording into a sink as its bytes arrive, also one that went through a spreadsheet.
 * The frames' clock is the file's elapsed time. An error names the file, the line and the cause. */
#pragma once

#include "model/sink.h"
#include "recording/lines.h"

typedef struct PmonReader PmonReader;

/* @path is for messages. Borrows @sink, and never flushes it. */
PmonReader *pmon_reader_new(const char *path, PmonSink *sink);
void pmon_reader_free(PmonReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonReader, pmon_reader_free)

/* More may be added even after PMON_MORE_NEVER, but not after a failure. */
gboolean pmon_reader_add(PmonReader *reader, const char *bytes, gsize length, PmonMore more,
                         GError **error);
/* Adds what one read of @fd gives, with PMON_MORE_NOW. Returns how much that was, or -1. */
gssize pmon_reader_add_from(PmonReader *reader, int fd, GError **error);
/* Sends the first frames, which wait for later ones to tell their start and their entities. */
void pmon_reader_send_held(PmonReader *reader);
/* Opens the path, where "-" is standard input. @flags are more of open()'s. -1 on failure. */
int pmon_reader_open(const PmonReader *reader, int flags, GError **error);
/* Opens the path and reads it to its end, for however long that takes. */
gboolean pmon_reader_read_all(PmonReader *reader, GError **error);

/* The path, for people. */
const char *pmon_reader_name(const PmonReader *reader);
gboolean pmon_reader_has_header(const PmonReader *reader);
/* Rows of data in the file; a frame has one for each entity. */
guint64 pmon_reader_n_rows(const PmonReader *reader);
/* What was left out since the last call, such as a cut-off last line; or NULL. */
char *pmon_reader_take_warnings(PmonReader *reader);
