#include "catalog/entry.h"

#include <fnmatch.h>
#include <string.h>

#include "model/printable.h"

static void entry_free(gpointer data)
{
    PmonEntry *entry = data;
    g_free(entry->spec);
    g_free(entry->title);
    g_free(entry->description);
    g_clear_pointer(&entry->masks, g_array_unref);
    g_clear_pointer(&entry->modifiers, g_array_unref);
    g_free(entry);
}

GPtrArray *pmon_entries_new(void)
{
    return g_ptr_array_new_with_free_func(entry_free);
}

PmonEntry *pmon_entries_add(GPtrArray *entries, char *spec, const char *family, const char *pmu,
                            const char *description)
{
    pmon_make_printable(&spec);
    PmonEntry *entry = g_new(PmonEntry, 1);
    *entry = (PmonEntry){
        .spec = spec,
        .description = pmon_printable(description ? description : ""),
        .family = pmon_printable_intern(family),
        .pmu = pmon_printable_intern(pmu),
    };
    g_ptr_array_add(entries, entry);
    return entry;
}

void pmon_choices_add(GArray **choices, PmonChoice choice)
{
    if (!*choices)
        *choices = g_array_new(FALSE, FALSE, sizeof choice);
    g_array_append_val(*choices, choice);
}

char *pmon_entry_haystack(const PmonEntry *entry)
{
    g_autoptr(GString) text = g_string_new(entry->spec);
    const char *parts[] = {entry->title, entry->description, entry->family, entry->pmu};
    for (guint i = 0; i < G_N_ELEMENTS(parts); i++)
        g_string_append(g_string_append_c(text, ' '), parts[i] ? parts[i] : "");
    for (guint i = 0; entry->masks && i < entry->masks->len; i++)
        g_string_append_printf(text, " %s:%s", entry->spec,
                               g_array_index(entry->masks, PmonChoice, i).name);
    return g_str_is_ascii(text->str) ? g_ascii_strdown(text->str, -1)
                                     : g_utf8_strdown(text->str, -1);
}

GStrv pmon_search_words(const char *pattern)
{
    g_autofree char *valid = g_utf8_make_valid(pattern, -1);
    g_autofree char *lower = g_utf8_strdown(valid, -1);
    GStrv words = g_strsplit(lower, " ", -1);
    for (char **word = words; *word; word++) {
        if (strpbrk(*word, "*?")) {
            g_autofree char *inner = *word;
            *word = g_strconcat("*", inner, "*", NULL);
        }
    }
    return words;
}

gboolean pmon_search_matches(char *const *words, const char *haystack)
{
    for (; *words; words++) {
        if (**words == '*' ? fnmatch(*words, haystack, FNM_NOESCAPE) != 0
                           : !strstr(haystack, *words))
            return FALSE;
    }
    return TRUE;
}
