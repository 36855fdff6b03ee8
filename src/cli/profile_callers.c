#include "cli/profile_callers.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#define SHARE_WIDTH 7
#define FIGURES_WIDTH 18
#define ROW_WIDTH 100
#define MAX_ROW_LINES 3
#define MAX_FORKS 3
/* A path goes on in its row while it keeps this part of its weight. */
#define PATH_PART 0.9
/* A branch is shown if it has this part of its function, and this share of all. */
#define BRANCH_PART 0.15
#define WAIT_BRANCH_PART 0.03
#define MIN_BRANCH_SHARE 1
/* The innermost of a path; the others lead from the system call to these. */
#define MAX_KERNEL_FRAMES 2

typedef struct {
    GString *text;
    const PmonRanking *ranking;
    double least_weight;
} Paths;

typedef struct {
    GString *text;
    int margin, column, n_lines;
    gboolean is_skipping, names_any;
} Row;

void pmon_profile_begin_detail(GString *text, const PmonRanking *ranking, double weight, int indent)
{
    g_string_append_printf(text, "%*s%5.1f%% ", FIGURES_WIDTH + indent - 1, "",
                           pmon_ranking_share(ranking, weight));
}

void pmon_profile_append_others(GString *text, const PmonRanking *ranking, double weight,
                                int indent, const char *words)
{
    if (pmon_ranking_share(ranking, weight) < PMON_PROFILE_LEAST_SHARE)
        return;
    pmon_profile_begin_detail(text, ranking, weight, indent);
    g_string_append_printf(text, "%s\n", words);
}

static int compare_weights(gconstpointer left, gconstpointer right)
{
    const PmonCallNode *a = *(PmonCallNode *const *)left, *b = *(PmonCallNode *const *)right;
    return (a->amount.weight < b->amount.weight) - (a->amount.weight > b->amount.weight);
}

GPtrArray *pmon_profile_children_by_weight(const PmonCallNode *node)
{
    GPtrArray *children = g_ptr_array_new();
    for (guint i = 0; i < pmon_call_node_n_children(node); i++)
        g_ptr_array_add(children, (gpointer)pmon_call_node_child(node, i));
    g_ptr_array_sort(children, compare_weights);
    return children;
}

/* Largest first. What lies beyond main() is the same for every path. */
static GPtrArray *branches_of(const Paths *paths, const PmonCallNode *node)
{
    GPtrArray *branches = pmon_profile_children_by_weight(node);
    for (guint i = branches->len; i--;) {
        const PmonCallNode *branch = branches->pdata[i];
        if (branch->amount.weight < paths->least_weight ||
            branch->function->kind == PMON_FUNCTION_PROGRAM ||
            g_str_equal(node->function->name, "main"))
            g_ptr_array_remove_index(branches, i);
    }
    return branches;
}

static const PmonCallNode *next_on_path(const Paths *paths, const PmonCallNode *first,
                                        const PmonCallNode *node)
{
    g_autoptr(GPtrArray) branches = branches_of(paths, node);
    const PmonCallNode *next = branches->len == 1 ? branches->pdata[0] : NULL;
    return next && next->amount.weight >= PATH_PART * first->amount.weight ? next : NULL;
}

static gboolean is_in_kernel(const PmonCallNode *node)
{
    return node->function && !g_strcmp0(node->function->module, PMON_KERNEL_MODULE);
}

/* Every wait ends in these, so they tell nothing. */
static gboolean is_scheduler(const Paths *paths, const PmonCallNode *node)
{
    return paths->ranking->of_waits && is_in_kernel(node) &&
           (strstr(node->function->name, "schedule") ||
            g_str_has_prefix(node->function->name, "finish_task_switch"));
}

static gboolean is_deep_in_kernel(const Paths *paths, const PmonCallNode *node)
{
    int count = 0;
    /* The first node is the row's function, and no caller. */
    for (; node->depth > 1 && is_in_kernel(node); node = node->parent)
        count += !is_scheduler(paths, node);
    return count > MAX_KERNEL_FRAMES;
}

