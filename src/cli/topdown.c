#include <glib/gi18n-lib.h>

#include "cli/output.h"
#include "cli/target.h"
#include "dataset/diagnosis.h"
#include "feed/topdown.h"
#include "host/startup.h"
#include "model/error.h"
#include "model/printable.h"

#define LABEL_WIDTH 34

/* A node is left out if its branch was never followed. */
static gboolean is_shown(const PmonNodeFigure *figure)
{
    return !figure->verdict.reason || figure->verdict.reason->code != PMON_REASON_NOT_FOLLOWED;
}

static JsonObject *node_to_json(const PmonDiagnosis *diagnosis, int index)
{
    const PmonNode *node = pmon_tree_node(diagnosis->tree, index);
    const PmonNodeFigure *figure = &diagnosis->figures[index];
    JsonObject *object = json_object_new();
    json_object_set_string_member(object, "name", node->spec);
    json_object_set_string_member(object, "title", node->label);
    json_object_set_string_member(
        object, "parent",
        node->parent == PMON_NO_NODE ? NULL : pmon_tree_node(diagnosis->tree, node->parent)->spec);
    json_object_set_int_member(object, "level", node->level);
    pmon_cli_json_number(object, "share", figure->share);
    pmon_cli_json_number(object, "threshold", node->threshold);
    pmon_cli_json_number(object, "counted", 100 * figure->counted);
    json_object_set_boolean_member(object, "estimate", figure->is_estimate);
    pmon_cli_json_verdict(object, figure->verdict);
    return object;
}

static GString *to_json(const PmonDiagnosis *diagnosis, const char *sentence)
{
    JsonArray *nodes = json_array_new();
    for (int i = 0; i < pmon_tree_size(diagnosis->tree); i++) {
        if (is_shown(&diagnosis->figures[i]))
            json_array_add_object_element(nodes, node_to_json(diagnosis, i));
    }
    gboolean has_one = diagnosis->leader != PMON_NO_NODE && diagnosis->rival == PMON_NO_NODE;
    JsonObject *root = json_object_new();
    json_object_set_array_member(root, "nodes", nodes);
    json_object_set_string_member(root, "verdict", sentence);
    json_object_set_string_member(root, "bottleneck",
                                  has_one ? pmon_tree_node(diagnosis->tree, diagnosis->leader)->spec
                                          : NULL);
    return pmon_cli_json_text(root);
}

static void append_node(GString *text, const PmonDiagnosis *diagnosis, int index)
{
    const PmonNode *node = pmon_tree_node(diagnosis->tree, index);
    const PmonNodeFigure *figure = &diagnosis->figures[index];
    gboolean stands_out =
        pmon_tree_leads_to(diagnosis->tree, index, diagnosis->leader) || index == diagnosis->rival;
    g_autofree char *label = g_strdup_printf("%c %*s%s", stands_out ? '>' : ' ',
                                             2 * (int)(node->level - 1), "", node->label);
    g_autofree char *share = pmon_node_figure_text(figure);
    g_autofree char *counted =
        isnan(figure->share) ? g_strdup("") : g_strdup_printf("%.0f %%", 100 * figure->counted);
    pmon_cli_append_padded(text, label, -LABEL_WIDTH);
    pmon_cli_append_padded(text, share, 10);
    pmon_cli_append_padded(text, counted, 10);
    g_string_append_printf(text, "  %s", node->spec);
    if (figure->verdict.reason)
        g_string_append_printf(text, "  (%s)", pmon_reason_text(figure->verdict.reason));
    g_string_append_c(text, '\n');
}

static GString *to_text(const PmonDiagnosis *diagnosis, const char *sentence)
{
    GString *text = g_string_new(NULL);
    pmon_cli_append_padded(text, _("share"), LABEL_WIDTH + 10);
    /* Translators: for how much of the run. */
    pmon_cli_append_padded(text, _("counted"), 10);
    g_string_append_c(text, '\n');
    for (int i = 0; i < pmon_tree_size(diagnosis->tree); i++) {
        if (is_shown(&diagnosis->figures[i]))
            append_node(text, diagnosis, i);
    }
    g_string_append_printf(text, "\n%s\n", sentence);
    return text;
}

