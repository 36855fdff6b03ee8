/* Whole numbers as bytes: seven bits at a time, the lowest first. */
#pragma once

#include <glib.h>

static inline void pmon_wire_put(GString *bytes, guint64 number)
{
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(bytes, (char)(number | 0x80));
    g_string_append_c(bytes, (char)number);
}

/* The step from @base to @number, which is short for a small one in either direction. */
static inline void pmon_wire_put_step(GString *bytes, gint64 base, gint64 number)
{
    guint64 step = (guint64)number - (guint64)base;
    pmon_wire_put(bytes, step << 1 ^ -(step >> 63));
}

/* Bytes that are being read. After a fault it is at its end, and gives only zeros. */
typedef struct {
    const guint8 *at, *end;
    gboolean has_fault;
} PmonWire;

static inline PmonWire pmon_wire_of(const void *bytes, gsize size)
{
    return (PmonWire){.at = bytes, .end = (const guint8 *)bytes + size};
}

static inline gboolean pmon_wire_has_more(const PmonWire *wire)
{
    return wire->at < wire->end;
}

/* A fault unless @holds. Returns whether there has been none. */
static inline gboolean pmon_wire_require(PmonWire *wire, gboolean holds)
{
    if (G_UNLIKELY(!holds))
        *wire = (PmonWire){.at = wire->end, .end = wire->end, .has_fault = TRUE};
    return !wire->has_fault;
}

/* A number over @most is a fault. */
static inline guint64 pmon_wire_get(PmonWire *wire, guint64 most)
{
    guint64 number = 0;
    for (guint shift = 0; shift < 64 && pmon_wire_has_more(wire); shift += 7) {
        guint8 byte = *wire->at++;
        number |= (guint64)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return pmon_wire_require(wire, number <= most) ? number : 0;
    }
    pmon_wire_require(wire, FALSE);
    return 0;
}

static inline gint64 pmon_wire_get_step(PmonWire *wire, gint64 base)
{
    guint64 coded = pmon_wire_get(wire, G_MAXUINT64);
    return (gint64)((guint64)base + (coded >> 1 ^ -(coded & 1)));
}

/* A length of at most @most, and so many bytes. */
static inline PmonWire pmon_wire_get_part(PmonWire *wire, gsize most)
{
    gsize size = pmon_wire_get(wire, most);
    if (!pmon_wire_require(wire, size <= (gsize)(wire->end - wire->at)))
        size = 0;
    wire->at += size;
    return pmon_wire_of(wire->at - size, size);
}
