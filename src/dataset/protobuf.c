#include "dataset/protobuf.h"

#include <string.h>

enum { WIRE_VARINT = 0, WIRE_BYTES = 2, WIRE_BITS = 3 };

void pmon_protobuf_number(GString *message, guint field, guint64 value)
{
    if (!value)
        return;
    pmon_wire_put(message, field << WIRE_BITS | WIRE_VARINT);
    pmon_wire_put(message, value);
}

static void put_bytes(GString *message, guint field, const char *bytes, gsize length)
{
    pmon_wire_put(message, field << WIRE_BITS | WIRE_BYTES);
    pmon_wire_put(message, length);
    g_string_append_len(message, bytes, length);
}

void pmon_protobuf_text(GString *message, guint field, const char *text)
{
    put_bytes(message, field, text, strlen(text));
}

void pmon_protobuf_nest(GString *message, guint field, GString *inner)
{
    put_bytes(message, field, inner->str, inner->len);
    g_string_truncate(inner, 0);
}
