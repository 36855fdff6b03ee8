#include "dataset/diagnosis.h"

#include <glib/gi18n-lib.h>

#include "model/request.h"
#include "model/text.h"

#define TIE_POINTS 5
#define MAX_ROWS_SEEN 2048 /* a longer period's coverage is that of evenly spread rows */
/* Some 2% of one core. Each of many idle CPUs adds its timer ticks. */
#define IDLE_SLOTS_PER_S 2e8
#define IDLE_SLOTS_PER_CPU 2e7

typedef struct {
    const PmonHistory *history;
    gint64 from_ns, to_ns;
} Period;

int pmon_node_column(const PmonNode *node, const PmonSchema *schema)
{
    int column = schema ? (int)schema->n_columns - 1 : -1;
    while (column >= 0 && !pmon_text_equal(schema->columns[column].name, node->spec))
        column--;
    return column;
}

static gboolean has_code(PmonVerdict verdict, PmonReasonCode code)
{
    return verdict.reason && verdict.reason->code == code;
}

/* Of the reasons for the rows without a value, those that are nobody's fault say the least. */
static guint weight_of_reason(PmonVerdict verdict)
{
    if (!verdict.reason || has_code(verdict, PMON_REASON_NOT_WATCHED))
        return 0;
    return has_code(verdict, PMON_REASON_NOT_FOLLOWED)   ? 1
           : has_code(verdict, PMON_REASON_ZERO_DIVISOR) ? 2
                                                         : 3;
}

static void look_at_rows(const Period *period, guint series, PmonNodeFigure *figure)
{
    gint64 first = pmon_history_seek(period->history, period->from_ns),
           end = pmon_history_seek_end(period->history, period->to_ns),
           stride = 1 + (end - first) / MAX_ROWS_SEEN;
    double all_ns = 0, counted_ns = 0, valued_ns = 0, withheld_ns = 0;
    for (gint64 row = first; row < end; row += stride) {
        PmonRowTime time = pmon_history_row_time(period->history, row);
        PmonCell cell = pmon_history_cell(period->history, row, series);
        double ns =
            (double)(time.end_ns - time.start_ns) / pmon_history_block_rows(period->history, row);
        all_ns += ns;
        if (!isnan(cell.value)) {
            valued_ns += ns;
            counted_ns += ns * cell.counted;
            continue;
        }
        /* What does not run is counted, and uses no slots. */
        counted_ns += has_code(cell.verdict, PMON_REASON_ZERO_DIVISOR) ? ns : 0;
        withheld_ns += has_code(cell.verdict, PMON_REASON_OUT_OF_RANGE) ? ns : 0;
        if (weight_of_reason(cell.verdict) >= weight_of_reason(figure->verdict) &&
            cell.verdict.reason)
            figure->verdict = cell.verdict;
    }
    figure->counted = all_ns ? counted_ns / all_ns : 0;
    /* The rows that are left would be the lucky ones. */
    if (withheld_ns > valued_ns) {
        figure->share = NAN;
        figure->verdict = pmon_verdict(PMON_REASON_OUT_OF_RANGE);
    }
}

static PmonNodeFigure figure_of(const PmonDataset *dataset, const Period *period, int column)
{
    PmonNodeFigure figure = {.share = NAN};
    if (column >= 0 && period->to_ns > period->from_ns) {
        guint series = pmon_dataset_series(dataset, 0, column);
        PmonStats stats =
            pmon_history_stats(period->history, series, period->from_ns, period->to_ns);
        figure.share = stats.mean;
        figure.is_estimate = stats.rows && stats.least_counted < 0.995;
        look_at_rows(period, series, &figure);
    }
    if (!isnan(figure.share))
        figure.verdict = PMON_VERDICT_OK;
    else if (!figure.verdict.reason && column >= 0)
        figure.verdict = pmon_dataset_schema(dataset)->columns[column].verdict;
    if (isnan(figure.share) && !figure.verdict.reason)
        figure.verdict = pmon_verdict(PMON_REASON_STARTING);
    return figure;
}

