#include "remote/frame_coding.h"

/* The end of the year 9999. */
#define LAST_WALL_US G_GINT64_CONSTANT(253402300799000000)

/* What follows a cell's first number. */
enum { HAS_VALUE = 1, IS_PARTIAL = 2, HAS_WEIGHT = 4, HAS_EXCESS = 8, ALL_FLAGS = 15 };

static guint flags_of(const PmonCell *cell)
{
    guint flags = !isfinite(cell->value) ? 0
                  : cell->counted < 1    ? HAS_VALUE | IS_PARTIAL
                                         : HAS_VALUE;
    return flags | (cell->weight != 0 ? HAS_WEIGHT : 0) | (cell->excess != 0 ? HAS_EXCESS : 0);
}

static void code_cell(PmonCoder *coder, PmonCell *cell)
{
    guint flags = pmon_code_number(coder, flags_of(cell), ALL_FLAGS);
    if (flags & HAS_VALUE) {
        cell->value = pmon_code_double(coder, cell->value);
        cell->counted = flags & IS_PARTIAL ? pmon_code_double(coder, cell->counted) : 1;
        pmon_coder_require(coder,
                           isfinite(cell->value) && cell->counted >= 0 && cell->counted <= 1);
    } else {
        pmon_code_verdict(coder, &cell->verdict);
        if (!cell->verdict.reason)
            cell->verdict = pmon_verdict(PMON_REASON_NOT_SENT);
    }
    cell->weight = flags & HAS_WEIGHT ? pmon_code_float(coder, cell->weight) : 0;
    cell->excess = flags & HAS_EXCESS ? pmon_code_float(coder, cell->excess) : 0;
}

static void code_times(PmonCoder *coder, PmonFrame *frame)
{
    PMON_CODE(coder, frame->start_ns, PMON_MAX_REMOTE_NS);
    frame->end_ns = pmon_code_step(coder, frame->start_ns, frame->end_ns);
    PMON_CODE(coder, frame->wall_us, LAST_WALL_US);
    pmon_coder_require(coder,
                       frame->end_ns >= frame->start_ns && frame->end_ns <= PMON_MAX_REMOTE_NS);
}

void pmon_put_frame(PmonCoder *coder, const PmonFrame *frame)
{
    PmonFrame times = *frame;
    code_times(coder, &times);
    for (guint i = 0; i < frame->n_entities * frame->n_columns; i++) {
        PmonCell cell = frame->cells[i];
        code_cell(coder, &cell);
    }
}

void pmon_get_frame(PmonCoder *coder, PmonFrame *frame, PmonCell *cells)
{
    code_times(coder, frame);
    for (guint i = 0; i < frame->n_entities * frame->n_columns && pmon_coder_is_sound(coder); i++) {
        cells[i] = pmon_cell_absent(PMON_VERDICT_OK);
        code_cell(coder, &cells[i]);
    }
    frame->cells = cells;
}
