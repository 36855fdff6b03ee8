#include "profile/symbols.h"

#include <string.h>

#include "model/printable.h"

typedef struct {
    guint64 start, end;
    guint32 name; /* an offset into names */
    guint32 obscurity;
} Symbol;

struct PmonSymbols {
    GArray *ranges;
    GString *names;
};

PmonSymbols *pmon_symbols_new(void)
{
    PmonSymbols *symbols = g_new(PmonSymbols, 1);
    *symbols = (PmonSymbols){g_array_new(FALSE, FALSE, sizeof(Symbol)), g_string_new(NULL)};
    return symbols;
}

void pmon_symbols_free(PmonSymbols *symbols)
{
    g_array_unref(symbols->ranges);
    g_string_free(symbols->names, TRUE);
    g_free(symbols);
}

gsize pmon_symbols_bytes(const PmonSymbols *symbols)
{
    return symbols->ranges->len * sizeof(Symbol) + symbols->names->len;
}

void pmon_symbols_add(PmonSymbols *symbols, guint64 start, guint64 size, const char *name,
                      guint obscurity)
{
    if (start + size <= start || !*name || pmon_symbols_bytes(symbols) >= PMON_MAX_TABLE_BYTES)
        return;
    Symbol symbol = {start, start + size, symbols->names->len, obscurity};
    g_array_append_val(symbols->ranges, symbol);
    g_string_append_len(symbols->names, name, strnlen(name, PMON_MAX_SYMBOL_NAME_BYTES));
    g_string_append_c(symbols->names, '\0');
}

static int compare_symbols(gconstpointer left, gconstpointer right)
{
    const Symbol *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->obscurity > b->obscurity) - (a->obscurity < b->obscurity);
}

void pmon_sort_symbols(GArray *symbols, GCompareFunc compare)
{
    gsize size = g_array_get_element_size(symbols);
    for (gsize i = 1; i < symbols->len; i++) {
        if (compare(symbols->data + (i - 1) * size, symbols->data + i * size) > 0) {
            g_array_sort(symbols, compare);
            return;
        }
    }
}

void pmon_symbols_seal(PmonSymbols *symbols)
{
    pmon_sort_symbols(symbols->ranges, compare_symbols);
    Symbol *ranges = (Symbol *)symbols->ranges->data;
    guint kept = 0;
    for (guint i = 0; i < symbols->ranges->len; i++) {
        if (!kept || ranges[i].start != ranges[kept - 1].start)
            ranges[kept++] = ranges[i];
    }
    g_array_set_size(symbols->ranges, kept);
}

const char *pmon_symbols_name(const PmonSymbols *symbols, guint64 address)
{
    const Symbol *ranges = (const Symbol *)symbols->ranges->data;
    guint low = 0, high = symbols->ranges->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (ranges[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low || address >= ranges[low - 1].end)
        return NULL;
    return symbols->names->str + ranges[low - 1].name;
}

char *pmon_name_for_samples(const char *text)
{
    g_autofree char *start = pmon_printable_field(text, PMON_MAX_NAME_BYTES);
    return g_strconcat(start, text[strnlen(text, PMON_MAX_NAME_BYTES)] ? "…" : "", NULL);
}