static gboolean is_idle(const PmonDiagnosis *diagnosis, const PmonDataset *dataset,
                        const Period *period)
{
    const PmonSchema *schema = pmon_dataset_schema(dataset);
    const PmonNodeFigure *figure = &diagnosis->figures[0];
    int column = pmon_node_column(pmon_tree_node(diagnosis->tree, 0), schema);
    if (isnan(figure->share))
        return has_code(figure->verdict, PMON_REASON_ZERO_DIVISOR);
    if (schema->columns[column].averaging != PMON_AVERAGE_BY_WEIGHT)
        return FALSE;
    PmonStats stats = pmon_history_stats(period->history, pmon_dataset_series(dataset, 0, column),
                                         period->from_ns, period->to_ns);
    double seconds = MAX(
        stats.seconds, figure->counted * (double)(period->to_ns - period->from_ns) / PMON_NS_PER_S);
    guint n_cpus = schema->cpus && !schema->cgroup ? schema->cpus->len : 1;
    return stats.divisor / seconds < MAX(IDLE_SLOTS_PER_S, IDLE_SLOTS_PER_CPU * n_cpus);
}

/* The largest child of @parent that is over its threshold, but for @passed. */
static int largest_child(const PmonDiagnosis *diagnosis, int parent, int passed)
{
    int largest = PMON_NO_NODE;
    for (int i = parent + 1; i < pmon_tree_size(diagnosis->tree); i++) {
        const PmonNode *node = pmon_tree_node(diagnosis->tree, i);
        double share = diagnosis->figures[i].share;
        if (node->parent == parent && i != passed && share > node->threshold &&
            (largest == PMON_NO_NODE || share > diagnosis->figures[largest].share))
            largest = i;
    }
    return largest;
}

/* A sibling without a value could be larger, unless @child has most of its parent. */
static gboolean surely_leads(const PmonDiagnosis *diagnosis, int child)
{
    int parent = pmon_tree_node(diagnosis->tree, child)->parent;
    if (parent == PMON_NO_NODE ||
        diagnosis->figures[child].share > diagnosis->figures[parent].share / 2)
        return TRUE;
    for (int i = parent + 1; i < pmon_tree_size(diagnosis->tree); i++) {
        if (pmon_tree_node(diagnosis->tree, i)->parent == parent &&
            isnan(diagnosis->figures[i].share))
            return FALSE;
    }
    return TRUE;
}

static void find_leader(PmonDiagnosis *diagnosis)
{
    for (int child; diagnosis->rival == PMON_NO_NODE &&
                    (child = largest_child(diagnosis, diagnosis->leader, PMON_NO_NODE)) >= 0 &&
                    surely_leads(diagnosis, child);) {
        int second = largest_child(diagnosis, diagnosis->leader, child);
        if (second != PMON_NO_NODE &&
            diagnosis->figures[child].share - diagnosis->figures[second].share < TIE_POINTS)
            diagnosis->rival = second;
        diagnosis->leader = child;
    }
    diagnosis->finding =
        diagnosis->leader == PMON_NO_NODE ? PMON_FINDING_NONE : PMON_FINDING_LEADER;
}

PmonDiagnosis pmon_diagnose(const PmonTree *tree, const PmonDataset *dataset, gint64 from_ns,
                            gint64 to_ns)
{
    PmonDiagnosis diagnosis = {.tree = tree,
                               .figures = g_new(PmonNodeFigure, tree->nodes->len),
                               .leader = PMON_NO_NODE,
                               .rival = PMON_NO_NODE,
                               .verdict = tree->verdict};
    Period period = {.history = pmon_dataset_history(dataset), .from_ns = from_ns, .to_ns = to_ns};
    if (!pmon_history_snap(period.history, &period.from_ns, &period.to_ns))
        period.to_ns = period.from_ns;
    for (int i = 0; i < pmon_tree_size(tree); i++) {
        const PmonNode *node = pmon_tree_node(tree, i);
        diagnosis.figures[i] =
            figure_of(dataset, &period, pmon_node_column(node, pmon_dataset_schema(dataset)));
        if (node->level == 1 && !diagnosis.verdict.reason)
            diagnosis.verdict = diagnosis.figures[i].verdict;
    }
    if (pmon_tree_size(tree) && is_idle(&diagnosis, dataset, &period))
        diagnosis.finding = PMON_FINDING_IDLE;
    else if (pmon_tree_size(tree) && !diagnosis.verdict.reason)
        find_leader(&diagnosis);
    return diagnosis;
}

