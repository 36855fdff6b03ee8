#include "recording/format.h"

#include "model/text.h"

gboolean pmon_format_parse(const char *text, PmonFormat *format)
{
    static const char *const names[] = {"tsv", "csv", "jsonl"};
    const char *dot = strrchr(text, '.');
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        if (pmon_text_equal(dot ? dot + 1 : text, names[i])) {
            *format = i;
            return TRUE;
        }
    }
    return FALSE;
}
