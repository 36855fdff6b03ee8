#include "chart/flame_words.h"

#include <glib/gi18n-lib.h>

#include "dataset/function_changes.h"
#include "recording/table_titles.h"

char *pmon_format_share(double share)
{
    return share > 0 && share < 0.05 ? g_strdup_printf("< %.1f %%", 0.1)
                                     : g_strdup_printf("%.1f %%", share);
}

static const char *module_of(const PmonFunction *function)
{
    return pmon_function_is_code(function) ? function->module : "";
}

/* No name has a tab. */
char *pmon_function_key(const PmonFunction *function)
{
    return g_strdup_printf("%c%s\t%s", '0' + function->kind, function->name, module_of(function));
}

gboolean pmon_function_has_key(const PmonFunction *function, const char *key)
{
    gsize length = strlen(function->name);
    return key[0] == '0' + (int)function->kind && !strncmp(key + 1, function->name, length) &&
           key[1 + length] == '\t' && g_str_equal(key + 2 + length, module_of(function));
}

char *pmon_function_origin(const PmonFunction *function)
{
    switch (function->kind) {
    case PMON_FUNCTION_INLINED:
        /* Translators: %s is a program's or a library's file. */
        return g_strdup_printf(_("%s, inlined"), function->module);
    case PMON_FUNCTION_PROGRAM:
        return g_strdup(_("a program"));
    case PMON_FUNCTION_CUT:
        return g_strdup(_("stacks that lack their outer callers"));
    case PMON_FUNCTION_BLOCKED:
        return g_strdup(_("asleep, as for I/O, a lock or a timer"));
    case PMON_FUNCTION_PREEMPTED:
        return g_strdup(_("ready to run, while others had the CPU"));
    default:
        return g_strdup(function->module);
    }
}

const char *pmon_frame_name(const PmonCallNode *node)
{
    /* Translators: The bottom frame of a flame graph, which stands for all its samples. */
    return node->function ? node->function->name : _("all");
}

static char *describe_weight(const PmonRanking *ranking, double weight)
{
    g_autofree char *amount = pmon_ranking_format_weight(ranking, weight, FALSE);
    return g_strjoin(" ", amount, ranking->of_waits || ranking->by_cpu_time ? NULL : ranking->event,
                     NULL);
}

static char *describe_count(const PmonRanking *ranking, gulong count)
{
    if (ranking->of_waits && !count)
        return g_strdup(_("began to wait earlier"));
    return g_strdup_printf(ranking->of_waits
                               ? g_dngettext(GETTEXT_PACKAGE, "%lu wait", "%lu waits", count)
                               : g_dngettext(GETTEXT_PACKAGE, "%lu sample", "%lu samples", count),
                           count);
}

/* NULL without debug information. */
static char *describe_line(const PmonCallNode *node)
{
    const PmonHotLine *line = node->function ? pmon_call_node_line(node) : NULL;
    g_autofree char *file = line ? g_path_get_basename(line->file) : NULL;
    return line ? g_strdup_printf("%s:%u", file, line->number) : NULL;
}

char *pmon_frame_describe(const PmonRanking *ranking, const PmonCallNode *node,
                          const char *separator)
{
    g_autofree char *share = pmon_format_share(pmon_ranking_share(ranking, node->amount.weight));
    g_autofree char *weight = describe_weight(ranking, node->amount.weight);
    g_autofree char *count = describe_count(ranking, node->amount.samples);
    g_autofree char *line = describe_line(node);
    g_autofree char *origin = node->function ? pmon_function_origin(node->function) : NULL;
    g_autofree char *figures = g_strjoin(" · ", share, count, weight, NULL);
    return line ? g_strjoin(separator, figures, line, origin, NULL)
                : g_strjoin(separator, figures, origin, NULL);
}

char *pmon_change_describe(const PmonRanking *ranking, PmonAmount before, PmonAmount after)
{
    g_autofree char *from = pmon_ranking_format_weight(ranking, before.weight, FALSE);
    g_autofree char *to = pmon_ranking_format_weight(ranking, after.weight, FALSE);
    g_autofree char *change =
        pmon_ranking_format_weight(ranking, after.weight - before.weight, TRUE);
    return g_strdup_printf(pmon_amounts_differ(before, after)
                               ? _("%s, from %s to %s")
                               : _("%s, from %s to %s: within the sampling error"),
                           change, from, to);
}

char *pmon_frame_describe_stack(const PmonRanking *ranking, const PmonCallNode *node)
{
    GString *text = g_string_new(NULL);
    for (; node; node = node->parent) {
        g_autofree char *description = pmon_frame_describe(ranking, node, " · ");
        pmon_table_text_append(text, '\n', pmon_frame_name(node));
        g_string_append_printf(text, "\t%s", description);
    }
    return g_string_free(g_string_append_c(g_string_erase(text, 0, 1), '\n'), FALSE);
}

gboolean pmon_module_is_c_library(const char *module)
{
    return g_str_has_prefix(module, "libc.so") || g_str_has_prefix(module, "ld-") ||
           g_str_equal(module, "[vdso]");
}
