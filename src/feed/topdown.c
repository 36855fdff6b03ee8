#include "feed/topdown.h"

#include <glib/gi18n-lib.h>

#include "dataset/diagnosis.h"
#include "feed/provider.h"

#define WINDOW_NS (500 * PMON_NS_PER_MS) /* of the rows that choose the branch */
/* Each move opens the counters anew. One that only frees some can wait. */
#define LEAST_STAY_NS (150 * PMON_NS_PER_MS)
#define LONG_STAY_NS (2 * PMON_NS_PER_S)
#define CLOCK_SPEC "cycles" /* weighs the rows where a vendor's level 1 does not */
#define USUAL_WIDTH 4
#define STAND_IN "topdown-retiring" /* the one column of a processor that has no tree */

typedef struct {
    PmonFeed feed;
    PmonSink inlet;
    PmonFeed *counting;
    PmonTopdownOptions options;
    PmonTree *tree;
    PmonRequest *request;
    PmonSampleRequest sampling; /* owns its spec and target */
    PmonDataset *recent;
    int followed, pinned;
    int *sources; /* for each node, its column among those that are counted, or -1 */
    int clock_source;
    PmonCell *cells;
    gint64 stay_ns;
    guint moving;
    gboolean is_started, is_short, has_told_shortage, knows_tree;
} Topdown;

static Topdown *of_inlet(PmonSink *inlet)
{
    return (Topdown *)((char *)inlet - offsetof(Topdown, inlet));
}

static int count_columns(const Topdown *topdown)
{
    return MAX(pmon_tree_size(topdown->tree), 1);
}

static gboolean is_wanted(const Topdown *topdown, int node, int end)
{
    return topdown->options.level
               ? pmon_tree_node(topdown->tree, node)->level <= topdown->options.level
               : pmon_tree_opens(topdown->tree, node, end);
}

static int find_column(const PmonSchema *schema, const char *spec)
{
    int column = (int)schema->n_columns - 1;
    while (column >= 0 && !g_str_equal(schema->columns[column].spec, spec))
        column--;
    return column;
}

/* What could end a recording is the same for all, and so outlasts a move. */
static void describe_node(const Topdown *topdown, int index, const PmonSchema *counted,
                          PmonColumn *column)
{
    const PmonNode *node =
        pmon_tree_size(topdown->tree) ? pmon_tree_node(topdown->tree, index) : NULL;
    int source = topdown->sources[index];
    const PmonColumn *first = &counted->columns[0];
    char *spec = node ? node->spec : (char *)STAND_IN;
    PmonColumn described = {
        .spec = spec,
        .name = spec,
        .title = node ? node->label : _("Bottleneck"),
        .unit = (char *)"%",
        .explanation = node ? node->explanation : (char *)"",
        .formula = source < 0 ? NULL : counted->columns[source].formula,
        .codes = source < 0 ? NULL : counted->columns[source].codes,
        .verdict = source < 0 ? topdown->tree->verdict : counted->columns[source].verdict,
        .left_out = first->left_out,
        .core_types = first->core_types,
        .axis = PMON_AXIS_SHARE,
        .averaging = PMON_AVERAGE_BY_WEIGHT,
        .user_only = first->user_only,
        .takes_turns = TRUE,
        .of_cgroup = first->of_cgroup,
        .may_lack_threads = first->may_lack_threads,
    };
    pmon_column_copy(column, &described);
}

static void take_schema(PmonSink *inlet, const PmonSchema *counted)
{
    Topdown *topdown = of_inlet(inlet);
    g_autoptr(PmonSchema) schema = pmon_schema_copy(counted);
    for (guint i = 0; i < schema->n_columns; i++)
        pmon_column_clear(&schema->columns[i]);
    schema->n_columns = count_columns(topdown);
    schema->columns = g_renew(PmonColumn, schema->columns, schema->n_columns);
    schema->verdicts =
        g_renew(PmonVerdict, schema->verdicts, schema->n_columns * schema->n_entities);
    for (int i = 0; i < count_columns(topdown); i++) {
        topdown->sources[i] = pmon_tree_size(topdown->tree)
                                  ? find_column(counted, pmon_tree_node(topdown->tree, i)->spec)
                                  : -1;
        describe_node(topdown, i, counted, &schema->columns[i]);
    }
    for (guint i = 0; i < schema->n_columns * schema->n_entities; i++)
        schema->verdicts[i] = schema->columns[i % schema->n_columns].verdict;
    topdown->clock_source = find_column(counted, CLOCK_SPEC);
    pmon_sink_schema(pmon_dataset_sink(topdown->recent), schema);
    pmon_sink_schema(&topdown->feed.outlet, schema);
}

