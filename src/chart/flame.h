/* A ranking's stacks as a flame graph: which way up, how far zoomed, what is searched for, and
 * where the frames lie. The first three outlast the ranking. */
#pragma once

#include "dataset/ranking.h"

#define PMON_FLAME_MIN_WIDTH 1.0 /* of a frame, in logical pixels */

typedef struct PmonFlame PmonFlame;

typedef struct {
    const PmonCallNode *node;
    double x, width;
    gboolean is_crowd; /* it stands for the node and its next siblings, all too narrow to see */
} PmonFlameBox;

typedef struct {
    const PmonFlameBox *boxes; /* from left to right */
    guint n_boxes;
} PmonFlameRow;

PmonFlame *pmon_flame_new(void);
/* One that shows the same, and goes its own way from then on. */
PmonFlame *pmon_flame_copy(const PmonFlame *flame);
void pmon_flame_free(PmonFlame *flame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonFlame, pmon_flame_free)

/* Keeps @ranking, which may be NULL. Nodes last as long as theirs. */
void pmon_flame_set_ranking(PmonFlame *flame, PmonRanking *ranking);
PmonRanking *pmon_flame_ranking(const PmonFlame *flame);
/* Makes it differential: frames keep their widths, and are coloured by how they differ from those
 * of @other, which it keeps and which may be NULL. Weights before are multiplied by @scale. */
void pmon_flame_set_other(PmonFlame *flame, PmonRanking *other, gboolean other_is_after,
                          double scale);
/* FALSE unless it is differential. */
gboolean pmon_flame_change_of(const PmonFlame *flame, const PmonCallNode *node, PmonAmount *before,
                              PmonAmount *after);
/* It starts from the innermost frames, and hangs from the top. A change ends the zoom. */
void pmon_flame_set_inverted(PmonFlame *flame, gboolean inverted);
gboolean pmon_flame_is_inverted(const PmonFlame *flame);

/* @node fills the width; NULL is the root. A ranking that lacks it shows as much of the way to it
 * as it has. */
void pmon_flame_zoom(PmonFlame *flame, const PmonCallNode *node);
/* NULL without samples. */
const PmonCallNode *pmon_flame_zoomed(const PmonFlame *flame);
/* The way from the root to @node, which holds in any ranking; and how far it leads in this one. */
GStrv pmon_flame_path(const PmonCallNode *node);
const PmonCallNode *pmon_flame_follow(const PmonFlame *flame, char *const *path);

/* A function matches if its name has every word, with * and ?, in any letter case; or if @text is
 * the whole name of its module. An empty one ends the search. */
void pmon_flame_search(PmonFlame *flame, const char *text);
/* NULL without a search. */
const char *pmon_flame_searched(const PmonFlame *flame);
gboolean pmon_flame_matches(const PmonFlame *flame, const PmonCallNode *node);
/* Per cent of the whole ranking whose stacks have a match, however many. */
double pmon_flame_matched_share(const PmonFlame *flame);

/* Returns the number of rows, the root's first. The rest are of the last layout, which any change
 * but a search ends. */
guint pmon_flame_lay_out(PmonFlame *flame, double width);
PmonFlameRow pmon_flame_row(const PmonFlame *flame, guint row);
/* Where to begin if only @n_shown rows fit: past those that nearly all stacks have in common, as
 * far as that brings wide frames into view, and keeps the last ones of user mode there. */
guint pmon_flame_first_row(const PmonFlame *flame, guint n_shown);
/* NULL where there is none. */
const PmonFlameBox *pmon_flame_box_at(const PmonFlame *flame, guint row, double x);
const PmonFlameBox *pmon_flame_box_of(const PmonFlame *flame, const PmonCallNode *node);

typedef enum {
    PMON_FLAME_LEFT,
    PMON_FLAME_RIGHT,
    PMON_FLAME_TO_PARENT,
    PMON_FLAME_TO_CHILD,   /* the widest */
    PMON_FLAME_BEST_MATCH, /* the widest; but first one whose whole name was searched for */
    PMON_FLAME_NEXT_MATCH,
} PmonFlameStep;

/* Among the frames that are laid out; @from if there is none that way. */
const PmonCallNode *pmon_flame_step(const PmonFlame *flame, const PmonCallNode *from,
                                    PmonFlameStep step);