void pmon_diagnosis_clear(PmonDiagnosis *diagnosis)
{
    g_clear_pointer(&diagnosis->figures, g_free);
}

char *pmon_node_figure_text(const PmonNodeFigure *figure)
{
    return isnan(figure->share)
               ? g_strdup("–")
               : g_strdup_printf("%s%.1f %%", figure->is_estimate ? "≈ " : "", figure->share);
}

/* For the middle of a sentence. "DRAM" and "L1 cache" stay as they are. */
static char *in_lower_case(const char *text)
{
    const char *rest = *text ? g_utf8_next_char(text) : text;
    gunichar second = g_utf8_get_char(rest);
    if (g_unichar_isupper(second) || g_unichar_isdigit(second))
        return g_strdup(text);
    g_autofree char *first = g_utf8_strdown(text, rest - text);
    return g_strconcat(first, rest, NULL);
}

static char *name_with_share(const PmonDiagnosis *diagnosis, int index)
{
    g_autofree char *label = in_lower_case(pmon_tree_node(diagnosis->tree, index)->label);
    const PmonNodeFigure *figure = &diagnosis->figures[index];
    /* Translators: a part of the pipeline, with its share, which may be an estimate (≈). */
    return g_strdup_printf(_("%s (%s%.0f%%)"), label, figure->is_estimate ? "≈" : "",
                           figure->share);
}

/* The node at level 2, or above, that @index lies in. */
static int main_node(const PmonTree *tree, int index)
{
    while (pmon_tree_node(tree, index)->level > 2)
        index = pmon_tree_node(tree, index)->parent;
    return index;
}

static char *describe_leader(const PmonDiagnosis *diagnosis)
{
    int main = main_node(diagnosis->tree, diagnosis->leader);
    g_autofree char *leader = name_with_share(diagnosis, diagnosis->leader);
    g_autofree char *within = name_with_share(diagnosis, main);
    if (diagnosis->rival == PMON_NO_NODE)
        return main == diagnosis->leader
                   ? g_strdup_printf(_("What stands out is %s"), leader)
                   : g_strdup_printf(_("What stands out is %s, and within it %s"), within, leader);
    g_autofree char *rival = name_with_share(diagnosis, diagnosis->rival);
    return main == diagnosis->leader
               ? g_strdup_printf(_("It is a near tie between %s and %s"), leader, rival)
               : g_strdup_printf(_("What stands out is %s, with a near tie between %s and %s"),
                                 within, leader, rival);
}

char *pmon_diagnosis_sentence(const PmonDiagnosis *diagnosis)
{
    if (diagnosis->finding == PMON_FINDING_UNKNOWN)
        return g_strdup(pmon_reason_text(diagnosis->verdict.reason));
    if (diagnosis->finding == PMON_FINDING_IDLE)
        return g_strdup(_("The core is idle, or nearly so: what is slow is waiting for something "
                          "else, such as a disk, the network or a lock."));
    if (diagnosis->finding == PMON_FINDING_NONE)
        return g_strdup(_("No part of the pipeline stands out, so gains must come from doing less "
                          "work."));
    const PmonNode *node = pmon_tree_node(diagnosis->tree, diagnosis->leader);
    gboolean is_tie = diagnosis->rival != PMON_NO_NODE;
    g_autofree char *finding = describe_leader(diagnosis);
    g_autofree char *advice = in_lower_case(
        !is_tie                        ? node->advice
        : node->parent == PMON_NO_NODE ? _("Either one is worth a look.")
                                       : pmon_tree_node(diagnosis->tree, node->parent)->advice);
    /* Translators: what was found, and what usually helps. */
    return *advice ? g_strdup_printf(_("%s; %s"), finding, advice)
                   : g_strconcat(finding, ".", NULL);
}
