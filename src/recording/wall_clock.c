#include "recording/wall_clock.h"

#include "recording/cells.h"

#define MINUTE_LENGTH (sizeof "2026-12-25T11:43:" - 1)
#define ZONE_OFFSET (MINUTE_LENGTH + sizeof "07.120" - 1)
/* Times are cut to milliseconds, so less than this is no step. */
#define MIN_STEP_US 2000

gboolean pmon_wall_clock_start(PmonWallClock *clock, const char *time, gint64 elapsed_ns)
{
    gint64 wall_us;
    if (!time || !pmon_cell_time(time, &wall_us))
        return FALSE;
    clock->zero_us = wall_us - elapsed_ns / 1000;
    return TRUE;
}

/* Reads "07.120". Negative for anything else. */
static gint64 read_seconds_us(const char *text)
{
    gint64 milliseconds = 0;
    for (const char *form = "00.000"; *form; form++, text++) {
        if (*form == '.' ? *text != '.' : !g_ascii_isdigit(*text))
            return -1;
        if (*form != '.')
            milliseconds = milliseconds * 10 + (*text - '0');
    }
    return milliseconds * 1000;
}

/* Rows come by the million, so the date is worked out only once for each minute and zone. */
static gboolean read_time(PmonWallClock *clock, const char *time, gint64 *wall_us)
{
    if (strlen(time) != sizeof clock->known - 1 || time[sizeof "2026-12-25" - 1] != 'T')
        return FALSE;
    gint64 seconds_us = read_seconds_us(time + MINUTE_LENGTH);
    if (seconds_us < 0)
        return FALSE;
    if (memcmp(time, clock->known, MINUTE_LENGTH) != 0 ||
        !g_str_equal(time + ZONE_OFFSET, clock->known + ZONE_OFFSET)) {
        g_autoptr(GDateTime) date = g_date_time_new_from_iso8601(time, NULL);
        if (!date)
            return FALSE;
        clock->minute_us =
            (g_date_time_to_unix(date) - g_date_time_get_second(date)) * G_USEC_PER_SEC;
        g_strlcpy(clock->known, time, sizeof clock->known);
    }
    *wall_us = clock->minute_us + seconds_us;
    return TRUE;
}

void pmon_wall_clock_follow(PmonWallClock *clock, const char *time, gint64 elapsed_ns)
{
    gint64 wall_us;
    if (!time || !read_time(clock, time, &wall_us))
        return;
    gint64 zero_us = wall_us - elapsed_ns / 1000;
    if (ABS(zero_us - clock->zero_us) >= MIN_STEP_US)
        clock->zero_us = zero_us;
}