/* Fails unless level 1 can be counted. Whatever else is missing is said in the tree. */
static gboolean check_top(const PmonTree *tree, const PmonSchema *schema, guint level,
                          GError **error)
{
    guint deepest = 0;
    PmonVerdict lack = tree->verdict;
    for (int i = 0; i < pmon_tree_size(tree); i++) {
        deepest = MAX(deepest, pmon_tree_node(tree, i)->level);
        if (!lack.reason && pmon_tree_node(tree, i)->level == 1)
            lack = schema->columns[i].verdict;
    }
    if (lack.status != PMON_STATUS_OK) {
        g_autofree char *explanation = pmon_cli_explain(lack);
        return pmon_fail(error, "%s", explanation);
    }
    PmonColumn all = schema->columns[0];
    all.name = (char *)PMON_TREE_TOP;
    pmon_cli_say_limits(&all);
    if (deepest < level)
        pmon_say(_("The tree ends at level %u here. A vendor's metric file may have more: see "
                   "--event-list."),
                 deepest);
    return TRUE;
}

static void on_told(PmonFeed *feed, const char *text, gboolean is_error, gpointer unused)
{
    pmon_say("%s", text);
}

static int run(PmonCli *cli, PmonCliTarget *target, guint level, const char *path, GError **error)
{
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(TRUE);
    g_autoptr(PmonFeed) feed = pmon_topdown_feed_new(pmon_computer_new_feed(cli->computer),
                                                     &(PmonTopdownOptions){.level = level});
    pmon_feed_add_sink(feed, pmon_dataset_sink(dataset));
    pmon_feed_listen(feed, &(PmonFeedListener){.told = on_told});
    PmonRequest request = {.target = pmon_cli_target_get(target),
                           .latency_ms = PMON_TOPDOWN_INTERVAL_MS};
    if (!pmon_feed_start(feed, &request, error))
        return PMON_EXIT_FAILURE;
    const PmonTree *tree = pmon_topdown_feed_tree(feed);
    pmon_cli_say_problems(cli);
    g_autoptr(PmonOutput) output = check_top(tree, pmon_feed_schema(feed), level, error)
                                       ? pmon_output_open(path, error)
                                       : NULL;
    if (!output)
        return PMON_EXIT_FAILURE;
    if (!pmon_cli_target_start(target, error))
        return pmon_cli_target_status(target);
    pmon_cli_target_run(target, NULL);
    pmon_feed_stop(feed);
    int status = pmon_cli_target_status(target);
    g_auto(PmonDiagnosis) diagnosis = pmon_diagnose(tree, dataset, G_MININT64, G_MAXINT64);
    g_autofree char *sentence = pmon_diagnosis_sentence(&diagnosis);
    g_autoptr(GString) text = (cli->json ? to_json : to_text)(&diagnosis, sentence);
    pmon_output_write(output, text, error);
    return status;
}

int pmon_command_topdown(char **argv, GError **error)
{
    g_autofree char *level_text = NULL, *path = NULL;
    const GOptionEntry entries[] = {
        {"level", 'l', 0, G_OPTION_ARG_STRING, &level_text,
         N_("Count every node down to level N, and do not follow the largest"), "N"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, N_("Write to FILE"), N_("FILE")},
        {NULL},
    };
    g_autoptr(PmonCliTarget) target = pmon_cli_target_new();
    PmonSyntax syntax = {
        "[-- CMD...]",
        N_("Name the bottleneck of a program; or of another target, until Ctrl+C."),
        {entries, target->options},
        .has_json = TRUE,
        .takes_command = TRUE,
        .gains_access_later = TRUE,
        .uses_feeds = TRUE};
    g_autoptr(PmonCli) cli = pmon_cli_new(&syntax, argv, error);
    int level = 0;
    if (!cli || !pmon_option_number("--level", level_text, 1, PMON_MAX_LEVEL, &level, error))
        return PMON_EXIT_FAILURE;
    if (!pmon_cli_target_require(target, cli, error))
        return PMON_EXIT_USAGE;
    return pmon_cli_gain_access(cli, pmon_cli_target_permission(target, PMON_UNLOCK_COUNTING),
                                error) &&
                   pmon_cli_target_prepare(target, cli, error)
               ? run(cli, target, level, path, error)
               : PMON_EXIT_FAILURE;
}
