/* The source of hot lines, where their files are at hand. A recording may name any path, so only
 * regular files of a bounded size are read, and only as plain text. */
#pragma once

#include <glib.h>

#define PMON_MAX_SOURCE_BYTES (16 << 20)
#define PMON_MAX_SOURCE_FILES 16

typedef struct PmonSourceFiles PmonSourceFiles;

/* For a function's lines. @sampled_us is the wall time at which sampling began, or 0 where that is
 * not known. */
PmonSourceFiles *pmon_source_files_new(gint64 sampled_us);
void pmon_source_files_free(PmonSourceFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonSourceFiles, pmon_source_files_free)

typedef struct {
    const char *path;
    guint number;
    char *text; /* as pmon_source_files_line() gives it */
} PmonQuote;

/* Sets the texts of @quotes, and returns the caveat. */
char *pmon_source_files_quote(gint64 sampled_us, PmonQuote *quotes, guint count);

/* Printable, and without its indentation. NULL where it is not at hand. */
char *pmon_source_files_line(PmonSourceFiles *files, const char *path, guint number);
/* Sentences on the files that were asked for: which are missing, and which may not be what was
 * profiled. NULL if there is nothing to say. */
char *pmon_source_files_caveat(const PmonSourceFiles *files);
