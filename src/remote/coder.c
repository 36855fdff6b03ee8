#include "remote/coder.h"

#include <math.h>

#include "model/printable.h"
#include "model/text.h"

#define MAX_REASONS 100000
#define MAX_REASON_DEPTH 8
#define MAX_INTERNED_BYTES (64 << 20)
#define INTERNING_COST 128

enum { UNLOCKABLE = 1, CONTENDED = 2, EXHAUSTED = 4, VERDICT_FLAGS = 7, STATUS_SHIFT = 3 };

struct PmonLexicon {
    void (*define)(const PmonCoder *message, gpointer data);
    gpointer data;
    GHashTable *numbers; /* of the reasons that were sent */
    GPtrArray *reasons;  /* that were received */
    GHashTable *interned;
    gsize interned_bytes;
};

PmonLexicon *pmon_lexicon_new(void (*define)(const PmonCoder *message, gpointer data),
                              gpointer data)
{
    PmonLexicon *lexicon = g_new(PmonLexicon, 1);
    *lexicon = (PmonLexicon){.define = define,
                             .data = data,
                             .numbers = g_hash_table_new(NULL, NULL),
                             .reasons = g_ptr_array_new(),
                             .interned = g_hash_table_new(NULL, NULL)};
    return lexicon;
}

void pmon_lexicon_free(PmonLexicon *lexicon)
{
    g_hash_table_unref(lexicon->numbers);
    g_ptr_array_unref(lexicon->reasons);
    g_hash_table_unref(lexicon->interned);
    g_free(lexicon);
}

void pmon_lexicon_forget_reasons(PmonLexicon *lexicon)
{
    g_hash_table_remove_all(lexicon->numbers);
    g_ptr_array_set_size(lexicon->reasons, 0);
}

static gboolean may_intern(PmonCoder *coder)
{
    return pmon_coder_require(coder, coder->lexicon->interned_bytes < MAX_INTERNED_BYTES);
}

static void charge(PmonLexicon *lexicon, gconstpointer interned, gsize size)
{
    if (g_hash_table_add(lexicon->interned, (gpointer)interned))
        lexicon->interned_bytes += INTERNING_COST + size;
}

PmonCoder pmon_coder_for_writing(PmonLexicon *lexicon, PmonMessageKind kind, guint subject)
{
    PmonCoder coder = {.bytes = g_string_new(NULL), .lexicon = lexicon};
    pmon_wire_put(coder.bytes, kind);
    pmon_wire_put(coder.bytes, subject);
    return coder;
}

PmonCoder pmon_coder_for_reading(PmonLexicon *lexicon, const void *bytes, gsize size, guint *kind,
                                 guint *subject)
{
    PmonCoder coder = {.wire = pmon_wire_of(bytes, size), .lexicon = lexicon};
    *kind = pmon_wire_get(&coder.wire, G_MAXUINT);
    *subject = pmon_wire_get(&coder.wire, G_MAXUINT);
    return coder;
}

void pmon_coder_clear(PmonCoder *coder)
{
    if (coder->bytes)
        g_string_free(g_steal_pointer(&coder->bytes), TRUE);
}

gboolean pmon_coder_require(PmonCoder *coder, gboolean holds)
{
    return !pmon_coder_reads(coder) || pmon_wire_require(&coder->wire, holds);
}

guint64 pmon_code_number(PmonCoder *coder, guint64 number, guint64 most)
{
    if (pmon_coder_reads(coder))
        return pmon_wire_get(&coder->wire, most);
    pmon_wire_put(coder->bytes, MIN(number, most));
    return MIN(number, most);
}

guint pmon_code_count(PmonCoder *coder, guint count, guint most)
{
    count = pmon_code_number(coder, count, most);
    return pmon_coder_require(coder, count <= (gsize)(coder->wire.end - coder->wire.at)) ? count
                                                                                         : 0;
}

gint64 pmon_code_step(PmonCoder *coder, gint64 base, gint64 number)
{
    if (pmon_coder_reads(coder))
        return pmon_wire_get_step(&coder->wire, base);
    pmon_wire_put_step(coder->bytes, base, number);
    return number;
}

