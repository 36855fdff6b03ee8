#include "profile/call_proof.h"

#define PROLOGUE_BYTES 48
#define STUB_BYTES 16

static gint32 int32_at(const guint8 *bytes)
{
    gint32 value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static gboolean read_all(const PmonCapture *capture, guint64 address, void *bytes, gsize size)
{
    return capture->read_memory(address, bytes, size, capture->memory) == size;
}

guint64 pmon_least_frame_bytes(const PmonCapture *capture, guint64 start)
{
    guint8 code[PROLOGUE_BYTES + 7];
    if (!read_all(capture, start, code, sizeof code))
        return 0;
    /* "sub $N, %rsp", with a short or a long N. */
    for (const guint8 *at = code; at < code + PROLOGUE_BYTES; at++) {
        if (!memcmp(at, "\x48\x83\xec", 3))
            return MAX((gint8)at[3], 0);
        if (!memcmp(at, "\x48\x81\xec", 3))
            return MAX(int32_at(at + 3), 0);
    }
    return 0;
}

static gboolean slot_holds(const PmonCapture *capture, guint64 slot, guint64 start)
{
    guint64 target;
    return read_all(capture, slot, &target, sizeof target) && target == start;
}

/* "jmp *SLOT(%rip)", perhaps after "endbr64" and "bnd". */
static gboolean is_stub_for(const PmonCapture *capture, guint64 stub, guint64 start)
{
    guint8 code[STUB_BYTES];
    if (!read_all(capture, stub, code, sizeof code))
        return FALSE;
    gsize at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) ? 0 : 4;
    at += code[at] == 0xf2;
    return !memcmp(code + at, "\xff\x25", 2) &&
           slot_holds(capture, stub + at + 6 + int32_at(code + at + 2), start);
}

gboolean pmon_follows_call(const PmonCapture *capture, guint64 return_address)
{
    guint8 code[8];
    if (!read_all(capture, return_address - sizeof code, code, sizeof code))
        return FALSE;
    /* An indirect one has from two to seven bytes, and a 2 in the middle of its second. */
    for (gsize at = 1; at + 1 < sizeof code; at++) {
        if (code[at] == 0xff && (code[at + 1] >> 3 & 7) == 2)
            return TRUE;
    }
    return code[sizeof code - 5] == 0xe8;
}

gboolean pmon_is_call_to(const PmonCapture *capture, guint64 return_address, guint64 start)
{
    guint8 code[6];
    if (!read_all(capture, return_address - sizeof code, code, sizeof code))
        return FALSE;
    guint64 operand = return_address + int32_at(code + 2);
    /* "call *SLOT(%rip)", or "call TARGET". */
    if (!memcmp(code, "\xff\x15", 2))
        return slot_holds(capture, operand, start);
    return code[1] == 0xe8 && (operand == start || is_stub_for(capture, operand, start));
}
