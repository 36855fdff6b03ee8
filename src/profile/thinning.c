#include "profile/thinning.h"

#include "model/request.h"

/* Long enough that reading a large file's unwind table does not fill it. */
#define WINDOW_NS (400 * PMON_NS_PER_MS)
#define BEHIND_PERCENT 70
/* Twice the rate then stays well below that. */
#define CALM_PERCENT 20
#define CALM_WINDOWS 3

gboolean pmon_thinning_note(PmonThinning *thinning, gint64 from_ns, gint64 to_ns)
{
    thinning->busy_ns += to_ns - from_ns;
    if (to_ns - thinning->since_ns < WINDOW_NS)
        return FALSE;
    gint64 percent = 100 * thinning->busy_ns / (to_ns - thinning->since_ns);
    thinning->n_calm = percent < CALM_PERCENT ? thinning->n_calm + 1 : 0;
    if (percent >= BEHIND_PERCENT) {
        thinning->stride = MIN(2 * thinning->stride, PMON_MAX_STRIDE);
    } else if (thinning->n_calm == CALM_WINDOWS) {
        thinning->stride = MAX(thinning->stride / 2, 1);
        thinning->n_calm = 0;
    }
    thinning->since_ns = to_ns;
    thinning->busy_ns = 0;
    return TRUE;
}