/* With its bytes reversed, the zeros at the end of a round number take no room. */
double pmon_code_double(PmonCoder *coder, double number)
{
    union {
        double number;
        guint64 bits;
    } both = {number};
    guint64 reversed = pmon_code_number(coder, GUINT64_SWAP_LE_BE(both.bits), G_MAXUINT64);
    both.bits = GUINT64_SWAP_LE_BE(reversed);
    return both.number;
}

float pmon_code_float(PmonCoder *coder, float number)
{
    double coded = pmon_code_double(coder, isfinite(number) ? number : 0);
    return pmon_coder_require(coder, fabs(coded) <= G_MAXFLOAT) ? (float)coded : 0;
}

PmonWire pmon_code_bytes(PmonCoder *coder, const void *bytes, gsize size)
{
    if (pmon_coder_reads(coder))
        return pmon_wire_get_part(&coder->wire, PMON_MAX_MESSAGE_BYTES);
    pmon_wire_put(coder->bytes, size);
    g_string_append_len(coder->bytes, bytes, (gssize)size);
    return pmon_wire_of(bytes, size);
}

static gsize most_bytes(PmonTextKind kind)
{
    return kind & PMON_TEXT_LONG ? PMON_MAX_TEXT_BYTES : PMON_MAX_NAME_BYTES;
}

void pmon_put_text(PmonCoder *coder, const char *text, PmonTextKind kind)
{
    if (kind & PMON_TEXT_OPTIONAL && !pmon_code_number(coder, text != NULL, 1))
        return;
    text = text ? text : "";
    pmon_code_bytes(coder, text,
                    kind & PMON_TEXT_RAW ? strlen(text)
                                         : pmon_text_length_within(text, most_bytes(kind)));
}

char *pmon_get_text(PmonCoder *coder, PmonTextKind kind)
{
    if (kind & PMON_TEXT_OPTIONAL && !pmon_code_number(coder, 0, 1))
        return NULL;
    PmonWire part = pmon_wire_get_part(&coder->wire, most_bytes(kind));
    g_autofree char *raw = g_strndup((const char *)part.at, part.end - part.at);
    return kind & PMON_TEXT_RAW     ? g_steal_pointer(&raw)
           : kind & PMON_TEXT_LINES ? pmon_printable_lines(raw)
                                    : pmon_printable(raw);
}

void pmon_code_text(PmonCoder *coder, char **text, PmonTextKind kind)
{
    if (pmon_coder_reads(coder))
        *text = pmon_get_text(coder, kind);
    else
        pmon_put_text(coder, *text, kind);
}

void pmon_code_interned(PmonCoder *coder, const char **text, PmonTextKind kind)
{
    if (!pmon_coder_reads(coder)) {
        pmon_put_text(coder, *text, kind);
        return;
    }
    g_autofree char *read = pmon_get_text(coder, kind);
    *text = g_intern_string(!read || may_intern(coder) ? read : "");
    if (*text)
        charge(coder->lexicon, *text, strlen(*text));
}

void pmon_code_words(PmonCoder *coder, GStrv *words, guint most, PmonTextKind kind)
{
    gboolean reads = pmon_coder_reads(coder);
    guint count = pmon_code_count(coder, !reads && *words ? g_strv_length(*words) : 0, most);
    if (reads)
        *words = count ? g_new0(char *, count + 1) : NULL;
    for (guint i = 0; i < count; i++)
        pmon_code_text(coder, &(*words)[i], kind);
}

void pmon_code_cpus(PmonCoder *coder, PmonCpus **cpus)
{
    gboolean reads = pmon_coder_reads(coder);
    guint count = pmon_code_count(coder, !reads && *cpus ? (*cpus)->len : 0, PMON_MAX_CPUS);
    if (reads)
        *cpus = count ? pmon_cpus_new() : NULL;
    for (guint i = 0, least = 0; i < count; i++) {
        guint cpu = least + pmon_code_number(coder, reads ? 0 : pmon_cpus_at(*cpus, i) - least,
                                             PMON_MAX_CPUS);
        if (reads && pmon_coder_require(coder, cpu < PMON_MAX_CPUS))
            g_array_append_val(*cpus, cpu);
        least = cpu + 1;
    }
    if (reads && !pmon_coder_is_sound(coder))
        g_clear_pointer(cpus, g_array_unref);
}