/* One weight for the whole row keeps a period's children within their parent. */
static double slots_in(const Topdown *topdown, const PmonFrame *frame)
{
    if (topdown->clock_source >= 0)
        return USUAL_WIDTH * frame->cells[topdown->clock_source].value;
    for (int i = 0; i < pmon_tree_size(topdown->tree); i++) {
        int source = topdown->sources[i];
        if (source >= 0 && pmon_tree_node(topdown->tree, i)->level == 1 &&
            frame->cells[source].weight > 0)
            return frame->cells[source].weight;
    }
    return NAN;
}

static PmonCell as_share(PmonCell cell, double slots)
{
    if (isnan(cell.value))
        return pmon_cell_absent(cell.verdict);
    if (!pmon_share_is_possible(cell.value))
        return pmon_cell_gap(PMON_REASON_OUT_OF_RANGE);
    if (!(slots > 0))
        return pmon_cell_gap(PMON_REASON_NO_TURN);
    return (PmonCell){
        .value = CLAMP(cell.value, 0, 100), .counted = cell.counted, .weight = (float)slots};
}

static gboolean shows_shortage(PmonCell cell)
{
    return cell.counted < 0.99 || cell.verdict.is_contended ||
           cell.verdict.status == PMON_STATUS_NO_COUNTER;
}

static void take_frame(PmonSink *inlet, const PmonFrame *counted)
{
    Topdown *topdown = of_inlet(inlet);
    if (!counted->n_entities)
        return;
    double slots = slots_in(topdown, counted);
    for (int i = 0; i < count_columns(topdown); i++) {
        int source = topdown->sources[i];
        topdown->cells[i] = source >= 0 ? as_share(counted->cells[source], slots)
                            : topdown->tree->verdict.reason
                                ? pmon_cell_absent(topdown->tree->verdict)
                                : pmon_cell_gap(PMON_REASON_NOT_FOLLOWED);
        topdown->is_short |= shows_shortage(topdown->cells[i]);
    }
    PmonFrame frame = *counted;
    frame.n_entities = 1;
    frame.n_columns = count_columns(topdown);
    frame.cells = topdown->cells;
    topdown->stay_ns += frame.end_ns - frame.start_ns;
    pmon_sink_frame(pmon_dataset_sink(topdown->recent), &frame);
    pmon_dataset_forget_before(topdown->recent, frame.end_ns - WINDOW_NS);
    pmon_sink_frame(&topdown->feed.outlet, &frame);
}

static void take_samples(PmonSink *inlet, const PmonSampleBatch *batch)
{
    pmon_sink_samples(&of_inlet(inlet)->feed.outlet, batch);
}

/* The upper levels come first, and so get the counters first. */
static gboolean count_branch(Topdown *topdown, GError **error)
{
    g_autoptr(GPtrArray) specs = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (guint level = 1; level <= PMON_MAX_LEVEL; level++) {
        for (int i = 0; i < pmon_tree_size(topdown->tree); i++) {
            const PmonNode *node = pmon_tree_node(topdown->tree, i);
            if (node->level == level && is_wanted(topdown, i, topdown->followed))
                g_ptr_array_add(specs, node->spec);
        }
        if (level == 1 && specs->len && !g_str_has_prefix(specs->pdata[0], PMON_TREE_TOP))
            g_ptr_array_add(specs, (char *)CLOCK_SPEC);
    }
    if (!specs->len)
        g_ptr_array_add(specs, (char *)STAND_IN);
    PmonRequest request = *topdown->request;
    request.specs = (const char **)specs->pdata;
    request.split = PMON_SPLIT_NONE;
    /* What fits together still runs all the time. */
    request.share = TRUE;
    gboolean has_started = pmon_feed_start(topdown->counting, &request, error);
    topdown->stay_ns = 0;
    topdown->is_short = FALSE;
    topdown->feed.is_flowing = pmon_feed_is_flowing(topdown->counting);
    return has_started;
}

