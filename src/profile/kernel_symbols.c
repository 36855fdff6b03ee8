/* The reader of /proc/kallsyms. */
#include <string.h>

#include "profile/symbol_lines.h"
#include "profile/symbols.h"

typedef struct {
    guint64 address;
    const char *name, *owner; /* owners compare by pointer */
} KernelSymbol;

typedef struct {
    GArray *entries;
    GStringChunk *text;
} KernelList;

/* "ADDRESS TYPE NAME", then a tab and "[OWNER]" outside the kernel proper. */
static void add_kernel_line(char *line, gpointer data)
{
    KernelList *list = data;
    KernelSymbol entry = {0};
    if (!pmon_take_hex_field(&line, &entry.address) || !entry.address || !line[0] ||
        line[1] != ' ' || !strchr("tTwW", line[0]))
        return;
    /* On x86, half of the list is the padding before each function, in which nothing runs. */
    if (g_str_has_prefix(line + 2, "__pfx_"))
        return;
    char *tab = strchr(line, '\t');
    if (tab) {
        *tab = '\0';
        entry.owner = g_string_chunk_insert_const(list->text, tab + 1);
    }
    entry.name = g_string_chunk_insert(list->text, line + 2);
    g_array_append_val(list->entries, entry);
}

static int compare_addresses(gconstpointer left, gconstpointer right)
{
    const KernelSymbol *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

/* Generated code comes and goes, so the next symbol is not where it ends. */
static gboolean is_generated(const KernelSymbol *entry)
{
    return entry->owner &&
           (g_str_equal(entry->owner, "[bpf]") || g_str_has_prefix(entry->owner, "[__builtin"));
}

static gboolean ends_text(const KernelSymbol *entry)
{
    return g_str_equal(entry->name, "_etext") || g_str_equal(entry->name, "_einittext");
}

PmonSymbols *pmon_symbols_read_kallsyms(int fd)
{
    g_autoptr(GArray) array = g_array_new(FALSE, FALSE, sizeof(KernelSymbol));
    g_autoptr(GStringChunk) text = g_string_chunk_new(1 << 16);
    pmon_read_symbol_lines(fd, &(PmonListPlace){0}, PMON_MAX_LIST_BYTES, add_kernel_line,
                           &(KernelList){array, text});
    pmon_sort_symbols(array, compare_addresses);

    /* The list gives no sizes: a function ends where the next of the same owner starts. */
    PmonSymbols *symbols = pmon_symbols_new();
    const KernelSymbol *entries = (const KernelSymbol *)array->data;
    for (guint first = 0, next; first < array->len; first = next) {
        gboolean is_code = !is_generated(&entries[first]);
        for (next = first; next < array->len && entries[next].address == entries[first].address;
             next++)
            is_code &= !ends_text(&entries[next]);
        if (!is_code || next == array->len || entries[next].owner != entries[first].owner)
            continue;
        const KernelSymbol *best = &entries[first];
        for (guint i = first + 1; i < next; i++)
            best = strspn(entries[i].name, "_") < strspn(best->name, "_") ? &entries[i] : best;
        pmon_symbols_add(symbols, best->address, entries[next].address - best->address, best->name,
                         0);
    }
    pmon_symbols_seal(symbols);
    return symbols;
}