/* FALSE if the row is full. */
static gboolean add_word(Row *row, const char *word)
{
    int width = g_utf8_strlen("← ", -1) + g_utf8_strlen(word, -1);
    if (row->column > row->margin && row->column + 1 + width > ROW_WIDTH) {
        if (++row->n_lines == MAX_ROW_LINES) {
            g_string_append(row->text, " ← …");
            return FALSE;
        }
        g_string_append_printf(row->text, "\n%*s", row->margin, "");
        row->column = row->margin;
    }
    gboolean is_first = row->column == row->margin;
    g_string_append_printf(row->text, "%s← %s", is_first ? "" : " ", word);
    row->column += width + !is_first;
    return TRUE;
}

/* The parameters of a C++ function would leave no room for its callers. */
static char *short_name(const char *name)
{
    const char *end = strrchr(name, ')');
    if (!end || (end[1] && !g_str_equal(end + 1, " const")))
        return g_strdup(name);
    for (int depth = 0; end > name; end--) {
        depth += (*end == ')') - (*end == '(');
        if (!depth)
            return end[-1] == ' ' ? g_strdup(name) : g_strndup(name, end - name);
    }
    return g_strdup(name);
}

static gboolean add_frame(const Paths *paths, const PmonCallNode *node, guint repeats, Row *row)
{
    if (is_scheduler(paths, node))
        return TRUE;
    gboolean was_skipping = row->is_skipping;
    row->is_skipping = is_deep_in_kernel(paths, node);
    if (row->is_skipping)
        return was_skipping || add_word(row, "…");
    row->names_any = TRUE;
    g_autofree char *name = short_name(node->function->name);
    g_autofree char *repeated = g_strdup_printf("%s ×%u", name, repeats);
    return add_word(row, repeats > 1 ? repeated : name);
}

/* Gives the last node of the row, which has the least weight. */
static const PmonCallNode *write_path(const Paths *paths, const PmonCallNode *first, Row *row)
{
    for (const PmonCallNode *node = first, *next;; node = next) {
        guint repeats = 1;
        while ((next = next_on_path(paths, first, node)) && next->function == node->function) {
            node = next;
            repeats++;
        }
        if (!add_frame(paths, node, repeats, row) || !next)
            return node;
    }
}

/* Gives the weight of the rows that it adds at @indent. A path that names nobody gets no row, and
 * its branches take its place. */
/* NOLINTNEXTLINE(misc-no-recursion): each call loses a tenth of the weight, or follows a fork */
static double append_branches(const Paths *paths, const PmonCallNode *node, int indent, int n_forks,
                              gboolean says_rest)
{
    g_autoptr(GPtrArray) branches = branches_of(paths, node);
    double shown = 0;
    for (guint i = 0; i < branches->len; i++) {
        g_autoptr(GString) words = g_string_new(NULL);
        int margin = FIGURES_WIDTH + indent + SHARE_WIDTH - 1;
        Row row = {.text = words, .margin = margin, .column = margin};
        const PmonCallNode *last = write_path(paths, branches->pdata[i], &row);
        if (!row.names_any) {
            shown += append_branches(paths, last, indent, n_forks, FALSE);
            continue;
        }
        pmon_profile_begin_detail(paths->text, paths->ranking, last->amount.weight, indent);
        g_string_append_printf(paths->text, "%s\n", words->str);
        shown += last->amount.weight;
        if (row.n_lines < MAX_ROW_LINES && n_forks < MAX_FORKS)
            append_branches(paths, last, indent + 2, n_forks + 1, TRUE);
    }
    if (says_rest && shown > 0)
        pmon_profile_append_others(paths->text, paths->ranking, node->amount.weight - shown, indent,
                                   _("through other callers"));
    return shown;
}

void pmon_profile_append_callers(GString *text, const PmonRanking *ranking,
                                 const PmonCallNode *node, int indent)
{
    double part = ranking->of_waits ? WAIT_BRANCH_PART : BRANCH_PART;
    Paths paths = {
        .text = text,
        .ranking = ranking,
        .least_weight = MAX(part * node->amount.weight, ranking->weight * MIN_BRANCH_SHARE / 100),
    };
    append_branches(&paths, node, indent, 0, TRUE);
}
