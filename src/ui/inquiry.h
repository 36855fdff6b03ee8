/* What the What Ran panel asks of the samples, and the latest answer: the ranking of the selection,
 * or else of what is in view, which is kept current. */
#pragma once

#include "ui/scene.h"

#define PMON_TYPE_INQUIRY (pmon_inquiry_get_type())
G_DECLARE_FINAL_TYPE(PmonInquiry, pmon_inquiry, PMON, INQUIRY, GObject)

/* Signal: "changed". */

PmonInquiry *pmon_inquiry_new(PmonScene *scene);
PmonScene *pmon_inquiry_scene(PmonInquiry *self);

void pmon_inquiry_set_waits(PmonInquiry *self, gboolean waits);
gboolean pmon_inquiry_is_of_waits(PmonInquiry *self);
/* Copies the PmonThreadKeys in @threads, and what they are called. With none, all threads count. */
void pmon_inquiry_set_threads(PmonInquiry *self, const GArray *threads, const char *name);
/* NULL while all threads count. */
const char *pmon_inquiry_threads_name(PmonInquiry *self);

/* NULL without samples, and until the first has come. */
PmonRanking *pmon_inquiry_ranking(PmonInquiry *self);
/* These three are about that ranking. */
const PmonSampleQuery *pmon_inquiry_query(PmonInquiry *self);
gboolean pmon_inquiry_is_of_selection(PmonInquiry *self);
gboolean pmon_inquiry_begins_unsampled(PmonInquiry *self);
/* Whether the answer to another question has been on its way for long enough to say so. */
gboolean pmon_inquiry_is_late(PmonInquiry *self);
