#include "chart/flame.h"

#include "catalog/entry.h"
#include "chart/flame_words.h"
#include "dataset/function_changes.h"
#include "model/text.h"

/* Shares of the width. */
#define TRUNK_WIDTH 0.8
#define NOTABLE_WIDTH 0.05

struct PmonFlame {
    PmonRanking *ranking, *other;
    gboolean other_is_after;
    double scale;
    gboolean is_inverted;
    GStrv zoom_path; /* NULL for the root */
    const PmonCallNode *zoomed;

    char *search;
    gboolean *matches; /* for each function; NULL without a search */
    double matched_share;

    double width;
    GArray *boxes;    /* row by row */
    GArray *row_ends; /* of guint; empty until it is laid out */
};

PmonFlame *pmon_flame_new(void)
{
    PmonFlame *flame = g_new(PmonFlame, 1);
    *flame = (PmonFlame){.boxes = g_array_new(FALSE, FALSE, sizeof(PmonFlameBox)),
                         .row_ends = g_array_new(FALSE, FALSE, sizeof(guint))};
    return flame;
}

PmonFlame *pmon_flame_copy(const PmonFlame *flame)
{
    PmonFlame *copy = pmon_flame_new();
    copy->is_inverted = flame->is_inverted;
    copy->zoom_path = g_strdupv(flame->zoom_path);
    copy->search = g_strdup(flame->search);
    pmon_flame_set_ranking(copy, flame->ranking);
    pmon_flame_set_other(copy, flame->other, flame->other_is_after, flame->scale);
    return copy;
}

void pmon_flame_free(PmonFlame *flame)
{
    g_clear_pointer(&flame->ranking, pmon_ranking_free);
    g_clear_pointer(&flame->other, pmon_ranking_free);
    g_strfreev(flame->zoom_path);
    g_free(flame->search);
    g_free(flame->matches);
    g_array_unref(flame->boxes);
    g_array_unref(flame->row_ends);
    g_free(flame);
}

GStrv pmon_flame_path(const PmonCallNode *node)
{
    GStrv path = g_new0(char *, node->depth + 1);
    for (; node->parent; node = node->parent)
        path[node->depth - 1] = pmon_function_key(node->function);
    return path;
}

static const PmonCallNode *child_with_key(const PmonCallNode *node, const char *key)
{
    for (guint i = 0, count = pmon_call_node_n_children(node); i < count; i++) {
        const PmonCallNode *child = pmon_call_node_child(node, i);
        if (pmon_function_has_key(child->function, key))
            return child;
    }
    return NULL;
}

const PmonCallNode *pmon_flame_follow(const PmonFlame *flame, char *const *path)
{
    if (!flame->ranking || flame->ranking->weight <= 0)
        return NULL;
    const PmonCallNode *node = pmon_call_graph_root(flame->ranking->graph, flame->is_inverted);
    for (; path && *path; path++) {
        const PmonCallNode *child = child_with_key(node, *path);
        if (!child || child->amount.weight <= 0)
            break;
        node = child;
    }
    return node;
}

static void find_zoomed(PmonFlame *flame)
{
    flame->zoomed = pmon_flame_follow(flame, flame->zoom_path);
    g_array_set_size(flame->boxes, 0);
    g_array_set_size(flame->row_ends, 0);
}

static void find_matches(PmonFlame *flame)
{
    g_clear_pointer(&flame->matches, g_free);
    flame->matched_share = 0;
    if (!flame->search || !flame->ranking)
        return;
    g_auto(GStrv) words = pmon_search_words(flame->search);
    const GPtrArray *functions = pmon_call_graph_functions(flame->ranking->graph);
    flame->matches = g_new(gboolean, functions->len + 1);
    for (guint i = 0; i < functions->len; i++) {
        const PmonFunction *function = functions->pdata[i];
        g_autofree char *name = g_utf8_strdown(function->name, -1);
        flame->matches[i] = pmon_search_matches(words, name) ||
                            (pmon_function_is_code(function) &&
                             !g_ascii_strcasecmp(function->module, flame->search));
    }
    flame->matched_share = pmon_ranking_share(
        flame->ranking, pmon_call_graph_matched(flame->ranking->graph, flame->matches).weight);
}

void pmon_flame_set_ranking(PmonFlame *flame, PmonRanking *ranking)
{
    g_autoptr(PmonRanking) before G_GNUC_UNUSED = flame->ranking;
    flame->ranking = ranking ? pmon_ranking_ref(ranking) : NULL;
    find_zoomed(flame);
    find_matches(flame);
}

PmonRanking *pmon_flame_ranking(const PmonFlame *flame)
{
    return flame->ranking;
}

void pmon_flame_set_other(PmonFlame *flame, PmonRanking *other, gboolean other_is_after,
                          double scale)
{
    g_autoptr(PmonRanking) before G_GNUC_UNUSED = flame->other;
    flame->other = other ? pmon_ranking_ref(other) : NULL;
    flame->other_is_after = other_is_after;
    flame->scale = scale;
}

