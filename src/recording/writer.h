/* Writes frames as a recording. The file only ever ends on a whole row. */
#pragma once

#include "model/column.h"
#include "model/cpus.h"
#include "model/frame.h"

#define PMON_RECORDING_VERSION 1

typedef enum { PMON_FORMAT_TSV, PMON_FORMAT_CSV, PMON_FORMAT_JSONL } PmonFormat;

typedef struct {
    PmonFormat format;
    const PmonColumn *columns;
    guint n_columns;
    gboolean share;       /* add a "counted" column for each event */
    gboolean per_cpu;     /* a frame has a row for each of cpus */
    const PmonCpus *cpus; /* the watched CPUs; NULL for a program */
    const char *processor;
} PmonLayout;

typedef struct PmonWriter PmonWriter;

/* @fd stays the caller's; @name is for messages. The header goes out with the first flush. */
PmonWriter *pmon_writer_new(int fd, const char *name, const PmonLayout *layout);
void pmon_writer_free(PmonWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonWriter, pmon_writer_free)

/* Buffers the frame. Time that frames leave out between them becomes a row without values. */
void pmon_writer_add(PmonWriter *writer, const PmonFrame *frame);
gsize pmon_writer_pending(const PmonWriter *writer);
/* A failure has a code of G_FILE_ERROR, and drops what was buffered. */
gboolean pmon_writer_flush(PmonWriter *writer, GError **error);

/* By name ("csv") or by a file's ending. FALSE for any other. */
gboolean pmon_format_parse(const char *text, PmonFormat *format);