static int choose_branch(const Topdown *topdown)
{
    if (topdown->pinned != PMON_NO_NODE)
        return topdown->pinned;
    if (topdown->options.level || topdown->stay_ns < PMON_TOPDOWN_INTERVAL_MS * PMON_NS_PER_MS / 2)
        return topdown->followed;
    gint64 last_ns = pmon_history_last_ns(pmon_dataset_history(topdown->recent));
    g_auto(PmonDiagnosis) diagnosis =
        pmon_diagnose(topdown->tree, topdown->recent, last_ns - WINDOW_NS, last_ns);
    gboolean is_as_good = diagnosis.rival != PMON_NO_NODE &&
                          (pmon_tree_leads_to(topdown->tree, diagnosis.rival, topdown->followed) ||
                           pmon_tree_leads_to(topdown->tree, diagnosis.leader, topdown->followed));
    if (diagnosis.finding < PMON_FINDING_NONE || is_as_good)
        return topdown->followed;
    /* Going down is what everybody waits for. */
    gboolean goes_down = pmon_tree_leads_to(topdown->tree, topdown->followed, diagnosis.leader),
             goes_up = pmon_tree_leads_to(topdown->tree, diagnosis.leader, topdown->followed);
    gint64 stay_ns = goes_down ? 0 : goes_up ? LONG_STAY_NS : LEAST_STAY_NS;
    return topdown->stay_ns >= stay_ns ? diagnosis.leader : topdown->followed;
}

static gboolean counts_the_same(const Topdown *topdown, int one, int other)
{
    for (int i = 0; i < pmon_tree_size(topdown->tree); i++) {
        if (is_wanted(topdown, i, one) != is_wanted(topdown, i, other))
            return FALSE;
    }
    return TRUE;
}

static void move(gpointer data)
{
    Topdown *topdown = data;
    topdown->moving = 0;
    int before = topdown->followed;
    topdown->followed = choose_branch(topdown);
    if (!counts_the_same(topdown, before, topdown->followed)) {
        /* By now a command has started, and would never exec for the new counters. */
        if (topdown->request->target.kind == PMON_TARGET_COMMAND)
            topdown->sampling.target.kind = topdown->request->target.kind = PMON_TARGET_PROCESS;
        g_autoptr(GError) error = NULL;
        if (!count_branch(topdown, &error))
            pmon_feed_tell(&topdown->feed, error->message, TRUE);
        if (topdown->sampling.is_on)
            pmon_feed_sample(topdown->counting, &topdown->sampling);
        pmon_feed_end_delivery(&topdown->feed);
    } else if (topdown->is_short && topdown->options.on_shortage && !topdown->has_told_shortage) {
        topdown->has_told_shortage = TRUE;
        topdown->options.on_shortage(topdown->options.data);
    }
}

/* Not at once: the other feed is in the midst of a delivery. */
static void consider_moving(Topdown *topdown)
{
    if (topdown->is_started && !topdown->moving)
        topdown->moving = g_idle_add_once(move, topdown);
}

static void on_delivered(PmonFeed *counting, gpointer data)
{
    Topdown *topdown = data;
    topdown->feed.is_flowing = pmon_feed_is_flowing(counting);
    if (topdown->feed.is_flowing)
        consider_moving(topdown);
    pmon_feed_end_delivery(&topdown->feed);
}

static void on_told(PmonFeed *counting, const char *text, gboolean is_error, gpointer feed)
{
    pmon_feed_tell(feed, text, is_error);
}

static void learn_tree(Topdown *topdown, const PmonTarget *target)
{
    g_autoptr(PmonOffer) offer = pmon_feed_new_offer(topdown->counting, target);
    g_clear_pointer(&topdown->tree, pmon_tree_free);
    topdown->tree = pmon_offer_tree(offer);
    /* Another machine may answer the next time. */
    topdown->knows_tree = topdown->tree->verdict.status != PMON_STATUS_OFFLINE;
    topdown->followed = topdown->pinned = PMON_NO_NODE;
    topdown->sources = g_renew(int, topdown->sources, count_columns(topdown));
    topdown->cells = g_renew(PmonCell, topdown->cells, count_columns(topdown));
    for (int i = 0; i < count_columns(topdown); i++)
        topdown->sources[i] = -1;
}

