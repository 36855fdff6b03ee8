/* Lowers the rate of samples while unwinding them takes too much of the time, and raises it again.
 */
#pragma once

#include <glib.h>

#define PMON_MAX_STRIDE 64

typedef struct {
    guint stride;    /* one sample in so many is unwound; it starts as 1 */
    gint64 since_ns; /* when it was last judged */
    gint64 busy_ns;
    guint n_calm;
} PmonThinning;

/* Notes a round of work. TRUE when the stride has been judged anew, be it the same or not. */
gboolean pmon_thinning_note(PmonThinning *thinning, gint64 from_ns, gint64 to_ns);
