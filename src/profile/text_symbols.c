/* The two symbol lists that come as text: /proc/kallsyms, and a JIT compiler's perf-PID.map. */
#include <string.h>
#include <unistd.h>

#include "profile/symbols.h"

#define MAX_LIST_BYTES (256 << 20)
#define MAX_LINE_BYTES 8192

typedef void (*LineFunc)(char *line, gpointer data);

/* Skips a line that is too long, and a last one that its writer has not finished. */
static void read_lines(int fd, LineFunc func, gpointer data)
{
    char buffer[MAX_LINE_BYTES];
    gsize held = 0;
    gboolean overlong = FALSE;
    ssize_t size;
    for (off_t offset = 0; offset < MAX_LIST_BYTES &&
                           (size = pread(fd, buffer + held, sizeof buffer - held, offset)) > 0;
         offset += size) {
        char *line = buffer, *end = buffer + held + size;
        for (char *newline; (newline = memchr(line, '\n', end - line)); line = newline + 1) {
            *newline = '\0';
            if (!overlong)
                func(line, data);
            overlong = FALSE;
        }
        held = end - line;
        if (held == sizeof buffer) {
            overlong = TRUE;
            held = 0;
        }
        memmove(buffer, line, held);
    }
}

/* Takes a hexadecimal number and the space after it. */
static gboolean take_number(char **text, guint64 *number)
{
    char *end;
    *number = g_ascii_strtoull(*text, &end, 16);
    if (end == *text || *end != ' ')
        return FALSE;
    *text = end + 1;
    return TRUE;
}

static void add_jit_line(char *line, gpointer symbols)
{
    guint64 start, size;
    if (take_number(&line, &start) && take_number(&line, &size))
        pmon_symbols_add(symbols, start, size, g_strstrip(line), 0);
}

PmonSymbols *pmon_symbols_read_jit(int fd)
{
    PmonSymbols *symbols = pmon_symbols_new();
    read_lines(fd, add_jit_line, symbols);
    /* The list has no times, so nothing says which function held a reused address when. */
    pmon_symbols_seal(symbols, TRUE);
    return symbols;
}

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
    if (!take_number(&line, &entry.address) || !entry.address || !line[0] || line[1] != ' ' ||
        !strchr("tTwW", line[0]))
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
    read_lines(fd, add_kernel_line, &(KernelList){array, text});
    g_array_sort(array, compare_addresses);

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
        for (guint i = first; i < next; i++)
            pmon_symbols_add(symbols, entries[i].address,
                             entries[next].address - entries[i].address, entries[i].name,
                             strspn(entries[i].name, "_"));
    }
    pmon_symbols_seal(symbols, FALSE);
    return symbols;
}
