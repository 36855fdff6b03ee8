/* Lines up the tracks' readings into frames. A frame ends where every track has a reading, so a
 * track that missed a deadline gives one longer frame with the right totals. */
#pragma once

#include "monitor/track.h"

typedef struct {
    const PmonPlan *plan;
    gint64 interval_ns;
    gint64 end_ns;    /* of the last frame, on CLOCK_MONOTONIC */
    gint64 asleep_ns; /* suspended time up to then */
    PmonCell *cells;
} PmonAssembler;

void pmon_assembler_init(PmonAssembler *assembler, const PmonPlan *plan, gint64 interval_ns,
                         gint64 start_ns);
void pmon_assembler_clear(PmonAssembler *assembler);
/* FALSE if the next frame is not complete. Its cells last until the next call. With @is_closing,
 * no more readings will come, and the last frame takes whatever is left. */
gboolean pmon_assembler_next(PmonAssembler *assembler, gboolean is_closing, PmonFrame *frame);
