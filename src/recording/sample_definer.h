/* The half of the encoder that knows what its decoder has been told, and tells it only what is new.
 * Each call returns the number by which a message refers to the thing; 0 stands for none. */
#pragma once

#include "recording/sample_coding.h"

typedef struct PmonDefiner PmonDefiner;

/* Appends to @sections, which it borrows: one for each PmonSection. */
PmonDefiner *pmon_definer_new(GString *const *sections);
void pmon_definer_free(PmonDefiner *definer);

guint32 pmon_definer_text(PmonDefiner *definer, const char *text);
guint32 pmon_definer_reason(PmonDefiner *definer, const PmonReason *reason);
/* One that has changed is defined again, and keeps its number. */
guint32 pmon_definer_thread(PmonDefiner *definer, const PmonSampledThread *thread);
guint32 pmon_definer_location(PmonDefiner *definer, const PmonLocation *location);
/* @call holds numbers from here. 0 if it would make a stack too deep. */
guint32 pmon_definer_call(PmonDefiner *definer, PmonCall call);

/* As PMON_CODED_TABLE_COST counts it. */
gsize pmon_definer_cost(const PmonDefiner *definer);
