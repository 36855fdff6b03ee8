/* What a window's views have in common: the session, its controls and the timeline. */
#pragma once

#include <gtk/gtk.h>

#include "chart/baseline.h"
#include "dataset/diagnosis.h"
#include "session/controls.h"

/* Counting begins a moment before sampling does: less than this. */
#define PMON_SAMPLING_LAG_NS (100 * PMON_NS_PER_MS)

#define PMON_TYPE_SCENE (pmon_scene_get_type())
G_DECLARE_FINAL_TYPE(PmonScene, pmon_scene, PMON, SCENE, GObject)

/* Signals:
 *   "rows"       new ones have come; its boolean says whether figures are due as well as plots
 *   "moved"      the view, the selection or the hover line has changed
 *   "changed"    anything else has; "moved" follows
 *   "restarted"  the graphs are of something else; "changed" follows */

/* Borrows all three. @controls is NULL where nothing can be chosen. @options are those of the
 * command line that further windows inherit. */
PmonScene *pmon_scene_new(PmonSession *session, PmonControls *controls, char *const *options);
/* No more signals come after this. */
void pmon_scene_close(PmonScene *self);

PmonSession *pmon_scene_session(PmonScene *self);
PmonControls *pmon_scene_controls(PmonScene *self);
char *const *pmon_scene_options(PmonScene *self);
/* These are of the channel that is shown. The schema is NULL until one has come. */
const PmonDataset *pmon_scene_dataset(PmonScene *self);
const PmonSchema *pmon_scene_schema(PmonScene *self);
PmonOffer *pmon_scene_offer(PmonScene *self);

/* Whoever changes it calls pmon_scene_moved(). */
PmonTimeline *pmon_scene_timeline(PmonScene *self);
void pmon_scene_moved(PmonScene *self);
/* As pmon_timeline_selection(); either end may be NULL. */
gboolean pmon_scene_selection(PmonScene *self, gint64 *from_ns, gint64 *to_ns);
void pmon_scene_set_unseen(PmonScene *self, gboolean unseen);
gboolean pmon_scene_is_unseen(PmonScene *self);

/* Whether the feed that is shown can sample, and has not ended. */
gboolean pmon_scene_can_sample_on(PmonScene *self);
/* The What Ran panel. Showing it starts sampling where that can be done. */
void pmon_scene_show_what_ran(PmonScene *self, gboolean shown);
gboolean pmon_scene_shows_what_ran(PmonScene *self);
/* Whether sampling ends with the panel: it can go on, and no trigger or recording needs it. */
gboolean pmon_scene_samples_for_what_ran(PmonScene *self);

/* The Bottleneck view. A recording can have it if it has the top-down metrics' columns. */
void pmon_scene_show_bottleneck(PmonScene *self, gboolean shown);
gboolean pmon_scene_has_bottleneck(PmonScene *self);
/* NULL unless it is shown. Borrowed until "changed". */
const PmonTree *pmon_scene_tree(PmonScene *self);
/* Of the selection; or else of the last second, or of what is in view where no more is coming. */
PmonDiagnosis pmon_scene_diagnose(PmonScene *self);
/* The node whose branch the user has opened, or PMON_NO_NODE. */
void pmon_scene_pin(PmonScene *self, int node);
int pmon_scene_pinned(PmonScene *self);

/* What is compared with, or NULL. Whoever shifts it calls pmon_scene_moved(). */
PmonBaseline *pmon_scene_baseline(PmonScene *self);
/* Takes @baseline; NULL ends the comparison. Its panel takes the place of What Ran, whose sampling
 * goes on. */
void pmon_scene_set_baseline(PmonScene *self, PmonBaseline *baseline);

/* Calls @func with @view now, and at each @signal while @view lives. */
void pmon_scene_follow(PmonScene *self, const char *signal, GCallback func, gpointer view);
