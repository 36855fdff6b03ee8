/* What perf lets users add to an event: modifiers, and terms that are no PMU's own. */
#pragma once

#include "catalog/measure.h"

/* Where the last group of perf's modifiers begins in @spec, if it has others than u and k. */
const char *pmon_perf_modifiers_find(const char *spec);
/* Applies those, or refuses the measure with what to use instead. */
void pmon_perf_modifiers_apply(const char *letters, PmonMeasure *measure);

/* FALSE unless perf has the term for every event. @value may be NULL. The period is kept in
 * @measure. Sets @objection for one that cannot be taken. */
gboolean pmon_perf_term_apply(const char *name, const char *value, PmonMeasure *measure,
                              const char **objection);
