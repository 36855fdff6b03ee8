#include "recording/row_marks.h"

#define MS_PER_MINUTE 60000
/* A time that has lost its zone is off by quarters of an hour, and by little more than a day. */
#define ZONE_STEP_MS (15 * MS_PER_MINUTE)
#define ZONE_RANGE_MS (27 * 60 * MS_PER_MINUTE)
/* A reader follows the time of day only through steps of this size. */
#define CLOCK_SLACK_MS 4
#define LARGEST (G_GINT64_CONSTANT(1) << 50)

PmonRowMark pmon_row_mark(gint64 elapsed_ns, gint64 wall_us, gboolean has_wall_time)
{
    gint64 end_us = elapsed_ns / 1000;
    return (PmonRowMark){.end_us = end_us,
                         .zero_ms = has_wall_time ? (wall_us - end_us) / 1000 : 0};
}

void pmon_row_mark_put(GString *bytes, PmonRowMark *last, PmonRowMark mark)
{
    pmon_wire_put_step(bytes, last->end_us, mark.end_us);
    pmon_wire_put_step(bytes, last->zero_ms, mark.zero_ms);
    *last = mark;
}

gboolean pmon_row_mark_get(PmonWire *wire, PmonRowMark *last)
{
    if (!pmon_wire_has_more(wire))
        return FALSE;
    last->end_us = pmon_wire_get_step(wire, last->end_us);
    last->zero_ms = pmon_wire_get_step(wire, last->zero_ms);
    return pmon_wire_require(wire, last->end_us >= 0 && last->end_us < LARGEST &&
                                       last->zero_ms > -LARGEST && last->zero_ms < LARGEST);
}

void pmon_kinship_add_row(PmonKinship *kinship, PmonRowMark row)
{
    if (kinship->n_rows < G_N_ELEMENTS(kinship->rows))
        kinship->rows[kinship->n_rows++] = row;
}

/* The coarsest that @row's end may have been rounded to. */
static gint64 elapsed_grain_us(PmonRowMark row)
{
    gint64 grain_us = 1;
    while (grain_us < G_USEC_PER_SEC && row.end_us % (10 * grain_us) == 0)
        grain_us *= 10;
    return grain_us;
}

/* The same for its time of day, which a mark keeps to within a millisecond. */
static gint64 clock_grain_ms(PmonRowMark row)
{
    gint64 wall_ms = row.zero_ms + row.end_us / 1000 + 1;
    const gint64 grains_ms[] = {MS_PER_MINUTE, 1000, 100, 10};
    for (guint i = 0; i < G_N_ELEMENTS(grains_ms); i++) {
        if (wall_ms % grains_ms[i] <= 2)
            return grains_ms[i];
    }
    return 0;
}

/* Only for the first row: where dates were spelt another way, the others' follow from it. */
static void weigh_clock(PmonKinship *kinship, PmonRowMark mark)
{
    PmonRowMark row = kinship->rows[0];
    if (!row.zero_ms || !mark.zero_ms)
        return;
    gint64 apart_ms = ABS(row.zero_ms - mark.zero_ms), past_step_ms = apart_ms % ZONE_STEP_MS;
    gint64 slack_ms = clock_grain_ms(row) + 2 * elapsed_grain_us(row) / 1000 + CLOCK_SLACK_MS;
    kinship->is_refuted |=
        apart_ms > ZONE_RANGE_MS || MIN(past_step_ms, ZONE_STEP_MS - past_step_ms) > slack_ms;
    kinship->is_certain |= clock_grain_ms(row) < MS_PER_MINUTE;
}

gboolean pmon_kinship_wants_marks(const PmonKinship *kinship)
{
    return !kinship->is_refuted && kinship->n_matched < kinship->n_rows;
}

void pmon_kinship_weigh(PmonKinship *kinship, PmonRowMark mark)
{
    if (!pmon_kinship_wants_marks(kinship))
        return;
    PmonRowMark row = kinship->rows[kinship->n_matched];
    gint64 grain_us = elapsed_grain_us(row);
    kinship->is_refuted = mark.end_us > row.end_us + grain_us;
    if (kinship->is_refuted || mark.end_us < row.end_us - grain_us)
        return;
    if (!kinship->n_matched++)
        weigh_clock(kinship, mark);
    kinship->is_certain |= grain_us == 1;
}