gboolean pmon_flame_change_of(const PmonFlame *flame, const PmonCallNode *node, PmonAmount *before,
                              PmonAmount *after)
{
    if (!flame->other)
        return FALSE;
    const PmonCallNode *twin = pmon_call_node_counterpart(node, flame->other, flame->is_inverted);
    *(flame->other_is_after ? before : after) = node->amount;
    *(flame->other_is_after ? after : before) = twin ? twin->amount : (PmonAmount){0};
    before->weight *= flame->scale;
    return TRUE;
}

void pmon_flame_set_inverted(PmonFlame *flame, gboolean inverted)
{
    if (inverted == flame->is_inverted)
        return;
    flame->is_inverted = inverted;
    pmon_flame_zoom(flame, NULL);
}

gboolean pmon_flame_is_inverted(const PmonFlame *flame)
{
    return flame->is_inverted;
}

void pmon_flame_zoom(PmonFlame *flame, const PmonCallNode *node)
{
    g_strfreev(flame->zoom_path);
    flame->zoom_path = node ? pmon_flame_path(node) : NULL;
    find_zoomed(flame);
}

const PmonCallNode *pmon_flame_zoomed(const PmonFlame *flame)
{
    return flame->zoomed;
}

void pmon_flame_search(PmonFlame *flame, const char *text)
{
    g_free(flame->search);
    flame->search = g_strstrip(g_strdup(text));
    if (!*flame->search)
        g_clear_pointer(&flame->search, g_free);
    find_matches(flame);
}

const char *pmon_flame_searched(const PmonFlame *flame)
{
    return flame->search;
}

gboolean pmon_flame_matches(const PmonFlame *flame, const PmonCallNode *node)
{
    return flame->matches && node->function && flame->matches[node->function->index];
}

double pmon_flame_matched_share(const PmonFlame *flame)
{
    return flame->matched_share;
}

/* The last of the children from @first on that begins at @weight or before. */
static guint child_at(const PmonCallNode *node, guint first, double weight)
{
    guint end = pmon_call_node_n_children(node);
    while (end - first > 1) {
        guint middle = first + (end - first) / 2;
        if (pmon_call_node_child(node, middle)->start <= weight)
            first = middle;
        else
            end = middle;
    }
    return first;
}

/* Narrow children are passed a pixel at a time, so it does not matter how many there are. */
static void add_children(PmonFlame *flame, const PmonCallNode *node)
{
    double scale = flame->width / flame->zoomed->amount.weight, left = flame->zoomed->start;
    double least = PMON_FLAME_MIN_WIDTH / scale;
    gboolean is_in_crowd = FALSE;
    for (guint i = 0, count = pmon_call_node_n_children(node); i < count;) {
        const PmonCallNode *child = pmon_call_node_child(node, i);
        gboolean is_narrow = child->amount.weight < least;
        i = is_narrow ? MAX(child_at(node, i, child->start + least), i + 1) : i + 1;
        if (!is_narrow || !is_in_crowd) {
            PmonFlameBox box = {
                .node = child, .x = (child->start - left) * scale, .is_crowd = is_narrow};
            g_array_append_val(flame->boxes, box);
        }
        const PmonCallNode *last = pmon_call_node_child(node, i - 1);
        PmonFlameBox *box = &g_array_index(flame->boxes, PmonFlameBox, flame->boxes->len - 1);
        box->width = (last->start + last->amount.weight - left) * scale - box->x;
        is_in_crowd = is_narrow;
    }
}

guint pmon_flame_lay_out(PmonFlame *flame, double width)
{
    if (!flame->zoomed || (flame->row_ends->len && width == flame->width))
        return flame->row_ends->len;
    flame->width = width;
    guint depth = flame->zoomed->depth;
    g_array_set_size(flame->boxes, depth + 1);
    g_array_set_size(flame->row_ends, depth + 1);
    for (const PmonCallNode *node = flame->zoomed; node; node = node->parent) {
        g_array_index(flame->boxes, PmonFlameBox, node->depth) =
            (PmonFlameBox){.node = node, .width = width};
        g_array_index(flame->row_ends, guint, node->depth) = node->depth + 1;
    }
    for (guint i = depth, end = depth + 1; i < end; end = flame->boxes->len) {
        for (; i < end; i++) {
            PmonFlameBox box = g_array_index(flame->boxes, PmonFlameBox, i);
            if (!box.is_crowd)
                add_children(flame, box.node);
        }
        if (flame->boxes->len > end)
            g_array_append_val(flame->row_ends, flame->boxes->len);
    }
    return flame->row_ends->len;
}

PmonFlameRow pmon_flame_row(const PmonFlame *flame, guint row)
{
    if (row >= flame->row_ends->len)
        return (PmonFlameRow){0};
    guint first = row ? g_array_index(flame->row_ends, guint, row - 1) : 0;
    return (PmonFlameRow){.boxes = &g_array_index(flame->boxes, PmonFlameBox, first),
                          .n_boxes = g_array_index(flame->row_ends, guint, row) - first};
}

