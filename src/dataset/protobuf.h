/* Writes the two kinds of Protocol Buffers field that pprof's format needs. */
#pragma once

#include "model/wire.h"

/* Leaves out a zero, which is what a missing field means. */
void pmon_protobuf_number(GString *message, guint field, guint64 value);
void pmon_protobuf_text(GString *message, guint field, const char *text);
/* For a message, or for packed varints. Empties @inner, for its next use. */
void pmon_protobuf_nest(GString *message, guint field, GString *inner);