/* 0 for none. */
static guint number_reason(PmonLexicon *lexicon, const PmonReason *reason)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(lexicon->numbers, reason));
    if (number || !reason || g_hash_table_size(lexicon->numbers) + MAX_REASON_DEPTH >= MAX_REASONS)
        return number;
    g_auto(PmonCoder) message = pmon_coder_for_writing(lexicon, PMON_SAY_REASON, 0);
    pmon_code_number(&message, number_reason(lexicon, reason->cause), G_MAXUINT);
    pmon_put_text(&message, reason->name, PMON_TEXT_NAME);
    pmon_code_words(&message, &(GStrv){(GStrv)reason->arguments}, PMON_MAX_REASON_ARGUMENTS,
                    PMON_TEXT_NAME);
    pmon_put_text(&message, pmon_reason_text(reason), PMON_TEXT_NAME);
    lexicon->define(&message, lexicon->data);
    number = g_hash_table_size(lexicon->numbers) + 1;
    g_hash_table_insert(lexicon->numbers, (gpointer)reason, GUINT_TO_POINTER(number));
    return number;
}

static const PmonReason *get_reason(PmonCoder *coder)
{
    const GPtrArray *reasons = coder->lexicon->reasons;
    guint number = pmon_code_number(coder, 0, reasons->len);
    return number ? reasons->pdata[number - 1] : NULL;
}

void pmon_lexicon_read_reason(PmonCoder *coder)
{
    PmonLexicon *lexicon = coder->lexicon;
    gsize size = coder->wire.end - coder->wire.at;
    const PmonReason *cause = get_reason(coder);
    g_autofree char *name = pmon_get_text(coder, PMON_TEXT_NAME);
    g_auto(GStrv) arguments = NULL;
    pmon_code_words(coder, &arguments, PMON_MAX_REASON_ARGUMENTS, PMON_TEXT_NAME);
    g_autofree char *text = pmon_get_text(coder, PMON_TEXT_NAME);
    guint depth = 0;
    for (const PmonReason *inner = cause; inner; inner = inner->cause)
        depth++;
    if (!pmon_coder_require(coder,
                            depth < MAX_REASON_DEPTH && lexicon->reasons->len < MAX_REASONS) ||
        !may_intern(coder))
        return;
    const PmonReason *reason = pmon_reason_restore(
        name, arguments ? (const char **)arguments : (const char *[]){NULL}, cause, text);
    charge(lexicon, reason, 3 * size + strlen(pmon_reason_text(reason)));
    g_ptr_array_add(lexicon->reasons, (gpointer)reason);
}

void pmon_code_verdict(PmonCoder *coder, PmonVerdict *verdict)
{
    if (!pmon_coder_reads(coder)) {
        guint number = number_reason(coder->lexicon, verdict->reason);
        pmon_wire_put(coder->bytes,
                      verdict->status << STATUS_SHIFT | verdict->unlockable * UNLOCKABLE |
                          verdict->is_contended * CONTENDED | verdict->is_exhausted * EXHAUSTED);
        pmon_wire_put(coder->bytes, number);
        return;
    }
    guint flags = pmon_code_number(coder, 0, PMON_STATUS_INVALID << STATUS_SHIFT | VERDICT_FLAGS);
    *verdict = (PmonVerdict){.status = flags >> STATUS_SHIFT,
                             .unlockable = flags & UNLOCKABLE,
                             .is_contended = flags & CONTENDED,
                             .is_exhausted = flags & EXHAUSTED,
                             .reason = get_reason(coder)};
    if (flags && !verdict->reason)
        verdict->reason = pmon_verdict(PMON_REASON_NOT_SENT).reason;
}
