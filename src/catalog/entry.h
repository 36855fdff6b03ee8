/* One line of the list of everything that can be counted. */
#pragma once

#include "model/column.h"
#include "model/reason.h"

typedef struct {
    const char *name;
    const char *description;
    gboolean takes_number; /* a modifier such as c=2 */
} PmonChoice;

typedef struct {
    char *spec;
    char *title; /* plain language, or NULL where the spec is the only name */
    char *description;
    const char *family; /* translated; this and pmu are interned */
    const char *pmu;
    PmonScope scope;
    gboolean is_featured; /* belongs in the short event menu */
    gboolean is_experimental;
    gboolean has_modes;  /* takes :u and :k */
    PmonVerdict verdict; /* what is known without asking the kernel */
    const char *probe;   /* interned: a spec whose fate this one shares, so a PMU is asked once */
    GArray *masks, *modifiers; /* of PmonChoice, or NULL */
} PmonEntry;

GPtrArray *pmon_entries_new(void);
/* Takes @spec, and makes all texts printable. The entry is its own probe until told otherwise. */
PmonEntry *pmon_entries_add(GPtrArray *entries, char *spec, const char *family, const char *pmu,
                            const char *description);
void pmon_choices_add(GArray **choices, PmonChoice choice);

/* All that a search looks at, in lower case. */
char *pmon_entry_haystack(const PmonEntry *entry);
/* Splits what the user typed into lower-case words. */
GStrv pmon_search_words(const char *pattern);
/* Whether @haystack holds every word; a word may use * and ?. */
gboolean pmon_search_matches(char *const *words, const char *haystack);
