/* The source of hot lines, where their files are at hand. A recording may name any path, so only
 * regular files of a bounded size are read, and only as plain text. */
#pragma once

#include <glib.h>

#define PMON_MAX_SOURCE_BYTES (16 << 20)
#define PMON_MAX_SOURCE_FILES 16

typedef struct {
    const char *path;
    guint number;
    char *text; /* printable, and without its indentation; NULL where it is not at hand */
} PmonQuote;

/* Sets the texts of @quotes. Returns sentences on their files: which are missing, and which may not
 * be what was profiled; NULL if there is nothing to say. @sampled_us is the wall time at which
 * sampling began, or 0 where that is not known. */
char *pmon_source_files_quote(gint64 sampled_us, PmonQuote *quotes, guint count);
