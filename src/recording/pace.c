#include "recording/pace.h"

#include "model/request.h"

/* A first frame this many times as long as the next two follows rows that were deleted. */
#define LATE_START 10
/* In a stream, a first frame that ends by then is shown without waiting for the next two. */
#define EARLY_END_NS (2 * PMON_NS_PER_S)
/* Frames are alike if their lengths differ by at most one part in this many. */
#define JITTER 10
#define DIGITS "0123456789"
#define ROUND_WITHIN 200 /* one part in this many */

static gint64 length_ns(const PmonPace *pace, guint frame)
{
    return pace->ends_ns[frame] - (frame ? pace->ends_ns[frame - 1] : 0);
}

gboolean pmon_pace_is_mark(const char *elapsed)
{
    const char *point = elapsed + strspn(elapsed, DIGITS);
    return *point == '.' && strspn(point + 1, DIGITS) == PMON_MARK_DECIMALS &&
           point[PMON_MARK_DECIMALS] == '0';
}

gboolean pmon_pace_add(PmonPace *pace, gint64 end_ns, gboolean is_marked)
{
    if (pace->count == PMON_PACE_FRAMES)
        return FALSE;
    pace->marks |= (guint)is_marked << pace->count;
    pace->ends_ns[pace->count++] = end_ns;
    return TRUE;
}

gboolean pmon_pace_knows_start(const PmonPace *pace, PmonMore more)
{
    if (!pace->count)
        return FALSE;
    if (pace->count >= PMON_FRAMES_THAT_TELL_THE_START || more >= PMON_MORE_PERHAPS)
        return TRUE;
    if (more == PMON_MORE_NOW)
        return FALSE;
    return pace->count == 1 ? pace->ends_ns[0] > 0 && pace->ends_ns[0] <= EARLY_END_NS
                            : pace->ends_ns[0] / LATE_START <= length_ns(pace, 1);
}

gboolean pmon_pace_starts_late(const PmonPace *pace)
{
    /* A spreadsheet may have given all rows as many decimals. */
    gboolean is_vouched_for = pace->marks == 1U << (PMON_FRAMES_THAT_TELL_THE_START - 1);
    return pace->count >= PMON_FRAMES_THAT_TELL_THE_START && !is_vouched_for &&
           pace->ends_ns[0] / LATE_START > MAX(length_ns(pace, 1), length_ns(pace, 2));
}

gint64 pmon_pace_start_ns(const PmonPace *pace)
{
    if (pace->ends_ns[0] > 0 && !pmon_pace_starts_late(pace))
        return 0;
    return pace->ends_ns[0] - (pace->count > 1 ? length_ns(pace, 1) : 1);
}

guint pmon_pace_interval_ms(const PmonPace *pace)
{
    guint most = 0;
    gint64 mean_ns = 0;
    for (guint frame = 0; frame < pace->count; frame++) {
        gint64 own_ns = length_ns(pace, frame), sum_ns = 0;
        guint alike = 0;
        for (guint other = 0; other < pace->count; other++) {
            if (ABS(length_ns(pace, other) - own_ns) <= own_ns / JITTER) {
                sum_ns += length_ns(pace, other);
                alike++;
            }
        }
        if (alike > most) {
            most = alike;
            mean_ns = sum_ns / alike;
        }
    }
    gint64 interval_ms = (mean_ns + PMON_NS_PER_MS / 2) / PMON_NS_PER_MS;
    /* Nobody asks for 5003 ms, and a reading may well be that late. */
    gint64 round_ms = (interval_ms + 50) / 100 * 100;
    if (ABS(round_ms - interval_ms) * ROUND_WITHIN <= round_ms)
        interval_ms = round_ms;
    gboolean is_usual = most >= 2 && 2 * most > pace->count;
    return is_usual && interval_ms <= PMON_MAX_INTERVAL_MS ? interval_ms : 0;
}