static guint last_row_as_wide_as(const PmonFlame *flame, double share)
{
    for (guint i = flame->boxes->len; i-- > 0;) {
        const PmonFlameBox *box = &g_array_index(flame->boxes, PmonFlameBox, i);
        if (!box->is_crowd && box->width >= share * flame->width)
            return box->node->depth;
    }
    return 0;
}

static const PmonCallNode *widest_child(const PmonFlame *flame, const PmonCallNode *node)
{
    PmonFlameRow row = pmon_flame_row(flame, node->depth + 1);
    const PmonFlameBox *widest = NULL;
    for (guint i = 0; i < row.n_boxes; i++) {
        const PmonFlameBox *box = &row.boxes[i];
        if (box->node->parent == node && !box->is_crowd && (!widest || box->width > widest->width))
            widest = box;
    }
    return widest ? widest->node : node;
}

/* Of the widest stack. */
static guint last_row_in_user_mode(const PmonFlame *flame)
{
    for (const PmonCallNode *node = flame->zoomed, *child;; node = child) {
        child = widest_child(flame, node);
        if (child == node || !g_strcmp0(child->function->module, PMON_KERNEL_MODULE))
            return node->depth;
    }
}

guint pmon_flame_first_row(const PmonFlame *flame, guint n_shown)
{
    guint wanted = last_row_as_wide_as(flame, NOTABLE_WIDTH) + 1;
    if (wanted <= n_shown || !flame->zoomed)
        return 0;
    /* The frame that the user chose stays in view, with its parent for the way back. */
    guint latest = flame->zoomed->depth ? flame->zoomed->depth - 1
                   : flame->is_inverted ? 0
                                        : last_row_as_wide_as(flame, TRUNK_WIDTH);
    /* What called the kernel says more than what the kernel then did. */
    if (!flame->zoomed->depth)
        latest = MIN(latest, MAX(last_row_in_user_mode(flame), n_shown / 2) - n_shown / 2);
    return MIN(wanted - n_shown, latest);
}

const PmonFlameBox *pmon_flame_box_at(const PmonFlame *flame, guint row, double x)
{
    PmonFlameRow boxes = pmon_flame_row(flame, row);
    for (guint i = 0; i < boxes.n_boxes && boxes.boxes[i].x <= x; i++) {
        if (x < boxes.boxes[i].x + boxes.boxes[i].width)
            return &boxes.boxes[i];
    }
    return NULL;
}

const PmonFlameBox *pmon_flame_box_of(const PmonFlame *flame, const PmonCallNode *node)
{
    PmonFlameRow row = node ? pmon_flame_row(flame, node->depth) : (PmonFlameRow){0};
    for (guint i = 0; i < row.n_boxes; i++) {
        if (row.boxes[i].node == node && !row.boxes[i].is_crowd)
            return &row.boxes[i];
    }
    return NULL;
}

static const PmonCallNode *beside(const PmonFlame *flame, const PmonFlameBox *from, int direction)
{
    PmonFlameRow row = pmon_flame_row(flame, from->node->depth);
    for (gssize i = from - row.boxes + direction; i >= 0 && i < row.n_boxes; i += direction) {
        if (!row.boxes[i].is_crowd)
            return row.boxes[i].node;
    }
    return from->node;
}

/* Of two matches. Of equal ones, that nearer to the root comes first. */
static gboolean comes_before(const PmonFlame *flame, const PmonFlameBox *left,
                             const PmonFlameBox *right)
{
    gboolean is_exact = pmon_text_equal(left->node->function->name, flame->search);
    if (is_exact != pmon_text_equal(right->node->function->name, flame->search))
        return is_exact;
    double first = left->node->amount.weight, second = right->node->amount.weight;
    return first == second ? left < right : first > second;
}

static const PmonCallNode *find_match(const PmonFlame *flame, const PmonFlameBox *from,
                                      gboolean is_next)
{
    const PmonFlameBox *first = NULL, *next = NULL;
    gboolean is_on_match = is_next && pmon_flame_matches(flame, from->node);
    for (guint i = 0; i < flame->boxes->len; i++) {
        const PmonFlameBox *box = &g_array_index(flame->boxes, PmonFlameBox, i);
        if (box->is_crowd || !pmon_flame_matches(flame, box->node))
            continue;
        if (!first || comes_before(flame, box, first))
            first = box;
        if (is_on_match && comes_before(flame, from, box) &&
            (!next || comes_before(flame, box, next)))
            next = box;
    }
    return next ? next->node : first ? first->node : from->node;
}

const PmonCallNode *pmon_flame_step(const PmonFlame *flame, const PmonCallNode *from,
                                    PmonFlameStep step)
{
    const PmonFlameBox *box = pmon_flame_box_of(flame, from);
    if (!box)
        return from;
    switch (step) {
    case PMON_FLAME_TO_PARENT:
        return from->parent ? from->parent : from;
    case PMON_FLAME_TO_CHILD:
        return widest_child(flame, from);
    case PMON_FLAME_BEST_MATCH:
    case PMON_FLAME_NEXT_MATCH:
        return find_match(flame, box, step == PMON_FLAME_NEXT_MATCH);
    default:
        return beside(flame, box, step == PMON_FLAME_LEFT ? -1 : 1);
    }
}
