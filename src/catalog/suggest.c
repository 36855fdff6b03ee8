#include "catalog/suggest.h"

#include <glib/gi18n-lib.h>

#include "catalog/entry.h"

#define MAX_COMPARED 96
#define MAX_SUGGESTIONS 3
#define FAR G_MAXUINT

/* Edits between two names, where swapping neighbours is one edit. */
static guint distance(const char *a, guint a_length, const char *b, guint b_length)
{
    guint costs[3][MAX_COMPARED + 1];
    for (guint j = 0; j <= b_length; j++)
        costs[0][j] = j;
    for (guint i = 1; i <= a_length; i++) {
        guint *present = costs[i % 3], *above = costs[(i + 2) % 3], *two_above = costs[(i + 1) % 3];
        present[0] = i;
        for (guint j = 1; j <= b_length; j++) {
            present[j] =
                MIN(MIN(present[j - 1], above[j]) + 1, above[j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                present[j] = MIN(present[j], two_above[j - 2] + 1);
        }
    }
    return costs[a_length % 3][b_length];
}

static guint score(const char *name, const char *typed)
{
    guint length = strlen(name), typed_length = strlen(typed), allowed = typed_length / 3 + 1;
    if (length > MAX_COMPARED || typed_length > MAX_COMPARED)
        return FAR;
    g_autofree char *lower = g_ascii_strdown(name, -1);
    if ((guint)ABS((int)length - (int)typed_length) <= allowed) {
        guint edits = distance(lower, length, typed, typed_length);
        if (edits <= allowed)
            return edits;
    }
    return typed_length >= 3 && strstr(lower, typed) ? allowed + length : FAR;
}

char *pmon_suggest(char *const *names, const char *typed)
{
    g_autofree char *lower = g_ascii_strdown(typed, -1);
    const char *best[MAX_SUGGESTIONS + 1] = {NULL};
    guint scores[MAX_SUGGESTIONS] = {FAR, FAR, FAR};
    for (; *names; names++) {
        const char *name = *names;
        guint own = g_strv_contains(best, name) ? FAR : score(name, lower);
        for (guint i = 0; i < MAX_SUGGESTIONS; i++) {
            if (own < scores[i]) {
                const char *displaced = best[i];
                guint displaced_score = scores[i];
                best[i] = name;
                scores[i] = own;
                name = displaced;
                own = displaced_score;
            }
        }
    }
    if (!best[0])
        return g_strdup("");
    g_autofree char *joined = g_strjoinv(", ", (char **)best);
    return g_strdup_printf(_(" Nearest names: %s."), joined);
}

char *pmon_suggest_entries(const GPtrArray *entries, const char *typed)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < entries->len; i++) {
        const PmonEntry *entry = entries->pdata[i];
        g_ptr_array_add(names, g_strdup(entry->spec));
        for (guint m = 0; entry->masks && m < entry->masks->len; m++)
            g_ptr_array_add(names,
                            g_strconcat(entry->spec, ":",
                                        g_array_index(entry->masks, PmonChoice, m).name, NULL));
    }
    g_ptr_array_add(names, NULL);
    return pmon_suggest((char **)names->pdata, typed);
}
