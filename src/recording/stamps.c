#include "recording/stamps.h"

#include "model/request.h"

/* A count is a rate times the step of elapsed_s, so no step may be off by more than one part in
 * this many. */
#define PRECISION 8000

void pmon_stamps_start(PmonStamps *stamps, gint64 origin_ns)
{
    stamps->origin_ns = stamps->end_ns = origin_ns;
}

gboolean pmon_stamps_see_gap(const PmonStamps *stamps, gint64 start_ns, gint64 end_ns)
{
    return start_ns - stamps->end_ns > MIN((end_ns - start_ns) / PRECISION, PMON_NS_PER_US);
}

static void format_part(GDateTime *time, const char *format, char *part, gsize size)
{
    /* A file that was read may have had times beyond the calendar's ends. */
    g_autofree char *text = time ? g_date_time_format(time, format) : NULL;
    g_strlcpy(part, text ? text : "", size);
}

static void set_time(PmonStamps *stamps, gint64 wall_us)
{
    gint64 part_us = (wall_us % G_USEC_PER_SEC + G_USEC_PER_SEC) % G_USEC_PER_SEC;
    gint64 second = (wall_us - part_us) / G_USEC_PER_SEC;
    if (!*stamps->date || stamps->second != second) {
        g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(second);
        format_part(time, "%Y-%m-%dT%H:%M:%S", stamps->date, sizeof stamps->date);
        format_part(time, "%:z", stamps->zone, sizeof stamps->zone);
        stamps->second = second;
    }
    g_snprintf(stamps->time, sizeof stamps->time, "%s.%03d%s", stamps->date, (int)(part_us / 1000),
               stamps->zone);
}

static gboolean needs_mark(PmonPace *pace, gint64 end_ns)
{
    return pmon_pace_add(pace, end_ns, FALSE) && pace->count == PMON_FRAMES_THAT_TELL_THE_START &&
           pmon_pace_starts_late(pace);
}

static void set_elapsed(PmonStamps *stamps, gint64 end_ns)
{
    gint64 length_ns = end_ns - stamps->end_ns;
    /* A short row goes on from the last one's rounded end, and so keeps its exact length. */
    if (length_ns / PRECISION < PMON_NS_PER_US)
        stamps->written_ns += length_ns;
    else
        stamps->written_ns =
            (end_ns - stamps->origin_ns + PMON_NS_PER_US / 2) / PMON_NS_PER_US * PMON_NS_PER_US;
    stamps->end_ns = end_ns;
    int length = g_snprintf(stamps->elapsed, sizeof stamps->elapsed, "%" G_GINT64_FORMAT ".%09d0",
                            (gint64)(stamps->written_ns / PMON_NS_PER_S),
                            (int)(stamps->written_ns % PMON_NS_PER_S));
    int decimals = needs_mark(&stamps->pace, stamps->written_ns) ? PMON_MARK_DECIMALS
                   : stamps->written_ns % PMON_NS_PER_US         ? 9
                                                                 : 6;
    stamps->elapsed[length - PMON_MARK_DECIMALS + decimals] = '\0';
}

void pmon_stamps_advance(PmonStamps *stamps, gint64 end_ns, gint64 wall_us)
{
    set_time(stamps, wall_us);
    set_elapsed(stamps, end_ns);
}
