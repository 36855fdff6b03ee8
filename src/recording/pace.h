/* What the ends of a file's first frames tell of its timing. A file has no starts: a frame lasts
 * from the one before, and the first may not have begun at 0. */
#pragma once

#include "recording/lines.h"

#define PMON_PACE_FRAMES 15
#define PMON_FRAMES_THAT_TELL_THE_START 3

/* Starts as all zero. */
typedef struct {
    gint64 ends_ns[PMON_PACE_FRAMES];
    guint count;
    guint marks; /* a bit for each frame whose end was marked */
} PmonPace;

/* A first frame that really is long looks as if rows before it were deleted. The writer tells that
 * none were by marking the third frame's end: it pads that with zeros to this many decimals. */
#define PMON_MARK_DECIMALS 10
gboolean pmon_pace_is_mark(const char *elapsed);

/* FALSE, and without effect, once it has enough. */
gboolean pmon_pace_add(PmonPace *pace, gint64 end_ns, gboolean is_marked);
/* Whether it is time to settle the first frame's start, given what is to come. */
gboolean pmon_pace_knows_start(const PmonPace *pace, PmonMore more);
/* Whether rows before the first were deleted. */
gboolean pmon_pace_starts_late(const PmonPace *pace);
gint64 pmon_pace_start_ns(const PmonPace *pace);
/* The length that most frames have; 0 if there is none. */
guint pmon_pace_interval_ms(const PmonPace *pace);
