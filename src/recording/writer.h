/* A sink that writes a recording. The file only ever ends on a whole row. */
#pragma once

#include "model/sink.h"
#include "recording/format.h"
#include "recording/row_marks.h"

typedef struct PmonWriter PmonWriter;

/* @fd stays the caller's; @name is for messages. */
PmonWriter *pmon_writer_new(int fd, const char *name, PmonFormat format);
/* Drops what was not flushed. */
void pmon_writer_free(PmonWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonWriter, pmon_writer_free)

/* The header is that of the first schema. Where a unit may yet come, it is that of the last one
 * before the first frame or urgent flush. Frames of another shape or without length are left
 * out, and time that frames leave out between them becomes a row without values.
 *
 * Every flush writes. A failure has a code of G_FILE_ERROR, and drops what was buffered. */
PmonSink *pmon_writer_sink(PmonWriter *writer);
/* A sink for samples that also hears of the rows. Who writes only tables links none of it. */
typedef struct PmonSampleInlet PmonSampleInlet;
struct PmonSampleInlet {
    PmonSink sink;
    /* @origin_ns is where the first row starts, on the frames' clock. */
    void (*add_row)(PmonSampleInlet *inlet, gint64 origin_ns, PmonRowMark row);
};

/* Before the first frame. The sink's samples, its rows' times and its flushes then go to @samples,
 * which is borrowed. */
void pmon_writer_keep_samples(PmonWriter *writer, PmonSampleInlet *samples);
/* The writing of a flush alone, which takes no lock. Returns 0 or an errno. */
int pmon_writer_drain(PmonWriter *writer);