static gboolean start(PmonFeed *feed, const PmonRequest *request, GError **error)
{
    Topdown *topdown = (Topdown *)feed;
    PmonRequest own = *request;
    own.specs = (const char *[]){NULL};
    own.interval_ms = PMON_TOPDOWN_INTERVAL_MS;
    g_clear_pointer(&topdown->request, pmon_request_free);
    topdown->request = pmon_request_copy(&own);
    if (!topdown->knows_tree)
        learn_tree(topdown, &request->target);
    topdown->has_told_shortage = FALSE;
    topdown->is_started = count_branch(topdown, error);
    return topdown->is_started;
}

static void stop(PmonFeed *feed)
{
    Topdown *topdown = (Topdown *)feed;
    topdown->is_started = topdown->sampling.is_on = FALSE;
    g_clear_handle_id(&topdown->moving, g_source_remove);
    pmon_feed_stop(topdown->counting);
}

static void catch_up(PmonFeed *feed)
{
    pmon_feed_catch_up(((Topdown *)feed)->counting);
}

static void forget_sampling(Topdown *topdown)
{
    g_free((char *)topdown->sampling.spec);
    pmon_target_clear(&topdown->sampling.target);
}

static void clear(PmonFeed *feed)
{
    Topdown *topdown = (Topdown *)feed;
    pmon_feed_free(topdown->counting);
    pmon_dataset_free(topdown->recent);
    g_clear_pointer(&topdown->tree, pmon_tree_free);
    g_clear_pointer(&topdown->request, pmon_request_free);
    forget_sampling(topdown);
    g_free(topdown->sources);
    g_free(topdown->cells);
}

static PmonOffer *new_offer(PmonFeed *feed, const PmonTarget *target)
{
    return pmon_feed_new_offer(((Topdown *)feed)->counting, target);
}

static void sample(PmonFeed *feed, const PmonSampleRequest *request)
{
    Topdown *topdown = (Topdown *)feed;
    forget_sampling(topdown);
    topdown->sampling = *request;
    topdown->sampling.spec = g_strdup(request->spec);
    topdown->sampling.target = pmon_target_copy(&request->target);
    pmon_feed_sample(topdown->counting, &topdown->sampling);
}

static void settle(PmonFeed *feed, GSourceOnceFunc done, gpointer data)
{
    pmon_feed_settle(((Topdown *)feed)->counting, done, data);
}

static void settle_now(PmonFeed *feed)
{
    pmon_feed_settle_now(((Topdown *)feed)->counting);
}

PmonFeed *pmon_topdown_feed_new(PmonFeed *counting, const PmonTopdownOptions *options)
{
    static const PmonSinkOps inlet = {
        .schema = take_schema, .frame = take_frame, .samples = take_samples};
    static const PmonFeedOps ops = {
        .abilities = PMON_FEED_TAKES_REQUESTS | PMON_FEED_SAMPLES,
        .start = start,
        .stop = stop,
        .catch_up = catch_up,
        .clear = clear,
        .new_offer = new_offer,
        .sample = sample,
        .settle = settle,
        .settle_now = settle_now,
    };
    Topdown *topdown = pmon_feed_alloc(sizeof(Topdown), &ops);
    topdown->inlet.ops = &inlet;
    topdown->counting = counting;
    topdown->options = *options;
    topdown->recent = pmon_dataset_new(TRUE);
    topdown->followed = topdown->pinned = PMON_NO_NODE;
    pmon_feed_add_sink(counting, &topdown->inlet);
    pmon_feed_listen(
        counting, &(PmonFeedListener){.delivered = on_delivered, .told = on_told, .data = topdown});
    return &topdown->feed;
}

const PmonTree *pmon_topdown_feed_tree(const PmonFeed *feed)
{
    return ((const Topdown *)feed)->tree;
}

void pmon_topdown_feed_forget_tree(PmonFeed *feed)
{
    ((Topdown *)feed)->knows_tree = FALSE;
}

int pmon_topdown_feed_pinned(const PmonFeed *feed)
{
    return ((const Topdown *)feed)->pinned;
}

void pmon_topdown_feed_pin(PmonFeed *feed, int node)
{
    Topdown *topdown = (Topdown *)feed;
    topdown->pinned = node;
    if (!topdown->feed.is_flowing && node != PMON_NO_NODE)
        topdown->followed = node;
    else if (topdown->feed.is_flowing)
        consider_moving(topdown);
}
